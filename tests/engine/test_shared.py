"""Shared tiles: the host's access, TLOAD, TSTORE and TMOV, waiting, and the four PEs."""

import re
from pathlib import Path

import numpy as np
import pytest

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.commands import Family, Start
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.run.machine import SharedWait
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.tile import Tile
from tests.asm.tools import read
from tests.engine.pes_driver import A0, A1, A2, Core, assemble, bundle, counting

AGENTS = pytest.mark.parametrize("agent", [0, 2, "all"])
IOR = "B.IOR [a0, a1]"


def load(mask="0001", tile="S0<128B>", *more, lb=(8, 8, 8), data_type="U16"):
    return bundle(f"TLOAD {data_type}", f"B.IOS mask={mask}, ->{tile}", *more, lb=lb)


def storage_index(layout, rows, columns, bits):
    """TileLinearIndex."""
    row, column = np.indices((rows, columns))
    inner = 256 // bits
    return {
        "NORM": row * columns + column,
        "ND2DN": column * rows + row,
        "ND2ZN": (row // 16 * (columns // inner) + column // inner) * 16 * inner
        + column % inner * 16
        + row % 16,
        "ND2NZ": (column // inner * (rows // 16) + row // 16) * 16 * inner
        + row % 16 * inner
        + column % inner,
    }[layout]


@AGENTS
def test_one_pe_loads_the_whole_pool_and_each_reader_stores_it_once(agent):
    core, data = Core(), np.random.default_rng(1).integers(1 << 32, size=(256, 256), dtype="u4")
    core.poke(0x1000, data)
    core.each_pe(A0, [0, 0, 0, 0x1000])
    core.each_pe(A1, [0, 0, 0, 1024])
    step = core.ok(load("0001", "S63<256KB>", IOR, lb=(256, 256, 256), data_type="FP32"), agent)
    assert (step.shared_destinations, [run.pe for run in step.runs]) == ((63,), [3])
    assert core.state.shared.used == 256 * 1024
    assert core.used == [0] * 4

    core.each_pe(A0, [n << 20 for n in (1, 2, 3, 4)])
    core.each_pe(A1, [1024, 2048, 1024, 1024])
    step = core.ok(bundle("TSTORE FP32", "B.IOS S63, mask=1110", IOR), agent)
    assert (step.shared_sources, [len(run.accesses) for run in step.runs]) == ((63,), [1, 1, 1])
    for base, width in (1 << 20, 256), (2 << 20, 512), (3 << 20, 256):
        assert (core.peek(base, 256 * width, "u4").reshape(256, width)[:, :256] == data).all()
    assert not core.peek(4 << 20, 1024).any()


def test_a_store_that_faults_on_a_later_pe_stores_nothing():
    core = Core(memory_bytes=4096)
    core.share(1, "U16", counting(8, 8))
    core.each_pe(A0, [0, 256, 4090, 512])
    core.each_pe(A1, [16] * 4)
    fault = core.attempt(bundle("TSTORE U16", "B.IOS S1, mask=1111", IOR))
    assert (fault.rule.id, fault.pe, fault.element) == ("memory.out-of-range", 2, (0, 3))
    assert (fault.operand, fault.register) == ("S1 (source)", None)
    assert not core.peek(0, 4096).any()


@pytest.mark.parametrize("layout", ["NORM", "ND2DN", "ND2ZN", "ND2NZ"])
@pytest.mark.parametrize(("rows", "columns"), [(16, 16), (32, 16), (16, 32), (64, 64)])
def test_each_pe_loads_its_quarter_of_the_storage(layout, rows, columns):
    core, valid = Core(), (rows - 3, columns - 1)
    planes = np.random.default_rng(2).integers(1 << 16, size=(4, rows, columns), dtype="u2")
    core.poke(0, planes)
    core.each_pe(A0, [pe * planes[0].nbytes for pe in range(4)])
    core.each_pe(A1, [2 * columns] * 4)
    nbytes = planes[0].nbytes
    tile = f"S0<{nbytes // 1024}KB>" if nbytes >= 1024 else "S0<512B>"
    more = assemble(0, nbytes, last=True), IOR, f"B.DATR {layout}, Zero"
    core.ok(load("1111", tile, *more, lb=(valid[1], valid[0], columns)), "all")
    owner = storage_index(layout, rows, columns, 16) * 4 // (rows * columns)
    expected = np.choose(owner, planes)[: valid[0], : valid[1]]
    np.testing.assert_array_equal(core.shared(0).valid, expected)


def test_a_quarter_may_start_at_a_high_nibble():
    core = Core()
    planes = np.random.default_rng(3).integers(16, size=(4, 64, 4), dtype="u1")
    core.poke(0, planes[..., ::2] | planes[..., 1::2] << 4)
    core.each_pe(A0, [0, 128, 256, 384])
    core.each_pe(A1, [2] * 4)
    more = assemble(0, 128, last=True), IOR, "B.DATR ND2DN, Zero"
    core.ok(load("1111", "S0<128B>", *more, lb=(4, 64, 4), data_type="U4X2"))
    assert (core.shared(0).valid == np.stack([planes[n, :, n] for n in range(4)], 1)).all()


def test_a_fault_in_a_quarter_names_the_element_of_the_tile():
    core = Core()
    core.each_pe(A0, [0, 0, 1, 0])
    fault = core.attempt(load("1111", "S0<128B>", assemble(0, 128, last=True), IOR))
    assert (fault.rule.id, fault.pe, fault.element) == ("memory.alignment", 2, (4, 0))
    assert not core.state.shared.tiles


def test_what_no_writer_defined_reads_as_zero():
    core = Core()
    core.poke(0, counting(8, 8))
    core.ok(load("1100", "S0<128B>", assemble(0, 128, last=True)))
    assert core.shared(0).valid_defined.sum(axis=1).tolist() == [8] * 4 + [0] * 4
    step = core.ok(bundle("TMOV U16", "B.IOS S0, mask=1111", "B.IOT mask=1111, last, ->t<128B>"))
    tile = core.local(step.destinations[0])
    assert tile.descriptor.contents_defined
    assert (tile.valid == np.where(counting(8, 8) <= 32, counting(8, 8), 0)).all()


@AGENTS
def test_tmov_to_shared_and_back_with_a_smaller_valid_shape(agent):
    core = Core()
    core.tile("U16", counting(6, 7))
    core.ok(bundle("TMOV U16", "B.IOT t#1, mask=0100, last", "B.IOS mask=0100, ->S5<128B>"), agent)
    back = "B.IOS S5, mask=1110", "B.IOT mask=1110, last, ->u<128B>"
    step = core.ok(bundle("TMOV DTYPE_NONE", *back, lb=(3, 2)), agent)
    tile = core.local(step.destinations[0], 2)
    assert (tile.descriptor.valid_shape, tile.descriptor.shape) == ((2, 3), (8, 8))
    bits, defined = tile.physical()
    assert defined.all()
    assert (bits[:6, :7] == counting(6, 7)).all()
    assert core.used == [256, 256, 256, 128]


def test_with_several_pes_tmov_takes_a_quarter_from_each_fragment():
    core = Core()
    core.each_pe(A0, [10, 11, 12, 13])
    fill = bundle("TEXPANDS U16", "B.IOT mask=1110, last, ->t<128B>", "B.IOR [a0]", lb=(8, 8))
    move = "B.IOT t#1, mask=1110, last", "B.IOS mask=1110, ->S0<128B>", assemble(0, 128, True)
    core.ok(fill + bundle("TMOV U16", *move), "all")
    assert core.shared(0).valid[:, 0].tolist() == [10, 10, 11, 11, 12, 12, 10, 10]


STORE, OUT = "B.IOS S0, mask=1111", "B.IOT mask=1111, last, ->t<128B>"
IN = "B.IOS mask=0001, ->S1<128B>"


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        (load("1000"), "shared.not-a-producer"),
        (load(lb=(8, 5, 8)), "shared.descriptor-changed"),
        (load(data_type="S16", lb=(8, 4, 8)), "shared.descriptor-changed"),
        (load("0001", "S1<256KB>", lb=(8, 8, 8)), "shared.pool-full"),
        (load("0001", "S1<128B>", lb=(8, 8)), "schema.dimension"),
        (load("0001", "S1<128B>", lb=(8, 9, 8)), "shared.shape"),
        (load("0001", "S1<128B>", lb=(3, 3, 3)), "shared.shape"),
        (load("0001", "S1<128B>", "B.DATR ND2ZN, Zero"), "operand.fractal-shape"),
        (load("0001", "S1<128B>", "B.DATR ND2N8, Zero", lb=(8, 8)), "transport.shared"),
        (load("0001", "S1<128B>", "B.DATR Max"), "transfer.pad-value"),
        (load("0001", "S1<128B>", "B.IOS S0, mask=0001"), "shared.binding"),
        (load("0001", "S1<128B>", "B.IOT t#1, mask=0001, last"), "schema.binding-groups"),
        (load("1100", "S1<128B>", "B.IOR [a0, a1, a2]"), "shared.needs-assemble"),
        (bundle("TLOAD U16", STORE, lb=(8, 4, 8)), "shared.binding"),
        (bundle("TSTORE U16", IN), "shared.binding"),
        (bundle("TSTORE U16", STORE, lb=(0,)), "schema.dimension"),
        (bundle("TSTORE U16", STORE, lb=(8, 5)), "shared.read-shape"),
        (bundle("TSTORE U16", STORE, lb=(4, 4, 4)), "shared.read-shape"),
        (bundle("TSTORE S16", STORE), "schema.source-type"),
        (bundle("TSTORE U16", STORE, "B.DATR ND2DN, Zero"), "operand.layout"),
        (bundle("TMOV U16", STORE, OUT.replace("128", "256")), "shared.move-size"),
        (bundle("TMOV U16", STORE, OUT.replace("1111", "1000")), "header.mask-mismatch"),
        (bundle("TMOV U16", STORE, OUT.replace(" last,", "")), "unit-bindings.last-missing"),
        (bundle("TMOV U16", STORE), "schema.binding-groups"),
        (bundle("TMOV U16", IN, "B.IOT t#1, mask=0001, last"), "operand.undefined"),
    ],
)
def test_illegal_moves_change_nothing(lines, rule):
    core = Core()
    core.share(0, "U16", counting(4, 8), pe_mask=0b0001)
    core.tile("U16", counting(8, 8), defined=counting(8, 8) > 1)
    before = dict(core.state.shared.tiles)
    assert core.broken(lines) == ("TileLegality", rule)
    assert core.state.shared.tiles == before
    assert (core.state.tiles[0].allocated(), core.state.memory.pages) == ([0], {})


