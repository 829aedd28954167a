"""Elementwise operations on full tiles against NumPy, and at corners that the cases miss."""

import subprocess
import sys
from pathlib import Path

import mpmath
import numpy as np
import pytest

from ptosim.engine.isa.commands import DataAttributes
from ptosim.engine.isa.controls import Comparison, Pad
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.numerics import DIVIDE_BY_ZERO, INEXACT, INVALID, OVERFLOW
from tests.engine.driver import Driver
from tests.engine.samples import FULL, both_forms, sample, word

FLOATS = ["FP64", "FP32", "FP16", "BF16"]
INTEGERS = ["S64", "S32", "S16", "S8", "U64", "U32", "U16", "U8"]


def truncated_quotient(x, y):
    return abs(x) // abs(y) * np.where((x < 0) == (y < 0), 1, -1)


ON_FLOATS = {
    "TADD": np.add,
    "TSUB": np.subtract,
    "TMUL": np.multiply,
    "TDIV": np.divide,
    "TREM": np.remainder,
    "TMAX": np.fmax,
    "TMIN": np.fmin,
}
ON_PYTHON_INTEGERS = {
    "TADD": lambda x, y, _: x + y,
    "TSUB": lambda x, y, _: x - y,
    "TMUL": lambda x, y, _: x * y,
    "TDIV": lambda x, y, _: truncated_quotient(x, y),
    "TREM": lambda x, y, _: x % y,
    "TAND": lambda x, y, _: x & y,
    "TOR": lambda x, y, _: x | y,
    "TXOR": lambda x, y, _: x ^ y,
    "TSHL": lambda x, y, width: x << y % width,
    "TSHR": lambda x, y, width: x >> y % width,
    "TMAX": lambda x, y, _: np.where(x > y, x, y),
    "TMIN": lambda x, y, _: np.where(x < y, x, y),
}


def wrapped(values, dtype):
    size = np.dtype(dtype).itemsize
    return (values % (1 << 8 * size)).astype(f"u{size}").view(dtype)


def predicate(driver, holds, **descriptor):
    return driver.tile(
        "U8", holds.astype(np.uint8), storage_kind=StorageKind.Predicate, **descriptor
    )


@pytest.mark.parametrize("data_type", FLOATS)
@pytest.mark.parametrize("op", ON_FLOATS)
def test_float_arithmetic(op, data_type):
    x, y = sample(data_type, 1), sample(data_type, 2)
    both_forms(op, data_type, [x, y], ON_FLOATS[op](x, y))
    both_forms(f"{op}S", data_type, [x], ON_FLOATS[op](x, y[:1, :1]), scalar0=word(y))


@pytest.mark.parametrize("data_type", ["S64", "U32"])
@pytest.mark.parametrize("op", ON_PYTHON_INTEGERS)
def test_integer_arithmetic_wraps(op, data_type):
    x, y = sample(data_type, 1), sample(data_type, 2)
    y >>= np.arange(y.shape[1], dtype=y.dtype) % (8 * y.itemsize)
    x[0, 1], y[0, 1] = np.iinfo(x.dtype).min, ~y.dtype.type(0)
    y[y == 0] = 3
    for name, right, sources, scalars in [
        (op, y, [x, y], {}),
        (f"{op}S", y[:1, 1:2], [x], {"scalar0": 2**64 - 1}),
    ]:
        exact = ON_PYTHON_INTEGERS[op](x.astype(object), right.astype(object), 8 * x.itemsize)
        both_forms(name, data_type, sources, wrapped(exact, x.dtype), **scalars)


@pytest.mark.parametrize("data_type", [*FLOATS, "E4M3", "E5M2", *INTEGERS])
def test_sign_operations(data_type):
    x = sample(data_type, 3)
    both_forms("TABS", data_type, [x], np.abs(x))
    both_forms("TNEG", data_type, [x], -x)
    both_forms("TRELU", data_type, [x], np.where(x > 0, x, np.zeros_like(x)))
    if data_type in INTEGERS:
        both_forms("TNOT", data_type, [x], ~x)


