import itertools
import warnings
from functools import partial

import gmpy2
import numpy as np
import pytest

from ptosim.engine import numerics
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import FIRST_TYPES, data_types
from tests.numerics import oracles
from tests.numerics.oracles import NV, NX, OF, UF
from tests.numerics.support import (
    CANONICAL_NAN,
    FULL,
    GFLOAT,
    T,
    bits_of,
    check,
    every,
    inputs,
    signaling,
    values_of,
    width,
)

CONTROLS = list(itertools.product(Rounding, [False, True]))
DESTINATIONS = [t for t in FIRST_TYPES if t is not T.E8M0]


def expected(source, destination, bits, rounding, saturating):
    values = values_of(source, bits)
    if source.is_integer:
        if destination.is_integer:
            lowest = -(1 << destination.bits - 1) if destination.is_signed else 0
            values = np.clip(values, lowest, lowest + destination.ones) if saturating else values
            return (values & destination.ones).astype(destination.carrier), np.zeros(len(bits))
        if destination is T.FP64:
            return integers_to_fp64(values, rounding)
        # To a type of 24 bits, all that lies below the leading 40 is one sticky bit.
        values = np.array(
            [sticky(value) for value in values] if source.bits > 40 else values, float
        )
    if destination.is_integer:
        return oracles.rounded_to_integer(destination, values, rounding, saturating)
    if destination is T.FP64:
        clamped = np.isinf(values) & saturating
        result = bits_of(T.FP64, np.where(clamped, np.nan_to_num(values), values))
        flags = clamped * (OF | NX)
    else:
        result, flags = oracles.rounded(destination, values, rounding, saturating)
    return result, flags | signaling(source, bits) * NV


