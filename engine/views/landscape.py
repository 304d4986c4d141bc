"""A function of reals as a picture: all of it in two dimensions, and a slice through the best point in more."""

import math

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.parameters import Json, Parameters, parameter
from evoscope.engine.core.view import Moment, Observer
from evoscope.engine.views.scene import axis, layer

MOST_PIXELS = 256
MOST_GENES_READ = 500_000
STEPS_BETWEEN_SLICES = 20


class Axes(Parameters):
    x_axis: int = parameter(1, "The variable along the bottom.", 1, title="Across: x")
    y_axis: int = parameter(2, "The variable up the side.", 1, title="Up: x")


class LandscapeObserver(Observer):
    """With one variable, the picture is the function's graph."""

    backdrop: Json | None = None
    through: Array
    drawn_at: int

    def axes(self, moment: Moment) -> list[int]:
        length = moment.arrays["genomes"].shape[1]
        if length <= 2:
            return list(range(length))
        for name in ("x_axis", "y_axis"):
            if getattr(self.options, name) > length:
                raise Refusal(f"there are only {length} variables.", name)
        if self.options.x_axis == self.options.y_axis:
            raise Refusal("choose two different variables.", "y_axis")
        return [self.options.x_axis - 1, self.options.y_axis - 1]

    def project(self, moment: Moment, genomes: Array) -> Array:
        axes = self.axes(moment)
        if len(axes) == 2:
            return genomes[..., axes].astype(np.float32)
        values = moment.problem.score(np.ascontiguousarray(genomes.reshape(-1, 1))).reshape(genomes.shape)
        return np.concatenate([genomes, values], axis=-1).astype(np.float32)

    def ground(self, moment: Moment) -> Json:
        """A scene with no individuals yet."""
        best = moment.arrays["best_genome"]
        if self.backdrop is None or (
            len(best) > 2
            and (moment.settled or abs(moment.step - self.drawn_at) >= STEPS_BETWEEN_SLICES)
            and not np.array_equal(best, self.through)
        ):
            self.through, self.drawn_at = best, moment.step
            self.backdrop = self._graph(moment) if len(best) == 1 else self._map(moment)
        note = f"A slice of {len(best)} dimensions through the best point of step {self.drawn_at:,}"
        return {"backdrop": self.backdrop, "note": note if len(best) > 2 else ""}

    def _graph(self, moment: Moment) -> Json:
        box = moment.problem.representation()
        curve = self.project(moment, np.linspace(box.low, box.high, 4 * MOST_PIXELS))
        heights = curve[np.isfinite(curve[:, 1]), 1]
        low, high = (heights.min(), heights.max()) if len(heights) else (0, 1)
        margin = 0.05 * (high - low) or 1
        return {
            "x": axis("x1", box.low[0], box.high[0]),
            "y": axis("value", low - margin, high + margin),
            "layers": [layer("paths", xy=curve[None], colour="muted")],
            "place": {"genome": self.through, "axes": [0]},
        }

    def _map(self, moment: Moment) -> Json:
        problem, axes = moment.problem, self.axes(moment)
        box = problem.representation()
        side = min(MOST_PIXELS, max(math.isqrt(MOST_GENES_READ // problem.work()), 32))
        xs, ys = (box.low[j] + (np.arange(side) + 0.5) / side * (box.high[j] - box.low[j]) for j in axes)
        points = np.tile(self.through, (side, side, 1))
        points[:, :, axes[0]], points[:, :, axes[1]] = xs, ys[:, None]
        costs = problem.sign * problem.score(points.reshape(side * side, -1))
        defined = np.isfinite(costs)
        known = np.sort(costs[defined]) if defined.any() else np.array([np.inf])
        # Shades follow rank, not value, or one steep corner would flatten all the rest.
        shade = np.where(defined, 255 - 254 * np.searchsorted(known, costs) / len(known), 0).astype(np.uint8)
        x, y = (axis(f"x{j + 1}", box.low[j], box.high[j]) for j in axes)
        image = layer("image", cells=shade.reshape(side, side), palette="land", x=x["range"], y=y["range"], smooth=True)
        return {
            "x": x,
            "y": y,
            "layers": [image],
            "scale": {"title": "", "palette": "land", "low": "worse", "high": "better"},
            "place": {"genome": self.through, "axes": axes},
        }
