"""Fronts, crowding and hypervolume for two objectives, both minimised. A row of `objectives` is one individual."""

import numpy as np

from evoscope.engine.core.arrays import Array, fill, rank
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.structs import Struct


def new_sorter(size: int) -> Struct:
    order, fronts, before, after, firsts, lasts = np.zeros((6, size), np.int64)
    keys, crowding = np.zeros((2, size))
    return Struct(
        order=order, fronts=fronts, before=before, after=after, firsts=firsts, lasts=lasts, keys=keys, crowding=crowding
    )


@kernel
def _left_to_right(sorter: Struct, objectives: Array) -> None:
    """By the first objective, then the second."""
    order = sorter.order[: len(objectives)]
    for i in range(len(objectives)):
        sorter.keys[i] = objectives[i, 0]
    rank(sorter.keys[: len(objectives)], order)
    start = 0
    for end in range(1, len(order) + 1):
        if end == len(order) or objectives[order[end], 0] != objectives[order[start], 0]:
            tied, within = order[start:end], sorter.before[: end - start]
            for k in range(len(tied)):
                sorter.keys[k], sorter.after[k] = objectives[tied[k], 1], tied[k]
            rank(sorter.keys[: len(tied)], within)
            for k in range(len(tied)):
                tied[k] = sorter.after[within[k]]
            start = end


@inline
def _dominates(left: Array, right: Array) -> bool:
    """Given that `left` comes first from left to right."""
    return bool(left[1] < right[1] or (left[1] == right[1] and left[0] < right[0]))


@kernel
def sort_into_fronts(sorter: Struct, objectives: Array) -> int:
    """Fill in `fronts` and `crowding`, and return the number of fronts.

    From left to right, only a front's latest member can dominate a point, so a binary search finds its front.
    """
    _left_to_right(sorter, objectives)
    count = 0
    for i in sorter.order[: len(objectives)]:
        front, beyond = 0, count
        while front < beyond:
            middle = (front + beyond) // 2
            if _dominates(objectives[sorter.lasts[middle]], objectives[i]):
                front = middle + 1
            else:
                beyond = middle
        if front == count:
            sorter.firsts[front], count = i, count + 1
        else:
            sorter.before[i], sorter.after[sorter.lasts[front]] = sorter.lasts[front], i
        sorter.fronts[i], sorter.lasts[front] = front, i

    for i in range(len(objectives)):
        first, last = sorter.firsts[sorter.fronts[i]], sorter.lasts[sorter.fronts[i]]
        sorter.crowding[i] = np.inf if i in (first, last) else 0.0
        for axis in range(0 if i in (first, last) else 2):
            extent = objectives[last, axis] - objectives[first, axis]
            if extent != 0:
                sorter.crowding[i] += (objectives[sorter.after[i], axis] - objectives[sorter.before[i], axis]) / extent
    return count


@kernel
def hypervolume(sorter: Struct, objectives: Array, reference: float, shares: Array) -> float:
    """The area that the points dominate, up to (reference, reference).

    `shares` gets, for each point of the front, the rectangle between it and its two neighbours there.
    """
    _left_to_right(sorter, objectives)
    fill(shares, 0.0)
    area, ceiling, previous, height = 0.0, reference, -1, 0.0
    for i in sorter.order[: len(objectives)]:
        x, y = objectives[i, 0], objectives[i, 1]
        if x < reference and y < ceiling:
            if previous >= 0:
                shares[previous] = (x - objectives[previous, 0]) * height
            previous, height, ceiling = i, ceiling - y, y
            shares[i] = (reference - x) * height
            area += shares[i]
    return area
