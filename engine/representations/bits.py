"""Strings of bits, one to a byte."""

import numpy as np

from evoscope.engine.core.arrays import Array, fill, flat
from evoscope.engine.core.compiler import kernel, observer_kernel
from evoscope.engine.core.errors import Refusal, quoted
from evoscope.engine.core.random import Rng, draw
from evoscope.engine.core.representation import Representation
from evoscope.engine.core.structs import Struct

MOST_BITS = 10_000


class Bits(Representation):
    kind = "bits"
    dtype = np.uint8
    distance_name = "Hamming distance"
    diversity_help = "The share of bits in which two individuals differ, on average: 0.5 at random, 0 for clones."

    def __init__(self, length: int) -> None:
        self.length = length

    def data(self) -> Struct:
        return Struct(ones=np.zeros(self.length, np.uint16))  # No population is too large to count in 16 bits.

    def is_valid(self, genomes: Array) -> bool:
        return bool((genomes <= 1).all())

    def parse(self, typed: str | list[float]) -> Array:
        genes = [g for g in typed if g not in " ,;\t\r\n"] if isinstance(typed, str) else [f"{g:g}" for g in typed]
        for place, gene in enumerate(genes, 1):
            if gene not in ("0", "1"):
                raise Refusal(f"gene {place} is {quoted(gene)}, but a bit is 0 or 1.", "genome")
        if len(genes) != self.length:
            raise Refusal(f"{self.length} bits are needed, not {len(genes)}.", "genome")
        return np.array([gene == "1" for gene in genes], self.dtype)

    def text(self, genome: Array) -> str:
        return (genome.astype(np.uint8) + ord("0")).tobytes().decode()

    def portable(self, genome: Array) -> str:
        return self.text(genome)

    @staticmethod
    @kernel
    def sample(_: Struct, rng: Rng, genomes: Array) -> None:
        genes = flat(genomes)
        for start in range(0, len(genes), 64):
            word, run = draw(rng), genes[start : start + 64]
            for j in range(len(run)):
                run[j] = (word >> np.uint64(j)) & np.uint64(1)

    @staticmethod
    @observer_kernel
    def distance(_: Struct, a: Array, b: Array) -> float:
        differences = np.uint16(0)
        for j in range(len(a)):
            differences = np.uint16(differences + (a[j] ^ b[j]))
        return float(differences)

    @staticmethod
    @kernel
    def diversity(data: Struct, genomes: Array) -> float:
        size, length = genomes.shape
        ones = data.ones
        fill(ones, 0)
        for i in range(size):
            for j in range(length):
                ones[j] += genomes[i, j]
        differing = 0
        for j in range(length):
            differing += ones[j] * (size - ones[j])
        return float(2 * differing / (max(size * (size - 1), 1) * length))
