"""Round trips: orders of the cities 0 to n - 1, which users number from 1."""

import re
from typing import Any

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.errors import Refusal, quoted
from evoscope.engine.core.random import Rng, shuffle
from evoscope.engine.core.representation import Representation
from evoscope.engine.core.structs import Struct

MOST_CITIES = 2500


@inline
def edges_not_shared(successors: Array, a: Array, b: Array) -> int:
    """`successors` is working space."""
    before = a[-1]
    for city in a:
        successors[np.uint32(before)], before = city, city
    missing, before = 0, b[-1]
    for city in b:
        missing += (successors[np.uint32(before)] != city) & (successors[np.uint32(city)] != before)
        before = city
    return missing


class Tours(Representation):
    kind = "tours"
    dtype = np.int32
    distance_name = "edges not shared"
    diversity_help = "The share of edges in which a tour differs from its opposite in the population; 0 for clones."

    def __init__(self, length: int) -> None:
        self.length = length

    def data(self) -> Struct:
        return Struct(successors=np.zeros(self.length, np.int32))

    def shown(self, genomes: Array) -> Array:
        return genomes + 1

    def is_valid(self, genomes: Array) -> bool:
        return bool((np.sort(genomes, axis=-1) == np.arange(self.length)).all())

    def parse(self, typed: str | list[float]) -> Array:
        genes: list[Any] = re.findall(r"[^\s,;()\[\]→>-]+", typed) if isinstance(typed, str) else typed
        seen: dict[int, None] = {}
        for gene in genes:
            city = gene if isinstance(gene, str) else f"{gene:g}"
            if not (city.isdecimal() and len(city) < 9 and 1 <= int(city) <= self.length):
                raise Refusal(f"{quoted(city)} is not a city; they are numbered 1 to {self.length}.", "genome")
            if int(city) in seen:
                raise Refusal(f"city {city} appears twice.", "genome")
            seen[int(city)] = None
        if missing := set(range(1, self.length + 1)) - seen.keys():
            raise Refusal(f"city {min(missing)} is missing.", "genome")
        return np.array(list(seen), self.dtype) - 1

    def text(self, genome: Array) -> str:
        return " ".join(map(str, genome + 1))

    @staticmethod
    @kernel
    def sample(_: Struct, rng: Rng, genomes: Array) -> None:
        for i in range(len(genomes)):
            for j in range(genomes.shape[1]):
                genomes[i, j] = j
            shuffle(rng, genomes[i])

    @staticmethod
    @kernel
    def distance(data: Struct, a: Array, b: Array) -> float:
        return float(edges_not_shared(data.successors, a, b))

    @staticmethod
    @kernel
    def diversity(data: Struct, genomes: Array) -> float:
        """Over half as many pairs as there are tours: all pairs would cost more than the search."""
        pairs, missing = len(genomes) // 2, 0
        for i in range(pairs):
            missing += edges_not_shared(data.successors, genomes[i], genomes[len(genomes) - 1 - i])
        return float(missing / (max(pairs, 1) * genomes.shape[1]))
