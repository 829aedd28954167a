"""TCVT in the later revisions."""

import itertools

import numpy as np
import pytest

from ptosim.engine import numerics
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.commands import Start
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import DataType
from tests.revisions.driver import M16, M32, Later, bundle, upstream

NV, NX, OVER, UNDER = 0x01, 0x10, 0x14, 0x18
FLOATS = "FP16", "BF16", "FP32", "FP64"


def tcvt(source, datr, lb, size):
    return bundle(f"TCVT {source}", lb, f"B.IOT t#1, mask=1111, last, ->u<{size}B>", datr=datr)


def row(core, data_type, bits, **descriptor):
    """The first row of a tile of 16×16."""
    size = 32 * DataType[data_type].bits
    return core.put(data_type, [bits], columns=16, capacity_bytes=size, **descriptor)


def converting(core, source, to, bits, controls="Null", stored=None):
    row(core, stored or source, bits)
    return tcvt(source, f"{to}, {controls}", (len(bits), 1, 16), 32 * DataType[to].bits)


def converted(isa, *arguments, **keywords):
    core = Later(isa)
    (result,) = core.gives(converting(core, *arguments, **keywords))
    return result, core.flags


def refusal(isa, *arguments, **keywords):
    core = Later(isa)
    return core.illegal(converting(core, *arguments, **keywords))


def encoded(data_type, *values):
    return numerics.encode(DataType[data_type], values)[0].tolist()


@upstream("0.58.6", "tile-exec-tcvt-e8m0-finite-002")
def test_a_scale_is_the_nearest_power_of_two():
    found = converted("0.58.6", "BF16", "E8M0", [0x3F80, 0x4000, 0x3F00, 0x3FC0])
    assert found == ([127, 128, 126, 128], NX)


@upstream("0.58.6", "tile-fault-tcvt-e8m0-pairs-005")
def test_only_three_types_become_a_scale():
    for source in "FP16", "BF16", "FP32":
        converted("0.58.6", source, "E8M0", [1])
    for source in "FP64", "E4M3", "S32", "E8M0":
        assert refusal("0.58.6", source, "E8M0", [1]) == "tcvt.type-pair"


@upstream("0.58.6", "tile-fault-tcvt-norm-physical-shape-006")
@pytest.mark.parametrize("isa", ["0.58.6", "0.58.7"])
def test_an_ordinary_result_has_its_sources_physical_rows(isa):
    core, column = Later(isa), [[0]] * 64
    scales = core.put("E8M0", column, capacity_bytes=128)
    roomy, tight = (core.put("FP32", column, capacity_bytes=size) for size in (512, 256))
    assert core.direct("TCVT", destination0=scales, source0=roomy) is None
    fault = core.direct("TCVT", destination0=scales, source0=tight)
    assert fault.rule.id == core.illegal(tcvt("FP32", "E8M0, Null", (1, 64), 128))
    assert fault.rule.id == "operands.physical-shape-mismatch"


def _fp16_cells(isa):
    core = Later(isa)
    core.put("FP16", [[0x3F80]] * 16, M16)
    return core, tcvt("BF16", None, (1, 16), 128)


@upstream("0.58.6", "tile-fault-tcvt-cube-reinterpret-007")
def test_at_first_only_an_ordinary_source_is_reinterpreted():
    core, text = _fp16_cells("0.58.6")
    assert core.illegal(text) == "schema.source-type"
    assert converted("0.58.6", "BF16", "FP32", [0x3F80], stored="FP16") == ([0x3F80_0000], 0)


@upstream("0.58.7", "tile-exec-tcvt-cube-reinterpret-007")
def test_then_a_cube_source_is_too():
    core, text = _fp16_cells("0.58.7")
    result = core.result(text)
    assert (result.valid[0, 0], result.descriptor.data_type) == (0x3F80, DataType.BF16)
    assert core.local(0).descriptor.data_type is DataType.FP16


@upstream("0.58.7", "tile-exec-tcvt-e8m0-source-view-008")
def test_bytes_read_as_scales():
    found = converted("0.58.7", "E8M0", "FP32", [0, 0x7E, 0x7F, 0x80, 0xFE, 0xFF], stored="U8")
    assert found == (
        [0x40_0000, 0x3F00_0000, 0x3F80_0000, 0x4000_0000, 0x7F00_0000, 0x7FC0_0000],
        0,
    )
    for layout, to, codes, wanted in (
        (M16, "BF16", [0x7F, 0xFF], [0x3F80, 0x7FC0]),
        (M32, "FP16", [0x7E, 0x80, 0xFF], [0x3800, 0x4000, 0x7E00]),
    ):
        core = Later("0.58.7")
        core.put("U8", codes, layout)
        result = core.result(tcvt("E8M0", f"{to}, Null", (len(codes), 1), 256))
        assert (result.valid.tolist(), result.descriptor.layout.name) == ([wanted], layout)
        assert core.flags == 0


