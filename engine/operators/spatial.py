"""Nearest neighbours on the unit torus, through a grid of cells."""

import math

import numpy as np

from evoscope.engine.core.arrays import Array, clip, fill
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.maths import bits_of, from_bits, nearest_integer
from evoscope.engine.core.structs import Struct

# A candidate is one integer: its squared distance, with its index in the last bits. So ties break by index.
INDEX_MASK = 2**16 - 1
FAR = 0x7FE0000000000000


def new_grid(points: int, neighbours: int) -> Struct:
    side = max(1, math.isqrt(4 * points // (neighbours + 1)))
    return Struct(
        side=side,
        ends=np.zeros(side * side + 1, np.int64),
        members=np.zeros(points, np.int64),
        placed=np.zeros((2, points)),
        nearest=np.zeros(neighbours, np.int64),
    )


@inline
def wrapped(offset: float) -> float:
    """The short way round."""
    return offset - nearest_integer(offset)


@inline
def _cell(coordinate: float, side: int) -> int:
    return int(clip(coordinate * side, 0.0, side - 1.0))


@kernel
def _sort_into_cells(grid: Struct, points: Array) -> None:
    """Afterwards, cell c holds members[ends[c]:ends[c + 1]]."""
    side, ends = grid.side, grid.ends
    fill(ends, 0)
    for i in range(len(points)):
        ends[_cell(points[i, 1], side) * side + _cell(points[i, 0], side)] += 1
    for cell in range(1, len(ends)):
        ends[cell] += ends[cell - 1]
    for i in range(len(points)):
        cell = _cell(points[i, 1], side) * side + _cell(points[i, 0], side)
        ends[cell] -= 1
        grid.members[ends[cell]] = i
        grid.placed[0, ends[cell]], grid.placed[1, ends[cell]] = points[i, 0], points[i, 1]


@inline
def _offer(grid: Struct, first_cell: int, last_cell: int, me: int, x: float, y: float) -> None:
    nearest = grid.nearest
    for place in range(np.uint64(grid.ends[first_cell]), np.uint64(grid.ends[last_cell + 1])):
        dx, dy = wrapped(grid.placed[0, place] - x), wrapped(grid.placed[1, place] - y)
        other = grid.members[place]
        key = FAR if other == me else (bits_of(dx * dx + dy * dy) & ~INDEX_MASK) | other
        if key < nearest[-1]:
            for k in range(len(nearest)):
                nearest[k], key = min(nearest[k], key), max(nearest[k], key)


@kernel
def find_neighbours(grid: Struct, points: Array, neighbours: Array) -> None:
    """Row i of `neighbours` gets the points nearest to point i, nearest first."""
    _sort_into_cells(grid, points)
    side = grid.side
    for me in grid.members:
        x, y = points[me, 0], points[me, 1]
        column, row = _cell(x, side), _cell(y, side)
        margin = min(x * side - column, column + 1 - x * side, y * side - row, row + 1 - y * side)
        reach = 1
        while True:
            fill(grid.nearest, FAR)
            width = min(2 * reach + 1, side)
            left = (column - reach) % side
            for offset in range(width):
                start = (row - reach + offset) % side * side
                _offer(grid, start + left, start + min(left + width, side) - 1, me, x, y)
                if left + width > side:
                    _offer(grid, start, start + left + width - side - 1, me, x, y)
            searched = (reach + margin) / side
            if width == side or from_bits(grid.nearest[-1]) < searched * searched:
                break
            reach *= 2
        for k in range(len(grid.nearest)):
            neighbours[me, k] = grid.nearest[k] & INDEX_MASK
