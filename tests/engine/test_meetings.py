"""PEs that run apart give what they give in step, however long a turn is."""

import random
from itertools import count

import numpy as np
import pytest

from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.run import patience
from ptosim.engine.state.options import TileLifetime
from tests.engine.pes_driver import Core, assemble, bundle
from tests.engine.random_bundles import FPATR, OUTPUT, ROOM, prepare, random_bundle

TURNS = pytest.mark.parametrize("turn", [1, 10_000])
LABELS = (f"label{n}" for n in count())
OLD, NEW, FLAG = 0x100, 0x200, 0x300


def prepared():
    core = Core(tile_lifetime=TileLifetime.last_use)
    prepare(core)
    core.poke(OLD, np.full(64, 1, np.float16))
    core.poke(NEW, np.full(64, 2, np.float16))
    return core


def run(lines, turn, pes=(0, 1, 2, 3), core=None):
    core = core or prepared()
    core.load(lines, turn=turn, pes=pes, bare=True, gprs={7: 110 + turn // 3})
    return core, core.machine.resume(1_000_000)


def on(pes, lines):
    """Lines that only these PEs run."""
    end = next(LABELS)
    skips = [(f"BSTART.STD COND, {end}", f"setc.eqi a0, {pe}") for pe in range(4) if pe not in pes]
    return [*(line for skip in skips for line in skip), *lines, f"{end}:", "C.BSTART.STD"]


def slow(pe, rounds="a5, 0"):
    """By default, longer than a turn and than a patience of 300 steps."""
    again = next(LABELS)
    loop = f"{again}:", f"BSTART.STD COND, {again}", "subi a7, 1, ->a7", "setc.ne a7, zero"
    return on([pe], ["C.BSTART.STD", f"addi {rounds}, ->a7", *loop])


def signal(value):
    return ["C.BSTART.STD", f"addi zero, {value}, ->a7", f"swi a7, [zero, {FLAG}]"]


def spin(value):
    again = next(LABELS)
    return [
        f"{again}:",
        f"BSTART.STD COND, {again}",
        f"lwi [zero, {FLAG}], ->a7",
        f"setc.nei a7, {value}",
    ]


def publish(address, mask="0001", *modifiers):
    binding = f"B.IOS mask={mask}, ->S0<128B>"
    load = bundle("TLOAD FP16", binding, *modifiers, "B.IOR [a6, a4]", lb=(8, 8, 8))
    return ["C.BSTART.STD", f"addi zero, {address}, ->a6", *load]


def store(mask="1111"):
    """S0, at the next place in each PE's output."""
    lines = bundle("TSTORE FP16", f"B.IOS S0, mask={mask}", "B.IOR [a3, a4]")
    return [*lines, "C.BSTART.STD", "addi a3, 128, ->a3"]


def stored(core, tiles):
    return [core.peek(OUTPUT + ROOM * pe, 64 * tiles, "f2")[::64].tolist() for pe in range(4)]


def product(rows=8):
    lines = FPATR, "B.IOS S1, mask=1111", "B.IOS S0, mask=1111", "B.IOT mask=1111, last, ->t<512B>"
    left = bundle("TLOAD FP16", "B.IOS mask=1000, ->S1<128B>", "B.IOR [a2, a4]", lb=(8, 8, 8))
    return left + bundle("TMATMUL FP16", *lines, lb=(rows, 8, 8))


def tiles(core):
    """Each PE's names, and the contents of the tiles that it holds."""

    def held(file, register):
        tile = file.registers[register]
        return file.charge(register) and (tile.descriptor, tile.bits.tobytes())

    return [
        (file.ages, file.used, [held(file, register) for register in file.allocated()])
        for file in core.state.tiles
    ]


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.full) for n in range(2, 60))]
)
def test_random_programs_give_what_they_give_in_step(seed):
    rng, together, lines = random.Random(seed), prepared(), []
    for _ in range(60):
        new, before = random_bundle(rng), together.machine.fork()
        fault = together.attempt(new, "all")
        if fault or together.machine.waiting or together.steps[-1].unpublished is not None:
            together.machine = before
        else:
            lines += slow(rng.randrange(4), f"zero, {rng.randrange(1, 12)}") + new
    for turn in 1, 7, 10_000:
        core, outcome = run(lines, turn)
        assert (outcome.kind, outcome.fault, outcome.warnings) == ("returned", None, ())
        assert tiles(core) == tiles(together)
        assert core.peek(OUTPUT, 4 * ROOM).tobytes() == together.peek(OUTPUT, 4 * ROOM).tobytes()


