"""Named arrays as bytes, in the safetensors format, which can hold no code."""

import numpy as np
import safetensors.numpy

from evoscope.engine.core.arrays import Array
from evoscope.engine.runs.checkpoints import Checkpoint


def pack(arrays: dict[str, Array], metadata: dict[str, str] | None = None) -> bytes:
    return safetensors.numpy.save({name: np.asarray(array, order="C") for name, array in arrays.items()}, metadata)


def unpack(data: bytes) -> dict[str, Array]:
    return safetensors.numpy.load(data)


def pack_checkpoint(checkpoint: Checkpoint) -> bytes:
    return pack(checkpoint.arrays | {"history.row": checkpoint.row})


def unpack_checkpoint(data: bytes, step: int, edits: int, engine: str) -> Checkpoint:
    arrays = unpack(data)
    row = arrays.pop("history.row")
    return Checkpoint(step, edits, arrays, row, engine)
