"""The covariance matrix adaptation evolution strategy."""

import math
from typing import ClassVar, Self

import numpy as np

from evoscope.engine.core.algorithm import MOST_WORK, Card, Optimiser
from evoscope.engine.core.arrays import Array, copy, fill, rank, scale, worst_of
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.maths import exp
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.problem import POPULATION_COLUMNS, Problem, evaluate, measure_population
from evoscope.engine.core.random import fill_normals
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.core.vectors import add_scaled, combine, dot, solve_transposed
from evoscope.engine.core.view import Panel
from evoscope.engine.operators.covariance import (
    Distribution,
    cumulate,
    make_round,
    mirror_mean,
    refactor,
    reshape,
    tune,
)
from evoscope.engine.operators.step_sizes import (
    SHORTEST_STEP,
    TypedPoint,
    measure_steps,
    mirrored,
    proportions,
    read_point,
)
from evoscope.engine.views import ellipses

MOST_SAMPLES, MOST_NUMBERS = 10_000, 250_000  # In one generation.
FIRST_STEP, LONGEST_STEP, CONVERGED = 0.2, 0.5, 1e-13  # Of the range.
TRAIL_GENERATIONS = 100

RANKED = Event("rank", "best:index weights", "The better half are samples {best}, with the weights {weights}.")
MOVED = Event("mean", "mean:genome", "The mean moves to {mean}.")
PACED = Event(
    "sigma", "length old new", "The σ path is {length} times as long as by chance: σ goes from {old} to {new}."
)
SHAPED = Event(
    "shape",
    "path rank_one rank_mu",
    "The path is ({path}). C learns from it at the rate {rank_one}, and from the samples at the rate {rank_mu}.",
)
RESTARTED = Event("restart", "mean:genome size:int", "It starts again at {mean}, with generations of {size}.")
RETREATED = Event("restart", "mean:genome", "No sample had a value. It goes back to {mean}, and halves σ.")
DRAWN = Event("sample", "sample:index z x:genome", "Sample {sample} draws z = ({z}), which gives {x}.")
SCORED = Event("evaluate", "values:cost", "The samples' values are {values}.")


@kernel
def begin(search: Distribution, cma: Struct) -> None:
    make_round(search, cma.step_size)
    search.record, search.idle = np.inf, 0.0
    copy(search.mean, search.trail[0])
    for i in range(len(search.trail)):
        copy(search.trail[i], search.mean)


@kernel
def is_stuck(search: Distribution, order: Array) -> bool:
    best, worst = search.scores[order[0]], search.scores[order[-1]]
    search.idle = 0.0 if best < search.record else search.idle + (10 if best == search.record else 1)
    search.record = min(best, search.record)
    return bool(best == worst or search.idle > 120 + 30 * len(search.mean) / search.size)


@kernel
def restart(search: Distribution, cma: Struct) -> None:
    if search.record < np.inf:  # While no point has a value, larger generations would only be slower.
        search.size = min(2 * search.size, len(search.scores))
    search.restarts += 1
    cma.problem.sample(search.trail[:1])
    begin(search, cma)
    note(cma.trace, RESTARTED, search.mean, search.size)


@kernel
def retreat(search: Distribution, cma: Struct) -> None:
    copy(search.mean, cma.problem.best)
    search.sigma /= 2
    note(cma.trace, RETREATED, search.mean)


@kernel
def sample(search: Distribution, cma: Struct) -> None:
    first, points = search.filled, search.genomes
    search.filled += len(points)
    fill_normals(cma.rng, search.z[first : search.filled])
    for i in range(len(points)):
        x, y, z = points[i], search.y[first + i], search.z[first + i]
        fill(y, 0.0)
        for j in range(len(y)):
            start = j - j % 8
            add_scaled(y[start:], z[j], search.factor[j, start:])
        for j in range(len(x)):
            x[j] = mirrored(search.mean[j] + search.sigma * cma.shares[j] * y[j], cma.low[j], cma.high[j])[0]
        note(cma.trace, DRAWN, first + i, z, x)
    evaluate(cma.problem, points, search.costs)
    note(cma.trace, SCORED, search.costs)
    copy(search.scores[first:], search.costs)


