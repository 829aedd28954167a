"""Last use, from 0.59.0, and the B.ASSEMBLE of 0.58.7."""

import numpy as np
import pytest

from ptosim.engine import asm, revisions
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import Illegal
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.state.options import TileLifetime
from tests.replay.test_tiers import assert_same, snapshot
from tests.revisions.driver import M32, Later, upstream

ONE = "<Row=1, Col=1, U64"
STORE_S7 = "BSTART.TLSU TSTORE, U64; B.IOS S7{}, mask=1111; B.IOR [a0]"


@pytest.fixture
def core():
    return Later("0.59.0")


@upstream("0.59.0", "block-decode-b-iot-last-use-005")
@pytest.mark.parametrize(
    ("match", "sources"),
    [
        (0x4013, "t#1.reuse, t#1.reuse"),
        (0x2013, "t#1, t#1"),
        (0x3013, "t#1.reuse, t#1"),
        (0x7013, "t#1, t#1.reuse"),
        (0x5013, "t#1.reuse"),
        (0x4005013, "t#1"),
    ],
)
@pytest.mark.parametrize(("size", "destination"), [(0, ""), (1 << 15, ", ->t<128B>")])
def test_the_words_of_b_iot(core, match, sources, size, destination):
    text, word, revision = (
        f"B.IOT {sources}, mask=1111{destination}",
        match | size | 7 << 9,
        core.machine.revision,
    )
    assert [each.value for each in asm.assemble(text, revision)] == [word]
    assert asm.format_command(core.decoded(word), revision) == text


@upstream("0.59.0", "block-exec-b-ios-last-use-decode-003")
def test_the_words_of_b_ios(core):
    kept = 0x1013 | 7 << 20 | 7 << 9
    assert not core.decoded(kept).last_use
    assert core.decoded(kept | 1 << 26).last_use
    assert isinstance(core.decoded(kept | 1 << 26 | 1 << 15), Illegal)
    assert isinstance(core.decoded(kept | 3 << 26), Illegal)


@upstream("0.59.0", "block-state-b-iot-last-use-vtag-retained-002")
def test_a_last_use_frees_the_pes_of_its_mask(core):
    register = core.put("U64", [[0x55]], pe_mask=0b1100)
    core.set_gprs({2: 1})
    core.illegal(f"TSTORE {ONE}, PE0>, t#1, [a0]", "DataAlignment")
    assert core.used == [128, 128, 0, 0]
    core.ok(f"TSTORE {ONE}, PE0>, t#1, [zero]")
    assert core.used == [0, 128, 0, 0]
    assert core.state.tiles[0].ages[0] == (register,)
    assert core.illegal(f"TSTORE {ONE}, PE0>, t#1.reuse, [zero]") == "source.freed"
    core.ok(f"TSTORE {ONE}, PE1>, t#1, [zero]", agent=1)


@upstream("0.59.0", "block-state-b-iot-last-use-retain-dominant-003")
def test_one_reuse_keeps_a_tile_that_is_named_twice(core):
    register = core.put("U64", [[3]])
    core.ok(f"TADD {ONE}>, t#1, t#1.reuse, ->u<128B>")
    assert not core.local(register).descriptor.freed
    assert core.gives(f"TADD {ONE}>, t#1, t#1, ->u<128B>") == [[6]]
    assert core.local(register).descriptor.freed
    assert core.used == [256] * 4


@upstream("0.59.0", "block-exec-b-ios-last-use-store-005")
def test_a_shared_store_frees_its_source_once_it_has_stored(core):
    core.set_gprs({2: 8})
    core.ok(STORE_S7.format(""))
    assert not core.state.shared.tiles
    core.share(7, "U64", np.array([[0x55]], np.uint64))
    core.ok(STORE_S7.format(""))
    assert core.peek(8, 1) == 0x55
    assert core.state.shared.used == 0
    core.set_gprs({2: 16})
    assert core.illegal(STORE_S7.format(".reuse")) == "source.freed"
    assert core.peek(16, 1) == 0


@upstream("0.59.0", "block-state-b-ios-last-use-vtag-retained-004")
def test_a_freed_shared_tile_has_to_find_room_again(core):
    load = "TLOAD <Row=1, Col=1, U64, PE0>, [zero], ->S{}<{}>"
    core.ok(load.format(7, "128B") + ";" + STORE_S7.format(".reuse"))
    assert core.state.shared.used == 128
    core.ok(STORE_S7.format("") + ";" + load.format(8, "256KB"))
    assert core.shared(7).descriptor.capacity_bytes == 128
    assert core.illegal(load.format(7, "128B")) == "shared.pool-full"


def shared_writer(binding, init, last, offset):
    return (
        "BSTART.TLSU TLOAD, U8; B.DIM 128, ->lb0; B.DIM 128, ->lb2;"
        f"B.IOS {binding}; B.ASSEMBLE {init}, {last}, zero, {offset}, 1"
    )


