"""Bit strings that put vertices on two sides. A string and its mirror image are the same solution."""

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.structs import Struct
from evoscope.engine.representations.bits import Bits


@inline
def balance(sides: Array) -> None:
    """The last vertices of the larger side cross over, until the sides differ by at most one."""
    surplus = -len(sides)
    for j in range(len(sides)):
        surplus += 2 * int(sides[j])
    larger, crossing, vertex = surplus > 0, abs(surplus) // 2, len(sides)
    while crossing:
        vertex -= 1
        crossing -= sides[vertex] == larger
        sides[vertex] = not larger


@inline
def differences(a: Array, b: Array) -> int:
    count = 0
    for j in range(len(a)):
        count += a[j] != b[j]
    return count


@inline
def vertices_moved(a: Array, b: Array) -> int:
    count = differences(a, b)
    return min(count, len(a) - count)


@inline
def face(sides: Array, other: Array) -> None:
    """Mirror `sides`, if that brings it nearer to `other`."""
    if 2 * differences(sides, other) > len(sides):
        for j in range(len(sides)):
            sides[j] ^= 1


class Halves(Bits):
    distance_name = "vertices moved"
    diversity_help = "The share of vertices on which two individuals differ; 0 for clones and mirror images."

    @staticmethod
    @kernel
    def distance(_: Struct, a: Array, b: Array) -> float:
        return float(vertices_moved(a, b))

    @staticmethod
    @kernel
    def diversity(_: Struct, genomes: Array) -> float:
        pairs, moved = len(genomes) // 2, 0
        for i in range(pairs):
            moved += vertices_moved(genomes[i], genomes[len(genomes) - 1 - i])
        return float(moved / (max(pairs, 1) * genomes.shape[1]))
