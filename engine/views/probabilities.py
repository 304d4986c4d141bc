"""A probability for each bit."""

from typing import Any

import numpy as np

from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Moment, Observer, Panel
from evoscope.engine.views import curves, genomes, individual, sammon
from evoscope.engine.views.population import stage
from evoscope.engine.views.scene import axis, layer


class Probabilities(Observer):
    def draw(self, moment: Moment) -> Json:
        chances = moment.arrays["probabilities"]
        length = len(chances)
        genes = np.linspace(0, length - 1, min(length, genomes.MOST_COLUMNS)).round().astype(int)
        tips, middles = np.column_stack([genes + 1.0, chances[genes]]), np.column_stack([genes + 1.0, 0.5 + 0 * genes])
        rises = tips[:, 1] >= 0.5
        stems = (
            layer("links", label, xy=middles[side], uv=(tips - middles)[side], colour=colour, bold=length <= 150)
            for label, side, colour in (("leans to 1", rises, 0), ("leans to 0", ~rises, 1))
        )
        return {
            "x": axis("gene", 0.5, 0.5 + 1.08 * length, whole=True, last=length),  # As in the population below.
            "y": axis("chance of a 1", -0.05, 1.05),
            "layers": [
                layer("links", xy=np.array([[0.5, 0.5]]), uv=np.array([[length, 0.0]]), colour="muted"),
                *stems,
                layer("points", xy=tips[rises], colour=0, size=0.8 if length <= 150 else 0.4),
                layer("points", xy=tips[~rises], colour=1, size=0.8 if length <= 150 else 0.4),
            ],
            "note": f"{len(genes)} of {length:,} genes" if len(genes) < length else "",
        }


def panels(problem: Any) -> list[Panel]:
    explanation = "The whole model: the chance that each bit is drawn as 1. The population below was drawn from it."
    first = Panel("probabilities", "scene", "Probabilities", explanation, Probabilities, rate=30, columns=13)
    shown = [first, curves.fitness(problem, 11), genomes.panel(13), sammon.panel(problem, 6)]
    shown += [curves.diversity(problem, 5), individual.panel()]
    return shown if stage(problem).id == "genomes" else [*shown, stage(problem)]
