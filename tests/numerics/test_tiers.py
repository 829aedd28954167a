"""Compiled kernels must give what NumPy gives, which the other tests hold to the oracles."""

import math
import platform
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

from benchmarks.workloads import REPEATS, workloads
from ptosim.engine import numerics
from ptosim.engine.isa.controls import Comparison, Rounding
from ptosim.engine.isa.datatypes import FIRST_TYPES
from ptosim.engine.native import tiers
from tests.numerics.support import ARITHMETIC_TYPES, FULL, GFLOAT, T, boundary, generator, tuples

ARITY = {
    **dict.fromkeys(["sqrt", "rsqrt", "exp", "log"], 1),
    **dict.fromkeys(["add", "subtract", "multiply", "divide", "remainder"], 2),
    **dict.fromkeys(["minimum", "maximum", "compare"], 2),
    "fused_multiply_add": 3,
}
SAMPLE = {
    ("add", T.FP16),
    ("divide", T.E4M3),
    ("fused_multiply_add", T.BF16),
    ("exp", T.FP32),
    ("maximum", T.FP64),
    (T.FP32, T.FP16, Rounding.RNE),
    ("ordered_sum", T.FP32, 1),
    ("ordered_product", T.FP16, 0),
    (T.FP64, T.TF32, Rounding.RTO),
}


def marked(cases):
    return [pytest.param(*case, marks=() if case in SAMPLE else FULL) for case in cases]


def assert_tiers_agree(outcomes):
    with tiers.forced(tiers.Tier.python):
        interpreted = outcomes()
    with tiers.forced(tiers.Tier.compiled):
        assert outcomes() == interpreted


def assert_same(function, operands, alone=100):
    def outcomes():
        # Sixty-four copies of an element reach the vectorised part of a loop.
        chosen = np.random.default_rng(0).permutation(len(operands[0]))[:alone]
        cases = [[np.full((1, 64), operand[i]) for operand in operands] for i in chosen]
        results = [function(*case) for case in [[operand[None] for operand in operands], *cases]]
        return [(bits.dtype, bits.tobytes(), flags) for bits, flags in results]

    assert_tiers_agree(outcomes)


@pytest.mark.parametrize(
    ("name", "t"), marked((name, t) for name in ARITY for t in ARITHMETIC_TYPES), ids=str
)
def test_arithmetic(name, t):
    function = partial(getattr(numerics, name), t, *[Comparison.LE] * (name == "compare"))
    assert_same(function, tuples(t, ARITY[name], 1 << 16))


CONVERSIONS = [
    *((T.FP32, T.FP16, rounding) for rounding in Rounding),
    *((T.FP64, T.TF32, rounding) for rounding in Rounding),
    *((T.FP32, t, Rounding.RNE) for t in FIRST_TYPES if t is not T.FP16),
    *((t, T.BF16, Rounding.RTZ) for t in GFLOAT),
]


@pytest.mark.parametrize(("source", "destination", "rounding"), marked(CONVERSIONS), ids=str)
def test_conversion(source, destination, rounding):
    function = partial(
        numerics.convert, source, destination, rounding=rounding, saturating=source is T.FP64
    )
    assert_same(function, tuples(source, 1, 1 << 16))


@pytest.mark.parametrize("tier", [tiers.Tier.python, tiers.Tier.compiled])
@pytest.mark.parametrize("t", [T.FP16, T.FP64, T.S32], ids=str)
def test_operands_broadcast_and_may_be_strided_or_read_only(monkeypatch, t, tier):
    monkeypatch.setattr(tiers, "current", tier)
    tile = boundary(t, 12 * 20).reshape(12, 20)
    tile.flags.writeable = False
    left = tile[::2, :9]
    for right in tile[:1, :1], tile[:6, 3:4], tile[2:3, :9], tile[:9, :6].T:
        for operands in (left, right), (right, left):
            bits, flags = numerics.add(t, *operands)
            plain = numerics.add(t, *(x.copy() for x in np.broadcast_arrays(*operands)))
            assert (bits.tolist(), flags) == (plain[0].tolist(), plain[1])


def samples(t, shape):
    """Values at the format's edges, ordinary ones, and small whole ones, whose sums are exact."""
    rng = generator(t.name, shape)
    values = rng.standard_normal(shape), rng.integers(-2, 3, shape)
    return boundary(t, math.prod(shape)).reshape(shape), *(numerics.encode(t, x)[0] for x in values)


