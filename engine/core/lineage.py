"""The notes from which family trees are read. An algorithm whose individuals have parents writes these."""

from typing import Any

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.trace import Event

MOTHER, FATHER, MUTATION = 0, 1, 2

MATED = Event(
    "pair",
    "first:index second:index mother:index father:index",
    "#{mother} and #{father} are paired. Children {first} and {second} start as copies of them.",
)
CUT = Event("cross", "cuts:int", "The genomes are cut after gene {cuts}.", detail=True)
EXCHANGED = Event("cross", "exchanged:index", "The coin exchanges gene {exchanged}.", detail=True)
CROSSED = Event(
    "cross",
    "mother:genome father:genome daughter:genome son:genome",
    "Crossing {mother} with {father} gives {daughter} and {son}.",
    "genomes",
)
CHANGED = Event("mutate", "changed:index", "Mutation changes gene {changed}.", detail=True)
FINISHED = Event("mutate", "child:index genome:genome", "Child {child} is {genome}.", "genomes")
PLACED = Event(
    "replace",
    "child:index place:index value:cost old_value:cost",
    "Child {child}, of value {value}, takes the place of #{place}, of value {old_value}.",
)


def daughter_sources(crossed: dict[str, Any]) -> Array:
    """MOTHER or FATHER for each gene, from the values of a CROSSED note. The son has the opposite."""
    sources = (crossed["daughter"] != crossed["mother"]).astype(np.int64)
    if "cuts" in crossed:
        sources = np.searchsorted(crossed["cuts"], np.arange(len(sources)), side="right") % 2
    sources[np.array(crossed.get("exchanged", []), np.int64)] = FATHER
    return np.asarray(sources)
