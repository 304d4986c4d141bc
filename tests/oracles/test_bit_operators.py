"""Selection, crossover and mutation against their textbook distributions."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evoscope.engine import Run
from evoscope.engine.core.arrays import rank
from evoscope.engine.core.context import Context
from evoscope.engine.core.structs import launch
from evoscope.engine.core.trace import read_notes
from evoscope.engine.operators.crossover import KPoint, Uniform
from evoscope.engine.operators.mutation import BitFlip
from evoscope.engine.operators.selection import LinearRank, Roulette, StochasticUniversal, Tournament
from evoscope.engine.problems.counting import OneMax
from evoscope.engine.problems.functions import Sphere

from support.operators import bound

DRAWS = 40_000
PROBLEMS = {"max": OneMax(), "min": Sphere()}


def choose(selection, direction, values, count=DRAWS):
    """How often each is chosen, and the first note that was written."""
    problem, parents = PROBLEMS[direction], np.zeros(count, np.int64)
    context = Context(problem, 0, trace_capacity=1000)
    selection.bind(context, len(values))(np.nan_to_num(problem.sign * np.array(values, float), nan=np.inf), parents)
    return np.bincount(parents, minlength=len(values)), next(read_notes(context.trace))


def assert_follows(counts, shares):
    counts, shares = np.asarray(counts), np.array(shares) / sum(shares)
    assert not counts[shares == 0].any()
    assert (shares > 0).sum() == 1 or stats.chisquare(
        counts[shares > 0], shares[shares > 0] * counts.sum()
    ).pvalue > 1e-4


@pytest.mark.parametrize("wheel", [Roulette, StochasticUniversal])
@pytest.mark.parametrize(
    ("direction", "values", "scaling", "slices", "conversion"),
    [
        ("min", [1, 9], "none", [9, 1], "best + worst"),
        ("max", [-3, -1, 2], "none", [0, 2, 5], "lead over the worst"),
        ("min", [-3, -1, 2], "none", [5, 3, 0], "lead over the worst"),
        ("max", [0, 0, 0], "none", [1, 1, 1], "as wide as"),
        ("max", [7, 7, 7], "none", [7, 7, 7], "as wide as"),
        ("max", [7, 7, 7], "window", [1, 1, 1], "lead over the worst"),
        ("max", [100, 100, 101], "none", [100, 100, 101], "as wide as"),
        ("max", [100, 100, 101], "window", [0, 0, 1], "lead over the worst"),
        ("max", [169, 576, 64, 361], "none", [169, 576, 64, 361], "as wide as"),
        ("max", [0, np.nan, 0], "none", [1, 0, 1], "as wide as"),
        ("max", [np.nan, np.nan], "none", [1, 1], ""),
    ],
)
def test_a_wheel_has_these_slices_and_says_why(wheel, direction, values, scaling, slices, conversion):
    counts, note = choose(wheel(scaling=scaling), direction, values)
    assert note.values["slices"].tolist() == slices
    assert conversion in note.events[0].sentence
    assert_follows(counts, slices)


@given(st.lists(st.integers(1, 50), min_size=2, max_size=12), st.integers(1, 30))
def test_universal_sampling_is_never_a_whole_parent_from_the_expectation(values, count):
    counts, _ = choose(StochasticUniversal(), "max", values, count)
    assert np.abs(counts - count * np.array(values) / sum(values)).max() < 1


@pytest.mark.parametrize("size", [1, 2, 5])
def test_tournaments_follow_the_power_law_of_ranks(size):
    counts, _ = choose(Tournament(size=size), "max", [10, 20, 30, 40, 50])
    assert_follows(counts, [place**size - (place - 1) ** size for place in range(1, 6)])


def test_linear_rank_ignores_how_much_better():
    counts, _ = choose(LinearRank(bias=1.5), "min", [1e9, 1, 3, 2, 4])
    assert_follows(counts, [0.5, 1.5, 1, 1.25, 0.75])


@given(st.lists(st.sampled_from([0.0, 1.0, 2.5, -1.0, np.inf]), min_size=1, max_size=30), st.data())
def test_ranking_is_a_stable_sort(costs, data):
    order = np.zeros(data.draw(st.integers(0, len(costs))), np.int64)
    launch(rank, np.array(costs), order)
    assert order.tolist() == np.argsort(costs, kind="stable")[: len(order)].tolist()


def daughters(crossover, bits, count):
    cross, (mother, father) = bound(crossover, OneMax(bits=bits)), np.repeat([[0], [1]], bits, 1).astype(np.uint8)
    for _ in range(count):
        daughter, son = mother.copy(), father.copy()
        cross(mother, father, daughter, son)
        assert (daughter != son).all()
        yield daughter


@pytest.mark.parametrize("cuts", [1, 2, 3, 6])
def test_every_set_of_cuts_is_equally_likely(cuts):
    seen = Counter(tuple(np.flatnonzero(np.diff(child)) + 1) for child in daughters(KPoint(cuts=cuts), 7, 3000))
    assert set(seen) == set(combinations(range(1, 7), cuts))
    assert_follows(list(seen.values()), [1] * len(seen))


def test_uniform_crossover_exchanges_each_gene_at_p0():
    exchanged = np.array(list(daughters(Uniform(p0=0.2), 6, 4000)), int)
    binomial = [*stats.binom.pmf(range(4), 6, 0.2), stats.binom.sf(3, 6, 0.2)]
    assert_follows(np.bincount(exchanged.sum(axis=1).clip(max=4)), binomial)
    assert_follows(exchanged.sum(axis=0), [1] * 6)


@pytest.mark.parametrize("rate", [0.0, 1e-300, 0.01, 0.5, 1.0])
def test_skipping_ahead_flips_like_a_coin_for_each_bit(rate):
    flip, genomes = bound(BitFlip(), OneMax(bits=20)), np.zeros((5000, 20), np.uint8)
    for genome in genomes:
        flip(genome, rate)
    assert abs(genomes.mean() - rate) <= max(4 * np.sqrt(rate * (1 - rate) / genomes.size), 1e-300)
    if 0.001 < rate < 1:
        assert_follows(genomes.sum(axis=0), [1] * 20)
        assert genomes.sum(axis=1).var() == pytest.approx(20 * rate * (1 - rate), rel=0.15)


def test_one_elite_keeps_the_best_under_heavy_mutation():
    run = Run({"problem": "onemax", "algorithm": {"name": "ga", "mutation_rate": 0.5}}).advance(200)
    assert (np.diff(run.past().history()[:, 3]) >= 0).all()
    assert run.solution.sum() == run.best


def test_genitor_replaces_only_the_worst():
    run = Run({"problem": "nk", "algorithm": {"name": "ga", "population": 9, "replacement": "steady-state"}})
    for _ in range(40):
        before, after = run.arrays, run.advance(1).arrays
        changed = np.flatnonzero((before["genomes"] != after["genomes"]).any(axis=1))
        assert after["evaluations"] == before["evaluations"] + 1
        assert len(changed) <= 1
        assert (before["costs"][changed] == before["costs"].max()).all()