@pytest.mark.parametrize(
    ("op", "function"),
    [
        ("TEXP", mpmath.exp),
        ("TLOG", mpmath.log),
        ("TRECIP", lambda x: 1 / x),
        ("TSQRT", mpmath.sqrt),
        ("TRSQRT", lambda x: 1 / mpmath.sqrt(x)),
    ],
)
def test_sfu_functions_round_correctly(op, function):
    generator = np.random.default_rng(4)
    values = generator.uniform(0.01, 20, 500).astype(np.float32)
    with mpmath.workprec(100):
        exact = [function(mpmath.mpf(float(value))) for value in values]
    with mpmath.workprec(24):
        rounded = np.array([float(+value) for value in exact], np.float32)
    places = generator.integers(0, len(values), (64, 256))
    assert both_forms(op, "FP32", [values[places]], rounded[places]) == INEXACT


def test_tfma_rounds_once():
    x, y = sample("FP32", 5), sample("FP32", 6)
    # What rounding takes from a product is exact in both widths, and zero to an unfused sum.
    lost = (x.astype(np.float64) * y - x * y).astype(np.float32)
    assert lost.any()
    assert both_forms("TFMA", "FP32", [x, y, -(x * y)], lost) == 0


def test_texpands_takes_the_low_bits():
    both_forms("TEXPANDS", "U16", [], np.full((128, 256), 0xBEEF, np.uint16), scalar0=0xDEAD_BEEF)


@pytest.mark.parametrize("data_type", ["FP32", "S8"])
@pytest.mark.parametrize("comparison", Comparison)
def test_compare_then_select(comparison, data_type):
    x, y = sample(data_type, 7), sample(data_type, 8)
    y[::3] = x[::3]
    if data_type in FLOATS:
        x[1, ::2] = np.nan
    holds = getattr(x, f"__{comparison.name.lower()}__")
    driver, shape = Driver(), x.shape[::-1]
    mode = [DataAttributes(comparison_mode=comparison)]
    left, right = driver.tile(data_type, x), driver.tile(data_type, y)
    with np.errstate(invalid="ignore"):
        by_tile, by_scalar = holds(y), holds(y[:1, :1])

    (mask,) = driver.run("TCMP", data_type, [left, right], [x.size], shape, extra=mode)
    assert (driver.read(mask) == by_tile).all()
    assert (
        driver.direct("TSEL", destination0=right, source0=mask, source1=left, source2=right) is None
    )
    assert driver.read(right).tobytes() == np.where(by_tile, x, y).tobytes()

    driver.release(right)
    operands = {"destination0": mask, "source0": left, "scalar0": word(y)}
    assert driver.direct("TCMPS", comparison=comparison, **operands) is None
    (chosen,) = driver.run("TSELS", data_type, [mask, left], [FULL], shape, [word(y)])
    assert driver.read(chosen).tobytes() == np.where(by_scalar, x, y[:1, :1]).tobytes()


def test_tsel_tells_where_each_element_came_from():
    driver, holds = Driver(), np.array([[True, False], [False, True]])
    values = [driver.tile("U8", np.full((2, 2), n, np.uint8)) for n in (5, 6)]
    driver.run("TSEL", "U8", [predicate(driver, holds, rows=64), *values], [128], (2, 2))
    source, row, column = np.broadcast_arrays(*driver.steps[-1].runs[0].origins())
    assert source[..., 0].tolist() == [[1, 2], [2, 1]]
    assert (row[..., 0].tolist(), column[..., 0].tolist()) == ([[0, 0], [1, 1]], [[0, 1], [0, 1]])


def test_only_tile_with_tile_arithmetic_drops_its_flags():
    x = np.full((1, 32), np.finfo(np.float32).max)
    infinite, zeros = np.full_like(x, np.inf), np.zeros_like(x)
    assert both_forms("TADD", "FP32", [x, x], infinite) == 0
    assert both_forms("TDIV", "FP32", [x, zeros], infinite) == 0
    assert both_forms("TADDS", "FP32", [x], infinite, scalar0=word(x)) == OVERFLOW | INEXACT
    assert both_forms("TDIVS", "FP32", [x], infinite, scalar0=0) == DIVIDE_BY_ZERO


