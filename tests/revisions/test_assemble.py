"""B.ASSEMBLE from 0.58.7, where a parent has its name from INIT on."""

import numpy as np
import pytest

from ptosim.engine.errors import Unimplemented
from ptosim.engine.state.options import TileLifetime
from tests.check.tools import verdict
from tests.revisions.driver import M32, Later, upstream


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


def fill(value, binding, place):
    """A writer of rows of 128 bytes. `place` is INIT, LAST, the offset and the size code."""
    init, last, offset, code = place
    return (
        f"addi zero, {value}, ->a0; BSTART.TEPL TEXPANDS, U8; B.DIM 128, ->lb0;"
        f"B.DIM {code}, ->lb1; B.DIM 128, ->lb2; B.IOR [a0]; B.IOT {binding};"
        f"B.ASSEMBLE {init}, {last}, zero, {offset}, {code}; BSTOP;"
    )


def rows_of(core, pe, name):
    file = core.state.tiles[pe]
    return file.registers[file.ages[0][name - 1]].valid[:, 0].tolist()


@upstream("0.58.7", "block-exec-assemble-multi-open-interleaved-003")
def test_two_parents_are_open_in_a_hand_and_each_pe_has_its_own_writers():
    core = Later("0.58.7")
    text = fill(1, "mask=1100, last, ->t<512B>", (1, 0, 0, 1)) * 2
    for value, mask, place in (2, "1100", (0, 0, 1, 1)), (3, "0100", (0, 0, 2, 2)):
        text += "".join(fill(10 * n + value, f"t#{n}, mask={mask}, last", place) for n in (2, 1))
    for value, place in (4, (0, 0, 2, 1)), (5, (0, 1, 3, 1)):
        text += "".join(fill(10 * n + value, f"t#{n}, mask=1000, last", place) for n in (1, 2))
    core.ok(text, "all")
    assert [rows_of(core, 0, n) for n in (1, 2)] == [[1, 12, 14, 15], [1, 22, 24, 25]]
    assert [rows_of(core, 1, n) for n in (1, 2)] == [[1, 12, 13, 13], [1, 22, 23, 23]]
    assert core.used == [1024, 1024, 0, 0]
    assert verdict(*text.split(";"), isa="0.58.7") == []


@upstream("0.58.7", "block-exec-assemble-local-per-pe-002")
def test_at_last_each_pe_has_covered_its_own_parent():
    start = fill(1, "mask=1100, last, ->t<256B>", (1, 0, 0, 1))
    second = fill(2, "t#1, mask=0100, last", (0, 0, 1, 1))
    last = fill(2, "t#1, mask=1000, last", (0, 1, 1, 1))
    fault = Later("0.58.7").attempt(start + last, "all")
    assert (fault.rule.id, fault.pe) == ("assemble.coverage", 1)
    (core := Later("0.58.7")).ok(start + second + last, "all")
    assert rows_of(core, 0, 1) == rows_of(core, 1, 1) == [1, 2]


@upstream("0.58.7", "block-exec-assemble-cube-m16-parent-geometry-001")
def test_spare_room_is_no_part_of_a_parent_s_shape():
    def writer(binding, init, last, offset):
        return (
            "BSTART.TLSU TLOAD, E2M1X2; B.DATR ND2M16, DTYPE_NONE, Null; B.DIM 32, ->lb0;"
            f"B.DIM 12, ->lb1; B.IOT {binding}; B.ASSEMBLE {init}, {last}, zero, {offset}, 2;"
        )

    later = (writer("t#1, mask=1111, last", 0, int(n == 4), n) for n in (0, 2, 4))
    text = writer("mask=1111, last, ->t<2KB>", 1, 0, 6) + "".join(later)
    made = Later("0.58.7").result(text).descriptor
    assert (made.shape, made.valid_shape, made.capacity_bytes) == ((16, 128), (12, 128), 2048)
    assert (made.cube_k_repeat, made.cube_n_repeat, made.cube_storage_bytes) == (8, 1, 1024)


