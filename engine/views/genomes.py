"""The population as a picture of its genes."""

import numpy as np

from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Moment, Observer, Panel
from evoscope.engine.views.scene import axis, layer, shades

MOST_ROWS, MOST_COLUMNS = 200, 500


class Genomes(Observer):
    def draw(self, moment: Moment) -> Json:
        genomes, costs = moment.arrays["genomes"], moment.arrays["costs"]
        size, length = genomes.shape
        shown = np.argsort(costs, kind="stable")[np.linspace(0, size - 1, min(size, MOST_ROWS)).round().astype(int)]
        genes = np.linspace(0, length - 1, min(length, MOST_COLUMNS)).round().astype(int)
        shade, scale = shades(moment.problem, costs)
        rows, strip = [0.5, size + 0.5], [0.5 + length * 1.02, 0.5 + length * 1.08]
        cells, ids = genomes[np.ix_(shown, genes)], (shown + 1).astype(np.int32)
        partial = len(shown) < size or len(genes) < length
        return {
            "x": axis("gene", 0.5, strip[1], whole=True, last=length),
            "y": axis("rank", rows[1], rows[0], whole=True),
            "layers": [
                layer("image", cells=cells, palette="bits", x=[0.5, length + 0.5], y=rows, ids=ids),
                layer("image", cells=shade[shown, None], palette="value", x=strip, y=rows, ids=ids),
            ],
            "keys": [{"label": "0", "colour": "zero"}, {"label": "1", "colour": "one"}],
            "scale": scale,
            "note": f"{len(shown)} of {size:,} rows, {len(genes)} of {length:,} genes" if partial else "",
        }


def panel(columns: int, rows: int = 1) -> Panel:
    explanation = "One row for each individual, the best on top. A solid column is a gene on which all agree."
    return Panel("genomes", "scene", "Population", explanation, Genomes, rate=60, columns=columns, rows=rows)
