"""Whether fitness leads towards the optimum."""

from collections.abc import Iterator
from typing import Annotated, Self

import numpy as np
from pydantic import model_validator

from evoscope.engine.analyses.hypercube import distances_to, every_genome
from evoscope.engine.core.arrays import Array
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.parameters import Json, OneOf, parameter
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.study import Figure, Progress, Report, Study
from evoscope.engine.problems.de_jong import Step
from evoscope.engine.problems.formula import Formula
from evoscope.engine.problems.nk import NK
from evoscope.engine.views.charts import chart

MOST_BITS = 20
MOST_DRAWN = 1500
THRESHOLD = 0.15
BITS = "nk", "onemax", "trap", "royal-road", "x-squared", "knapsack", "bisection"
REALS = "formula", "sphere", "rastrigin", "rosenbrock", "step", "ackley", "griewank", "schwefel"


def survey(problem: Problem) -> tuple[Array, Array]:
    """The value of every genome that has one, and its distance to the nearest optimum."""
    values = problem.score(every_genome(problem.representation().length))
    costs = problem.sign * values
    if not (defined := np.isfinite(costs) & (costs < problem.ceiling())).any():
        raise Refusal("no genome has a defined, feasible value.", "problem")
    best, worst = costs[defined].min(), costs[defined].max()
    is_optimal = defined & (costs <= best + 1e-12 * (worst - best))  # Mirror images may differ by rounding.
    return values[defined], distances_to(is_optimal)[defined]


def correlation_of(problem: Problem, values: Array, distances: Array) -> float:
    """Of fitness, so that a negative number is good news in either direction."""
    if not distances.any():
        raise Refusal("every genome is optimal, so there is nothing to correlate.", "problem")
    return float(np.corrcoef(-problem.sign * values, distances)[0, 1])


def verdict(correlation: float) -> str:
    return "straightforward" if correlation < -THRESHOLD else "hard" if correlation < THRESHOLD else "misleading"


def _thresholds(low: float, high: float) -> list[Json]:
    style = {"y": [low, high], "colour": "muted", "dash": "dash"}
    return [{"x": [-THRESHOLD] * 2, "name": "hard between these", **style}, {"x": [THRESHOLD] * 2, **style}]


class FitnessDistance(Study):
    """Do fitter genomes lie nearer the optimum? Jones and Forrest judge a problem by that correlation.

    Below −0.15 they call it straightforward, above 0.15 misleading, and hard in between. It is taken over every genome
    of up to 20 bits, with the Hamming distance to the nearest optimum. Where the problem is minimised, fitness is the
    value negated. A function of reals needs `coding` set to binary or Gray.
    """

    name = "fitness-distance"
    title = "Fitness-distance correlation"
    group, place = "Landscapes", 20
    details = ("instances",)
    figures = (
        Figure(
            "cloud",
            "chart",
            "Value against distance",
            "Genomes of the first instance, shaken a little sideways.",
            14,
            2,
        ),
        Figure("spread", "chart", "Over the instances", "Left is straightforward; right is misleading.", 10),
        Figure("rows", "table", "Result", "The mean over the instances.", 10),
    )
    trials = ({"problem": {"name": "nk", "bits": 6, "k": 1}, "instances": 2},)

    problem: Annotated[Problem, OneOf(*BITS, *REALS)] = parameter(NK(bits=12, k=2), "One of at most 20 bits.")
    instances: int = parameter(200, "How many, where the problem is drawn at random.", 1, 10_000)

    @model_validator(mode="after")
    def _is_small(self) -> Self:
        space = self.problem.representation()
        if space.kind != "bits":
            raise Refusal("distances are counted in bits, so choose binary or gray.", "problem.coding")
        if space.length > MOST_BITS:
            raise Refusal(f"every genome is scored, so it can have {MOST_BITS} bits, not {space.length}.", "problem")
        return self

    def _instances(self) -> list[Problem]:
        fields = self.problem.__dict__
        is_random = (
            "instance" in fields
            and not self.problem.files()
            and fields.get("shifted", True) | fields.get("rotated", False)
        )
        numbers = range(fields["instance"], fields["instance"] + self.instances) if is_random else ()
        return [self.problem.model_copy(update={"instance": number}) for number in numbers] or [self.problem]

    def run(self) -> Iterator[Progress]:
        problems, correlations, first = self._instances(), list[float](), survey(self.problem)
        for problem in problems:
            correlations.append(correlation_of(problem, *survey(problem) if correlations else first))
            yield len(correlations) / len(problems), lambda: self._report(np.array(correlations), *first)

    def _report(self, correlations: Array, values: Array, distances: Array) -> Report:
        mean, rng = float(correlations.mean()), np.random.default_rng(0)
        drawn = np.append(rng.permutation(len(values))[:MOST_DRAWN], distances.argmin())
        rings = np.unique(distances)
        cloud = [
            {
                "x": distances[drawn] + rng.uniform(-0.25, 0.25, len(drawn)),
                "y": values[drawn],
                "name": "genome",
                "colour": 0,
                "scatter": True,
                "faint": True,
            },
            {
                "x": rings,
                "y": [values[distances == ring].mean() for ring in rings],
                "name": "mean",
                "colour": 1,
                "markers": True,
            },
        ]
        counts, edges = np.histogram(correlations, 40, (-1, 1))
        bars = {"x": edges[:-1] + 0.025, "y": counts.astype(float), "name": "instances", "colour": 0, "bars": True}
        pictures = {
            "cloud": chart("distance to the nearest optimum", "value", cloud),
            "spread": chart(
                {"title": "correlation", "range": [-1, 1]}, "instances", [bars, *_thresholds(0, int(counts.max()))]
            ),
        }
        row = {
            "correlation": mean,
            "sd": float(correlations.std()),
            "instances": len(correlations),
            "verdict": verdict(mean),
        }
        each = [{"instance": number, "correlation": value} for number, value in enumerate(correlations, 1)]
        remark = f"{self.problem.label()}: the correlation is {mean:.3f}, which Jones and Forrest call {verdict(mean)}."
        return Report([row], pictures, remark, {"instances": each})


