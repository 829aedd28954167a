"""B.FPATR: quantisation, ReLU, maxima and CScale."""

from itertools import cycle

import numpy as np
import pytest

from ptosim.engine.isa.layouts import Location
from tests.engine import matrix_oracle as oracle
from tests.engine.matrix_driver import MatrixDriver, header

ROUNDINGS = ["RNE", "RTZ", "RTM", "RTP", "RNA", "RTO", "RHB"]
ONE = 0x3F80_0000
EDGES = [0, np.inf, np.nan, 0.5, 1.5, 2.5, 15.5, 127.5, 255.5, 448, 449, 32768, 33000, 65504]
EDGES += [65519, 65520, 65536, 1.0625, 2.0**-10, 2.0**-23, 2.0**-25, 1e-45, 3.4e38]
EDGES += [np.nextafter(np.float32(2.0**power), 0) for power in (-6, -14, -15, -126)]


def accumulators(rng, data_type, shape):
    if data_type == "FP32":
        values = rng.standard_normal(shape) * 2.0 ** rng.integers(-12, 12, shape)
        edges = rng.choice(EDGES, shape) * rng.choice([1, -1], shape)
        return np.where(rng.random(shape) < 0.6, edges, values).astype(np.float32)
    words = rng.integers(-(2**31), 2**31, shape) >> rng.integers(0, 30, shape)
    return words.astype(np.int32 if data_type == "S32" else np.uint32)


def fp19_words(rng, count):
    """Ones and powers of two keep the edges on edge, and a few reach the ends of FP32."""
    exponents = rng.choice([127, 127, 127, 126, 128, 120, 112, 1, 254], count)
    return exponents << 10 | rng.integers(0, 1024, count) * (rng.random(count) < 0.3)


def check(rng, mode, accumulator, relu, rounding, saturating, shape):
    parameter, _, output, width, _ = oracle.MODES.get(mode, (None, None, accumulator, 0, None))
    driver, values, n = MatrixDriver(), accumulators(rng, accumulator, shape), shape[1]
    words = fp19_words(rng, n) << 13 | rng.integers(0, 1 << width, n) << 37
    words = rng.integers(0, 16, n) << 32 if mode in (12, 13) else words
    slopes = fp19_words(rng, n) * (rng.random(n) < 0.9)
    sources, scalars = [], []
    for given, kind in (words, parameter), (slopes, {2: "scalar", 3: "vector"}.get(relu)):
        if kind == "vector":
            sources.append(driver.plain("U64", given[None]))
        elif kind == "scalar":
            given[:] = given[0]
            scalars.append(int(given[0]))
    controls = {"relu_mode": relu, "rounding": rounding, "saturating": saturating}
    fault = driver.accumulate(
        accumulator, values, sources, scalars=scalars, pre_quant_mode=mode, **controls
    )
    assert fault is None
    expected = np.array(
        [
            oracle.post_process(value, mode, relu, *pair, rounding, saturating, accumulator)
            for row in values.tolist()
            for value, *pair in zip(row, words.tolist(), slopes.tolist(), strict=True)
        ]
    )
    step = driver.steps[-1]
    assert driver.descriptor(step.destinations[0]).data_type.name == output
    assert driver.results()[0].ravel().tolist() == expected[:, 0].tolist(), (values, controls)
    assert step.flags == np.bitwise_or.reduce(expected[:, 1]), (values, words, slopes, controls)


CASES = [(0, "FP32"), (0, "S32"), *((mode, row[1]) for mode, row in oracle.MODES.items())]


@pytest.mark.parametrize("repeats", [1, pytest.param(20, marks=pytest.mark.full)])
@pytest.mark.parametrize(("mode", "accumulator"), CASES)
def test_every_mode_agrees_with_rational_arithmetic(mode, accumulator, repeats):
    rng = np.random.default_rng(mode)
    relus = cycle(range(4) if mode else range(1, 4))
    for rounding in ROUNDINGS * repeats:
        relu, saturating = next(relus), bool(rng.integers(2))
        check(rng, mode, accumulator, relu, rounding, saturating, (3, 8))
        # A lone element shows its own flags.
        check(rng, mode, accumulator, relu, rounding, not saturating, (1, 1))


