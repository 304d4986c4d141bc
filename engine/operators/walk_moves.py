"""Random moves to a neighbour: `apply(op, genome)` changes a genome in place, and always tries to change it."""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array, clip, swap
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.maths import from_bits
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.random import below, chance, draw, fill_normals
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.operators.mutation import move_city, reverse
from evoscope.engine.operators.tour_crossover import draw_stretch

FLIPPED = Event("move", "changed:index", "Bit {changed} flips.", detail=True)
SHIFTED = Event("move", "changed:index shift", "Variable {changed} moves by {shift}, within the walls.", detail=True)
SHAKEN = Event("move", "shifts", "The variables move by ({shifts}), or as far as the walls.", detail=True)
REVERSED = Event("move", "start:index end:int", "Places {start} to {end} are reversed.", detail=True)
SWAPPED = Event("move", "changed:index", "The cities in places {changed} are exchanged.", detail=True)
INSERTED = Event("move", "origin:index changed:index", "The city in place {origin} goes to {changed}.", detail=True)


class Move(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return (context.evaluator.best,)


class Flip(Move):
    """One bit flips."""

    name = "flip"
    title = "Flip a bit"
    accepts = ("bits",)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array) -> None:
        place = below(op.rng, len(genome))
        genome[place] ^= 1
        note(op.trace, FLIPPED, place)


class RealMove(Move):
    accepts = ("reals",)

    def extras(self, context: Context, population: int) -> Json:
        box = context.space.data()
        free = np.flatnonzero(box.low < box.high) if (box.low < box.high).any() else np.zeros(1)
        return {"low": box.low, "high": box.high, "free": free.astype(np.uint32), "shifts": np.zeros(len(box.low))}


@inline
def shift_one(op: Struct, genome: Array, word: int, halvings: int) -> None:
    """The word's lowest 20 bits choose the variable, and its highest 24 a share from -1 to 1."""
    place = op.free[np.uint64((word & 0xFFFFF) * len(op.free) >> 20)]
    low, high = op.low[place], op.high[place]
    shift = ((word >> 40) + 0.5) * from_bits(1023 - 23 - halvings << 52) * (high - low)
    genome[place] = clip(genome[place] + shift, low, high)
    note(op.trace, SHIFTED, place, shift)


class AnyScale(RealMove):
    """A variable moves by up to its range, halved a random number of times, so that no step size needs tuning.

    One time in four a second variable moves too, on the same scale, so that a slanting ridge can be followed.
    """

    name = "any-scale"
    title = "Any scale"
    usual_for = ("reals",)
    halvings: int = parameter(30, "The most halvings. Few are more likely than many.", 0, 60, live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array) -> None:
        word = int(np.int64(draw(op.rng)))  # One draw serves all choices: a move must cost less than an evaluation.
        depth, is_pair = word >> 20 & 0xFFFF, word >> 36 & 3 == 0
        halvings = depth * depth * (op.halvings + 1) >> 32
        shift_one(op, genome, word, halvings)
        if is_pair:
            shift_one(op, genome, int(np.int64(draw(op.rng))), halvings)


class Shake(RealMove):
    """Every variable moves by a normal step of a fixed size."""

    name = "gaussian"
    title = "Gaussian"
    sigma: float = parameter(0.04, "The step's standard deviation, as a share of the range.", 0, 1, live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array) -> None:
        shifts = op.shifts
        fill_normals(op.rng, shifts)
        for j in range(len(genome)):
            shifts[j] *= op.sigma * (op.high[j] - op.low[j])
            genome[j] = clip(genome[j] + shifts[j], op.low[j], op.high[j])
        note(op.trace, SHAKEN, shifts)


class Reversal(Move):
    """2-change: a stretch of the tour is reversed, which replaces two edges."""

    name = "inversion"
    title = "Inversion (2-change)"
    accepts = usual_for = ("tours",)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array) -> None:
        start, end = draw_stretch(op.rng, len(genome))
        reverse(genome, start, end)
        note(op.trace, REVERSED, start, end)


class Exchange(Move):
    """Two cities exchange their places."""

    name = "swap"
    title = "Swap"
    accepts = ("tours",)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array) -> None:
        start, end = draw_stretch(op.rng, len(genome))
        swap(genome, start, end - 1)
        for place in (start, end - 1):
            note(op.trace, SWAPPED, place)


class Relocation(Move):
    """One city moves to another place."""

    name = "insertion"
    title = "Insertion"
    accepts = ("tours",)

    @staticmethod
    @kernel
    def apply(op: Struct, genome: Array) -> None:
        start, end = draw_stretch(op.rng, len(genome))
        origin, target = (start, end - 1) if chance(op.rng, 0.5) else (end - 1, start)
        move_city(genome, origin, target)
        note(op.trace, INSERTED, origin, target)
