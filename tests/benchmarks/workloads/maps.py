"""Sammon maps of five Gaussian blobs in 30 dimensions, from their first two principal components."""

from functools import cache, partial

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

from evoscope.engine.analyses.sammon import distances_between, relax
from evoscope.engine.core.problem import Problem

from benchmarks.harness import Workload

SIZES = (200, 1000, 2500)
DIMENSIONS = 30


@cache
def blobs(count):
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 2, (5, DIMENSIONS))
    points = centres[np.arange(count) % len(centres)] + rng.normal(size=(count, DIMENSIONS))
    points -= points.mean(axis=0)
    return points, points @ np.linalg.svd(points, full_matrices=False).Vh[:2].T


def our_map(points, start):
    space = Problem.choose({"name": "sphere", "dimensions": DIMENSIONS}).representation()
    return relax(distances_between(space, points, points), start, np.ones(len(points)))


def lbfgs_map(points, start):
    true = pdist(points)
    weights = len(points) / true.sum() / true  # Without the count, gradients would pass for zero on large maps.

    def stress_with_slope(coordinates):
        layout = coordinates.reshape(start.shape)
        drawn = pdist(layout)
        excess = drawn - true
        weighted = weights * excess
        springs = squareform(weighted / drawn)
        return weighted @ excess, 2 * (layout * springs.sum(axis=1, keepdims=True) - springs @ layout).ravel()

    found = minimize(stress_with_slope, start.ravel(), method="L-BFGS-B", jac=True, options={"ftol": 1e-4})
    return found.x.reshape(start.shape)


def contender(draw, count):
    def one_map(_steps, _seed):
        draw(*blobs(count))
        return 1, None  # Measuring the stress would be timed too, so it is a check of its own.

    return one_map


def compare_stress(count):
    points, start = blobs(count)
    true = pdist(points)
    ours, theirs = (np.sum((pdist(f(points, start)) - true) ** 2 / true) / true.sum() for f in (our_map, lbfgs_map))
    verdict = "ok" if ours <= 1.01 * theirs else "SHORT"
    print(f"{f'sammon-{count}':<24}stress {ours:.5f} against {theirs:.5f}: {ours / theirs - 1:+.2%} {verdict}")


def workloads():
    return [
        Workload(f"sammon-{n}", 1, contender(our_map, n), {"lbfgs-baseline": partial(contender, lbfgs_map, n)}, "maps")
        for n in SIZES
    ]


CHECKS = {f"sammon-{count}": partial(compare_stress, count) for count in SIZES}
