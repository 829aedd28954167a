"""Operands to try, the formats as other libraries know them, and the comparison of results."""

import dataclasses
import zlib

import gfloat
import numpy as np
import pytest
from gfloat import formats

from ptosim.engine.isa.datatypes import FIRST_TYPES, DataType, data_types

T = DataType
FULL = pytest.mark.full
ARITHMETIC_TYPES = data_types("FP64 FP32 TF32 HF32 FP16 BF16 E4M3 E5M2")
INTEGER_TYPES = tuple(t for t in FIRST_TYPES if t.is_integer)

_E1M2 = dataclasses.replace(formats.format_info_ocp_e2m1, name="e1m2", precision=3)
GFLOAT = {
    T.FP64: formats.format_info_binary64,
    T.FP32: formats.format_info_binary32,
    T.TF32: dataclasses.replace(
        formats.format_info_binary32, k=19, precision=11, num_high_nans=2**10 - 1
    ),
    T.HF32: dataclasses.replace(
        formats.format_info_binary32, k=20, precision=12, num_high_nans=2**11 - 1
    ),
    T.FP16: formats.format_info_binary16,
    T.BF16: formats.format_info_bfloat16,
    T.E4M3: formats.format_info_ocp_e4m3,
    T.E5M2: formats.format_info_ocp_e5m2,
    T.E3M2: formats.format_info_ocp_e3m2,
    T.E2M3: formats.format_info_ocp_e2m3,
    T.E2M1X2: formats.format_info_ocp_e2m1,
    T.E1M2X2: _E1M2,
    T.HiF4X2: _E1M2,
}
CANONICAL_NAN = {
    T.FP64: 0x7FF8 << 48,
    **dict.fromkeys([T.FP32, T.TF32, T.HF32], 0x7FC00000),
    T.FP16: 0x7E00,
    T.BF16: 0x7FC0,
    T.HiF8: 0x80,
    T.E4M3: 0x7F,
    T.E5M2: 0x7E,
    T.E8M0: 0xFF,
}


def _hif8_values():
    """Built from the profile's table of dot prefixes, by writing out each code's fields."""
    table = np.zeros(256)
    table[1:8] = 2.0 ** (np.arange(1, 8) - 23)
    prefixes = [("0001", 0, 3), ("001", 1, 3), ("01", 2, 3), ("10", 3, 2), ("11", 4, 1)]
    for exponent in range(-15, 16):
        prefix, width, mantissa_bits = prefixes[abs(exponent).bit_length()]
        field = f"{exponent < 0:d}" + f"{abs(exponent):b}"[1:] if width else ""
        for mantissa in range(2**mantissa_bits):
            code = int(f"{prefix}{field}{mantissa:0{mantissa_bits}b}", 2)
            table[code] = 2.0**exponent * (1 + mantissa / 2**mantissa_bits)
    table[128:] = -table[:128]
    table[[0x6F, 0xEF, 0x80]] = np.inf, -np.inf, np.nan
    return table


HIF8 = _hif8_values()


def width(t):
    return GFLOAT[t].k if t in GFLOAT else t.bits


def padding(t):
    return 32 - width(t) if t.bits == 32 else 0


def values_of(t, bits):
    """Floats, or Python integers for an integer type."""
    if t.is_integer:
        numbers = bits.astype(object)
        return numbers - (numbers >> t.bits - 1 << t.bits) if t.is_signed else numbers
    if t is T.HiF8:
        return HIF8[bits]
    if t is T.FP64:
        return bits.view(np.float64)
    info = GFLOAT.get(t, formats.format_info_ocp_e8m0)
    return gfloat.decode_ndarray(info, bits.astype(np.int64) >> padding(t))


def bits_of(t, values):
    """The encodings of values that the type holds."""
    values = np.asarray(values, np.float64)
    numbers = np.where(np.isnan(values), 0.0, values)
    if t is T.FP64:
        bits = numbers.view(np.uint64)
    elif t is T.HiF8:
        order = np.argsort(HIF8)
        bits = order[np.searchsorted(HIF8[order], numbers)].astype(np.uint8)
    else:
        bits = gfloat.encode_ndarray(GFLOAT[t], numbers).astype(t.carrier) << padding(t)
    return np.where(np.isnan(values), t.carrier.type(CANONICAL_NAN.get(t, 0)), bits)


