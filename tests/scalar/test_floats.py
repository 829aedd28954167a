"""Scalar floats in every rounding mode, against Berkeley SoftFloat and MPFR."""

import random
import struct
from functools import cache

import gmpy2
import numpy as np
import pytest
import softfloatpy as soft

from ptosim.engine import numerics
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.words import Word
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.options import Options

MODE = soft.RoundingMode
ACTIVE = [MODE.NEAR_EVEN, MODE.MIN, MODE.MAX, MODE.MIN_MAG]
FLOATS = [
    ("f64", soft.Float64, 64, 52),
    ("f32", soft.Float32, 32, 23),
    ("f16", soft.Float16, 16, 10),
]
INTEGERS = {"i64": soft.Int64, "i32": soft.Int32, "ui64": soft.UInt64, "ui32": soft.UInt32}
A0, A1, A2, A3 = 2, 3, 4, 5

pytestmark = pytest.mark.parametrize(
    ("tier", "count"),
    [
        (Tier.python, 40),
        (Tier.compiled, 40),
        pytest.param(Tier.python, 4000, marks=pytest.mark.full),
    ],
)


@pytest.fixture
def run(tier):
    machine = Machine(Options(), DEFAULT)
    registers = machine.state.scalars[0]

    def one(mnemonic, operands, rounding=0, **types):
        machine.state.memory.write(0, bytes(word_of(mnemonic, **types)))
        registers.pc, registers.flags, registers.rounding = 0, 0, rounding
        for register, value in enumerate(operands, A0):
            registers[register] = value
        assert machine.resume(1).fault is None
        return registers[A3], registers.flags

    with forced(tier):
        yield one


@cache
def word_of(mnemonic, **types) -> Word:
    fields = {"SrcL": A0, "SrcR": A1, "SrcA": A2, "RegDst": A3} | types
    return DEFAULT.encodings.encode(ScalarInstruction(mnemonic, tuple(fields.items())))


