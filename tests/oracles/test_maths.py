"""The engine's own elementary functions against libm, and its generator against scipy's distributions."""

import math

import numpy as np
import pytest
from scipy import stats

from evoscope.engine.core import maths
from evoscope.engine.core.random import Rng, counter_for, fill_normals, normal
from evoscope.engine.core.structs import launch
from evoscope.engine.core.vectors import cholesky

SHARES = np.random.default_rng(0).uniform(-1, 1, 2000)


@pytest.mark.parametrize(
    ("ours", "theirs", "inputs", "relative", "absolute"),
    [
        (maths.exp, math.exp, [*700 * SHARES, *SHARES], 1e-15, 0),
        (maths.log, math.log, [*10 ** (300 * SHARES), *1 + SHARES / 2, *1 + 1e-9 * SHARES], 1e-15, 0),
        (maths.sin_turns, lambda t: math.sin(math.tau * math.remainder(t, 1)), [*SHARES, *1e9 * SHARES], 0, 2e-15),
        (maths.cos_turns, lambda t: math.cos(math.tau * math.remainder(t, 1)), [*SHARES, *1e9 * SHARES], 0, 2e-15),
        (maths.sin_pi_squared, lambda x: math.sin(math.pi * math.remainder(x, 1)) ** 2, 9 * SHARES**9, 4e-15, 0),
    ],
)
def test_functions_agree_with_libm(ours, theirs, inputs, relative, absolute):
    np.testing.assert_allclose([launch(ours, x) for x in inputs], [theirs(x) for x in inputs], relative, absolute)


def test_powers_agree_with_libm():
    pairs = list(zip(10 ** (6 * SHARES), 5 * SHARES[::-1], strict=True))
    np.testing.assert_allclose([launch(maths.power, *pair) for pair in pairs], [a**b for a, b in pairs], 1e-13)


def test_exp_overflows_and_vanishes_as_it_should():
    ends = [launch(maths.exp, x) for x in (0.0, 710.0, math.inf, -746.0, -math.inf, -745.0, math.nan)]
    np.testing.assert_array_equal(ends, [1, math.inf, math.inf, 0, 0, 5e-324, math.nan])


def test_normals_are_normal_and_independent():
    rng, block = Rng(counter=counter_for(1)), np.full(400_001, np.nan)
    launch(fill_normals, rng, block)
    assert stats.kstest(block, "norm").pvalue > 0.01
    assert stats.kstest([launch(normal, rng) for _ in range(5000)], "norm").pvalue > 0.01
    assert stats.binomtest(int((abs(block) > 3.5).sum()), len(block), 2 * stats.norm.sf(3.5)).pvalue > 0.01
    twins = block[:-1].reshape(2, -1)  # Each pair comes from one draw.
    assert stats.pearsonr(*twins).pvalue > 0.01
    assert stats.pearsonr(*twins**2).pvalue > 0.01


@pytest.mark.parametrize("size", [1, 2, 9, 30])
def test_cholesky_agrees_with_lapack(size):
    matrix, upper = np.cov(np.random.default_rng(0).normal(size=(size, 99))).reshape(size, size), np.ones((size, size))
    assert launch(cholesky, upper, matrix)
    np.testing.assert_allclose(upper, np.linalg.cholesky(matrix).T, atol=1e-13)
    assert not launch(cholesky, np.ones((size + 1, size + 1)), np.ones((size + 1, size + 1)))