class CovarianceMatrixAdaptation(Optimiser):
    """One normal distribution moves towards its better samples, and learns the shape of the valley as it goes.

    This is the (μ/μw, λ) strategy with cumulative step-size adaptation, and rank-one, rank-μ and active updates. It
    samples through a Cholesky factor. The walls of the box are mirrors. σ is given for the variable with the widest
    range, and the others' steps are in proportion; no standard deviation passes half of the range. If no sample of a
    generation has a value, it goes back to the best point ever and halves σ.

    It restarts at a random point, with generations twice as large, when its steps are below 1e-13 of the range, when a
    whole generation has one value, when rounding destroys the matrix, or after 120 + 30 n / λ generations without
    progress, where one that exactly ties the record counts as ten. A step always draws `population` samples, so a
    larger generation takes several steps. A generation holds at most 10,000 samples and 250,000 numbers, and its size
    times n² is at most 100 million.
    """

    name = "cma-es"
    title = "CMA-ES"
    family = "Evolution strategies and differential evolution"
    citation = "Hansen and Ostermeier (2001), with Auger and Hansen's restarts (2005)"
    accepts = ("reals",)
    columns = (*POPULATION_COLUMNS, *ellipses.STEP_COLUMNS)
    speed = 3
    pseudocode: ClassVar = {
        "rank": "rank the last generation, and weigh its better half",
        "mean": "move the mean m to their weighted average",
        "sigma": "grow σ if recent moves line up, shrink it if they cancel",
        "shape": "stretch C along the path and good moves, shrink it along bad ones",
        "restart": "if stuck, start again with twice the generation",
        "sample": "draw x = m + σ N(0, C)",
        "evaluate": "evaluate the samples",
    }

    population: int | None = parameter(
        None, "λ: the samples in a step (auto: 4 + 3 ln n).", 2, MOST_SAMPLES, main=True, blank="auto"
    )
    step_size: float | None = parameter(
        None, "The first σ (auto: a fifth of the range).", 1e-100, 1e100, main=True, blank="auto"
    )
    start_point: TypedPoint = parameter(None, "The first mean: its coordinates, or one for all.", blank="random")
    active: bool = parameter(True, "The worse half shrinks the ellipse in its directions.", live=True, main=True)
    restarts: bool = parameter(True, "When stuck, it starts again somewhere else.", live=True, main=True)
    doublings: int = parameter(5, "How many of the restarts double the generation.", 0, 12)

    def fitted(self, problem: Problem) -> Self:
        usual = 4 + int(3 * math.log(problem.representation().length))
        return self.model_copy(update={"population": self.population or usual})

    @staticmethod
    def most_samples(variables: int) -> int:
        return min(MOST_SAMPLES, MOST_NUMBERS // variables, MOST_WORK // variables**2)

    def check(self, problem: Problem) -> None:
        super().check(problem)
        if self.size() > (most := self.most_samples(problem.representation().length)):
            raise Refusal(f"a problem of this size allows at most {most:,} samples.", "algorithm.population")
        if self.start_point:
            read_point(self.start_point, problem)

    def largest_generation(self, variables: int) -> int:
        return self.size() * min(1 << self.doublings, self.most_samples(variables) // self.size())

    def state(self, context: Context) -> Distribution:
        rows, n = context.space.rows, context.space.length
        most = self.largest_generation(n)
        return Distribution(
            genomes=rows(self.size()), costs=np.zeros(self.size()), mean=np.zeros(n), sigma=0.0, covariance=rows(n),
            factor=rows(n), path=np.zeros(n), sigma_path=np.zeros(n), path_weight=0.0, z=rows(most), y=rows(most),
            scores=np.zeros(most), size=self.size(), filled=0, restarts=0.0, record=0.0, idle=0.0,
            trail=rows(TRAIL_GENERATIONS),
        )  # fmt: skip

    def is_sound(self, problem: Problem, arrays: dict[str, Array]) -> bool:
        filled, size = int(arrays["filled"]), int(arrays["size"])
        fits = 0 < filled <= size <= len(arrays["scores"]) and filled % self.size() == size % self.size() == 0
        return fits and bool(np.isfinite(arrays["restarts"])) and super().is_sound(problem, arrays)

    def setup(self, context: Context) -> Struct:
        box, n, (widest, shares) = context.space.data(), context.space.length, proportions(context.problem)
        most, longest = self.largest_generation(n), LONGEST_STEP * widest
        rates = dict.fromkeys(("mass", "c_sigma", "damping", "c_path", "c_one", "c_mu", "weight_sum"), 0.0)
        return self.wire(
            context, low=box.low, high=box.high, shares=shares, shortest=SHORTEST_STEP * widest, longest=longest,
            step_size=min(self.step_size or FIRST_STEP * widest, longest), converged=CONVERGED * widest,
            start_point=read_point(self.start_point, context.problem) if self.start_point else np.empty(0),
            usual_length=math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n)), tuned_for=0, **rates,
            weights=np.empty(most), gains=np.empty(most), order=np.empty(most, np.int64), move=np.empty(n),
            deviations=np.empty((1, n)),
        )  # fmt: skip

    def panels(self, problem: Problem) -> list[Panel]:
        return ellipses.distribution_panels(problem)

    def factors(self, problem: Problem, arrays: dict[str, Array], shown: slice, axes: list[int]) -> Array:
        """The one matrix that turns standard normal numbers into a move along `axes`."""
        return np.asarray(arrays["sigma"] * arrays["factor"][None, :, axes] * proportions(problem)[1][axes])

    @staticmethod
    @kernel
    def start(search: Distribution, cma: Struct) -> None:
        cma.problem.sample(search.trail[:1])
        copy(search.trail[0], cma.start_point)
        begin(search, cma)
        sample(search, cma)

    @staticmethod
    @kernel
    def step(search: Distribution, cma: Struct) -> None:
        if search.filled == search.size:  # After a restart, a generation may take several steps to fill.
            if cma.tuned_for != search.size:
                tune(cma, search.size)
            n, order, move = len(search.mean), cma.order[: search.size], cma.move
            better, weights = order[: search.size // 2], cma.weights[: search.size // 2]
            rank(search.scores[: search.size], order)
            note(cma.trace, RANKED, better, weights)

            combine(move, weights, search.z, better)  # The move as it would be if C were round.
            cumulate(search.sigma_path, cma.c_sigma, cma.mass, move)
            search.path_weight += cma.c_sigma * (2 - cma.c_sigma) * (1 - search.path_weight)
            length = np.sqrt(dot(search.sigma_path, search.sigma_path)) / cma.usual_length
            is_held = length > (1.4 + 2 / (n + 1)) * np.sqrt(search.path_weight)  # σ must catch up before C learns.

            combine(move, weights, search.y, better)
            cumulate(search.path, cma.c_path, 0.0 if is_held else cma.mass, move)
            for j in range(n):
                search.mean[j] += search.sigma * cma.shares[j] * move[j]
            note(cma.trace, MOVED, search.mean)

            old_sigma = search.sigma
            search.sigma *= exp(min(cma.c_sigma / cma.damping * (length - 1), 1.0))
            note(cma.trace, PACED, length, old_sigma, search.sigma)
            reshape(search, cma, is_held)
            note(cma.trace, SHAPED, search.path, cma.c_one, cma.c_mu)

            mirror_mean(search, cma)
            copy(search.trail, search.trail[1:])
            copy(search.trail[-1], search.mean)
            has_converged = refactor(search, cma) < cma.converged
            if search.scores[order[0]] == np.inf > cma.tally.best_cost and not has_converged:
                retreat(search, cma)
            elif (is_stuck(search, order) or has_converged) and cma.restarts:
                restart(search, cma)
            search.filled = 0
        sample(search, cma)

    @staticmethod
    @kernel
    def measure(search: Distribution, cma: Struct, row: Array) -> None:
        measure_population(cma.problem, search.genomes, search.costs, row)
        for j in range(len(search.mean)):
            cma.deviations[0, j] = search.sigma * np.sqrt(search.covariance[j, j])
        row[-2], row[-1] = measure_steps(cma.deviations, cma.shares)

    @staticmethod
    @kernel
    def admit(search: Distribution, cma: Struct, newcomer: Array) -> int:
        """It counts as a sample, but as no farther away than a sample plausibly is (Hansen, 2011)."""
        place, n = worst_of(search.costs), len(search.mean)
        row = search.filled - len(search.costs) + place
        y, z = search.y[row], search.z[row]
        copy(search.genomes[place], newcomer[0])
        evaluate(cma.problem, newcomer, search.costs[place : place + 1])
        search.scores[row] = search.costs[place]
        for j in range(n):
            y[j] = (newcomer[0, j] - search.mean[j]) / (search.sigma * cma.shares[j]) if cma.shares[j] else y[j]
        copy(z, y)
        solve_transposed(search.factor, z)
        shortening = min(1.0, (np.sqrt(n) + 2 * n / (n + 2)) / np.sqrt(dot(z, z)))
        scale(y, shortening, y)
        scale(z, shortening, z)
        return place

    cards = (
        Card(
            "ellipse",
            "An ellipse learns the valley",
            "A small circle grows, turns to lie along a slanting valley, and shrinks onto the minimum.",
            {
                "problem": {"name": "ellipsoid", "condition": 30, "rotated": True},
                "algorithm": {"population": 16, "start_point": "-4.5, 0", "step_size": 0.2},
                "stop": {"steps": 50},
            },
            ("ellipse", 8),
            speed=2,
        ),
        Card(
            "bend",
            "Round the bend",
            "In Rosenbrock's valley the right shape keeps changing. Watch the close-up turn with the path.",
            {
                "problem": "rosenbrock",
                "algorithm": {"population": 12, "start_point": "-2.5, 5", "step_size": 0.3, "restarts": False},
                "stop": {"steps": 100},
            },
            ("ellipse", 30),
        ),
        Card(
            "restarts",
            "Starting again, larger",
            "A small generation falls into the nearest dimple. Each restart doubles it, until it sees the bowl.",
            {
                "problem": {"name": "rastrigin", "dimensions": 5, "shifted": True, "rotated": True},
                "stop": {"steps": 8000, "target": 1e-8},
            },
            ("steps", 1500),
            speed=60,
        ),
    )
