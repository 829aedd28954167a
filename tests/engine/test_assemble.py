"""B.ASSEMBLE on Local and Shared tiles."""

import numpy as np
import pytest

from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import Hand, Relative
from ptosim.engine.state.allocation import describe
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.options import TileLifetime
from ptosim.engine.state.tile import Tile
from tests.engine.pes_driver import A0, A2, Core, assemble, bundle, counting, size, subview


def fill(value, modifier, mask="1111", hand="t", lb=(8, 8), data_type="U16"):
    """A Local writer of one cell."""
    lines = f"B.IOT mask={mask}, last, ->{hand}<128B>", *filter(None, [modifier]), "B.IOR [a1]"
    return [f"addi zero, {value}, ->a1", *bundle(f"TEXPANDS {data_type}", *lines, lb=lb)]


def load(modifier, mask="1000", nbytes=128, lb=(8, 8, 8), data_type="U16"):
    """A writer of S0, from address 0."""
    return bundle(f"TLOAD {data_type}", f"B.IOS mask={mask}, ->S0<{size(nbytes)}>", modifier, lb=lb)


def test_local_writers_land_at_their_offsets_and_the_parent_is_named_at_last():
    core, data = Core(), np.random.default_rng(4).integers(1 << 16, size=(256, 128), dtype="u2")
    core.poke(0, data)
    older = core.tile("U16", counting(8, 8))
    tiles = core.state.tiles[0]
    for n, part in enumerate([2, 0, 3, 1]):
        assert tiles.resolve(Relative(Hand.T, 1)) == older
        core.set_gprs({A0: part * 16384, 3: 256})
        modifier = assemble(128 * part, 65536 * (n == 0), last=n == 3)
        lines = "B.IOT mask=1111, last, ->t<16KB>", modifier, "B.IOR [a0, a1]"
        assert core.ok(bundle("TLOAD U16", *lines, lb=(128, 64))).destinations == [1]
        assert (core.used, tiles.allocated()) == ([65536 + 128] * 4, [0, 1])
        assert tiles.name_of(1) == (Relative(Hand.T, 1) if n == 3 else None)
    assert core.local(1).descriptor.contents_defined
    np.testing.assert_array_equal(core.read(1), data)
    assert not tiles.generations


@pytest.mark.parametrize(
    ("layout", "rows", "columns"), [("M16", 13, 8), ("M32", 32, 4), ("N8", 16, 8)]
)
def test_cube_writers_lie_side_by_side_where_views_find_them(layout, rows, columns):
    core, data = Core(), counting(rows, 2 * columns)
    core.poke(0, data)
    for part, modifier in (1, assemble(2, 512)), (0, assemble(0, last=True)):
        core.set_gprs({A0: part * 2 * columns, 3: 4 * columns})
        lines = f"B.DATR ND2{layout}, Zero", "B.IOT mask=1111, last, ->t<256B>", modifier
        core.ok(bundle("TLOAD U16", *lines, "B.IOR [a0, a1]", lb=(columns, rows)))
    np.testing.assert_array_equal(core.read(0), data)
    assert core.local(0).descriptor.cube_cell_count == 4
    core.ok(bundle("TMOV U16", "B.IOT t#1, mask=1111, last, ->u<256B>", subview(2, 2)))
    np.testing.assert_array_equal(core.read(16), data[:, columns:])


def test_gaps_between_local_writers_stay_undefined():
    core = Core()
    core.ok(fill(1, assemble(0, 256), lb=(8, 5)) + fill(2, assemble(1, last=True), lb=(6, 2, 8)))
    assert core.local(0).valid_defined.sum(axis=1).tolist() == [8] * 5 + [0] * 3 + [6] * 2
    fault = core.attempt(bundle("TSTORE U16", "B.IOT t#1, mask=1111, last"))
    assert (fault.rule.id, fault.element) == ("operand.undefined", (5, 0))


