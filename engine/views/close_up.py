"""A picture without a landscape, centred on zero, whose scale follows its contents."""

from typing import Any

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Moment, Observer, Panel
from evoscope.engine.views.landscape import LandscapeOptions, chosen_axes
from evoscope.engine.views.scene import axis


class CloseUp(Observer):
    Options = LandscapeOptions

    @classmethod
    def panel(cls, name: str, title: str, explanation: str, problem: Any, columns: int) -> Panel:
        unused = () if problem.box().length > 2 else ("x_axis", "y_axis")
        return Panel(name, "scene", title, explanation, cls, 20, columns, unused_options=unused)

    def layers(self, moment: Moment) -> list[Json]:
        raise NotImplementedError

    def project(self, moment: Moment, offsets: Array) -> Array:
        """A single variable lies along the bottom."""
        chosen = offsets[..., chosen_axes(self.options, moment.problem)]
        return np.concatenate([chosen, np.zeros_like(chosen)], axis=-1)[..., :2]

    def draw(self, moment: Moment) -> Json:
        layers, names = self.layers(moment), [f"Δx{j + 1}" for j in chosen_axes(self.options, moment.problem)]
        reach = max(np.abs(layer["xy"]).max(initial=0) for layer in layers) or 1.0
        x, y = (axis(name, -reach, reach) for name in [*names, ""][:2])
        return {"x": x, "y": y, "equal": True, "elastic": True, "layers": layers}
