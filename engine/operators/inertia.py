"""The inertia of the next step: `apply(op, chosen, current, opening_cost)`.

`chosen` is the user's setting, `current` the last step's inertia, and `opening_cost` the best cost at step 0.
"""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import clip
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.problem import Problem
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note

# The change of inertia, by the gap left (rows: small, medium, large) and the inertia (columns: low, medium, high).
RULES = np.array([[0.02, -0.02, -0.05], [0.05, 0.0, -0.05], [0.05, 0.02, -0.02]])
LOW_INERTIA, HIGH_INERTIA = 0.4, 1.0
RULED = Event("inertia", "gap change", "With {gap} of the first gap left, the rules add {change}.", detail=True)


class InertiaControl(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return 0.0, 0.0, 0.0


class Constant(InertiaControl):
    """The inertia stays as set."""

    name = "constant"
    title = "Constant"

    @staticmethod
    @kernel
    def apply(op: Struct, chosen: float, current: float, opening_cost: float) -> float:
        return chosen


class Cooled(InertiaControl):
    """The inertia falls in a straight line, so that the swarm turns from exploring to refining."""

    name = "cooled"
    title = "Cooled"
    final: float = parameter(0.4, "The inertia at the end of cooling.", 0, 2, title="Final inertia", live=True)
    steps: int = parameter(200, "How long the cooling takes.", 1, 10**9, title="Cooling steps", live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, chosen: float, current: float, opening_cost: float) -> float:
        return float(chosen + (op.final - chosen) * min(op.tally.step / op.steps, 1.0))


@inline
def membership(level: float, grade: int) -> float:
    """Three triangles over [0, 1] that add up to one."""
    return max(0.0, 1 - abs(2 * clip(level, 0.0, 1.0) - grade))


class Fuzzy(InertiaControl):
    """Nine rules, such as "if the gap to the optimum is small and the inertia is low, raise it a little"."""

    name = "fuzzy"
    title = "Fuzzy rules"
    needs_values = True

    def check(self, problem: Problem) -> None:
        if problem.optimum() is None:
            raise Refusal(f"the rules measure the gap to the optimum, which '{problem.name}' does not know.", "name")

    def extras(self, context: Context, population: int) -> Json:
        return {"floor": context.problem.sign * (context.problem.optimum() or 0.0)}

    @staticmethod
    @kernel
    def apply(op: Struct, chosen: float, current: float, opening_cost: float) -> float:
        gap = (op.tally.best_cost - op.floor) / (opening_cost - op.floor)
        level = (current - LOW_INERTIA) / (HIGH_INERTIA - LOW_INERTIA)
        change = 0.0
        for row in range(3):
            for column in range(3):
                change += membership(gap, row) * membership(level, column) * RULES[row, column]
        note(op.trace, RULED, gap, change)
        return current + change
