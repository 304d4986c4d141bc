"""SplitMix64 (Steele, Lea and Flood, 2014). Its state is one counter, so a block of draws vectorises."""

import hashlib

import numpy as np

from evoscope.engine.core.arrays import Array, flat, swap
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.maths import cos_turns, log, sin_turns
from evoscope.engine.core.structs import State

GAMMA = 0x9E3779B97F4A7C15 - 2**64  # Signed, as the counter is: both wrap around.


class Rng(State):
    counter: int


def counter_for(seed: int, purpose: str = "run") -> int:
    """Hashed, so that neighbouring seeds give unrelated streams."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {seed}".encode()).digest()[:8], "little", signed=True)


@inline
def scramble(counter: int) -> np.uint64:
    z = np.uint64(counter)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def draw(rng: Rng) -> np.uint64:
    rng.counter += GAMMA
    return scramble(rng.counter)


@inline
def to_unit(word: np.uint64) -> float:
    return float(np.int64(word >> np.uint64(11))) * 2.0**-53


@inline
def uniform(rng: Rng) -> float:
    """From [0, 1)."""
    return to_unit(draw(rng))


@inline
def below(rng: Rng, bound: int) -> int:
    return int(uniform(rng) * bound)


@inline
def chance(rng: Rng, probability: float) -> bool:
    return uniform(rng) < probability


@kernel
def fill_words(rng: Rng, words: Array) -> None:
    cells, counter = flat(words), rng.counter
    for i in range(len(cells)):
        counter += GAMMA
        cells[i] = scramble(counter)
    rng.counter = counter


@kernel
def fill_uniforms(rng: Rng, first: Array, second: Array) -> None:
    """Two arrays of numbers from [0, 1), made from the halves of each draw."""
    highs, lows, counter = flat(first), flat(second), rng.counter
    for i in range(len(highs)):
        counter += GAMMA
        word = scramble(counter)
        highs[i] = float(np.uint32(word >> np.uint64(32))) * 2.0**-32
        lows[i] = float(np.uint32(word)) * 2.0**-32
    rng.counter = counter


@inline
def two_normals(word: np.uint64) -> tuple[float, float]:
    """Box and Muller's transform of a draw's halves. It reaches 6.7 standard deviations."""
    radius = np.sqrt(-2 * log((float(np.uint32(word >> np.uint64(32))) + 0.5) * 2.0**-32))
    turns = float(np.uint32(word)) * 2.0**-32
    return radius * cos_turns(turns), radius * sin_turns(turns)


@inline
def normal(rng: Rng) -> float:
    return two_normals(draw(rng))[0]


@kernel
def fill_normals(rng: Rng, array: Array) -> None:
    """Many times quicker than `normal` in a loop."""
    cells, counter = flat(array), rng.counter
    firsts, seconds = cells[: len(cells) // 2], cells[len(cells) // 2 :]
    for i in range(len(firsts)):
        counter += GAMMA
        firsts[i], seconds[i] = two_normals(scramble(counter))
    rng.counter = counter
    if len(cells) % 2:
        cells[-1] = normal(rng)


@kernel
def shuffle(rng: Rng, items: Array) -> None:
    for i in range(len(items) - 1, 0, -1):
        swap(items, i, below(rng, i + 1))
