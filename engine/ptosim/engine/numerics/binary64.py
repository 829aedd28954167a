"""FP64 results and flags, for which there is no wider float to compute in.

Each function here takes finite operands and gives its result as a `Scaled` pair of floats, which
`round_scaled` rounds to nearest even. Its answer for other operands means nothing.
"""

from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from math import factorial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.numerics.flags import INEXACT, OVERFLOW, UNDERFLOW
from ptosim.engine.numerics.formats import Floats
from ptosim.engine.numerics.rounding import sum_to_odd, two_sum

Pair = tuple[Floats, Floats]
"""A number of about 106 bits, as the float64 nearest to it and the rest."""

# The hardest cases of exp and log in binary64 need about 160 bits (Lefèvre and Muller).
_DECIMAL = Context(prec=70)
_PAIR_ERROR = 2.0**-90


class Scaled(NamedTuple):
    """`(nearest + rest) × 2^exponent`. Of `rest`, only the sign need be right."""

    nearest: Floats
    rest: Floats
    exponent: NDArray[np.integer[Any]]


def round_scaled(number: Scaled) -> tuple[Floats, NDArray[np.int64]]:
    """The nearest FP64 values, and each one's flags."""
    nearest, rest, exponent = number
    result = np.ldexp(nearest, exponent)
    lost = nearest - np.ldexp(result, -exponent)
    # A subnormal result was rounded twice, which matters if the first rounding made a tie.
    false_tie = (np.ldexp(np.abs(lost), exponent + 1075) == 1) & (np.sign(lost) == np.sign(rest))
    result = np.where(false_tie, np.ldexp(nearest + lost, exponent), result)
    tiny = np.ldexp(np.abs(nearest), exponent + 1022) < 1
    flags = np.select(
        [np.isinf(result), (lost == 0) & (rest == 0), tiny],
        [OVERFLOW | INEXACT, 0, UNDERFLOW | INEXACT],
        INEXACT,
    )
    return result, flags


def _two_product(left: Floats, right: Floats) -> Pair:
    """A rounded product and its exact error (Dekker)."""
    a, b = _halves(left)
    c, d = _halves(right)
    product = left * right
    return product, a * c - product + a * d + b * c + b * d


def _halves(value: Floats) -> Pair:
    spread = value * (2.0**27 + 1)
    high = spread - (spread - value)
    return high, value - high


def _plus(left: Pair, right: Pair) -> Pair:
    total, error = two_sum(left[0], right[0])
    return two_sum(total, error + (left[1] + right[1]))


def _times(left: Pair, right: Pair) -> Pair:
    product, error = _two_product(left[0], right[0])
    return two_sum(product, error + (left[0] * right[1] + left[1] * right[0]))


def _pair(number: Fraction) -> Pair:
    return np.array(float(number)), np.array(float(number - Fraction(float(number))))


def fused_multiply_add(left: Floats, right: Floats, addend: Floats) -> Scaled:
    """Boldo and Melquiond's emulation, on operands scaled clear of overflow and underflow."""
    (a, a_exponent), (b, b_exponent), (c, c_exponent) = map(np.frexp, (left, right, addend))
    product_exponent = np.where(a * b == 0, c_exponent, a_exponent + b_exponent)
    exponent = np.where(c == 0, product_exponent, np.maximum(product_exponent, c_exponent))
    # A term 200 binades below the other is only a sticky bit, however small it is.
    a = np.ldexp(a, np.maximum(product_exponent - exponent, -200))
    c = np.ldexp(c, np.maximum(c_exponent - exponent, -200))
    product, product_error = _two_product(a, b)
    total, total_error = two_sum(product, c)
    nearest, rest = two_sum(total, sum_to_odd(total_error, product_error))
    np.copyto(nearest, total, where=(nearest == 0) & (total == 0))  # keep the sign of a zero
    return Scaled(nearest, rest, exponent)


def add(left: Floats, right: Floats) -> Scaled:
    ordered = np.abs(left) > np.abs(right)
    large, small = np.where(ordered, left, right), np.where(ordered, right, left)
    total = large + small
    return Scaled(total, small - (total - large), np.zeros(total.shape, np.int32))


