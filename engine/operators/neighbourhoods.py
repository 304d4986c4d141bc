"""Whom a particle follows: `apply(op, costs, guides)` finds the best memory in each particle's neighbourhood."""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array, best_of, fill
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.structs import Struct


class Neighbourhood(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return np.empty(0), np.empty(0, np.int64)


class Global(Neighbourhood):
    """Everybody follows the best of the whole swarm: quick, but easily trapped."""

    name = "global"
    title = "Global"

    @staticmethod
    @kernel
    def apply(_: Struct, costs: Array, guides: Array) -> None:
        fill(guides, best_of(costs))


class Ring(Neighbourhood):
    """A particle knows only the one before it and the one after it, so news travels slowly."""

    name = "ring"
    title = "Ring"

    @staticmethod
    @kernel
    def apply(_: Struct, costs: Array, guides: Array) -> None:
        last = len(costs) - 1
        for i in range(len(costs)):
            guide = i
            for other in (i - 1 if i > 0 else last, i + 1 if i < last else 0):
                if costs[other] < costs[guide] or (costs[other] == costs[guide] and other < guide):
                    guide = other
            guides[i] = guide
