"""`apply(op, genome, rate)` changes a genome in place."""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array, clip, copy, swap
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.lineage import CHANGED
from evoscope.engine.core.maths import log, power
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.random import chance, normal, uniform
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import note
from evoscope.engine.operators.tour_crossover import draw_stretch


class Mutation(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def usual_rate(self, genes: int) -> float:
        return 1 / genes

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


class RealMutation(Mutation):
    accepts = ("reals",)

    def extras(self, context: Context, population: int) -> Json:
        box = context.space.data()
        return super().extras(context, population) | {"low": box.low, "high": box.high}


@inline
def nudge(op: Struct, genome: Array, place: int, share: float) -> None:
    """Move a gene by a share of its range, no further than the wall."""
    low, high = op.low[place], op.high[place]
    genome[place] = clip(genome[place] + share * (high - low), low, high)
    note(op.trace, CHANGED, place)


class Polynomial(RealMutation):
    """Deb's: mostly small moves, and now and then a large one."""

    name = "polynomial"
    title = "Polynomial"
    usual_for = ("reals",)
    eta: float = parameter(20.0, "η: the larger, the smaller the moves.", 0, 100, live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array, rate: float) -> None:
        place = next_hit(op, -1, rate)
        while place < len(genome):
            u = uniform(op.rng) + 2.0**-54
            size = 1 - power(max(2 * min(u, 1 - u), 2.0**-54), 1 / (op.eta + 1))
            nudge(op, genome, place, -size if u < 0.5 else size)
            place = next_hit(op, place, rate)


class Gaussian(RealMutation):
    """A gene moves by a normal step."""

    name = "gaussian"
    title = "Gaussian"
    sigma: float = parameter(0.05, "The step's standard deviation, as a share of the range.", 0, 1, live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array, rate: float) -> None:
        place = next_hit(op, -1, rate)
        while place < len(genome):
            nudge(op, genome, place, op.sigma * normal(op.rng))
            place = next_hit(op, place, rate)


class Redraw(RealMutation):
    """A gene is drawn again from its whole range."""

    name = "uniform"
    title = "Uniform"

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array, rate: float) -> None:
        place = next_hit(op, -1, rate)
        while place < len(genome):
            genome[place] = op.low[place]
            nudge(op, genome, place, uniform(op.rng))
            place = next_hit(op, place, rate)


class TourMutation(Mutation):
    """The rate is the chance of one change to the whole tour."""

    accepts = ("tours",)

    def usual_rate(self, genes: int) -> float:
        return 0.2


@inline
def reverse(tour: Array, start: int, end: int) -> None:
    for k in range((end - start) // 2):
        swap(tour, start + k, end - 1 - k)


@inline
def move_city(tour: Array, origin: int, target: int) -> None:
    city = tour[origin]
    if origin < target:
        copy(tour[origin:target], tour[origin + 1 : target + 1])
    else:
        copy(tour[target + 1 : origin + 1], tour[target:origin])
    tour[target] = city


class Inversion(TourMutation):
    """A stretch of the tour is reversed, which changes two edges."""

    name = "inversion"
    title = "Inversion"
    usual_for = ("tours",)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array, rate: float) -> None:
        if chance(op.rng, rate):
            start, end = draw_stretch(op.rng, len(genome))
            reverse(genome, start, end)
            for place in range(start, end if op.trace.on else start):
                note(op.trace, CHANGED, place)


class Swap(TourMutation):
    """Two cities exchange their places."""

    name = "swap"
    title = "Swap"

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array, rate: float) -> None:
        if chance(op.rng, rate):
            start, end = draw_stretch(op.rng, len(genome))
            swap(genome, start, end - 1)
            note(op.trace, CHANGED, start)
            note(op.trace, CHANGED, end - 1)


class Insertion(TourMutation):
    """One city moves to another place."""

    name = "insertion"
    title = "Insertion"

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array, rate: float) -> None:
        if chance(op.rng, rate):
            start, end = draw_stretch(op.rng, len(genome))
            origin, target = (start, end - 1) if chance(op.rng, 0.5) else (end - 1, start)
            move_city(genome, origin, target)
            note(op.trace, CHANGED, target)