@upstream("0.58.7", "tile-fault-tcvt-source-view-boundary-009")
def test_what_cannot_be_read_as_a_scale():
    for source, stored in ("E8M0", "U16"), ("E8M0", "E2M1X2"), ("RCPE6M2", "U8"):
        assert refusal("0.58.7", source, "FP16", [7], stored=stored) == "schema.source-type"
    core = Later("0.58.7")
    core.put("U8", [0x7F], M32)
    assert core.illegal(tcvt("E8M0", "FP16, Null", (1, 1, 4), 128)) == "schema.dimension"
    row(core, "U8", [0x7F, 0], defined=np.array([[True, False]]))
    assert core.illegal(tcvt("E8M0", "FP16, Null", (2, 1, 16), 512)) == "operand.undefined"


@upstream("0.58.7", "tile-fault-tcvt-format-profiles-001")
def test_the_codes_pairs_modes_and_padding_of_the_new_scales():
    core = Later("0.58.7")
    starts = {code: core.decoded(code << 27 | 0x1B19181) for code in (15, 21, 22, 23, 29, 30, 31)}
    named = {code: x.data_type.name for code, x in starts.items() if isinstance(x, Start)}
    assert named == {15: "E6M2", 21: "RCPE6M2"}
    for pair in (
        "FP32 E6M2", "HiF4X2 FP16", "FP16 HiF4X2", "HiF4X2 E6M2", "E6M2 HiF4X2", "RCPE6M2 E6M2",
        "RCPE6M2 FP32", "E6M2 RCPE6M2", "FP16 RCPE6M2", "BF16 RCPE6M2",
    ):  # fmt: skip
        assert refusal("0.58.7", *pair.split(), [1]) == "tcvt.type-pair"
    assert converted("0.58.7", "FP16", "E6M2", [0x4000]) == ([0xC4], 0)
    assert converted("0.58.7", "RCPE6M2", "BF16", [0xC4], stored="E6M2") == ([0x3F00], 0)
    for mode in Rounding:
        if mode in (Rounding.RNE, Rounding.RNA):
            assert converted("0.58.7", "E6M2", "FP16", [0xC4], f"Null, {mode}") == ([0x4000], 0)
        else:
            assert refusal("0.58.7", "E6M2", "FP16", [0xC4], f"Null, {mode}") == "tcvt.rounding"
    ends = {"E2M1X2": [7, 15], "E1M2X2": [7, 15], "E6M2": [0xFE, 0], "RCPE6M2": [0, 0xFE]}
    for name, wanted in ends.items():
        load = "B.IOT mask=1111, last, ->t<128B>"
        tiles = (
            core.result(bundle(f"TLOAD {name}", (1, 1), load, datr=f"ND2M16, DTYPE_NONE, {pad}"))
            for pad in ("Max", "Min")
        )
        assert [each.bits[0, 1] for each in tiles] == wanted


@upstream("0.58.7", "tile-state-tcvt-packed-tail-001")
@pytest.mark.parametrize(("count", "pad", "tail"), [(1, "Zero", 0), (3, "Max", 7), (5, "Min", 15)])
def test_the_nibble_after_an_odd_row_is_padding(count, pad, tail):
    singles, codes = encoded("FP32", 0.5, 1, 1.5, 2, 3)[:count], [1, 2, 3, 4, 5][:count]
    for chosen, after in (pad, [tail]), ("Null", []):
        core = Later("0.58.7")
        bits, defined = core.result(converting(core, "FP32", "E2M1X2", singles, chosen)).physical()
        assert bits[0, : count + 1][defined[0, : count + 1]].tolist() == codes + after
        assert core.flags == 0
    assert converted("0.58.7", "E2M1X2", "FP32", codes) == (singles, 0)


