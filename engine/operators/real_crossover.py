"""Crossovers that blend real numbers. Children stay inside the box."""

import numpy as np

from evoscope.engine.core.arrays import Array, clip, copy
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.maths import power
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.random import below, fill_uniforms, uniform
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note
from evoscope.engine.operators.crossover import Crossover

WEIGHED = Event("cross", "weight", "Each child is {weight} its own parent and the rest the other.", detail=True)
BLENDED = Event("cross", "blended:index weight", "Gene {blended} blends, by {weight}; later ones swap.", detail=True)
SPREAD = Event("cross", "spreads", "The parents' gaps are stretched by ({spreads}).", detail=True)


class RealCrossover(Crossover):
    accepts = ("reals",)

    def extras(self, context: Context, population: int) -> Json:
        box, (draws, coins) = context.space.data(), np.zeros((2, context.space.length))
        return {"low": box.low, "high": box.high, "draws": draws, "coins": coins}


@inline
def mix(op: Struct, j: int, own: float, other: float, weight: float) -> float:
    return clip(other + weight * (own - other), op.low[j], op.high[j])


class Arithmetic(RealCrossover):
    """The children lie on the line between their parents."""

    name = "arithmetic"
    title = "Arithmetic"

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        weight = uniform(op.rng)
        note(op.trace, WEIGHED, weight)
        for j in range(len(mother)):
            daughter[j], son[j] = mix(op, j, mother[j], father[j], weight), mix(op, j, father[j], mother[j], weight)


class Blend(RealCrossover):
    """BLX-α: each gene is drawn from the parents' interval, widened on both sides."""

    name = "blend"
    title = "Blend (BLX-α)"
    alpha: float = parameter(0.5, "How far beyond the parents, as a share of their gap.", 0, 2, live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        fill_uniforms(op.rng, op.draws, op.coins)
        alpha = op.alpha
        for j in range(len(mother)):
            daughter[j] = mix(op, j, mother[j], father[j], (1 + 2 * alpha) * op.draws[j] - alpha)
            son[j] = mix(op, j, father[j], mother[j], (1 + 2 * alpha) * op.coins[j] - alpha)


class SimulatedBinary(RealCrossover):
    """SBX (Deb and Agrawal): children keep their parents' mean, and mostly their gap. Half the genes take part."""

    name = "sbx"
    title = "Simulated binary (SBX)"
    usual_for = ("reals",)
    eta: float = parameter(15.0, "η: the larger, the nearer the children stay to their parents.", 0, 100, live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        spreads, coins, exponent = op.draws, op.coins, 1 / (op.eta + 1)
        fill_uniforms(op.rng, spreads, coins)
        for j in range(len(spreads)):
            u = spreads[j] + 2.0**-33
            beta = power(2 * min(u, 1 - u), exponent if u <= 0.5 else -exponent)
            spreads[j] = 1.0 if coins[j] < 0.5 else beta if coins[j] < 0.75 else -beta  # Below 0, the genes swap.
        note(op.trace, SPREAD, spreads)
        for j in range(len(mother)):
            shift = 0.5 * (spreads[j] - 1) * (mother[j] - father[j])
            daughter[j] = clip(mother[j] + shift, op.low[j], op.high[j])
            son[j] = clip(father[j] - shift, op.low[j], op.high[j])


class ModifiedSimple(RealCrossover):
    """MSX (Jin): one cut, which falls inside a gene. That gene is blended, and those after it are exchanged."""

    name = "modified-simple"
    title = "Modified simple (MSX)"

    @staticmethod
    @kernel
    def apply(op: Struct, mother: Array, father: Array, daughter: Array, son: Array) -> None:
        j, weight = below(op.rng, len(mother)), uniform(op.rng)
        note(op.trace, BLENDED, j, weight)
        daughter[j], son[j] = mix(op, j, father[j], mother[j], weight), mix(op, j, mother[j], father[j], weight)
        copy(daughter[j + 1 :], father[j + 1 :])
        copy(son[j + 1 :], mother[j + 1 :])