def scale(offset=0, word=ONE):
    return word | offset << 37


# From the specification's tests of B.FPATR: accumulator, mode, GPRs, other fields, bits, flags.
@pytest.mark.parametrize(
    ("value", "mode", "scalars", "fields", "bits", "flags"),
    [
        (300, 3, [scale(1)], {}, 0, 0x14),
        (20, 17, [scale(1)], {}, 0, 0x14),
        (70000, 19, [scale(1)], {}, 0, 0x14),
        (0x7FFF_FFFF, 13, [0], {}, 0x7FFF, 0x14),
        (-33 % 2**32, 13, [0], {}, 0xFFEF, 0),
        (3, 3, [scale(0x1FF, 0x4000_0000)], {}, 5, 0),
        (70, 3, [0x4000_0000], {}, 0x8C, 0x14),
        (70, 3, [0x4000_0000], {"saturating": True}, 127, 0x14),
        (0x7FC0_0000, 24, [ONE], {}, 0x80, 1),
        (0x7F80_0000, 24, [ONE], {}, 0x80, 1),
        (0x7FC0_0000, 24, [ONE], {"saturating": True}, 0, 1),
        (0x7F80_0000, 24, [ONE], {"saturating": True}, 127, 0x14),
        (0x7FC0_0000, 26, [ONE], {}, 0x7F, 0),
        (0x7FC0_0000, 25, [ONE], {}, 0x80, 0),
        (0x7FC0_0000, 32, [ONE], {"saturating": True}, 0, 0),
        (0x7F80_0000, 32, [ONE], {"saturating": True}, 0x7BFF, 0x14),
        (0x8000_0000, 24, [scale(5)], {}, 5, 0),
        (0, 24, [scale(0x1FB)], {}, 0xFB, 0),
        (0xC000_0000, 24, [ONE], {"relu_mode": 1}, 0, 0),
        (0xC080_0000, 24, [ONE, 0x3F00_0000 >> 13], {"relu_mode": 2}, 0xFE, 0),
        (0xBF00_0BB0, 32, [ONE, 0x3F40_0000 >> 13], {"relu_mode": 2}, 0xB601, 0x10),
        (0x3FC0_0000, 1, [], {}, 0x3E00, 0),
        (0x3FC0_0000, 16, [], {}, 0x3FC0, 0),
        (0x3FC0_0000, 26, [ONE], {}, 0x3C, 0),
        (0x3FC0_0000, 25, [ONE], {}, 0x0C, 0),
        (0x3FC0_0000, 27, [0x3F00_0000], {}, 0x3F40_0000, 0),
        (0x3F80_1000, 32, [ONE], {"rounding": "RTP"}, 0x3C00, 0x10),
        (0x3F88_0000, 26, [ONE], {"rounding": "RNA"}, 0x38, 0x10),
        (0x3F88_0000, 25, [ONE], {}, 0x09, 0x10),
    ],
)
def test_the_specifications_own_values(value, mode, scalars, fields, bits, flags):
    driver, values = MatrixDriver(), np.array([[value]], np.uint32)
    driver.accumulate(oracle.MODES[mode][1], values, scalars=scalars, pre_quant_mode=mode, **fields)
    assert (driver.results()[0].item(), driver.steps[-1].flags) == (bits, flags)


def test_a_missing_b_ior_scales_by_zero():
    driver = MatrixDriver()
    values = np.array([[3, -3, np.inf, -np.inf]], np.float32)
    assert driver.accumulate("FP32", values, pre_quant_mode=32) is None
    assert driver.results()[0].tolist() == [[0, 0, 0x7C00, 0]]


def test_relu_leaves_an_unsigned_accumulator_alone():
    driver, values = MatrixDriver(), np.array([[0, 7, 2**32 - 1]], np.uint32)
    driver.accumulate("U32", values, relu_mode=1, saturating=True)
    assert (driver.results()[0].tolist(), driver.steps[-1].flags) == (values.tolist(), 0)


