"""Symbolic regression with + - * / on 500 examples of five inputs, and typed formulas against built-in ones."""

from functools import partial

import numpy as np

from evoscope.engine import Spec

from benchmarks.harness import Workload, through_python

POPULATION, GENERATIONS, MOST_NODES = 1000, 20, 50
REGRESSION = {
    "problem": {"name": "symbolic-regression", "expression": "x1 x2 + x3^2 - x4 / (2 + x5)", "samples": 500},
    "algorithm": {"name": "gp", "population": POPULATION, "size_limit": MOST_NODES},
}
ROSENBROCK = "sum(100 (x[i+1] - xi^2)^2 + (1 - xi)^2)"


def regressor(make):
    """The quality is the training RMSE, on the same examples as ours."""
    examples = Spec.parse(REGRESSION).problem.examples()

    def contend(steps, seed):
        model = make(population_size=POPULATION, generations=steps, tournament_size=5, random_state=seed)
        misses = model.fit(examples.inputs, examples.targets).predict(examples.inputs) - examples.targets
        return steps, float(np.sqrt(np.mean(misses**2)))

    return contend


def operon():
    from pyoperon.sklearn import SymbolicRegressor

    untuned = {"optimizer_iterations": 0, "epsilon": 0.0, "n_threads": 1}
    return regressor(partial(SymbolicRegressor, crossover_probability=0.9, max_length=MOST_NODES, **untuned))


def gplearn():
    from gplearn.genetic import SymbolicRegressor

    return regressor(partial(SymbolicRegressor, metric="mse", stopping_criteria=-1.0))


def regression():
    return through_python("gp-500", REGRESSION, GENERATIONS, {"operon": operon, "gplearn": gplearn}, unit="steps")


def typed_rosenbrock(algorithm, dimensions, size, steps):
    def contender(**problem):
        spec = {"problem": problem | {"dimensions": dimensions}, "algorithm": {"name": algorithm, "population": size}}
        return through_python("", spec, steps, {}).ours

    typed = contender(name="formula", expression=ROSENBROCK, bounds=[-5, 10])
    built_in = {"built-in": partial(contender, name="rosenbrock")}
    return Workload(f"formula-{algorithm}-{dimensions}", steps, typed, built_in, goal=0.334)


def workloads():
    yield regression()
    yield typed_rosenbrock("pso", 2, 30, 2000)
    yield typed_rosenbrock("pso", 10, 30, 1000)
    yield typed_rosenbrock("pso", 30, 100, 500)
    yield typed_rosenbrock("de", 10, 30, 1000)
    yield typed_rosenbrock("de", 30, 100, 500)


def qualities():
    return [(regression(), "operon", "min")]
