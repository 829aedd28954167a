"""Execution masks, from 0.59.0."""

import numpy as np
import pytest

from ptosim.engine.state.options import TileLifetime
from tests.check.tools import errors, lint
from tests.revisions.driver import M16, M32, Later, upstream

FIRST = np.array([[True, False]])
"""As `defined`, where only the first of two elements is."""
PAIR = "t#2.reuse, t#1.reuse"


@pytest.fixture
def core():
    return Later("0.59.0")


def masked(start, columns, sources="", layout=M16, rows=1, gprs="a0", to="u<512B>", **flags):
    """A bundle whose mask is in the last of `gprs`, or with none in its last source."""
    controls = f"{flags.get('sat', 'nosat')}, {flags.get('inverted', 0)}, {flags.get('zero', 0)}"
    names = sources.split(", ") if sources else []
    pairs = ["".join(f"{x}, " for x in names[n : n + 2]) for n in range(0, len(names) or 1, 2)]
    return (
        f"BSTART.{start};"
        f"B.DATR {layout}.normal, DTYPE_NONE, Null, EQ, RNONE, {controls};"
        f"B.DIM {columns}, ->lb0; B.DIM {rows}, ->lb1; B.DIM {flags.get('lb2', columns)}, ->lb2;"
        + ";".join(f"B.IOT {each}mask=1111" for each in pairs)
        + (f", last, ->{to};" if to else ", last;")
        + (f"B.IOR [{gprs}], {flags.get('into', '[]')}, ExecMaskPresent" if gprs else "")
    )


@upstream("0.59.0", "tile-exec-mask-elementwise-001")
def test_inactive_elements_are_not_read(core):
    core.put("U32", [1, 0], M16, defined=FIRST)
    core.put("U32", [10, 0], M16, defined=FIRST)
    core.put("U32", [77, 88], M16, "U")
    core.set_gprs({2: 1})
    assert core.gives(masked("TEPL TADD, U32", 2, PAIR)) == [[11, 88]]
    core.set_gprs({2: 0})
    assert core.gives(masked("TEPL TADD, U32", 2, PAIR, zero=1)) == [[0, 0]]
    core.set_gprs({2: 1 | 1 << 16})
    core.illegal(masked("TEPL TADD, U32", 2, PAIR))


@upstream("0.59.0", "tile-exec-mask-snapshot-001")
@pytest.mark.parametrize("inverted", [0, 1])
def test_both_carriers_select_by_row_and_column(core, inverted):
    core.put("S16", [[7]] * 16, M16)
    core.set_gprs({2: 0b10})
    text = masked("TEPL TABS, S16", 1, "t#1", rows=16, zero=1, inverted=inverted, lb2=4)
    assert core.gives(text) == [[7 * ((row == 1) != inverted)] for row in range(16)]
    core.put("S16", [7, 7], M16)
    core.cell("S16", [1, 0])
    text = masked("TEPL TABS, S16", 2, "t#1, n#1", gprs="", zero=1, inverted=inverted, lb2=4)
    assert core.gives(text) == [[0, 7] if inverted else [7, 0]]


@upstream("0.59.0", "block-exec-mask-merge-hand-output-002")
def test_a_merge_reads_the_newest_tile_of_the_destination_s_hand(core):
    core.put("U32", [10, 20], M16)
    core.put("U32", [1, 2], M16)
    core.put("U32", [90, 91], M16, "U")
    core.set_gprs({2: 1})
    assert core.gives(masked("TEPL TADD, U32", 2, PAIR)) == [[11, 91]]
    core.put("U32", [90], M16, "U")
    assert core.illegal(masked("TEPL TADD, U32", 2, PAIR)) == "mask.merge-base"


def test_a_merge_keeps_its_base_live_and_cannot_take_a_freed_one():
    core = Later("0.59.0", tile_lifetime=TileLifetime.last_use)
    base = core.put("U32", [90, 91], M16, "U")
    core.set_gprs({2: 1})
    assert core.ok(masked("TEPL TEXPANDS, U32", 2, gprs="zero, a0")).sources == [base]
    core.ok(masked("TEPL TABS, U32", 2, "u#1", to="t<128B>", zero=1))
    assert core.illegal(masked("TEPL TEXPANDS, U32", 2, gprs="zero, a0")) == "mask.merge-base"


