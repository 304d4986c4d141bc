"""Building blocks that are compact on a grid, but not on a string."""

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.structs import Struct
from evoscope.engine.problems.counting import BitProblem, count_ones, schema_at


class Tiles(BitProblem):
    """A square grid is paved with deceptive traps. A cut line can part its tiles; a cut of the string seldom can.

    The genome is the grid, row by row. A tile of k bits with u ones scores k if u = k, and k − 1 − u otherwise.
    """

    name = "tiles"
    title = "Tiled traps"
    tiles: int = parameter(6, "The number of tiles along a side of the grid.", 1, 20, main=True)
    tile_side: int = parameter(2, "The number of bits along a side of a tile.", 2, 5, main=True)

    @property
    def side(self) -> int:
        return self.tiles * self.tile_side

    @property
    def bits(self) -> int:
        return self.side * self.side

    def optimum(self) -> float:
        return self.bits

    def blocks(self) -> list[str]:
        """The first tile, solved and deceived."""
        rows = (schema_at(0, gene * self.tile_side, self.side) for gene in "10")
        return [schema_at(0, row * self.tile_side, self.bits) for row in rows]

    def solved(self, genome: Array) -> Array:
        """Whether each tile is all ones, by row and column."""
        return np.asarray(genome.reshape((self.tiles, self.tile_side) * 2).all(axis=(1, 3)))

    @staticmethod
    @kernel
    def objective(grid: Struct, genomes: Array, values: Array) -> None:
        size, side = grid.tile_side, grid.tiles * grid.tile_side
        for i in range(len(genomes)):
            total = 0
            for top in range(0, side * side, size * side):
                for corner in range(top, top + side, size):
                    ones = 0
                    for start in range(corner, corner + size * side, side):
                        ones += count_ones(genomes[i, start : start + size])
                    total += ones if ones == size * size else size * size - 1 - ones
            values[i] = total
