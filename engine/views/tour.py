"""The best tour, over the edges that the population uses."""

from typing import ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json, Parameters
from evoscope.engine.core.view import Focus, Moment, Observer, Panel
from evoscope.engine.views.scene import axis, layer, single_precision

MOST_EDGES = 1500
MOST_NAMED = 30


def edge_layer(label: str, points: Array, starts: Array, ends: Array, strengths: Array) -> Json:
    """The strongest edges. A strength runs from 0 to 1."""
    shown = np.argsort(strengths, kind="stable")[-MOST_EDGES:]
    origins, reach = points[starts[shown]], points[ends[shown]] - points[starts[shown]]
    return layer("links", label, xy=origins, uv=reach, strength=single_precision(strengths[shown]), colour=0)


def tour_layer(label: str, points: Array, tour: Array, colour: int | str) -> Json:
    return layer("paths", label, xy=points[np.append(tour, tour[0])][None], colour=colour)


class TourScene(Observer):
    Options: ClassVar[type[Parameters]] = Focus

    def underneath(self, moment: Moment, points: Array) -> list[Json]:
        tours = moment.arrays["genomes"].astype(np.int64)
        following, cities = np.roll(tours, -1, axis=1), tours.shape[1]
        edges, uses = np.unique(
            np.minimum(tours, following) * cities + np.maximum(tours, following), return_counts=True
        )
        return [edge_layer("edges in use", points, edges // cities, edges % cities, uses / len(tours))]

    def draw(self, moment: Moment) -> Json:
        points, tours = single_precision(moment.problem.map().points), moment.arrays["genomes"]
        layers = [*self.underneath(moment, points), tour_layer("best ever", points, moment.arrays["best_genome"], 1)]
        if (focus := self.options.focus) and focus <= len(tours):
            layers.append(tour_layer(f"#{focus}", points, tours[focus - 1], "focus"))
        names = [str(city + 1) for city in range(len(points))] if len(points) <= MOST_NAMED else None
        layers.append(layer("points", "city", xy=points, colour="ink", size=0.7, names=names))
        low, high = points.min(axis=0), points.max(axis=0)
        margin = 0.04 * (high - low).max() or 1
        x, y = (axis(name, low[j] - margin, high[j] + margin) for j, name in enumerate("xy"))
        return {"x": x, "y": y, "equal": True, "layers": layers}


def panel(columns: int, rows: int, observer: type[TourScene] = TourScene, explanation: str = "") -> Panel:
    explanation = explanation or "The thicker an edge, the more of the population's tours use it."
    return Panel("tour", "scene", "Tours", explanation, observer, rate=30, columns=columns, rows=rows)
