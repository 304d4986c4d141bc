from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from evoscope.engine import Run
from evoscope.engine.core.parameters import Parameters
from evoscope.engine.runs.past import Cursor
from evoscope.engine.views.sammon import SammonMap


def draw(run, observer=None, genomes=None):
    moment = Cursor().moment(run.past())
    if genomes is not None:
        moment = replace(moment, arrays={"genomes": genomes, "costs": np.zeros(len(genomes))})
    picture = (observer or SammonMap(Parameters())).draw(moment)
    return picture, picture["layers"][0]


def textbook_stress(layout, true):
    drawn = pdist(layout.reshape(-1, 2))[true > 0]
    return ((true[true > 0] - drawn) ** 2 / true[true > 0]).sum() / true.sum()


def ga(bits=30, population=40, **settings):
    return Run(
        {"problem": {"name": "onemax", "bits": bits}, "algorithm": {"name": "ga", "population": population, **settings}}
    )


def test_duplicates_merge_and_show_their_count():
    picture, points = draw(ga(3), genomes=np.array([[0, 0, 0], [0, 0, 0], [1, 1, 1]], np.uint8))
    assert points["counts"].tolist() == [2, 1]
    assert pdist(points["xy"]) == pytest.approx([3], rel=1e-4)
    picture, points = draw(ga(3), genomes=np.ones((5, 3), np.uint8))
    assert (points["counts"].tolist(), points["xy"].tolist(), picture["stress"]) == ([5], [[0, 0]], 0)


def test_the_stress_is_sammons_and_is_a_minimum():
    run = ga().advance(12)
    picture, points = draw(run)
    true, layout = 30 * pdist(run.arrays["genomes"], "hamming"), points["xy"][points["point_of"]]
    assert picture["stress"] == pytest.approx(textbook_stress(layout, true))
    assert picture["stress"] <= 1.01 * minimize(textbook_stress, layout.ravel(), true, "L-BFGS-B").fun


@pytest.mark.parametrize("scale", [1, 1e-30])
def test_points_on_a_plane_keep_their_distances(scale):
    points = np.random.default_rng(0).uniform(-scale, scale, (50, 2))
    _, drawn = draw(Run({"problem": "sphere", "algorithm": "pso"}), genomes=points)
    assert pdist(drawn["xy"]) / scale == pytest.approx(pdist(points) / scale, abs=1e-3)


def test_the_map_holds_still_and_stays_good():
    run, observer = ga(replacement="steady-state").advance(150), SammonMap(Parameters())
    _, points = draw(run, observer)
    moves, excess = [], []
    for _ in range(60):
        before = points["xy"][points["point_of"]]
        picture, points = draw(run.advance(1), observer)
        moves.append(np.median(np.linalg.norm(points["xy"][points["point_of"]] - before, axis=1)) / before.std())
        excess.append(picture["stress"] / draw(run)[0]["stress"])
    assert np.mean(moves) < 0.15  # A flip or a quarter turn would move points by more than their spread.
    assert np.mean(excess) < 1.1


def test_a_large_population_is_sampled_and_says_so():
    run, observer = ga(population=1000), SammonMap(Parameters())
    (picture, first), (_, second) = draw(run, observer), draw(run.advance(1), observer)
    assert "sample of 300 from 1,000" in picture["note"]
    assert first["ids"].tolist() == second["ids"].tolist()
