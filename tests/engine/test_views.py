"""B.SUBVIEW on Local and Shared tiles."""

import numpy as np
import pytest

from ptosim.engine.isa.registers import Hand
from ptosim.engine.state.options import TileLifetime
from tests.engine.pes_driver import A0, A1, A2, Core, bundle, counting, size, subview


def move(offset, cells, nbytes, lb=(), hand="u", register="zero"):
    binding = f"B.IOT t#1, mask=1111, last, ->{hand}<{size(nbytes)}>"
    return bundle("TMOV U16", binding, subview(offset, cells, register=register), lb=lb)


@pytest.mark.parametrize(
    ("layout", "shape", "offset", "cells", "region", "nbytes"),
    [
        ("CUBE_M16", (16, 2048), 256, 256, np.s_[:, 1024:], 32768),
        ("CUBE_M16", (9, 14), 2, 8, np.s_[:, 8:], 256),
        ("CUBE_M32", (32, 16), 3, 2, np.s_[:, 6:10], 256),
        ("CUBE_N8", (32, 24), 5, 2, np.s_[8:24, 8:16], 256),
        ("CUBE_N8", (30, 12), 6, 4, np.s_[16:, 8:], 256),
    ],
)
def test_a_local_view_is_a_row_major_copy_of_its_cells(
    layout, shape, offset, cells, region, nbytes
):
    core, data = Core(), counting(*shape)
    core.tile("U16", data, layout)
    parent, used = core.local(0), core.used[0]
    step = core.ok(move(offset, cells, nbytes))
    np.testing.assert_array_equal(core.read(16), data[region])
    assert (step.sources, core.state.tiles[0].allocated()) == ([0], [0, 16])
    assert core.local(0) is parent
    assert core.used == [used + nbytes] * 4


@pytest.mark.parametrize(
    ("layout", "shape", "lines", "rule"),
    [
        ("RowMajor", (16, 8), move(0, 1, 128), "view.parent"),
        ("CUBE_M16", (16, 8), move(2, 1, 128), "view.offset"),
        ("CUBE_M32", (64, 4), move(2, 2, 256), "view.offset"),
        ("CUBE_M32", (64, 4), move(0, 1, 128), "view.size"),
        ("CUBE_M16", (16, 12), move(0, 4, 512), "view.row-major-shape"),
        ("CUBE_M16", (16, 8), move(0, 1, 128, lb=(4, 16, 8)), "view.row-major-shape"),
    ],
)
def test_bad_geometry(layout, shape, lines, rule):
    core = Core()
    core.tile("U16", counting(*shape), layout)
    assert core.broken(lines) == ("TileLegality", rule)
    assert (core.machine.last_fault.register, core.state.tiles[0].allocated()) == (0, [0])


def test_lb2_gives_the_copy_its_columns_and_a_broadcast_operand_gets_one():
    core = Core()
    core.tile("U16", counting(4, 8), "CUBE_M16")
    core.ok(move(1, 1, 128, lb=(4, 4, 16)))
    assert core.local(16).descriptor.shape == (4, 16)
    core.tile("U16", counting(4, 5), "CUBE_M16")
    binding = "B.IOT t#1, mask=1111, last, ->m<128B>"
    core.ok(bundle("TROWEXPAND U16", binding, subview(1, 1), lb=(16, 4, 16)))
    assert (core.read(32) == counting(4, 5)[:, 4:]).all()


def test_a_view_is_defined_as_its_own_cells_are():
    core = Core()
    core.tile("U16", counting(16, 8), "CUBE_M16", defined=counting(16, 8) != 15)
    core.ok(move(0, 1, 128))
    fault = core.attempt(move(1, 1, 128))
    assert (fault.rule.id, fault.register, fault.element) == ("operand.undefined", 0, (1, 2))


