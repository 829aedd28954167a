"""Elementwise operations, reductions and expansions from 0.58.6."""

import numpy as np
import pytest

from ptosim.engine import revisions
from ptosim.engine.isa.commands import Family
from tests.revisions.driver import M32, Later, upstream


@upstream("0.59.0", "tile-bound-unary-sfu-owner-domain-002")
@pytest.mark.parametrize("name", ["TLOG", "TRECIP", "TSQRT", "TRSQRT", "TEXP"])
def test_the_types_of_the_special_functions(name):
    for data_type in "FP64", "FP32", "FP16", "BF16", "TF32", "HF32", "E4M3", "E5M2":
        core, text = Later("0.59.0"), f"{name} <Row=1, Col=1, {data_type}>, t#1, ->u<128B>"
        core.put(data_type, [0])
        legal = name == "TEXP" or data_type in ("FP64", "FP32", "FP16", "BF16")
        assert (core.attempt(text) is None) == legal, data_type


@upstream("0.58.7", "tile-fault-reduction-cube-geometry-002")
def test_a_row_reduction_has_its_sources_physical_columns():
    core = Later("0.58.7")
    source = core.put("U8", [[1] * 16], M32, columns=16)
    destination = core.put("U8", [[0]], M32, columns=4)
    assert core.direct("TROWSUM", destination0=destination, source0=source)


def bundle(start, sources, lb, rest="", size="128B", mask="1111"):
    dimensions = "".join(f"B.DIM {each}, ->lb{n};" for n, each in enumerate(lb))
    return f"BSTART.TEPL {start}; {dimensions} {rest} B.IOT {sources}mask={mask}, last, ->u<{size}>"


@upstream("0.58.7", "PTO-AVS-TILE-TEXPDIF-SELECTOR-001")
def test_texpdif_takes_the_first_of_three_free_selectors():
    selectors = Later("0.58.7").machine.revision.selectors
    found = [selectors.get((Family.TEPL, each)) for each in (0x1D, 0x1E, 0x1F)]
    assert ((found[0].name, found[0].engine), *found[1:]) == (("TEXPDIF", "SFU"), None, None)


@upstream("0.58.7", "PTO-AVS-TILE-TEXPDIF-TYPE-PAIRS-001")
@pytest.mark.parametrize(
    ("pairs", "legal"),
    [
        (["FP16 FP16", "BF16 BF16", "FP32 FP32", "FP16 FP32", "BF16 FP32"], True),
        (["FP32 FP16", "FP64 FP64", "FP16 BF16", "S16 FP16", "FP16 E2M1X2"], False),
    ],
)
def test_the_types_of_texpdif(pairs, legal):
    for source, result in map(str.split, pairs):
        core = Later("0.58.7")
        core.put(source, [0])
        text = bundle(f"TEXPDIF, {source}", "t#1, t#1, ", [1], f"B.DATR {result}, Null;")
        assert (core.attempt(text) is None) == legal, (source, result)


@upstream("0.58.7", "PTO-AVS-TILE-TEXPDIF-PADDING-DEFAULTS-001")
@pytest.mark.parametrize(
    ("pad", "value"), [("", None), ("Null", None), ("Zero", 0), ("Max", 0x7BFF), ("Min", 0xFBFF)]
)
def test_the_padding_of_texpdif(pad, value):
    core = Later("0.58.7")
    core.put("FP16", [1.0, 1.0])
    core.put("FP16", [0.0, 0.0])
    made = core.result(
        bundle("TEXPDIF, FP16", "t#2, t#1, ", [2], pad and f"B.DATR DTYPE_NONE, {pad};")
    )
    bits, defined = made.physical()
    assert (made.descriptor.data_type.name, made.descriptor.valid_shape) == ("FP16", (1, 2))
    assert (bits[1, 0] if defined[1, 0] else None) == value


