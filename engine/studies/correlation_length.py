"""How fast a random walk over an NK landscape forgets where it was."""

from collections.abc import Iterator
from math import comb
from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from evoscope.engine.core.arrays import Array, copy
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.problem import Tally
from evoscope.engine.core.random import Rng, below, counter_for
from evoscope.engine.core.structs import Struct, launch
from evoscope.engine.core.study import SEVERAL, Figure, Progress, Report, Study, between
from evoscope.engine.problems.nk import MOST_LOCI, NK

PUBLISHED = {0: 29.7, 1: 24.4, 2: 19.5, 4: 14.2, 8: 7.1, 16: 3.9, 32: 1.7, 48: 1.0, 95: 0.5}  # For N = 96.
MOST_GENES_PER_WALK = 30_000_000
SHOWN_STEPS = 200


@kernel
def walk(walker: Struct, values: Array) -> None:
    """Flip one random bit at each step, and score the trail in batches."""
    trail = walker.trail
    for first in range(0, len(values), len(trail)):
        batch = values[first : first + len(trail)]
        for i in range(len(batch)):
            copy(trail[i], trail[i - 1])
            trail[i, below(walker.rng, trail.shape[1])] ^= 1
        walker.objective(trail[: len(batch)], batch)


def walk_values(problem: NK, rng: Rng, steps: int) -> Array:
    space, values = problem.representation(), np.empty(steps)
    launch(space.sample, space.data(), rng, trail := space.rows(64))
    launch(walk, Struct(rng=rng, trail=trail, objective=problem.bind(Tally.at(0), None)), values)
    return values


def autocovariance(values: Array, lags: int) -> Array:
    spectrum = np.fft.rfft(values - values.mean(), size := 1 << (len(values) + lags).bit_length())
    return np.asarray(np.fft.irfft(np.abs(spectrum) ** 2, size)[:lags] / (len(values) - np.arange(lags)))


def exact_autocorrelation(bits: int, k: int, lags: int) -> Array:
    orders = np.arange(1, k + 2)
    weights = np.array([comb(k + 1, order) / (2 ** (k + 1) - 1) for order in orders.tolist()])
    return np.asarray((1 - 2 * orders / bits) ** np.arange(lags)[:, None] @ weights)


def half_life(correlation: Array) -> float | None:
    """The lag at which the correlation falls to a half, between whole lags by a straight line."""
    if not (fallen := np.flatnonzero(correlation <= 0.5)).size:
        return None
    lag = int(fallen[0])
    return float(lag - (0.5 - correlation[lag]) / (correlation[lag - 1] - correlation[lag]))


class CorrelationLength(Study):
    """A random walk flips one bit at a time. The more rugged the landscape, the sooner its values are unrelated.

    The correlation length τ is the number of steps after which the autocorrelation has fallen to a half. Each walk is
    on another landscape. The exact curve is the expectation over all landscapes; the textbook's 1 − (K + 1) / N for
    one step holds only at large K, and doubles τ at K = 0.
    """

    name = "correlation-length"
    title = "Correlation length"
    group, place = "Landscapes", 30
    figures = (
        Figure("walks", "chart", "Random walks", "The first steps of one walk, for the least and the greatest K."),
        Figure("autocorrelation", "chart", "Autocorrelation", "Dots are measured; lines are exact."),
        Figure("tau", "chart", "Correlation length", "A longer τ is a smoother landscape."),
        Figure("rows", "table", "Results", "The published lengths come from short walks, and so scatter."),
    )
    trials = ({"bits": 8, "k": 2, "steps": 100, "walks": 1},)

    bits: int = parameter(96, "N, the length of a genome.", 2, MOST_LOCI)
    k: Annotated[tuple[Annotated[int, between(0, MOST_LOCI)], ...], *SEVERAL] = parameter(
        tuple(PUBLISHED), "The values of K, such as 2, or 0..8."
    )
    steps: int = parameter(100_000, "The length of a walk.", 100, 10**6)
    walks: int = parameter(20, "The number of walks for each K.", 1, 1000)
    seed: int = parameter(1, "Decides the landscapes and the walks.", 0, 10**9)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if max(self.k) >= self.bits:
            raise Refusal(f"can be at most {self.bits - 1} with {self.bits} bits.", "k")
        if self.steps * self.bits > MOST_GENES_PER_WALK:
            raise Refusal(f"can be at most {MOST_GENES_PER_WALK // self.bits:,} with {self.bits} bits.", "steps")
        return self

    def run(self) -> Iterator[Progress]:
        rng, lags = Rng(counter=counter_for(self.seed, self.name)), min(self.bits, self.steps // 2)
        covariances: dict[int, Array] = {}
        shown: dict[int, Array] = {}
        for done, (number, k) in enumerate(((n, k) for n in range(self.walks) for k in self.k), 1):
            values = walk_values(NK(bits=self.bits, k=k, instance=self.seed * 1000 + number), rng, self.steps)
            covariances[k] = covariances.get(k, 0) + autocovariance(values, lags)
            shown.setdefault(k, values[:SHOWN_STEPS].copy())
            yield done / (self.walks * len(self.k)), lambda: self._report(covariances, shown)

    def _report(self, covariances: dict[int, Array], shown: dict[int, Array]) -> Report:
        rows: list[Json] = []
        curves: list[Json] = []
        for colour, (k, covariance) in enumerate(covariances.items()):
            measured, exact = covariance / covariance[0], exact_autocorrelation(self.bits, k, len(covariance))
            published = PUBLISHED.get(k) if self.bits == 96 else None
            rows.append({"k": k, "tau": half_life(measured), "exact": half_life(exact), "published": published})
            lags = np.arange(len(measured) // 2 + 1.0)
            curves.append({"x": lags, "y": exact[: len(lags)], "colour": colour, "name": f"K = {k}"})
            curves.append({"x": lags[::2], "y": measured[: len(lags) : 2], "colour": colour, "scatter": True})
        styles = {"exact": {}, "tau": {"scatter": True}, "published": {"scatter": True}}
        lengths = [
            {"x": [row["k"] for row in rows], "y": [row[name] for row in rows], "colour": colour, "name": name} | style
            for colour, (name, style) in enumerate(styles.items())
        ]
        walks = [
            {"x": np.arange(len(shown[k]), dtype=float), "y": shown[k], "colour": colour, "name": f"K = {k}"}
            for colour, k in enumerate(sorted({min(shown), max(shown)}))
        ]
        pictures: dict[str, Json] = {
            "walks": {"x": {"title": "step"}, "y": {"title": "value"}, "traces": walks},
            "autocorrelation": {"x": {"title": "lag"}, "y": {"title": "ρ", "range": [-0.05, 1.05]}, "traces": curves},
            "tau": {"x": {"title": "K"}, "y": {"title": "τ, in steps", "log": True}, "traces": lengths},
        }
        return Report(rows, pictures)
