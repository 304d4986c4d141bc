"""Sammon's (1969) mapping: points on a plane whose distances resemble the true ones, small ones most of all."""

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import observer_kernel
from evoscope.engine.core.representation import Representation
from evoscope.engine.core.structs import Bound, Struct, launch

TOLERANCE = 1e-4  # Stop when a sweep gains less than this share of the stress.
MOST_SWEEPS = 200
OVERSHOOT = 1.7  # Below 2, so that every move still lowers the stress.


@observer_kernel
def _fill_distances(space: Struct, rows: Array, columns: Array, distances: Array) -> None:
    for i in range(len(rows)):
        for j in range(len(columns)):
            distances[i, j] = space.distance(rows[i], columns[j])


def distances_between(space: Representation, rows: Array, columns: Array) -> Array:
    distances = np.empty((len(rows), len(columns)))
    measure = Struct(distance=Bound(space.distance, space.data(), like=(rows[0], rows[0])))
    launch(_fill_distances, measure, rows, columns, distances)
    return distances


def stress(distances: Array, layout: Array, counts: Array) -> float:
    """sum((D - d)^2 / D) / sum(D) over pairs with D > 0, where point i stands for counts[i] individuals."""
    drawn = np.hypot(layout[:, 0, None] - layout[:, 0], layout[:, 1, None] - layout[:, 1])
    errors = np.divide((distances - drawn) ** 2, distances, out=np.zeros_like(drawn), where=distances > 0)
    total = counts @ distances @ counts
    return float(counts @ errors @ counts / total) if total else 0.0


@observer_kernel
def _sweep(wanted: Array, counts: Array, xs: Array, ys: Array) -> float:
    """Move each point in turn past the minimum of a bowl that lies above its stress. Returns the stress, unscaled."""
    total, tiny = 0.0, np.float32(1e-24)
    for i in range(len(xs)):
        x, y, own_count = xs[i], ys[i], counts[i]
        counts[i] = pull_x = pull_y = weight = error = np.float32(0)  # So that it does not pull on itself.
        for j in range(len(xs)):
            dx, dy = xs[j] - x, ys[j] - y
            drawn = np.sqrt(dx * dx + dy * dy + tiny)
            excess = drawn - wanted[i, j]
            # Pairs closer than single precision resolves would get all the weight, and freeze.
            stiffness = counts[j] / (max(wanted[i, j], np.float32(1e-5)) * drawn)
            pull = stiffness * excess
            pull_x, pull_y, weight = pull_x + pull * dx, pull_y + pull * dy, weight + stiffness * drawn
            error += pull * excess * drawn
        xs[i], ys[i], counts[i] = x + OVERSHOOT * pull_x / weight, y + OVERSHOOT * pull_y / weight, own_count
        total += own_count * error
    return total


def relax(distances: Array, layout: Array, counts: Array) -> Array:
    """Descend from `layout` to a local minimum of the stress."""
    scale = distances.max()
    if scale == 0:
        return layout
    wanted = np.divide(distances, scale, out=np.empty(distances.shape, np.float32))
    centre, counts = layout.mean(axis=0), counts.astype(np.float32)
    xs, ys = np.ascontiguousarray((layout - centre).T / scale, np.float32)
    before = np.inf
    for _ in range(MOST_SWEEPS):
        now = launch(_sweep, wanted, counts, xs, ys)
        if before - now <= TOLERANCE * now:
            break
        before = now
    return np.asarray(np.column_stack([xs, ys]).astype(np.float64) * scale + centre)


def first_layout(distances: Array) -> Array:
    """Classical scaling, by subspace iteration: the flat view that keeps the most spread."""
    scale = distances.max()
    if scale == 0:
        return np.zeros((len(distances), 2))
    squares = (distances / scale) ** 2
    basis = np.random.default_rng(0).normal(size=(len(distances), min(6, len(distances))))

    def gram(vectors: Array) -> Array:
        product = squares @ (vectors - vectors.mean(axis=0))
        return np.asarray(-0.5 * (product - product.mean(axis=0)))

    for _ in range(6):
        basis = np.linalg.qr(gram(basis))[0]
    spreads, axes = np.linalg.eigh(basis.T @ gram(basis))
    return np.asarray(basis @ axes[:, :-3:-1] * np.sqrt(np.maximum(spreads[:-3:-1], 0)) * scale)


def aligned(layout: Array, target: Array, counts: Array) -> Array:
    """`layout`, shifted, turned and perhaps mirrored to lie as near `target` as it can."""
    centre, target_centre = (np.average(points, axis=0, weights=counts) for points in (layout, target))
    left, _, right = np.linalg.svd(((layout - centre) * counts[:, None]).T @ (target - target_centre))
    return np.asarray((layout - centre) @ left @ right + target_centre)
