"""Runs a program on many points at once: each symbol is one loop over a row of values, which vectorises."""

import math
from collections.abc import Iterable

import numpy as np

from evoscope.engine.core import elementary
from evoscope.engine.core.arrays import Array, fill
from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.elementary import WIDE_ANGLE, reduce_angle, reduce_wide_angle, sine
from evoscope.engine.core.maths import LN2, exp
from evoscope.engine.core.structs import Bound, Struct
from evoscope.engine.expressions import symbols as s
from evoscope.engine.expressions.symbols import Program

CACHE_LINE = 8  # In numbers.
QUICK = (s.ADD, s.SUBTRACT, s.MULTIPLY, s.DIVIDE, s.NEGATE, s.SQUARE, s.ABS, *s.GATES.values())
EFFORTS = dict.fromkeys(QUICK, 1) | dict.fromkeys((s.SQRT, s.EXP, s.LOG, s.SIN, s.COS), 5)
RARE_EFFORT = 30  # The other functions take one number at a time.


@kernel
def _rare_binary(symbol: int, a: float, b: float) -> float:
    if symbol == s.POWER:
        return elementary.raise_to(a, b)
    if symbol == s.MOD:
        return a % b  # Exact, so every system agrees.
    if a != a or b != b:
        return np.nan
    return min(a, b) if symbol == s.MIN else max(a, b)


@kernel
def _rare_unary(symbol: int, x: float) -> float:
    if symbol == s.ASIN:
        return elementary.asin(x)
    if symbol == s.ACOS:
        return elementary.acos(x)
    if symbol == s.ATAN:
        return elementary.atan(x)
    if symbol == s.SINH:
        return elementary.sinh(x)
    if symbol == s.COSH:
        return elementary.cosh(x)
    if symbol == s.TANH:
        return elementary.tanh(x)
    if symbol == s.CBRT:
        return elementary.cbrt(x)
    if symbol == s.LOG2:
        return elementary.ln(x) / LN2
    if symbol == s.LOG10:
        return elementary.ln(x) / elementary.LN10
    if symbol == s.FLOOR:
        return float(np.floor(x))
    if symbol == s.CEIL:
        return float(np.ceil(x))
    if symbol == s.ROUND:  # Halves go away from zero, as at school.
        return math.copysign(np.floor(abs(x)) + (abs(x) - np.floor(abs(x)) >= 0.5), x)
    return 1 - x if symbol == s.NOT else float(np.sign(x))


@kernel
def _sines(out: Array, angles: Array, lead: int) -> None:
    """Of the angles plus `lead` quarter turns."""
    wide = 0
    for k in range(len(out)):
        quarters, rest = reduce_angle(angles[k])
        out[k] = sine(quarters + lead, rest)
        wide += abs(angles[k]) >= WIDE_ANGLE
    for k in range(len(out) if wide else 0):
        if abs(angles[k]) >= WIDE_ANGLE:
            quarters, rest = reduce_wide_angle(angles[k])
            out[k] = sine(quarters + lead, rest)


@kernel
def _function(machine: Struct, symbol: int, out: Array, a: Array, b: Array) -> None:
    if symbol == s.DIVIDE:
        for k in range(len(out)):
            out[k] = a[k] / b[k]
    elif symbol == s.NEGATE:
        for k in range(len(out)):
            out[k] = -a[k]
    elif symbol < s.FIRST_UNARY:
        for k in range(len(out)):
            out[k] = _rare_binary(symbol, a[k], b[k])
    elif s.SIN <= symbol <= s.TAN:
        _sines(out, a, int(symbol == s.COS))
        if symbol == s.TAN:
            _sines(machine.spare[: len(out)], a, int(symbol == s.TAN))
            for k in range(len(out)):
                out[k] /= machine.spare[k]
    elif symbol == s.EXP:
        for k in range(len(out)):
            out[k] = exp(a[k])
    elif symbol == s.LOG:
        for k in range(len(out)):
            out[k] = elementary.ln(a[k])
    elif symbol == s.SQRT:
        for k in range(len(out)):
            out[k] = np.sqrt(a[k])
    elif symbol == s.ABS:
        for k in range(len(out)):
            out[k] = abs(a[k])
    else:
        for k in range(len(out)):
            out[k] = _rare_unary(symbol, a[k])


