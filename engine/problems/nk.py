"""Kauffman's NK landscapes.

A locus's table would have 2^(K+1) entries, so an entry is computed when it is needed: each position has a random
word, the words of the ones among a locus's bits are combined, and the result is hashed to a number in [0, 1).
"""

from functools import lru_cache
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from evoscope.engine.core.arrays import Array, copy, fill
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.random import Rng, below, counter_for, fill_words, scramble
from evoscope.engine.core.structs import Struct, launch
from evoscope.engine.problems.counting import BitProblem

MOST_LOCI = 1000  # Their contributions, of 53 bits each, add up exactly in a 64-bit integer.
MOST_SOLVER_WORK = 30_000_000  # N 4^K: at N = 96 the optimum is known up to K = 9.


@inline
def contribution(key: int) -> int:
    return int(np.int64(scramble(key) >> np.uint64(11)))


@kernel
def draw_neighbours(rng: Rng, links: Array, pool: Array) -> None:
    """Column i gets locus i and K others."""
    bits = len(pool)
    for locus in range(bits):
        for i in range(bits):
            pool[i] = (locus + i) % bits
        for i in range(len(links)):
            chosen = i + below(rng, bits - i) if i else 0
            links[i, locus], pool[chosen] = pool[chosen], pool[i]


@lru_cache(maxsize=8)
def landscape(bits: int, links_per_locus: int, instance: int) -> tuple[Array, Array]:
    """Random words (a row for the positions, a row for the loci) and random links."""
    rng = Rng(counter=counter_for(instance, "nk"))
    words, links = np.zeros((2, bits), np.int64), np.zeros((links_per_locus, bits), np.uint16)
    launch(fill_words, rng, words)
    launch(draw_neighbours, rng, links, np.zeros(bits, np.int64))
    return words, links


@kernel
def best_total(words: Array, table: Array, totals: Array, following: Array) -> int:
    """Weinberger's dynamic programme for adjacent neighbours.

    For each choice of the first K bits it goes once round the circle, keeping the best total for each choice of the
    next K. A window's first bit is its lowest.
    """
    bits, states, best = len(table), len(totals), 0
    for locus in range(bits):
        table[locus, 0], width, place = words[1, locus], 1, locus
        while width < 2 * states:
            for window in range(width):
                table[locus, width + window] = table[locus, window] ^ words[0, place % bits]
            width, place = 2 * width, place + 1
        for window in range(2 * states):
            table[locus, window] = contribution(table[locus, window])
    for opening in range(states):
        fill(totals, -(2**63))  # Not reachable: no sum of contributions lifts it to zero.
        totals[opening] = 0
        for locus in range(bits):
            for state in range(states):
                zero, one = 2 * state, 2 * state + 1
                kept = totals[zero & (states - 1)] + table[locus, zero], totals[one & (states - 1)] + table[locus, one]
                following[state] = max(kept[0], kept[1])
            copy(totals, following)
        best = max(best, totals[opening])
    return best


@lru_cache(maxsize=1024)
def solved(bits: int, k: int, instance: int) -> float:
    table, (totals, following) = np.empty((bits, 2 ** (k + 1)), np.int64), np.empty((2, 2**k), np.int64)
    return float(launch(best_total, landscape(bits, 0, instance)[0], table, totals, following) * 2.0**-53 / bits)


class NK(BitProblem):
    """Each bit's contribution depends on K other bits. The landscape is smooth at K = 0 and random at K = N − 1.

    With adjacent neighbours the exact optimum is found by dynamic programming, as long as N 4ᴷ is at most 30 million.
    """

    name = "nk"
    title = "NK landscape"
    bits: int = parameter(96, "N, the length of a genome.", 2, MOST_LOCI, main=True)
    k: int = parameter(4, "The number of other bits on which a bit's contribution depends.", 0, MOST_LOCI, main=True)
    neighbours: Literal["adjacent", "random"] = parameter("adjacent", "The next K bits around a circle, or any K.")
    instance: int = parameter(1, "Each number is another landscape, whatever the run's seed.", 0, 2**53)

    @model_validator(mode="after")
    def _k_fits(self) -> Self:
        if self.k >= self.bits:
            raise Refusal(f"can be at most {self.bits - 1} with {self.bits} bits.", "k")
        return self

    def label(self) -> str:
        return f"NK with N = {self.bits}, K = {self.k}"

    def optimum(self) -> float | None:
        is_solvable = self.neighbours == "adjacent" and self.bits * 4**self.k <= MOST_SOLVER_WORK
        return solved(self.bits, self.k, self.instance) if is_solvable else None

    def _links_per_locus(self) -> int:
        return self.k + 1 if self.neighbours == "random" else 0

    def work(self) -> int:
        return self.bits * (2 + self._links_per_locus())

    def data(self) -> Struct:
        words, links = landscape(self.bits, self._links_per_locus(), self.instance)
        present, keys, running = np.zeros((3, 2 * self.bits + 1), np.int64)
        return Struct(k=self.k, words=words, links=links, present=present, keys=keys[: self.bits], running=running)

    @staticmethod
    @kernel
    def objective(nk: Struct, genomes: Array, values: Array) -> None:
        bits, span, present, keys, running = genomes.shape[1], nk.k + 1, nk.present, nk.keys, nk.running
        for i in range(len(genomes)):
            for j in range(bits):
                present[j] = present[bits + j] = nk.words[0, j] * genomes[i, j]
            copy(keys, nk.words[1])
            for link in range(len(nk.links)):
                for j in range(bits):
                    keys[j] ^= present[nk.links[link, j]]
            if len(nk.links) == 0:  # Adjacent: a window's words are the difference of two running totals.
                total = 0
                for j in range(bits + span):
                    running[j] = total
                    total ^= present[j]
                ends = running[span:]
                for j in range(bits):
                    keys[j] ^= running[j] ^ ends[j]
            total = 0
            for j in range(bits):
                total += contribution(keys[j])
            values[i] = total * 2.0**-53 / bits
