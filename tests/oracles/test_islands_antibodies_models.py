"""The island GA, the immune GA and estimation of distribution, against worked examples and plain numpy."""

import numpy as np
import pytest
from scipy import stats

from evoscope.engine import Refusal, Run, Spec
from evoscope.engine.algorithms.immune_ga import ImmuneGeneticAlgorithm
from evoscope.engine.operators.migration import NEWCOMER, FairCompetition, Ring
from evoscope.engine.problems.functions import Sphere
from evoscope.engine.runs.ancestry import ancestry
from evoscope.engine.runs.catalogue import card_spec
from evoscope.engine.runs.explain import explain

from support.operators import bound

UNLIKELY = 1e-3
KINDS = [{"name": "nk", "bits": 20, "k": 3}, {"name": "rastrigin", "dimensions": 10}, {"name": "tsp", "cities": 20}]
on_every_kind = pytest.mark.parametrize("problem", KINDS, ids=["bits", "reals", "tours"])


def started(problem, name, seed=1, **settings):
    return Run({"problem": problem, "algorithm": {"name": name, **settings}, "seed": seed, "stop": {}})


def migrated(operator, costs, borders):
    """Each genome is its cost, so that it shows whether the two stay together."""
    costs = np.array(costs, float)
    genomes, origins, thresholds = costs[:, None].copy(), np.zeros(len(costs), np.uint8), np.zeros(len(borders) - 1)
    bound(operator, Sphere(dimensions=1), len(costs))(genomes, costs, np.array(borders), origins, thresholds)
    np.testing.assert_array_equal(np.where(origins == NEWCOMER, genomes[:, 0] ** 2, genomes[:, 0]), costs)
    return np.where(origins == NEWCOMER, -1, costs).tolist(), origins.tolist(), thresholds[1:].tolist()


def test_the_best_go_one_island_round_the_ring():
    costs, origins, _ = migrated(Ring(migrants=1), [3, 1, 2, 5, 6, 4, 9, 7], [0, 3, 6, 8])
    assert (costs, origins) == ([7, 1, 2, 5, 1, 4, 4, 7], [3, 0, 0, 0, 1, 0, 2, 0])
    assert migrated(Ring(migrants=99), [3, 1, 2, 5, 6, 4, 9, 7], [0, 3, 6, 8])[0] == costs


def test_the_good_rise_to_the_highest_level_that_admits_them():
    before = [1, 15, 20, 30, 8, 18, 19, 9, 2, 3, 7, 8.5]
    costs, origins, _ = migrated(FairCompetition(thresholds="20 10"), before, [0, 4, 8, 12])
    assert costs == [-1, -1, 20, 30, -1, 18, 19, 15, 2, 3, 7, 1]  # 8 rose, and gave way to 1; 9 found no room.
    assert origins == [NEWCOMER, NEWCOMER, 0, 0, NEWCOMER, 0, 0, 1, 0, 0, 0, 1]


def test_adaptive_thresholds_run_from_the_lowest_levels_mean_to_near_the_best():
    *_, thresholds = migrated(FairCompetition(), [40, 60, 30, 30, 20, 20, 6, 14], [0, 2, 4, 6, 8])
    assert thresholds == [50, 30, 10]


def test_typed_thresholds_are_in_the_problems_own_sign():
    run = started("onemax", "island-ga", islands=3, interval=1, migration={"name": "hfc", "thresholds": [55, 70]})
    for _ in range(30):
        arrays = run.advance(1).arrays
        values, stayed = -arrays["costs"], arrays["origins"] != NEWCOMER
        assert (values[:33][stayed[:33]] <= 55).all()
        assert (values[33:67][stayed[33:67]] <= 70).all()
    assert run.best > 70


@on_every_kind
@pytest.mark.parametrize("migration", ["ring", "hfc"])
def test_islands_keep_true_values_and_true_family_trees(problem, migration):
    run = started(problem, "island-ga", population=23, islands=3, interval=2, migration=migration, mutation_rate=0)
    run.change(crossover_rate=0).advance(4)
    arrays, past, solved = run.arrays, run.past(), run.spec.problem
    np.testing.assert_array_equal(solved.sign * solved.score(arrays["genomes"]), arrays["costs"])
    for place in range(23):
        tree = ancestry(past, 4, place + 1, 1)
        assert all(parent["genes"] == tree["genes"] for parent in tree["parents"])
        assert (tree["origin"] == "drawn at random in step 4") == (arrays["origins"][place] == NEWCOMER)
    assert all(note["places"] for note in explain(past, 4)["notes"])


def test_each_island_has_its_own_size_and_rates_and_keeps_to_itself():
    settings = {"shares": "3, 2, 1", "crossover_rates": [0, 0, 0], "mutation_rates": "0 0.5 0", "interval": 99}
    run = started("onemax", "island-ga", population=60, **settings)
    before, after = (
        [{row.tobytes() for row in part} for part in np.split(arrays["genomes"], [30, 50])]
        for arrays in (run.arrays, run.advance(3).arrays)
    )
    assert [new <= old for old, new in zip(before, after, strict=True)] == [True, False, True]
    assert run.evaluations == 60 + 3 * 57


