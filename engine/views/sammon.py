"""A Sammon map that follows the population without spinning."""

import numpy as np

from evoscope.engine.analyses.sammon import aligned, distances_between, first_layout, relax, stress
from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.view import Moment, Observer, Panel
from evoscope.engine.views.scene import axis, layer, shades

MOST_POINTS = 300
FRESH_START_GAIN = 0.8  # A map made from nothing replaces the one carried over only if its stress is this much lower.


class SammonMap(Observer):
    previous: tuple[Array, Array] | None = None

    def draw(self, moment: Moment) -> Json:
        space, everybody = moment.problem.representation(), moment.arrays["genomes"]
        sample = np.linspace(0, len(everybody) - 1, min(len(everybody), MOST_POINTS)).round().astype(int)
        distances = distances_between(space, everybody[sample], everybody[sample])
        firsts, point_of, counts = np.unique((distances == 0).argmax(axis=1), return_inverse=True, return_counts=True)
        shown, distances, weights = sample[firsts], distances[np.ix_(firsts, firsts)], counts.astype(float)

        layout = relax(distances, first_layout(distances), weights)
        origin = layout
        if self.previous is not None:
            # Each point starts where its nearest relative was last drawn.
            old_genomes, old_layout = self.previous
            origin = old_layout[distances_between(space, everybody[shown], old_genomes).argmin(axis=1)]
            fresh = aligned(layout, origin, weights)
            carried = aligned(relax(distances, 0.95 * origin + 0.05 * fresh, weights), origin, weights)
            is_stuck = stress(distances, fresh, weights) < FRESH_START_GAIN * stress(distances, carried, weights)
            layout = fresh if is_stuck else carried
        centre = np.average(layout, axis=0, weights=weights)
        layout = layout - centre
        self.previous = everybody[shown], layout

        shade, scale = shades(moment.problem, moment.arrays["costs"][shown])
        reach = 1.06 * np.abs(layout).max() or 1.0
        points = layer("points", xy=layout, origin=origin, shade=shade, counts=counts.astype(np.int32))
        ids = {"ids": (sample + 1).astype(np.int32), "point_of": point_of.astype(np.int32)}
        achieved = stress(distances, layout, weights)
        sampled = f" · a fixed sample of {len(sample)} from {len(everybody):,}" if len(sample) < len(everybody) else ""
        return {
            "x": axis(space.distance_name, -reach, reach),
            "y": axis("", -reach, reach),
            "equal": True,
            "elastic": True,
            "layers": [points | ids],
            "scale": scale,
            "stress": achieved,
            "note": f"stress {achieved:.3f}{sampled}",
        }


def panel(problem: Problem, columns: int) -> Panel:
    explanation = "Similar genomes lie close; a number counts clones. At stress 0 every distance is true."
    return Panel("sammon", "scene", "Sammon map", explanation, SammonMap, rate=6, columns=columns)
