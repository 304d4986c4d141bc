"""Migration: `apply(op, genomes, costs, borders, origins, thresholds)` moves individuals between islands.

Island k holds the places from `borders[k]` to `borders[k + 1]`. Where somebody arrives, `origins` gets their old
island plus one, or NEWCOMER.
"""

import math
import re
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator

from evoscope.engine.core.arrays import Array, best_of, copy, rank, worst_of
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.context import Context
from evoscope.engine.core.errors import Refusal, quoted
from evoscope.engine.core.operator import Operator
from evoscope.engine.core.parameters import Json, parameter
from evoscope.engine.core.problem import Problem, evaluate
from evoscope.engine.core.structs import Struct
from evoscope.engine.core.trace import Event, note

NATIVE, NEWCOMER = 0, 255

MIGRATED = Event(
    "migrate",
    "migrant:index home:index island:index place:index value:cost old:cost",
    "#{migrant} of island {home}, of value {value}, takes the place of #{place} on island {island}, of value {old}.",
)
RAISED = Event("migrate", "thresholds:cost", "Above the lowest level, the admission thresholds are {thresholds}.")
DROPPED = Event("migrate", "leaver:index island:index", "#{leaver} is too good to stay, but island {island} is full.")
DRAWN = Event("migrate", "newcomer:index value:cost", "#{newcomer} is drawn afresh, and has value {value}.")


def numbers_in(text: str | None) -> list[float]:
    if text and len(text) > 1000:
        raise Refusal("this list is too long.")
    numbers = []
    for word in re.findall(r"[^\s,;()\[\]]+", (text or "").replace("−", "-")):
        try:
            numbers.append(float(word))
        except ValueError:
            numbers.append(math.nan)
        if not math.isfinite(numbers[-1]):
            raise Refusal(f"{quoted(word)} is not a number.")
    return numbers


def _as_text(given: object) -> object:
    text = str(given) if isinstance(given, list | int | float) else given
    if not isinstance(text, str):
        return text
    return " ".join(repr(number).removesuffix(".0") for number in numbers_in(text)) or None


Numbers = Annotated[str | None, BeforeValidator(_as_text)]  # A list, or numbers typed apart by spaces or commas.


class Migration(Operator):
    members: ClassVar[dict[str, Any]] = {}
    evaluates: ClassVar[bool] = False

    def arguments(self, context: Context) -> tuple[Any, ...]:
        return context.space.rows(0), np.empty(0), np.empty(0, np.int64), np.empty(0, np.uint8), np.empty(0)

    def check_islands(self, islands: int) -> None:
        """Refuse parameters that do not fit so many islands."""


@inline
def move(op: Struct, genomes: Array, costs: Array, migrant: int, home: int, island: int, place: int) -> None:
    note(op.trace, MIGRATED, migrant, home, island, place, costs[migrant], costs[place])
    copy(genomes[place], genomes[migrant])
    costs[place] = costs[migrant]


class Ring(Migration):
    """Copies of each island's best replace the worst of the next island, all at once."""

    name = "ring"
    title = "Ring"
    migrants: int = parameter(2, "How many leave each island; at most half of the smallest.", 0, 1000, live=True)

    def extras(self, context: Context, population: int) -> Json:
        return {"order": np.zeros(population, np.int64)}

    @staticmethod
    @kernel
    def apply(op: Struct, genomes: Array, costs: Array, borders: Array, origins: Array, thresholds: Array) -> None:
        islands, migrants, order = len(borders) - 1, op.migrants, op.order
        for k in range(islands):
            rank(costs[borders[k] : borders[k + 1]], order[borders[k] : borders[k + 1]])
            migrants = min(migrants, (borders[k + 1] - borders[k]) // 2)  # So that no migrant is overwritten.
        for home in range(islands):
            island = (home + 1) % islands
            for i in range(migrants):
                migrant = borders[home] + order[borders[home] + i]
                place = borders[island] + order[borders[island + 1] - 1 - i]
                move(op, genomes, costs, migrant, home, island, place)
                origins[place] = home + 1


@inline
def mean_and_deviation(costs: Array) -> tuple[float, float]:
    """Of those that are defined; NaN if none is."""
    count, total, squares = 0, 0.0, 0.0
    for cost in costs:
        if cost < np.inf:
            count, total = count + 1, total + cost
    for cost in costs:
        if cost < np.inf:
            squares += (cost - total / count) * (cost - total / count)
    return total / count, np.sqrt(squares / count)


@kernel
def adapt_thresholds(costs: Array, borders: Array, thresholds: Array) -> None:
    top = len(thresholds) - 1
    lowest, _ = mean_and_deviation(costs[: borders[1]])
    _, deviation = mean_and_deviation(costs[borders[top] :])
    highest = costs[best_of(costs)] + (deviation if deviation < np.inf else 0.0)
    lowest = lowest if lowest >= highest else highest
    for level in range(1, top + 1):
        thresholds[level] = lowest + (highest - lowest) * (level - 1) / max(top - 1, 1) if highest < np.inf else np.inf


class FairCompetition(Migration):
    """Hierarchical fair competition: islands are levels, and whoever is too good for one moves up.

    An individual goes to the highest level whose threshold it beats, in place of the worst there; if it is no better
    than that one, it is dropped. The places left empty are filled at random, at one evaluation each. Left blank, the
    thresholds are set before each migration: evenly, from the mean of the lowest level to the best of all, less one
    standard deviation of the top level.
    """

    name = "hfc"
    title = "Fair competition (HFC)"
    needs_values = evaluates = True
    thresholds: Numbers = parameter(None, "The value to beat for each level but the lowest.", blank="adaptive")

    def check(self, problem: Problem) -> None:
        if (np.diff(problem.sign * np.array(numbers_in(self.thresholds))) > 0).any():
            raise Refusal("each must be at least as good as the one before.", "thresholds")

    def check_islands(self, islands: int) -> None:
        if (count := len(numbers_in(self.thresholds))) not in (0, islands - 1):
            raise Refusal(f"{islands} levels need {islands - 1}, not {count}.", "algorithm.migration.thresholds")

    def extras(self, context: Context, population: int) -> Json:
        return {"problem": context.evaluator, "fixed": context.problem.sign * np.array(numbers_in(self.thresholds))}

    @staticmethod
    @kernel
    def apply(op: Struct, genomes: Array, costs: Array, borders: Array, origins: Array, thresholds: Array) -> None:
        adapt_thresholds(costs, borders, thresholds)
        copy(thresholds[1:], op.fixed)
        note(op.trace, RAISED, thresholds[1:])

        top = len(thresholds) - 1
        for home in range(top - 1, -1, -1):
            for i in range(borders[home], borders[home + 1]):
                level = top
                while level > home and not costs[i] < thresholds[level]:
                    level -= 1
                if level > home:
                    place = borders[level] + worst_of(costs[borders[level] : borders[level + 1]])
                    if costs[i] < costs[place]:
                        move(op, genomes, costs, i, home, level, place)
                        origins[place] = home + 1
                    else:
                        note(op.trace, DROPPED, i, level)
                    costs[i], origins[i] = np.inf, NEWCOMER

        for i in range(len(costs)):
            if origins[i] == NEWCOMER:
                op.problem.sample(genomes[i : i + 1])
                evaluate(op.problem, genomes[i : i + 1], costs[i : i + 1])
                note(op.trace, DRAWN, i, costs[i])
