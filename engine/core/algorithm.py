"""What an algorithm declares. Everything else, from forms to rewind, is derived from it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from evoscope.engine.core.compiler import Kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.errors import Refusal
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Component, Json
from evoscope.engine.core.problem import POPULATION_COLUMNS, Problem
from evoscope.engine.core.structs import State, Struct

if TYPE_CHECKING:
    from evoscope.engine.core.view import Panel

MOST_INDIVIDUALS = 50_000
MOST_GENOME_BYTES = 8_000_000
MOST_WORK = 100_000_000  # Genes read in one step. It keeps a step, and so a pause, near a tenth of a second.


@dataclass(frozen=True)
class Card:
    """A run in the gallery. `shot` is the panel and the step that make its picture; `speed` is in steps a second."""

    name: str
    title: str
    sentence: str
    spec: Json
    shot: tuple[str, int]
    speed: float | None = None


class Algorithm(Component):
    """The kernels take the state and the setup.

    The state holds all that one step hands to the next. The setup holds parameters, operators and working space,
    and is built again whenever a parameter changes.
    """

    members: ClassVar[dict[str, Any]] = {}
    family: ClassVar[str]
    citation: ClassVar[str]
    pseudocode: ClassVar[dict[str, str]]  # By the labels that events use.
    cards: ClassVar[tuple[Card, ...]]  # The first is the example.
    accepts: ClassVar[tuple[str, ...]]  # Kinds of representation; a simulation has none.
    columns: ClassVar[tuple[str, ...]]
    has_parents: ClassVar[bool] = False  # Whether `step` writes the notes of core.lineage.
    speed: ClassVar[float] = 10  # Steps a second that the eye can follow.
    default_steps: ClassVar[int] = 1000

    start: ClassVar[Kernel]
    step: ClassVar[Kernel]
    measure: ClassVar[Kernel]  # Also takes a row, and fills in `columns`.

    def state(self, context: Context) -> State:
        raise NotImplementedError

    def setup(self, context: Context) -> Struct:
        raise NotImplementedError

    def panels(self, problem: Any) -> list["Panel"]:
        """The stage first."""
        raise NotImplementedError

    def check(self, problem: Any) -> None:
        """Refuse what does not fit together."""

    def notices(self) -> list[str]:
        """What the user should know about these settings."""
        return []

    def evaluations_per_step(self) -> int:
        return 0

    def operators(self) -> dict[str, Operator]:
        return {slot: value for slot, value in self.__dict__.items() if isinstance(value, Operator)}


class Optimiser(Algorithm):
    """Its state has `genomes` and their `costs`."""

    columns: ClassVar[tuple[str, ...]] = POPULATION_COLUMNS
    admit: ClassVar[Kernel]  # Also takes a genome, as a batch of one, puts it into the population and says where.
    population: int

    def evaluations_per_step(self) -> int:
        return self.population

    def check(self, problem: Problem) -> None:
        space = problem.representation()
        parts: dict[str, Algorithm | Operator] = {"name": self, **self.operators()}
        for slot, part in parts.items():
            if part.accepts and space.kind not in part.accepts:
                kinds = " or ".join(part.accepts)
                reason = f"'{part.name}' works on {kinds}, but the genomes of '{problem.name}' are {space.kind}."
                raise Refusal(reason, f"algorithm.{slot}")
        for slot, operator in self.operators().items():
            try:
                operator.check(space)
            except Refusal as refusal:
                raise Refusal(refusal.reason, f"algorithm.{slot}.{refusal.field}") from None
        most = min(MOST_GENOME_BYTES // space.rows(1).nbytes, MOST_WORK // problem.work())
        if self.population > most:
            raise Refusal(f"can be at most {most:,} on a problem of this size.", "algorithm.population")

    def wire(self, context: Context, **fields: Any) -> Struct:
        """A setup with the numeric parameters, the bound operators, the problem and `fields`."""
        operators = {slot: operator.bind(context, self.population) for slot, operator in self.operators().items()}
        return Struct(**self.numbers() | context.shared | operators | {"problem": context.evaluator} | fields)
