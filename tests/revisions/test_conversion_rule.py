"""The later conversions against an oracle in exact fractions, in both tiers and in GPRs."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from ptosim.engine import numerics, revisions
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.scalar import ieee

NV, OF, UF, NX = 1, 0x14, 0x18, 0x10
GRIDS = {  # fraction bits, the least normal exponent, and the largest value
    "FP64": (52, -1022, (2 - Fraction(1, 2**52)) * 2**1023),
    "FP32": (23, -126, (2 - Fraction(1, 2**23)) * 2**127),
    "TF32": (10, -126, (2 - Fraction(1, 2**10)) * 2**127),
    "HF32": (11, -126, (2 - Fraction(1, 2**11)) * 2**127),
    "BF16": (7, -126, (2 - Fraction(1, 2**7)) * 2**127),
    "FP16": (10, -14, 65504),
    "E5M2": (2, -14, 57344),
    "E4M3": (3, -6, 448),
    "E2M1X2": (1, 0, 6),
    "E1M2X2": (2, 0, 1.75),
    "E6M2": (2, -48, 49152),
}
COMMON = data_types("FP64 FP32 TF32 HF32 FP16 BF16 E4M3 E5M2 S64 S32 S16 S8 U64 U32 U16 U8")
PAIRS = [(source, to) for source in COMMON for to in COMMON if source.is_floating or to.is_floating]
for narrow, wide in ("E2M1X2 E1M2X2", "FP32 FP16 BF16"), ("E6M2", "FP16 BF16"):
    PAIRS += [
        pair for a in data_types(narrow) for b in data_types(wide) for pair in ((a, b), (b, a))
    ]
PAIRS += [(a, b) for a in data_types("E8M0 RCPE6M2") for b in data_types("FP16 BF16")]
CONVERT = revisions.named("0.59.0").find("TCVT").numeric(numerics.convert)


def whole(value, mode):
    low, half = math.floor(value), Fraction(1, 2)
    rest = value - low
    up = {
        "RNE": rest > half or (rest == half and low % 2),
        "RNA": rest > half or (rest == half and value > 0),
        "RHB": rest >= half,
        "RTM": False,
        "RTP": True,
        "RTZ": value < 0,
        "RTO": low % 2 == 0,
    }[mode.name]
    return low + bool(rest and up)


def to_integer(value, to, mode, saturating):
    span = to.integers
    if value != value or abs(value) == math.inf:
        return 0 if value != value else span[-(value > 0)], NV
    rounded = whole(Fraction(value), mode)
    if rounded in span:
        return rounded, NX * (rounded != value)
    wrapped = (rounded - span.start) % (1 << to.bits) + span.start
    return span[-(value > 0)] if saturating else wrapped, OF


def to_float(value, to, mode, saturating):
    digits, least, largest = GRIDS[to.name]
    nibble, size, sign = to.bits == 4, abs(value), math.copysign(1, value)
    if value != value:
        return 0.0 if nibble else math.nan, 0
    if to is DataType.E6M2 and value < 2.0**-48:
        return (math.nan, NV) if value < 0 else (2.0**-48, UF)
    finite_only = nibble or to.name in ("E4M3", "E6M2")
    if not value or (size == math.inf and not finite_only):
        return float(value), 0
    if finite_only and size > largest:
        limit = {"E2M1X2": 4}.get(to.name, largest)
        return sign * limit if saturating or nibble else math.nan, OF
    exponent = Fraction(size).numerator.bit_length() - Fraction(size).denominator.bit_length()
    exponent -= Fraction(2) ** exponent > size
    unit = Fraction(2) ** (max(exponent, least) - digits)
    rounded = whole(Fraction(value) / unit, mode) * unit
    if abs(rounded) > largest:
        return sign * (float(largest) if saturating else math.inf), OF
    judged = abs(rounded) if to.name in ("TF32", "HF32", "E5M2", "E2M1X2") else size
    tiny = judged < (0.25 if to is DataType.E1M2X2 else Fraction(2) ** least)
    result = 0.0 if to is DataType.E4M3 and not rounded else math.copysign(rounded, sign)
    return result, 0 if rounded == value else UF if tiny else NX


def samples(source, to, rng, count):
    """Random encodings, and those around the ends of the result's range."""
    codes = [rng.getrandbits(source.bits) for _ in range(count)]
    if to.is_floating:
        digits, least, largest = GRIDS[to.name]
        edges = (
            float(largest),
            2.0**least,
            2.0 ** max(least - digits - 1, -1074),
            1 + 0.5 / 2**digits,
        )
    else:
        edges = to.integers[0] - 0.5, to.integers[-1] + 0.5, 2.5, 2.0**to.bits * 3
    values = [sign * each for each in (*edges, 0.0, math.inf, math.nan) for sign in (1, -1)]
    step = numerics.FORMATS[source].must_be_zero + 1
    near = numerics.encode(source, np.array(values))[0].tolist()
    codes += [code + nudge * step for code in near for nudge in (-1, 0, 1)]
    return np.array([code & source.ones & -step for code in codes], source.carrier)


