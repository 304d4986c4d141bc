"""Random search, hill climbing, annealing and tabu search, against theory and plain Python."""

import math

import numpy as np
import pytest
from scipy import stats

from evoscope.engine import Refusal, Run, Spec
from evoscope.engine.operators.attributes import FORBIDDEN, FREE
from evoscope.engine.operators.walk_moves import AnyScale, Shake
from evoscope.engine.operators.walking import ACCEPTED, PLACED, REFUSED, WORSENED
from evoscope.engine.problems.functions import Sphere
from evoscope.engine.runs.explain import explain

from support.operators import bound

UNLIKELY = 1e-3
KINDS = [{"name": "nk", "bits": 12, "k": 3}, {"name": "rastrigin", "dimensions": 3}, {"name": "tsp", "cities": 9}]
on_every_kind = pytest.mark.parametrize("problem", KINDS, ids=["bits", "reals", "tours"])


def started(problem, name, seed=1, **settings):
    return Run({"problem": problem, "algorithm": {"name": name, **settings}, "seed": seed, "stop": {}})


def steps_of(run, count):
    """The arrays before and after each step."""
    for _ in range(count):
        yield run.arrays, run.advance(1).arrays


def moves_of(run, count):
    """The cost before each move, the cost that it tried, and its verdict."""
    for before, after in steps_of(run, count):
        tried, verdict = (after[name][after["newest"]] for name in ("tried_costs", "verdicts"))
        assert after["costs"][0] == (before["costs"][0] if verdict == REFUSED else tried)
        yield before["costs"][0], tried, verdict


def column(run, name):
    return run.past().history()[:, 2 + run.spec.algorithm.columns.index(name)]


def test_random_search_learns_nothing():
    run = started({"name": "onemax", "bits": 4}, "random-search", population=50)
    ones = np.concatenate([-after["costs"] for _, after in steps_of(run, 80)]).astype(int)
    assert stats.chisquare(np.bincount(ones), 4000 * stats.binom(4, 0.5).pmf(range(5))).pvalue > UNLIKELY
    assert run.evaluations == 81 * 50


