"""A population among two objectives."""

import numpy as np

from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Moment, Observer, Panel
from evoscope.engine.problems.zdt import REFERENCE, undominated
from evoscope.engine.views.scene import axis, layer

TOPS = (1.3, 3, 7, 12, 40, 120, 400)


class Front(Observer):
    truth = None

    def draw(self, moment: Moment) -> Json:
        if self.truth is None:
            line = moment.problem.true_front(2000)
            breaks = np.flatnonzero(np.diff(line[:, 0]) > 0.05) + 1
            self.truth = [piece[None] for piece in np.split(line, breaks)]
        pairs = moment.arrays["objectives"]
        front = undominated(pairs)
        inside = pairs[front][(pairs[front] < REFERENCE).all(axis=1)]
        xs, ys = np.append(inside[:, 0], REFERENCE), np.append(REFERENCE, inside[:, 1])
        stairs = np.column_stack([np.append(xs.repeat(2), xs[0]), np.append(np.roll(ys.repeat(2), -1), REFERENCE)])
        behind = np.setdiff1d(np.arange(len(pairs)), front)
        highest = pairs[:, 1].max()
        top = next((top for top in TOPS if top >= highest), 1.1 * highest)
        truth = [
            layer("paths", "" if i else "true front", xy=piece, colour="muted") for i, piece in enumerate(self.truth)
        ]
        return {
            "x": axis("f1", -0.03, 1.15),
            "y": axis("f2", self.truth[-1][0, -1, 1] - 0.04 * top, top),
            "layers": [
                layer("paths", "hypervolume", xy=stairs[None], colour=2, filled=True),
                *truth,
                layer("points", "dominated", xy=pairs[behind], ids=behind.astype(np.int32) + 1, colour=0, size=0.7),
                layer("points", "front", xy=pairs[front], ids=front.astype(np.int32) + 1, colour=1, shape="diamond"),
            ],
        }


def panel() -> Panel:
    explanation = "Both objectives are minimised. Nobody beats a point of the front in both at once."
    return Panel("front", "scene", "Front", explanation, Front, rate=60, columns=13, rows=2)
