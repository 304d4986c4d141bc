"""Local search on bisections."""

from typing import Any

import numpy as np

from evoscope.engine.core.arrays import Array, fill
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.structs import Struct
from evoscope.engine.operators.local_search import LocalSearch, report, score_row
from evoscope.engine.representations.halves import Halves, balance

NOBODY = -1
EVALUATIONS_PER_PASS = 4  # An evaluation reads each edge once; a pass reads it twice for gains and twice for moves.


@inline
def enter(op: Struct, vertex: int, side: int, gain: int) -> None:
    """Each side has a bucket for each gain. The last vertex in is the first out."""
    bucket = gain + op.most_gain
    head = op.buckets[side, bucket]
    op.gains[vertex], op.earlier[vertex], op.later[vertex] = gain, NOBODY, head
    if head != NOBODY:
        op.earlier[head] = vertex
    op.buckets[side, bucket], op.tops[side] = vertex, max(op.tops[side], bucket)


@inline
def leave(op: Struct, vertex: int, side: int) -> None:
    earlier, later = op.earlier[vertex], op.later[vertex]
    if earlier == NOBODY:
        op.buckets[side, op.gains[vertex] + op.most_gain] = later
    else:
        op.later[earlier] = later
    if later != NOBODY:
        op.earlier[later] = earlier


@inline
def top_bucket(op: Struct, side: int) -> int:
    while op.buckets[side, op.tops[side]] == NOBODY:
        op.tops[side] -= 1
    return int(op.tops[side])


@inline
def move_best(op: Struct, sides: Array, side: int, turn: int) -> int:
    """Move and lock the vertex of this side that gains most, even if that is a loss. Returns its gain."""
    vertex = op.moved[turn] = op.buckets[side, top_bucket(op, side)]
    leave(op, vertex, side)
    sides[vertex], op.locked[vertex] = 1 - side, 1
    for other in op.adjacent[op.starts[vertex] : op.starts[vertex + 1]]:
        if not op.locked[other]:
            leave(op, other, sides[other])
            enter(op, other, sides[other], op.gains[other] + (2 if sides[other] == side else -2))
    return int(op.gains[vertex])


@kernel
def make_pass(op: Struct, sides: Array) -> int:
    """Returns how many of its moves are kept."""
    fill(op.buckets, NOBODY)
    fill(op.tops, 0)
    fill(op.locked, 0)
    for vertex in range(len(sides)):
        gain = 0
        for other in op.adjacent[op.starts[vertex] : op.starts[vertex + 1]]:
            gain += 1 if sides[other] != sides[vertex] else -1
        enter(op, vertex, sides[vertex], gain)
    total, best, kept, side = 0, 0, 0, 0
    for turn in range(len(op.moved)):
        side = 1 - side if turn % 2 else 1 if top_bucket(op, 1) > top_bucket(op, 0) else 0
        total += move_best(op, sides, side, turn)
        if turn % 2 and total > best:
            best, kept = total, turn + 1
    for vertex in op.moved[kept:]:
        sides[vertex] ^= 1
    return kept


class FiducciaMattheyses(LocalSearch):
    """For bisections: a pass moves every vertex once, best gain first, and goes back to the best cut on its way.

    Each move is answered by one from the other side, so the halves stay equal. Passes go on until one gains nothing.
    A pass counts as four evaluations.
    """

    name = "fm"
    title = "Fiduccia-Mattheyses"
    accepts = ("bits",)

    def check(self, problem: Problem) -> None:
        if not isinstance(problem.representation(), Halves):
            raise Refusal(f"'{self.name}' moves the vertices of a graph, but '{problem.name}' has none.", "name")

    def work(self, problem: Problem) -> int:
        return 100 * problem.work()

    def extras(self, context: Context, population: int) -> Json:
        problem: Any = context.problem
        (starts, adjacent), size = problem.graph().adjacency, context.space.length
        most_gain = int(np.diff(starts).max())
        return super().extras(context, population) | {
            "starts": starts,
            "adjacent": adjacent,
            "most_gain": most_gain,
            "buckets": np.zeros((2, 2 * most_gain + 1), np.int32),
            "tops": np.zeros(2, np.int64),
            "moved": np.zeros(size - size % 2, np.int32),
            **{name: np.zeros(size, np.int32) for name in ("gains", "earlier", "later", "locked")},
        }

    @staticmethod
    @kernel
    def apply(op: Struct, genomes: Array, costs: Array, i: int) -> int:
        sides, moves, passes = genomes[i], 0, 1
        balance(sides)
        before = score_row(op, genomes, costs, i)
        kept = make_pass(op, sides)
        while kept:
            moves, passes = moves + kept, passes + 1
            kept = make_pass(op, sides)
        op.tally.evaluations += EVALUATIONS_PER_PASS * passes
        return report(op, sides, before, moves, score_row(op, genomes, costs, i))
