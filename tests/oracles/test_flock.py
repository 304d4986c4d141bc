import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial import cKDTree

from evoscope.engine import Run
from evoscope.engine.core.structs import launch
from evoscope.engine.operators.spatial import find_neighbours, new_grid
from evoscope.engine.simulations.boids import Boids


@given(st.integers(2, 400), st.integers(1, 12), st.sampled_from([1, 0.2, 0.001]), st.integers(0, 999))
def test_the_grid_finds_what_a_periodic_kd_tree_finds(count, k, clump, seed):
    k = min(k, count - 1)
    points = (np.random.default_rng(seed).random((count, 2)) * clump - clump / 2) % 1  # Clumped across the corner.
    points[0] = 0.5
    nearest = np.zeros((count, k), np.uint16)
    launch(find_neighbours, new_grid(count, k), points, nearest)
    assert (nearest == cKDTree(points, boxsize=1).query(points, k=range(2, k + 2))[1]).all()


@pytest.mark.parametrize(("rule", "direction"), [("avoid", [1, 0]), ("centre", [-1, 0]), ("copy", [0, 1])])
def test_each_rule_acts_alone_and_across_the_edge(rule, direction):
    weights = {f"{name}_weight": float(name == rule) for name in ("avoid", "centre", "copy")}
    pair = {"positions": np.array([[0.01, 0.5], [0.99, 0.5]]), "headings": np.array([[1.0, 0], [0, 1.0]])}
    _, forces = Boids(population=2, neighbours=1, inertia=0, personal_space=1, **weights).senses(pair, 0)
    apart = 0.02 * np.sqrt(2)  # In spacings.
    strength = {"avoid": 1 - apart, "centre": apart, "copy": 1}[rule]
    assert forces.sum(axis=0) == pytest.approx(strength * np.array(direction))
    assert np.count_nonzero(forces.any(axis=1)) == 1


def test_a_step_follows_the_formula():
    run = Run({"algorithm": {"name": "boids", "population": 100}}).advance(20)
    old, new, boids = run.arrays, run.advance(1).arrays, run.spec.algorithm
    distances, near = cKDTree(old["positions"], boxsize=1).query(old["positions"], k=range(2, 9))
    offsets = 10 * ((old["positions"][near] - old["positions"][:, None] + 0.5) % 1 - 0.5)
    space, distances = boids.personal_space, 10 * distances[..., None]
    avoid = -offsets / distances * np.maximum(space - distances, 0) / space**2
    steering = (boids.avoid_weight * avoid + boids.centre_weight * offsets + old["headings"][near]).mean(axis=1)
    heading = 0.9 * old["headings"] + 0.1 * steering
    heading /= np.linalg.norm(heading, axis=1, keepdims=True)
    assert new["headings"] == pytest.approx(heading)
    assert new["positions"] == pytest.approx((old["positions"] + heading * boids.flight_speed / 10) % 1)


def test_no_direction_is_preferred_over_seeds():
    runs = [Run({"algorithm": {"name": "boids", "population": 30}, "seed": seed}).advance(150) for seed in range(200)]
    angles = [np.arctan2(*run.arrays["headings"].sum(axis=0)) for run in runs]
    for symmetry in (1, 2, 4):  # A square sky could favour its axes or its diagonals.
        assert stats.kstest(np.multiply(angles, symmetry) / (2 * np.pi) % 1, "uniform").pvalue > 1e-3


def test_copying_is_what_aligns_a_flock():
    def alignment(weight):
        spec = {"algorithm": {"name": "boids", "population": 100, "copy_weight": weight}}
        return Run(spec).advance(3000).past().history()[-500:, 2].mean()

    assert alignment(1) > 0.8 > 0.4 > alignment(0)
