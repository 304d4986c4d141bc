"""The first problems of a course on genetic algorithms."""

from typing import Any, ClassVar, Literal

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.structs import Struct
from evoscope.engine.representations.bits import MOST_BITS, Bits


@inline
def count_ones(genes: Array) -> int:
    ones = np.uint16(0)  # The narrower the sum, the more genes fit a vector register.
    for j in range(len(genes)):
        ones = np.uint16(ones + genes[j])
    return int(ones)


def schema_at(start: int, genes: str, length: int) -> str:
    return ("*" * start + genes).ljust(length, "*")


class BitProblem(Problem):
    direction: ClassVar[Literal["min", "max"]] = "max"

    def representation(self: Any) -> Bits:
        return Bits(self.bits)

    def label(self) -> str:
        return f"{self.title} with {self.representation().length} bits"

    def blocks(self) -> list[str]:
        """Three schemata of order 2 that differ only in their defining length."""
        length = self.representation().length
        spans = dict.fromkeys([1, max(length // 2, 1), length - 1])
        return [schema_at(0, f"1{'*' * (span - 1)}1", length) for span in spans]


class OneMax(BitProblem):
    """Count the ones. Every bit helps by itself, so this is the easiest landscape."""

    name = "onemax"
    title = "OneMax"
    bits: int = parameter(100, "The length of a genome.", 2, MOST_BITS, main=True)

    def optimum(self) -> float:
        return self.bits

    @staticmethod
    @kernel
    def objective(_: Struct, genomes: Array, values: Array) -> None:
        for i in range(len(genomes)):
            values[i] = count_ones(genomes[i])


class RoyalRoad(BitProblem):
    """A block of ones scores its length, but only when it is complete (Mitchell, Forrest and Holland's R1)."""

    name = "royal-road"
    title = "Royal Road"
    block_count: int = parameter(8, "The number of blocks.", 1, 100, main=True)
    block_bits: int = parameter(8, "The length of each block.", 2, 100, main=True)

    @property
    def bits(self) -> int:
        return self.block_count * self.block_bits

    def optimum(self) -> float:
        return self.bits

    def blocks(self) -> list[str]:
        return [schema_at(start, "1" * self.block_bits, self.bits) for start in range(0, self.bits, self.block_bits)]

    @staticmethod
    @kernel
    def objective(road: Struct, genomes: Array, values: Array) -> None:
        size = road.block_bits
        for i in range(len(genomes)):
            complete = 0
            for start in range(0, genomes.shape[1], size):
                complete += count_ones(genomes[i, start : start + size]) == size
            values[i] = complete * size


class XSquared(BitProblem):
    """Read the bits as a whole number x, and maximise x². Small enough to work by hand."""

    name = "x-squared"
    title = "x²"
    bits: int = parameter(5, "The length of x. Beyond 26 bits, x² would not be exact.", 2, 26, main=True)

    def optimum(self) -> float:
        return float((2**self.bits - 1) ** 2)

    def blocks(self) -> list[str]:
        return [schema_at(0, "1", self.bits), schema_at(self.bits - 1, "1", self.bits), super().blocks()[-1]]

    @staticmethod
    @kernel
    def objective(_: Struct, genomes: Array, values: Array) -> None:
        for i in range(len(genomes)):
            x = 0
            for bit in genomes[i]:
                x = 2 * x + bit
            values[i] = x * x