def multiply(left: Floats, right: Floats) -> Scaled:
    (a, a_exponent), (b, b_exponent) = np.frexp(left), np.frexp(right)
    return Scaled(*_two_product(a, b), a_exponent + b_exponent)


def divide(left: Floats, right: Floats) -> Scaled:
    (a, a_exponent), (b, b_exponent) = np.frexp(left), np.frexp(right)
    quotient = a / b
    product, error = _two_product(quotient, b)
    return Scaled(quotient, (a - product - error) / b, a_exponent - b_exponent)


def sqrt(value: Floats) -> Scaled:
    fraction, exponent = np.frexp(value)
    fraction = np.ldexp(fraction, exponent & 1)
    root = np.sqrt(fraction)
    square, error = _two_product(root, root)
    return Scaled(root, (fraction - square - error) / (2 * root), exponent >> 1)


def rsqrt(value: Floats) -> Scaled:
    root, root_rest, exponent = sqrt(value)
    guess = 1 / root
    product, error = _two_product(guess, root)
    estimate = Scaled(*two_sum(guess, (1 - product - error - guess * root_rest) * guess), -exponent)
    exact = (root == 1) & (root_rest == 0)  # a power of four
    return _settled(estimate, value, exact, lambda x: _DECIMAL.divide(1, _DECIMAL.sqrt(x)))


def _ln2() -> tuple[float, float, float]:
    """ln 2 in three parts, of which the first two have exact products with any exponent."""
    ln2 = Fraction(_DECIMAL.ln(2))
    high = Fraction(round(ln2 * 2**40), 2**40)
    middle = Fraction(round((ln2 - high) * 2**80), 2**80)
    return float(high), float(middle), float(ln2 - high - middle)


LN2 = _ln2()
_ZERO, _ONE = _pair(Fraction(0)), _pair(Fraction(1))
_TAYLOR = [_pair(Fraction(1, factorial(n))) for n in range(21, 0, -1)]


def _exp_parts(value: Floats) -> tuple[Pair, NDArray[np.int32]]:
    """`m` and `k` such that exp(value) is `(1 + m) × 2^k`."""
    high, middle, low = LN2
    k = np.rint(value / high)
    reduced = _plus(two_sum(value - k * high, -k * middle), (-k * low, _ZERO[0]))
    series = _ZERO
    for coefficient in _TAYLOR:
        series = _times(_plus(series, coefficient), reduced)
    return series, k.astype(np.int32)


def exp(value: Floats) -> Scaled:
    value = np.clip(value, -800, 800)
    series, exponent = _exp_parts(value)
    return _settled(Scaled(*_plus(_ONE, series), exponent), value, value == 0, _DECIMAL.exp)


def log(value: Floats) -> Scaled:
    guess = np.log(value)
    series, exponent = _exp_parts(-guess)
    near_one = np.ldexp(value, exponent)
    # value × exp(-guess) is 1 + excess, whose logarithm is what the guess lacks.
    excess, _ = _plus(two_sum(near_one, -1.0), _times((near_one, _ZERO[0]), series))
    estimate = Scaled(*two_sum(guess, excess - excess * excess / 2), np.zeros_like(exponent))
    return _settled(estimate, value, value == 1, _DECIMAL.ln)


def _settled(
    estimate: Scaled, value: Floats, exact: Mask, function: Callable[[Decimal], Decimal]
) -> Scaled:
    """Work out again, in decimal, the rare estimates that lie too near a tie to be trusted."""
    nearest, rest, exponent = estimate
    margin = np.abs(nearest) * _PAIR_ERROR
    doubtful: Mask = nearest + (rest + margin) > nearest + (rest - margin)
    doubtful |= (np.abs(rest) < margin) & (exponent <= -1022)
    for hard in np.unique(value[doubtful]):
        places = value == hard
        scale = Fraction(2) ** int(exponent[places][0])
        nearest[places], rest[places] = _pair(Fraction(function(Decimal(hard))) / scale)
    np.copyto(rest, margin, where=(rest == 0) & ~exact)
    return estimate
