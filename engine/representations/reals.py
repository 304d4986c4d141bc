"""Points in a box."""

import re

import numpy as np

from evoscope.engine.core.arrays import Array, fill
from evoscope.engine.core.compiler import kernel, observer_kernel
from evoscope.engine.core.errors import Refusal, quoted
from evoscope.engine.core.random import Rng, uniform
from evoscope.engine.core.representation import Representation
from evoscope.engine.core.structs import Struct

MOST_DIMENSIONS = 1000


class Reals(Representation):
    kind = "reals"
    dtype = np.float64
    distance_name = "Euclidean distance"
    diversity_help = "The standard deviation of a coordinate, as a share of its range: 0.29 at random, 0 at one point."

    def __init__(self, low: Array, high: Array) -> None:
        self.low, self.high, self.length = low, high, len(low)

    def data(self) -> Struct:
        return Struct(low=self.low, high=self.high, sums=np.zeros(self.length), squares=np.zeros(self.length))

    def is_valid(self, genomes: Array) -> bool:
        return bool(((self.low <= genomes) & (genomes <= self.high)).all())

    def parse(self, typed: str | list[float]) -> Array:
        genes = re.findall(r"[^\s,;()\[\]]+", typed.replace("−", "-")) if isinstance(typed, str) else typed
        if len(genes) != self.length:
            raise Refusal(f"{self.length} numbers are needed, not {len(genes)}. Use a decimal point.", "genome")
        genome = np.empty(self.length)
        for j, gene in enumerate(genes):
            try:
                genome[j] = float(gene)
            except ValueError:
                raise Refusal(f"x{j + 1} is {quoted(gene)}, which is not a number.", "genome") from None
            if not self.low[j] <= genome[j] <= self.high[j]:
                raise Refusal(f"x{j + 1} must lie between {self.low[j]:g} and {self.high[j]:g}.", "genome")
        return genome

    def text(self, genome: Array) -> str:
        return f"({', '.join(f'{x:.4g}' for x in genome)})"

    @staticmethod
    @kernel
    def sample(box: Struct, rng: Rng, genomes: Array) -> None:
        for i in range(len(genomes)):
            for j in range(len(box.low)):
                genomes[i, j] = box.low[j] + uniform(rng) * (box.high[j] - box.low[j])

    @staticmethod
    @observer_kernel
    def distance(_: Struct, a: Array, b: Array) -> float:
        total = 0.0
        for j in range(len(a)):
            total += (a[j] - b[j]) * (a[j] - b[j])
        return float(np.sqrt(total))

    @staticmethod
    @kernel
    def diversity(box: Struct, genomes: Array) -> float:
        size, length = genomes.shape
        sums, squares = box.sums, box.squares
        fill(sums, 0.0)
        fill(squares, 0.0)
        for i in range(size):
            for j in range(length):
                offset = genomes[i, j] - genomes[0, j]  # From a member, so that a tight cluster keeps its digits.
                sums[j] += offset
                squares[j] += offset * offset
        total = 0.0
        for j in range(length):
            width = box.high[j] - box.low[j]
            if width > 0:
                total += max(squares[j] * size - sums[j] * sums[j], 0.0) / (width * width)
        return float(np.sqrt(total / length) / size)
