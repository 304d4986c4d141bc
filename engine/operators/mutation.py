"""`apply(op, genome, rate)` changes a genome in place."""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.lineage import CHANGED
from evoscope.engine.core.maths import log
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.random import uniform
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import note


class Mutation(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return context.evaluator.best, 0.0

    def extras(self, context: Context, population: int) -> Json:
        return {"known_rate": -1.0, "skip_scale": 0.0}


@inline
def next_hit(op: Struct, place: int, rate: float) -> int:
    """The first gene after `place` that mutates: one geometric draw instead of a toss for each gene."""
    if rate != op.known_rate:
        op.known_rate = rate
        op.skip_scale = 0.0 if rate >= 1 else -np.inf if 1 - rate == 1 else 1 / log(1 - rate)
    skip = log(1 - uniform(op.rng)) * op.skip_scale
    return place + 1 + int(skip if skip < 1e9 else 1e9)


class BitFlip(Mutation):
    """Each bit flips by itself, at the mutation rate."""

    name = "bit-flip"
    title = "Bit flip"
    accepts = ("bits",)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array, rate: float) -> None:
        place = next_hit(op, -1, rate)
        while place < len(genome):
            genome[place] ^= 1
            note(op.trace, CHANGED, place)
            place = next_hit(op, place, rate)
