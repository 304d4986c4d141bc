"""Crossovers and mutations of reals and tours, against worked children and their published distributions."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from evoscope.engine.core.context import Context
from evoscope.engine.operators import mutation, real_crossover, tour_crossover
from evoscope.engine.problems.functions import Sphere
from evoscope.engine.problems.tsp import TravellingSalesman

from support.operators import bound

UNLIKELY = 1e-3
WALL = 5.12
BLENDS = [
    real_crossover.Arithmetic,
    real_crossover.Blend,
    real_crossover.SimulatedBinary,
    real_crossover.ModifiedSimple,
]
OX, PMX = tour_crossover.Order(), tour_crossover.PartiallyMatched()
CX, EX = tour_crossover.Cycle(), tour_crossover.EdgeRecombination()


def crossed(cross, mother, father):
    daughter, son = mother.copy(), father.copy()
    cross(mother, father, daughter, son)
    return daughter, son


def real_children(operator, mother, father, count=4000):
    cross = bound(operator, Sphere(dimensions=len(mother)))
    pairs = [crossed(cross, np.array(mother, float), np.array(father, float)) for _ in range(count)]
    return np.array(pairs).swapaxes(0, 1)


def mutants(operator, problem, genome, rate, count=4000):
    mutate, copies = bound(operator, problem), np.tile(genome, (count, 1))
    for copy in copies:
        mutate(copy, rate)
    return copies


def tour(text):
    return np.array([int(city) - 1 for city in text], np.int32)


def edges(cities):
    return {frozenset(pair) for pair in zip(cities, np.roll(cities, 1), strict=True)}


def by_stretch(operator, mother, father):
    """The children for each stretch, whose first and last places count from 1."""
    context, found = Context(TravellingSalesman(cities=len(mother)), 0, trace_capacity=100), {}
    cross = operator.bind(context, 2)
    for _ in range(1000):
        context.trace.used = 0
        children = crossed(cross, tour(mother), tour(father))
        _, _, start, _, end = context.trace.buffer[: context.trace.used]
        found[start + 1, end] = tuple("".join(map(str, child + 1)) for child in children)
    assert set(found) == set(combinations(range(1, len(mother) + 1), 2))
    return found


def test_pmx_gives_the_worked_children():
    assert by_stretch(PMX, "12345", "53412")[2, 3] == ("13425", "52314")
    assert by_stretch(PMX, "123456789", "452187693")[4, 7] == ("423187659", "182456793")


def test_pmx_follows_the_mapping_for_every_stretch():
    mother, father = "38217465", "57138246"
    for (first, last), (daughter, _) in by_stretch(PMX, mother, father).items():
        stretch = slice(int(first) - 1, int(last))
        mapping, expected = dict(zip(father[stretch], mother[stretch], strict=True)), list(mother)
        expected[stretch] = father[stretch]
        for place in (*range(stretch.start), *range(stretch.stop, len(mother))):
            while expected[place] in mapping:
                expected[place] = mapping[expected[place]]
        assert daughter == "".join(expected)


def test_ox_gives_the_worked_children():
    assert by_stretch(OX, "123456789", "452187693")[4, 7] == ("218456793", "345187692")


def test_cx_exchanges_every_second_cycle():
    children = crossed(bound(CX, TravellingSalesman(cities=9)), tour("123456789"), tour("937826514"))
    np.testing.assert_array_equal(children, [tour("137426589"), tour("923856714")])


def test_edge_recombination_goes_to_the_neighbour_with_the_fewest_left():
    cross, rng = bound(EX, TravellingSalesman(cities=12)), np.random.default_rng(0)
    for _ in range(200):
        mother, father = (rng.permutation(12).astype(np.int32) for _ in range(2))
        known = edges(mother) | edges(father)
        for child, parent in zip(crossed(cross, mother, father), (mother, father), strict=True):
            assert child[0] == parent[0]
            for j in range(11):
                left = set(child[j + 1 :])
                options = {c: sum({c, d} in known for d in left) for c in left if {child[j], c} in known}
                assert not options or options[child[j + 1]] == min(options.values())


@pytest.mark.parametrize("operator", [OX, PMX, CX, EX], ids=lambda operator: operator.name)
@pytest.mark.parametrize("cities", [4, 5, 31])
def test_children_are_tours_and_clones_breed_true(operator, cities):
    problem, rng = TravellingSalesman(cities=cities), np.random.default_rng(0)
    cross = bound(operator, problem)
    for _ in range(200):
        mother, father = (rng.permutation(cities).astype(np.int32) for _ in range(2))
        assert problem.representation().is_valid(np.array(crossed(cross, mother, father)))
        assert all(edges(child) == edges(mother) for child in crossed(cross, mother, mother.copy()))


def correlation(operator, problem):
    """Between the mean length of two random parents and that of their two children."""
    cities = problem.representation().length
    cross, parents = bound(operator, problem), np.random.default_rng(0).random((10_000, 2, cities)).argsort()
    parents = parents.astype(np.int32)
    children = np.array([crossed(cross, *pair) for pair in parents])
    means = [problem.score(pairs.reshape(-1, cities)).reshape(-1, 2).mean(1) for pairs in (parents, children)]
    return np.corrcoef(*means)[0, 1]


@pytest.mark.parametrize(("operator", "expected"), [(OX, 0.72), (PMX, 0.69), (CX, 0.66), (EX, 0.78)])
def test_children_resemble_their_parents_as_much_as_they_should(operator, expected):
    assert correlation(operator, TravellingSalesman(cities=30)) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("operator", "outcomes"),
    [
        (mutation.Inversion(), "2134 3214 4321 1324 1432 1243"),
        (mutation.Swap(), "2134 3214 4231 1324 1432 1243"),
        (mutation.Insertion(), "2134 2134 1324 1324 1243 1243 2314 3124 2341 4123 1342 1423"),
    ],
)
def test_tour_mutations_are_even_over_their_moves(operator, outcomes):
    copies = mutants(operator, TravellingSalesman(cities=4), tour("1234"), 0.5)
    found, moves = Counter("".join(map(str, copy + 1)) for copy in copies), outcomes.split()
    expected = {text: 2000 * count / len(moves) for text, count in Counter(moves).items()} | {"1234": 2000}
    assert found.keys() == expected.keys()
    assert stats.chisquare([found[text] for text in expected], list(expected.values())).pvalue > UNLIKELY


def test_arithmetic_children_lie_evenly_on_the_line():
    daughters, sons = real_children(real_crossover.Arithmetic(), [0, 1], [1, -3])
    np.testing.assert_allclose(daughters + sons, np.tile([1, -2], (4000, 1)), atol=1e-12)
    np.testing.assert_allclose(daughters[:, 1], 1 - 4 * daughters[:, 0], atol=1e-12)
    assert stats.kstest(daughters[:, 0], "uniform").pvalue > UNLIKELY


def test_blend_fills_the_widened_interval():
    daughters, sons = real_children(real_crossover.Blend(alpha=0.25), [0, 2], [2, 0])
    genes = np.hstack([daughters, sons])
    assert stats.kstest(genes.ravel(), stats.uniform(-0.5, 3).cdf).pvalue > UNLIKELY
    assert np.abs(np.corrcoef(genes.T) - np.eye(4)).max() < 0.06


@pytest.mark.parametrize("eta", [2, 15])
def test_sbx_keeps_the_mean_and_spreads_by_debs_law(eta):
    daughters, sons = real_children(real_crossover.SimulatedBinary(eta=eta), [0.01, 0.01], [-0.01, -0.01])
    np.testing.assert_allclose(daughters + sons, 0, atol=1e-15)
    spreads = daughters[daughters != 0.01] / 0.01

    def law(beta):
        return np.where(beta <= 1, 0.5 * beta ** (eta + 1), 1 - 0.5 / beta ** (eta + 1))

    assert stats.kstest(np.abs(spreads), law).pvalue > UNLIKELY
    assert stats.binomtest(len(spreads), daughters.size).pvalue > UNLIKELY
    assert stats.binomtest(int((spreads < 0).sum()), len(spreads)).pvalue > UNLIKELY


def test_msx_keeps_blends_and_exchanges():
    daughters, sons = real_children(real_crossover.ModifiedSimple(), [0] * 4, [1] * 4)
    np.testing.assert_allclose(daughters + sons, 1)
    assert (np.diff(daughters) >= 0).all()
    is_blended = (daughters > 0) & (daughters < 1)
    assert (is_blended.sum(1) == 1).all()
    assert stats.chisquare(is_blended.sum(0)).pvalue > UNLIKELY
    assert stats.kstest(daughters[is_blended], "uniform").pvalue > UNLIKELY


@pytest.mark.parametrize("operator", BLENDS)
def test_real_children_stay_in_the_box(operator):
    assert np.abs(real_children(operator(), [WALL, -WALL, WALL], [-WALL, WALL, WALL], 500)).max() <= WALL


def polynomial_law(share):
    return np.where(share < 0, 0.5 * (1 + share) ** 21, 1 - 0.5 * (1 - share) ** 21)


@pytest.mark.parametrize(
    ("operator", "law"),
    [
        (mutation.Polynomial(eta=20), polynomial_law),
        (mutation.Gaussian(sigma=0.05), stats.norm(0, 0.05).cdf),
        (mutation.Redraw(), stats.uniform(-0.5, 1).cdf),
    ],
)
def test_real_mutations_follow_their_laws_at_their_rate(operator, law):
    shares = mutants(operator, Sphere(dimensions=5), np.zeros(5), 0.3) / (2 * WALL)
    assert stats.kstest(shares[shares != 0], law).pvalue > UNLIKELY
    assert stats.chisquare((shares != 0).sum(0)).pvalue > UNLIKELY
    counts = np.bincount((shares != 0).sum(1), minlength=6)
    assert stats.chisquare(counts, 4000 * stats.binom(5, 0.3).pmf(range(6))).pvalue > UNLIKELY

    corner = np.array([WALL, -WALL])
    assert np.abs(mutants(operator, Sphere(), corner, 1.0, 200)).max() <= WALL
    assert (mutants(operator, Sphere(), corner, 0.0, 200) == corner).all()