@upstream("0.59.0", "block-exec-mask-last-use-excluded-008")
def test_a_last_use_does_not_free_the_mask(core):
    tiles = core.put("U16", [10], M16), core.put("U16", [1], M16), core.cell("FP32", [1])
    text = masked("TEPL TADD, U16", 1, "t#2, t#1, n#1", gprs="", zero=1, lb2=4)
    assert core.gives(text) == [[11]]
    assert [core.local(each).descriptor.freed for each in tiles] == [True, True, False]


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-SELECT-001")
@pytest.mark.parametrize(("chosen", "zero", "expected"), [(1, 0, [11, 88]), (0, 1, [22, 0])])
def test_a_selection_has_a_predicate_of_its_own(core, chosen, zero, expected):
    core.put("U32", [11, 0], M16, defined=FIRST)
    core.put("U32", [22, 0], M16, defined=FIRST)
    core.put("U32", [77, 88], M16, "U")
    core.cell("U32", [chosen, 0])
    core.set_gprs({2: 1})
    assert core.gives(masked("TEPL TSEL, U32", 2, "n#1, t#2, t#1", "NORM", zero=zero)) == [expected]


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-SELECTOR-LEGALITY-DECODED-003")
@pytest.mark.parametrize(
    ("name", "sources", "gprs"), [("TSEL", "n#1, t#2, t#1", "a0"), ("TSELS", "n#1, t#2", "a1, a0")]
)
@pytest.mark.parametrize(
    ("selector", "defined", "mask", "legal"),
    [
        ([0, 0], [False, False], 0, True),
        ([1, 2], [True, True], 1, True),
        ([1, 2], [True, True], 1 << 16, False),
        ([0, 0], [False, False], 1, False),
        ([1], [True], 1, False),
    ],
)
def test_only_active_selectors_count(core, name, sources, gprs, selector, defined, mask, legal):
    core.put("U32", [11, 12], M16)
    core.put("U32", [21, 22], M16)
    core.cell("U32", selector, defined=np.array([defined]))
    core.set_gprs({2: mask, 3: 31})
    text = masked(f"TEPL {name}, U32", 2, sources, "NORM", gprs=gprs, zero=1)
    if legal:
        assert core.gives(text) == [[11 * mask, 0]]
    else:
        assert core.illegal(text).startswith(("predicate.", "operand"))


def test_every_element_of_the_mask_itself_is_0_or_1(core):
    core.put("U32", [1, 2], M16)
    core.cell("U32", [1, 2])
    text = masked("TEPL TABS, U32", 2, "t#1, n#1", gprs="", zero=1)
    assert core.illegal(text) == "predicate.cell-value"


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-EXPDIF-001")
@pytest.mark.parametrize(("zero", "other"), [(0, 10.0), (1, 0.0)])
def test_only_active_elements_raise_flags(core, zero, other):
    core.put("FP32", [1.0, np.inf], M16, defined=FIRST)
    core.put("FP32", [0.0, np.inf], M16, defined=FIRST)
    core.put("FP32", [9.0, 10.0], M16, "U")
    core.set_gprs({2: 1})
    text = masked("TEPL TEXPDIF, FP32", 2, PAIR, zero=zero)
    assert (core.gives(text, np.float32), core.flags) == ([[np.float32(np.e), other]], 0x10)


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-EXPAND-001")
@pytest.mark.parametrize(("zero", "expected"), [(0, [[13, 17], [27, 37]]), (1, [[13, 0], [0, 0]])])
def test_an_expansion_reads_what_its_active_results_need(core, zero, expected):
    core.put("U32", [[10, 0], [0, 0]], M16, defined=np.array([[True, False], [False, False]]))
    core.put("U32", [3, 0], M16, defined=FIRST)
    core.put("U32", [[7, 17], [27, 37]], M16, "U")
    core.set_gprs({2: 1})
    assert core.gives(masked("TEPL TCOLEXPANDADD, U32", 2, PAIR, rows=2, zero=zero)) == expected


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-INACTIVE-DIV-REM-DECODED-002")
@pytest.mark.parametrize("name", ["TDIVS", "TREMS"])
def test_nothing_is_divided_by_zero_if_nothing_is_active(core, name):
    core.put("U32", [8, 9], M16)
    text = masked(f"TEPL {name}, U32", 2, "t#1.reuse", gprs="zero, a0", zero=1)
    assert core.gives(text) == [[0, 0]]
    assert not errors(lint(*text.split(";"), isa="0.59.0"))
    core.set_gprs({2: 1})
    core.illegal(text)


