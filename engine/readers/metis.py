"""Graphs, and the format of METIS: "vertices edges", then a line of neighbours for each vertex."""

from dataclasses import dataclass
from functools import cached_property
from io import StringIO

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.errors import Refusal, quoted

MOST_VERTICES, MOST_EDGES = 5000, 100_000


@dataclass(frozen=True, eq=False)
class Graph:
    size: int
    edges: Array  # Two rows: the lower end of each edge, and the higher.
    places: Array | None = None

    @cached_property
    def adjacency(self) -> tuple[Array, Array]:
        """Where each vertex's neighbours start, and all the neighbours."""
        ends, others = self.edges.ravel(), self.edges[::-1].ravel()
        order = np.lexsort((others, ends))
        return np.searchsorted(ends[order], np.arange(self.size + 1)).astype(np.uint32), others[order]


def _whole_numbers(line: int, content: str) -> list[int]:
    words = content.split(maxsplit=MOST_VERTICES)
    if len(words) > MOST_VERTICES:
        raise Refusal(f"line {line} has more numbers than a graph can have vertices, {MOST_VERTICES:,}.")
    for word in words:
        if not (word.isdecimal() and len(word) < 19):
            raise Refusal(f"line {line}: {quoted(word)} is not a whole number, as the METIS format needs.")
    return [int(word) for word in words]


def _header(line: int, content: str) -> tuple[int, int]:
    numbers = _whole_numbers(line, content)
    if len(numbers) < 2:
        raise Refusal(f"line {line}: a METIS file starts with its numbers of vertices and edges.")
    if any(numbers[2:3]):
        raise Refusal(f"line {line}: format {numbers[2]} has weights, but only graphs without them can be read.")
    if not 4 <= numbers[0] <= MOST_VERTICES or numbers[1] > MOST_EDGES:
        raise Refusal(f"line {line}: a graph can have 4 to {MOST_VERTICES:,} vertices and {MOST_EDGES:,} edges.")
    return numbers[0], numbers[1]


def read_metis(text: str) -> Graph:
    """An empty line is a vertex without edges. Such lines may be missing at the end."""
    numbered = enumerate(map(str.strip, StringIO(text.rstrip(), newline=None)), 1)
    lines = ((line, content) for line, content in numbered if not content.startswith("%"))
    if not (first := next((entry for entry in lines if entry[1]), None)):
        raise Refusal("the file is empty, or is not text.")
    size, edge_count = _header(*first)
    listed: dict[tuple[int, int], int] = {}
    for vertex, (line, content) in enumerate(lines, 1):
        if content and vertex > size:
            raise Refusal(f"line {line}: the {size:,} vertices are over; an empty line counts as one.")
        for other in _whole_numbers(line, content):
            if not 1 <= other <= size:
                raise Refusal(f"line {line}: vertices are numbered 1 to {size:,}, not {other}.")
            if other == vertex or (vertex, other) in listed:
                raise Refusal(
                    f"line {line}: vertex {vertex} lists {'itself' if other == vertex else f'{other} twice'}."
                )
            listed[vertex, other] = line
        if len(listed) > 2 * MOST_EDGES:
            raise Refusal(f"line {line}: a graph can have at most {MOST_EDGES:,} edges.")
    for (vertex, other), line in listed.items():
        if (other, vertex) not in listed:
            raise Refusal(f"line {line}: vertex {vertex} lists {other}, but {other} does not list {vertex}.")
    if len(listed) != 2 * edge_count:
        raise Refusal(f"line {first[0]} announces {edge_count:,} edges, but {len(listed) // 2:,} follow.")
    edges = np.array(sorted(edge for edge in listed if edge[0] < edge[1]), np.uint16).reshape(-1, 2)
    return Graph(size, np.ascontiguousarray(edges.T - 1))