@pytest.mark.parametrize(
    ("start", "lines", "lb"),
    [
        ("TLOAD U16", ["B.DATR ND2DN, Zero", "B.IOT mask=1111, last, ->u<512B>"], (3, 2, 16)),
        ("TLOAD U16", ["B.DATR ND2NZ, Zero", "B.IOT mask=1111, last, ->u<512B>"], (3, 2, 16)),
        ("TLOAD U16", ["B.DATR ND2N8, Max", "B.IOT mask=1111, last, ->u<512B>"], (9, 3)),
        ("TCMP U16", ["B.IOT t#1, t#1, mask=1111, last, ->u<512B>"], (7, 5, 8)),
    ],
)
def test_a_single_writer_gives_what_a_plain_destination_would(start, lines, lb):
    core = Core()
    core.poke(0, counting(16, 16))
    core.tile("U16", counting(5, 7))
    core.ok(bundle(start, *lines, lb=lb) + bundle(start, *lines, assemble(0, 512, True), lb=lb))
    assert core.local(16).descriptor == core.local(17).descriptor
    np.testing.assert_array_equal(core.local(16).physical(), core.local(17).physical())


def test_each_pe_places_its_own_part():
    core = Core()
    core.each_pe(A0, [0, 1, 0, 1])
    core.each_pe(A2, [1, 0, 1, 0])
    first = fill(1, assemble(0, 256, register="a0"), "1110")
    core.ok(first + fill(2, assemble(0, last=True, register="a2"), "1110"), "all")
    assert [core.read(0, pe=pe)[::8, 0].tolist() for pe in range(3)] == [[1, 2], [2, 1], [1, 2]]
    assert core.used == [256, 256, 256, 0]
    core.set_gprs({A2: 0}, pe=2)
    second = fill(2, assemble(0, register="a2"), "1110")
    assert core.broken(first + second, "all") == ("TileLegality", "assemble.overlap")


@pytest.mark.parametrize(
    ("lines", "code", "rule", "survives"),
    [
        (fill(2, assemble(1), lb=(16, 4)), "TileLegality", "assemble.writer-mismatch", False),
        (fill(2, assemble(1), data_type="S16"), "TileLegality", "assemble.writer-mismatch", False),
        (fill(2, assemble(1), lb=(8, 9)), "TileAllocation", "allocation.size", False),
        (fill(2, assemble(1), "1100"), "TileLegality", "assemble.mask", True),
        (fill(2, None, "1000"), "BundleControl", "assemble.hand-open", True),
        (fill(2, assemble(1), hand="u"), "BundleControl", "assemble.not-open", True),
        (fill(2, "B.ASSEMBLE 0, 0, zero, 1, 2"), "BundleControl", "modifier.parent-size", True),
        (bundle("TADD U16"), "BundleControl", "bindings.destination-count", True),
        (
            bundle("TSCATTER U16", "B.IOT t#1, t#1, mask=1111, last, ->t<128B>", assemble(1)),
            *("TileLegality", "assemble.producer", False),
        ),
    ],
)
def test_a_fault_discards_the_generation_that_its_bundle_writes(lines, code, rule, survives):
    core = Core()
    core.ok(fill(1, assemble(0, 256)))
    fork = core.machine.fork()
    assert core.broken(lines) == (code, rule)
    assert core.used == [256 * survives] * 4
    assert (core.attempt(fill(2, assemble(1, last=True))) is None) == survives
    core.machine = fork
    core.ok(fill(2, assemble(1, last=True)))
    assert core.read(0)[::8, 0].tolist() == [1, 2]


def test_generations_of_two_masks_share_a_hand_and_releasing_a_parent_ends_its_own():
    core = Core()
    core.ok(fill(1, assemble(0, 256), "1000") + fill(2, assemble(0, 256), "0100"))
    core.release(0)
    assert core.broken(fill(3, assemble(1, last=True), "1000"))[1] == "assemble.mask"
    assert core.ok(fill(3, assemble(1, last=True), "0100")).destinations == [1]


