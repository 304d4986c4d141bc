"""The whole space of short bit strings. A genome's place in an array is its bits, read as a number."""

from collections.abc import Iterator

import numpy as np

from evoscope.engine.core.arrays import Array


def every_genome(bits: int) -> Array:
    numbers = np.arange(2**bits, dtype=">u4").view(np.uint8).reshape(-1, 4)
    return np.ascontiguousarray(np.unpackbits(numbers, axis=1)[:, 32 - bits :])


def _pairs(values: Array) -> Iterator[Array]:
    """For each bit, a view whose middle axis runs along that bit."""
    return (values.reshape(-1, 2, 1 << bit) for bit in range(len(values).bit_length() - 1))


def local_optima(values: Array) -> Array:
    """Whether no single flip gives a higher value."""
    unbeaten = np.ones(len(values), bool)
    for flags, pair in zip(_pairs(unbeaten), _pairs(values), strict=True):
        flags &= pair >= pair[:, ::-1]
    return unbeaten


def distances_to(targets: Array) -> Array:
    """The Hamming distance from each genome to the nearest that is marked."""
    distances = np.where(targets, 0, 64).astype(np.uint8)
    for pair in _pairs(distances):
        np.minimum(pair, pair[:, ::-1] + 1, out=pair)
    return distances
