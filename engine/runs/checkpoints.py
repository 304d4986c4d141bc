"""Copies of a run's state, and which of them to keep."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evoscope.engine.core.arrays import Array

MOST_CHECKPOINTS, FEWEST_CHECKPOINTS = 160, 4
MOST_BYTES = 24_000_000
RECENT_SHARE = 1 / 32  # In this last part of a run, checkpoints grow denser towards the present.


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """The state after `step` steps and `edits` edits, with the history's unfinished row.

    `engine` is the version that computed the way here from the checkpoint before. It is empty if that is not known.
    """

    step: int
    edits: int
    arrays: dict[str, Array]
    row: Array
    engine: str

    @property
    def key(self) -> tuple[int, int]:
        return self.step, self.edits

    @cached_property
    def size(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    @cached_property
    def digest(self) -> str:
        state = hashlib.sha256()
        for name, array in sorted(self.arrays.items()):
            state.update(f"{name} {array.dtype.str} {array.shape}".encode())
            state.update(array.tobytes())
        return state.hexdigest()[:32]


def most_bytes(checkpoint: Checkpoint) -> int:
    """What a run's checkpoints take, however long it goes on."""
    return checkpoint.size * max(min(MOST_CHECKPOINTS, MOST_BYTES // checkpoint.size), FEWEST_CHECKPOINTS)


def thinned(checkpoints: tuple[Checkpoint, ...]) -> tuple[Checkpoint, ...]:
    """Drop those that are missed least, until the rest fit. The first and the last always stay."""
    most = most_bytes(checkpoints[-1]) // checkpoints[-1].size
    while len(checkpoints) > most:
        steps = np.array([checkpoint.step for checkpoint in checkpoints])
        gaps = (steps[2:] - steps[:-2]) / (1 + np.minimum(steps[-1] - steps[:-2], RECENT_SHARE * steps[-1]))
        engines = [checkpoint.engine for checkpoint in checkpoints[1:]]
        if len(set(engines)) > 1:  # Where the version changed, replay cannot bridge the gap.
            gaps[np.array(engines[:-1]) != np.array(engines[1:])] = np.inf
        drop = 1 + int(gaps.argmin())
        following = checkpoints[drop + 1]
        if following.engine != checkpoints[drop].engine:
            following = replace(following, engine="")
        checkpoints = (*checkpoints[:drop], following, *checkpoints[drop + 2 :])
    return checkpoints