def test_a_float_divisor_stays_as_it_is_if_nothing_is_active(core):
    core.put("TF32", [8, 9], M16)
    core.set_gprs({3: 0x3F800000})
    assert core.gives(masked("TEPL TDIVS, TF32", 2, "t#1.reuse", gprs="a1, a0", zero=1)) == [[0, 0]]


@upstream("0.59.0", "PTO-AVS-TILE-TLEA-CUBE-MASK-001")
@pytest.mark.parametrize(("zero", "other"), [(0, 0x66), (1, 0)])
def test_tlea(core, zero, other):
    core.put("S32", [3, 0], M32, defined=FIRST)
    core.put("S64", [0x55, 0x66], M32, "U")
    core.set_gprs({2: 1, 3: 16})
    text = masked("TEPL TLEA, S32", 2, "t#1", M32, gprs="a1, a0", zero=zero)
    assert core.gives(text) == [[6, other]]


@upstream("0.59.0", "PTO-AVS-TILE-TLEA-M32-DECODED-MASK-001")
def test_both_halves_of_a_wide_element_merge(core):
    core.put("S64", [0xAAAAAAAA55555555, 0xDEADBEEF00000002], M32, "U")
    core.put("S32", [1, 0], M32, defined=FIRST)
    core.set_gprs({2: 32, 3: 1})
    result = core.result(masked("TEPL TLEA, S32", 2, "t#1", M32, gprs="a0, a1"))
    assert result.valid.tolist() == [[4, 0xDEADBEEF00000002]]
    assert (result.descriptor.data_type.name, result.descriptor.cube_cell_count) == ("S64", 4)


@pytest.mark.parametrize(
    ("sat", "zero", "expected"),
    [("nosat", 0, 1 << 32), ("nosat", 1, 0), ("sat", 0, 1 << 32 | 1), ("sat", 1, 1 << 32)],
)
def test_a_comparison_into_a_gpr_merges_with_its_old_bits(core, sat, zero, expected):
    """Columns 0 and 3 are active. Only the second is equal."""
    core.put("U8", [1, 2, 3, 4], M32)
    core.put("U8", [0, 2, 0, 4], M32)
    core.set_gprs({2: 1, 3: 1 << 32, 4: (1 << 64) - 1})
    flags = {"into": "->a2", "sat": sat, "zero": zero}
    core.ok(masked("TEPL TCMP, U8", 4, PAIR, "NORM", gprs="a0, a1", to="", **flags))
    assert core.gpr(4) == expected


@pytest.mark.parametrize(("zero", "expected"), [(0, 1 << 16 | 1), (1, 1)])
def test_a_comparison_that_fills_half_a_gpr(core, zero, expected):
    """Two columns of sixteen rows. Only the first is active, and only it is equal."""
    core.put("U32", [1, 2], M16)
    core.put("U32", [1, 0], M16)
    core.set_gprs({2: 1, 4: (1 << 64) - 1})
    core.ok(masked("TEPL TCMP, U32", 2, PAIR, "NORM", to="", into="->a2", zero=zero))
    assert core.gpr(4) == expected


@upstream("0.59.0", "block-bound-exec-mask-rowmajor-excluded-001")
@pytest.mark.parametrize(
    ("name", "sources"), [("TGATHER", PAIR), ("TSCATTER", PAIR), ("TTRI", ""), ("TADD", PAIR)]
)
def test_a_row_major_operation_takes_no_mask(core, name, sources):
    core.put("U16", [[17], [21]])
    core.put("U16", [[1], [0]])
    text = masked(f"TEPL {name}, U16", 1, sources, "NORM", rows=2, zero=1)
    assert core.illegal(text) == "mask.controls"


