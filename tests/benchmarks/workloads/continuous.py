"""DE/rand/1/bin with F = 0.5 and CR = 0.9; a (15,100) strategy with a step for each coordinate; CMA-ES from 0."""

import random
import statistics
from functools import partial

import numpy as np

from evoscope.engine import Run

from benchmarks import peers
from benchmarks.harness import Workload, through_python

SIGMA, TARGET, CAP = 0.5, 1e-8, 20_000
TARGET_SEEDS, MOST_MEDIAN_EVALUATIONS = range(1, 12), 5500
UNCOUNTED = ("evosax-f32",)


def spec_of(function, dimensions, **algorithm):
    return {"problem": {"name": function, "dimensions": dimensions}, "algorithm": algorithm}


def differential(function, dimensions, size, steps):
    cost, bounds = peers.cost_function(function), peers.BOUNDS[function]

    def pygmo_de(pygmo, steps, seed):
        return pygmo.de(steps, F=0.5, CR=0.9, variant=7, ftol=0, xtol=0, seed=seed)

    def unbounded(algorithms, shape):
        settings = {"elitism": False, "crossover_rate": 0.9, "differential_weight": 0.5}
        return algorithms.DifferentialEvolution(**shape), settings

    def pymoo():
        from pymoo.algorithms.soo.nonconvex.de import DE

        return peers.pymoo_contender(cost, dimensions, bounds, lambda: DE(size, variant="DE/rand/1/bin", F=0.5, CR=0.9))

    def scipy():
        from scipy.optimize import differential_evolution

        def contend(steps, seed):
            first = np.random.default_rng(seed).uniform(*bounds, (size, dimensions))
            found = differential_evolution(
                lambda x: cost(x.T), [bounds] * dimensions, (), "rand1bin", steps, tol=0, mutation=0.5,
                recombination=0.9, rng=seed, polish=False, init=first, updating="deferred", vectorized=True,
            )  # fmt: skip
            return size * (found.nit + 1), found.fun

        return contend

    others = {
        "pygmo": partial(peers.pygmo_contender, (function, dimensions), size, pygmo_de),
        **peers.evosax_pair(function, dimensions, size, unbounded),
        "pymoo": pymoo,
        "scipy": scipy,
    }
    spec = spec_of(function, dimensions, name="de", population=size)
    return through_python(f"de-{function}-{dimensions}", spec, steps, others, uncounted=UNCOUNTED)


def self_adaptive(function, dimensions):
    cost, bounds = peers.cost_function(function), peers.BOUNDS[function]

    def one_mean(algorithms, shape):  # Its steps are estimated from the best 15, not inherited.
        search = algorithms.SimpleES(**shape)
        search.elite_ratio = 0.15
        return search, {}

    def pymoo():
        from pymoo.algorithms.soo.nonconvex.es import ES

        return peers.pymoo_contender(cost, dimensions, bounds, lambda: ES(n_offsprings=100, pop_size=15))

    def deap():
        from deap import tools

        class Individual(list):
            def __init__(self, genes, strategy):
                super().__init__(genes)
                self.strategy = list(strategy)

        def contend(steps, seed):
            random.seed(seed)
            first = np.random.default_rng(seed).uniform(*bounds, (15, dimensions))
            parents = [Individual(genes, [1.0] * dimensions) for genes in first.tolist()]
            for _ in range(steps):
                copies = (Individual(parent, parent.strategy) for parent in random.choices(parents, k=100))
                children = [tools.mutESLogNormal(child, c=1, indpb=1)[0] for child in copies]
                parents = sorted(children, key=lambda child: cost(np.array(child)))[:15]
            return 100 * steps, cost(np.array(parents[0]))

        return contend

    others = {**peers.evosax_pair(function, dimensions, 100, one_mean, False), "pymoo": pymoo, "deap": deap}
    spec = spec_of(function, dimensions, name="es")
    return through_python(f"es-{function}-{dimensions}", spec, 300, others, uncounted=UNCOUNTED)