@inline
def _gate(symbol: int, out: Array, a: Array, b: Array) -> None:
    """On zeros and ones, each gate is base + either (a + b) + both (a b)."""
    base = 1.0 if s.NAND <= symbol <= s.NOR else 0.0
    one = 1.0 if symbol == s.OR or symbol == s.NAND or symbol == s.XOR else 0.0
    two = 1.0 if symbol <= s.OR else 0.0
    either, both = one - base, two - 2 * one + base
    for k in range(len(out)):
        out[k] = base + either * (a[k] + b[k]) + both * (a[k] * b[k])


@inline
def _apply(machine: Struct, symbol: int, out: Array, a: Array, b: Array) -> None:
    if symbol == s.ADD:
        for k in range(len(out)):
            out[k] = a[k] + b[k]
    elif symbol == s.SUBTRACT:
        for k in range(len(out)):
            out[k] = a[k] - b[k]
    elif symbol == s.MULTIPLY or symbol == s.SQUARE:
        for k in range(len(out)):
            out[k] = a[k] * b[k]
    elif s.AND <= symbol <= s.XOR:
        _gate(symbol, out, a, b)
    else:
        machine.function(symbol, out, a, b)


@kernel
def _run(machine: Struct, program: Array, count: int) -> int:
    """Works backwards, so that a function finds its arguments on the stack, which holds the numbers of rows."""
    rows, stack, top = machine.rows, machine.stack, np.uint64(0)
    one, lanes = np.uint64(1), np.uint64(count)
    for place in range(len(program) - 1, -1, -1):
        symbol = program[np.uint64(place)]
        if s.FIRST_VARIABLE <= symbol < s.FIRST_CONSTANT:
            top += one
            stack[top] = symbol - s.FIRST_VARIABLE
        elif symbol >= s.FIRST_CONSTANT:
            top += one
            stack[top] = machine.first_free + 2 * np.int64(top)
            fill(rows[stack[top]][:lanes], machine.constants[np.uint64(symbol - s.FIRST_CONSTANT)])
        else:
            first = stack[top]
            top -= np.uint64(symbol < s.FIRST_UNARY)
            second = stack[top]
            # Each level has two rows, used in turn: a loop that wrote over its input would not vectorise.
            own = np.uint64(machine.first_free + 2 * np.int64(top))
            stack[top] = own + np.uint64(second == own)
            _apply(machine, symbol, rows[stack[top]][:lanes], rows[first], rows[second])
    return int(np.int64(stack[1]))


def effort(symbols: Iterable[int]) -> int:
    """Roughly how many additions they are worth."""
    return sum(EFFORTS.get(symbol, RARE_EFFORT if symbol < s.FIRST_VARIABLE else 1) for symbol in symbols)


def bound_functions(lanes: int) -> Bound:
    """`(symbol, out, a, b)` applies any function but the gates and + - * to rows of up to `lanes` numbers."""
    spare = np.zeros(lanes)
    return Bound(_function, Struct(spare=spare), like=(0, spare, spare, spare))


def new_interpreter(variables: int, constants: Array, stack_height: int, lanes: int) -> Struct:
    """Put variable j of up to `lanes` points into `rows[j]`. Then `run(symbols, count)` says which row has the values.

    Those last until the next run.
    """
    height, width = variables + 2 * stack_height, -(-lanes // CACHE_LINE) * CACHE_LINE
    cells = np.zeros(height * width + CACHE_LINE)
    rows = cells[-cells.ctypes.data // 8 % CACHE_LINE :][: height * width].reshape(height, width)
    stack, function = np.zeros(stack_height + 1, np.uint64), bound_functions(width)
    machine = Struct(rows=rows, stack=stack, first_free=variables - 2, constants=constants, function=function)
    return Struct(rows=rows, run=Bound(_run, machine, like=(np.zeros(0, s.SYMBOL), 0)))


def values_at(program: Program, points: Array) -> Array:
    """For use outside kernels."""
    count, variables = points.shape
    interpreter = new_interpreter(variables, program.constants, program.stack_height(), count)
    interpreter.rows[:variables, :count] = points.T
    return np.array(interpreter.rows[interpreter.run(program.symbols, count), :count])
