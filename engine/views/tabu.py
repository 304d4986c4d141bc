"""What tabu search may not do."""

from typing import Any

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Moment, Observer, Panel
from evoscope.engine.operators.attributes import FORBIDDEN, FREE, NOTHING, attribute_text
from evoscope.engine.views import walks
from evoscope.engine.views.scene import axis, layer

MOST_ROWS, MOST_NEIGHBOURS = 10, 200
TABU_COLOUR = 3


def entries_of(moment: Moment) -> Array:
    return np.asarray(moment.arrays["tabu_list"][: moment.algorithm.tenure])


class NeighboursOnLandscape(walks.PathOnLandscape):
    def layers(self, moment: Moment) -> list[Json]:
        places = self.placed(moment, moment.arrays["neighbours"][:MOST_NEIGHBOURS])
        standings = moment.arrays["standings"][:MOST_NEIGHBOURS]
        return [
            layer("points", "neighbour", xy=places[standings == FREE], colour="ink", size=0.5),
            layer("points", "tabu", xy=places[standings == FORBIDDEN], colour=TABU_COLOUR, shape="cross", size=0.8),
            *super().layers(moment),
        ]


class ForbiddenEdges(walks.PathOfTours):
    def remarks(self, moment: Moment, points: Array) -> list[Json]:
        entries = entries_of(moment)
        moves = (found for found in super().remarks(moment, points) if found["bold"])
        return [walks.edge_links("tabu", points, entries[entries != NOTHING], TABU_COLOUR), *moves]


class TabuList(Observer):
    def draw(self, moment: Moment) -> Json:
        space, tenure = moment.problem.representation(), moment.algorithm.tenure
        entries = [(tenure - age, row[row != NOTHING]) for age, row in enumerate(entries_of(moment))]
        listed = [(left, row) for left, row in entries if len(row)]
        shown = listed[:MOST_ROWS]
        texts = [", ".join(attribute_text(space.kind, space.length, int(one)) for one in row) for _, row in shown]
        lefts, rows = np.array([left for left, _ in shown], np.float32), np.arange(len(shown), dtype=np.float32)
        starts, width = np.column_stack([0 * rows, rows]), max(tenure, 1)
        bars = np.column_stack([lefts, 0 * rows])
        return {
            "x": axis("steps left", 0, 1.02 * width, whole=True),
            "y": axis("", max(min(tenure, MOST_ROWS), 4) - 0.6, -0.9, whole=True),
            "layers": [
                layer("links", xy=starts + np.array([0, 0.12]), uv=bars, colour=TABU_COLOUR, bold=True),
                layer("labels", xy=starts + np.array([0.02 * width, -0.34]), texts=texts, align="left"),
            ],
            "note": f"and {len(listed) - len(shown)} more" if len(listed) > len(shown) else "" if listed else "empty",
        }


def panels(problem: Any) -> list[Panel]:
    explanation = "What may not be done, the newest entry on top, and for how much longer."
    tabu_list = Panel("tabu-list", "scene", "Tabu list", explanation, TabuList, rate=20, columns=5)
    return walks.panels(problem, tabu_list, walks.stage(problem, NeighboursOnLandscape, ForbiddenEdges))
