"""Who survives: `apply(op, genomes, costs, children, child_costs)` puts every child into the population."""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array, copy, fill, rank, worst_of
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.lineage import PLACED
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note

KEPT = Event("replace", "elite:index value:cost", "#{elite}, of value {value}, is elite and survives.")


class Replacement(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return (context.space.rows(0), np.empty(0)) * 2

    def births(self, population: int, elite: int) -> int:
        raise NotImplementedError

    def check_elite(self, population: int, elite: int) -> None:
        if self.births(population, elite) < 1:
            raise Refusal(f"must be less than the population, {population}.", "algorithm.elite")


@inline
def put(op: Struct, genomes: Array, costs: Array, place: int, child: int, genome: Array, cost: float) -> None:
    note(op.trace, PLACED, child, place, cost, costs[place])
    copy(genomes[place], genome)
    costs[place] = cost


class Generational(Replacement):
    """In each step, children replace everybody but the elite."""

    name = "generational"
    title = "Generational"

    def births(self, population: int, elite: int) -> int:
        return population - elite

    def extras(self, context: Context, population: int) -> Json:
        return {"order": np.zeros(population, np.int64), "is_elite": np.zeros(population, np.uint8)}

    @staticmethod
    @kernel
    def apply(op: Struct, genomes: Array, costs: Array, children: Array, child_costs: Array) -> None:
        elite = op.order[: len(genomes) - len(children)]
        rank(costs, elite)
        fill(op.is_elite, 0)
        for place in elite:
            op.is_elite[place] = 1
            note(op.trace, KEPT, place, costs[place])
        child = 0
        for place in range(len(genomes)):
            if not op.is_elite[place]:
                put(op, genomes, costs, place, child, children[child], child_costs[child])
                child += 1


class SteadyState(Replacement):
    """In each step, one child replaces the worst individual. With linear-rank selection, this is Genitor."""

    name = "steady-state"
    title = "Steady state (Genitor)"

    def births(self, population: int, elite: int) -> int:
        return 1

    @staticmethod
    @kernel
    def apply(op: Struct, genomes: Array, costs: Array, children: Array, child_costs: Array) -> None:
        put(op, genomes, costs, worst_of(costs), 0, children[0], child_costs[0])