@upstream("0.59.0", "block-fault-exec-mask-gpr-type-004")
def test_a_type_with_no_place_in_a_gpr(core):
    core.put("U8", [0x7F], M16)
    core.set_gprs({2: 1})
    core.illegal(masked("TEPL TABS, E8M0", 1, "t#1"))


@upstream("0.59.0", "block-fault-exec-mask-oversized-dimensions-007")
def test_too_many_rows_for_a_mask(core):
    core.put("U32", [7], M16)
    core.set_gprs({2: 1})
    core.illegal(masked("TEPL TROWEXPAND, U32", 1, "t#1", rows=65536, zero=1))


def transfer(name, layout, columns, binding, zero=1, data_type="U32"):
    """With the address in a1, and the mask in a0."""
    return (
        f"BSTART.TLSU {name}, {data_type}; B.DIM {columns}, ->lb0;"
        f"B.DATR {layout}.normal, DTYPE_NONE, Zero, EQ, RNONE, nosat, 0, {zero};"
        f"B.IOR [a1, zero, a0], [], ExecMaskPresent; B.IOT {binding}"
    )


LOADED, STORED = "mask=1111, last, ->u<256B>", "t#1, mask=1111, last"


@upstream("0.59.0", "block-exec-mask-cube-transport-decoded-006")
@pytest.mark.parametrize("rows", ["M16", "M32"])
def test_a_load_and_a_store_take_their_layout_from_the_conversion(core, rows):
    core.state.memory.write(0, b"\x34\x12")
    core.set_gprs({2: 1})
    made = core.result(transfer("TLOAD", f"ND2{rows}", 1, LOADED, data_type="U16"))
    assert (made.descriptor.layout.name, made.valid.tolist()) == (f"CUBE_{rows}", [[0x1234]])
    core.put("U16", [0x4321], f"CUBE_{rows}")
    core.ok(transfer("TSTORE", f"{rows}2ND", 1, STORED, 0, "U16"))
    assert core.state.memory.read(0, 2) == b"\x21\x43"


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-MEMORY-NO-EFFECT-001")
def test_an_inactive_element_may_lie_outside_memory():
    core = Later("0.59.0", memory_bytes=4096)
    core.state.memory.write(4092, b"\x1f")
    core.set_gprs({2: 1, 3: 4092})
    assert core.gives(transfer("TLOAD", "ND2M16", 2, LOADED)) == [[31, 0]]
    core.put("U32", [47, 0], M16, defined=FIRST)
    core.ok(transfer("TSTORE", "M162ND", 2, STORED, 0))
    assert core.peek(4092, 1) == 47
    core.put("U32", [48, 49], M16)
    core.set_gprs({2: 1 | 1 << 16})
    core.illegal(transfer("TSTORE", "M162ND", 2, STORED, 0), "DataPage")
    assert core.peek(4092, 1) == 48


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-MGATHER-NO-PROBE-001")
def test_an_inactive_index_is_not_followed():
    core = Later("0.59.0", memory_bytes=4096)
    core.state.memory.write(512, b"\x15")
    core.put("U32", [0, 4096], M16)
    core.set_gprs({2: 1, 3: 512})
    assert core.gives(masked("TLSU MGATHER, U32", 2, "t#1", gprs="a1, a0", zero=1)) == [[21, 0]]


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-MGATHER-PACKED-002")
def test_one_lane_stands_for_both_nibbles():
    core = Later("0.59.0", memory_bytes=4096)
    core.state.memory.write(0x300, b"\xa5")
    core.put("S32", [0, 4096], M16)
    core.set_gprs({3: 0x300})

    def gather(lanes, zero):
        core.put("U4X2", [1, 2, 3, 4], M16, "U")
        core.cell("U8", lanes)
        text = masked("TLSU MGATHER, U4X2", 4, "t#1.reuse, n#1", gprs="", zero=zero, lb2=16)
        return text + "B.IOR [a1]"

    assert [core.gives(gather([1, 0], zero)) for zero in (1, 0)] == [
        [[5, 10, 0, 0]],
        [[5, 10, 3, 4]],
    ]
    core.illegal(gather([1, 1], 1), "DataPage")