class BinaryAgainstGray(Study):
    """Gray coding removes the cliffs between neighbouring numbers, but does not always make a problem easier.

    It gives the fitness-distance correlation of De Jong's F2 (Rosenbrock's, on ±2.048) and F3 (the staircase) under
    both codings, and of NK landscapes of 12 bits with random neighbours. The number in brackets is the total of bits.
    A variable of b bits with the value v is low + (high − low) v / (2ᵇ − 1). The lecture shows the same cases on one
    axis, from which single values cannot be read.
    """

    name = "binary-and-gray"
    title = "Binary against Gray coding"
    group, place = "Landscapes", 21
    figures = (
        Figure("codings", "chart", "Two codings", "Lower is easier. Neither coding wins everywhere."),
        Figure("cliffs", "chart", "Hamming cliffs", "The bits that must flip to get from one number to the next."),
        Figure("nk", "chart", "NK landscapes", "With more interaction, fitness says less about the way."),
        Figure("rows", "table", "Results", "Below −0.15 is straightforward; up to 0.15 is hard."),
    )
    trials = ({"instances": 1},)

    instances: int = parameter(200, "The number of NK landscapes for each K.", 1, 10_000)

    def run(self) -> Iterator[Progress]:
        f2 = {"expression": "100(x1^2 - x2)^2 + (1 - x1)^2", "bounds": [[-2.048, 2.048]] * 2}
        cases: dict[tuple[str, str], list[Problem]] = {}
        for coding in ("binary", "gray"):
            for bits in (4, 6):
                cases[f"F2({2 * bits})", coding] = [Formula.parse(f2 | {"coding": coding, "bits_per_variable": bits})]
            for variables, bits in ((3, 4), (5, 3)):
                step = Step.parse({"dimensions": variables, "coding": coding, "bits_per_variable": bits})
                cases[f"F3({variables * bits})", coding] = [step]
        for k in (0, 1, 2, 3, 11):
            landscapes = (NK(bits=12, k=k, neighbours="random", instance=1 + i) for i in range(self.instances))
            cases[f"NK(12, {k})", ""] = list(landscapes)
        found: dict[tuple[str, str], list[float]] = {}
        jobs = [
            (case, problems[i]) for i in range(self.instances) for case, problems in cases.items() if i < len(problems)
        ]
        for done, (case, problem) in enumerate(jobs, 1):
            found.setdefault(case, []).append(correlation_of(problem, *survey(problem)))
            yield done / len(jobs), lambda: self._report({case: float(np.mean(found[case])) for case in found})

    def _report(self, means: dict[tuple[str, str], float]) -> Report:
        def bars(*codings: str) -> Json:
            names = list(dict.fromkeys(name for name, coding in means if coding in codings))
            heights = ([means.get((name, coding)) for name in names] for coding in codings)
            traces = [
                {"x": list(range(len(names))), "y": y, "name": codings[i] or "mean", "colour": i, "bars": True}
                for i, y in enumerate(heights)
            ]
            across = {"title": "problem", "ticks": {"values": list(range(len(names))), "labels": names}}
            return chart(across, {"title": "correlation", "range": [-1, 0.1]}, traces)

        numbers = np.arange(32)
        cliffs = [
            {
                "x": numbers[1:].astype(float),
                "y": np.bitwise_count(code[1:] ^ code[:-1]),
                "name": name,
                "colour": i,
                "markers": True,
            }
            for i, (name, code) in enumerate({"binary": numbers, "gray": numbers ^ numbers >> 1}.items())
        ]
        rows = [
            {"problem": name, "coding": coding, "correlation": mean, "verdict": verdict(mean)}
            for (name, coding), mean in sorted(
                means.items(), key=lambda case: (not case[0][1], case[0][0][:2], len(case[0][0]), case[0])
            )
        ]
        return Report(
            rows, {"codings": bars("binary", "gray"), "nk": bars(""), "cliffs": chart("number", "bits flipped", cliffs)}
        )
