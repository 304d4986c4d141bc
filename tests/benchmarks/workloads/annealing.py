"""Simulated annealing for 30,000 evaluations, each library with its own moves and cooling."""

from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.harness import Workload, through_python

MOVES, MOVES_PER_STEP = 30_000, 200


def anneal(function, dimensions) -> Workload:
    """The workload's steps are ours, so each peer makes MOVES_PER_STEP moves for one."""

    def corana(pygmo, steps, seed):
        return pygmo.simulated_annealing(
            10, 0.01, max(steps * MOVES_PER_STEP // (10 * dimensions), 1), 1, 10, seed=seed
        )

    def gaussian(algorithms, shape):
        return algorithms.SimulatedAnnealing(**shape, std_schedule=lambda _: 0.1), {}

    def by_moves(prepare):
        contend = prepare()
        return lambda steps, seed: contend(steps * MOVES_PER_STEP, seed)

    def dual():
        from scipy.optimize import dual_annealing

        def contend(moves, seed):
            box, cost = np.tile(peers.BOUNDS[function], (dimensions, 1)), peers.cost_function(function)
            found = dual_annealing(cost, box, maxiter=moves, maxfun=moves, no_local_search=True, rng=seed)
            return found.nfev, found.fun

        return contend

    by_single_moves = peers.evosax_pair(function, dimensions, 1, gaussian, from_population=False) | {"scipy": dual}
    others = {name: partial(by_moves, prepare) for name, prepare in by_single_moves.items()}
    others["pygmo"] = partial(peers.pygmo_contender, (function, dimensions), 1, corana)
    algorithm = {"name": "annealing", "moves_per_step": MOVES_PER_STEP}
    spec = {"problem": {"name": function, "dimensions": dimensions}, "algorithm": algorithm}
    return through_python(
        f"sa-{function}-{dimensions}", spec, MOVES // MOVES_PER_STEP, others, uncounted=("evosax-f32",)
    )


def workloads():
    return [anneal(function, dimensions) for function, dimensions, _, _ in peers.REAL_SIZES]
