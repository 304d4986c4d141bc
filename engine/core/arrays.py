"""Array helpers for kernels, which cannot allocate and so cannot use most of numpy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.lowering import make_array

Array = NDArray[Any]


def _flat(_: Any, array: Any) -> Any:
    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        source = context.make_array(array)(context, builder, values[0])
        return make_array(context, builder, call.return_type, source.data, [source.nitems])

    return (types.Array(array.dtype, 1, "C")(array), lower) if array.layout == "C" else None


def _copy(_: Any, target: Any, source: Any) -> Any:
    def lower(context: Any, builder: Any, call: Any, values: Any) -> None:
        into, out_of = (context.make_array(k)(context, builder, v) for k, v in zip(call.args, values, strict=True))
        cgutils.raw_memmove(builder, into.data, out_of.data, out_of.nitems, out_of.itemsize)

    fits = target.dtype == source.dtype and target.layout == source.layout == "C"
    return (types.none(target, source), lower) if fits else None


flat: Callable[[Array], Array] = intrinsic(_flat)  # The same memory as one long row.
copy: Callable[[Array, Array], None] = intrinsic(_copy)  # copy(target, source)


@inline
def fill(array: Array, value: float) -> None:
    cells = flat(array)
    for i in range(len(cells)):
        cells[i] = value


@inline
def scale(target: Array, factor: float, source: Array) -> None:
    into, out_of = flat(target), flat(source)
    for i in range(len(out_of)):
        into[i] = factor * out_of[i]


@inline
def gather(target: Array, source: Array, rows: Array) -> None:
    for i in range(len(rows)):
        copy(target[i], source[rows[i]])


@inline
def swap(array: Array, i: int, j: int) -> None:
    array[i], array[j] = array[j], array[i]


@inline
def clip(value: float, low: float, high: float) -> float:
    raised = value if value > low else low
    return raised if raised < high else high


@inline
def best_of(costs: Array) -> int:
    """The first of the lowest."""
    best, lowest = 0, np.inf
    for i in range(len(costs)):
        if costs[i] < lowest:
            best, lowest = i, costs[i]
    return best


@inline
def worst_of(costs: Array) -> int:
    """The last of the highest."""
    worst, highest = 0, -np.inf
    for i in range(len(costs)):
        if costs[i] >= highest:
            worst, highest = i, costs[i]
    return worst


@inline
def _before(costs: Array, a: int, b: int) -> bool:
    return bool(costs[a] < costs[b] or (costs[a] == costs[b] and a < b))


@inline
def _sift(costs: Array, heap: Array, place: int, size: int) -> None:
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and _before(costs, heap[child], heap[child + 1]):
            child += 1
        if _before(costs, heap[child], heap[place]):
            break
        swap(heap, place, child)
        place = child


@kernel
def rank(costs: Array, order: Array) -> None:
    """Fill `order` with the indices of the lowest costs, best first. Ties break by index."""
    size = len(order)
    for i in range(size):
        order[i] = i
    for i in range(size // 2 - 1, -1, -1):
        _sift(costs, order, i, size)
    for i in range(size, len(costs) if size else 0):
        if costs[i] < costs[order[0]]:
            order[0] = i
            _sift(costs, order, 0, size)
    for end in range(size - 1, 0, -1):
        swap(order, 0, end)
        _sift(costs, order, 0, end)
