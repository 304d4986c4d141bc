import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoscope.engine import Run
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.structs import launch
from evoscope.engine.operators.pareto import hypervolume, new_sorter, sort_into_fronts

POINTS = st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), min_size=1, max_size=25).map(
    lambda p: np.array(p, float)
)


@given(POINTS)
def test_fronts_are_those_of_peeling_by_definition(points):
    sorter, left, expected = new_sorter(len(points)), set(range(len(points))), {}
    count = launch(sort_into_fronts, sorter, points)
    for front in range(count):
        beaten = {i for i in left for j in left if (points[j] <= points[i]).all() and (points[j] < points[i]).any()}
        expected |= dict.fromkeys(left - beaten, front)
        left = beaten
    assert dict(enumerate(sorter.fronts.tolist())) == expected


def test_crowding_distances_of_a_worked_front():
    sorter = new_sorter(4)
    launch(sort_into_fronts, sorter, np.array([[3.0, 2], [0, 10], [4, 0], [1, 4]]))
    assert sorter.crowding.tolist() == pytest.approx([3 / 4 + 4 / 10, np.inf, np.inf, 3 / 4 + 8 / 10])


@given(POINTS)
def test_hypervolume_counts_the_dominated_squares(points):
    squares = sum((points <= [x, y]).all(axis=1).any() for x in range(6) for y in range(6))
    assert launch(hypervolume, new_sorter(len(points)), points, 6.0, np.zeros(len(points))) == squares


def published(variant, x):
    f1, mean = x[:, 0], x[:, 1:].mean(axis=1)
    g = 1 + 9 * mean
    if variant == 4:
        g = 1 + (10 + x[:, 1:] ** 2 - 10 * np.cos(4 * np.pi * x[:, 1:])).sum(axis=1)
    if variant == 6:
        f1, g = 1 - np.exp(-4 * f1) * np.sin(6 * np.pi * f1) ** 6, 1 + 9 * mean**0.25
    h = 1 - (f1 / g) ** (2 if variant in (2, 6) else 0.5) - (variant == 3) * f1 / g * np.sin(10 * np.pi * f1)
    return np.column_stack([f1, g * h])


@pytest.mark.parametrize("variant", [1, 2, 3, 4, 6])
def test_zdt_values_and_the_area_of_the_true_front(variant):
    problem = Problem.members[f"zdt{variant}"](dimensions=4)
    x = np.random.default_rng(0).uniform(problem.representation().low, problem.representation().high, (50, 4))
    assert problem.pairs(x) == pytest.approx(published(variant, x))
    front = problem.true_front(1_000_000)
    assert np.diff(front[:, 0], append=1.1) @ (1.1 - front[:, 1]) == pytest.approx(problem.optimum(), abs=1e-5)


def test_nsga2_reaches_the_front_and_reports_it():
    run = Run({"problem": "zdt1", "algorithm": "nsga2"}).advance()
    front = published(1, run.solution)
    assert np.diff(front[:, 0], append=1.1) @ (1.1 - front[:, 1]) == pytest.approx(run.best)
    assert 0.99 < run.best / run.spec.problem.optimum() < 1


def test_each_elite_sits_in_its_own_cell_and_only_improves():
    run = Run({"problem": "arm", "algorithm": {"name": "map-elites", "cells": 10}}).advance(5)
    before, after = run.arrays["costs"], run.advance(200).arrays
    filled = np.flatnonzero(np.isfinite(after["costs"]))
    hands = 0.5 + 0.5j + np.exp(1j * np.radians(after["genomes"][filled].cumsum(axis=1))).mean(axis=1) / 2
    assert (10 * np.floor(10 * hands.imag) + np.floor(10 * hands.real) == filled).all()
    assert after["costs"][filled] == pytest.approx(after["genomes"][filled].std(axis=1))
    assert (after["costs"] <= before).all()
    assert run.past().history()[-1, 6] == len(filled) / 100 > np.pi / 4  # The arm reaches a disc.
