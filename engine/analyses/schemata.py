"""Schemata: who carries them, and how well they survive crossover."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import comb

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.errors import Refusal, quoted
from evoscope.engine.core.problem import Problem

MOST_SCHEMATA = 12
MOST_GROUPS = 12  # The exact chance on a grid doubles its work with each.


@dataclass(frozen=True)
class Schema:
    """In a pattern, * is free. # is fixed without saying to what, which is enough for the chances of survival."""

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

    def approximate_survival(self, cuts: int) -> float:
        """De Jong and Spears's recursion, which lets two cuts fall in the same place."""
        lengths = [*(self.places[1:] - self.places[:1]).tolist(), len(self.pattern) - 1]
        chances = [1.0] * (cuts + 1)
        for inner, outer in pairwise(lengths):
            r = inner / outer
            chances = [
                sum(comb(k, i) * r**i * (1 - r) ** (k - i) * chances[i] for i in range(0, k + 1, 2))
                for k in range(cuts + 1)
            ]
        return chances[cuts]

    def uniform_survival(self, p0: float) -> float:
        return p0**self.order + (1 - p0) ** self.order if self.order else 1.0

    def theorem_bound(self, carried: Array, values: Array, crossover_rate: float, mutation_rate: float) -> float:
        """Holland's lower bound on the expected number of carriers in the next generation."""
        total = values.sum()
        selected = len(values) * values[carried].sum() / total if total else carried.sum()
        broken = crossover_rate * self.defining_length / (len(self.pattern) - 1) + self.order * mutation_rate
        return float(selected * max(1 - broken, 0))


def _binomials(sizes: Array, most: int) -> Array:
    counts = np.arange(most)
    return np.cumprod(np.column_stack([np.ones(len(sizes)), (sizes[:, None] - counts) / (counts + 1)]), axis=1)


def parity_chances(stretches: Array, places: int, most_cuts: int, odd: Array | None = None) -> Array:
    """`Schema.survival` in floating point, for many schemata at once: a row for each, and a column for 0, 1, ... cuts.

    Each row of `stretches` says how many of the `places` for a cut lie between neighbouring fixed genes. Every
    stretch has to get an even number of cuts, but for those marked `odd`.
    """
    parities = np.zeros_like(stretches) if odd is None else odd
    ways = _binomials(places - stretches.sum(axis=1), most_cuts)
    for stretch, parity in zip(stretches.T, parities.T, strict=True):
        inside = _binomials(stretch, most_cuts) * (np.arange(most_cuts + 1) % 2 == parity[:, None])
        ways = np.column_stack([(inside[:, : k + 1] * ways[:, k::-1]).sum(axis=1) for k in range(most_cuts + 1)])
    return np.asarray(np.abs(ways) / _binomials(np.array([places]), most_cuts))


def grid_survival(cells: Array, width: int, height: int, most_lines: int) -> Array | None:
    """The exact chances for 0, 1, ... cut lines that the cells (column, row) all come from one parent.

    Cells that share a row or a column form a group. The schema survives if each group is either left alone or turned
    over twice, by its columns and by its rows. None if there are more than MOST_GROUPS.
    """
    groups = np.arange(len(cells))
    for cell in cells:
        joined = groups[(cells == cell).any(axis=1)]
        groups[np.isin(groups, joined)] = joined.min()
    names, groups = np.unique(groups, return_inverse=True)
    if len(names) > MOST_GROUPS:
        return None
    turned = np.arange(2 ** (len(names) - 1))[:, None] >> groups & 1
    axes = [np.unique(along, return_index=True) for along in cells.T]
    stretches = np.concatenate([np.diff(places) for places, _ in axes])
    odd = np.hstack([np.diff(turned[:, firsts]) % 2 for _, firsts in axes])
    chances = parity_chances(np.broadcast_to(stretches, odd.shape), width + height - 2, most_lines, odd)
    return np.asarray(chances.sum(axis=0))


def read_patterns(text: str, field: str, symbols: str = "01") -> list[str]:
    """Patterns of the symbols and *, apart by spaces or commas."""
    patterns = re.findall(r"[^\s,;]+", text)
    if len(patterns) > MOST_SCHEMATA:
        raise Refusal(f"at most {MOST_SCHEMATA} can be shown at once, not {len(patterns)}.", field)
    for number, pattern in enumerate(patterns, 1):
        if stray := re.search(f"[^{symbols}*]", pattern):
            reason = f"schema {number} has {quoted(stray[0])} at place {stray.end()}; use {', '.join(symbols)} and *."
            raise Refusal(reason, field)
    return patterns


def parse_schemata(text: str, length: int) -> list[Schema]:
    """A short pattern is filled up with * on the right."""
    patterns = read_patterns(text, "schemata")
    for number, pattern in enumerate(patterns, 1):
        if len(pattern) > length:
            raise Refusal(f"schema {number} has {len(pattern)} places, but a genome has {length}.", "schemata")
    return [Schema(pattern.ljust(length, "*")) for pattern in patterns]


def schemata_for(problem: Problem, text: str) -> list[Schema]:
    """Those typed, or else the problem's own."""
    typed = parse_schemata(text, problem.representation().length)
    return typed or [Schema(block) for block in problem.blocks()[:MOST_SCHEMATA]]
