"""Predicate cells, predicates in GPRs, and TGPR2T."""

import pytest

from tests.revisions.driver import M16, M32, Later, upstream


def compare(data_type, columns, rows, result, attributes="Max, EQ"):
    return (
        f"BSTART.TEPL TCMP, {data_type}; B.DATR {attributes}; B.DIM {columns}, ->lb0;"
        f"B.DIM {rows}, ->lb1; B.DIM {columns}, ->lb2; B.IOT t#2, t#1, mask=1111, last{result}"
    )


TO_CELL, TO_A3 = ", ->u<128B>", "; B.IOR [], ->a3"


def bits_of(word, *numbers):
    return [word >> number & 1 for number in numbers]


@upstream("0.58.6", "tile-exec-tcmp-cube-cell-002")
def test_a_comparison_into_a_cell():
    core = Later("0.58.6")
    core.put("FP32", [[1.0, 2.0], [3.0, 4.0]], M32)
    core.put("FP32", [[1.0, 3.0], [3.0, 5.0]], M32)
    cell = core.result(compare("FP32", 2, 2, TO_CELL))
    assert cell.descriptor.storage_kind.name == "PredicateCell"
    assert cell.valid.tolist() == [[1, 0], [1, 0]]
    assert cell.bits[0, 2] == 1


@upstream("0.58.6", "tile-exec-tcmp-cube-gpr-003")
def test_a_comparison_into_a_gpr():
    core = Later("0.58.6")
    core.put("FP32", [1, 2], M32)
    core.put("FP32", [1, 3], M32)
    core.ok(compare("FP32", 2, 1, TO_A3))
    assert bits_of(core.gpr(5), 0, 1, 32, 33) == [1, 1, 0, 1]


@upstream("0.58.6", "tile-exec-tcmp-cube-m16-gpr-006")
def test_sixteen_rows_give_a_gpr_four_columns():
    core = Later("0.58.6")
    core.put("S16", [[1, 2, 3, 4], [5, 6, 7, 8]], M16)
    core.put("S16", [[1, 2, 3, 4], [5, 6, 7, 9]], M16)
    core.ok(compare("S16", 4, 2, TO_A3))
    assert bits_of(core.gpr(5), 0, 2, 49, 63) == [1, 1, 0, 1]


@upstream("0.58.6", "tile-exec-tgpr2t-byte-offset-001")
def test_four_gprs_become_one_byte_of_each_row():
    core = Later("0.58.6")
    core.set_gprs({2 + n: 0x0102030405060708 + 0x1010101010101010 * n for n in range(4)})
    rows = core.gives(
        "BSTART.TEPL TGPR2T, U8; B.DATR Zero, EQ, rmode3; B.DIM 4, ->lb0; B.DIM 32, ->lb1;"
        "B.IOR [a0, a1, a2]; B.IOR [a3]; B.IOT mask=1111, last, ->t<128B>"
    )
    assert (rows[2][3], rows[3][3]) == (0xAA, 0x55)


@upstream("0.58.7", "tile-exec-tcmp-cube-u8-gpr-cross-001")
def test_eight_columns_of_bytes_take_two_comparisons():
    core = Later("0.58.7")
    core.put("E4M3", list(range(1, 9)), M16)
    core.put("E4M3", [1, 0, 3, 0, 0, 6, 0, 8], M16)
    for half, word in ("nosat", 1 | 1 << 32), ("sat", 1 << 16 | 1 << 48):
        core.ok(compare("U8", 8, 1, TO_A3, f"Zero, EQ, RNONE, {half}"))
        assert core.gpr(5) == word


@upstream("0.58.7", "tile-exec-tcmp-cross-carrier-001")
def test_a_comparison_reads_its_own_type():
    core = Later("0.58.7")
    core.put("E3M2", [0x80, 1])
    core.put("E3M2", [0x80, 2])
    assert core.gives(compare("U8", 2, 1, TO_CELL)) == [[1, 0]]


@upstream("0.58.6", "tile-exec-tcmp-cube-m16-cell-005")
def test_a_cell_of_sixteen_rows_is_padded_with_ones():
    core = Later("0.58.6")
    core.put("S16", [[1, 2, 3, 4], [5, 6, 7, 8]], M16)
    core.put("S16", [[1, 2, 3, 4], [5, 6, 7, 99]], M16)
    cell = core.result(compare("S16", 4, 2, TO_CELL))
    assert (cell.descriptor.shape, cell.descriptor.predicate_basis.name) == ((16, 8), "S16")
    bits, defined = cell.physical()
    assert (bits[:3, :4].tolist(), defined.all()) == ([[1] * 4, [1, 1, 1, 0], [1] * 4], True)


@upstream("0.58.7", "tile-exec-tcmp-cube-cross-carrier-001")
def test_a_cell_remembers_the_type_that_was_compared_and_not_the_stored_one():
    core = Later("0.58.7")
    core.put("E4M3", [0x80, 1], M16)
    core.put("E4M3", [0x80, 2], M16)
    cell = core.result(
        "BSTART.TEPL TCMP, U8; B.DIM 2, ->lb0; B.IOT t#2, t#1, mask=1111, last" + TO_CELL
    )
    assert (cell.descriptor.predicate_basis.name, cell.valid.tolist()) == ("U8", [[1, 0]])


def first_of_two(core):
    """A packed predicate, as u#1."""
    core.put("U32", [1, 2], hand="N")
    return core.ok("TCMPS <Row=1, Col=2, U32, EQ>, n#1, a0, ->u<128B>").destinations[0]


@upstream("0.58.7", "PTO-AVS-TILE-TSEL-CROSS-CARRIER-001")
def test_a_selection_copies_bits_that_its_type_would_refuse():
    core = Later("0.58.7")
    core.set_gprs({2: 1})
    first_of_two(core)
    core.put("S32", [0x3F800001, 0x40000001])
    core.put("U32", [0x11111111, 0x22222222])
    made = core.result("TSEL <Row=1, Col=2, TF32>, u#1, t#2, t#1, ->m<128B>")
    assert (made.descriptor.data_type.name, made.valid.tolist()) == (
        "TF32",
        [[0x3F800001, 0x22222222]],
    )


@upstream("0.58.7", "PTO-AVS-TILE-TSELS-PACKED-001")
def test_a_direct_selection_has_its_destination_s_type():
    core = Later("0.58.7")
    core.set_gprs({2: 2})
    mask, source = first_of_two(core), core.put("S32", [0x7F800001, 11])
    into = core.put("TF32", [0, 0])
    assert not core.direct("TSELS", destination0=into, source0=mask, source1=source, scalar0=99)
    assert (core.local(into).valid.tolist(), core.flags) == ([[99, 11]], 0)


@upstream("0.58.6", "block-exec-tgpr2t-zero-mask-002")
@pytest.mark.parametrize("scalars", ["", "B.IOR [a0, a1, a2];", "B.IOR [a0, a1, a2]; B.IOR [a3];"])
def test_tgpr2t_on_no_pe_needs_neither_b_ior(scalars):
    core = Later("0.58.6")
    core.ok(f"BSTART.TEPL TGPR2T, U8; {scalars} B.IOT mask=0000, last, ->t<128B>")
    assert core.used == [0] * 4
