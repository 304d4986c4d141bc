"""Particles on their landscape."""

from collections.abc import Mapping

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.context import Context
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.view import Moment, Panel
from evoscope.engine.views.landscape import LandscapeObserver
from evoscope.engine.views.scene import layer

TRAIL_STEPS = 4
MOST_DETAILED = 100  # In a larger swarm only these show arrows, trails and memories.


class SwarmScene(LandscapeObserver):
    algorithm = None
    trails: Mapping[int, Array] = {}

    def _trails(self, moment: Moment) -> Array:
        steps = range(max(moment.step - TRAIL_STEPS, 0), moment.step + 1)
        trails = {step: places for step, places in self.trails.items() if step in steps}
        missing = [step for step in steps[:-1] if step not in trails and moment.settled]
        for shown in (*moment.replay(missing), moment):
            trails[shown.step] = self.project(moment, shown.arrays["genomes"][:MOST_DETAILED])
        self.trails = trails
        first = max((step + 1 for step in steps if step not in trails), default=steps[0])
        return np.stack([trails[step] for step in range(first, moment.step + 1)], axis=1)

    def _guides(self, moment: Moment) -> Array:
        costs = moment.arrays["memory_costs"]
        if moment.algorithm is not self.algorithm:
            self.algorithm = moment.algorithm
            self.find_guides = moment.algorithm.neighbourhood.bind(Context(moment.problem, 0), len(costs))
        guides = np.empty(len(costs), np.int64)
        self.find_guides(costs, guides)
        return guides

    def layers(self, moment: Moment) -> list[Json]:
        genomes, guides = moment.arrays["genomes"], self._guides(moment)
        places, memories = self.project(moment, genomes), self.project(moment, moment.arrays["memories"])
        few = slice(MOST_DETAILED)
        ahead = self.project(moment, genomes[few] + moment.arrays["velocities"][few])
        layers = [
            layer("paths", "trail", xy=self._trails(moment), colour=0, faint=True, glide=True),
            layer("points", "personal best", xy=memories[few], colour=2, shape="diamond", size=0.8),
            layer("arrows", "velocity", xy=places[few], uv=ahead - places[few], colour="ink", glide=True),
            layer("points", "particle", xy=places, colour=0, glide=True, numbered=True),
            layer("points", "neighbourhood best", xy=memories[np.unique(guides[few])], colour=1, shape="star"),
        ]
        if (focus := self.options.focus) and focus <= len(places):
            targets = memories[[focus - 1, guides[focus - 1]]]
            here = places[[focus - 1] * 2]
            layers.append(layer("links", xy=here, uv=targets - here, colour="ink", glide=True))
        return layers

    def remark(self, moment: Moment) -> str:
        size = len(moment.arrays["genomes"])
        return f"Details for {MOST_DETAILED} of {size:,} particles" if size > MOST_DETAILED else ""


def panel(problem: Problem) -> Panel:
    explanation = "Each particle is pulled towards its own best place and its neighbourhood's. Point at one to see."
    return SwarmScene.panel("swarm", "Swarm", explanation, problem)
