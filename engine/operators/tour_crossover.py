"""Crossovers whose children are tours again."""

import numpy as np

from evoscope.engine.core.arrays import Array, copy, fill, swap
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.random import Rng, below
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.operators.crossover import Crossover

KEPT = Event("cross", "start:index end:int", "Places {start} to {end} stay; the rest follow the other.", detail=True)
TAKEN = Event("cross", "start:index end:int", "Places {start} to {end} come from the other parent.", detail=True)
CYCLED = Event("cross", "cycles:int", "The places fall into {cycles} cycles; every second is exchanged.", detail=True)


class TourCrossover(Crossover):
    accepts = ("tours",)

    def extras(self, context: Context, population: int) -> Json:
        marks, spare = np.zeros((2, context.space.length + 1), np.int32)
        return {"marks": marks, "spare": spare}


@inline
def draw_stretch(rng: Rng, length: int) -> tuple[int, int]:
    """The start and the end of at least two places."""
    first, second = below(rng, length), below(rng, length - 1)
    second += second >= first
    return min(first, second), max(first, second) + 1


@kernel
def order_child(op: Struct, child: Array, other: Array, start: int, end: int) -> None:
    """`child` arrives as its own parent. From the end of the stretch on, it takes the other's order."""
    kept, rest, count = op.marks, op.spare, np.uint64(0)
    fill(kept, 0)
    for city in child[start:end]:
        kept[np.uint32(city)] = 1
    for part in (other[end:], other[:end]):
        for city in part:
            rest[count] = city
            count += np.uint64(1 - kept[np.uint32(city)])
    tail = len(child) - end
    copy(child[end:], rest[:tail])
    copy(child[:start], rest[tail : tail + start])


class Order(TourCrossover):
    """OX: a child keeps a stretch of its parent, and visits the other cities in the other parent's order."""

    name = "ox"
    title = "Order (OX)"
    usual_for = ("tours",)

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        start, end = draw_stretch(op.rng, len(mother))
        note(op.trace, KEPT, start, end)
        order_child(op, daughter, father, start, end)
        order_child(op, son, mother, start, end)


@inline
def find_places(places: Array, tour: Array) -> None:
    for place in range(len(tour)):
        places[tour[place]] = place


@kernel
def matched_child(op: Struct, child: Array, other: Array, start: int, end: int) -> None:
    """`child` arrives as its own parent. Swaps bring the other's cities into the stretch."""
    places = op.marks
    find_places(places, child)
    for place in range(start, end):
        ours, theirs = child[place], other[place]
        swap(child, place, places[theirs])
        swap(places, ours, theirs)


class PartiallyMatched(TourCrossover):
    """PMX: a child takes a stretch from the other parent, and the cities that it displaces fill the holes."""

    name = "pmx"
    title = "Partially matched (PMX)"

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        start, end = draw_stretch(op.rng, len(mother))
        note(op.trace, TAKEN, start, end)
        matched_child(op, daughter, father, start, end)
        matched_child(op, son, mother, start, end)


class Cycle(TourCrossover):
    """CX: every city keeps the place that it has in one of the parents."""

    name = "cx"
    title = "Cycle (CX)"

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        places, seen, cycles = op.marks, op.spare, 0
        find_places(places, mother)
        fill(seen, 0)
        for first in range(len(mother)):
            if seen[first] or mother[first] == father[first]:
                continue
            place = first
            while not seen[place]:
                if cycles % 2:
                    daughter[place], son[place] = father[place], mother[place]
                seen[place], place = 1, places[father[place]]
            cycles += 1
        note(op.trace, CYCLED, cycles)


@inline
def _link(op: Struct, city: int, other: int) -> None:
    for k in range(op.degrees[city]):
        if op.links[city, k] == other:
            return
    op.links[city, op.degrees[city]] = other
    op.degrees[city] += 1


@kernel
def edge_child(op: Struct, child: Array, mother: Array, father: Array) -> None:
    """From its first city, go on to the parental neighbour that has the fewest of its own left."""
    links, degrees, left, places = op.links, op.degrees, op.spare, op.marks
    fill(degrees, 0)
    for parent in (mother, father):
        for j in range(len(parent)):
            _link(op, parent[j], parent[j - 1])
            _link(op, parent[j - 1], parent[j])
    copy(left, child)
    find_places(places, child)
    city = child[0]
    for j in range(len(child)):
        child[j], count = city, len(child) - j - 1
        left[places[city]], places[left[count]] = left[count], places[city]
        chosen, fewest, ties = left[below(op.rng, count)], 5, 0
        for other in links[city, : degrees[city]]:
            degrees[other] -= 1
            for k in range(degrees[other]):
                if links[other, k] == city:
                    links[other, k] = links[other, degrees[other]]
            ties = 1 if degrees[other] < fewest else ties + (degrees[other] == fewest)
            if degrees[other] <= fewest and below(op.rng, ties) == 0:
                chosen, fewest = other, degrees[other]
        city = chosen


class EdgeRecombination(TourCrossover):
    """EX: a child is built almost wholly from its parents' edges."""

    name = "edge"
    title = "Edge recombination (EX)"

    def extras(self, context: Context, population: int) -> Json:
        cities = context.space.length
        table = {"links": np.zeros((cities, 4), np.int32), "degrees": np.zeros(cities, np.int32)}
        return super().extras(context, population) | table

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        edge_child(op, daughter, mother, father)
        edge_child(op, son, mother, father)
