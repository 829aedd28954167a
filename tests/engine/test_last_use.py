"""`tile_lifetime: last_use`, against an oracle that keeps the whole history."""

import random

import numpy as np
import pytest

from ptosim.engine.isa.registers import Hand
from ptosim.engine.state.options import TileLifetime
from tests.asm.tools import read
from tests.engine.pes_driver import Core, assemble, bundle, size, subview

POOL = 256 << 10
K32, K64 = 32 << 10, 64 << 10


def core(lifetime="last_use"):
    return Core(tile_lifetime=TileLifetime[lifetime])


def fault_of(machine, lines, agent=0):
    program = read("\n".join(lines))
    return machine.machine.dispatch(program.commands, id, agent, close=True, lines=program.lines)


def load(hand, count, mask="1111"):
    return bundle("TLOAD U32", f"B.IOT mask={mask}, last, ->{hand}<{size(count)}>", lb=(1, 1))


def store(name, mask="1111"):
    return bundle("TSTORE U32", f"B.IOT {name}, mask={mask}, last", lb=(1, 1))


def test_a_chain_of_dead_tiles_needs_last_use():
    negate = "TNEG <Row=64, Col=128, FP32>, t#1, ->t<32KB>"
    lines = ["TLOAD <Row=64, Col=128, FP32>, [a0, a1], ->t<32KB>", *[negate] * 40]
    fault = fault_of(core("recycle"), lines)
    assert (fault.rule.id, fault.pe, fault.actual) == ("allocation.pool-full", 0, str(9 * K32))
    assert f"{K32} bytes are asked for, and {POOL} are in use: " in fault.message
    assert f"t#8 ({K32} bytes, made at line 1)" in fault.message
    assert "last_use" in fault.message
    assert fault_of(core(), lines) is None


def test_the_fault_comes_at_the_read_that_proves_it_and_changes_nothing():
    machine = core()
    lines = [f"TLOAD <Row=1, Col=1, U32>, [a0, a1], ->{hand}<64KB>" for hand in "ttuum"]
    assert fault_of(machine, lines) is None
    machine.ok(store("t#2") + store("t#1") + store("u#2"))
    for _ in range(2):
        fault = fault_of(machine, store("u#1"))
        assert (fault.rule.code.name, fault.actual) == ("TileAllocation", str(5 * K64))
    assert fault.cause == (
        f"This read shows that u#1 was still live at line 5, where {K64} bytes were asked for, and "
        f"{POOL} were in use: u#1 ({K64} bytes, made at line 4), t#2 ({K64} bytes, made at line 1)"
        f", t#1 ({K64} bytes, made at line 2), u#2 ({K64} bytes, made at line 3)."
    )
    machine.ok(store("m#1") + store("t#2"))


def overfull(history):
    """`history` has each tile's size, and the bundles that first and last touched it."""
    times = range(max(last for _, _, last in history) + 1)
    return any(sum(n for n, born, last in history if born <= t <= last) > POOL for t in times)


@pytest.mark.parametrize("seed", range(8))
def test_random_programs_fault_just_where_live_tiles_have_overfilled_the_pool(seed):
    rng, machine = random.Random(seed), core()
    history, hands, faults = [], {"t": [], "u": []}, 0
    for now in range(120):
        named = [(f"{h}#{age}", n) for h, ns in hands.items() for age, n in enumerate(ns, 1)]
        hand, count = rng.choice("tu"), rng.choice([K32 // 4, K32, K32, K64])
        after, lines = [*history, (count, now, now)], load(hand, count)
        if named and rng.random() < 0.7:
            name, number = rng.choice(named)
            after[number] = (*history[number][:2], now)
            binding = f"B.IOT {name}, mask=1111, last, ->{hand}<{size(count)}>"
            lines = bundle("TROWSUM U32", binding, lb=(1, 1, 1))
            if rng.random() < 0.5:
                after, lines = after[:-1], store(name)
        fault = machine.attempt(lines, rng.choice([0, 2, "all"]))
        assert (fault and fault.rule.id) == ("allocation.pool-full" if overfull(after) else None)
        faults += bool(fault)
        if not fault:
            if len(after) > len(history):
                hands[hand] = [len(history), *hands[hand][:15]]
            history = after
    assert 0 < faults < 100


def test_what_is_kept_does_not_grow_with_the_program():
    machine = core()
    machine.ok(load("u", K64) + (load("t", K64) + store("t#1") + store("u#1")) * 100)
    assert {len(file.liveness.peaks) for file in machine.state.tiles} == {17}


def test_each_pe_counts_its_own_reads():
    machine = core()
    machine.ok(load("t", K64) * 5 + [line for n in (3, 4, 5) for line in store(f"t#{n}")], "all")
    machine.ok(store("t#2", "0000") + store("t#1", "0100"), "all")
    fault = machine.attempt(store("t#2", "0010"), "all")
    assert (fault.rule.id, fault.pe, fault.operand) == ("allocation.pool-full", 2, "PE2")


def test_an_open_parent_and_a_view_take_room_and_a_direct_instruction_reads():
    machine, cube = core(), np.ones((16, 4), np.uint16)
    registers = [machine.tile("U16", cube, "CUBE_M16", capacity_bytes=K64) for _ in range(3)]
    machine.ok(bundle("TLOAD U32", "B.IOT mask=1111, last, ->n<128B>", assemble(0, K64), lb=(1, 1)))
    view = "B.IOT t#1, mask=1111, last", subview(0, 1)
    machine.ok(bundle("TSTORE U16", *view))
    assert machine.direct("TNOT", destination0=registers[1], source0=registers[1]) is None
    fault = machine.direct("TNOT", destination0=registers[0], source0=registers[0])
    assert (fault.rule.id, fault.actual) == ("allocation.pool-full", str(POOL + 128))
    machine.tile("U16", cube, place=Hand.U, capacity_bytes=K64)


def shared_load(number, count, mask="0001"):
    return bundle("TLOAD U32", f"B.IOS mask={mask}, ->S{number}<{size(count)}>", lb=(1, 1, 1 << 4))


def shared_store(number):
    return bundle("TSTORE U32", f"B.IOS S{number}, mask=1000")


def test_a_shared_tile_is_free_after_its_last_read_too():
    lines = [line for n in range(5) for line in shared_load(n, 2 * K64) + shared_store(n)]
    fault = fault_of(core("recycle"), lines)
    assert fault.rule.id == "shared.pool-full"
    assert f"are in use: S0 ({2 * K64} bytes, made at line 1), S1 (" in fault.message
    (machine := core()).ok(lines)
    machine.ok(shared_store(3))
    fault = machine.attempt(shared_store(2))
    assert (fault.rule.id, fault.operand) == ("shared.pool-full", "S2")


def test_a_shared_tile_that_is_overwritten_leaves_its_descriptor_and_its_mask_free():
    lines = shared_load(1, K32) + shared_store(1) + shared_load(1, K64, "1000")
    assert core("recycle").broken(lines)[1] == "shared.not-a-producer"
    (machine := core()).ok(lines)
    assert machine.shared(1).descriptor.capacity_bytes == K64
