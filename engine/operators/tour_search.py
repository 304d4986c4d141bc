"""Local search on tours. A move is scored by the few edges that it changes."""

from typing import Any, ClassVar, Literal

import numpy as np

from evoscope.engine.core.arrays import Array, fill
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.structs import Struct
from evoscope.engine.operators.local_search import LocalSearch, report, score_row
from evoscope.engine.operators.tour_crossover import find_places
from evoscope.engine.representations.tours import MOST_CITIES

REVERSAL, SHIFT, SWAP = 0, 1, 2
EDGES_PER_MOVE = 4  # So on n cities, n / 4 scored moves count as one evaluation.
ROUNDING = 1e-12  # A smaller share of the longest edge is no gain: rounding errors could lead round in circles.


@inline
def apart(op: Struct, a: int, b: int) -> float:
    return float(op.distances[np.uint32(a), np.uint32(b)])


@inline
def beside(op: Struct, tour: Array, city: int, way: int) -> int:
    """The next city if `way` is 1, the previous if it is -1."""
    place = op.places[np.uint32(city)] + way
    return int(tour[np.uint32(0 if place == len(tour) else len(tour) - 1 if place < 0 else place)])


@inline
def offer(op: Struct, gain: float, kind: int, a: int, b: int, c: int, d: int, way: int) -> None:
    """Remember the move, if it is the best so far."""
    op.scored += 1
    if gain > op.gain:
        op.gain, op.kind, op.way = gain, kind, way
        op.move[0], op.move[1], op.move[2], op.move[3] = a, b, c, d


@inline
def try_reversals(op: Struct, tour: Array, a: int, way: int) -> None:
    """Edges ab and cd become ac and bd. In any such move that helps, a new edge is shorter than the old one by it."""
    b = beside(op, tour, a, way)
    old = apart(op, a, b)
    for c in op.nearest[a]:
        saving = old - apart(op, a, c)
        if saving <= 0:
            break
        d = beside(op, tour, c, way)
        offer(op, saving + (apart(op, c, d) - apart(op, b, d)), REVERSAL, a, b, c, d, way)


@inline
def try_shifts(op: Struct, tour: Array, a: int, way: int) -> None:
    """The stretch from a to b moves between c and d, with a next to c."""
    before, b = beside(op, tour, a, -way), a
    second = beside(op, tour, a, way)
    for length in range(1, min(op.stretch, len(tour) - 3) + 1):
        after = beside(op, tour, b, way)
        saving = apart(op, before, a) + apart(op, b, after) - apart(op, before, after)
        middle = second if length > 1 else a
        for c in op.nearest[a, : 0 if length == 1 and way < 0 else len(tour)]:  # One city is the same both ways.
            if op.hurried and apart(op, a, c) >= saving:
                break
            for side in (1, -1):
                d = beside(op, tour, c, side)
                if not ((c == b) | (c == middle) | (d == a) | (d == b)):
                    offer(op, saving + apart(op, c, d) - apart(op, a, c) - apart(op, b, d), SHIFT, a, b, c, d, way)
        b = after


@inline
def try_swaps(op: Struct, tour: Array, a: int, way: int) -> None:
    """Cities a and b exchange places, which brings a next to c."""
    for c in op.nearest[a]:
        b, gain = beside(op, tour, c, way), 0.0
        for side in (1, -1):
            by_a, by_b = beside(op, tour, a, side), beside(op, tour, b, side)
            gain += apart(op, a, by_a) - apart(op, b, by_a) if by_a != b else 0.0
            gain += apart(op, b, by_b) - apart(op, a, by_b) if by_b != a else 0.0
        offer(op, gain, SWAP, a, b, a, b, way)


@kernel
def try_moves(op: Struct, tour: Array, city: int) -> None:
    for way in (1, -1):
        if op.reverses:
            try_reversals(op, tour, city, way)
        if op.stretch:
            try_shifts(op, tour, city, way)
        if op.swaps:
            try_swaps(op, tour, city, way)


@inline
def swap_places(op: Struct, tour: Array, i: int, j: int) -> None:
    a, b = tour[np.uint32(i)], tour[np.uint32(j)]
    tour[np.uint32(i)], tour[np.uint32(j)] = b, a
    op.places[np.uint32(a)], op.places[np.uint32(b)] = j, i