@pytest.mark.parametrize(
    ("mode", "word"),
    [(32, 0), (32, ONE | 1), (32, ONE | 1 << 31), (32, 0x7F80_0000), (32, 1 << 13), (32, scale(1)),
     (24, scale(512)), (24, ONE | 1 << 36), (17, scale(32)), (19, scale(1 << 17)), (13, ONE),
     (13, 1 << 36)],
)  # fmt: skip
def test_a_bad_quantisation_word_is_named(mode, word):
    driver, accumulator = MatrixDriver(), oracle.MODES[mode][1]
    values = np.zeros((1, 2), np.uint32)
    fault = driver.accumulate(accumulator, values, scalars=[word], pre_quant_mode=mode)
    assert (fault.rule.id, fault.operand) == ("fpatr.quant-parameter", "B.IOR source 0 (a0)")
    vector = {32: 33, 24: 23, 17: 18, 19: 20, 13: 12}[mode]
    words = driver.plain("U64", np.array([[0 if mode == 13 else ONE, word]], np.uint64))
    fault = driver.accumulate(accumulator, values, [words], pre_quant_mode=vector)
    assert (fault.rule.id, fault.operand) == ("fpatr.quant-parameter", "source3 (quant-parameters)")
    assert (fault.element, fault.actual) == ((0, 1), hex(word))


@pytest.mark.parametrize("word", [1, 1 << 18, 0xFF << 10, ONE >> 13 | 1 << 19])
def test_a_bad_slope_is_named(word):
    driver, values = MatrixDriver(), np.zeros((1, 1), np.float32)
    fault = driver.accumulate("FP32", values, scalars=[ONE, word], pre_quant_mode=32, relu_mode=2)
    assert (fault.rule.id, fault.operand) == ("fpatr.relu-parameter", "B.IOR source 1 (a1)")
    slopes = driver.plain("U64", np.array([[word]], np.uint64))
    fault = driver.accumulate("FP32", values, [slopes], relu_mode=3)
    assert (fault.rule.id, fault.operand) == ("fpatr.relu-parameter", "source3 (relu-parameters)")


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("data_type", ["FP32", "S32", "U32"])
def test_maxima_reduce_the_accumulator_before_relu(data_type, absolute):
    rng, driver = np.random.default_rng(3), MatrixDriver()
    values, earlier = (accumulators(rng, data_type, (32, n)) for n in (29, 1))
    source = driver.plain(data_type, earlier)
    fields = {"row_max_en": True, "row_max_init": True, "group_max_en": True, "group_n_code": 1}
    driver.accumulate(
        data_type, values, [source], [128, 512], relu_mode=1, max_abs_en=absolute, **fields
    )
    _, rows, groups = (bits.view(values.dtype) for bits in driver.results())
    values, earlier = (np.abs(values), np.abs(earlier)) if absolute else (values, earlier)
    assert np.array_equal(rows[:, 0], np.fmax.reduce(np.hstack([earlier, values]), axis=1))
    expected = [np.fmax.reduce(values[:, first : first + 8], axis=1) for first in (0, 8, 16, 24)]
    assert np.array_equal(groups.T, expected, equal_nan=True)


@pytest.mark.parametrize(
    ("data_type", "row", "earlier", "absolute", "bits", "flags"),
    [
        ("FP32", [0x8000_0000, 0], 0x8000_0000, False, 0, 0),
        ("FP32", [0x8000_0000, 0xFFC0_0001], 0xFF80_0000, False, 0x8000_0000, 0),
        ("FP32", [0x7FC0_0001], 0xFFC0_0002, False, 0x7FC0_0000, 0),
        ("FP32", [0xBF80_0000], 0xFF80_0001, True, ONE, 1),
        ("S32", [0x8000_0000, 5], 0, True, 0x7FFF_FFFF, 4),
        ("S32", [5], 0x8000_0000, True, 0x7FFF_FFFF, 4),
    ],
)
def test_maxima_of_zeros_nans_and_the_least_integer(data_type, row, earlier, absolute, bits, flags):
    driver = MatrixDriver()
    source = driver.plain(data_type, np.array([[earlier]], np.uint32))
    fields = {"row_max_en": True, "row_max_init": True, "max_abs_en": absolute}
    driver.accumulate(data_type, np.array([row], np.uint32), [source], [128], **fields)
    assert (driver.results()[1].item(), driver.steps[-1].flags) == (bits, flags)


