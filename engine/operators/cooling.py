"""Cooling schedules: `apply(op, share, stage)` gives the share of the first temperature that is left in `stage`.

Each goes on from the share that is left, so that one can follow another in the middle of a run.
"""

from typing import Any, ClassVar

from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.maths import log
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.structs import Struct

FROZEN = 1e-200  # Counts as 0, well before arithmetic grows slow.


class Cooling(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return 1.0, 1.0


class Geometric(Cooling):
    """Each stage multiplies the temperature by the same factor."""

    name = "geometric"
    title = "Geometric"
    factor: float = parameter(0.97, "The nearer to 1, the slower the cooling.", 0, 1, live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, share: float, stage: float) -> float:
        return share * op.factor if share > FROZEN else 0.0


class Linear(Cooling):
    """The temperature falls by equal amounts until it is 0."""

    name = "linear"
    title = "Linear"
    stages: int = parameter(500, "The number of stages from the first temperature to 0.", 1, 10**9, live=True)

    @staticmethod
    @kernel
    def apply(op: Struct, share: float, stage: float) -> float:
        return share - 1 / op.stages if share * op.stages > 1 + 1e-6 else 0.0


class Logarithmic(Cooling):
    """T / log₂(2 + stage): the form for which convergence is proved, and too slow to be of much use."""

    name = "logarithmic"
    title = "Logarithmic"

    @staticmethod
    @kernel
    def apply(op: Struct, share: float, stage: float) -> float:
        return share * log(1 + stage) / log(2 + stage)


class Steady(Cooling):
    """No cooling: Metropolis's algorithm. Set the temperature by hand."""

    name = "constant"
    title = "Constant"

    @staticmethod
    @kernel
    def apply(op: Struct, share: float, stage: float) -> float:
        return share
