"""Last use, from 0.59.0."""

import numpy as np
import pytest

from ptosim.engine import asm
from ptosim.engine.isa.commands import Illegal
from tests.check.tools import errors, lint, verdict
from tests.revisions.driver import Later, upstream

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
    assert core.machine.bundle, "it waits for S7"
    core.machine.bundle = None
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


MADE = f"TEXPANDS {ONE}>, zero, ->t<128B>"
SHARED = f"TLOAD {ONE}, PE0>, [zero], ->S7<128B>"


@pytest.mark.parametrize(
    ("lines", "freed"),
    [
        ([MADE, f"TABS {ONE}>, t#1.reuse, ->u<128B>", f"TSTORE {ONE}>, t#1, [zero]"], False),
        ([MADE, f"TABS {ONE}>, t#1, ->t<128B>", f"TSTORE {ONE}>, t#2, [zero]"], True),
        ([MADE, f"TADD {ONE}>, t#1, t#1.reuse, ->u<128B>", f"TSTORE {ONE}>, t#1, [zero]"], False),
        ([MADE, f"TSTORE {ONE}, PE0>, t#1, [zero]", f"TSTORE {ONE}, PE1>, t#1, [zero]"], False),
        ([SHARED, *[f"TSTORE {ONE}>, S7, [zero]"] * 2], True),
        ([SHARED, f"TSTORE {ONE}>, S7, [zero]"] * 2, False),
    ],
)
def test_the_linter_finds_the_read_that_a_run_faults_at(core, lines, freed):
    fault = core.attempt(";".join(lines), "all")
    found = verdict(*lines, isa="0.59.0")
    assert found == ([fault.rule.id] if fault else []) == ["source.freed"] * freed


def test_the_linter_names_the_last_use_of_a_tile_that_it_never_saw_made():
    (error,) = errors(lint(*[f"TSTORE {ONE}>, t#3, [zero]"] * 2, isa="0.59.0"))
    assert (error.site.line, error.rule.id) == (2, "source.freed")
    assert "That was at line 1." in error.message