def test_faults_name_the_output_and_allocate_none():
    driver, values = MatrixDriver(), np.zeros((32, 24), np.float32)
    fields = {"row_max_en": True, "group_max_en": True}
    fault = driver.accumulate("FP32", values, sizes=[128, 512], group_n_code=1, **fields)
    assert (fault.rule.id, fault.actual) == ("fpatr.group-count", "3 groups of 8 in N = 24")
    fault = driver.accumulate("FP32", values, sizes=[128, 128], group_n_code=2, **fields)
    assert fault.rule.id == "allocation.size"
    assert fault.operand == "destination2 (group-max-out) capacity_bytes"
    assert min(driver.machine.state.tiles[0].allocated()) == 32


def test_post_processing_sources_have_location_any():
    driver, values = MatrixDriver(), np.zeros((1, 1), np.float32)
    source = driver.plain("FP32", values, Location.Matrix)
    fault = driver.accumulate("FP32", values, [source], [128], row_max_en=True, row_max_init=True)
    assert (fault.rule.id, fault.operand) == ("matrix.location", "source3 (row-max-in)")


def test_c_scale_halves_each_row_with_one_rounding():
    rng = np.random.default_rng(4)
    for shape in [(32, 32), *[(1, 1)] * 40]:
        driver, values = MatrixDriver(), accumulators(rng, "FP32", shape)
        exponents = rng.choice([0, 1, 7, 110, 126, 130, 149, 255], (shape[0], 1))
        source = driver.a("U8", exponents.astype(np.uint8))
        assert driver.accumulate("FP32", values, [source], c_scale_en=True) is None
        exact = np.where(np.isnan(values), np.nan, values * 2.0**-exponents)
        expected = exact.astype(np.float32)
        assert np.array_equal(driver.results()[0], expected.view(np.uint32))
        lost = (expected != exact) & ~np.isnan(exact)
        assert driver.steps[-1].flags == 0x18 * lost.any()


def test_c_scale_comes_before_the_product_and_the_post_processing_sources():
    driver = MatrixDriver()
    c, a = driver.a("FP32", np.float32([[48]])), driver.a("FP16", np.float16([[2]]))
    b, c_scale = driver.b("FP16", np.float16([[3]])), driver.a("U8", np.uint8([[4]]))
    earlier = driver.plain("FP32", np.float32([[100]]))
    extra = header(c_scale_en=True, row_max_en=True, row_max_init=True)
    outputs = driver.run("TMATMUL_ACC", "FP16", [c, a, b, c_scale, earlier], [128] * 2, extra=extra)
    assert [driver.read(each, np.float32).item() for each in outputs] == [9, 100]


def test_c_scale_misuse():
    driver, one = MatrixDriver(), np.ones((1, 1), np.uint8)
    values = np.zeros((1, 1), np.uint32)
    fault = driver.accumulate("S32", values, [driver.a("U8", one)], c_scale_en=True)
    assert (fault.rule.id, fault.actual) == ("fpatr.c-scale", "S32")
    for op in "TMATMUL", "TGEMV_ACC", "TMATMUL_BIAS":
        assert driver.fault(op, "FP16", extra=header(c_scale_en=True)).rule.id == "fpatr.c-scale"
    for source, rule in [
        (driver.a("U8", one, "CUBE_M16", place=4), "operand.layout"),
        (driver.a("S8", one, place=5), "operand.data-type"),
        (driver.a("U8", one, place=1), "matrix.hand-alias"),  # the destination's hand is U
    ]:
        fault = driver.accumulate("FP32", values, [source], c_scale_en=True)
        assert (fault.rule.id, fault.operand) == (rule, "source3 (c-scale)")
