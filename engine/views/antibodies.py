"""Concentration against fitness."""

from typing import Any

import numpy as np

from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Moment, Observer, Panel
from evoscope.engine.views import curves, individual, sammon
from evoscope.engine.views.population import stage
from evoscope.engine.views.scene import axis, layer


class Antibodies(Observer):
    def draw(self, moment: Moment) -> Json:
        values, shares = moment.problem.values_of(moment.arrays["costs"]), moment.arrays["concentrations"]
        values = values.clip(-1e300, 1e300)  # Or the axis would overflow.
        places, defined = np.column_stack([values, shares]), values[np.isfinite(values)]
        low, high = (defined.min(), defined.max()) if len(defined) else (0, 1)
        top = next(top for top in (0.1, 0.25, 0.5, 1) if shares.max() <= top)
        return {
            "x": axis("value", low - 0.04 * (high - low), high + 0.04 * (high - low)),
            "y": axis("concentration", 0, 1.06 * top),
            "layers": [
                layer("points", "antibody", xy=places, colour=0, numbered=True),
                layer("points", "memory cell", xy=places[moment.arrays["is_memory"] > 0], colour=1, shape="diamond"),
            ],
        }


def panels(problem: Any) -> list[Panel]:
    corner = "left" if problem.direction == "min" else "right"
    explanation = f"The good and rare, at the bottom {corner}, have the most children."
    return [
        stage(problem, columns=11),
        Panel("antibodies", "scene", "Concentration and fitness", explanation, Antibodies, rate=30, columns=13),
        curves.fitness(problem, 8),
        curves.single("entropy", "Entropy", "The mean entropy of a gene's alleles, in bits; 0 for clones.", 5),
        individual.panel(),
        curves.single("concentration", "Concentration", "The share of antibodies that one is like, on average.", 8),
        sammon.panel(problem, 8),
        curves.diversity(problem, 8),
    ]
