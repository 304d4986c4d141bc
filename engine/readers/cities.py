"""Cities and the distances between them, by each of TSPLIB's rules (Reinelt, 1995).

Distances feed runs, so they come from arithmetic and square roots alone, element by element.
"""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.maths import SINE

LARGEST = 1e12  # Of a coordinate or a distance: the length of a tour of whole distances stays exact.
EARTH_RADIUS, ROUGH_PI = 6378.388, 3.141592  # As TSPLIB defines them.


@dataclass(frozen=True, eq=False)
class Cities:
    distances: Array
    places: Array | None = None
    remark: str = ""  # What the user should know about how the data was read.

    @cached_property
    def points(self) -> Array:
        """Where to draw them. Without places, classical scaling finds some that resemble the distances."""
        if self.places is not None:
            return self.places
        from scipy.sparse.linalg import eigsh  # Slow to import, and seldom needed.

        squares = self.distances**2
        products = (squares.mean(axis=0) + squares.mean(axis=1)[:, None] - squares.mean() - squares) / 2
        if not products.any():
            return np.zeros((len(squares), 2))
        spreads, axes = eigsh(products, k=2, which="LA", v0=np.cos(np.arange(len(squares))))
        return np.asarray(axes * np.sqrt(np.abs(spreads)))[:, ::-1].copy()

    @cached_property
    def nearest(self) -> Array:
        """For each city the others, from near to far."""
        apart = self.distances.copy()
        np.fill_diagonal(apart, np.inf)
        return np.argsort(apart, axis=1, kind="stable")[:, :-1].astype(np.uint16)

    @cached_property
    def longest(self) -> float:
        return float(self.distances.max())

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.distances.astype("<f8", copy=False).data).hexdigest()[:16]


def _gaps(points: Array) -> list[Array]:
    return [np.abs(axis[:, None] - axis) for axis in points.T]


def _squared(points: Array) -> Array:
    return reduce(np.add, (gap * gap for gap in _gaps(points)))


def _rounded(distances: Array) -> Array:
    return np.floor(distances + 0.5)


def euclidean(points: Array) -> Array:
    return np.sqrt(_squared(points))


def _cosine(radians: Array) -> Array:
    turns = radians / math.tau
    rest = 0.25 - np.abs(turns - np.rint(turns))
    return np.asarray(rest * np.polyval(SINE, rest * rest))


def degrees_of(points: Array) -> Array:
    """From degrees and minutes, written DDD.MM."""
    whole = np.trunc(points)
    return np.asarray(whole + 5 * (points - whole) / 3)


def _geographical(points: Array) -> Array:
    """Kilometres, cut to a whole number, plus one. The arc is looked up among the cosines of whole kilometres."""
    angles = ROUGH_PI * degrees_of(points).T / 180
    (cos_latitude, cos_longitude), (sin_latitude, sin_longitude) = _cosine(angles), _cosine(angles - math.pi / 2)
    on_sphere = cos_latitude * cos_longitude, cos_latitude * sin_longitude, sin_latitude
    cosines = reduce(np.add, (axis[:, None] * axis for axis in on_sphere))
    kilometres = np.arange(1, int(math.pi * EARTH_RADIUS) + 1)
    return np.asarray(1.0 + np.searchsorted(-_cosine(kilometres / EARTH_RADIUS), -cosines, side="right"))


_ANY_DIMENSION: dict[str, Callable[[Array], Array]] = {
    "EUC": lambda points: _rounded(euclidean(points)),
    "MAN": lambda points: _rounded(reduce(np.add, _gaps(points))),
    "MAX": lambda points: _rounded(reduce(np.maximum, _gaps(points))),
}
METRICS = {f"{name}_{axes}D": metric for name, metric in _ANY_DIMENSION.items() for axes in (2, 3)} | {
    "CEIL_2D": lambda points: np.ceil(euclidean(points)),
    "ATT": lambda points: np.ceil(np.sqrt(_squared(points) / 10)),
    "GEO": _geographical,
}
