"""Cuts typed text into words, numbers and signs, and brings the many ways of writing each to one."""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Literal, NamedTuple

from evoscope.engine.core.errors import Refusal, quoted

MOST_CHARACTERS = 10_000
INDICES = ("i", "j", "k")
LOOPS = ("sum", "prod")
SYNONYMS = {
    "ln": "log", "arcsin": "asin", "arccos": "acos", "arctan": "atan", "sgn": "sign", "fabs": "abs", "power": "pow",
    "product": "prod", "π": "pi", "√": "sqrt", "Σ": "sum", "∑": "sum", "Π": "prod", "∏": "prod",
    "**": "^", ".^": "^", ".*": "*", "./": "/", "≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "==": "=",
}  # fmt: skip
# One character for one, so that places stay true. The last range is the full-width forms of Asian keyboards.
PLAIN = str.maketrans("−–—×·⋅∗÷⩽⩾₀₁₂₃₄₅₆₇₈₉ᵢⱼ", "---****/≤≥0123456789ij") | {0xFEE0 + c: c for c in range(33, 127)}
RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
NUMBER = r"(?:\d+(?:\.(?!\.)\d*)?|\.\d+)(?:e[-+]?\d+)?"
TOKEN = re.compile(
    rf"(?P<skip>\s+|(?:numpy|np|math)\.)|(?P<number>{NUMBER})|(?P<word>[a-z]+\d*)|(?P<letter>[π√Σ∑Π∏])"
    r"|(?P<raised>⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)|(?P<sign>\*\*|\.[.^*/]|[<>=]=|=[<>]|[-+*/^%()\[\]{}|,_<>=≤≥])",
    re.ASCII | re.IGNORECASE,
)


class Token(NamedTuple):
    kind: Literal["number", "name", "sign", "end"]
    text: str
    place: int


def fault(source: str, place: int, reason: str) -> Refusal:
    """A refusal that points at a character."""
    if place >= len(source):
        return Refusal(f"at the end (character {len(source) + 1}), {reason}")
    before, after = source[max(place - 12, 0) : place], source[place : place + 12]
    excerpt = " ".join(f"{'…' * (place > 12)}{before}▸{after}{'…' * (len(source) > place + 12)}".split())
    return Refusal(f"at character {place + 1} of “{excerpt}”, {reason}")


def _names_in(word: str, place: int, functions: Collection[str]) -> list[Token] | None:
    """`xy` and `2pixsin(x)` are products. Only the last factor can be a function."""
    names, start = [], 0
    while (last := SYNONYMS.get(word[start:], word[start:])) not in functions:
        if not (value := re.match(r"x(?:\d+|[ijk])?|pi|[yzenijk]", word[start:])):
            return None
        names.append(Token("name", value[0], place + start))
        if (start := start + value.end()) == len(word):
            return names
    return [*names, Token("name", last, place + start)]


def _unknown(word: str, functions: Collection[str]) -> str:
    if glued := re.fullmatch(rf"({'|'.join(functions)})(x\d*|[yz]|\d+)", word):
        return f"{quoted(word)} is not known; did you mean '{glued[1]}({glued[2]})'?"
    if nearest := get_close_matches(word[:40], [*functions, "pi", "ln"], n=1):
        return f"{quoted(word)} is not known; did you mean '{nearest[0]}'?"
    return f"{quoted(word)} is not known; the variables are x1, x2, … or x, y and z."


def tokens_of(source: str, functions: Collection[str]) -> Iterator[Token]:
    if len(source) > MOST_CHARACTERS:
        raise Refusal(f"a formula can have at most {MOST_CHARACTERS:,} characters, not {len(source):,}.")
    text, place = re.sub(r"\s", " ", source.translate(PLAIN)), 0
    while place < len(text):
        if not (found := TOKEN.match(text, place)):
            raise fault(source, place, f"{quoted(source[place])} has no meaning in a formula.")
        if found.lastgroup == "word":
            if not (names := _names_in(found[0].lower(), place, functions)):
                raise fault(source, place, _unknown(found[0].lower(), functions))
            yield from names
        elif found.lastgroup == "raised":
            yield from (Token("sign", "^", place), Token("number", found[0].translate(RAISED), place))
        elif found.lastgroup == "number":
            yield Token("number", found[0], place)
        elif found.lastgroup != "skip":
            yield Token("sign" if found.lastgroup == "sign" else "name", SYNONYMS.get(found[0], found[0]), place)
        place = found.end()
    yield Token("end", "", len(text))
