"""Local optima by their value and their distance from the best: Boese's picture of the big valley."""

import numpy as np

from evoscope.engine.analyses.sammon import distances_between
from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Moment, Observer, Panel
from evoscope.engine.views.scene import axis, layer


def _places(moment: Moment, genomes: Array, costs: Array) -> Array:
    space, best = moment.problem.representation(), moment.arrays["best_genome"][None]
    with np.errstate(invalid="ignore"):  # Undefined values have no place.
        return np.column_stack([distances_between(space, genomes, best)[:, 0], costs - moment.arrays["best_cost"]])


class Valley(Observer):
    first: tuple[Array, Array] | None = None

    def draw(self, moment: Moment) -> Json:
        arrays, problem = moment.arrays, moment.problem
        if self.first is None:
            start = next(moment.replay([0]), moment) if moment.step else moment
            self.first = start.arrays["genomes"], start.arrays["costs"]
        first, now = _places(moment, *self.first), _places(moment, arrays["genomes"], arrays["costs"])
        layers = [
            layer("points", "at first", xy=first, colour="muted", shape="cross", size=0.6),
            layer("points", "now", xy=now, colour=0, numbered=True, glide=True),
            layer("points", "best ever", xy=np.zeros((1, 2)), colour=1, shape="star"),
        ]
        if moment.step and "latest" in arrays:
            latest = _places(moment, arrays["latest"], arrays["latest_costs"])
            layers.append(layer("points", "latest", xy=latest, colour=2, shape="diamond", size=1.2))
        everything = np.concatenate([drawn["xy"] for drawn in layers])
        far, bad = np.max(everything, axis=0, where=np.isfinite(everything), initial=0)
        far, bad = far or 1, bad or 1
        return {
            "x": axis(f"from the best: {problem.representation().distance_name}", -0.05 * far, 1.05 * far),
            "y": axis("worse than the best by", -0.08 * bad, 1.08 * bad),
            "layers": layers,
        }


def panel(columns: int) -> Panel:
    explanation = "In a big valley, the better optima lie nearer the best."
    return Panel("valley", "scene", "Local optima", explanation, Valley, rate=15, columns=columns)