@on_every_kind
@pytest.mark.parametrize("name", ["hill-climber", "annealing"])
def test_the_size_of_a_step_does_not_change_the_path(problem, name):
    singly, in_bulk = (started(problem, name, moves_per_step=size).advance(300 // size) for size in (1, 60))
    assert singly.evaluations == in_bulk.evaluations == 301
    for array in ("genomes", "tried", "verdicts", "best_genome", "counter"):
        np.testing.assert_array_equal(singly.arrays[array], in_bulk.arrays[array])


@pytest.mark.parametrize("sideways", [True, False])
def test_a_climber_takes_equal_moves_only_if_it_may(sideways):
    run = started({"name": "royal-road", "block_bits": 2}, "hill-climber", moves_per_step=1, sideways=sideways)
    for old, new, verdict in moves_of(run, 300):
        assert verdict == (ACCEPTED if new < old or (sideways and new == old) else REFUSED)


def test_a_climber_needs_the_coupon_collectors_time_on_onemax():
    bits, specs = 30, {"problem": {"name": "onemax", "bits": 30}, "stop": {"target": 30}}
    algorithm = {"name": "hill-climber", "moves_per_step": 1}
    times = [Run(specs | {"algorithm": algorithm, "seed": seed}).advance().step for seed in range(300)]
    expected = sum(stats.binom(bits, 0.5).pmf(z) * sum(bits / k for k in range(1, z + 1)) for z in range(bits + 1))
    assert stats.ttest_1samp(times, expected).pvalue > UNLIKELY


def test_a_climber_starts_again_when_its_patience_ends():
    failures = restarts = 0
    for old, new, verdict in moves_of(started(KINDS[0], "hill-climber", moves_per_step=1, patience=7), 300):
        assert (verdict == PLACED) == (failures == 7)
        failures, restarts = 0 if new < old or verdict == PLACED else failures + 1, restarts + (verdict == PLACED)
    assert restarts > 5


@on_every_kind
@pytest.mark.parametrize("temperature", [0, -0.0, 1e-300])
def test_frozen_annealing_accepts_better_moves_and_refuses_worse(problem, temperature):
    run = started(problem, "annealing", temperature=temperature, moves_per_step=1)
    moves = list(moves_of(run, 200))
    assert all(verdict == (ACCEPTED if new <= old else REFUSED) for old, new, verdict in moves)
    assert {verdict for *_, verdict in moves} == {ACCEPTED, REFUSED}
    assert explain(run.past(), 200)["notes"]


@pytest.mark.parametrize("temperature", [0.5, 1, 4])
def test_a_constant_temperature_gives_boltzmanns_distribution(temperature):
    settings = {"temperature": temperature, "cooling": "constant", "moves_per_step": 201}
    ones = column(started({"name": "onemax", "bits": 20}, "annealing", **settings).advance(1000), "current")[1:]
    assert stats.binomtest(int(ones.sum()), 20 * 1000, 1 / (1 + math.exp(-1 / temperature))).pvalue > UNLIKELY


@pytest.mark.parametrize(
    ("cooling", "law"),
    [
        ({"name": "geometric", "factor": 0.8}, lambda k: 0.8**k),
        ({"name": "linear", "stages": 10}, lambda k: np.maximum(1 - k / 10, 0)),
        ("logarithmic", lambda k: 1 / np.log2(2 + k)),
        ("constant", lambda k: 1 + 0 * k),
    ],
)
def test_cooling_follows_its_schedule(cooling, law):
    run = started("onemax", "annealing", temperature=5, cooling=cooling, stage_moves=6, moves_per_step=2).advance(60)
    np.testing.assert_allclose(column(run, "temperature"), 5 * law(np.arange(61) // 3), rtol=1e-12)


def test_the_automatic_temperature_is_the_mean_of_the_first_losses():
    run = started("tsp", "annealing", cooling="constant", moves_per_step=1)
    losses = [new - old for old, new, _ in moves_of(run, 200) if new > old]
    assert column(run, "temperature")[-1] == pytest.approx(np.mean(losses[:30]))


def test_real_moves_favour_no_direction_and_no_variable():
    shifts = {}
    for operator in (AnyScale(), Shake(sigma=0.01)):
        move, shifts[operator.name] = bound(operator, Sphere(dimensions=3)), np.zeros((6000, 3))
        for point in shifts[operator.name]:
            move(point)
    assert stats.kstest(shifts["gaussian"].ravel(), stats.norm(0, 0.1024).cdf).pvalue > UNLIKELY
    made = shifts["any-scale"]
    assert stats.chisquare([*(made > 0).sum(0), *(made < 0).sum(0)]).pvalue > UNLIKELY
    assert set(range(-8, 1)) <= set(np.floor(np.log10(np.abs(made[made != 0]))))


def gains(before, after):
    if before.dtype == np.int32:
        old, new = ({frozenset(e) for e in zip(t, np.roll(t, 1), strict=True)} for t in (before, after))
        return new - old
    gene = np.abs(after.astype(float) - before).argmax()
    return {(gene, after[gene] > before[gene])} if after[gene] != before[gene] else set()


@on_every_kind
@pytest.mark.parametrize(("tenure", "aspiration"), [(0, True), (3, True), (3, False), (30, False)])
def test_tabu_search_chooses_as_plain_python_does(problem, tenure, aspiration):
    run, free_at = started(problem, "tabu", neighbours=12, tenure=tenure, aspiration=aspiration), {}
    for step, (before, after) in enumerate(steps_of(run, 120)):
        here, options = before["genomes"][0], []
        for i, (neighbour, cost) in enumerate(zip(after["neighbours"], after["neighbour_costs"], strict=True)):
            is_tabu = any(free_at.get(gain, 0) > step for gain in gains(here, neighbour))
            is_tabu &= not (aspiration and cost < before["best_cost"])
            options.append((not gains(here, neighbour), is_tabu, cost, i))
        chosen = after["neighbours"][min(options)[-1]]
        np.testing.assert_array_equal(after["genomes"][0], chosen)
        free_at |= {back: step + 1 + tenure for back in gains(chosen, here) if free_at.get(back, 0) <= step + 1}


def test_tabu_search_goes_on_when_every_move_is_forbidden():
    run = started({"name": "x-squared", "bits": 3}, "tabu", tenure=100, aspiration=False)
    lowest, cornered = run.arrays["costs"][0], []
    for before, after in steps_of(run, 30):
        lowest = min(lowest, after["neighbour_costs"].min())
        assert after["best_cost"] == lowest
        assert (before["genomes"] != after["genomes"]).sum() == 1
        if (after["standings"] == FORBIDDEN).all():
            cornered.append(int(after["step"]))
            assert after["costs"][0] == after["neighbour_costs"].min()
    assert len(cornered) > 20
    assert "cornered" in {note["line"] for note in explain(run.past(), cornered[0])["notes"]}


def test_tabu_search_leaves_a_peak_and_may_not_return():
    run = started({"name": "onemax", "bits": 8}, "tabu", neighbours=100, tenure=3).add("1" * 8)
    for ones, (_, after) in zip((7, 6, 5, 4, 5), steps_of(run, 5), strict=True):
        assert after["costs"][0] == -ones
        assert after["verdicts"][after["newest"]] == (WORSENED if after["step"] < 5 else ACCEPTED)
        assert FREE in after["standings"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"problem": {"name": "sphere", "comparisons_only": True}, "algorithm": "annealing"}, "needs values"),
        ({"problem": "tsp", "algorithm": {"name": "tabu", "move": "flip"}}, "works on bits"),
        ({"problem": "tsp", "algorithm": "hill-climber", "stop": {"diversity": 0.1}}, "no population"),
        ({"problem": {"name": "onemax", "bits": 10_000}, "algorithm": {"name": "tabu", "neighbours": 999}}, "800"),
    ],
)
def test_what_does_not_fit_is_refused(spec, words):
    with pytest.raises(Refusal, match=words):
        Spec.parse(spec)


@pytest.mark.parametrize("name", ["hill-climber", "annealing", "tabu", "island-ga", "immune-ga"])
@pytest.mark.parametrize(
    ("expression", "bounds", "direction", "best", "tolerance"),
    [
        ("(x1 - 3e-7)^2", [[-1e-6, 1e-6]], "min", 0, 1e-20),
        ("(x1 - 3e5)^2 + x2^2", [[-1e6, 1e6]] * 2, "min", 0, 1e4),
        ("1e-9 * ((x1 - 1)^2 + x2^2)", [[-5, 5]] * 2, "min", 0, 1e-15),
        ("1e9 - 1e9 * ((x1 - 1)^2 + x2^2)", [[-5, 5]] * 2, "max", 1e9, 1e3),
        ("(x1 - 1)^2 + (x2 - 1)^2", [[2, 2], [-5, 5]], "min", 1, 1e-6),
        ("x1 + x2", [[2, 2], [3, 3]], "min", 5, 0),
        ("x1 + x2", [[2, 3], [2, 3]], "min", 4, 1e-6),
        ("sqrt(x1 - 4) + sqrt(x2 - 4)", [[-5, 5]] * 2, "min", 0, 0.05),
        ("3 * abs(x1 - x2) + abs(x1 + x2 - 2)", [[-5, 5]] * 2, "min", 0, 0.01),
        ("exp(x1^2) + x2^2", [[-20, 20]] * 2, "min", 1, 1e-4),
    ],
)
def test_the_defaults_suit_any_scale(name, expression, bounds, direction, best, tolerance):
    problem = {"name": "formula", "expression": expression, "bounds": bounds, "direction": direction}
    run = Run({"problem": problem, "algorithm": name}).advance()
    assert 0 <= run.spec.problem.sign * (run.best - best) <= tolerance
