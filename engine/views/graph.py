"""A graph, with the sides and the cut of a bisection."""

from functools import lru_cache

import numpy as np

from evoscope.engine.analyses.sammon import relax
from evoscope.engine.core.arrays import Array
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.view import Focus, Moment, Observer, Panel
from evoscope.engine.readers.metis import Graph
from evoscope.engine.views.scene import axis, layer, single_precision

MOST_EDGES = 5000  # Drawn, of each kind.
MOST_RELAXED, PIVOTS = 1000, 50


@lru_cache(maxsize=4)
def places_of(graph: Graph) -> Array:
    """Without places of its own, a graph is laid out so that distances resemble the numbers of hops."""
    if graph.places is not None:
        return single_precision(graph.places)
    from scipy.sparse import coo_array, csgraph  # Slow to import, and seldom needed.

    links = coo_array((np.ones(graph.edges.shape[1]), graph.edges.astype(np.int32)), (graph.size,) * 2).tocsr()
    pivots = np.linspace(0, graph.size - 1, PIVOTS).astype(int)
    is_small = graph.size <= MOST_RELAXED
    hops = csgraph.dijkstra(links, directed=False, unweighted=True, indices=None if is_small else pivots)
    hops = np.minimum(hops, 0.7 * hops[np.isfinite(hops)].max() + 1, where=np.isinf(hops), out=hops)
    squares = (hops[pivots] if is_small else hops) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    layout = np.linalg.svd(centred, full_matrices=False)[2][:2].T
    layout = hops.max() * layout / np.ptp(layout) + np.random.default_rng(0).normal(0, 0.05, layout.shape)
    return single_precision(relax(hops, layout, np.ones(graph.size)) if is_small else layout)


def _edge_layer(label: str, points: Array, edges: Array, **look: object) -> Json:
    starts, ends = points[edges[:, :: 1 + edges.shape[1] // (MOST_EDGES + 1)]]
    return layer("links", label, xy=starts, uv=ends - starts, **look)


class GraphScene(Observer):
    Options = Focus

    def draw(self, moment: Moment) -> Json:
        graph, genomes, focus = moment.problem.graph(), moment.arrays["genomes"], self.options.focus
        is_focused = focus is not None and focus <= len(genomes)
        sides = moment.problem.repaired(genomes[focus - 1] if is_focused else moment.arrays["best_genome"])
        points, is_cut = places_of(graph), sides[graph.edges[0]] != sides[graph.edges[1]]
        with_first = sides == sides[0]  # So that a mirror image has the same colours.
        cut = int(is_cut.sum())
        layers = [
            _edge_layer("", points, graph.edges[:, ~is_cut & with_first[graph.edges[0]]], colour=0),
            _edge_layer("", points, graph.edges[:, ~is_cut & ~with_first[graph.edges[0]]], colour="muted"),
            _edge_layer("cut edge", points, graph.edges[:, is_cut], colour=1, bold=cut <= 100),
            layer("points", "one half", xy=points[with_first], colour=0, size=0.9),
            layer("points", "the other", xy=points[~with_first], colour="ink", shape="diamond", size=0.9),
        ]
        low, high = points.min(axis=0), points.max(axis=0)
        margin = 0.03 * (high - low).max()
        x, y = (axis("", low[j] - margin, high[j] + margin) for j in range(2))
        told = f"{f'#{focus}' if is_focused else 'The best ever'} cuts {cut:,} of {len(is_cut):,} edges"
        sampled = "; a sample is drawn" * (sum(len(drawn["xy"]) for drawn in layers[:3]) < len(is_cut))
        return {"x": x, "y": y, "equal": True, "bare": True, "layers": layers, "note": told + sampled}


def panel(columns: int, rows: int) -> Panel:
    explanation = "The best bisection so far, or the one that you point at. Its value is the number of cut edges."
    return Panel("graph", "scene", "Bisection", explanation, GraphScene, rate=20, columns=columns, rows=rows)
