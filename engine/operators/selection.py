"""Choosing parents: `apply(op, costs, parents)` fills `parents` with places in the population."""

from typing import Any, ClassVar, Literal

import numpy as np

from evoscope.engine.core.arrays import Array, best_of, rank
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.random import below, shuffle, uniform
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note

ENTERED = Event("select", "entrants:index values:cost", "#{entrants} meet, with values {values}.", detail=True)
WON = Event("select", "parent:index chosen:index", "#{chosen} wins, and is parent {parent}.")
AS_THEY_ARE = Event("select", "", "Each slice is as wide as its owner's value.", detail=True)
ABOVE_WORST = Event("select", "worst:cost", "Each slice is its owner's lead over the worst, {worst}.", detail=True)
MIRRORED = Event("select", "sum", "Low is good, so each slice is best + worst = {sum}, less the value.", detail=True)
BY_RANK = Event("select", "bias", "Slices shrink evenly with rank; the best has {bias} times the mean.", detail=True)
EQUAL = Event("select", "", "No slice has any width, so all are made equal.", detail=True)
WHEEL = Event("select", "slices total", "The slices are {slices}, which add up to {total}.", "wheel")
SPUN = Event("select", "pointer chosen:index", "The pointer stops at {pointer}, in the slice of #{chosen}.", "wheel")
SHUFFLED = Event("select", "parents:index", "The parents are shuffled: {parents}.")


class Selection(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return np.empty(0), np.empty(0, np.int64)

    def is_proportional(self) -> bool:
        """Whether a value that is maximised and not negative is its owner's share."""
        return False


class Tournament(Selection):
    """Each parent is the best of a few individuals, drawn at random with replacement."""

    name = "tournament"
    title = "Tournament"
    size: int = parameter(2, "Larger tournaments press harder.", 1, 100, title="Tournament size", live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, costs: Array, parents: Array) -> None:
        for i in range(len(parents)):
            winner = below(op.rng, len(costs))
            note(op.trace, ENTERED, winner, costs[winner])
            for _ in range(op.size - 1):
                rival = below(op.rng, len(costs))
                note(op.trace, ENTERED, rival, costs[rival])
                winner = rival if costs[rival] < costs[winner] else winner
            parents[i] = winner
            note(op.trace, WON, i, winner)


@kernel
def slice_by_value(op: Struct, costs: Array) -> None:
    best, worst = np.inf, -np.inf
    for cost in costs:
        if cost < np.inf:
            best, worst = min(best, cost), max(worst, cost)
    lowest_value = -worst if op.sign < 0 else best
    if op.windowed or lowest_value < 0:
        zero = worst
        note(op.trace, ABOVE_WORST, worst)
    elif op.sign < 0:
        zero = 0.0
        note(op.trace, AS_THEY_ARE)
    else:
        zero = best + worst
        note(op.trace, MIRRORED, zero)
    for i in range(len(costs)):
        op.slices[i] = zero - costs[i] if costs[i] < np.inf else 0.0


@kernel
def lay_out_wheel(op: Struct, costs: Array) -> float:
    """Turn the slices into their far edges, and return the circumference."""
    slices, total = op.slices, 0.0
    for width in slices:
        total += width
    if not 0 < total < np.inf:
        note(op.trace, EQUAL)
        none_defined = costs[best_of(costs)] == np.inf
        for i in range(len(costs)):
            slices[i] = none_defined or costs[i] < np.inf
    total = 0.0
    for i in range(len(slices)):
        total += slices[i]
        op.edges[i] = total
    note(op.trace, WHEEL, slices, total)
    return total


@inline
def slice_at(op: Struct, pointer: float) -> int:
    """A binary search without branches, since a random pointer's path cannot be predicted."""
    edges, first, size = op.edges, 0, len(op.edges)
    while size > 1:
        half = size // 2
        first += half * (edges[np.uint64(first + half - 1)] <= pointer)
        size -= half
    note(op.trace, SPUN, pointer, first)
    return first


@kernel
def spin(op: Struct, costs: Array, parents: Array) -> None:
    total = lay_out_wheel(op, costs)
    for i in range(len(parents)):
        parents[i] = slice_at(op, uniform(op.rng) * total)


class Wheel(Selection):
    def extras(self, context: Context, population: int) -> Json:
        return {"slices": np.zeros(population), "edges": np.zeros(population)}


class ValueWheel(Wheel):
    needs_values = True
    scaling: Literal["none", "window"] = parameter(
        "none",
        "With none, a slice is the value; when minimising, best + worst less the value. With window, or where a value "
        "is negative, it is the lead over the worst.",
        live=True,
    )

    def extras(self, context: Context, population: int) -> Json:
        return super().extras(context, population) | {"sign": context.problem.sign, "windowed": self.scaling != "none"}

    def is_proportional(self) -> bool:
        return self.scaling == "none"


class Roulette(ValueWheel):
    """Each parent takes one spin of a wheel whose slices follow the values."""

    name = "roulette"
    title = "Roulette"

    @staticmethod
    @kernel
    def apply(op: Struct, costs: Array, parents: Array) -> None:
        slice_by_value(op, costs)
        spin(op, costs, parents)


class StochasticUniversal(ValueWheel):
    """The roulette wheel is spun once, with evenly spaced pointers, so that luck matters less."""

    name = "stochastic-universal"
    title = "Stochastic universal"

    @staticmethod
    @kernel
    def apply(op: Struct, costs: Array, parents: Array) -> None:
        slice_by_value(op, costs)
        spacing = lay_out_wheel(op, costs) / len(parents)
        offset = uniform(op.rng)
        for i in range(len(parents)):
            parents[i] = slice_at(op, (offset + i) * spacing)
        shuffle(op.rng, parents)
        note(op.trace, SHUFFLED, parents)


class LinearRank(Wheel):
    """A wheel whose slices shrink evenly from the best to the worst, whatever the values."""

    name = "linear-rank"
    title = "Linear rank"
    bias: float = parameter(1.5, "The best individual's share, as a multiple of the mean.", 1, 2, live=True)

    def extras(self, context: Context, population: int) -> Json:
        return super().extras(context, population) | {"order": np.zeros(population, np.int64)}

    @staticmethod
    @kernel
    def apply(op: Struct, costs: Array, parents: Array) -> None:
        rank(costs, op.order)
        for place in range(len(costs)):
            op.slices[op.order[place]] = op.bias - 2 * (op.bias - 1) * place / (len(costs) - 1)
        note(op.trace, BY_RANK, op.bias)
        spin(op, costs, parents)