def sticky(value):
    unit = 1 << max(value.bit_length() - 40, 0)
    return (value // unit | (value % unit != 0)) * unit


def integers_to_fp64(values, rounding):
    down, up = (
        np.array([int(gmpy2.mpfr(value, context=context)) for value in values], object)
        for context in (gmpy2.context(round=gmpy2.RoundDown), gmpy2.context(round=gmpy2.RoundUp))
    )
    odd = down.astype(float).view(np.uint64) & 1 == 1
    result = oracles.choose(values, down, up, odd, rounding)
    return bits_of(T.FP64, result), (result != values) * NX


def check_conversion(source, destination, bits, control, alone):
    def convert(bits):
        with warnings.catch_warnings(action="error"), np.errstate(all="warn"):
            return numerics.convert(source, destination, bits, *control)

    check(convert, [bits], *expected(source, destination, bits, *control), alone)


@pytest.mark.parametrize("source", FIRST_TYPES, ids=str)
def test_every_pair_of_types(source):
    bits = inputs(source, 256)
    for destination in DESTINATIONS:
        control = CONTROLS[(source.code + 3 * destination.code) % len(CONTROLS)]
        check_conversion(source, destination, bits, control, alone=2)


@FULL
@pytest.mark.parametrize("destination", DESTINATIONS, ids=str)
@pytest.mark.parametrize("source", FIRST_TYPES, ids=str)
def test_every_input_in_every_mode(source, destination):
    bits = inputs(source, 1 << 16 if width(source) <= 16 else 4000)
    for control in CONTROLS:
        check_conversion(source, destination, bits, control, alone=4)


@pytest.mark.parametrize("t", [t for t in DESTINATIONS if t.is_floating and width(t) <= 8], ids=str)
def test_around_every_tie_of_a_small_format(t):
    grid = values_of(t, every(t))
    grid = np.unique(grid[np.isfinite(grid)])
    grid = np.concatenate([[2 * grid[0]], grid, [2 * grid[-1]]])
    points = (grid[:-1, None] + np.diff(grid)[:, None] * np.arange(8) / 8).ravel()
    points = np.concatenate([points, np.nextafter(points, np.inf), np.nextafter(points, -np.inf)])
    for control in CONTROLS:
        check_conversion(T.FP64, t, points.view(np.uint64), control, alone=2)


@pytest.mark.parametrize("rounding", Rounding, ids=str)
@pytest.mark.parametrize("source", [T.S64, T.U64], ids=str)
def test_wide_integers_round_once(source, rounding):
    for destination in T.FP64, T.FP32:
        check_conversion(source, destination, inputs(source, 500), (rounding, False), alone=5)


@pytest.mark.parametrize(("count", "alone"), [(200, 2), pytest.param(10_000, 50, marks=FULL)])
@pytest.mark.parametrize("source", oracles.SOFTFLOAT_TYPES, ids=str)
def test_agrees_with_softfloat(source, count, alone):
    bits = inputs(source, count)
    for destination, (name, _) in oracles.SOFTFLOAT_TYPES.items():
        if destination is source or (source.is_integer and destination.is_integer):
            continue
        for rounding in oracles.SOFTFLOAT_MODES:
            result, flags = oracles.softfloat(f"to_{name}", source, destination, [bits], rounding)
            if destination.is_integer:  # the profile has its own indefinite values
                result[flags == NV] = (
                    1 << destination.bits - 1 if destination.is_signed else destination.ones
                )
            convert = partial(numerics.convert, source, destination, rounding=rounding)
            check(convert, [bits], result, flags, alone)


@pytest.mark.parametrize("count", [500, pytest.param(1 << 16, marks=FULL)])
@pytest.mark.parametrize("source", data_types("FP16 BF16 FP32"), ids=str)
def test_e8m0_rounds_the_logarithm(source, count):
    around_root_two = bits_of(source, [1.4140625]) + np.arange(2, dtype=source.carrier)
    if source is T.FP32:
        around_root_two = np.array([0x3FB504F3, 0x3FB504F4], np.uint32)
    bits = np.append(inputs(source, count), around_root_two)
    values = values_of(source, bits)
    logarithm = np.log2(values)
    down, up = np.floor(logarithm), np.ceil(logarithm)
    outside = [~(values > 0), logarithm < -127, logarithm > 127]
    flags = np.select(outside, [NV, UF | NX, OF | NX], NX * (down != up))
    for rounding, saturating in CONTROLS:
        code = oracles.choose(logarithm, down, up, down % 2 == 1, rounding) + 127
        code = np.select(outside, [0xFF, 0, 0xFE] if saturating else [0xFF] * 3, code)
        convert = partial(
            numerics.convert, source, T.E8M0, rounding=rounding, saturating=saturating
        )
        check(convert, [bits], code.astype(np.uint8), flags, alone=2)


@pytest.mark.parametrize("destination", DESTINATIONS, ids=str)
@pytest.mark.parametrize("source", [T.FP64, T.S64], ids=str)
def test_encoding_values(source, destination):
    bits = inputs(source, 100)
    bits = bits[~signaling(source, bits)]
    dtype, control = numerics.numpy_dtype(source), (Rounding.RTP, True)

    def encode(bits):
        return numerics.encode(destination, bits.view(dtype).tolist(), *control)

    check(encode, [bits], *expected(source, destination, bits, *control), alone=1)


def test_the_profiles_examples_of_rhb():
    bits, flags = numerics.encode(T.S32, [[-2.5, 2.5]], Rounding.RHB)
    assert (bits.view(np.int32).tolist(), flags) == ([[-2, 3]], NX)
    assert numerics.round_to_integral(np.array([-2.5, 2.5]), Rounding.RHB).tolist() == [-2, 3]


@pytest.mark.parametrize("t", FIRST_TYPES, ids=str)
def test_decoding_and_classes(t):
    bits = inputs(t, 1 << 16 if t.is_floating else 256)
    values, record = values_of(t, bits), numerics.FORMATS[t]
    with warnings.catch_warnings(action="error"), np.errstate(all="warn"):
        decoded = numerics.decode(t, bits)
    np.testing.assert_array_equal(decoded, values)
    assert (numerics.is_nan(t, bits) == (values != values)).all()
    assert (numerics.is_signaling(t, bits) == signaling(t, bits)).all()
    assert numerics.encoding_valid(t, bits).all()
    assert record.canonical_nan == CANONICAL_NAN.get(t)
    finite = values[np.isfinite(values.astype(float))]
    notable = values_of(t, np.array([record.lowest, record.one, record.largest], t.carrier))
    if width(t) <= 8 or t.is_floating:
        assert notable.tolist() == [finite.min(), 1, finite.max()]
    if t in GFLOAT:
        assert (np.signbit(decoded) == np.signbit(values))[values == 0].all()
    if (dtype := numerics.numpy_dtype(t)) is not None:
        np.testing.assert_array_equal(bits.view(dtype).astype(decoded.dtype), values)


@pytest.mark.parametrize(
    ("t", "valid", "invalid"),
    [(T.TF32, 0x2000, 0x1000), (T.HF32, 0x1000, 0x800), (T.E3M2, 0x3F, 0x40), (T.E2M3, 0x20, 0x80)],
)
def test_invalid_encodings(t, valid, invalid):
    bits = np.array([[valid, invalid]], t.carrier)
    assert numerics.encoding_valid(t, bits).tolist() == [[True, False]]