def sample(rng, width, fraction_bits):
    """Runs of ones and zeros, at exponents where results cancel, overflow or underflow."""
    top = (1 << width - 1 - fraction_bits) - 1
    centre = rng.choice(
        [0, top // 4, top // 2, top // 2, top // 2 + fraction_bits, top * 3 // 4, top]
    )
    exponent = min(max(centre + rng.randint(-2, 2) * rng.choice([0, 1, 1, 13]), 0), top)
    ones = (1 << rng.randint(0, fraction_bits)) - (1 << rng.randint(0, fraction_bits))
    fraction = rng.choice([0, ones, ones, rng.getrandbits(fraction_bits)]) % (1 << fraction_bits)
    return rng.getrandbits(1) << width - 1 | exponent << fraction_bits | fraction


def oracle(name, mode, *operands):
    soft.set_tininess_mode(soft.TininessMode.AFTER_ROUNDING)
    soft.set_rounding_mode(mode)
    soft.set_exception_flags(0)
    result = getattr(soft, name)(*operands)
    flags = int(f"{soft.get_exception_flags():05b}"[::-1], 2)
    bits = int.from_bytes(result.to_bytes())
    for _, kind, width, fraction_bits in FLOATS:
        if isinstance(result, kind) and result.is_nan():
            bits = (1 << width - 1) - (1 << fraction_bits - 1)
    return bits, flags


def held(kind, width, bits):
    return kind.from_bytes((bits % (1 << width)).to_bytes(width // 8))


@pytest.mark.parametrize("name", ["add", "sub", "mul", "div", "sqrt", "madd"])
def test_arithmetic(run, count, name):
    rng, arity = random.Random(name), {"sqrt": 1, "madd": 3}.get(name, 2)
    for source, (prefix, kind, width, fraction_bits) in enumerate(FLOATS[:2]):
        for rounding, mode in list(enumerate(ACTIVE)) * count:
            operands = [sample(rng, width, fraction_bits) for _ in range(arity)]
            values = [held(kind, width, each) for each in operands]
            if arity == 3 and rng.random() < 0.4:  # an addend that all but cancels the product
                product, _ = oracle(f"{prefix}_mul", mode, *values[:2])
                operands[2] = (product ^ 1 << width - 1 ^ rng.getrandbits(1)) % (1 << width)
                values[2] = held(kind, width, operands[2])
            if arity == 3 and values[2].is_nan():
                continue  # whether 0 × ∞ + NaN is invalid is left open, and the cases say no
            wanted = oracle(f"{prefix}_{'mul_add' if arity == 3 else name}", mode, *values)
            assert run(f"f{name}", operands, rounding, SrcType=source) == wanted, (operands, mode)


def test_conversions_between_floats(run, count):
    rng = random.Random(1)
    for source, (prefix, kind, width, fraction_bits) in enumerate(FLOATS):
        for rounding, mode in list(enumerate(ACTIVE)) * count:
            bits, result = sample(rng, width, fraction_bits), rng.choice([*{0, 1, 2} - {source}])
            wanted = oracle(f"{prefix}_to_{FLOATS[result][0]}", mode, held(kind, width, bits))
            assert run("fcvt", [bits], rounding, SrcType=source, DstType=result) == wanted, bits


def test_e4m3_converts_as_it_does_in_a_tile(run, count):
    """TCVT is held to gfloat, which SoftFloat's lack of this format calls for."""
    rng, modes = random.Random(2), [Rounding.RNE, Rounding.RTM, Rounding.RTP, Rounding.RTZ]
    for rounding, mode in list(enumerate(modes)) * count:
        half, byte = sample(rng, 16, 10), rng.getrandbits(8)
        for bits, types, codes in (
            (half, (DataType.FP16, DataType.E4M3), {"SrcType": 2, "DstType": 3}),
            (byte, (DataType.E4M3, DataType.FP16), {"SrcType": 3, "DstType": 2}),
        ):
            result, flags = numerics.convert(*types, np.array([bits], types[0].carrier), mode)
            assert run("fcvt", [bits], rounding, **codes) == (result[0], flags), (bits, mode)


def test_conversions_of_integers(run, count):
    rng = random.Random(3)
    fixed = {"n": MODE.NEAR_EVEN, "m": MODE.MIN, "p": MODE.MAX, "z": MODE.MIN_MAG}
    for name, integer in list(INTEGERS.items()) * count:
        size, signed, code = int(name[-2:]), name[0] == "i", rng.randrange(2)
        prefix, kind, width, fraction_bits = FLOATS[code]
        value, rounding = sample(rng, 64, 52) >> rng.choice([0, 0, 9, 32]), rng.randrange(4)
        wanted = oracle(f"{name}_to_{prefix}", ACTIVE[rounding], held(integer, size, value))
        types = {"SrcType": size == 32, "DstType": code}
        assert run("scvtf" if signed else "ucvtf", [value], rounding, **types) == wanted, value

        letter, mode = rng.choice([*fixed.items(), ("a", MODE.NEAR_MAX_MAG)])
        bits = sample(rng, width, fraction_bits)
        whole, flags = oracle(f"{prefix}_to_{name}", mode, held(kind, width, bits), mode, True)
        if flags & numerics.INVALID:  # the hardware profile's answer
            whole = 1 << size - 1 if signed else (1 << size) - 1
        whole -= whole >> size - 1 << size if signed else 0
        types = {"SrcType": code, "DstType": 4 * signed + (size == 32)}
        assert run(f"fcvt{letter}", [bits], **types) == (whole % (1 << 64), flags), (bits, letter)


def test_exp_is_correctly_rounded(run, count):
    rng = random.Random(4)
    modes = gmpy2.RoundToNearest, gmpy2.RoundDown, gmpy2.RoundUp, gmpy2.RoundToZero
    for rounding, mode in list(enumerate(modes)) * (count // 4):
        for source, (width, layout) in enumerate([(64, ">d"), (32, ">f")]):
            size = rng.choice([1e-30, 1e-9, 1, 80, 110, 760, 1e9])
            code = struct.pack(layout, rng.uniform(-size, size))
            with gmpy2.context(gmpy2.ieee(width), round=mode):
                wanted = float(gmpy2.exp(struct.unpack(layout, code)[0]))
            found, _ = run("fexp", [int.from_bytes(code)], rounding, SrcType=source)
            assert found == int.from_bytes(struct.pack(layout, wanted)), (code, mode)
