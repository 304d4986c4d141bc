"""Breeding in pairs, for a setup with `parents`, `brood`, `crossover` and `crossover_rate`."""

from evoscope.engine.core.arrays import Array, copy
from evoscope.engine.core.compiler import inline
from evoscope.engine.core.lineage import CROSSED, MATED
from evoscope.engine.core.random import chance
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import note


@inline
def mate(ga: Struct, i: int, mother: Array, father: Array) -> None:
    daughter, son = ga.brood[i], ga.brood[i + 1]
    copy(daughter, mother)
    copy(son, father)
    note(ga.trace, MATED, i, i + 1, ga.parents[i], ga.parents[i + 1])
    if chance(ga.rng, ga.crossover_rate):
        ga.crossover(mother, father, daughter, son)
        note(ga.trace, CROSSED, mother, father, daughter, son)