def test_a_plain_write_keeps_the_first_mask_and_leaves_a_fork_alone():
    core = Core()
    core.share(0, "U16", counting(8, 8), pe_mask=0b1100)
    fork = core.machine.fork()
    core.ok(load("0100") + load("1000"))
    assert not core.shared(0).valid.any()
    assert fork.state.shared.tiles[0].tile.valid.all()


@pytest.mark.parametrize("lines", [bundle("TSTORE U16", STORE), bundle("TMOV U16", STORE, OUT)])
def test_a_move_from_an_unpublished_tile_has_no_effect(lines):
    core = Core()
    assert core.ok(lines).unpublished == 0
    core.share(0, "U16", counting(8, 8), defined=counting(8, 8) > 1)
    assert core.ok(lines).unpublished == 0
    assert (core.state.tiles[0].allocated(), core.state.memory.pages) == ([], {})
    assert (core.machine.bundle, core.machine.waiting) == (None, None)
    core.state.shared.write(0, Tile.holding(core.shared(0).descriptor, counting(8, 8)))
    assert core.ok(lines).unpublished is None
    assert core.state.tiles[0].allocated() or core.state.memory.pages


def test_a_matrix_bundle_waits_and_is_tried_again():
    core = Core()
    a, b = counting(16, 8, "f4") % 5, counting(8, 8, "f4") % 3
    core.tile("FP32", a, "CUBE_M16")
    header = "B.FPATR 0,0,0,0,0,0,0,0,0,0", "B.IOS S7, mask=1111"
    lines = bundle("TMATMUL FP32", *header, "B.IOT t#1, mask=1111, last, ->u<512B>", lb=(16, 8, 8))
    assert core.ok([*lines, "addi zero, 1, ->a2"]) is None
    assert core.machine.waiting == SharedWait(shared_id=7, command=len(lines) - 1)
    assert core.state.scalars[0].gprs[A2] == 0
    core.share(7, "FP32", b)
    step = core.ok(["BSTOP"])
    assert (core.machine.waiting, step.shared_sources) == (None, (7,))
    assert (core.read(step.destinations[0], "f4") == a @ b).all()


