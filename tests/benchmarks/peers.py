"""The test functions of the workloads, and adapters for the libraries that several workloads meet."""

import math
import random

import numpy as np

BOUNDS = {"rastrigin": (-5.12, 5.12), "rosenbrock": (-5.0, 10.0)}
# Function, dimensions, population and steps.
REAL_SIZES = [("rastrigin", 10, 30, 1000), ("rastrigin", 100, 1000, 100), ("rosenbrock", 30, 100, 500)]


def cost_function(name, xp=np):
    """Over the last axis, in numpy or in jax."""
    if name == "rastrigin":
        return lambda x: 10 * x.shape[-1] + (x * x - 10 * xp.cos(math.tau * x)).sum(-1)
    return lambda x: ((1 - x[..., :-1]) ** 2 + 100 * (x[..., 1:] - x[..., :-1] ** 2) ** 2).sum(-1)


def pygmo_contender(problem, population, algorithm):
    """`problem` is a function's name and size, or an object; `algorithm` takes pygmo, the steps and the seed."""
    import pygmo

    def contend(steps, seed):
        posed = getattr(pygmo, problem[0])(problem[1]) if isinstance(problem, tuple) else problem
        evolved = pygmo.algorithm(algorithm(pygmo, steps, seed)).evolve(pygmo.population(posed, population, seed=seed))
        return evolved.problem.get_fevals(), abs(evolved.champion_f[0])

    return contend


def pymoo_contender(cost, genes, bounds, algorithm):
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Posed(Problem):
        def _evaluate(self, x, out, *_, **__):
            out["F"] = cost(x)

    def contend(steps, seed):
        found = minimize(Posed(n_var=genes, xl=bounds[0], xu=bounds[1]), algorithm(), ("n_gen", steps + 1), seed=seed)
        return found.algorithm.evaluator.n_eval, abs(found.F[0])

    return contend


def deap_contender(cost, first_genomes, mate, mutate, mutation_chance=1.0):
    """A GA with tournaments of two and one elite. Individuals are copied by slicing: deepcopy is far slower."""
    from deap import algorithms, base, tools

    class Cost(base.Fitness):
        weights = (-1.0,)

    class Individual(list):
        def __init__(self, genes):
            super().__init__(genes)
            self.fitness = Cost()

    toolbox = base.Toolbox()
    toolbox.clone, toolbox.mate, toolbox.mutate = Individual, mate, mutate

    def contend(steps, seed):
        random.seed(seed)
        population = [Individual(genes) for genes in first_genomes(np.random.default_rng(seed)).tolist()]
        for step in range(steps + 1):
            if step:
                parents = tools.selTournament(population, len(population) - 1, 2)
                population = tools.selBest(population, 1) + algorithms.varAnd(parents, toolbox, 0.9, mutation_chance)
            for individual in population:
                individual.fitness.values = (cost(individual),)
        return (steps + 1) * len(population), abs(min(individual.fitness.values[0] for individual in population))

    return contend


def evosax_pair(function, dimensions, population, build, from_population=True, from_origin=False):
    """Peers in double and in single precision. `build` takes evosax's algorithms and their shape.

    It returns the search and its settings. The whole run is one compiled scan, which is evosax at its fastest.
    """

    def prepare(double):
        import jax
        from evosax import algorithms

        def best_cost(seed, steps):
            search, settings = build(
                algorithms, {"population_size": population, "solution": jax.numpy.zeros(dimensions)}
            )
            settings, cost = search.default_params.replace(**settings), cost_function(function, jax.numpy)
            opening, rest = jax.random.split(jax.random.key(seed))
            x = jax.random.uniform(opening, (population, dimensions), float, *BOUNDS[function])
            start = (x, cost(x)) if from_population else (x[0] * (not from_origin),)

            def generation(state, keys):
                x, state = search.ask(keys[0], state, settings)
                costs = cost(x)
                return search.tell(keys[1], x, costs, state, settings)[0], costs.min()

            state = search.init(opening, *start, settings)
            return jax.numpy.nanmin(jax.lax.scan(generation, state, jax.random.split(rest, (steps, 2)))[1])

        compiled = jax.jit(best_cost, static_argnums=1)

        def contend(steps, seed):
            with jax.enable_x64(double):
                return steps * population, float(compiled(seed, steps))

        return contend

    return {"evosax-f64": lambda: prepare(True), "evosax-f32": lambda: prepare(False)}