@kernel
def reconnect(op: Struct, tour: Array, a: int, b: int, c: int, d: int) -> None:
    """Edges ab and cd, which point the same way, become ac and bd. The shorter part of the tour is reversed."""
    if beside(op, tour, a, 1) != b:
        a, b, c, d = b, a, d, c
    n, i, j = len(tour), np.int64(op.places[b]), np.int64(op.places[c])
    count = (j - i) % n + 1
    if 2 * count > n:
        i, j, count = np.int64(op.places[d]), np.int64(op.places[a]), n - count
    for _ in range(count // 2):
        swap_places(op, tour, i, j)  # type: ignore[arg-type]
        i, j = i + 1 - n * (i == n - 1), j - 1 + n * (j == 0)


@kernel
def make_move(op: Struct, tour: Array) -> None:
    a, b, c, d = op.move[0], op.move[1], op.move[2], op.move[3]
    for city in op.move:
        op.awake[city] = op.awake[beside(op, tour, city, 1)] = op.awake[beside(op, tour, city, -1)] = 1
    if op.kind == SWAP:
        swap_places(op, tour, op.places[a], op.places[b])
    elif op.kind == REVERSAL:
        reconnect(op, tour, a, b, c, d)
    else:  # A shift is two or three reversals.
        before, after = np.int64(beside(op, tour, a, -op.way)), np.int64(beside(op, tour, b, op.way))
        first, second = (c, d) if beside(op, tour, c, op.way) == d else (d, c)
        reconnect(op, tour, before, a, first, second)  # type: ignore[arg-type]
        reconnect(op, tour, before, first, after, b)  # type: ignore[arg-type]
        if first == c:
            reconnect(op, tour, c, b, a, d)


@inline
def sweep(op: Struct, tour: Array) -> int:
    """Returns the moves made. A city that offers none sleeps until a move is made beside it."""
    moves, op.gain = 0, op.least_gain
    for city in range(len(tour)):
        while op.awake[city]:
            op.awake[city] = 0
            try_moves(op, tour, city)
            if op.gain > op.least_gain and not op.steepest:
                make_move(op, tour)
                moves, op.gain = moves + 1, op.least_gain
    if op.gain > op.least_gain:
        make_move(op, tour)
        moves += 1
    return moves


@inline
def descend(op: Struct, tour: Array) -> int:
    """It ends only after a look at every city, since a move can open another far away."""
    moves, made = 0, 0
    while True:
        looks_at_all = made == 0 or op.steepest != 0
        if looks_at_all:
            fill(op.awake, 1)
        made = sweep(op, tour)
        moves += made
        if looks_at_all and made == 0:
            return moves


class TourSearch(LocalSearch):
    accepts = ("tours",)
    reverses: ClassVar[bool] = False
    swaps: ClassVar[bool] = False

    neighbours: int | None = parameter(
        8, "A city is joined only to this many of its nearest.", 1, MOST_CITIES, live=True, blank="all"
    )
    descent: Literal["first", "steepest"] = parameter(
        "first", "Make the best move of the first city that has one, or the best move of all.", live=True
    )

    def longest_shift(self) -> int:
        return 0

    def work(self, problem: Any) -> int:
        cities = problem.representation().length
        tried = min(self.neighbours or cities, cities) * (self.reverses + self.longest_shift() + 4 * self.swaps)
        sweeps = 2 * cities if self.descent == "steepest" else 10
        return int(cities * (4 * sweeps * tried + 2 * cities))

    def extras(self, context: Context, population: int) -> Json:
        problem: Any = context.problem
        cities, count = problem.map(), context.space.length
        return super().extras(context, population) | {
            "distances": cities.distances,
            "nearest": np.ascontiguousarray(cities.nearest[:, : self.neighbours]),
            "least_gain": ROUNDING * cities.longest,
            "reverses": self.reverses,
            "stretch": self.longest_shift(),
            "swaps": self.swaps,
            "hurried": self.neighbours is not None,
            "steepest": self.descent == "steepest",
            "places": np.zeros(count, np.int32),
            "awake": np.zeros(count, np.uint8),
            "move": np.zeros(4, np.int64),
            **{"gain": 0.0, "kind": 0, "way": 0, "scored": 0},
        }

    def numbers(self) -> Json:
        return {}  # With the same fields whatever the settings, all these searches share their machine code.

    @staticmethod
    @kernel
    def apply(op: Struct, genomes: Array, costs: Array, i: int) -> int:
        tour, before = genomes[i], score_row(op, genomes, costs, i)
        find_places(op.places, tour)
        op.scored = 0
        moves = descend(op, tour)
        op.tally.evaluations += (EDGES_PER_MOVE * op.scored + len(tour) - 1) // len(tour)
        return report(op, tour, before, moves, score_row(op, genomes, costs, i))


class TwoChange(TourSearch):
    """Two edges are replaced by reversing the stretch between them (2-opt)."""

    name = "2-change"
    title = "2-change"
    reverses = True


class OrChange(TourSearch):
    """A city, or a short stretch either way round, moves to another place.

    With a limit on the neighbours, a move is tried only if its first new edge is shorter than what the removal saves.
    """

    name = "or-change"
    title = "Or-change"
    stretch: int = parameter(1, "The most cities that move together.", 1, 3, live=True)

    def longest_shift(self) -> int:
        return self.stretch


class SwapSearch(TourSearch):
    """Two cities exchange their places."""

    name = "swap"
    title = "Swap"
    swaps = True


class TwoAndOrChange(TourSearch):
    """2-changes, and Or-changes of up to three cities."""

    name = "2-or-change"
    title = "2-change and Or-change"
    usual_for = ("tours",)
    reverses = True

    def longest_shift(self) -> int:
        return 3