FOLDS = [
    (f, t, n) for f in ("ordered_sum", "ordered_product") for t in ARITHMETIC_TYPES for n in (0, 1)
]


@pytest.mark.parametrize(("name", "t", "axis"), marked(FOLDS), ids=str)
def test_reductions(name, t, axis):
    tiles = [tile for shape in [(1, 1), (3, 70), (70, 3), (19, 21)] for tile in samples(t, shape)]

    def outcomes():
        results = (getattr(numerics, name)(t, tile, axis) for tile in tiles)
        return [(bits.tolist(), flags) for bits, flags in results]

    assert_tiers_agree(outcomes)


@pytest.mark.parametrize("scale", [1, np.float64(2.0**140)], ids=["single", "double"])
def test_matmul(scale):
    products = [
        (left.view(np.float32) * scale, right.view(np.float32) / scale, start)
        for m, k, n in [(1, 1, 1), (7, 9, 19), (8, 4, 32), (5, 3, 67)]
        for left, right, start in zip(
            *(samples(T.FP32, x) for x in [(m, k), (k, n), (m, n)]), strict=True
        )
    ]
    assert_tiers_agree(lambda: [numerics.matmul(T.FP32, *each).tolist() for each in products])


OWN_LOOPS = {"TSORT", "THISTOGRAM", "TGATHER", "TQUANT"}


@pytest.mark.parametrize("own_loops", [True, pytest.param(False, marks=FULL)])
def test_the_benchmarks_bundles(own_loops):
    def outcomes():
        for workload in workloads():
            if (workload.name.split()[0] in OWN_LOOPS) == own_loops:
                driver, commands = workload.driver, workload.commands
                assert driver.dispatch(commands[: len(commands) // REPEATS]) is None
                (step,) = driver.steps
                yield (
                    workload.name,
                    step.flags,
                    [driver.read(x).tobytes() for x in step.destinations],
                )

    assert_tiers_agree(lambda: list(outcomes()))


FAST_MATH = """
import ctypes, sys
import numpy as np
ctypes.CDLL(sys.argv[1])
from ptosim.client import connect

tiny = np.uint32([[1, 2, 3, 4] * 2]).view(np.float32)
session = connect().create_session()
session.allocate(tiny)
session.dispatch("TADD <LB0: 8, LB1: 1, FP32>, t#1, t#1, ->u<128B>")
print(session.read("u#1").view(np.uint32)[0, :4], (tiny + tiny).view(np.uint32).any())
"""


@pytest.mark.parametrize("tier", ["python", "compiled"])
def test_subnormals_survive_a_library_that_flushes_them(tmp_path, monkeypatch, tier):
    if not shutil.which("gcc") or platform.machine() != "x86_64":
        pytest.skip("this needs gcc on x86-64")
    # What -ffast-math links into a library: FTZ and DAZ are set as it is loaded.
    source = "__attribute__((constructor)) void f() { __builtin_ia32_ldmxcsr(0x9FC0); }"
    library = tmp_path / "fast.so"
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", library], input=source.encode(), check=True)
    monkeypatch.setenv("PTOSIM_TIER", tier)
    printed = subprocess.check_output([sys.executable, "-c", FAST_MATH, library], text=True)
    assert printed == "[2 4 6 8] False\n"


def test_a_first_small_program_does_not_load_the_compiler():
    program = """
import os, sys
del os.environ["PTOSIM_TIER"]
from ptosim.engine import numerics
from ptosim.engine.isa.controls import Comparison
from ptosim.engine.isa.datatypes import data_types

for t in data_types("FP32 FP16 BF16 S32"):
    bits, _ = numerics.encode(t, [[1.0, 2.0]])
    numerics.ordered_sum(t, bits, 1)
    numerics.matmul(data_types("FP32")[0], *(numerics.matrix_operand(t, x) for x in (bits, bits.T)))
    for function in numerics.add, numerics.multiply, numerics.maximum:
        numerics.decode(t, function(t, bits, bits)[0])
    numerics.compare(t, Comparison.LT, bits, bits)
print(sorted({"numba", "llvmlite", "ml_dtypes"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
