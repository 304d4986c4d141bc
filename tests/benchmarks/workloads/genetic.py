"""Genetic algorithms: tournaments of two, crossover at 0.9, one elite."""

from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.harness import through_python


def nk_cost(bits):
    table, loci = np.random.default_rng(0).random((bits, 32)), np.arange(bits)
    window, place_values = (loci[:, None] + np.arange(5)) % bits, 2 ** np.arange(5)
    return lambda x: -table[loci, x[..., window].astype(np.intp) @ place_values].mean(-1)


def tour_cost(cities):
    points = 1000 * np.random.default_rng(0).random((cities, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=-1)
    return lambda x: distances[x, np.roll(x, 1, -1)].sum(-1)


def numpy_ga(cost, bits, size):
    """No library: a whole generation in a few array operations, which beats the libraries."""
    places = np.arange(bits, dtype=np.int16)

    def contend(steps, seed):
        rng = np.random.default_rng(seed)
        population = rng.random((size, bits)) < 0.5
        costs = cost(population)
        for _ in range(steps):
            one, other = rng.integers(size, size=(2, 2, size))
            mothers, fathers = population[np.where(costs[one] < costs[other], one, other)]
            start, end = np.sort(rng.integers(bits, size=(2, size, 1), dtype=np.int16), axis=0)
            crossed = (places >= start) & (places < end * (rng.random((size, 1)) < 0.9))
            brood = mothers ^ (crossed & (mothers ^ fathers))
            brood.reshape(-1)[rng.integers(brood.size, size=rng.binomial(brood.size, 1 / bits))] ^= True
            brood[0] = population[costs.argmin()]
            population, costs = brood, cost(brood)
        return size * (steps + 1), -costs.min()

    return contend


def pymoo_ga(cost, genes, size, bounds, kind):
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.operators.crossover import ox, pntx, sbx
    from pymoo.operators.mutation import bitflip, inversion, pm
    from pymoo.operators.sampling import rnd

    def algorithm():
        sampling, crossover, mutation = {
            "bits": (rnd.BinaryRandomSampling(), pntx.TwoPointCrossover(), bitflip.BitflipMutation()),
            "reals": (rnd.FloatRandomSampling(), sbx.SBX(prob=0.9, eta=15), pm.PM(eta=20)),
            "tours": (rnd.PermutationRandomSampling(), ox.OrderCrossover(), inversion.InversionMutation(0.2)),
        }[kind]
        return GA(size, sampling, crossover=crossover, mutation=mutation, eliminate_duplicates=False)

    return peers.pymoo_contender(cost, genes, bounds, algorithm)


def on_bits(name, problem, cost, size, list_cost=None):
    bits = problem["bits"]

    class Posed:
        def fitness(self, x):
            return [cost(x)]

        def get_bounds(self):
            return [0] * bits, [1] * bits

        def get_nix(self):
            return bits

    def sga(pygmo, steps, seed):  # It redraws a bit, which changes it half the time.
        return pygmo.sga(steps, m=2 / bits, crossover="single", mutation="uniform", seed=seed)

    def deap():
        from deap import tools

        flip, score = partial(tools.mutFlipBit, indpb=1 / bits), list_cost or (lambda x: cost(np.array(x)))
        return peers.deap_contender(score, lambda rng: rng.integers(2, size=(size, bits)), tools.cxTwoPoint, flip)

    others = {
        "numpy": partial(numpy_ga, cost, bits, size),
        "pygmo": partial(peers.pygmo_contender, Posed(), size, sga),
        "pymoo": partial(pymoo_ga, cost, bits, size, (0, 1), "bits"),
        "deap": deap,
    }
    return through_python(name, {"problem": problem, "algorithm": {"name": "ga", "population": size}}, 100, others)


def on_reals(function, dimensions, size, steps):
    cost, (low, high) = peers.cost_function(function), peers.BOUNDS[function]

    def sga(pygmo, steps, seed):
        return pygmo.sga(steps, eta_c=15, m=1 / dimensions, param_m=20, crossover="sbx", seed=seed)

    def simple_ga(algorithms, shape):
        return algorithms.SimpleGA(**shape, std_schedule=lambda _: 0.1), {"crossover_rate": 0.5}

    def deap():
        from deap import tools

        mate = partial(tools.cxSimulatedBinaryBounded, eta=15, low=low, up=high)
        mutate = partial(tools.mutPolynomialBounded, eta=20, low=low, up=high, indpb=1 / dimensions)
        first = partial(np.random.Generator.uniform, low=low, high=high, size=(size, dimensions))
        return peers.deap_contender(lambda x: cost(np.array(x)), first, mate, mutate)

    others = {
        "pygmo": partial(peers.pygmo_contender, (function, dimensions), size, sga),
        **peers.evosax_pair(function, dimensions, size, simple_ga),
        "pymoo": partial(pymoo_ga, cost, dimensions, size, (low, high), "reals"),
        "deap": deap,
    }
    spec = {"problem": {"name": function, "dimensions": dimensions}, "algorithm": {"name": "ga", "population": size}}
    return through_python(f"rga-{function}-{dimensions}", spec, steps, others, uncounted=("evosax-f32",))


def on_tours(cities):
    cost = tour_cost(cities)

    def deap():
        from deap import tools

        def first(rng):
            return rng.random((100, cities)).argsort()

        return peers.deap_contender(lambda x: cost(np.array(x)), first, tools.cxOrdered, tools.mutInversion, 0.2)

    others = {"pymoo": partial(pymoo_ga, cost, cities, 100, (0, cities - 1), "tours"), "deap": deap}
    return through_python(
        f"tsp-{cities}", {"problem": {"name": "tsp", "cities": cities}, "algorithm": "ga"}, 200, others
    )


def workloads():
    for bits in (100, 1000):
        problem = {"name": "onemax", "bits": bits}
        yield on_bits(f"ga-onemax-{bits}", problem, lambda x: -1.0 * x.sum(-1), bits, lambda x: -sum(x))
    yield on_bits("ga-nk-96", {"name": "nk", "bits": 96, "k": 4}, nk_cost(96), 100)
    yield from (on_reals(*size) for size in peers.REAL_SIZES)
    yield on_tours(100)