@upstream("0.58.7", "tile-exec-tcvt-packed-pairing-001")
def test_each_row_of_nibbles_starts_a_byte():
    core = Later("0.58.7")
    register = core.put("E2M1X2", [[1, 2, 3, 4, 5], [6, 0, 0, 0, 0]], columns=5)
    assert core.local(register).descriptor.shape == (128 // 3, 5)
    core.ok(bundle("TSTORE E2M1X2", (5, 2, 5), "B.IOT t#1, mask=1111, last"))
    assert core.peek(0, 4).tolist() == [0x21, 0x43, 0x05, 0x06]


@upstream("0.59.0", "tile-exec-tcvt-integral-rne-001")
def test_an_rmode_rounds_a_float_to_a_whole_number():
    arguments = "FP32", "FP32", [0x4030_0000], "Zero, RNE"
    assert converted("0.59.0", *arguments) == ([0x4040_0000], NX)
    assert converted("0.58.7", *arguments) == ([0x4030_0000], 0)


@upstream("0.59.0", "tile-exec-tcvt-integral-decoded-001")
@pytest.mark.parametrize("name", FLOATS)
def test_only_a_written_rmode_does_so(name):
    fraction, three = encoded(name, 2.75, 3)
    for datr in None, "DTYPE_NONE", name, "DTYPE_NONE, Zero, RNE", f"{name}, Zero, RNE":
        core = Later("0.59.0")
        core.put(name, [fraction], columns=16, capacity_bytes=256)
        found = core.gives(tcvt(name, datr, (1, 1, 16), 256)), core.flags
        assert found == (([[three]], NX) if "RNE" in str(datr) else ([[fraction]], 0))


@upstream("0.59.0", "tile-fault-tcvt-integral-rto-001")
@pytest.mark.parametrize("name", FLOATS)
def test_it_does_not_round_to_odd(name):
    core = Later("0.59.0")
    assert core.illegal(converting(core, name, name, [0], "Zero, RTO")) == "tcvt.rounding"
    operands = {"destination0": row(core, name, [0]), "source0": 0}
    fault = core.direct("TCVT", **operands, numeric_control=(Rounding.RTO, False))
    assert fault.rule.id == "tcvt.rounding"


@upstream("0.59.0", "tile-state-tcvt-integral-boundaries-001")
@pytest.mark.parametrize("name", FLOATS)
def test_whole_numbers_at_the_ends_of_a_format(name):
    form = numerics.FORMATS[DataType[name]]
    sign, one, nan = form.sign, form.one, form.canonical_nan
    kept = [0, sign, form.infinity, sign | form.infinity, nan, form.largest, sign | one]
    fraction, three = encoded(name, 2.7, 3)
    for controls, bits, wanted in (
        ("RNE", kept, (kept, 0)),
        ("RNE, sat", kept, (kept, 0)),
        ("RNE", [form.infinity + 1], ([nan], NV)),
        ("RNE, sat", [form.infinity + 1], ([nan], NV)),
        ("RNE", [1, sign | 1], ([0, sign], NX)),
        ("RTP", [1], ([one], NX)),
        ("RTM", [sign | 1], ([sign | one], NX)),
        ("RNE, sat", [fraction], ([three], NX)),
    ):
        assert converted("0.59.0", name, name, bits, f"Zero, {controls}") == wanted


@upstream("0.59.0", "tile-exec-tcvt-integral-fp64-cube-001")
def test_doubles_in_cells_are_truncated():
    core = Later("0.59.0")
    core.put("FP64", [[1.75], [-2.25]], M32)
    result = core.result(tcvt("FP64", "FP64, Null, RTZ", (1, 2), 256))
    assert (result.valid.view(np.float64).tolist(), core.flags) == ([[1], [-2]], NX)
    assert (result.descriptor.shape, result.descriptor.cube_cell_count) == ((32, 1), 2)
    assert not result.physical()[1][2:].any()


@upstream("0.59.0", "tile-exec-tcvt-integral-scope-001")
def test_other_pairs_keep_their_fraction():
    for source, to, bits, mode, *wanted in (
        ("FP16", "BF16", 0x4166, "RTZ", [0x402C], NX),
        ("FP32", "FP16", 0x4030_0000, "RTP", [0x4180], 0),
        ("FP32", "S32", 0x4030_0000, "RTZ", [2], NX),
        ("FP32", "TF32", 0x4030_0000, "RTO", [0x4030_0000], 0),
        ("FP32", "HF32", 0x4030_0000, "RTO", [0x4030_0000], 0),
        ("FP32", "E4M3", 0x4030_0000, "RNE", [0x43], 0),
        ("FP32", "E5M2", 0x4030_0000, "RNE", [0x42], NX),
        ("FP16", "FP32", 0x4180, "RTO", [0x4030_0000], 0),
    ):
        assert converted("0.59.0", source, to, [bits], f"Zero, {mode}") == tuple(wanted)
    found = converted("0.59.0", "FP16", "FP16", [0x4180], "Zero, RNE", stored="BF16")
    assert found == ([0x4200], NX)


def test_a_float_that_does_not_fit_an_integer_wraps_in_tiles_and_in_gprs():
    values = encoded("FP32", 300, -129)
    assert converted("0.58.5", "FP32", "S8", values) == ([0x80, 0x80], NV)
    assert converted("0.58.6", "FP32", "S8", values) == ([44, 127], 0x14)
    for isa, wanted in ("0.58.5", 255), ("0.58.6", 44):
        core = Later(isa)
        core.set_gprs({2: values[0], 3: 460})
        core.ok("fcvtz.fs2ub a0, ->a0; scvtf.sw2fb a1, ->a1")
        assert (core.gpr(2), core.gpr(3)) == (wanted, 0x7F if wanted == 44 else 0x7E)


def test_an_odd_width_keeps_its_rows_through_a_conversion():
    core, values = Later("0.58.7"), np.arange(15, dtype=np.float32).reshape(3, 5)
    core.poke(0, values)
    load = bundle("TLOAD FP32", (5, 3), "B.IOT mask=1111, last, ->t<128B>")
    assert core.result(load).descriptor.shape == (6, 5)
    halves = core.result(tcvt("FP32", "FP16, Null", (5, 3, 5), 128))
    assert halves.descriptor.shape == (6, 5)
    assert (halves.valid.view(np.float16) == values).all()
    assert core.illegal(tcvt("FP32", "S32, Null", (5, 3, 5), 128))
    assert core.illegal(load.replace("FP32", "S32"), "TileAllocation") == "allocation.columns"
    assert Later("0.58.6").illegal(load, "TileAllocation") == "allocation.columns"


def test_earlier_revisions_have_no_e6m2():
    with pytest.raises(InvalidInput, match="has no E6M2"):
        Later("0.58.6").put("E6M2", [0])


def each_converted(isa, source, to, bits, controls="Null"):
    """Each element's result with its own flags."""
    answers = (converted(isa, source, to, [each], controls) for each in bits)
    return [(result, flags) for (result,), flags in answers]


def in_a_gpr(mnemonic, bits):
    core = Later("0.58.7")
    core.set_gprs({2: bits % (1 << 64)})
    core.ok(f"{mnemonic} a0, ->a0")
    return core.gpr(2), core.state.scalars[0].flags


@upstream("0.58.7", "tile-exec-reference-convert-012")
def test_the_widths_and_directions_of_scalar_conversions():
    assert in_a_gpr("fcvt.fs2fd", 0x3FC0_0000) == (0x3FF8 << 48, 0)
    assert in_a_gpr("fcvt.fd2fs", 0x4002 << 48) == (0x4010_0000, 0)
    assert in_a_gpr("scvtf.sd2fs", -3) == (0xC040_0000, 0)
    assert in_a_gpr("ucvtf.uw2fd", 9) == (0x4022 << 48, 0)
    assert in_a_gpr("fcvtn.fs2ud", 0x4020_0000) == (2, NX)
    assert in_a_gpr("fcvtz.fd2sd", 0xC00E << 48) == ((1 << 64) - 3, NX)


@upstream("0.58.7", "tile-exec-reference-conversion-parity-003")
def test_gprs_and_tiles_convert_alike():
    for mnemonic, source, to, bits in (
        ("fcvt.fs2fh", "FP32", "FP16", 0x3DCC_CCCD),
        ("fcvtz.fb2sb", "E4M3", "S8", 0x3C),
        ("scvtf.sh2fs", "S16", "FP32", -2),
    ):
        assert [in_a_gpr(mnemonic, bits)] == each_converted("0.58.7", source, to, [bits])


@upstream("0.58.7", "tile-bound-reference-conversion-fp16-001")
def test_the_ends_of_a_half():
    tie, tiny = 1 + 2**-11, 2**-25
    for value, mode, *wanted in (
        *((x, "RNE", *encoded("FP16", x), 0) for x in (0, 1, -2, 65504, 2**-14, 2**-24)),
        *((tie, x, 0x3C00 + (x in "RNA RTP"), NX) for x in ("RNE", "RNA", "RTP", "RTM", "RTZ")),
        (0.1, "RNE", 0x2E66, NX),
        (65536, "RNE", 0x7C00, OVER),
        (tiny, "RNE", 0, UNDER),
        (tiny, "RTP", 1, UNDER),
    ):
        found = each_converted("0.58.7", "FP32", "FP16", encoded("FP32", value), f"Null, {mode}")
        assert found == [tuple(wanted)]


def narrowed(to, *values, controls="Null", source="FP32"):
    return each_converted("0.58.7", source, to, encoded(source, *values), controls)


@upstream("0.58.7", "tile-exec-packed-conversion-001")
def test_samples_of_the_narrow_formats():
    assert narrowed("E2M1X2", 0.25, 0.5, -0.5, 7) == [(0, UNDER), (1, 0), (9, 0), (6, OVER)]
    assert narrowed("E1M2X2", 0.375) == [(2, NX)]
    found = narrowed("E6M2", 1.25, 2**-48, 2**-49, 49408, source="BF16")
    assert found == [(0xC1, 0), (0, 0), (0, UNDER), (0xFF, OVER)]


@upstream("0.58.7", "tile-bound-packed-conversion-002")
def test_every_value_and_tie_of_four_bits():
    for name, values in ("E2M1X2", [0, 0.5, 1, 1.5, 2, 3, 4, 6]), ("E1M2X2", np.arange(8) / 4):
        signed = encoded("FP32", *values, *-np.float64(values))
        assert converted("0.58.7", name, "FP32", range(16)) == (signed, 0)
        ties = np.convolve(values, [0.5, 0.5], "valid")
        for (mode, step), sign in itertools.product([("RNE", 2), ("RNA", 1)], (0, 8)):
            wanted = [(sign + (n + 1) // step * step, NX if n else UNDER) for n in range(7)]
            assert narrowed(name, *(-ties if sign else ties), controls=f"Null, {mode}") == wanted
    assert narrowed("E2M1X2", 0.2, 0.3, -0.2, -0.3) == [(code, UNDER) for code in (0, 1, 8, 9)]
    for mode in "RNE", "RNA", "RTP", "RTM", "RTZ", "RTO":
        found = narrowed("E2M1X2", 0.3, controls=f"Null, {mode}")
        assert found == [(mode not in ("RTM", "RTZ"), UNDER)]
    assert narrowed("E2M1X2", 7, np.inf, -7, -np.inf) == [(code, OVER) for code in (6, 6, 14, 14)]
    assert narrowed("E1M2X2", 2) == [(7, OVER)]
    found = each_converted("0.58.7", "FP32", "E2M1X2", [1 << 31, 0x7FC0_0000, 0x7F80_0001])
    assert found == [(8, 0), (0, 0), (0, NV)]


@upstream("0.58.7", "tile-bound-e6m2-conversion-002")
def test_e6m2_has_no_zero_sign_or_infinity():
    found = each_converted("0.58.7", "BF16", "E6M2", [0, 0x8000, 0xBF80, 0xFF80, 0x7FC0, 0x7F81])
    assert found == [(0, UNDER), (0, UNDER), (0xFF, NV), (0xFF, NV), (0xFF, 0), (0xFF, NV)]
    for controls, top, tie in ("RNE", 0xFF, 0xC0), ("RNA, sat", 0xFE, 0xC1):
        found = narrowed("E6M2", np.inf, 65536, 1.125, controls=f"Null, {controls}", source="BF16")
        assert found == [(top, OVER), (top, OVER), (tie, NX)]
    wide = [
        each
        for first in range(0, 255, 15)
        for each in converted("0.58.7", "E6M2", "BF16", range(first, first + 15))[0]
    ]
    assert wide == list(range(0x2780, 0x4741, 0x20))
    found = each_converted("0.58.7", "E6M2", "FP16", [0, 0x80, 0xFE, 0xFF])
    assert found == [(0, UNDER), (0x100, 0), (0x7A00, 0), (0x7E00, 0)]


@upstream("0.58.7", "tile-exec-rcpe6m2-conversion-003")
def test_a_reciprocal_is_rounded_once():
    found = each_converted("0.58.7", "RCPE6M2", "BF16", range(0xC0, 0xC4))
    assert found == [(0x3F80, 0), (0x3F4D, NX), (0x3F2B, NX), (0x3F12, NX)]
    halves = {
        0xC1: (0x3A66, NX),
        0x81: (0x7A66, NX),
        0x80: (0x7C00, OVER),
        0x00: (0x7C00, OVER),
        0xFE: (0x155, UNDER),
        0xFF: (0x7E00, 0),
    }
    assert each_converted("0.58.7", "RCPE6M2", "FP16", halves) == list(halves.values())
    assert converted("0.58.7", "RCPE6M2", "FP16", [0x80], "Null, RNE, sat") == ([0x7BFF], OVER)
    assert refusal("0.58.7", "RCPE6M2", "FP16", [1], "Null, RTZ") == "tcvt.rounding"
    assert refusal("0.58.7", "RCPE6M2", "FP16", [1], stored="E4M3") == "schema.source-type"


@upstream("0.59.0", "tile-exec-reference-conversion-local64-001")
def test_long_types_convert_to_and_from_the_reduced_floats():
    (three,) = encoded("FP64", 3)
    for name, bits in (
        ("BF16", 0x4040),
        ("TF32", 0x4040_0000),
        ("HF32", 0x4040_0000),
        ("E5M2", 0x42),
    ):
        assert converted("0.59.0", "FP64", name, [three]) == ([bits], 0)
        assert converted("0.59.0", "U64", name, [3]) == ([bits], 0)
        assert converted("0.59.0", name, "FP64", [bits]) == ([three], 0)


@upstream("0.59.0", "tile-exec-tcvt-integral-matrix-001")
@pytest.mark.parametrize("name", FLOATS)
def test_whole_numbers_in_each_mode(name):
    values = np.outer([1, -1], [0.5, 1.5, 2.3, 2.5, 2.7, 3.5]).ravel()
    for mode, whole in {
        "RNE": np.rint(values),
        "RTZ": np.trunc(values),
        "RTM": np.floor(values),
        "RTP": np.ceil(values),
        "RNA": np.floor(abs(values) + 0.5),
        "RHB": np.floor(values + 0.5),
    }.items():
        found = converted("0.59.0", name, name, encoded(name, *values), f"Zero, {mode}")
        assert found == (encoded(name, *np.copysign(whole, values)), NX)


def masked_pair(name, bits, active, controls, layout=M16, **keywords):
    """The U hand holds fours and sixes to merge with."""
    core = Later("0.59.0")
    core.put(name, bits, layout, **keywords)
    core.cell(name, active, layout)
    core.put(name, encoded(name, 4, 6), layout, "U")
    text = tcvt(name, f"NORM.normal, {name}, Zero, EQ, {controls}", (2, 1, 1), 128)
    return core, text.replace("t#1", "t#1, n#1")


FIRST = np.array([[True, False]])


@upstream("0.59.0", "tile-exec-mask-convert-001")
@pytest.mark.parametrize(("zero", "second"), [(0, 6), (1, 0)])
def test_an_inactive_element_is_not_converted(zero, second):
    controls = f"RNONE, nosat, 0, {zero}"
    core, text = masked_pair("FP32", [1.5, 0.0], [1, 0], controls, defined=FIRST)
    assert core.gives(text, np.float32) == [[1.5, second]]


@upstream("0.59.0", "tile-exec-tcvt-integral-mask-001")
@pytest.mark.parametrize("layout", [M16, M32])
def test_an_inactive_element_raises_no_flag(layout):
    for active, inverted, zero, *wanted in (
        ([1, 0], 0, 1, [[0x4200, 0]], NX),
        ([1, 0], 1, 1, [[0, 0x7E00]], NV),
        ([1, 0], 0, 0, [[0x4200, 0x4600]], NX),
        ([0, 0], 0, 1, [[0, 0]], 0),
    ):
        controls = f"RNE, nosat, {inverted}, {zero}"
        core, text = masked_pair("FP16", [0x4180, 0x7C01], active, controls, layout)
        assert [core.gives(text), core.flags] == wanted
    core, text = masked_pair("FP16", [0x4180, 0], [0, 0], "RTO, nosat, 0, 1", layout)
    assert core.illegal(text) == "tcvt.rounding"
    assert not core.ok(text.replace("1111", "0000")).destinations


def test_a_writer_of_cells_may_have_any_valid_width():
    core = Later("0.59.0")
    core.put("FP16", [[7] * 9] * 16, M16)
    text = tcvt("FP16", "FP32, Null", (9, 16), 1024) + ";B.ASSEMBLE 1, 1, zero, 0, "
    assert core.illegal(text + "1", "TileAllocation") == "allocation.size"