def test_the_offset_is_each_pes_own_and_is_read_when_the_command_runs():
    core, data = Core(), counting(16, 16)
    core.tile("U16", data, "CUBE_M16")
    core.each_pe(A0, [2, 1, 0, -1])
    *header, stop = move(1, 1, 128, register="a0")
    core.ok([*header, "addi zero, 99, ->a0", stop], "all")
    for pe, cell in enumerate([3, 2, 1, 0]):
        assert (core.read(16, pe=pe) == data[:, 4 * cell : 4 * cell + 4]).all()


def test_a_view_occupies_a_register_and_room_during_its_bundle():
    core = Core()
    core.tile("U16", counting(16, 8), "CUBE_M16")
    assert core.ok(move(0, 1, 128, hand="t")).destinations == [2]
    for _ in range(14):
        core.tile("U16", counting(16, 8), "CUBE_M16")
    assert core.broken(move(0, 1, 128)) == ("TileAllocation", "allocation.hand-full")

    core = Core()
    for nbytes in 65536, 65536, 65536, 65536 - 384:
        core.tile("U16", counting(16, 8), "CUBE_M16", Hand.N, capacity_bytes=nbytes)
    core.tile("U16", counting(16, 8), "CUBE_M16")
    assert core.broken(move(0, 1, 128)) == ("TileAllocation", "allocation.pool-full")


def test_a_view_in_a_hand_that_recycles_pushes_no_tile_out():
    core = Core(tile_lifetime=TileLifetime.recycle)
    for _ in range(16):
        core.tile("U16", counting(16, 8), "CUBE_M16")
    core.ok(move(0, 1, 128))
    assert core.state.tiles[0].allocated() == list(range(17))


def test_a_matrix_operation_sees_views_in_their_parents_layouts():
    core = Core()
    a, b, bias = counting(16, 16, "f4") % 7, counting(16, 16, "f4") % 5, counting(1, 16, "f4")
    for array, layout in (a, "CUBE_M16"), (b, "CUBE_N8"), (bias, "CUBE_M16"):
        core.tile("FP32", array, layout)
    lines = "B.FPATR 0,0,0,0,0,0,0,0,0,0", "B.IOT t#3, t#2, mask=1111", subview(4, 4)
    lines += subview(6, 2, 1), "B.IOT t#1, mask=1111, last, ->u<512B>", subview(4, 4)
    core.ok(bundle("TMATMUL.BIAS FP32", *lines, lb=(16, 8, 8)))
    assert (core.read(16, "f4") == a[:, 8:] @ b[8:, 8:] + bias[:, 8:]).all()


def test_the_cell_operations_reject_views():
    core = Core()
    core.tile("U32", counting(16, 4, "u4"), "CUBE_M16")
    core.set_gprs({A0: 0x100})
    binding = "B.IOT t#1, mask=1111, last, ->u<256B>"
    core.ok(bundle("TUNPACK U32", binding, "B.IOR [a0]"))
    assert (
        core.broken(bundle("TUNPACK U32", binding, subview(0, 2), "B.IOR [a0]"))[0]
        == "TileLegality"
    )


def store(view, mask="1111"):
    return bundle("TSTORE U16", f"B.IOS S0, mask={mask}", view, "B.IOR [a0, a1]")


@pytest.mark.parametrize("agent", [0, "all"])
@pytest.mark.parametrize(
    ("shape", "cells", "regions"),
    [
        ((10, 30), 2, [np.s_[0:4], np.s_[4:8], np.s_[8:], np.s_[:0]]),
        ((1, 150), 1, [np.s_[:, :64], np.s_[:, 64:128], np.s_[:, 128:], np.s_[:, :0]]),
    ],
)
def test_each_pe_stores_its_own_view_clipped_to_the_valid_region(agent, shape, cells, regions):
    core, data = Core(), counting(*shape)
    core.share(0, "U16", data)
    core.each_pe(A0, [0, 1024, 2048, 3072])
    core.each_pe(A1, [128] * 4)
    core.each_pe(A2, [pe * cells for pe in range(4)])
    core.ok(store(subview(0, cells, register="a2")), agent)
    expected = np.zeros((4, 8, 64), "u2")
    for plane, region in zip(expected, regions, strict=True):
        plane[: data[region].shape[0], : data[region].shape[1]] = data[region]
    assert (core.peek(0, 2048, "u2") == expected.ravel()).all()


