"""Where a descent begins: `apply(op, optima, start)` fills `start`, a batch of one, knowing the best optima so far."""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array, copy, fill
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.maths import exp
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.random import below, chance, shuffle
from evoscope.engine.core.structs import Bound, Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.representations.halves import Halves, face

DRAWN = Event("start", "start:genome", "The start is drawn at random: {start}.")
BUILT = Event("start", "common:int start:genome", "The optima agree on {common} genes or edges. The start is {start}.")


class Start(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return (context.space.rows(0),) * 2


class RandomStart(Start):
    """Plain multi-start: no descent learns from another."""

    name = "random"
    title = "Random"

    def extras(self, context: Context, population: int) -> Json:
        return {"problem": context.evaluator}

    @staticmethod
    @kernel
    def apply(op: Struct, optima: Array, start: Array) -> None:
        op.problem.sample(start)
        note(op.trace, DRAWN, start[0])


@kernel
def vote_on_bits(op: Struct, optima: Array, start: Array) -> int:
    """Each bit comes from an optimum drawn for it alone. Returns on how many they all agree."""
    copy(op.optima, optima)
    for i in range(1, len(optima) if op.mirrors else 0):
        face(op.optima[i], optima[0])
    common = 0
    for j in range(len(start)):
        start[j], ones = op.optima[below(op.rng, len(optima)), j], 0
        for i in range(len(optima)):
            ones += op.optima[i, j]
        common += ones % len(optima) == 0
    return common


@inline
def count_uses(op: Struct, tours: Array) -> None:
    """`uses[a, i]` counts the tours with the edge that leaves a in tour i, if no earlier tour has it."""
    following = op.following
    for i in range(len(tours)):
        for j in range(tours.shape[1]):
            following[tours[i, j - 1], i] = tours[i, j]
    for a in range(len(following)):
        for i in range(len(tours)):
            b, uses, earlier = following[a, i], 0, 0
            for k in range(len(tours)):
                has_it = (following[a, k] == b) | (following[b, k] == a)
                uses, earlier = uses + has_it, earlier + (has_it & (k < i))
            op.uses[a, i] = 0 if earlier else uses


@inline
def join(op: Struct, a: int, b: int) -> None:
    """Unless that would make a fork or close a loop. `far_end` is the other end of a city's piece."""
    if op.degrees[a] < 2 and op.degrees[b] < 2 and op.far_end[a] != b:
        op.links[a, op.degrees[a]], op.links[b, op.degrees[b]] = b, a
        op.degrees[a] += 1
        op.degrees[b] += 1
        one, other = op.far_end[a], op.far_end[b]
        op.far_end[one], op.far_end[other] = other, one


@kernel
def vote_on_edges(op: Struct, tours: Array, start: Array) -> int:
    """Edges are taken from the most used to the least, and the pieces are joined at random."""
    count_uses(op, tours)
    fill(op.degrees, 0)
    fill(op.links, -1)
    for city in range(len(start)):
        op.far_end[city] = op.order[city] = city
    shuffle(op.rng, op.order)
    common = 0
    for uses in range(len(tours), 0, -1):
        probability = exp(uses / len(tours) - 1)
        for a in op.order:
            for i in range(len(tours) - uses + 1):
                if op.uses[a, i] == uses and chance(op.rng, probability):
                    join(op, a, op.following[a, i])
                    common += uses == len(tours)
    place = 0
    for end in op.order:
        if op.degrees[end] < 2:
            op.degrees[op.far_end[end]] = 2  # So that the piece is not entered from there again.
            before, city = -1, end
            while city >= 0:
                start[place], place = city, place + 1
                before, city = city, op.links[city, 1 if op.links[city, 0] == before else 0]
    return common


class AdaptiveStart(Start):
    """A start is built from what the best optima have in common, so it lies in the middle of their valley.

    Of tours, an edge that a share s of the optima use is kept with probability exp(s − 1), if it fits with the more
    used edges; the pieces are joined at random. Of bits, each comes from an optimum drawn at random.
    """

    name = "adaptive"
    title = "Adaptive (Boese)"

    def extras(self, context: Context, population: int) -> Json:
        space, like = context.space, (context.space.rows(0), context.evaluator.best)
        if space.kind == "bits":
            room = Struct(rng=context.rng, optima=space.rows(population), mirrors=isinstance(space, Halves))
            return {"vote": Bound(vote_on_bits, room, like=like)}
        shapes = {"following": (population,), "uses": (population,), "links": (2,)}
        names = *shapes, "degrees", "far_end", "order"
        arrays = {name: np.zeros((space.length, *shapes.get(name, ())), np.int32) for name in names}
        return {"vote": Bound(vote_on_edges, Struct(rng=context.rng, **arrays), like=like)}

    @staticmethod
    @kernel
    def apply(op: Struct, optima: Array, start: Array) -> None:
        common = op.vote(optima, start[0])
        note(op.trace, BUILT, common, start[0])
