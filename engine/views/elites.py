"""An archive's grid, with the best individual of each cell."""

import numpy as np

from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Focus, Moment, Observer, Panel
from evoscope.engine.problems.arm import Arm
from evoscope.engine.views.scene import axis, layer, shades


class Elites(Observer):
    Options = Focus

    def draw(self, moment: Moment) -> Json:
        costs, side, problem = moment.arrays["costs"], moment.algorithm.cells, moment.problem
        filled = np.flatnonzero(np.isfinite(costs))
        shade, scale = shades(problem, costs)
        centres = (np.column_stack([filled % side, filled // side]) + 0.5) / side
        layers = [
            layer("image", cells=shade.reshape(side, side), palette="sparse", x=[0, 1], y=[0, 1]),
            layer("targets", xy=centres.astype(np.float32), ids=filled.astype(np.int32) + 1),
        ]
        titles = "mean of the first half of the genes", "mean of the second half"
        if isinstance(problem, Arm) and len(filled):
            focus = self.options.focus
            shown = focus - 1 if focus and focus - 1 in filled else filled[len(filled) * 4 // 5]
            bones = problem.skeleton(moment.arrays["genomes"][shown])
            layers += [
                layer("paths", "one elite", xy=bones[None], colour=1),
                layer("points", xy=bones, colour=1, size=0.8),
            ]
            titles = "the hand's x", "the hand's y"
        x, y = (axis(title, 0, 1) for title in titles)
        return {"x": x, "y": y, "equal": True, "layers": layers, "scale": scale, "note": f"{len(filled):,} elites"}


def panel() -> Panel:
    explanation = "Each cell keeps the best individual that behaves that way. Point at one to see it."
    return Panel("elites", "scene", "Grid of elites", explanation, Elites, rate=30, columns=13, rows=2)