def pygmo_generations(dimensions, size, seed, at_once=1):
    """The best cost after each `at_once` generations."""
    import pygmo

    (low, high), population = peers.BOUNDS["rosenbrock"], pygmo.population(pygmo.rosenbrock(dimensions), seed=seed)
    for _ in range(size):
        population.push_back(np.zeros(dimensions))
    inner = pygmo.cmaes(at_once, sigma0=SIGMA / (high - low), ftol=0, xtol=0, memory=True, seed=seed)
    algorithm = pygmo.algorithm(inner)
    while True:
        population = algorithm.evolve(population)
        yield population.champion_f[0]


def pycma_generations(dimensions, size, seed):
    import cma

    search = cma.CMAEvolutionStrategy(np.zeros(dimensions), SIGMA, {"popsize": size, "seed": seed, "verbose": -9})
    while True:
        points = search.ask()
        search.tell(points, peers.cost_function("rosenbrock")(np.array(points)).tolist())
        yield search.best.f


def needing(library, contend):
    def prepare():
        __import__(library)
        return contend

    return prepare


def cma_spec(dimensions, size):
    return spec_of("rosenbrock", dimensions, name="cma-es", population=size, start_point=0, step_size=SIGMA)


def evosax_cma(dimensions, size):
    def build(algorithms, shape):
        return algorithms.CMA_ES(**shape), {"std_init": SIGMA}

    return peers.evosax_pair("rosenbrock", dimensions, size, build, from_population=False, from_origin=True)


def covariance(dimensions, size, steps):
    def pygmo(steps, seed):
        return size * steps, next(pygmo_generations(dimensions, size, seed, steps))

    def pycma(steps, seed):
        generations = pycma_generations(dimensions, size, seed)
        return size * steps, min(next(generations) for _ in range(steps))

    others = {"pygmo": needing("pygmo", pygmo), **evosax_cma(dimensions, size), "pycma": needing("cma", pycma)}
    name = f"cma-rosenbrock-{dimensions}"
    return through_python(name, cma_spec(dimensions, size), steps, others, uncounted=UNCOUNTED)


def our_evaluations(seed):
    spec = cma_spec(10, 10) | {"seed": seed, "stop": {"target": TARGET, "evaluations": CAP}}
    return Run(spec).advance().evaluations


def to_the_target():
    """Here a step is a whole run with a seed of its own, and the quality is the median of their evaluations."""

    def over_seeds(evaluations):
        def contend(steps, _):
            counts = [evaluations(seed) for seed in TARGET_SEEDS[:steps]]
            return sum(counts), statistics.median(counts)

        return contend

    def counting(generations):
        def evaluations(seed):
            costs = generations(10, 10, seed)
            return next((count for count in range(10, CAP, 10) if next(costs) < TARGET), CAP)

        return over_seeds(evaluations)

    def evosax():  # A compiled scan cannot stop early, so it spends the whole cap.
        scan = evosax_cma(10, 10)["evosax-f64"]()
        return lambda steps, _: (sum(scan(CAP // 10, seed)[0] for seed in TARGET_SEEDS[:steps]), None)

    others = {
        "pygmo": needing("pygmo", counting(pygmo_generations)),
        "evosax-f64": evosax,
        "pycma": needing("cma", counting(pycma_generations)),
    }
    return Workload("cma-target-10", len(TARGET_SEEDS), over_seeds(our_evaluations), others)


def check_evaluations():
    for seeds in (TARGET_SEEDS, range(1, 22)):
        median = statistics.median(map(our_evaluations, seeds))
        verdict = "ok" if median <= MOST_MEDIAN_EVALUATIONS else "SHORT"
        told = f"median {median:,} evaluations over {len(seeds)} seeds; goal {MOST_MEDIAN_EVALUATIONS:,}"
        print(f"{'cma-target-10':<24}{told} {verdict}")


def workloads():
    yield from (differential(*size) for size in peers.REAL_SIZES)
    yield from (self_adaptive(function, dimensions) for function, dimensions, _, _ in peers.REAL_SIZES)
    yield from (covariance(10, 10, 400), covariance(100, 17, 300), to_the_target())


def qualities():
    compared = [*(differential(*size) for size in peers.REAL_SIZES), covariance(10, 10, 400)]
    return [(workload, "pygmo", "min") for workload in compared]


CHECKS = {"cma-target-10": check_evaluations}