@upstream("0.58.7", "PTO-AVS-TILE-TEXPDIF-TRANSACTION-SPECIAL-001")
def test_texpdif_of_special_values_into_its_own_source():
    core, most = Later("0.58.7"), float(np.finfo(np.float32).max)
    left = core.put("FP32", [most, np.inf, 0.0, -np.inf, 0.0, -0.0, np.nan, 0.5])
    right = core.put("FP32", [-most, 0.0, np.inf, 0.0, 0.0, 0.0, 0.0, 0.0])
    assert not core.direct("TEXPDIF", destination0=left, source0=left, source1=right)
    expected = np.array([[np.inf, np.inf, 0, 0, 1, 1, np.nan, np.exp(0.5)]], np.float32)
    np.testing.assert_array_equal(core.local(left).valid.view(np.float32), expected)
    assert core.flags == 0x14


@upstream("0.59.0", "PTO-AVS-TILE-TLEA-DECODED-001")
def test_tlea_widens_signed_indices():
    core = Later("0.59.0")
    core.put("S32", [-1, 2])
    core.set_gprs({2: 32})
    made = core.result(bundle("TLEA, S32", "t#1, ", [2], "B.IOR [a0];"))
    assert (made.descriptor.data_type.name, made.descriptor.rows, core.flags) == ("S64", 8, 0)
    assert made.valid.view(np.int64).tolist() == [[-4, 8]]


@upstream("0.59.0", "PTO-AVS-TILE-TLEA-SCHEMA-001")
@pytest.mark.parametrize(
    ("bits", "stored", "named", "scalars", "columns", "code"),
    [
        *((bits, "U32", "U32", "B.IOR [a0];", 2, "TileLegality") for bits in (0, 4, 128)),
        (32, "U32", "U32", "", 2, "TileLegality"),
        (32, "U32", "U32", "B.IOR [a0, a1];", 2, "BundleControl"),
        (32, "U32", "S32", "B.IOR [a0];", 2, "TileLegality"),
        (32, "S32", "S16", "B.IOR [a0];", 2, "TileLegality"),
        (32, "U32", "U32", "B.IOR [a0];", 32, "TileAllocation"),
    ],
)
def test_what_tlea_refuses(bits, stored, named, scalars, columns, code):
    core = Later("0.59.0")
    core.put(stored, [7] * columns)
    core.set_gprs({2: bits})
    core.illegal(bundle(f"TLEA, {named}", "t#1, ", [columns], scalars), code)


@upstream("0.59.0", "PTO-AVS-TILE-TLEA-LEGALITY-001")
def test_the_operands_of_a_direct_tlea():
    core = Later("0.59.0")
    index, narrow = core.put("U32", [1]), core.put("U16", [1])
    wide, signed, longer = core.put("U64", [0]), core.put("S64", [0]), core.put("U64", [0, 0])
    assert not core.direct("TLEA", destination0=wide, source0=index, scalar0=8)
    wrong = [(wide, index, 7), (wide, index, 65), (index, index, 8), (signed, index, 8)]
    for into, source, bits in [*wrong, (wide, narrow, 8), (longer, index, 8)]:
        assert core.direct("TLEA", destination0=into, source0=source, scalar0=bits)


@upstream("0.59.0", "PTO-AVS-TILE-TLEA-PE-ZERO-001")
def test_tlea_on_no_pe_checks_nothing():
    core = Later("0.59.0")
    core.ok(bundle("TLEA, S16", "n#15, n#16, ", [], mask="0000"))
    assert (core.used, core.flags) == ([0] * 4, 0)


@upstream("0.59.0", "PTO-AVS-TILE-TCOLARGMIN-OPERATION-VIEW-001")
def test_an_index_of_scales_read_as_bytes():
    core = Later("0.59.0")
    core.put("E8M0", [[0xFF, 0x10], [0x20, 0x40], [0x30, 0x40]], columns=4)
    made = core.result(bundle("TCOLARGMIN, U8", "t#1, ", [2, 3, 4]))
    assert (made.descriptor.data_type.name, made.valid.tolist()) == ("U32", [[1, 0]])


