"""Particle swarms with a global best and Clerc's constants, and flocks that see seven neighbours."""

import math
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from benchmarks import peers
from benchmarks.harness import through_python

INERTIA, PULL = 0.7298, 1.49618


def swarm(function, dimensions, size, steps):
    def pso(pygmo, steps, seed):
        return pygmo.pso(steps, INERTIA, PULL, PULL, variant=1, neighb_type=1, seed=seed)

    def unbounded(algorithms, shape):
        return algorithms.PSO(**shape), {"inertia_coeff": INERTIA, "cognitive_coeff": PULL, "social_coeff": PULL}

    others = {
        "pygmo": partial(peers.pygmo_contender, (function, dimensions), size, pso),
        **peers.evosax_pair(function, dimensions, size, unbounded),  # No walls, and two random factors a particle.
    }
    spec = {"problem": {"name": function, "dimensions": dimensions}, "algorithm": {"name": "pso", "population": size}}
    name = f"pso-{function}-{dimensions}"
    return through_python(name, spec, steps, others, goal=5, uncounted=("evosax-f64", "evosax-f32"))


def kd_tree_flock(birds):
    """No library of boids: scipy's periodic KD-tree and array arithmetic, which beats those that there are."""
    side = math.sqrt(birds / 0.02)

    def contend(steps, seed):
        rng = np.random.default_rng(seed)
        places, headings = side * rng.random((birds, 2)), rng.uniform(-1, 1, (birds, 2))
        for _ in range(steps):
            distances, nearest = cKDTree(places, boxsize=side).query(places, k=range(2, 9))
            offsets = places[nearest] - places[:, None]
            offsets -= side * np.rint(offsets / side)
            attraction = np.einsum("bn,bnd->bd", np.where(distances < 2, 0.015, 0.03), offsets)
            headings += (attraction + 0.05 * headings[nearest].sum(1)) / 7
            headings /= np.linalg.norm(headings, axis=1, keepdims=True)
            places = (places + headings + side) % side
        return steps, None

    return contend


def workloads():
    yield from (swarm(*size) for size in peers.REAL_SIZES)
    for birds, steps in ((200, 200), (5000, 20)):
        spec, others = {"algorithm": {"name": "boids", "population": birds}}, {"kd-tree": partial(kd_tree_flock, birds)}
        yield through_python(f"boids-{birds}", spec, steps, others, unit="steps", goal=3)


def qualities():
    return [(swarm(*size), "pygmo", "min") for size in peers.REAL_SIZES]
