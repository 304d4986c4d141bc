"""Deceptive traps (Ackley, 1987; Deb and Goldberg, 1993)."""

from typing import Literal

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.structs import Struct
from evoscope.engine.problems.counting import BitProblem


class Trap(BitProblem):
    """Each block scores most when it is all ones, but every smaller step leads towards all zeros.

    A block of k bits with u ones scores k if u = k, and k − 1 − u otherwise. Crossover can combine solved blocks
    while their bits are adjacent; interleaved, the same blocks are cut apart.
    """

    name = "trap"
    title = "Deceptive trap"
    block_count: int = parameter(10, "The number of blocks.", 1, 100, main=True)
    block_bits: int = parameter(4, "k, the length of each block.", 2, 100, main=True)
    layout: Literal["adjacent", "interleaved"] = parameter("adjacent", "Where a block's bits lie.", main=True)

    @property
    def bits(self) -> int:
        return self.block_count * self.block_bits

    def optimum(self) -> float:
        return self.bits

    def _strides(self) -> tuple[int, int]:
        """From one block to the next, and from one of its bits to the next."""
        return (self.block_bits, 1) if self.layout == "adjacent" else (1, self.block_count)

    def blocks(self) -> list[str]:
        """The first two blocks, solved and deceived."""
        between, within = self._strides()
        starts = [block * between for block in range(min(self.block_count, 2))]
        places = [range(start, start + within * self.block_bits, within) for start in starts]
        return ["".join(gene if j in block else "*" for j in range(self.bits)) for block in places for gene in "10"]

    def data(self) -> Struct:
        between, within = self._strides()
        return Struct(**self.numbers(), between=between, within=within)

    @staticmethod
    @kernel
    def objective(trap: Struct, genomes: Array, values: Array) -> None:
        k = trap.block_bits
        for i in range(len(genomes)):
            total = 0
            for block in range(trap.block_count):
                ones = 0
                for j in range(k):
                    ones += genomes[i, block * trap.between + j * trap.within]
                total += k if ones == k else k - 1 - ones
            values[i] = total