def alleles_of(run):
    genomes, kind = run.arrays["genomes"], run.spec.problem.representation().kind
    if kind == "reals":
        return np.minimum((genomes + 5.12) / 10.24 * 32, 31).astype(int)
    if kind == "tours":
        pairs = 2 ** np.roll(genomes, 1, axis=1) + 2 ** np.roll(genomes, -1, axis=1)
        return np.take_along_axis(pairs, genomes.argsort(), axis=1)
    return genomes


def entropy(alleles):
    return np.mean([stats.entropy(np.unique(gene, return_counts=True)[1], base=2) for gene in alleles.T])


@on_every_kind
@pytest.mark.parametrize("affinity", [True, False])
def test_concentrations_and_memory_follow_shannons_entropy(problem, affinity):
    run = started(problem, "immune-ga", population=12, memory_cells=3, threshold=0.82, affinity=affinity).advance(6)
    alleles, arrays = alleles_of(run), run.arrays
    affinities = np.array([[1 / (1 + entropy(np.array([v, w]))) for w in alleles] for v in alleles])
    alike = affinities >= (0.82 if affinity else 1)
    np.testing.assert_allclose(arrays["concentrations"], alike.mean(1))
    assert arrays["entropy"] == pytest.approx(entropy(alleles))

    order, cells = arrays["costs"].argsort(kind="stable"), []
    for v in order:
        cells += [] if alike[v, cells].any() else [v]
    cells = [*cells, *(v for v in order if v not in cells)][:3]
    assert np.flatnonzero(arrays["is_memory"]).tolist() == sorted(cells)
    np.testing.assert_array_equal(run.advance(1).arrays["genomes"][cells], arrays["genomes"][cells])


@pytest.mark.parametrize("suppression", [True, False])
def test_the_wheel_is_fitness_over_concentration(suppression):
    run = started({"name": "onemax", "bits": 5}, "immune-ga", population=30, pressure=2, suppression=suppression)
    costs, concentrations = run.arrays["costs"], run.arrays["concentrations"]
    notes = explain(run.advance(1).past(), 1)["notes"]
    slices = next(note["values"]["slices"] for note in notes if "slices" in note["values"])
    fitness = (costs[:, None] <= costs).mean(1) ** 2
    np.testing.assert_allclose(slices, fitness / concentrations if suppression else fitness)


def test_without_memory_everybody_is_replaced():
    run = started("onemax", "immune-ga", population=20, memory_cells=0).advance(3)
    assert (run.evaluations, run.arrays["is_memory"].sum()) == (80, 0)


def test_the_immune_ga_stays_more_varied_than_its_rival():
    card = next(card for card in ImmuneGeneticAlgorithm.cards if card.rival)
    specs = card_spec(ImmuneGeneticAlgorithm, card), Spec.parse(card.rival).dump()
    assert all(specs[0][key] == specs[1][key] for key in ("problem", "stop"))
    diversities = [[Run(s | {"seed": seed}).advance().past().history()[-1, 6] for seed in range(11)] for s in specs]
    assert stats.mannwhitneyu(*diversities, alternative="greater").pvalue < UNLIKELY


@pytest.mark.parametrize(("variant", "selected", "rate"), [("umda", 30, 1), ("pbil", 1, 0.1)])
@pytest.mark.parametrize("margins", [True, False])
def test_probabilities_learn_from_the_best(variant, selected, rate, margins):
    run = started(KINDS[0], "eda", variant=variant, margins=margins)
    chances, surplus, variance = np.full(20, 0.5), 0, 0
    for _ in range(40):
        best = run.arrays["genomes"][run.arrays["costs"].argsort(kind="stable")[:selected]]
        chances = np.clip(chances + rate * (best.mean(0) - chances), margins / 20, 1 - margins / 20)
        np.testing.assert_allclose(run.advance(1).arrays["probabilities"], chances, atol=1e-12)
        surplus += run.arrays["genomes"].sum(0) - 100 * chances
        variance += 100 * chances * (1 - chances)
    assert stats.chi2(20).sf((surplus**2 / variance).sum()) > UNLIKELY


@pytest.mark.parametrize(
    ("algorithm", "words"),
    [
        ({"name": "island-ga", "population": 7, "islands": 4}, "every island needs 2"),
        ({"name": "island-ga", "elite": 20}, "smallest island, 20"),
        ({"name": "island-ga", "islands": 3, "shares": "1 2"}, "3 islands need 3 numbers, not 2"),
        ({"name": "island-ga", "shares": "0 0"}, "shares: each must"),
        ({"name": "island-ga", "mutation_rates": "0.1 2"}, "between 0 and 1"),
        ({"name": "island-ga", "mutation_rates": "0.1 nan"}, "mutation_rates: 'nan' is not a number"),
        ({"name": "island-ga", "migration": {"name": "hfc", "thresholds": "1 2"}}, "5 levels need 4"),
        ({"name": "island-ga", "migration": {"name": "hfc", "thresholds": "4 3 2 1"}}, "at least as good"),
        ({"name": "immune-ga", "memory_cells": 100}, "less than the population"),
        ({"name": "immune-ga", "population": 2000}, "at most 1,414"),
        ({"name": "eda", "selected": 101}, "at most the population"),
    ],
)
def test_what_does_not_fit_is_refused(algorithm, words):
    with pytest.raises(Refusal, match=words):
        Spec.parse({"problem": "onemax", "algorithm": algorithm})