@TURNS
@pytest.mark.parametrize("late", [0, 3])
def test_neither_a_slow_reader_nor_a_slow_producer_changes_what_is_read(turn, late):
    lines = publish(OLD) + slow(late) + store("1100") + publish(NEW) + store("1100")
    core, outcome = run(lines, turn)
    assert (outcome.kind, stored(core, 2)) == ("returned", [[1, 2], [1, 2], [0, 0], [0, 0]])


@TURNS
def test_a_tile_from_the_host_is_read_before_it_is_overwritten(turn):
    core = prepared()
    core.share(0, "FP16", np.full((8, 8), 5, np.float16))
    run(slow(0) + store("1000") + publish(NEW) + store("1000"), turn, core=core)
    assert stored(core, 2)[0] == [5, 2]


@TURNS
def test_a_producer_in_a_branch_goes_before_the_bundle_that_the_others_have_reached(turn):
    lines = [*on([3], publish(OLD)), *store(), *on([3], slow(3) + publish(NEW)), *store()]
    core, outcome = run(lines, turn)
    assert (outcome.kind, stored(core, 2)) == ("returned", [[1, 2]] * 4)


@TURNS
def test_a_reader_waits_for_a_tile_that_a_pe_outside_its_mask_publishes_later(turn):
    core, outcome = run(store("1000") + publish(NEW), turn)
    assert (outcome.kind, stored(core, 1)[0]) == ("returned", [2])


@TURNS
def test_pes_may_order_themselves_through_memory(turn, monkeypatch):
    monkeypatch.setattr(patience, "PATIENCE", 300)
    producer = publish(OLD) + signal(1) + spin(2) + publish(NEW) + signal(3)
    reader = spin(1) + store() + signal(2) + spin(3) + store()
    core, outcome = run(on([3], producer) + on([1], reader), turn)
    assert (outcome.kind, outcome.warnings, stored(core, 2)[1]) == ("returned", (), [1, 2])


@TURNS
def test_a_pe_that_is_left_behind_gets_a_warning_and_still_its_tile(turn, monkeypatch):
    monkeypatch.setattr(patience, "PATIENCE", 300)
    core, outcome = run(slow(1) + publish(OLD) + store("0100"), turn)
    assert (outcome.kind, stored(core, 1)[1]) == ("returned", [1])
    assert {(each.id, each.pe) for each in outcome.warnings} == {("shared.unordered", 1)}


