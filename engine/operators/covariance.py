"""A normal distribution that learns. The rates are those of Hansen's tutorial on CMA-ES (2016)."""

import numpy as np

from evoscope.engine.core.arrays import Array, clip, copy, fill, scale
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.maths import log
from evoscope.engine.core.structs import State, Struct
from evoscope.engine.core.vectors import add_scaled, cholesky, dot
from evoscope.engine.operators.step_sizes import mirrored


class Distribution(State):
    """A sample is mean + sigma y, where y = z U, z is standard normal, and Uᵀ U is the covariance."""

    genomes: Array
    costs: Array
    mean: Array
    sigma: float
    covariance: Array  # Only its upper triangle counts.
    factor: Array
    path: Array
    sigma_path: Array
    path_weight: float  # The variance that chance alone would have given the sigma path by now.
    z: Array  # Of the generation so far, like `y` and `scores`.
    y: Array
    scores: Array
    size: int  # Of a generation.
    filled: int
    restarts: float
    record: float  # The best cost since the last restart, and how many generations it has stood.
    idle: float
    trail: Array  # The latest means, for the picture.


@kernel
def tune(cma: Struct, size: int) -> None:
    """Set the weights and the learning rates for a generation of this size."""
    n, weights, half = len(cma.low), cma.weights[:size], size // 2
    for i in range(size):
        weights[i] = log((size + 1) / (2 * (i + 1)))
    gain = loss = 0.0
    for i in range(size):
        gain, loss = gain + max(weights[i], 0.0), loss - min(weights[i], 0.0)
    better, worse = weights[:half], weights[half:]
    mass = cma.mass = gain * gain / dot(better, better)  # The effective number of parents.
    cma.c_sigma = (mass + 2) / (n + mass + 5)
    cma.damping = 1 + 2 * max(0.0, np.sqrt((mass - 1) / (n + 1)) - 1) + cma.c_sigma
    cma.c_path = (4 + mass / n) / (n + 4 + 2 * mass / n)
    c_one = cma.c_one = 2 / ((n + 1.3) * (n + 1.3) + mass)
    c_mu = cma.c_mu = min(1 - c_one, 2 * (0.25 + mass + 1 / mass - 2) / ((n + 2) * (n + 2) + mass))
    worse_mass = loss * loss / dot(worse, worse)
    negative = cma.active * min(1 + c_one / c_mu, 1 + 2 * worse_mass / (mass + 2), (1 - c_one - c_mu) / (n * c_mu))
    scale(better, 1 / gain, better)
    scale(worse, negative / loss, worse)
    cma.weight_sum, cma.tuned_for = 1 - negative, size


@kernel
def make_round(search: Distribution, sigma: float) -> None:
    """Forget the shape and the paths."""
    fill(search.covariance, 0.0)
    for j in range(len(search.mean)):
        search.covariance[j, j] = 1.0
    copy(search.factor, search.covariance)
    fill(search.path, 0.0)
    fill(search.sigma_path, 0.0)
    search.sigma, search.path_weight = sigma, 0.0


@inline
def cumulate(path: Array, rate: float, gain: float, move: Array) -> None:
    """Under random selection, a path keeps the distribution of a single draw."""
    scale(path, 1 - rate, path)
    add_scaled(path, np.sqrt(rate * (2 - rate) * gain), move)


@kernel
def reshape(search: Distribution, cma: Struct, is_held: bool) -> None:
    """C = (1 - c₁ - cμ Σw) C + c₁ p pᵀ + cμ Σ w y yᵀ. A worse sample counts as if it had the usual length."""
    n, order, gains = len(search.mean), cma.order[: search.size], cma.gains
    for rank in range(len(order)):
        weight, z = cma.weights[rank], search.z[order[rank]]
        gains[rank] = cma.c_mu * (weight if weight >= 0 else weight * n / max(dot(z, z), 1e-100))
    kept = 1 - cma.c_one * (1 - is_held * cma.c_path * (2 - cma.c_path)) - cma.c_mu * cma.weight_sum
    for j in range(n):
        start = j - j % 8
        row = search.covariance[j, start:]
        scale(row, kept, row)
        add_scaled(row, cma.c_one * search.path[j], search.path[start:])
        for rank in range(len(order)):
            y = search.y[order[rank]]
            add_scaled(row, gains[rank] * y[j], y[start:])


@kernel
def mirror_mean(search: Distribution, cma: Struct) -> None:
    """The ellipse and the paths are mirrored with it, so the search goes on just as it would have outside."""
    for j in range(len(search.mean)):
        search.mean[j], is_reversed = mirrored(search.mean[j], cma.low[j], cma.high[j])
        if is_reversed:
            search.path[j], search.sigma_path[j] = -search.path[j], -search.sigma_path[j]
            for k in range(len(search.mean)):
                search.covariance[j, k] = -search.covariance[j, k]
                search.covariance[k, j] = -search.covariance[k, j]


@kernel
def refactor(search: Distribution, cma: Struct) -> float:
    """Make ready to sample. Returns the largest standard deviation, or 0 if rounding has destroyed the shape."""
    largest = 0.0
    for j in range(len(search.mean)):
        largest = max(largest, search.covariance[j, j])
    spread = clip(search.sigma * np.sqrt(largest), cma.shortest, cma.longest)
    if not (1e-100 < largest < 1e100 and cholesky(search.factor, search.covariance)):
        make_round(search, spread)
        return 0.0
    search.sigma = spread / np.sqrt(largest)
    return spread
