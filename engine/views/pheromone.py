"""Pheromone on the edges of a map."""

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Moment, Panel
from evoscope.engine.views import tour

STRONGEST_PER_CITY = 12


class PheromoneScene(tour.TourScene):
    def underneath(self, moment: Moment, points: Array) -> list[Json]:
        """An edge is at full strength when it holds half of its cities' pheromone, as on a single tour."""
        pheromone, cities = moment.arrays["pheromone"], len(points)
        ends = np.argpartition(pheromone, -min(STRONGEST_PER_CITY, cities), axis=1)[:, -STRONGEST_PER_CITY:]
        starts = np.arange(cities)[:, None]
        starts, ends = np.divmod(np.unique(np.minimum(starts, ends) * cities + np.maximum(starts, ends)), cities)
        totals = pheromone.sum(axis=1) - pheromone.diagonal()
        strengths = np.minimum(4 * pheromone[starts, ends] / (totals[starts] + totals[ends]), 1)
        # Edges that tie with a city's weakest are all alike, and to draw some of them would show a false pattern.
        shown = (starts != ends) & (pheromone[starts, ends] > pheromone.min())
        return [tour.edge_layer("pheromone", points, starts[shown], ends[shown], strengths[shown])]


def panel() -> Panel:
    explanation = "The thicker an edge, the more pheromone it holds. Edges with the least are not drawn."
    return Panel("pheromone", "scene", "Pheromone", explanation, PheromoneScene, rate=30, columns=13, rows=2)