@pytest.mark.full
@pytest.mark.parametrize("tier", [Tier.python, Tier.compiled])
@pytest.mark.parametrize(("steps", "warned"), [(95_000, False), (115_000, True)])
def test_the_others_get_100_000_steps(tier, steps, warned):
    core = prepared()
    core.set_gprs({11: steps // 4}, pe=1)  # a round also fetches the BSTART that ends its block
    with forced(tier):
        _, outcome = run(slow(1, "s0, 0") + publish(OLD) + store("0100"), 10_000, core=core)
    assert (bool(outcome.warnings), stored(core, 1)[1]) == (warned, [1])


GMOV = bundle("TEXPANDS FP16", "B.IOT mask=1111, last, ->t<128B>", "B.IOR [a0]", lb=(8, 8))
GMOV += bundle("GMOV FP16", "B.IOT t#1, mask=1000, last, ->u<128B>", "B.IOR [a1]")


@TURNS
def test_pes_meet_at_like_bundles_with_their_own_names_and_registers(turn):
    other = ["C.BSTART.STD", "addi a1, 0, ->a7", "addi zero, 9, ->a1"]
    other += [
        line.replace("[a1]", "[a7]").replace("t#", "m#").replace("->t", "->m") for line in GMOV
    ]
    core, outcome = run(on([1], other) + on([0, 2, 3], GMOV), turn)
    assert (outcome.kind, core.read(16).max(), core.used) == ("returned", 1, [256, 128, 128, 128])


WHOLE = assemble(0, 128, last=True)


@TURNS
@pytest.mark.parametrize(
    ("pes", "lines", "says"),
    [
        ((0,), publish(OLD), "PE0 waits in TLOAD at line 3 for PE3 (not started) to do its work."),
        ((0,), publish(OLD, "1000") + product(), "and PE3 (not started) to join it"),
        ((0, 1), ["TEXPANDS <Row=8, Col=8, FP16, PE2>, a0, ->t<128B>"], "PE2 (not started)"),
        ((0, 1, 2), GMOV, "for PE3 (not started) to join it"),
        (range(4), store(), "PE0 waits in TSTORE at line 1 for S0 to be published."),
        (range(4), publish(OLD) + on([0, 1, 2], product()), "for PE3 (exited) to join it"),
        (range(4), publish(OLD) + on([0, 1, 2], publish(NEW) + store()), "PE3 (exited) to do its"),
        (range(4), on([0], publish(OLD, "1100", WHOLE)), "for PE1 (exited) to join it"),
        (range(4), on([0], publish(OLD, "1111", WHOLE)) + GMOV, "for PE1 (in GMOV at line"),
    ],
)
def test_a_deadlock_says_who_waits_for_what(turn, pes, lines, says):
    _, outcome = run(lines, turn, tuple(pes))
    assert outcome.kind == "deadlock"
    assert says in outcome.waits[0].message


def test_one_pe_alone_runs_local_bundles_whatever_their_mask():
    lines = (
        "TEXPANDS <Row=8, Col=8, U8, PE3>, a4, ->t<128B>",
        "TSTORE <Row=8, Col=8, U8, PE3>, t#1, [a3, a4]",
    )
    core, outcome = run(lines, 1, (0,))
    assert (outcome.kind, core.peek(OUTPUT, 1), core.used) == ("returned", 16, [0, 0, 0, 128])


@TURNS
def test_a_tile_of_other_pes_has_a_name_but_cannot_be_read(turn):
    lines = [
        "TEXPANDS <Row=8, Col=8, FP16, PE0_1_2>, a0, ->t<128B>",
        "TEXP <Row=8, Col=8, FP16>, t#1, ->t<128B>",
    ]
    fault = run(lines, turn)[1].fault
    assert (fault.rule.id, fault.pe, fault.tile, fault.made.line) == (
        "operand.not-on-pe",
        3,
        "t#1",
        1,
    )


@TURNS
def test_a_group_commits_together_or_not_at_all(turn):
    core = prepared()
    core.set_gprs({9: 1}, pe=2)
    lines = bundle("TSTORE FP16", "B.IOS S0, mask=1111", "B.IOR [a3, a4]")
    _, outcome = run([*publish(OLD), "C.BSTART.STD", "add a3, a7, ->a3", *lines], turn, core=core)
    assert (outcome.fault.rule.code.name, outcome.fault.pe) == ("DataAlignment", 2)
    assert stored(core, 1) == [[0]] * 4


def test_a_prefetch_minds_only_the_registers_of_its_own_pe():
    lines = bundle("TPREFETCH FP16", "B.IOR [a0, a4]", lb=(8, 8))
    assert prepared().attempt(lines, "all").rule.code.name == "DataAlignment"
    assert run(on([0, 2], lines), 1)[1].kind == "returned"
