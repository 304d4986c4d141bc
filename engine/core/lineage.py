"""The notes from which family trees are read.

An algorithm that breeds in pairs writes the events here. Another may write events of its own, which are known by
their fields: `child` and `parents` for a birth, `child` and `place` when it joins the population, and `was` and
`place` when a survivor changes its place. After the births, `migrant` and `place` tell of a copy from one place to
another, and `newcomer` of a place filled at random. Where a part of the population breeds by itself, and numbers its
members from 0, `first_member` says where that part begins.
"""

from typing import Any

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.trace import Event

MOTHER, FATHER, MUTATION, BOTH = 0, 1, 2, 3  # Where a gene came from.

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

# For genomes whose length varies: a child starts as a copy, and stretches of it are replaced.
COPIED = Event("copy", "child:index parents:index", "Child {child} starts as a copy of #{parents}.")
GRAFTED = Event(
    "cross",
    "child:index father:index at:index old:genome new:genome result:genome",
    "In child {child}, {old} gives way to {new} from #{father}.",
    "genomes",
)
REGROWN = Event(
    "mutate",
    "child:index at:index old:genome new:genome result:genome",
    "In child {child}, mutation turns {old} into {new}.",
    "genomes",
)


def spliced_sources(spliced: dict[str, Any], sources: Array | None = None) -> Array:
    """The source of each gene after a GRAFTED or REGROWN note, from the sources before it."""
    at, old, new = int(spliced["at"]), len(spliced["old"]), len(spliced["new"])
    if sources is None:
        sources = np.full(len(spliced["result"]) + old - new, MOTHER)
    return np.concatenate(
        [sources[:at], np.full(new, FATHER if "father" in spliced else MUTATION), sources[at + old :]]
    )


def sources_by_likeness(child: Array, first: Array, second: Array) -> Array:
    """MOTHER where a gene is the first parent's, else FATHER where it is the second's, else MUTATION."""
    return np.where(child == first, MOTHER, np.where(child == second, FATHER, MUTATION))


def crossed_sources(crossed: dict[str, Any]) -> tuple[Array, Array]:
    """The source of each gene of the daughter and of the son, from the values of a CROSSED note."""
    mother, father = crossed["mother"], crossed["father"]
    if "cuts" in crossed or "exchanged" in crossed:
        sources = np.searchsorted(crossed.get("cuts", []), np.arange(len(mother)), side="right") % 2
        sources[np.array(crossed.get("exchanged", []), np.int64)] = FATHER
        return sources, FATHER - sources
    his = np.where(crossed["son"] == father, FATHER, sources_by_likeness(crossed["son"], mother, father))
    hers = sources_by_likeness(crossed["daughter"], mother, father)
    return np.where(hers == MUTATION, BOTH, hers), np.where(his == MUTATION, BOTH, his)