@pytest.mark.parametrize(
    ("name", "sources", "stored"),
    [
        ("MSCATTER", "t#1, t#2", 7),
        ("MSCATTER.ADD", "t#2, t#1", 14),
        ("MGATHER.ADD", "t#2, t#1", 14),
        ("MGATHER.CAS", "t#2, t#1, t#3", 9),
    ],
)
@pytest.mark.parametrize("active", [0, 1])
def test_an_inactive_lane_stores_nothing(core, name, sources, stored, active):
    core.state.memory.write(0, np.array([7, 7], np.uint32).tobytes())
    for values in [9, 9], [0, 4], [7, 8]:
        core.put("U32", values, M16)
    core.set_gprs({2: active})
    gathers = "GATHER" in name
    text = masked(
        f"TLSU {name}, U32", 2, sources, gprs="zero, a0", to="u<128B>" * gathers, zero=int(gathers)
    )
    step = core.ok(text.replace("Null", "Zero"))
    assert (core.peek(0, 1), core.peek(4, 1)) == (stored if active else 7, 7)
    assert [core.local(each).valid.tolist() for each in step.destinations] == [
        [[7 * active, 0]]
    ] * gathers


@upstream("0.59.0", "PTO-AVS-TILE-EXECUTION-MASK-PACK-001")
def test_only_active_words_are_packed(core):
    core.put("U32", [0x11223344, 0], M16, defined=FIRST)
    core.put("U32", [0x55667788, 0], M16, defined=FIRST)
    core.put("U32", [7, 88], M16, "U")
    for mask, zero, expected in (1, 0, [0x77883344, 88]), (0, 1, [0, 0]):
        core.set_gprs({2: mask, 3: 0x202})
        assert core.gives(cells("TPACK, U32", PAIR, M16, zero)) == [expected]


def cells(start, sources, layout, zero, gprs="a1, a0"):
    text = masked(f"TEPL {start}", 1, sources, layout, gprs=gprs, zero=zero).replace("Null", "Zero")
    return ";".join(each for each in text.split(";") if "B.DIM" not in each)


@upstream("0.59.0", "block-exec-tpack-gpr-mask-merge-decoded-002")
def test_one_bit_stands_for_the_four_bytes_of_a_word(core):
    core.put("U8", [[0x11], [0]], M32, defined=FIRST.T)
    core.put("U8", [[0x21], [0]], M32, defined=FIRST.T)
    core.put("U8", [[70, 71, 72, 73], [80, 81, 82, 83]], M32, "U")
    core.set_gprs({2: 1, 3: 0x101})
    assert core.gives(cells("TPACK, U8", PAIR, M32, 0)) == [[0x11, 0x21, 0, 0], [80, 81, 82, 83]]


def test_an_inactive_byte_s_index_may_be_anything(core):
    core.put("U8", [1, 2, 3, 4], M32)
    core.put("U8", [5, 6, 7, 8], M32)
    core.put("U8", [7, 99, 0, 0], M32, defined=np.array([[True, True, True, False]]))
    core.set_gprs({2: 1, 3: 1})
    text = cells("TPERMUTE, U8", "t#3, t#2, t#1", M32, 1, "a0, a1")
    assert core.gives(text) == [[8, 0, 1, 0]]


@pytest.mark.parametrize(("data_type", "columns"), [("U64", 2), ("S8", 4)])
def test_the_widest_and_the_narrowest_types_take_a_mask_in_gprs(core, data_type, columns):
    core.put(data_type, [3] * columns, M32)
    core.set_gprs({2: 1 << 32, 3: 1})
    gprs = "a0, a1" if columns == 4 else "a0"
    text = masked(f"TEPL TMUL, {data_type}", columns, "t#1, t#1", M32, gprs=gprs, zero=1)
    assert core.gives(text) == [[0, 9, 9, 0][:columns]]
