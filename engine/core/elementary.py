"""The functions of core.maths and their relatives, for any argument at all: NaN where they are undefined."""

import math

import numpy as np

from evoscope.engine.core.compiler import inline, kernel
from evoscope.engine.core.maths import LN2, ROUNDER, bits_of, exp, log, polynomial

LN10 = 2.302585092994046
SMALLEST_NORMAL = 2.0**-1022
LARGEST_MULTIPLIED = 64  # Whole exponents up to this are worked out by multiplying.

# Taylor series in x^2, highest power first, of sin(x) / x, cos(x), sinh(x) / x and atan(x) / x.
SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(9)))
COS = tuple((-1) ** n / math.factorial(2 * n) for n in reversed(range(9)))
SINH = tuple(map(abs, SIN))
ATAN = tuple((-1) ** n / (2 * n + 1) for n in reversed(range(12)))

PI_BITS = 1280
WIDE_ANGLE = 2.0**20
DIGIT, DIGITS = 27, 7  # Long numbers have seven digits of 27 bits, two bits of which come before the point.


def _arccot(n: int) -> int:
    return sum((-1) ** k * ((1 << PI_BITS) // ((2 * k + 1) * n ** (2 * k + 1))) for k in range(PI_BITS // 4))


def _quarter_turns_by_exponent(half_pi: int) -> list[list[int]]:
    """For each exponent of a float, its last place in quarter turns, modulo 4. The lowest digit comes first."""
    inverse = (1 << 2 * PI_BITS) // half_pi
    turns = (inverse >> (PI_BITS - (exponent - 1075) - (DIGIT * DIGITS - 2)) for exponent in range(1023, 2048))
    return [[(turn >> DIGIT * k) & (2**DIGIT - 1) for k in range(DIGITS)] for turn in turns]


_HALF_PI = 8 * _arccot(5) - 2 * _arccot(239)  # Machin's formula, times 2^PI_BITS.
# Three pieces of pi / 2. The first two have 33 bits, so that their multiples below 2^20 are exact.
HALF_PI_HIGH = (_HALF_PI >> PI_BITS - 32) / 2**32
HALF_PI_MIDDLE = (_HALF_PI >> PI_BITS - 65) % 2**33 / 2**65
HALF_PI_LOW = _HALF_PI % 2 ** (PI_BITS - 65) / 2**PI_BITS
QUARTER_TURNS = np.array(_quarter_turns_by_exponent(_HALF_PI), np.int32)


@inline
def reduce_angle(x: float) -> tuple[int, float]:
    """x as a number of quarter turns and a rest, for |x| below WIDE_ANGLE (Cody and Waite)."""
    shifted = x * (2 / math.pi) + ROUNDER
    quarters = shifted - ROUNDER
    return bits_of(shifted), x - quarters * HALF_PI_HIGH - quarters * HALF_PI_MIDDLE - quarters * HALF_PI_LOW


@kernel
def reduce_wide_angle(x: float) -> tuple[int, float]:
    """The same for |x| from 1 up, by long multiplication (Payne and Hanek)."""
    bits = bits_of(abs(x))
    mantissa, turns = bits & (2**52 - 1) | 2**52, QUARTER_TURNS[(bits >> 52) - 1023]
    high, low = mantissa >> DIGIT, mantissa & (2**DIGIT - 1)
    carry, rest = 0, x - x  # NaN for an infinite angle.
    for k in range(DIGITS):
        total = carry + low * turns[k] + (high * turns[k - 1] if k else 0)
        width = DIGIT if k < DIGITS - 1 else DIGIT - 2
        carry = (total + (1 << width - 1)) >> width  # Digits of either sign, so that a small rest keeps its precision.
        rest = (rest + (total - (carry << width))) / (1 << width)
    return (carry, rest * (math.pi / 2)) if x > 0 else (-carry, -rest * (math.pi / 2))


@inline
def sine(quarters: int, rest: float) -> float:
    """Of a reduced angle. One more quarter turn gives the cosine."""
    odd, even = rest * polynomial(SIN, rest * rest), polynomial(COS, rest * rest)
    value = even if quarters & 1 else odd
    return -value if quarters & 2 else value


@inline
def ln(x: float) -> float:
    is_tiny = x < SMALLEST_NORMAL
    value = log(x * 2.0**54 if is_tiny else x) - (54 * LN2 if is_tiny else 0.0)
    edge = -np.inf if x == 0 else x if x > 0 else np.nan
    return value if (x > 0) & (x < np.inf) else edge


@kernel
def raise_to(base: float, exponent: float) -> float:
    """A negative base needs a whole exponent. Small whole powers are exact where they can be."""
    is_whole = exponent == np.floor(exponent)
    if is_whole and abs(exponent) <= LARGEST_MULTIPLIED and base == base:
        result, factor, left = 1.0, base, int(abs(exponent))
        while left:
            result, factor, left = result * factor if left & 1 else result, factor * factor, left >> 1
        return result if exponent >= 0 else 1 / result
    if exponent == 0.5:
        return float(np.sqrt(base))
    size = exp(exponent * ln(abs(base) if is_whole else base))
    return -size if base < 0 and exponent / 2 != np.floor(exponent / 2) else size


@kernel
def cbrt(x: float) -> float:
    if not 0 < abs(x) < np.inf:
        return x
    root = math.copysign(exp(ln(abs(x)) / 3), x)
    return root + (x / (root * root) - root) / 3


@kernel
def atan(x: float) -> float:
    slope = 1 / x if abs(x) > 1 else x
    shrink = 1.0
    for _ in range(2):  # Halving the angle twice brings it within the series' reach.
        shrink /= 1 + np.sqrt(1 + (slope * shrink) * (slope * shrink))
    angle = slope * (4 * shrink) * polynomial(ATAN, (slope * shrink) * (slope * shrink))
    return math.copysign(math.pi / 2, x) - angle if abs(x) > 1 else angle


@inline
def asin(x: float) -> float:
    return atan(x / np.sqrt((1 - x) * (1 + x)))


@inline
def acos(x: float) -> float:
    return 2 * atan(np.sqrt((1 - x) / (1 + x)))


@kernel
def cosh(x: float) -> float:
    root = exp(abs(x) / 2)  # exp(x) itself would overflow too soon.
    return 0.5 * root * root + 0.5 / (root * root)


@kernel
def sinh(x: float) -> float:
    return x * polynomial(SINH, x * x) if abs(x) < 1 else math.copysign(cosh(x) - exp(-abs(x)), x)


@inline
def tanh(x: float) -> float:
    return math.copysign(1.0, x) if abs(x) > 19 else sinh(x) / cosh(x)
