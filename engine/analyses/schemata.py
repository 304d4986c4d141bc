"""Schemata: who carries them, and how well they survive crossover."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import comb

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.errors import Refusal, quoted

MOST_SCHEMATA = 12


@dataclass(frozen=True)
class Schema:
    pattern: str

    @cached_property
    def places(self) -> Array:
        return np.array([place for place, symbol in enumerate(self.pattern) if symbol != "*"], np.int64)

    @cached_property
    def genes(self) -> Array:
        return np.array([symbol == "1" for symbol in self.pattern.replace("*", "")], np.uint8)

    @property
    def order(self) -> int:
        return len(self.places)

    @property
    def defining_length(self) -> int:
        return int(self.places[-1] - self.places[0]) if self.order else 0

    def carriers(self, genomes: Array) -> Array:
        return np.asarray((genomes[:, self.places] == self.genes).all(axis=1))

    def survival(self, cuts: int) -> Fraction:
        """The chance that all fixed genes come from one parent, with `cuts` cuts at distinct places.

        That needs an even number of cuts between each two neighbouring fixed genes. Entry k of `ways` counts the
        ways to make k such cuts in the stretches seen so far.
        """
        gaps = len(self.pattern) - 1
        ways = [comb(gaps - self.defining_length, k) for k in range(cuts + 1)]
        for stretch in np.diff(self.places).tolist():
            if stretch > 1:
                ways = [sum(comb(stretch, i) * ways[k - i] for i in range(0, k + 1, 2)) for k in range(cuts + 1)]
        return Fraction(ways[cuts], comb(gaps, cuts))

    def uniform_survival(self, p0: float) -> float:
        return p0**self.order + (1 - p0) ** self.order if self.order else 1.0

    def theorem_bound(self, carried: Array, values: Array, crossover_rate: float, mutation_rate: float) -> float:
        """Holland's lower bound on the expected number of carriers in the next generation."""
        total = values.sum()
        selected = len(values) * values[carried].sum() / total if total else carried.sum()
        broken = crossover_rate * self.defining_length / (len(self.pattern) - 1) + self.order * mutation_rate
        return float(selected * max(1 - broken, 0))


def parse_schemata(text: str, length: int) -> list[Schema]:
    """Patterns of 0, 1 and *, apart by spaces or commas. A short one is filled up with * on the right."""
    patterns = re.findall(r"[^\s,;]+", text)
    if len(patterns) > MOST_SCHEMATA:
        raise Refusal(f"at most {MOST_SCHEMATA} can be shown at once, not {len(patterns)}.", "schemata")
    for number, pattern in enumerate(patterns, 1):
        if stray := re.search(r"[^01*]", pattern):
            reason = f"schema {number} has {quoted(stray[0])} at place {stray.end()}; use 0, 1 and *."
            raise Refusal(reason, "schemata")
        if len(pattern) > length:
            raise Refusal(f"schema {number} has {len(pattern)} places, but a genome has {length}.", "schemata")
    return [Schema(pattern.ljust(length, "*")) for pattern in patterns]
