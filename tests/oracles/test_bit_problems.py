from math import comb

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from evoscope.engine import Run
from evoscope.engine.problems.counting import OneMax, RoyalRoad, XSquared
from evoscope.engine.problems.nk import NK


def genomes(*texts):
    return np.array([[int(bit) for bit in text] for text in texts], np.uint8)


def test_worked_values():
    assert XSquared().score(genomes("01101", "11000", "01000", "10011")).tolist() == [169, 576, 64, 361]
    assert OneMax(bits=5).score(genomes("01101", "00000")).tolist() == [3, 0]
    road = RoyalRoad(block_count=2, block_bits=3)
    assert road.score(genomes("111111", "111011", "011110")).tolist() == [6, 3, 0]
    assert road.blocks() == ["111***", "***111"]
    assert OneMax(bits=10_000).score(np.ones((1, 10_000), np.uint8)) == 10_000


@pytest.mark.parametrize("neighbours", ["adjacent", "random"])
@pytest.mark.parametrize("k", [0, 1, 3, 9])
def test_nk_has_interactions_of_exactly_k_plus_one_bits(k, neighbours):
    """The Walsh coefficients of the whole space show which bits interact."""
    everything = ((np.arange(1024)[:, None] >> np.arange(10)) & 1).astype(np.uint8)
    values = NK(bits=10, k=k, neighbours=neighbours).score(everything)
    walsh = (-1.0) ** (everything.astype(int) @ everything.T) @ values
    linked = everything[np.abs(walsh) > 1e-9]
    assert 0 <= values.min() < values.max() < 1
    assert linked.sum(axis=1).max() == k + 1
    if neighbours == "adjacent" and 0 < k < 9:
        windows = {tuple(np.roll(np.arange(10) <= k, start)) for start in range(10)}
        assert {tuple(bits) for bits in linked if bits.sum() == k + 1} == windows


@pytest.mark.parametrize("neighbours", ["adjacent", "random"])
@pytest.mark.parametrize("k", [8, 32, 95])
def test_nk_neighbours_correlate_as_theory_says(k, neighbours):
    rng = np.random.default_rng(0)
    here = rng.integers(2, size=(20_000, 96), dtype=np.uint8)
    there = here ^ np.eye(96, dtype=np.uint8)[rng.integers(96, size=20_000)]
    problem = NK(k=k, neighbours=neighbours)
    theory = sum(comb(k + 1, p) * (1 - 2 * p / 96) for p in range(1, k + 2)) / (2 ** (k + 1) - 1)
    assert np.corrcoef(problem.score(here), problem.score(there))[0, 1] == pytest.approx(theory, abs=0.025)


@pytest.mark.parametrize("step", [0, 1, 7])
def test_the_history_describes_the_population(step):
    run = Run({"problem": {"name": "onemax", "bits": 37}, "algorithm": {"name": "ga", "population": 21}}).advance(step)
    ones, diversity = run.arrays["genomes"].sum(axis=1), pdist(run.arrays["genomes"], "hamming").mean()
    expected = [step, 21 + 20 * step, run.best, ones.max(), ones.mean(), ones.std(), diversity]
    assert run.past().history()[-1, :7] == pytest.approx(expected)