@upstream("0.58.7", "block-exec-shared-b-assemble-non-regression-001")
def test_a_shared_parent_is_published_when_it_is_full():
    def writer(binding, place):
        return (
            f"BSTART.TLSU TLOAD, U8; B.DIM 128, ->lb0; B.DIM 128, ->lb2; B.IOS {binding}; {place}"
        )

    core = Later("0.58.7")
    core.state.memory.write(0, b"\x11")
    core.ok(writer("mask=1111, ->S8<256B>", "B.ASSEMBLE 1, 0, zero, 0, 1"))
    assert not core.state.shared.tiles
    core.state.memory.write(0, b"\x22")
    core.ok(writer("S8, mask=1111", "B.ASSEMBLE 0, 1, zero, 1, 1"))
    made = core.shared(8)
    assert (made.descriptor.shape, made.valid[:, 0].tolist()) == ((2, 128), [0x11, 0x22])


def rows_by_pe(first, offset, through_memory=False):
    """Each PE writes a row of `first` plus its number to the cell that a register gives."""
    shape, writer = (
        "<Row=1, Col=16, U64>",
        f"B.IOS mask=1111, ->S19<512B>; B.ASSEMBLE 1, 1, {offset}, 0, 1",
    )
    loading = f"TSTORE {shape}, t#1, [a2]; BSTART.TLSU TLOAD, U64; B.DIM 16, ->lb0; B.DIM 16, ->lb2"
    moving = f"BSTART.TLSU TMOV, U64; {writer}; B.IOT t#1, mask=1111, last"
    return (
        f"C.BSTART.SYS; ssrget 0x26, ->a1; C.BSTART; addi a1, {first}, ->a0; slli a1, 7, ->a2;"
        f"TEXPANDS {shape}, a0, ->t<128B>;"
        + (f"{loading}; B.IOR [a2]; {writer}" if through_memory else moving)
        + "; BSTOP"
    ).split(";")


@upstream("0.59.0", "block-exec-shared-tlsu-assemble-fast-slow-pe-010")
@pytest.mark.parametrize("turn", [1, 1000])
@pytest.mark.parametrize("through_memory", [False, True])
def test_four_pes_build_one_shared_tile_twice(turn, through_memory):
    core, lines = Later("0.59.0"), rows_by_pe(0, "a1") + rows_by_pe(10, "a1", through_memory)
    core.load(lines, turn=turn)
    outcome = core.machine.resume(max_steps=1000)
    assert outcome.kind == "returned", outcome.fault
    assert core.shared(19).valid.tolist() == [[10 + pe] * 16 for pe in range(4)]
    assert verdict(*lines, "TSTORE <Row=4, Col=16, U64>, S19, [zero]", isa="0.59.0") == []


@upstream("0.59.0", "block-fault-shared-tlsu-assemble-overlap-013")
def test_two_pes_at_one_offset_leave_the_old_shared_tile():
    core, lines = Later("0.59.0"), rows_by_pe(0, "a1") + rows_by_pe(10, "zero")
    core.load(lines)
    assert core.machine.resume(max_steps=1000).fault.rule.id == "assemble.overlap"
    assert core.shared(19).valid[:, 0].tolist() == [0, 1, 2, 3]
    assert not core.state.shared.generations
    assert verdict(*lines, isa="0.59.0") == ["assemble.overlap"]


INIT = fill(1, "mask=1111, last, ->t<256B>", (1, 0, 0, 1))


@pytest.mark.parametrize(
    ("rest", "rules"),
    [
        ([(0, 1, 1, 1)], []),
        ([(0, 1, 0, 1)], ["assemble.overlap"]),
        ([(0, 1, 2, 1)], ["assemble.range"]),
        ([(0, 1, 1, 1), (0, 1, 1, 1)], ["assemble.parent-closed"]),
    ],
)
def test_the_linter_follows_a_parent_as_a_run_does(rest, rules):
    text = INIT + "".join(fill(2, "t#1, mask=1111, last", each) for each in rest)
    assert verdict(*text.split(";"), isa="0.58.7") == rules
    fault = Later("0.58.7").attempt(text)
    assert ([fault.rule.id] if fault else []) == rules


def test_the_linter_knows_a_finished_parent_s_shape():
    text = INIT + fill(2, "t#1, mask=1111, last", (0, 1, 1, 1)) + "TABS <Row=2, Col={}, U8>, t#1"
    lines = (text + ", ->u<256B>").split(";")
    assert verdict(*(x.format(128) for x in lines), isa="0.58.7") == []
    assert len(verdict(*(x.format(64) for x in lines), isa="0.58.7")) == 1
