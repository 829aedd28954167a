import math
import operator
from fractions import Fraction
from functools import partial

import gmpy2
import numpy as np
import pytest

from ptosim.engine import numerics
from ptosim.engine.isa.controls import Comparison
from ptosim.engine.isa.datatypes import data_types
from tests.numerics import oracles
from tests.numerics.support import (
    ARITHMETIC_TYPES,
    FULL,
    INTEGER_TYPES,
    T,
    bits_of,
    boundary,
    check,
    generator,
    signaling,
    tuples,
    values_of,
)


def floor_remainder(context, x, y):
    if not (gmpy2.is_finite(x) and gmpy2.is_finite(y)) or y == 0:
        return gmpy2.mpfr(float(x) % float(y) if y != 0 else math.nan, 53)
    rest = Fraction(float(x)) % Fraction(float(y))
    if rest == 0:
        return gmpy2.copy_sign(gmpy2.mpfr(0), y)
    return context.add(gmpy2.mpfr(gmpy2.mpq(rest), 2200), 0)


def rsqrt(context, x):
    # For -0, MPFR gives +infinity where IEEE 754 and the ISA give -infinity.
    return context.div(gmpy2.mpfr(1), x) if x == 0 else context.rec_sqrt(x)


MPFR = {
    "add": (2, lambda context, x, y: context.add(x, y)),
    "subtract": (2, lambda context, x, y: context.sub(x, y)),
    "multiply": (2, lambda context, x, y: context.mul(x, y)),
    "divide": (2, lambda context, x, y: context.div(x, y)),
    "remainder": (2, floor_remainder),
    "fused_multiply_add": (3, lambda context, x, y, z: context.fma(x, y, z)),
    "reciprocal": (1, lambda context, x: context.div(gmpy2.mpfr(1), x)),
    "sqrt": (1, lambda context, x: context.sqrt(x)),
    "rsqrt": (1, rsqrt),
    "exp": (1, lambda context, x: context.exp(x)),
    "log": (1, lambda context, x: context.log(x)),
}
SOFTFLOAT = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "div",
    "sqrt": "sqrt",
    "fused_multiply_add": "mul_add",
}
DEPTHS = [
    pytest.param(300, 5, id="sample"),
    pytest.param(1 << 16, 100, id="full", marks=FULL),
]


def operands_for(name, t, count):
    operands = tuples(t, MPFR[name][0], count)
    if name == "fused_multiply_add":  # let half of the addends all but cancel the product
        half = len(operands[0]) - count // 2
        product, _ = numerics.multiply(t, operands[0][None, half:], operands[1][None, half:])
        operands[2][half:] = bits_of(t, -values_of(t, product[0]))
    return operands


def fused_flags(t, operands, flags):
    """TileFixedFusedMultiplyAddValue decides where IEEE 754 lets a quiet NaN raise nothing."""
    if len(operands) < 3:
        return flags
    x, y, z = (values_of(t, bits) for bits in operands)
    x, y = np.where(np.isnan(x), 1, x), np.where(np.isnan(y), 1, y)
    product = np.where(np.isinf(x) | np.isinf(y), x * y, 0)
    return flags | np.isnan(product + np.where(np.isnan(z), 0, z)) * oracles.NV


def check_against_mpfr(name, t, operands, alone):
    bits, flags = oracles.mpfr(t, MPFR[name][1], operands)
    function = partial(getattr(numerics, name), t)
    check(function, operands, bits, fused_flags(t, operands, flags), alone)
    return function, bits


@pytest.mark.parametrize(("count", "alone"), DEPTHS)
@pytest.mark.parametrize("t", ARITHMETIC_TYPES, ids=str)
@pytest.mark.parametrize("name", MPFR)
def test_agrees_with_mpfr(name, t, count, alone):
    operands = operands_for(name, t, count)
    function, bits = check_against_mpfr(name, t, operands, alone)
    check(partial(function, flags=False), operands, bits, np.zeros(len(bits)), 0)


@pytest.mark.parametrize(("count", "alone"), DEPTHS)
@pytest.mark.parametrize("t", data_types("FP64 FP32 FP16"), ids=str)
@pytest.mark.parametrize("name", SOFTFLOAT)
def test_agrees_with_softfloat(name, t, count, alone):
    operands = operands_for(name, t, count)
    bits, flags = oracles.softfloat(SOFTFLOAT[name], t, t, operands)
    function = partial(getattr(numerics, name), t)
    check(function, operands, bits, fused_flags(t, operands, flags), alone)