def expected(source, to, codes, mode, saturating):
    values = numerics.decode(source, codes).tolist()
    if source is DataType.RCPE6M2:
        scales = numerics.decode(DataType.E6M2, codes).tolist()
        values = [1 / Fraction(each) if each == each else each for each in scales]
    for value, signals in zip(values, numerics.is_signaling(source, codes), strict=True):
        result, flags = (to_integer if to.is_integer else to_float)(value, to, mode, saturating)
        yield repr(result), NV if signals else flags


def controls(source, to):
    scaled = {source, to} & {DataType.E6M2, DataType.RCPE6M2}
    modes = (Rounding.RNE, Rounding.RNA) if scaled else Rounding
    return [(mode, saturating) for mode in modes for saturating in (False, True)]


def assert_follows(source, to, codes, control):
    results = (CONVERT(source, to, code.reshape(1, 1), *control) for code in codes)
    found = [(repr(numerics.decode(to, bits).item()), flags) for bits, flags in results]
    wanted = expected(source, to, codes, *control)
    wrong = [(hex(c), f, w) for c, f, w in zip(codes, found, wanted, strict=True) if f != w]
    assert not wrong, (source, to, control)


def test_a_sample_of_pairs():
    rng = random.Random(1)
    for source, to in rng.sample(PAIRS, 40):
        assert_follows(source, to, samples(source, to, rng, 4), rng.choice(controls(source, to)))


@pytest.mark.full
def test_every_pair_in_every_mode():
    rng = random.Random(2)
    for source, to in PAIRS:
        for control in controls(source, to):
            assert_follows(source, to, samples(source, to, rng, 12), control)


@pytest.mark.parametrize("count", [4, pytest.param(len(PAIRS), marks=pytest.mark.full)])
def test_compiled_kernels_give_the_same_bits(count):
    rng = random.Random(3)
    for source, to in rng.sample(PAIRS, count):
        codes, control = samples(source, to, rng, 500)[None], rng.choice(controls(source, to))
        found = []
        for tier in Tier.compiled, Tier.python:
            with forced(tier):
                bits, flags = CONVERT(source, to, codes, *control)
            found.append((bits.tolist(), flags))
        assert found[0] == found[1], (source, to, control)


@pytest.mark.parametrize("source", data_types("FP64 FP32 FP16 E4M3"))
def test_the_scalar_conversions_follow_the_same_rule(source):
    rng, form = random.Random(4), getattr(ieee, source.name)
    for to in data_types("FP64 FP32 FP16 E4M3 S64 S32 S8 U64 U32 U16"):
        mode = rng.choice([Rounding.RNE, Rounding.RTZ, Rounding.RTM, Rounding.RTP, Rounding.RNA])
        codes = samples(source, to, rng, 20)
        for code, wanted in zip(codes, expected(source, to, codes, mode, False), strict=True):
            x = ieee.unpack(form, int(code.astype(np.uint64).view(np.int64)))
            if to.is_integer:
                bits, flags = ieee.to_wrapped_integer(x, to.bits, to.is_signed, mode.value)
            else:
                target = getattr(ieee, to.name)
                bits, flags = ieee.by_common_rule(target, x, ieee.convert(target, x, mode.value))
            value = numerics.decode(to, np.array([bits & to.ones], to.carrier)).item()
            assert (repr(value), flags) == wanted, (to, mode, hex(code))
