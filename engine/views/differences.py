"""How trials are made from the differences between individuals."""

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.view import Moment, Panel
from evoscope.engine.views import curves, individual
from evoscope.engine.views.close_up import CloseUp
from evoscope.engine.views.population import PopulationOnLandscape
from evoscope.engine.views.scene import layer

MOST_TRIALS = 3
MOST_PAIRED = 60


class Trials(PopulationOnLandscape):
    def _shown(self, moment: Moment) -> list[int]:
        size, focus = len(moment.arrays["genomes"]), self.options.focus
        return [focus - 1] if focus and focus <= size else list(range(MOST_TRIALS))

    def _line(self, moment: Moment, mark: str, label: str, tails: Array, heads: Array, **looks: object) -> Json:
        xy = self.project(moment, tails)
        return layer(mark, label, xy=xy, uv=self.project(moment, heads) - xy, **looks)

    def layers(self, moment: Moment) -> list[Json]:
        if moment.step == 0:
            return super().layers(moment)
        shown, algorithm = self._shown(moment), moment.algorithm
        target, base, a, b = moment.arrays["elders"][moment.arrays["donors"][shown].T]
        origin = target + algorithm.share_of_base() * (base - target)
        trials = moment.arrays["trials"][shown]
        return [
            layer("points", xy=self.project(moment, np.concatenate([target, base, a, b])), colour="muted", size=0.6),
            *super().layers(moment),
            self._line(moment, "links", "target to trial", target, trials, colour="muted"),
            self._line(moment, "arrows", "a − b", b, a, colour="ink"),
            self._line(moment, "arrows", "F (a − b)", origin, origin + algorithm.weight * (a - b), colour=3, bold=True),
            layer("points", "trial", xy=self.project(moment, trials), colour=2, shape="diamond"),
        ]

    def remark(self, moment: Moment) -> str:
        targets = ", ".join(f"#{i + 1}" for i in self._shown(moment))
        return f"The last step's arrows for {targets}" if moment.step else ""


class Differences(CloseUp):
    def layers(self, moment: Moment) -> list[Json]:
        places = self.project(moment, moment.arrays["genomes"][:MOST_PAIRED])
        differences = (places[:, None] - places)[~np.eye(len(places), dtype=bool)]
        return [layer("points", "a − b, for every pair", xy=differences, colour=0)]


def panels(problem: Problem) -> list[Panel]:
    making = "A difference between two individuals is scaled and added to a third. Point at one to see its trial."
    fitting = f"The mutations on offer, from up to {MOST_PAIRED} individuals. They take the shape of the valleys."
    return [
        Trials.panel("trials", "Trials", making, problem),
        curves.fitness(problem, 11),
        Differences.panel("differences", "Differences", fitting, problem, 6),
        curves.diversity(problem, 5),
        individual.panel(),
    ]
