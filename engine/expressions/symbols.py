"""A program is a row of symbols in prefix order: x1 * (x2 + 3) is MULTIPLY x1 ADD x2 3."""

from dataclasses import dataclass

import numpy as np

from evoscope.engine.core.arrays import Array
from evoscope.engine.core.compiler import inline

SYMBOL = np.int16
END = 0  # Fills a row after its program.
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, MIN, MAX, MOD, AND, OR, NAND, NOR, XOR = range(1, 14)
FIRST_UNARY = 20
NEGATE, SQUARE, ABS, SQRT, EXP, LOG, SIN, COS, TAN, NOT = range(FIRST_UNARY, 30)
ASIN, ACOS, ATAN, SINH, COSH, TANH, CBRT, LOG2, LOG10, FLOOR, CEIL, ROUND, SIGN = range(30, 43)
FIRST_VARIABLE = 64
FIRST_CONSTANT = 2048  # This symbol and those above it are places in a table of numbers.

SIGNS = {ADD: "+", SUBTRACT: "-", MULTIPLY: "*", DIVIDE: "/", POWER: "^"}
FUNCTIONS = {
    "sin": SIN, "cos": COS, "tan": TAN, "asin": ASIN, "acos": ACOS, "atan": ATAN,
    "sinh": SINH, "cosh": COSH, "tanh": TANH, "exp": EXP, "log": LOG, "log2": LOG2, "log10": LOG10,
    "sqrt": SQRT, "cbrt": CBRT, "square": SQUARE, "abs": ABS, "sign": SIGN,
    "floor": FLOOR, "ceil": CEIL, "round": ROUND, "min": MIN, "max": MAX, "mod": MOD, "pow": POWER,
}  # fmt: skip
GATES = {"and": AND, "or": OR, "nand": NAND, "nor": NOR, "xor": XOR, "not": NOT}


@inline
def arity(symbol: int) -> int:
    """Not for END."""
    return (symbol < FIRST_UNARY) + (symbol < FIRST_VARIABLE)


def arities(symbols: Array) -> Array:
    return (symbols < FIRST_UNARY).astype(np.int64) + (symbols < FIRST_VARIABLE)


@dataclass(frozen=True)
class Program:
    symbols: Array
    constants: Array

    def stack_height(self) -> int:
        return int(np.cumsum(1 - arities(self.symbols[::-1])).max())
