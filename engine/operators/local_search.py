"""`apply(op, genomes, costs, i)` takes row i to a local optimum, scores it, and returns the number of moves made."""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.problem import Problem, evaluate
from evoscope.engine.core.random import shuffle
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note

MOST_SWEEPS = 50

DESCENDED = Event(
    "improve",
    "before:cost moves:int after:cost optimum:genome",
    "Local search starts at value {before}, and after {moves} moves it ends at {after}: {optimum}.",
)


class LocalSearch(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return context.space.rows(0), np.empty(0), 0

    def extras(self, context: Context, population: int) -> Json:
        return {"problem": context.evaluator}

    def work(self, problem: Problem) -> int:
        """Of one descent from a random start, in the unit of `Problem.work`."""
        raise NotImplementedError


@inline
def score_row(op: Struct, genomes: Array, costs: Array, i: int) -> float:
    evaluate(op.problem, genomes[i : i + 1], costs[i : i + 1])
    return float(costs[i])


@inline
def report(op: Struct, genome: Array, before: float, moves: int, after: float) -> int:
    note(op.trace, DESCENDED, before, moves, after, genome)
    return moves


class BitClimb(LocalSearch):
    """Flips the bits one by one, in random order, and keeps each flip that helps, until none does.

    Every flip that is tried counts as one evaluation. It gives up after 50 sweeps over the genome.
    """

    name = "bit-flip"
    title = "Bit flip"
    accepts = ("bits",)
    usual_for = ("bits",)

    def work(self, problem: Problem) -> int:
        return 2 * problem.representation().length * (problem.work() + 30)

    def extras(self, context: Context, population: int) -> Json:
        return super().extras(context, population) | {"order": np.zeros(context.space.length, np.uint16)}

    @staticmethod
    @kernel
    def apply(op: Struct, genomes: Array, costs: Array, i: int) -> int:
        genome, order = genomes[i], op.order
        for j in range(len(order)):
            order[j] = j
        shuffle(op.rng, order)
        before = cost = score_row(op, genomes, costs, i)
        moves, failures = 0, 0
        for trial in range(MOST_SWEEPS * len(order)):
            place = order[trial % len(order)]
            genome[place] ^= 1
            if score_row(op, genomes, costs, i) < cost:
                cost, moves, failures = costs[i], moves + 1, 1  # Flipping it back is known to fail.
            else:
                genome[place] ^= 1
                failures += 1
            if failures == len(order):
                break
        costs[i] = cost
        return report(op, genome, before, moves, cost)