INIT, LAST = (
    shared_writer("mask=1111, ->S8<256B>", 1, 0, 0),
    shared_writer("S8.reuse, mask=1111", 0, 1, 1),
)


@upstream("0.59.0", "block-state-b-ios-last-use-open-generation-007")
def test_an_open_generation_keeps_its_room(core):
    core.ok(f"{INIT}; {LAST}; {INIT}; TSTORE <Row=2, Col=128, U8>, S8, [zero]")
    assert core.shared(8).descriptor.freed
    assert core.state.shared.used == 256
    rival = "TLOAD <Row=1, Col=128, U8, PE0>, [zero], ->S9<256KB>"
    assert core.illegal(rival) == "shared.pool-full"
    core.ok(LAST)
    assert not core.shared(8).descriptor.freed
    assert core.state.shared.used == 256


@upstream("0.59.0", "block-fault-b-ios-last-use-parent-ref-006")
def test_a_shared_parent_is_no_last_use(core):
    core.ok(INIT)
    assert core.illegal(LAST.replace(".reuse", "")) == "modifier.parent-last-use"
    assert not core.state.shared.tiles


@upstream("0.59.0", "block-fault-b-iot-last-use-parent-ref-006")
def test_a_local_parent_is_no_last_use(core):
    text = "BSTART.TLSU TLOAD, U8; B.IOT t#1, mask=1000, last; B.ASSEMBLE 0, 1, zero, 0, 1"
    assert core.illegal(text) == "modifier.parent-last-use"


def test_a_full_hand_gives_up_its_oldest_tile_once_that_is_freed(core):
    fill = "TEXPANDS <Row=1, Col=1, U64>, zero, ->t<128B>;"
    core.ok(fill * 16)
    assert core.illegal(fill, "TileAllocation") == "allocation.hand-full"
    core.ok(f"TSTORE {ONE}>, t#16, [zero]; {fill}")


def halves(first, second, parent="512B"):
    """Two writers of one CUBE_M32 cell each, with another tile made between them."""
    start = "BSTART.TEPL TADD, FP32; B.DATR CUBE_M32, Null; B.DIM 2, ->lb1"
    return (
        f"{start}; B.IOT t#1, t#2, mask=1111, last, ->u<{parent}>;"
        f"B.ASSEMBLE 1, 0, zero, {first}, 1;"
        "TEXPANDS <Row=1, Col=1, U8>, zero, ->u<128B>;"
        f"{start}; B.IOT t#1, t#1, mask=1111; B.IOT u#2, mask=1111, last;"
        f"B.ASSEMBLE 0, 1, zero, {second}, 1"
    )


@pytest.mark.parametrize("agent", [0, "all"])
@pytest.mark.parametrize("lifetime", TileLifetime)
def test_a_cube_parent_takes_the_shape_that_was_covered(agent, lifetime):
    core = Later("0.58.7", tile_lifetime=lifetime)
    core.put("FP32", [[1.0], [2.0]], M32)
    core.put("FP32", [[10.0], [20.0]], M32)
    parent = core.result(halves(1, 0), agent=agent)
    assert parent.valid.view(np.float32).tolist() == [[20, 11], [40, 22]]
    assert (parent.descriptor.shape, parent.descriptor.capacity_bytes) == ((32, 2), 512)
    assert core.broken(halves(0, 2)) == ("TileLegality", "assemble.coverage")


def test_a_read_of_an_open_parent_is_not_guessed_at():
    core = Later("0.58.7")
    core.ok(
        "BSTART.TEPL TEXPANDS, U8; B.IOT mask=1111, last, ->t<256B>; B.ASSEMBLE 1, 0, zero, 0, 1"
    )
    with pytest.raises(Unimplemented, match="before its LAST"):
        core.attempt("TSTORE <Row=1, Col=1, U8>, t#1, [zero]")


@pytest.mark.parametrize("lifetime", [TileLifetime.recycle, TileLifetime.last_use])
def test_compiled_code_frees_the_same_tiles(lifetime):
    shape = "<Row=4, Col=8, FP32"
    text = (
        f"TLOAD {shape}>, [zero], ->t<128B>; TLOAD {shape}, PE0>, [zero], ->S1<128B>;"
        f"TADD {shape}>, t#1.reuse, t#1, ->t<128B>; TSUB {shape}>, t#2, t#1, ->u<128B>;"
        f"TSTORE {shape}, PE0_1>, u#1, [zero]; TSTORE {shape}>, S1, [zero];"
    ) * 20
    commands, left = asm.read(text.replace(";", "\n"), revisions.named("0.59.0")).commands, []
    for tier in Tier.compiled, Tier.python:
        machine, counts = Later("0.59.0", tile_lifetime=lifetime).machine, []
        with forced(tier):
            fault = machine.dispatch(
                commands, id, "all", True, observe_many=lambda *x, to=counts: to.append(x)
            )
        assert not fault
        assert bool(counts) == (tier is Tier.compiled)
        left.append(snapshot(machine))
    assert_same(*left)
