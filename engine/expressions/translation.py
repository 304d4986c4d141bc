"""Turns a formula that has been read into a program, writing out its sums and products term by term."""

from collections.abc import Iterator

import numpy as np

from evoscope.engine.core.errors import Refusal
from evoscope.engine.expressions import symbols as s
from evoscope.engine.expressions.grammar import Call, Counter, Loop, Term, Variable
from evoscope.engine.expressions.symbols import Program
from evoscope.engine.expressions.tokens import INDICES, fault

MOST_SYMBOLS = 30_000
USUAL_VARIABLES = 2
Indices = dict[str, int]  # Those of the enclosing sums, outermost first.


def _variables_in(term: Term, in_loop: bool = False) -> Iterator[tuple[Variable, bool]]:
    if isinstance(term, Variable):
        yield term, in_loop
    elif isinstance(term, Loop):
        yield from _variables_in(term.body, True)
    elif isinstance(term, Call):
        for argument in term.arguments:
            yield from _variables_in(argument, in_loop)


def variables_needed(term: Term) -> int:
    """The highest that it names, and at least USUAL_VARIABLES if it runs over all of them."""
    needs = (
        variable.number if isinstance(variable.number, float) else USUAL_VARIABLES if in_loop else 1
        for variable, in_loop in _variables_in(term)
    )
    return int(min(max([1, *needs]), MOST_SYMBOLS))


class Translator:
    def __init__(self, source: str, variables: int) -> None:
        self.source, self.variables = source, variables
        self.symbols: list[int] = []
        self.constants: dict[float, int] = {}
        self.terms_visited = 0

    def visit(self, count: int = 1) -> None:
        self.terms_visited += count
        if len(self.symbols) > MOST_SYMBOLS or self.terms_visited > 5 * MOST_SYMBOLS:
            raise Refusal(f"with its sums written out, a formula can have at most {MOST_SYMBOLS:,} symbols.")

    def emit(self, term: Term, indices: Indices) -> None:
        if isinstance(term, Call):
            self.symbols += term.symbols
            for argument in term.arguments:
                self.emit(argument, indices)
        elif isinstance(term, Variable):
            self.symbols.append(s.FIRST_VARIABLE + self.checked_number(term, indices) - 1)
        elif isinstance(term, Loop):
            self.emit_loop(term, indices)
        else:
            value = float(self.whole(term, indices, term.place)) if isinstance(term, Counter) else term
            self.symbols.append(s.FIRST_CONSTANT + self.constants.setdefault(value, len(self.constants)))
        self.visit()

    def whole(self, term: Term, indices: Indices, place: int) -> int:
        self.visit()
        if isinstance(term, Counter):
            if term.name != "n" and term.name not in indices:
                raise fault(self.source, term.place, f"'{term.name}' has a meaning only inside sum(…) or prod(…).")
            return indices.get(term.name, self.variables)
        if isinstance(term, float) and term.is_integer():
            return int(term)
        if isinstance(term, Call) and {*term.symbols} <= {s.ADD, s.SUBTRACT, s.MULTIPLY}:
            total, *others = (self.whole(argument, indices, place) for argument in term.arguments)
            for symbol, other in zip(reversed(term.symbols), others, strict=True):
                total = {s.ADD: total + other, s.SUBTRACT: total - other, s.MULTIPLY: total * other}[symbol]
            if abs(total) < 2**53:
                return total
        raise fault(self.source, place, "an index is made of whole numbers, i, j, k and n, with +, - and *.")

    def number(self, variable: Variable, indices: Indices) -> int:
        if variable.number is None:
            return next(reversed(indices.values()), 1)
        return self.whole(variable.number, indices, variable.place)

    def checked_number(self, variable: Variable, indices: Indices) -> int:
        number = self.number(variable, indices)
        if number < 1:
            raise fault(self.source, variable.place, "the variables are numbered from 1.")
        if number > self.variables:
            known = "x1" if self.variables == 1 else f"x1 to x{self.variables}"
            raise fault(self.source, variable.place, f"x{number:.6g} is used, but there are bounds only for {known}.")
        return number

    def range_of(self, loop: Loop, index: str, indices: Indices) -> list[int]:
        """Without limits, every index for which the variables exist: with x[i + 1], that is 1 to n - 1."""
        if loop.limits:
            first, last = (self.whole(limit, indices, loop.place) for limit in loop.limits)
            self.visit(max(last - first, 0))
            return list(range(first, last + 1))
        own = [variable for variable, is_inner in _variables_in(loop.body) if not is_inner]
        self.visit(self.variables)
        every = range(1, self.variables + 1)
        fitting = [i for i in every if all(self.number(v, indices | {index: i}) in every for v in own)]
        return fitting or list(every)  # If none fits, the variable at fault is pointed out.

    def emit_loop(self, loop: Loop, indices: Indices) -> None:
        index = loop.index or next((name for name in INDICES if name not in indices), None)
        if index is None or index in indices:
            raise fault(self.source, loop.place, "each of i, j and k can count only one of the nested sums.")

        def in_halves(values: list[int]) -> None:  # A balanced tree keeps the stack low.
            if len(values) == 1:
                self.emit(loop.body, indices | {index: values[0]})
            else:
                self.symbols.append(loop.symbol)
                in_halves(values[: len(values) // 2])
                in_halves(values[len(values) // 2 :])

        if values := self.range_of(loop, index, indices):
            in_halves(values)
        else:
            self.emit(float(loop.symbol == s.MULTIPLY), indices)


def translate(term: Term, source: str, variables: int) -> Program:
    translator = Translator(source, variables)
    translator.emit(term, {})
    return Program(np.array(translator.symbols, s.SYMBOL), np.array(list(translator.constants), np.float64))