@pytest.mark.parametrize(
    ("name", "t", "codes"),
    [
        # Through float64, these logarithms round twice.
        ("log", T.FP32, [0x3C413D3A, 0x41178FEB, 0x4C5D65A5, 0x65D890D3, 0x6F31A8EC]),
        ("exp", T.FP32, [0xC16912CD, 0xBBF0EDF1, 0xBAE0E25C, 0x33800000, 0xB3000000, 0x42B17218]),
        # The results on either side of the smallest normal number.
        ("exp", T.FP32, [0xC2AEAC4F, 0xC2AEAC50]),
        # exp(2^-53) and exp(-2^-54) miss a tie by about 2^-107.
        ("exp", T.FP64, [0x3CA0 << 48, 0xBC90 << 48, (0x3CA0 << 48) - 1, 0x3CF9E9CBBFD6080B]),
        ("log", T.FP64, [0x6A562A88613629B6, 0x3FF0000000000001, 0x3FEFFFFFFFFFFFFE]),
        ("rsqrt", T.FP64, [0x3FEFFFFFFFFFFFFE, 0x3FFA6A9CC15ABCCE, 0x3FF0000000000001]),
    ],
)
def test_results_next_to_a_tie(name, t, codes):
    check_against_mpfr(name, t, [np.array(codes, t.carrier)], alone=len(codes))


@pytest.mark.parametrize(("count", "alone"), DEPTHS)
@pytest.mark.parametrize("t", [T.FP64, T.FP32], ids=str)
def test_exp_over_its_whole_finite_range(t, count, alone):
    low, high = (-746, 710) if t is T.FP64 else (-105, 89)
    rng = generator(t.name)
    values = np.append(rng.uniform(low, high, count), rng.uniform(low, low * 0.8, count))
    check_against_mpfr("exp", t, [values.astype(f"f{t.bits // 8}").view(t.carrier)], alone)


RELATIONS = {name: getattr(operator, name.name.lower()) for name in Comparison}


@pytest.mark.parametrize(("count", "alone"), DEPTHS)
@pytest.mark.parametrize("t", ARITHMETIC_TYPES, ids=str)
def test_ordering_of_floats(t, count, alone):
    operands = tuples(t, 2, count)
    x, y = (values_of(t, bits) for bits in operands)
    flags = (signaling(t, operands[0]) | signaling(t, operands[1])) * oracles.NV
    for comparison, relation in RELATIONS.items():
        check(partial(numerics.compare, t, comparison), operands, relation(x, y), flags, alone)
    pairs = [(gmpy2.mpfr(a, 53), gmpy2.mpfr(b, 53)) for a, b in zip(x, y, strict=True)]
    for function, oracle in (numerics.minimum, gmpy2.minnum), (numerics.maximum, gmpy2.maxnum):
        bits = bits_of(t, [float(oracle(*pair)) for pair in pairs])
        check(partial(function, t), operands, bits, flags, alone)
    left, right = (numerics.order_key(t, bits) for bits in operands)
    below = (x < y) | (x == y) & (np.signbit(x) > np.signbit(y))
    assert ((left < right) == below)[~np.isnan(x) & ~np.isnan(y)].all()


INTEGER_OPERATIONS = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda x, y: int(Fraction(x, y)),
    "remainder": operator.mod,
    "minimum": min,
    "maximum": max,
}


@pytest.mark.parametrize("t", [t for t in INTEGER_TYPES if t.bits >= 8], ids=str)
def test_integers_agree_with_python(t):
    left, right, addend = (boundary(t, 500, seed) for seed in range(3))
    left[0], right[0] = 1 << t.bits - 1, t.ones  # the one quotient that wraps
    right[right == 0] = 3
    x, y, z = (values_of(t, bits) for bits in (left, right, addend))

    def expect(function, operands, exact):
        bits = exact if exact.dtype == bool else (exact & t.ones).astype(t.carrier)
        check(function, operands, bits, np.zeros(len(bits)), 0)

    for name, operation in INTEGER_OPERATIONS.items():
        exact = np.frompyfunc(operation, 2, 1)(x, y)
        expect(partial(getattr(numerics, name), t), [left, right], exact)
    for comparison, relation in RELATIONS.items():
        expect(partial(numerics.compare, t, comparison), [left, right], relation(x, y))
    expect(partial(numerics.fused_multiply_add, t), [left, right, addend], x * y + z)


@FULL
@pytest.mark.parametrize("t", [T.TF32, T.HF32], ids=str)
@pytest.mark.parametrize("name", ["exp", "log", "rsqrt"])
def test_every_input_of_the_padded_formats(name, t):
    check_against_mpfr(name, t, tuples(t, 1, 1 << 20), alone=0)
