"""What K does to an NK landscape, and to a GA on it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import model_validator

from evoscope.engine.analyses.hypercube import every_genome, local_optima
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.study import SEVERAL, Figure, Progress, Report, Study, between
from evoscope.engine.problems.nk import NK
from evoscope.engine.runs.history import headings
from evoscope.engine.runs.run import Run
from evoscope.engine.views.charts import chart, columns_against

PUBLISHED = {0: 19.8, 1: 16.0, 2: 15.2, 4: 11.6, 8: 8.6, 16: 6.2, 32: 3.8, 48: 5.4, 95: 5.2}  # For N = 96.
CHILDREN = 2048
MOST_BITS = 200


def improvements(run: Run) -> int:
    """Up to step 2,048 a row of the history covers at most two steps, so its lowest and highest miss nothing."""
    history, names = run.past().history(), headings(run.spec.algorithm.columns)
    return len(np.unique(history[:, [names.index("best_ever_low"), names.index("best_ever_high")]])) - 1


def _means(samples: dict[int, list[Json]]) -> list[Json]:
    def mean(values: list[float | None]) -> float | None:
        return None if None in values else float(np.mean(np.array(values)))

    return [{"k": k} | {name: mean([row[name] for row in rows]) for name in rows[0]} for k, rows in samples.items()]


class NkLandscapes(Study):
    """As K grows, local optima multiply and sink, and Genitor finds fewer and fewer improvements.

    Local optima are counted over every genome of a small landscape; at K = N − 1 there are 2ᴺ / (N + 1) on average.
    Genitor has linear ranking with bias 1.5, two cuts and a mutation rate of 1 / N, and makes 2,048 children. An
    improvement is a new best. The lecture does not give its population, so only the trend can be compared. With
    adjacent neighbours and a small K, dynamic programming gives the exact optimum.
    """

    name = "nk-landscapes"
    title = "NK landscapes"
    group, place = "Landscapes", 10
    details = ("local_optima",)
    figures = (
        Figure("optima", "chart", "Local optima", "Genomes that no single flip improves, in the small landscapes.", 8),
        Figure("heights", "chart", "Their height", "More peaks, but lower ones: the complexity catastrophe.", 8),
        Figure("improvements", "chart", "Genitor's improvements", "New bests among 2,048 children.", 8),
        Figure("reached", "chart", "How far Genitor gets", "The exact optimum is known only for small K."),
        Figure("rows", "table", "Results", "Means over the landscapes."),
    )
    trials = ({"bits": 6, "k": "1", "population": 4, "instances": 1, "small_bits": 4},)

    bits: int = parameter(96, "N, for Genitor.", 3, MOST_BITS)
    k: Annotated[tuple[Annotated[int, between(0, MOST_BITS)], ...], *SEVERAL] = parameter(
        tuple(PUBLISHED), "The values of K, for Genitor."
    )
    neighbours: Literal["adjacent", "random"] = parameter("adjacent", "The next K bits around a circle, or any K.")
    population: int = parameter(200, "Genitor's population.", 2, 600)
    small_bits: int = parameter(14, "N, for counting local optima, at every K.", 2, 17)
    instances: int = parameter(20, "The number of landscapes for each K.", 1, 500)
    seed: int = parameter(1, "Decides the landscapes and the runs.", 0, 10**9)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if max(self.k) >= self.bits:
            raise Refusal(f"can be at most {self.bits - 1} with {self.bits} bits.", "k")
        return self

    def run(self) -> Iterator[Progress]:
        genitor = {"name": "ga", "selection": "linear-rank", "replacement": "steady-state", "crossover_rate": 1}
        runs: dict[int, list[Json]] = defaultdict(list)
        counts: dict[int, list[Json]] = defaultdict(list)
        genomes, jobs = every_genome(self.small_bits), self.instances * (len(self.k) + self.small_bits)
        for number in range(self.instances):
            instance, done = self.seed * 1000 + number, number * (len(self.k) + self.small_bits)
            for place, k in enumerate(self.k, done + 1):
                problem = NK(bits=self.bits, k=k, neighbours=self.neighbours, instance=instance)
                algorithm = genitor | {"population": self.population}
                run = Run({"problem": problem, "algorithm": algorithm, "seed": instance, "stop": {"steps": CHILDREN}})
                runs[k].append(
                    {"improvements": improvements(run.advance()), "best": run.best, "optimum": problem.optimum()}
                )
                yield place / jobs, lambda: self._report(runs, counts)
            for k in range(self.small_bits):
                values = NK(bits=self.small_bits, k=k, neighbours=self.neighbours, instance=instance).score(genomes)
                peaks = values[local_optima(values)]
                counts[k].append({"local_optima": len(peaks), "mean_peak": peaks.mean(), "highest_peak": peaks.max()})
                yield (done + len(self.k) + k + 1) / jobs, lambda: self._report(runs, counts)

    def _report(self, runs: dict[int, list[Json]], counts: dict[int, list[Json]]) -> Report:
        rows, optima = _means(runs), _means(counts)
        for row in rows:
            row["published_improvements"] = PUBLISHED.get(row["k"]) if self.bits == 96 else None
        last = self.small_bits - 1
        at_random = {
            "x": [last],
            "y": [2**self.small_bits / (last + 2)],
            "name": "2ᴺ / (N + 1)",
            "colour": 1,
            "scatter": True,
        }
        small = f"K, with N = {self.small_bits}"
        pictures = {
            "optima": chart(
                small,
                {"title": "local optima", "log": True},
                [*columns_against(optima, "k", "local_optima"), at_random],
            ),
            "heights": chart(small, "value", columns_against(optima, "k", "highest_peak", "mean_peak")),
            "improvements": chart(
                "K", "improvements", columns_against(rows, "k", "improvements", "published_improvements")
            ),
            "reached": chart("K", "value", columns_against(rows, "k", "best", "optimum")),
        }
        first, final = rows[0], rows[-1]
        remark = f"Genitor improves {first['improvements']:.1f} times at K = {first['k']}"
        remark += f", and {final['improvements']:.1f} times at K = {final['k']}." if len(rows) > 1 else "."
        return Report(rows, pictures, remark, {"local_optima": optima})
