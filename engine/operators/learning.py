"""How probabilities learn: `apply(op, probabilities, frequencies)` moves the first towards the second."""

from typing import Any, ClassVar

import numpy as np

from evoscope.engine.core.arrays import Array, copy
from evoscope.engine.core.compiler import kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import parameter
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note

ADOPTED = Event("learn", "", "These become the probabilities.")
APPROACHED = Event("learn", "rate probabilities", "The probabilities go {rate} of the way there: {probabilities}.")


class Learning(Operator):
    members: ClassVar[dict[str, Any]] = {}

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return np.empty(0), np.empty(0)

    def usual_selected(self, population: int) -> int:
        raise NotImplementedError


class Marginals(Learning):
    """Univariate marginal distribution: the probabilities are the frequencies among the selected."""

    name = "umda"
    title = "UMDA"

    def usual_selected(self, population: int) -> int:
        return max(3 * population // 10, 1)

    @staticmethod
    @kernel
    def apply(op: Struct, probabilities: Array, frequencies: Array) -> None:
        copy(probabilities, frequencies)
        note(op.trace, ADOPTED)


class Incremental(Learning):
    """Population-based incremental learning: the probabilities move part of the way. They do not mutate."""

    name = "pbil"
    title = "PBIL"
    rate: float = parameter(0.1, "How far the probabilities move in a step.", 0, 1, title="Learning rate", live=True)

    def usual_selected(self, population: int) -> int:
        return 1

    @staticmethod
    @kernel
    def apply(op: Struct, probabilities: Array, frequencies: Array) -> None:
        for j in range(len(probabilities)):
            probabilities[j] += op.rate * (frequencies[j] - probabilities[j])
        note(op.trace, APPROACHED, op.rate, probabilities)
