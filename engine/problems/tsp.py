"""The travelling salesman."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.random import Rng, counter_for, fill_uniforms
from evoscope.engine.core.structs import Struct, launch
from evoscope.engine.representations.tours import MOST_CITIES, Tours

SIDE = 1000


@dataclass(frozen=True)
class Cities:
    points: Array  # Where to draw them.
    distances: Array


@lru_cache(maxsize=4)
def scattered(count: int, instance: int) -> Cities:
    x, y = np.empty((2, count))
    launch(fill_uniforms, Rng(counter=counter_for(instance, "tsp")), x, y)
    x, y = SIDE * x, SIDE * y
    dx, dy = x[:, None] - x, y[:, None] - y
    return Cities(np.column_stack([x, y]), np.sqrt(dx * dx + dy * dy))


class TravellingSalesman(Problem):
    """Visit every city once and come home, by the shortest way."""

    name = "tsp"
    title = "Travelling salesman"
    direction = "min"
    cities: int = parameter(40, "The number of cities, scattered over a square.", 4, MOST_CITIES, main=True)
    instance: int = parameter(1, "Each number is another map, whatever the run's seed.", 0, 2**53)

    def map(self) -> Cities:
        return scattered(self.cities, self.instance)

    def representation(self) -> Tours:
        return Tours(self.cities)

    def label(self) -> str:
        return f"{self.cities} cities"

    def data(self) -> Struct:
        return Struct(distances=self.map().distances)

    @staticmethod
    @kernel
    def objective(tsp: Struct, tours: Array, values: Array) -> None:
        for i in range(len(tours)):
            length, before = 0.0, tours[i, -1]
            for city in tours[i]:
                length, before = length + tsp.distances[np.uint32(before), np.uint32(city)], city
            values[i] = length
