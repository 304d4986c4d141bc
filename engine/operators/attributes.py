"""What a move brings about, as numbers that a tabu list can hold.

`gains(op, before, after, found)` writes up to MOST_ATTRIBUTES of them, and fills up with NOTHING. With its genomes
exchanged, it gives what would undo the move.
"""

import numpy as np

from evoscope.engine.core.arrays import Array, fill
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.structs import Bound, Struct

MOST_ATTRIBUTES = 4  # A swap of cities replaces four edges.
NOTHING = -1
FREE, FORBIDDEN, IDLE = range(3)  # The standing of a move. An idle one changes nothing.


@kernel
def bit_gained(_: Struct, before: Array, after: Array, found: Array) -> None:
    """Twice the bit that flips, plus its new value."""
    fill(found, NOTHING)
    last = np.int16(NOTHING)
    for j in range(len(before)):
        last = max(last, np.int16(2 * j + after[j] if after[j] != before[j] else NOTHING))
    found[0] = last


@kernel
def direction_gained(op: Struct, before: Array, after: Array, found: Array) -> None:
    """Twice the variable that moves furthest for its range, and one more if it rises."""
    fill(found, NOTHING)
    furthest, ranges = 0.0, op.ranges
    for j in range(len(before)):
        share = abs(after[j] - before[j]) / ranges[j] if after[j] != before[j] else 0.0
        if share > furthest:
            furthest, found[0] = share, 2 * j + (after[j] > before[j])


@kernel
def edges_gained(op: Struct, before: Array, after: Array, found: Array) -> None:
    """An edge is its lower city times the number of cities, plus its higher city."""
    fill(found, NOTHING)
    successors, count = op.successors, 0
    for j in range(len(before)):
        successors[before[j - 1]] = before[j]
    for j in range(len(after)):
        a, b = after[j - 1], after[j]
        if successors[a] != b and successors[b] != a and count < len(found):
            found[count], count = min(a, b) * len(after) + max(a, b), count + 1


def bind_gains(context: Context) -> Bound:
    space, genome = context.space, context.evaluator.best
    like, data = (genome, genome, np.empty(0, np.int32)), space.data()
    if space.kind == "reals":
        return Bound(direction_gained, Struct(ranges=data.high - data.low), like=like)
    return Bound(edges_gained if space.kind == "tours" else bit_gained, data, like=like)


def attribute_text(kind: str, genes: int, attribute: int) -> str:
    if kind == "tours":
        return f"{attribute // genes + 1}–{attribute % genes + 1}"
    gene, rises = divmod(attribute, 2)
    return f"bit {gene + 1} to {rises}" if kind == "bits" else f"x{gene + 1} {'up' if rises else 'down'}"
