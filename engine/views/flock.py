"""Birds in their sky."""

import numpy as np

from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Focus, Moment, Observer, Panel
from evoscope.engine.views.scene import axis, layer, single_precision

ARROW_LENGTH = 0.15  # Of a force as strong as the copying of neighbours that all agree, at weight 1.


class FlockScene(Observer):
    Options = Focus

    def draw(self, moment: Moment) -> Json:
        places, headings = (single_precision(moment.arrays[name]) for name in ("positions", "headings"))
        layers = [layer("darts", "bird", xy=places, uv=headings, colour=0, glide=True, numbered=True)]
        if (focus := self.options.focus) and focus <= len(places):
            neighbours, forces = moment.algorithm.senses(moment.arrays, focus - 1)
            here, positions = places[[focus - 1]], moment.arrays["positions"]
            offsets = (positions[neighbours] - positions[focus - 1] + 0.5) % 1 - 0.5
            layers.append(layer("links", "neighbours", xy=here.repeat(len(offsets), 0), uv=offsets, colour="muted"))
            arrows = forces * ARROW_LENGTH / max(1 - moment.algorithm.inertia, np.finfo(float).tiny)
            for colour, (name, arrow) in enumerate(zip(("avoid", "centre", "copy"), arrows, strict=True), 1):
                layers.append(layer("arrows", name, xy=here, uv=arrow[None], colour=colour, bold=True, named=True))
        return {"x": axis("x", 0, 1), "y": axis("y", 0, 1), "equal": True, "wraps": True, "layers": layers}


def panel(columns: int) -> Panel:
    explanation = "The sky wraps round at its edges. Click a bird to see its neighbours and its three forces."
    return Panel("flock", "scene", "Flock", explanation, FlockScene, rate=60, columns=columns, rows=2)