def test_trelu_makes_nans_canonical():
    bits = np.array([[0xFC01, 0xFE01, 0x8000, 0x7C00]], np.uint16)
    expected = np.array([[0x7E00, 0x7E00, 0, 0x7C00]], np.uint16)
    assert both_forms("TRELU", "FP16", [bits], expected) == INVALID


@pytest.mark.parametrize("layout", ["CUBE_M16", "CUBE_M32"])
def test_cube_tiles_work_in_the_direct_form_only(layout):
    driver, x = Driver(), np.arange(1, 41, dtype=np.int16).reshape(5, 8)
    source, result = (driver.tile("S16", x, layout) for _ in range(2))
    tiles = {"destination0": result, "source0": source}
    assert driver.direct("TMUL", source1=source, **tiles) is None
    assert (driver.read(result, np.int16) == x * x).all()
    assert driver.direct("TDIVS", scalar0=3, **tiles) is None
    assert (driver.read(result, np.int16) == x // 3).all()
    assert driver.direct("TDIV", source1=source, **tiles).rule.id == "elementwise.cube-divisor"
    fault = driver.fault("TMUL", "S16", [source, source], [512], (8, 5))
    assert fault.rule.id == "operands.layout-mismatch"


def test_a_zero_divisor_is_located():
    driver, x = Driver(), np.ones((4, 8), np.int32)
    x[2, 5] = 0
    tile = driver.tile("S32", x)
    fault = driver.fault("TREM", "S32", [tile, tile], [128], (8, 4))
    assert (fault.rule.id, fault.operand, fault.element) == (
        "payload.zero",
        "source1 (right)",
        (2, 5),
    )
    fault = driver.fault("TDIVS", "S32", [tile], [128], (8, 4), [1 << 32])
    assert (fault.rule.id, fault.actual) == ("scalar.zero-divisor", "0x100000000")


def test_padding_follows_the_header():
    driver = Driver()
    tile = driver.tile("S8", np.ones((1, 3), np.int8), columns=64)
    pad = [DataAttributes(pad_value=Pad.Min)]
    (result,) = driver.run("TNEG", "S8", [tile], [128], (3, 1, 64), extra=pad)
    bits, defined = driver.machine.state.tiles[0].registers[result].physical()
    assert defined.all()
    assert bits.ravel().tolist() == [0xFF] * 3 + [0x80] * 125


def test_direct_logic_on_predicates_works_on_their_packed_bytes():
    driver, (x, y) = Driver(), np.random.default_rng(9).random((2, 4, 32)) < 0.5
    left, right = predicate(driver, x), predicate(driver, y)
    assert driver.direct("TXOR", destination0=left, source0=left, source1=right) is None
    assert (driver.read(left) == x ^ y).all()


@pytest.mark.parametrize("op", ["TEXP", "TRELU", "TSQRT"])
def test_an_empty_valid_region_is_legal_in_the_direct_form(op):
    driver = Driver()
    tile = driver.tile("FP64", np.zeros((0, 4)))
    assert driver.direct(op, destination0=tile, source0=tile).rule.id == "operand.undefined"
    assert driver.direct("TEXPANDS", destination0=tile) is None
    assert driver.direct(op, destination0=tile, source0=tile) is None


def test_first_small_bundles_do_not_wait_for_a_compiler():
    script = """if True:
        import sys, numpy
        from tests.engine.driver import Driver
        for data_type, dtype in ("FP32", "f4"), ("FP16", "f2"):
            driver = Driver()
            tile = driver.tile(data_type, numpy.ones((8, 8), dtype), capacity_bytes=256)
            for op in "TADD", "TMUL", "TMAX":
                driver.run(op, data_type, [tile, tile], [256], (8, 8))
        sys.exit("numba" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
