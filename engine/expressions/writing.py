"""Programs as text. Read again, the text gives the same tree, and so the same values."""

from evoscope.engine.expressions import symbols as s
from evoscope.engine.expressions.symbols import Program

NAMES = {symbol: name for name, symbol in (s.FUNCTIONS | s.GATES).items()} | s.SIGNS | {s.NEGATE: "-"}
SIGNED, SUM, PRODUCT, POWER, ATOM = range(5)  # How tightly a piece of text holds together.
BINDING = {s.ADD: SUM, s.SUBTRACT: SUM, s.MULTIPLY: PRODUCT, s.DIVIDE: PRODUCT, s.POWER: POWER}
Piece = tuple[str, int]


def names_of(program: Program) -> list[str]:
    return [
        repr(float(program.constants[symbol - s.FIRST_CONSTANT])).removesuffix(".0")
        if symbol >= s.FIRST_CONSTANT
        else NAMES.get(symbol, f"x{symbol - s.FIRST_VARIABLE + 1}")
        for symbol in program.symbols.tolist()
    ]


def _held(piece: Piece, binding: int) -> str:
    return piece[0] if piece[1] >= binding else f"({piece[0]})"


def _joined(symbol: int, left: Piece, right: Piece) -> Piece:
    if symbol == s.POWER and right[0] == "2":  # With the sign, it would be read as SQUARE.
        return f"pow({left[0]}, 2)", ATOM
    if symbol not in BINDING:
        return f"{NAMES[symbol]}({left[0]}, {right[0]})", ATOM
    binding = BINDING[symbol]
    sign = f" {NAMES[symbol]} " if binding == SUM else NAMES[symbol]
    first = _held(left, {SUM: SIGNED, PRODUCT: PRODUCT, POWER: ATOM}[binding])
    return f"{first}{sign}{_held(right, binding + 1)}", binding


def text_of(program: Program) -> str:
    stack: list[Piece] = []
    for symbol, name in zip(reversed(program.symbols.tolist()), reversed(names_of(program)), strict=True):
        if symbol < s.FIRST_UNARY:
            stack.append(_joined(symbol, stack.pop(), stack.pop()))
        elif symbol == s.NEGATE:
            stack.append((f"-{_held(stack.pop(), POWER)}", SIGNED))
        elif symbol == s.SQUARE:
            stack.append((f"{_held(stack.pop(), ATOM)}^2", POWER))
        elif symbol < s.FIRST_VARIABLE:
            stack.append((f"{name}({stack.pop()[0]})", ATOM))
        else:
            stack.append((name, SIGNED if name.startswith("-") else ATOM))
    return stack[0][0]
