import numpy as np
import pytest
from scipy import stats

from evoscope.engine.core import random
from evoscope.engine.core.structs import launch


def test_the_generator_gives_splitmix64s_published_output():
    words = np.zeros(5, np.uint64)
    launch(random.fill_words, random.Rng(counter=1234567), words)
    published = [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]
    assert words.tolist() == published
    rng = random.Rng(counter=1234567)
    assert [launch(random.draw, rng) for _ in published] == published


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_neighbouring_seeds_give_unrelated_uniform_streams(seed):
    draws = np.empty((4, 20_000))
    for offset in (0, 1):
        launch(random.fill_uniforms, random.Rng(counter=random.counter_for(seed + offset)), *draws[2 * offset :][:2])
    assert np.abs(np.corrcoef(draws) - np.eye(4)).max() < 4 / np.sqrt(20_000)
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 1e-3
