"""The test functions against DEAP's, and what shifts, rotations, motion, noise and coding do to them."""

import math

import numpy as np
import pytest
from deap import benchmarks
from scipy import optimize, stats

from evoscope.engine import Refusal, Run, Spec
from evoscope.engine.core.problem import Problem
from evoscope.engine.problems.functions import Function

FUNCTIONS = [name for name, problem in Problem.members.items() if issubclass(problem, Function)]
HOLES = [(x, y) for y in range(-32, 33, 16) for x in range(-32, 33, 16)]
ORACLES = {
    name: lambda x, name=name: getattr(benchmarks, name)(x)[0]
    for name in ("sphere", "rastrigin", "rosenbrock", "ackley", "griewank", "schwefel", "himmelblau")
} | {  # DEAP lacks these, so they are the published formulas.
    "ellipsoid": lambda x: np.logspace(0, 6, len(x)) @ x**2,
    "step": lambda x: 6 * len(x) + sum(map(math.floor, x)),
    "quartic": lambda x: sum(i * value**4 for i, value in enumerate(x, 1)),
    "foxholes": lambda x: 1 / (0.002 + sum(1 / (j + ((x - hole) ** 6).sum()) for j, hole in enumerate(HOLES, 1))),
}


def posed(name, dimensions=2, **more):
    return Problem.choose({"name": name, "dimensions": 2 if name in ("himmelblau", "foxholes") else dimensions, **more})


def scattered(problem, count):
    box = problem.box()
    return np.random.default_rng(0).uniform(box.low, box.high, (count, box.length))


@pytest.mark.parametrize(("dimensions", "count"), [(2, 1100), (7, 300), (1000, 3)])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_values_agree_with_the_oracle(name, dimensions, count):
    problem = posed(name, dimensions)
    points = scattered(problem, count)
    np.testing.assert_allclose(problem.score(points), [ORACLES[name](x) for x in points], rtol=1e-11)


@pytest.mark.parametrize("orbit", [None, 7])
@pytest.mark.parametrize("rotated", [False, True])
@pytest.mark.parametrize("shifted", [False, True])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_optimum_stays_true_and_inside_the_box(name, shifted, rotated, orbit):
    for step, dimensions in enumerate((2, 2, 2, 2, 5, 30)):
        problem = posed(name, dimensions, shifted=shifted, rotated=rotated, orbit=orbit, instance=step)
        best = problem.best_point(step)[None]
        assert problem.box().is_valid(best)
        assert problem.heights(best, step)[0] == pytest.approx(problem.optimum(), abs=1e-11)
        assert problem.heights(scattered(problem, 3000), step).min() >= problem.optimum()


def test_the_deepest_foxhole_is_where_scipy_finds_it():
    found = optimize.minimize(ORACLES["foxholes"], [-32, -32], method="Nelder-Mead", tol=1e-15)
    assert found.fun == pytest.approx(posed("foxholes").optimum(), abs=1e-14)


def test_a_rotation_keeps_distances_and_couples_the_variables():
    sphere = posed("sphere", 200, shifted=True, rotated=True)
    points = scattered(sphere, 30)
    np.testing.assert_allclose(sphere.score(points), ((points - sphere.best_point()) ** 2).sum(1), rtol=1e-9)
    one, other, both = posed("ellipsoid", rotated=True).score(np.array([[1.0, 0], [0, 1], [1, 1]]))
    assert one + other == pytest.approx(1e6 + 1)
    assert both != pytest.approx(one + other)
    with pytest.raises(Refusal, match=r"problem.dimensions: .* at most 200"):
        Spec.parse({"problem": {"name": "sphere", "dimensions": 201, "rotated": True}, "algorithm": "pso"})


def test_a_run_meets_the_moving_landscape_of_its_own_step():
    run = Run({"problem": {"name": "sphere", "orbit": 8}, "algorithm": "pso"}).advance(2)
    problem, arrays = run.spec.problem, run.arrays
    np.testing.assert_allclose(
        [problem.best_point(t) for t in (0, 2, 8)], [[0, 2.56], [2.56, 0], [0, 2.56]], atol=1e-12
    )
    np.testing.assert_allclose(arrays["costs"], ((arrays["genomes"] - [2.56, 0]) ** 2).sum(1))
    assert problem.is_moving()
    assert not problem.is_steady()
    assert "moves" in problem.notices()[0]


@pytest.mark.parametrize("coding", ["real", "gray"])
def test_noise_is_normal_and_left_out_of_the_picture(coding):
    problem = {"name": "sphere", "noise": 3, "coding": coding}
    run = Run({"problem": problem, "algorithm": {"name": "ga", "population": 4000}})
    problem, arrays = run.spec.problem, run.arrays
    points = problem.points(arrays["genomes"])
    np.testing.assert_allclose(problem.heights(points), (points**2).sum(1))
    assert stats.kstest((arrays["costs"] - problem.heights(points)) / 3, "norm").pvalue > 0.01
    assert not problem.is_steady()


def test_hidden_values_refuse_only_what_needs_them():
    hidden = {"name": "sphere", "comparisons_only": True}
    with pytest.raises(Refusal, match="'roulette' needs values"):
        Spec.parse({"problem": hidden, "algorithm": {"name": "ga", "selection": "roulette"}})
    assert len({Run({"problem": problem, "algorithm": "ga"}).advance(5).digest for problem in (hidden, "sphere")}) == 1


@pytest.mark.parametrize(("coding", "code"), [("binary", lambda v: v), ("gray", lambda v: v ^ (v >> 1))])
def test_codes_count_evenly_from_bound_to_bound(coding, code):
    problem = posed("rosenbrock", coding=coding, bits_per_variable=4)
    genomes = [[int(bit) for bit in f"{code(v):04b}{code(15 - v):04b}"] for v in range(16)]
    genomes = np.array(genomes, problem.representation().dtype)
    expected = np.array([[v - 5, 10 - v] for v in range(16)], float)
    np.testing.assert_allclose(problem.points(genomes), expected, atol=1e-14)
    np.testing.assert_allclose(problem.score(genomes), optimize.rosen(expected.T))
