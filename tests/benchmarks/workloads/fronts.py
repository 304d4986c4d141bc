"""NSGA-II on ZDT problems: SBX with eta 15 at 0.95, polynomial mutation with eta 20. Quality is the hypervolume."""

from functools import partial

from benchmarks.harness import through_python


def pygmo_nsga2(variant, dimensions, size):
    import pygmo

    def contend(steps, seed):
        algorithm = pygmo.algorithm(pygmo.nsga2(steps, cr=0.95, eta_c=15, m=1 / dimensions, eta_m=20, seed=seed))
        evolved = algorithm.evolve(pygmo.population(pygmo.zdt(variant, dimensions), size, seed=seed))
        inside = evolved.get_f()[(evolved.get_f() < 1.1).all(axis=1)]
        return evolved.problem.get_fevals(), pygmo.hypervolume(inside).compute([1.1, 1.1]) if len(inside) else 0

    return contend


def on(variant, dimensions, size=100):
    spec = {
        "problem": {"name": f"zdt{variant}", "dimensions": dimensions},
        "algorithm": {"name": "nsga2", "population": size},
    }
    return through_python(
        f"nsga2-zdt{variant}-{size}", spec, 250, {"pygmo": partial(pygmo_nsga2, variant, dimensions, size)}
    )


def workloads():
    return [on(1, 30), on(3, 30, 1000)]


def qualities():
    return [(on(*problem), "pygmo", "max") for problem in ((1, 30), (2, 30), (3, 30), (4, 10), (6, 10))]
