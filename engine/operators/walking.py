"""The state of a search that holds one solution, and its record of the last moves."""

import numpy as np

from evoscope.engine.core.arrays import Array, copy
from evoscope.engine.core.compiler import inline
from evoscope.engine.core.structs import State

UNUSED, PLACED, ACCEPTED, WORSENED, REFUSED = range(5)  # What became of a move. PLACED is a start, not a move.


class Walk(State):
    """`genomes` has one row. The last moves lie in a ring, where they are also made, so keeping them is free."""

    genomes: Array
    costs: Array
    tried: Array
    tried_costs: Array
    verdicts: Array
    newest: int


@inline
def next_trial(walk: Walk) -> tuple[Array, Array]:
    """The ring's next row and its cost, as batches of one. The row starts as a copy of the current solution."""
    slot = walk.newest = walk.newest + 1 if walk.newest + 1 < len(walk.verdicts) else 0
    trial, cost = walk.tried[slot : slot + 1], walk.tried_costs[slot : slot + 1]
    copy(trial, walk.genomes)
    return trial, cost


@inline
def settle(walk: Walk, verdict: int) -> None:
    """Go to the newest trial, unless it is refused."""
    slot = np.uint64(walk.newest)
    walk.verdicts[slot] = verdict
    if verdict != REFUSED:
        copy(walk.genomes, walk.tried[slot])
        walk.costs[0] = walk.tried_costs[slot]


@inline
def share_of(walk: Walk, verdict: int) -> float:
    """Among the moves in the ring."""
    hits = moves = 0
    for found in walk.verdicts:
        hits, moves = hits + (found == verdict), moves + (found > PLACED)
    return hits / moves