@upstream("0.59.0", "PTO-AVS-TILE-TCOLSUM-OPERATION-VIEW-001")
def test_a_sum_of_floats_read_as_integers():
    text = bundle("TCOLSUM, U16", "t#1, ", [1, 2, 4])
    for isa in "0.58.7", "0.59.0":
        (core := Later(isa)).put("BF16", [[0x3F80]] * 2, columns=4)
        assert bool(core.attempt(text)) == (isa == "0.58.7")
    made = core.local(core.steps[-1].destinations[0])
    assert (made.descriptor.data_type.name, made.valid.tolist(), core.flags) == (
        "U16",
        [[0x7F00]],
        0,
    )
    source, into = core.put("U16", [[0xFFFE], [5]], columns=4), core.put("U16", [0], columns=4)
    assert not core.direct("TCOLSUM", destination0=into, source0=source)
    assert core.local(into).valid.tolist() == [[3]]


@upstream("0.58.7", "PTO-AVS-TILE-TTRI-LB2-DEFAULT-001")
def test_a_result_is_as_wide_as_lb0_where_there_is_no_lb2():
    made = Later("0.58.7").result(bundle("TTRI, FP16", "", [4, 2]))
    assert made.descriptor.columns == 4
    assert made.valid.view(np.float16).tolist() == [[1, 0, 0, 0], [1, 1, 0, 0]]


@upstream("0.58.7", "PTO-AVS-BLOCK-TLOAD-TSTORE-CUBE-DIMENSIONS-001")
@pytest.mark.parametrize(
    ("dimension", "legal"),
    [("", True), ("1, ->lb2", True), ("0, ->lb0", False), ("0, ->lb1", False), ("4, ->lb2", False)],
)
def test_a_written_one_is_the_same_as_no_dimension(dimension, legal):
    start = "BSTART.TLSU TLOAD, FP32; B.DATR ND2M16, DTYPE_NONE, Null"
    text = f"{start}; {dimension and f'B.DIM {dimension}'}; B.IOT mask=1111, last, ->t<128B>"
    assert (Later("0.58.7").attempt(text) is None) == legal


def first_legal(text, *tiles):
    """The revisions that run a bundle, and what the last of them gives."""
    names, result = [], None
    for isa in revisions.NAMES[1:]:
        core = Later(isa)
        for each in tiles:
            core.put(*each)
        if not core.attempt(text):
            names, result = [*names, isa], core.local(core.steps[-1].destinations[0]).valid.tolist()
    return names, result


IN_CELLS = "B.DATR CUBE_M32, DTYPE_NONE, Null, EQ, {};"


def test_a_broadcast_may_be_wider_than_its_one_column():
    text = bundle("TROWEXPAND, U16", "t#1, ", [2, 2, 2], IN_CELLS.format("RNONE"))
    assert first_legal(text, ("U16", [[1, 2], [3, 4]], M32)) == (
        ["0.58.7", "0.59.0"],
        [[1, 1], [3, 3]],
    )


def test_rmode_chooses_the_broadcast_s_column_by_its_byte():
    text = bundle("TROWEXPAND, U16", "t#1, ", [2, 2, 2], IN_CELLS.format("rmode2"))
    assert first_legal(text, ("U16", [[1, 2], [3, 4]], M32)) == (["0.59.0"], [[2, 2], [4, 4]])


def test_cube_integers_are_divided():
    text = bundle("TDIV, U16", "t#2, t#1, ", [2, 1, 2], IN_CELLS.format("RNONE"))
    assert first_legal(text, ("U16", [9, 8], M32), ("U16", [2, 4], M32)) == (["0.59.0"], [[4, 2]])


def test_a_reduction_s_source_is_limited_in_one_revision():
    text = bundle("TROWSUM, U32", "t#1, ", [1024, 1, 1024])
    assert first_legal(text, ("U32", [1] * 1024)) == (["0.58.7", "0.59.0"], [[1024]])