def test_the_host_allocates_within_the_pool():
    core = Core()
    core.share(3, "U32", counting(256, 256, "u4"))
    with pytest.raises(InvalidInput, match="S3 already holds"):
        core.share(3, "U16", counting(8, 8))
    with pytest.raises(InvalidInput, match=r"0\.\.63"):
        core.share(64, "U16", counting(8, 8))
    with pytest.raises(Trap, match=r"shared\.pool-full"):
        core.share(4, "U16", counting(8, 8))
    core.state.shared.release(3)
    core.share(4, "U16", counting(8, 8))
    assert (core.state.shared.allocated(), core.state.shared.used) == ([4], 128)


def test_all_pes_take_dimensions_and_scalars_from_their_own_gprs():
    core = Core()
    core.each_pe(A0, [10, 20, 30, 40])
    core.each_pe(A1, [1, 2, 3, 0])
    fill = "B.DIM a1, 0, ->lb1", "B.IOT mask=1110, last, ->t<256B>", "B.IOR [a0]"
    add = "B.DIM a1, 0, ->lb1", "B.IOT t#1, t#1, mask=1100, last, ->u<256B>"
    lines = ["addi a0, 1, ->a0", *bundle("TEXPANDS U16", *fill, lb=(4,))]
    core.ok(lines + bundle("TADD U16", *add, lb=(4,)), "all")
    assert [core.read(16, pe=pe).tolist() for pe in (0, 1)] == [[[22] * 4], [[42] * 4] * 2]
    assert core.used == [512, 512, 256, 0]

    fault = core.attempt(bundle("TMOV U16", "B.IOT u#1, mask=1110, last, ->m<256B>"), "all")
    assert (fault.rule.id, fault.pe, fault.register) == ("operand.not-on-pe", 2, 16)
    fault = core.attempt(
        bundle("TEXPANDS U16", *[x.replace("1110", "1111") for x in fill], lb=(4,)), "all"
    )
    assert (fault.rule.id, fault.pe) == ("schema.dimension", 3)
    assert core.state.tiles[0].allocated() == [0, 16]


def test_the_example_in_the_manual():
    page = (Path(__file__).parents[2] / "docs/pes.md").read_text(encoding="utf-8")
    core, data = Core(), counting(32, 8)
    core.poke(0, data)
    core.each_pe(A2, range(4))
    core.ok(re.findall(r"```asm\n(.*?)```", page, re.DOTALL), "all")
    np.testing.assert_array_equal(np.vstack([core.read(0, pe=pe) for pe in range(4)]), data)


def test_a_missing_fpatr_comes_before_a_name_with_no_tile():
    lines = bundle("TMATMUL FP16", "B.IOT t#1, t#2, mask=1111, last, ->u<128B>")
    assert Core().broken(lines) == ("BundleControl", "fpatr.missing")


def test_an_illegal_bstart_is_not_blamed_on_the_bundle_that_it_would_commit():
    core = Core()
    lines = bundle("TEXPANDS U16", OUT, lb=(8, 8), stop=False)
    fault = core.dispatch(
        [*read("\n".join(lines)).commands, Start(Family.TEPL, 0x065, DataType.U16)]
    )
    assert (fault.rule.id, fault.operation, core.state.tiles[0].allocated()) == (
        "start.selector",
        None,
        [],
    )
