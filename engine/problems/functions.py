"""Test functions of real variables."""

from typing import ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array, flat
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.maths import sin_pi_squared
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.structs import Struct
from evoscope.engine.problems.real import RealProblem
from evoscope.engine.representations.reals import MOST_DIMENSIONS, Reals

# Terms are computed for many rows as one long loop, which vectorises where a short row would not.
TERMS = 2048


@inline
def add_rows(terms: Array, stride: int, count: int, values: Array) -> None:
    """Each value is the sum of the first `count` terms of its row, in an order that no processor may change."""
    for i in range(len(values)):
        row = terms[i * stride : i * stride + count]
        even = odd = 0.0
        for j in range(count // 2):
            even, odd = even + row[2 * j], odd + row[2 * j + 1]
        values[i] = even + odd + (row[count - 1] if count % 2 else 0.0)


class Function(RealProblem):
    direction = "min"
    bounds: ClassVar[tuple[float, float]] = (-5.12, 5.12)
    dimensions: int = parameter(2, "The number of variables.", 1, MOST_DIMENSIONS, main=True)

    def box(self) -> Reals:
        return Reals(np.full(self.dimensions, self.bounds[0]), np.full(self.dimensions, self.bounds[1]))

    def data(self) -> Struct:
        return Struct(terms=np.empty(TERMS), rows=TERMS // self.dimensions)

    def work(self) -> int:
        return self.representation().length

    def optimum(self) -> float:
        return 0.0

    def label(self) -> str:
        return f"{self.title} {self.dimensions}-D"


class Sphere(Function):
    """The sum of squares: one smooth bowl, with its bottom at the origin."""

    name = "sphere"
    title = "Sphere"

    @staticmethod
    @kernel
    def objective(f: Struct, points: Array, values: Array) -> None:
        for first in range(0, len(points), f.rows):
            x = flat(points[first : first + f.rows])
            for k in range(len(x)):
                f.terms[k] = x[k] * x[k]
            add_rows(f.terms, points.shape[1], points.shape[1], values[first : first + f.rows])


class Rastrigin(Function):
    """A bowl covered in dimples: a local minimum near every point with whole coordinates, and the best at 0."""

    name = "rastrigin"
    title = "Rastrigin"

    @staticmethod
    @kernel
    def objective(f: Struct, points: Array, values: Array) -> None:
        for first in range(0, len(points), f.rows):
            x = flat(points[first : first + f.rows])
            for k in range(len(x)):
                f.terms[k] = x[k] * x[k] + 20 * sin_pi_squared(x[k])  # x² + 10 - 10 cos(2 pi x)
            add_rows(f.terms, points.shape[1], points.shape[1], values[first : first + f.rows])


class Rosenbrock(Function):
    """A narrow, curved valley that is easy to find and hard to follow, with its minimum at (1, 1, …)."""

    name = "rosenbrock"
    title = "Rosenbrock"
    bounds = (-5.0, 10.0)
    dimensions: int = parameter(2, "The number of variables.", 2, MOST_DIMENSIONS, main=True)

    @staticmethod
    @kernel
    def objective(f: Struct, points: Array, values: Array) -> None:
        for first in range(0, len(points), f.rows):
            x = flat(points[first : first + f.rows])
            for k in range(len(x) - 1):
                valley = x[k + 1] - x[k] * x[k]
                f.terms[k] = 100 * valley * valley + (1 - x[k]) * (1 - x[k])
            add_rows(f.terms, points.shape[1], points.shape[1] - 1, values[first : first + f.rows])
