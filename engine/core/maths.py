"""Elementary functions from arithmetic alone.

The system's give other bits on other processors, which would break replay, and they keep loops from vectorising.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from evoscope.engine.core.compiler import inline

LN2 = 0.6931471805599453
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # The first times a small integer is exact.
ROUNDER = 1.5 * 2.0**52  # Adding and subtracting this rounds to the nearest integer.
ROUNDER_BITS = 0x4338000000000000
SQRT_HALF_BITS = 0x3FE6A09E667F3BCD

# Taylor series of sin(2 pi t) / t in t^2, of exp, and of atanh(s) / s in s^2, highest power first.
_TAU_POWERS = [math.prod([math.tau] * (2 * n + 1)) for n in range(10)]
SINE = tuple((-1) ** n * _TAU_POWERS[n] / math.factorial(2 * n + 1) for n in reversed(range(10)))
EXPONENTIAL = tuple(1 / math.factorial(n) for n in reversed(range(13)))
ATANH = tuple(1 / (2 * n + 1) for n in reversed(range(10)))


def _bits_of(_: Any, value: Any) -> Any:
    return types.int64(types.float64), lambda _, builder, __, values: builder.bitcast(values[0], ir.IntType(64))


def _from_bits(_: Any, bits: Any) -> Any:
    return types.float64(types.int64), lambda _, builder, __, values: builder.bitcast(values[0], ir.DoubleType())


def _polynomial(_: Any, coefficients: Any, x: Any) -> Any:
    def horner(_: Any, builder: Any, __: Any, values: Any) -> Any:
        total = builder.extract_value(values[0], 0)
        for index in range(1, len(coefficients)):
            total = builder.fadd(builder.fmul(total, values[1]), builder.extract_value(values[0], index))
        return total

    return types.float64(coefficients, types.float64), horner


bits_of: Callable[[float], int] = intrinsic(_bits_of)
from_bits: Callable[[int], float] = intrinsic(_from_bits)
polynomial: Callable[[tuple[float, ...], float], float] = intrinsic(_polynomial)  # Unrolled, so that it vectorises.


@inline
def nearest_integer(x: float) -> float:
    """For |x| below 2^51."""
    return (x + ROUNDER) - ROUNDER


@inline
def sin_pi_squared(x: float) -> float:
    """sin(pi x)^2, which is (1 - cos(2 pi x)) / 2 without its loss of digits near the integers."""
    turns = 0.5 * (x - nearest_integer(x))
    sine = turns * polynomial(SINE, turns * turns)
    return sine * sine


@inline
def sin_turns(turns: float) -> float:
    """sin(2 pi turns), for |turns| below 2^50."""
    halves = nearest_integer(2 * turns)
    rest = turns - 0.5 * halves
    sine = rest * polynomial(SINE, rest * rest)
    return -sine if bits_of(2 * turns + ROUNDER) & 1 else sine


@inline
def cos_turns(turns: float) -> float:
    return sin_turns(0.25 - abs(turns - nearest_integer(turns)))


@inline
def exp(x: float) -> float:
    held = 710.0 if x > 710 else -746.0 if x < -746 else x  # Still overflows or vanishes, and NaN passes.
    twos = held * (1 / LN2) + ROUNDER
    whole, twos = bits_of(twos) - ROUNDER_BITS, twos - ROUNDER
    half = whole >> 1
    rest = polynomial(EXPONENTIAL, held - twos * LN2_HIGH - twos * LN2_LOW)
    return rest * from_bits((half + 1023) << 52) * from_bits((whole - half + 1023) << 52)


@inline
def power(base: float, exponent: float) -> float:
    """For a positive, normal base."""
    return exp(exponent * log(base))


@inline
def log(x: float) -> float:
    """For positive, normal x."""
    exponent = (bits_of(x) - SQRT_HALF_BITS) >> 52
    mantissa = from_bits(bits_of(x) - (exponent << 52))  # From sqrt(1/2) to sqrt(2).
    s = (mantissa - 1.0) / (mantissa + 1.0)
    return exponent * LN2 + 2.0 * s * polynomial(ATANH, s * s)
