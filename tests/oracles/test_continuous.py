"""Differential evolution, evolution strategies and CMA-ES: their formulas, and problems that students type."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from evoscope.engine import Refusal, Run, Spec
from evoscope.engine.core.trace import read_notes
from evoscope.engine.runs.ancestry import ancestry
from evoscope.engine.runs.explain import TRACE_CAPACITY
from evoscope.engine.runs.past import Cursor

NAMES = ["de", "es", "cma-es"]
VARIANTS = [
    *({"name": name} for name in NAMES),
    {"name": "de", "strategy": "best/1", "crossover": "exponential", "weight": 0.9},
    {"name": "de", "strategy": "current-to-best/1", "weight": 0.8},
    {"name": "es", "adaptation": "one-fifth"},
    {"name": "es", "adaptation": "one-step", "selection": "plus", "recombination": "none"},
    {"name": "es", "adaptation": "correlated", "recombination": "discrete"},
    {"name": "cma-es", "active": False, "restarts": False},
]


def typed(expression, bounds, **more):
    return {"name": "formula", "expression": expression, "bounds": bounds, **more}


def run_of(name, dimensions, problem="sphere", seed=1, **settings):
    problem = {"name": problem, "dimensions": dimensions}
    return Run({"problem": problem, "algorithm": {"name": name, **settings}, "seed": seed, "stop": {}})


def notes_of(run, line):
    machine, _ = Cursor(trace_capacity=TRACE_CAPACITY).traced_step(run.past(), run.step)
    return [note.values for note in read_notes(machine.context.trace) if note.events[-1].line == line]


def squares(count, centre=0):
    return " + ".join(f"(x{j + 1} - {centre})^2" for j in range(count))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("problem", "best", "tolerance"),
    [
        (typed("(x1 - 1)^2", [[-5, 5]]), 0, 1e-12),
        (typed(squares(100, 1), [[-5, 5]] * 100), 0, 1e-4),
        (typed(" + ".join(f"x{j + 1}" for j in range(30)), [[2, 3]] * 30), 60, 1e-3),
        (typed(squares(3, 3e-7), [[0, 1e-6]] * 3), 0, 1e-24),
        (typed(squares(3, 3e5), [[-1e6, 1e6]] * 3), 0, 1e-6),
        (typed("(x1*1e6 - 0.3)^2 + (x2/1e6 - 0.3)^2", [[0, 1e-6], [0, 1e6]]), 0, 1e-12),
        (typed(squares(3, 1), [[-5, 5], [3, 3], [-5, 5]]), 4, 1e-10),
        (typed("x1 + x2", [[1, 1], [2, 2]]), 3, 0),
        (typed(f"1e-9 * ({squares(3)})", [[-5, 5]] * 3), 0, 1e-21),
        (typed(f"1e9 - 1e9 * ({squares(3)})", [[-5, 5]] * 3, direction="max"), 1e9, 1e-3),
        (typed("sum(xi * log(xi))", [[-5, 5]] * 8), -8 / math.e, 1e-9),  # Defined in 0.4% of the box.
        (typed("sqrt(x1 - 4) + (x2 - 1)^2 + x1", [[-5, 5]] * 2), 4, 1e-2),
    ],
)
def test_the_defaults_solve_easy_problems_of_any_size_and_scale(name, problem, best, tolerance):
    assert abs(Run({"problem": problem, "algorithm": name}).advance().best - best) <= tolerance


@pytest.mark.parametrize("algorithm", VARIANTS, ids=str)
def test_every_evaluated_point_is_inside_the_box(algorithm):
    """Outside, this formula is undefined, and undefined points are counted."""
    problem = typed("x1 + x2 + 0 * sqrt((x1 - 2) * (3 - x1)) * sqrt((x2 - 2) * (3 - x2))", [[2, 3]] * 2)
    run = Run({"problem": problem, "algorithm": algorithm}).advance()
    assert run.arrays["undefined"] == 0
    assert 4 <= run.best < 4 + 1e-6


@pytest.mark.parametrize("algorithm", VARIANTS, ids=str)
@pytest.mark.parametrize("expression", ["0 * x1 * x2", "sqrt(-1 - x1^2 - x2^2)", "x1^2 + 0 * x2"])
def test_nothing_breaks_on_a_flat_or_undefined_landscape(algorithm, expression):
    run = Run({"problem": typed(expression, [[-1, 1]] * 2), "algorithm": algorithm, "stop": {"steps": 4000}}).advance()
    arrays = run.arrays
    assert run.spec.algorithm.is_sound(run.spec.problem, arrays)
    assert not any(np.isnan(array).any() for array in arrays.values())
    assert (run.best is None) == expression.startswith("sqrt")


@pytest.mark.parametrize("name", NAMES)
def test_comparisons_are_enough(name):
    plain, warped = (typed(shape.format(squares(3)), [[-5, 5]] * 3) for shape in ("{}", "({})^3"))
    runs = [Run({"problem": p | {"comparisons_only": True}, "algorithm": name}).advance(25) for p in (plain, warped)]
    np.testing.assert_array_equal(*(run.arrays["genomes"] for run in runs))


@pytest.mark.parametrize(
    ("algorithm", "reason"),
    [
        ({"name": "de", "population": 3}, "algorithm.population: .* 4, not 3"),
        ({"name": "es", "children": 10}, "algorithm.children: comma selection .* 15"),
        ({"name": "es", "adaptation": "correlated"}, "algorithm.children: .* at most 16 "),
        ({"name": "cma-es", "population": 900}, "algorithm.population: .* at most 833 "),
        ({"name": "cma-es", "start_point": [1, 2]}, "algorithm.start_point: 300 numbers are needed"),
        ({"name": "cma-es", "start_point": 9}, "algorithm.start_point: x1 must lie between"),
    ],
)
def test_refusals_say_what_would_do(algorithm, reason):
    with pytest.raises(Refusal, match=reason):
        Spec.parse({"problem": {"name": "sphere", "dimensions": 300}, "algorithm": algorithm})


@pytest.mark.parametrize("strategy", ["rand/1", "best/1", "current-to-best/1"])
def test_mutants_follow_their_formula(strategy):
    run = run_of("de", 3, strategy=strategy, weight=0.8, crossover_rate=1)
    before, after = run.arrays, run.advance(1).arrays
    x, (_, r, a, b) = before["genomes"], after["donors"].T
    best = x[before["costs"].argmin()]
    base = {"rand/1": x[r], "best/1": best, "current-to-best/1": x + 0.9 * (best - x)}[strategy]
    mutants = base + 0.8 * (x[a] - x[b])
    trials = np.where(abs(mutants) > 5.12, (x + 5.12 * np.sign(mutants)) / 2, mutants)
    np.testing.assert_allclose(after["trials"], trials, atol=1e-14)
    wins = (trials**2).sum(1) <= before["costs"]
    np.testing.assert_allclose(after["genomes"], np.where(wins[:, None], trials, x), atol=1e-14)


def test_donors_are_distinct_and_equally_likely():
    run = run_of("de", 2, population=5)
    counts = Counter(tuple(row) for _ in range(1000) for row in run.advance(1).arrays["donors"])
    assert all(len(set(row)) == 4 for row in counts)
    assert len(counts) == 5 * 4 * 3 * 2
    assert stats.chisquare(list(counts.values())).pvalue > 0.01


@pytest.mark.parametrize(
    ("crossover", "rate", "mean"),
    [("binomial", 0, 1), ("exponential", 0, 1), ("binomial", 0.5, 4), ("exponential", 0.5, 2 - 2**-6)],
)
def test_crossover_takes_its_share_from_the_mutant(crossover, rate, mean):
    arrays = run_of("de", 7, population=5000, crossover=crossover, crossover_rate=rate).advance(1).arrays
    taken = arrays["trials"] != arrays["elders"]
    assert taken.sum(1).min() == 1
    assert taken.sum(1).mean() == pytest.approx(mean, abs=0.06 if rate else 0)
    np.testing.assert_allclose(taken.mean(0), mean / 7, atol=0.025)
    if crossover == "exponential":
        assert (taken != np.roll(taken, 1, axis=1)).sum(1).max() == 2


def test_the_one_fifth_rule_converges_and_steers_the_right_way():
    runs = [run_of("es", 10, seed=seed, parents=1, children=1).advance(2000) for seed in range(21)]
    assert np.median([run.best for run in runs]) < 1e-12
    assert runs[0].evaluations == 2001
    for first, factor in ((1e-6, 1 / 0.9), (10, 0.9)):
        run = run_of("es", 100, adaptation="one-fifth", step_size=first).advance(100)
        assert run.arrays["steps"] == pytest.approx(first * factor)


def test_step_sizes_and_angles_mutate_at_their_rates():
    def unselected(adaptation):
        settings = {"adaptation": adaptation, "step_size": 0.01, "step_recombination": "none"}
        return run_of("es", 4, parents=8000, children=8000, **settings).advance(1).arrays

    assert np.log(unselected("one-step")["steps"]).var() == pytest.approx(1 / 4, rel=0.05)
    arrays = unselected("correlated")
    np.testing.assert_allclose(np.cov(np.log(arrays["steps"]).T), 1 / 8 + np.eye(4) / 4, atol=0.02)
    assert arrays["angles"].shape[1] == 6
    assert math.tau * arrays["angles"].std() == pytest.approx(0.0873, rel=0.02)


def test_a_tilted_ellipse_has_the_covariance_of_a_rotation():
    spec = run_of("es", 2, adaptation="correlated").spec
    strategy = {"steps": np.array([[2.0, 1.0]]), "angles": np.array([[30 / 360]])}
    (factor,) = spec.algorithm.factors(spec.problem, strategy, slice(1), [0, 1])
    np.testing.assert_allclose(factor.T @ factor, [[3.25, 1.299], [1.299, 1.75]], atol=1e-4)


def test_the_drawn_ellipses_are_those_that_children_come_from():
    problem = {"name": "ellipsoid", "dimensions": 3, "rotated": True}
    run = Run({"problem": problem, "algorithm": {"name": "es", "adaptation": "correlated"}}).advance(60)
    algorithm, whitened = run.spec.algorithm, []
    for _ in range(10):
        arrays = run.advance(1).arrays
        starts = [note["point"] for note in notes_of(run, "recombine")]
        factors = algorithm.factors(run.spec.problem, arrays, slice(15), [0, 1, 2])
        for note, factor, point in zip(notes_of(run, "select"), factors, arrays["genomes"], strict=True):
            whitened.append(np.linalg.solve(factor.T, point - starts[int(note["child"])]))
    assert 0.5 < np.std(whitened) < 1.2  # Selection favours the shorter moves.
    assert np.abs(whitened).max() < 5


@pytest.mark.parametrize("recombination", ["none", "discrete", "intermediate"])
def test_recombination_mixes_two_parents(recombination):
    run = run_of("es", 70, recombination=recombination)
    parents, shares = run.arrays["genomes"], []
    for note in notes_of(run.advance(1), "recombine"):
        mother, father = parents[note["parents"][[0, -1]].astype(int)]
        hers, expected = note["point"] == mother, {"none": mother, "intermediate": (mother + father) / 2}
        np.testing.assert_array_equal(note["point"], expected.get(recombination, np.where(hers, mother, father)))
        shares += [hers] * (len(note["parents"]) == 2)
    assert np.mean(shares) == pytest.approx({"none": 1, "discrete": 0.5, "intermediate": 0}[recombination], abs=0.03)


@pytest.mark.parametrize(("selection", "rivals"), [("comma", 20), ("plus", 35)])
def test_selection_keeps_the_best_of_its_pool(selection, rivals):
    run = run_of("es", 3, children=20, selection=selection).advance(3)
    arrays = run.arrays
    np.testing.assert_allclose(arrays["costs"], np.sort((arrays["pool"][:rivals] ** 2).sum(1))[:15])
    assert ancestry(run.past(), 3, 1)["parents"]


@pytest.mark.parametrize(("dimensions", "size"), [(2, 6), (11, 13)])
def test_a_generation_of_cma_es_follows_the_tutorial(dimensions, size):
    """The rates come from the cmaes package; the update is the tutorial's, in matrices."""
    from cmaes import CMA

    run = run_of("cma-es", dimensions, "ellipsoid", population=size, start_point=1, step_size=0.1).advance(9)
    old, new, peer = run.arrays, run.advance(1).arrays, CMA(np.zeros(dimensions), 1, population_size=size)
    n, mass, c_one, c_path, c_sigma = dimensions, peer._mu_eff, peer._c1, peer._cc, peer._c_sigma
    c_mu = 2 * (mass - 1.75 + 1 / mass) / ((n + 2) ** 2 + mass)  # The package has the older form, without the 1/4.
    w, better = peer._weights.copy(), slice(size // 2)
    worse = w[w < 0]
    limits = 1 + c_one / c_mu, 1 + 2 * worse.sum() ** 2 / (worse @ worse) / (mass + 2), (1 - c_one - c_mu) / n / c_mu
    w[w < 0] *= min(limits) / -worse.sum()

    shape = old["factor"].T @ old["factor"]
    y = (old["genomes"][old["costs"].argsort()] - old["mean"]) / old["sigma"]
    z = y @ np.linalg.inv(old["factor"])
    sigma_path = (1 - c_sigma) * old["sigma_path"] + np.sqrt(c_sigma * (2 - c_sigma) * mass) * w[better] @ z[better]
    length = np.linalg.norm(sigma_path) / peer._chi_n
    goes = length / np.sqrt(1 - (1 - c_sigma) ** 20) < 1.4 + 2 / (n + 1)
    path = (1 - c_path) * old["path"] + goes * np.sqrt(c_path * (2 - c_path) * mass) * w[better] @ y[better]
    shape *= 1 + c_one * (1 - goes) * c_path * (2 - c_path) - c_one - c_mu * w.sum()
    shape += c_one * np.outer(path, path) + c_mu * (y.T * np.where(w < 0, w * n / (z**2).sum(1), w)) @ y

    np.testing.assert_allclose(new["mean"], old["mean"] + old["sigma"] * w[better] @ y[better])
    np.testing.assert_allclose(new["sigma"], old["sigma"] * np.exp(c_sigma / peer._d_sigma * (length - 1)))
    np.testing.assert_allclose(new["factor"].T @ new["factor"], shape, atol=1e-10)


def test_the_ellipse_learns_a_rotated_valley_sooner_with_the_active_update():
    def evaluations(active):
        problem = {"name": "ellipsoid", "dimensions": 10, "rotated": True, "shifted": True}
        spec = {"problem": problem, "algorithm": {"name": "cma-es", "active": active}}
        return [
            Run(spec | {"seed": s, "stop": {"target": 1e-8, "steps": 2000}}).advance().evaluations for s in range(9)
        ]

    assert np.median(evaluations(True)) < 5000 < np.median(evaluations(False)) < 7000


def test_restarts_double_the_generation_and_solve_rastrigin():
    run, sizes = run_of("cma-es", 5, "rastrigin"), []
    for _ in range(400):
        sizes.append(int(run.advance(50).arrays["size"]))
    assert list(dict.fromkeys(sizes)) == [8, 16, 32, 64, 128, 256]
    assert run.evaluations == 8 * (run.step + 1)
    assert run.best < 1e-8 < 0.9 < run_of("cma-es", 5, "rastrigin", restarts=False).advance(20_000).best


def test_comma_selection_follows_a_moving_optimum_and_plus_loses_it():
    def distance(selection):
        algorithm = {"name": "es", "adaptation": "one-step", "selection": selection}
        run = Run({"problem": {"name": "sphere", "orbit": 40}, "algorithm": algorithm}).advance(100)
        return np.median([run.advance(1).spec.problem.score(run.arrays["genomes"], run.step) for _ in range(40)]) ** 0.5

    assert distance("comma") < 0.4 < 1 < distance("plus")


def test_an_added_point_draws_the_mean_without_wrecking_the_ellipse():
    run = run_of("cma-es", 2, start_point=4, step_size=1e-6).add([0, 0])
    arrays = run.advance(1).arrays
    assert (arrays["mean"] < 4).all()
    assert arrays["covariance"].max() < 3
