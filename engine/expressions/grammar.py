"""Reads a formula by recursive descent. Nothing typed is ever run as Python.

sum     = product {("+" | "-") product}
product = signed {("*" | "/" | "%") signed | power}      A product needs no sign: 2x, (x + 1)(x - 1).
signed  = {"+" | "-"} power                              So -x^2 is -(x^2).
power   = atom ["^" signed]                              So 2^3^2 is 2^9.
atom    = number | variable | "(" sum ")" | "|" sum "|" | function "(" sum {"," sum} ")"
"""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from evoscope.engine.core.errors import Refusal
from evoscope.engine.expressions import symbols as s
from evoscope.engine.expressions.tokens import INDICES, LOOPS, Token, fault, tokens_of

MOST_NESTING = 60
BRACKETS = {"(": ")", "[": "]", "{": "}"}
CONSTANTS = {"pi": math.pi, "e": math.e}
COMPARISONS = ("<=", ">=", "<", ">", "=")
HEADING = re.compile(r"\s*(?:[fgh]\s*(?:\([\w\s,]*\))?|[yz])\s*=(?![=<>])", re.IGNORECASE)  # f(x, y) =


@dataclass(frozen=True)
class Counter:
    """n, or the index of a sum."""

    name: str
    place: int


@dataclass(frozen=True)
class Variable:
    number: "Term | None"  # None is a bare x: the first variable, or each in turn inside a sum.
    place: int


@dataclass(frozen=True)
class Call:
    """The symbols, outermost first, then their arguments. A chain such as a + b - c is one call."""

    symbols: tuple[int, ...]
    arguments: tuple["Term", ...]


@dataclass(frozen=True)
class Loop:
    symbol: int
    body: "Term"
    index: str | None
    limits: tuple["Term", "Term"] | None
    place: int


Term = float | Counter | Variable | Call | Loop