def test_init_in_a_hand_that_recycles_frees_its_oldest_tile():
    core = Core(tile_lifetime=TileLifetime.recycle)
    for _ in range(16):
        core.tile("U16", counting(8, 8))
    core.ok(fill(1, assemble(0, 256)) + fill(2, assemble(1, last=True)) + fill(3, None))
    assert core.state.tiles[0].ages[0] == (1, 0, *range(15, 1, -1))
    assert core.used == [17 * 128] * 4


def test_readers_see_the_old_shared_tile_until_last_replaces_it():
    core = Core()
    core.share(0, "U32", counting(4, 4, "u4"), pe_mask=0b0001)
    old = core.shared(0)
    core.poke(0, counting(8, 8))
    core.ok(load(assemble(3, 512), lb=(5, 2, 8)) + load(assemble(0), nbytes=256))
    assert (core.shared(0), core.state.shared.used) == (old, 128)
    core.ok(load(assemble(2, last=True)))
    descriptor = core.shared(0).descriptor
    assert (descriptor.shape, descriptor.valid_shape) == ((32, 8), (26, 8))
    assert (descriptor.pe_mask, core.state.shared.used) == (0b1000, 512)
    assert core.shared(0).valid[:, 0].tolist() == [
        *range(1, 64, 8),
        *[0] * 8,
        *range(1, 64, 8),
        1,
        9,
    ]


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        (load(assemble(1, 256), "1111"), "assemble.shared-order"),
        (load(assemble(1), "1000"), "assemble.mask"),
        (load(assemble(2), "1111"), "assemble.range"),
        (load(assemble(1), "1111", lb=(4, 4, 4)), "assemble.writer-mismatch"),
        (load(assemble(1, register="a2"), "1111"), "assemble.pes-disagree"),
        (load(assemble(1, last=True), "1111"), "shared.pool-full"),
    ],
)
def test_a_fault_discards_the_shared_generation(lines, rule):
    core = Core()
    for shared_id in range(1, 12):  # all of the pool but one cell
        core.share(shared_id, "U16", counting(8, 8), capacity_bytes=64 << shared_id)
    core.each_pe(A2, [0, 0, 0, 1])
    core.ok(load(assemble(0, 256), "1111"))
    assert core.broken(lines, "all") == ("TileLegality", rule)
    assert core.broken(load(assemble(1), "1111")) == ("TileLegality", "assemble.shared-order")
    assert 0 not in core.state.shared.tiles


def test_a_shared_writer_needs_a_valid_element():
    """CommitBundleSharedGenerationCandidateRange."""
    core = Core()
    empty = describe(DataType.U16, Shape(1, 0), columns=8)
    core.machine.allocate(Tile.holding(empty, counting(1, 8)), Hand.T)
    core.ok(load(assemble(0, 256)))
    lines = "B.IOT t#1, mask=1000, last", "B.IOS mask=1000, ->S0<128B>", assemble(1, last=True)
    assert core.broken(bundle("TMOV U16", *lines)) == ("TileLegality", "assemble.empty-writer")
    assert not core.state.shared.tiles
    assert not core.state.shared.generations


def test_cooperative_writers_leave_a_pe_without_rows_alone():
    core = Core()
    a, b = counting(32, 8, "f4") % 5, counting(8, 8, "f4") % 3
    core.share(0, "FP32", a)

    def multiply(right, modifier):
        sources = "B.IOS S0, mask=1111", f"B.IOS S{right}, mask=1111"
        lines = "B.FPATR 0,0,0,0,0,0,0,0,0,0", *sources, "B.IOT mask=1111, last, ->t<512B>"
        return bundle("TMATMUL FP32", *lines, modifier, lb=(32, 8, 8))

    core.share(1, "FP32", b)
    core.ok(multiply(1, assemble(0, 1024)) + multiply(2, assemble(4, last=True)), "all")
    assert core.machine.waiting.shared_id == 2
    core.share(2, "FP32", b + 1)
    core.ok(["BSTOP"], "all")
    product = np.vstack([core.read(0, "f4", pe) for pe in (0, 1)])
    np.testing.assert_array_equal(product, a @ np.hstack([b, b + 1]))
    assert core.used == [1024, 1024, 0, 0]