def signaling(t, bits):
    if t not in ARITHMETIC_TYPES or t is T.E4M3:
        return np.zeros(bits.shape, bool)
    quiet_bit = GFLOAT[t].precision - 2 + padding(t)
    return np.isnan(values_of(t, bits)) & (bits >> quiet_bit & 1 == 0)


def generator(*key):
    return np.random.default_rng(zlib.crc32(repr(key).encode()))


def every(t):
    return np.arange(2 ** width(t), dtype=t.carrier) << padding(t)


def _runs(rng, length, count):
    """Fields of random bits, or of a run of ones with a little noise, which carry and tie."""
    low, high = rng.integers(0, length + 1, (2, count), np.uint64)
    run = (np.uint64(1) << low) - 1 ^ (np.uint64(1) << high) - 1
    noise = rng.integers(0, 2**length, count, np.uint64)
    return np.choose(rng.integers(0, 4, count), [noise, noise & run, run, run ^ noise & 1])


def specials(t):
    """Zeros, infinities, NaNs of both kinds, one, and the ends of each range."""
    info = GFLOAT[t]
    unit, sign = 1 << info.precision - 1, 1 << info.k - 1
    top, one = sign - unit, info.bias * unit
    codes = [0, 1, unit - 1, unit, one - 1, one, one + 1, top - 1, top, top + 1, sign - 2, sign - 1]
    return np.array([c | s for c in codes for s in (0, sign)], t.carrier) << padding(t)


def boundary(t, count, seed=0):
    """Seeded encodings that crowd near one, the square roots of the limits, and the limits."""
    rng = generator(t.name, count, seed)
    if t not in GFLOAT:
        bits = _runs(rng, t.bits, count)
        return (np.where(rng.random(count) < 0.3, ~bits, bits) & t.ones).astype(t.carrier)
    info = GFLOAT[t]
    fraction_bits, top = info.precision - 1, 2**info.expBits - 1
    limits = [info.bias + shift for shift in (-133, -127, -24, -14, -6, 8, 15, 31, 63, 127)]
    centres = [0, top // 4, 3 * top // 4, top, *[info.bias] * 3, rng.integers(0, top + 1, count)]
    centres = np.broadcast_arrays(*centres, rng.choice(limits, count))
    spread = rng.integers(-1, 2, count) * rng.choice([1, 2, 5, fraction_bits + 1], count)
    exponent = np.clip(np.choose(rng.integers(0, len(centres), count), centres) + spread, 0, top)
    head = exponent.astype(np.uint64) | rng.integers(0, 2, count, np.uint64) << info.expBits
    return (head << fraction_bits | _runs(rng, fraction_bits, count)).astype(t.carrier) << padding(
        t
    )


def inputs(t, count):
    """Every encoding if there are no more than `count`, else that many hard ones."""
    if 2 ** width(t) <= count:
        return every(t)
    return np.concatenate([specials(t), boundary(t, count)]) if t in GFLOAT else boundary(t, count)


def tuples(t, arity, count):
    """Every combination if there are no more than `count`, else hard ones."""
    if arity == 1:
        return [inputs(t, count)]
    whole = 2 ** (width(t) * arity) <= count
    few = every(t) if whole else specials(t)
    if arity == 3 and count < len(few) ** 3:
        few = few[[0, 1, 2, 11, 14, 16, 17, 18, 23]]
    grid = [axis.ravel() for axis in np.meshgrid(*[few] * arity)]
    if whole:
        return grid
    return [np.concatenate([axis, boundary(t, count, i)]) for i, axis in enumerate(grid)]


def check(function, operands, bits, flags, alone):
    """Compare every result. Flags come as a union, so try together the elements that should raise
    the same ones, and then up to `alone` of each such group one by one."""
    got, _ = function(*(operand[None] for operand in operands))
    assert got.dtype == bits.dtype

    def case(i):
        return [hex(int(operand[i])) for operand in operands]

    for i in np.flatnonzero(got[0] != bits)[:1]:
        pytest.fail(f"{case(i)} gave {int(got[0, i]):#x}, not {int(bits[i]):#x}")
    for expected in np.unique(flags):
        group = np.flatnonzero(flags == expected)
        for i in generator(alone).permutation(group)[:alone]:
            assert function(*(x[None, i : i + 1] for x in operands))[1] == expected, case(i)
        assert function(*(operand[None, group] for operand in operands))[1] == expected