class Reader:
    def __init__(self, source: str, functions: Mapping[str, int] = s.FUNCTIONS, start: int = 0) -> None:
        self.source, self.functions = source, functions
        self.tokens = list(tokens_of(" " * start + source[start:], [*functions, *LOOPS]))
        self.at, self.nesting, self.in_bars = 0, 0, False

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def take(self, *signs: str) -> str | None:
        if (text := self.next.text) not in signs:
            return None
        self.at += 1
        return text

    def fault(self, reason: str, token: Token | None = None) -> Refusal:
        return fault(self.source, (token or self.next).place, reason)

    def finish(self) -> None:
        text = self.next.text
        if text in BRACKETS.values():
            raise self.fault(f"this '{text}' closes nothing.")
        if text in COMPARISONS:
            raise self.fault("a comparison belongs among the constraints.")
        if text:
            raise self.fault(f"'{text}' is not expected." + " Decimals take a point." * (text == ","))

    def close(self, opener: Token, sign: str) -> None:
        if self.next.kind == "end":
            raise self.fault(f"this '{opener.text}' is never closed.", opener)
        if not self.take(sign):
            raise self.fault(f"'{sign}' is expected, not '{self.next.text}'.")

    @contextmanager
    def deeper(self, in_bars: bool) -> Iterator[None]:
        if self.nesting == MOST_NESTING:
            raise self.fault(f"brackets and powers can be nested at most {MOST_NESTING} deep.")
        outside, self.in_bars, self.nesting = self.in_bars, in_bars, self.nesting + 1
        yield
        self.in_bars, self.nesting = outside, self.nesting - 1

    def sum(self) -> Term:
        symbols, terms = [], [self.product()]
        while sign := self.take("+", "-"):
            symbols.append(s.ADD if sign == "+" else s.SUBTRACT)
            terms.append(self.product())
        return Call(tuple(reversed(symbols)), tuple(terms)) if symbols else terms[0]

    def product(self) -> Term:
        symbols, factors = [], [self.signed()]
        while (sign := self.take("*", "/", "%")) or self.factor_follows():
            symbols.append({"/": s.DIVIDE, "%": s.MOD}.get(sign or "*", s.MULTIPLY))
            factors.append(self.signed())
        return Call(tuple(reversed(symbols)), tuple(factors)) if symbols else factors[0]

    def factor_follows(self) -> bool:
        if self.next.kind == "number":
            raise self.fault("a sign such as * or + is missing before this number.")
        return self.next.kind == "name" or self.next.text in BRACKETS or (self.next.text == "|" and not self.in_bars)

    def signed(self) -> Term:
        is_negative = False
        while sign := self.take("+", "-"):
            is_negative ^= sign == "-"
        term = self.atom()
        if self.take("^"):
            with self.deeper(self.in_bars):
                term = _power(term, self.signed())
        if not is_negative:
            return term
        return -term if isinstance(term, float) else Call((s.NEGATE,), (term,))

    def atom(self) -> Term:
        token = self.next
        if token.text in BRACKETS or token.text == "|":
            self.at += 1
            with self.deeper(token.text == "|"):
                inside = self.sum()
            self.close(token, BRACKETS.get(token.text, "|"))
            return Call((s.ABS,), (inside,)) if token.text == "|" else inside
        if token.kind not in ("number", "name"):
            raise self.fault("a number, a variable or a bracket is expected.")
        self.at += 1
        if token.kind == "number":
            if not math.isfinite(number := float(token.text)):
                raise self.fault("this number is too large.", token)
            return number
        if token.text in self.functions or token.text in LOOPS:
            return self.call(token)
        if token.text in CONSTANTS:
            return CONSTANTS[token.text]
        return Counter(token.text, token.place) if token.text in ("n", *INDICES) else self.variable(token)

    def variable(self, token: Token) -> Variable:
        """y, x2, x_2, xi, x[i + 1], x_{i + 1} and x(2)."""
        name, place = token.text, token.place
        if name in ("y", "z"):
            return Variable(2.0 if name == "y" else 3.0, place)
        if name != "x":
            return Variable(Counter(name[1], place) if name[1] in INDICES else float(name[1:]), place)
        inside = self.tokens[self.at + 1 : self.at + 3]
        is_indexed = len(inside) == 2 and self.next.text == "(" and (
            inside[0].text in INDICES or (inside[0].text.isdigit() and inside[1].text == ")")
        )  # fmt: skip
        if is_indexed or self.next.text == "[" or self.take("_"):
            with self.deeper(False):
                return Variable(self.atom(), place)
        return Variable(None, place)

    def call(self, name: Token) -> Term:
        opener = self.next
        with self.deeper(self.in_bars and opener.text not in BRACKETS):
            if not self.take(*BRACKETS):
                if self.source[name.place] == "√":
                    return Call((s.SQRT,), (self.atom(),))
                raise self.fault(f"'{name.text}' needs brackets, as in {name.text}(x).", name)
            term = self.loop(name) if name.text in LOOPS else self.arguments(name)
        self.close(opener, BRACKETS[opener.text])
        return term

    def arguments(self, name: Token) -> Term:
        symbol, arguments = self.functions[name.text], [self.sum()]
        while self.take(","):
            arguments.append(self.sum())
        needed, takes_more = 1 + (symbol < s.FIRST_UNARY), symbol in (s.MIN, s.MAX)
        if len(arguments) < needed or (len(arguments) > needed and not takes_more):
            wanted = ("one argument", "two arguments")[needed - 1] + " or more" * takes_more
            raise self.fault(f"'{name.text}' takes {wanted}, not {len(arguments)}.", name)
        return Call((symbol,) * max(len(arguments) - 1, 1), tuple(arguments))

    def loop(self, name: Token) -> Loop:
        """sum(xi^2), sum(i = 1..n, xi^2) or sum(xi^2, i = 1..n)."""
        if self.next.text in INDICES and self.tokens[self.at + 1].text == "=":
            index, limits = self.range()
            self.expect(",")
            body = self.sum()
        else:
            body = self.sum()
            index, limits = self.range() if self.take(",") else (None, None)
        return Loop(s.ADD if name.text == "sum" else s.MULTIPLY, body, index, limits, name.place)

    def range(self) -> tuple[str | None, tuple[Term, Term] | None]:
        index = self.expect(*INDICES)
        self.expect("=")
        first = self.sum()
        self.expect("..")
        return index, (first, self.sum())

    def expect(self, *signs: str) -> str:
        if not (sign := self.take(*signs)):
            raise self.fault(f"'{signs[0]}' is expected, as in sum(i = 1..n, xi^2).")
        return sign


def _power(base: Term, exponent: Term) -> Term:
    if base == math.e:
        return Call((s.EXP,), (exponent,))
    return Call((s.SQUARE,), (base,)) if exponent == 2 else Call((s.POWER,), (base, exponent))


def read_formula(source: str, functions: Mapping[str, int] = s.FUNCTIONS) -> Term:
    if not source.strip():
        raise Refusal("type a formula, such as sin(3*x1) + x2^2.")
    heading = HEADING.match(source)
    reader = Reader(source, functions, heading.end() if heading else 0)
    term = reader.sum()
    reader.finish()
    return term


def read_comparisons(source: str) -> list[tuple[Term, str]]:
    """Each as a term and how it must compare with zero: <=, < or =. A chain such as 0 < x < 1 gives two."""
    reader, found = Reader(source), list[tuple[Term, str]]()
    left = reader.sum()
    while sign := reader.take(*COMPARISONS):
        right = reader.sum()
        found.append((Call((s.SUBTRACT,), (right, left) if ">" in sign else (left, right)), sign.replace(">", "<")))
        left = right
    reader.finish()
    if not found:
        raise reader.fault("a comparison such as <= 0 is missing.")
    return found