def test_tmov_gives_each_pe_its_own_view():
    core, data = Core(), counting(16, 16)
    core.share(0, "U16", data)
    core.each_pe(A2, [3, 0, 1, 99])
    lines = "B.IOS S0, mask=1110", subview(0, 1, register="a2"), "B.IOT mask=1110, last, ->t<128B>"
    assert core.broken(bundle("TMOV U16", *lines)) == ("TileLegality", "shared.move-shape")
    core.ok(bundle("TMOV U16", *lines, lb=(None, 4)))
    for pe, top in enumerate([12, 0, 4]):
        assert (core.read(0, pe=pe) == data[top : top + 4]).all()


def test_a_shared_view_is_plain_bytes_of_the_storage():
    core, data = Core(), counting(64, 2)
    core.share(0, "U16", data, "ColumnMajor")
    core.set_gprs({A1: 4})
    core.ok(store(subview(1, 1), "1000"))
    assert (core.peek(0, 64, "u2").reshape(32, 2) == data[:, 1].reshape(2, 32).T).all()


def test_a_shared_view_must_be_legal_on_every_pe_in_the_mask():
    core = Core()
    core.share(0, "U16", counting(4, 128))
    assert core.broken(store(subview(1, 2))) == ("TileLegality", "view.shared-shape")
    core.each_pe(A2, [0, 0, 0, 8])
    view = subview(0, 1, register="a2")
    assert core.broken(store(view)) == ("TileLegality", "view.shared-range")
    assert not core.state.memory.pages
    surplus = bundle("TSTORE U16", "B.IOS S0, mask=1111", view, "B.IOR [a0, a1, a2]")
    assert core.broken(surplus) == ("BundleControl", "bindings.surplus-register")
    core.ok(store(view, "1110"))


@pytest.mark.parametrize(
    ("start", "more", "expected", "actual"),
    [
        ("TUNPACK U32", ["B.IOR [a0]"], "CUBE_M16 or CUBE_M32", "RowMajor"),
        ("TROWEXPAND U32", [], "one column", "2"),
    ],
)
def test_a_fault_says_that_it_saw_a_copy_and_not_the_parent(start, more, expected, actual):
    core = Core()
    parent = core.tile("U32", counting(16, 4, "u4"), "CUBE_M16")
    binding = "B.IOT t#1, mask=1111, last, ->u<128B>"
    fault = core.attempt(bundle(start, binding, subview(0, 1), *more, lb=(2, 16)))
    assert (fault.register, fault.expected) == (parent, expected)
    assert fault.actual == f"{actual} in its B.SUBVIEW's RowMajor copy"


@pytest.mark.parametrize(("lb2", "first"), [(None, [1, 9]), (0, [57, 0]), (16, [1, 0])])
def test_lb2_is_the_default_stride_of_a_shared_view_even_if_zero(lb2, first):
    core = Core()
    core.share(0, "U16", counting(16, 8))
    core.ok(bundle("TSTORE U16", "B.IOS S0, mask=1000", subview(0, 1), lb=(None, None, lb2)))
    assert core.peek(0, 16, np.uint16)[::8].tolist() == first


def test_a_view_of_tpermutes_source_is_not_another_tile():
    """SelectedBundleCellRearrangementSchemaLegal compares the bindings, which name the parent."""
    core = Core()
    for _ in range(2):
        core.tile("U8", np.zeros((16, 8), np.uint8), "CUBE_M16")
    bindings = "B.IOT t#2, t#1, mask=1111", "B.IOT t#1, mask=1111, last, ->u<128B>"
    lines = bundle("TPERMUTE U8", *bindings, subview(0, 1))
    assert core.broken(lines) == ("BundleControl", "tpermute.indices-aliased")
