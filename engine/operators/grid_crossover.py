"""Crossover on bits that are read as a grid, row by row."""

from math import isqrt

import numpy as np

from evoscope.engine.core.arrays import Array, fill
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.operators.crossover import Crossover, draw_cuts
from evoscope.engine.representations.bits import MOST_BITS

COLUMN_CUT = Event("cross", "columns:int", "The grid is cut after column {columns}.", detail=True)
ROW_CUT = Event("cross", "rows:int", "The grid is cut after row {rows}.", detail=True)
PATCHED = Event("cross", "exchanged:index", "That exchanges gene {exchanged}.", detail=True)


class CutLines(Crossover):
    """The genes are read as a grid, row by row. Lines cut it into a chequerboard, and every second patch is exchanged.

    The lines are drawn, all different, from those between two columns and those between two rows.
    """

    name = "cut-lines"
    title = "Cut lines on a grid"
    accepts = ("bits",)
    lines: int = parameter(2, "The number of cut lines.", 1, 100, live=True)
    width: int | None = parameter(
        None, "The genes in a row (auto: the squarest grid).", 1, MOST_BITS, live=True, blank="auto"
    )

    def shape(self, genes: int) -> tuple[int, int]:
        """The numbers of columns and rows."""
        width = self.width or genes // max(rows for rows in range(1, isqrt(genes) + 1) if genes % rows == 0)
        return width, genes // width

    def check(self, problem: Problem) -> None:
        width, height = self.shape(genes := problem.representation().length)
        if width * height != genes:
            raise Refusal(f"{genes} genes do not fill rows of {width}.", "width")
        if self.lines > (room := width + height - 2):
            raise Refusal(f"a grid of {width} by {height} leaves room for at most {room}.", "lines")

    def extras(self, context: Context, population: int) -> Json:
        width, height = self.shape(context.space.length)
        flips = {"column_flips": np.zeros(width, np.uint8), "row_flips": np.zeros(height, np.uint8)}
        return flips | {"width": width, "places": np.zeros(self.lines, np.int64)}

    def numbers(self) -> Json:
        return {}  # So that the struct has one layout, whether the width is given or not.

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        columns, rows, width = op.column_flips, op.row_flips, op.width
        draw_cuts(op.rng, width + len(rows) - 1, op.places)
        fill(columns, 0)
        fill(rows, 0)
        for line in op.places:
            if line < width:
                beyond = columns[line:]
                note(op.trace, COLUMN_CUT, line)
            else:
                beyond = rows[line - width + 1 :]
                note(op.trace, ROW_CUT, line - width + 1)
            for j in range(len(beyond)):
                beyond[j] ^= 1
        for row in range(len(rows)):
            for column in range(width):
                if rows[row] != columns[column]:
                    gene = row * width + column
                    daughter[gene], son[gene] = father[gene], mother[gene]
                    note(op.trace, PATCHED, gene)
