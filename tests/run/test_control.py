"""PEs that take turns, calls, departures, and what compiled code does that no case records."""

import struct

import pytest

from tests.run.running import Run, address

PE = "C.BSTART.SYS\nssrget 0x26, ->s0\nC.BSTART.STD\n"
COUNTING = f"""
{PE}{address("total", "a0")}
    addi zero, 50, ->a1
again:
    C.BSTART COND, again
    lr.d [a0], ->t
    add t#1, s0, ->t
    sc.d t#1, [a0], ->t
    setc.ne t#1, zero
    C.BSTART COND, again
    subi a1, 1, ->a1
    setc.ne a1, zero
    C.BSTART.STD
    c.movi 1, ->t
    addi a0, 64, ->a2
    sd.add [a2], t#1
spin:
    C.BSTART COND, spin
    ldi [a2, 0], ->t
    setc.nei t#1, 4
    C.BSTART.STD
    ldi [a0, 0], ->a3
.data
.p2align 6
total: .zero 128
"""


@pytest.mark.parametrize("turn", [1, 7, 10_000])
def test_pes_count_atomically_and_meet_by_spinning_whatever_a_turn_is(tier, turn):
    run = Run(COUNTING, pes=4, turn=turn)
    assert run.go().kind == "returned"
    assert [run.gpr("a3", pe) for pe in range(4)] == [50 * (0 + 1 + 2 + 3)] * 4


def test_short_runs_do_what_one_long_one_does(tier):
    whole, cut = Run(COUNTING, pes=4, turn=7), Run(COUNTING, pes=4, turn=7)
    outcome = whole.go()
    while (piece := cut.go(37)).kind == "limit":
        assert (piece.limit, piece.steps) == ("max_steps", 37)
        cut.machine = cut.machine.fork()
    assert piece.pes == outcome.pes


def test_each_pe_halts_at_the_stop_and_goes_on_from_there(tier):
    run = Run(COUNTING, pes=4)
    stopped = run.go(stop=run.address("spin"))
    assert {(each.state, each.pc) for each in stopped.pes} == {("stopped", run.address("spin"))}
    assert (stopped.kind, run.go().kind) == ("stopped", "returned")


def test_a_pause_ends_an_endless_loop(tier):
    outcome = Run("spin: j spin", pes=4).go(1 << 60, pause=lambda steps: steps > 5000)
    assert (outcome.kind, outcome.limit) == ("limit", "pause")


def test_a_tile_store_ends_a_reservation_and_changes_code_that_has_run(tier):
    def store(source, destination):
        return f"""
            C.BSTART.STD
            {address(source, "a4")}{address(destination, "a5")}
            TLOAD <U8, LB0=2>, [a4], ->t<128B>
            TSTORE <U8, LB0=2>, t#1, [a5]
            C.BSTART.STD
        """

    run = Run(f"""
        {address("line", "a0")}
    again:
        C.BSTART.STD
    patched:
        c.movi 1, ->a1
        add s1, a1, ->s1
        lr.d [a0], ->t
        {store("patch", "patched")}{store("patch", "near")}
        C.BSTART COND, again
        sc.d zero, [a0], ->s2
        setc.eqi s1, 1
        C.BSTART.STD RET
    patch:
        c.movi 9, ->a1
    .data
    .p2align 6
    line: .zero 62
    near: .zero 2
    """)
    assert (run.go().kind, run.gpr("s1"), run.gpr("s2")) == ("returned", 1 + 9, 1)


CALLS = """
_start:
    FENTRY [ra ~ s0], sp!, 16
first:
    C.BSTART DIRECT, descend
    c.setret back, ->ra
back:
    FRET.STK [ra ~ s0], sp!, 16
descend:
    FENTRY [ra ~ s0], sp!, 16
    C.BSTART COND, bottom
    subi a0, 1, ->a0
    setc.eq a0, zero
deeper:
    C.BSTART DIRECT, descend
    c.setret unwind, ->ra
unwind:
    FRET.STK [ra ~ s0], sp!, 16
bottom:
    C.BSTART.STD
    ldi [a1, 0], ->a2
    FRET.STK [ra ~ s0], sp!, 16
"""


@pytest.mark.parametrize(
    ("depth", "chain"), [(3, ["deeper"] * 2 + ["first"]), (99, ["deeper"] * 64)]
)
def test_a_fault_has_the_chain_of_calls_that_led_to_it(tier, depth, chain):
    run = Run(CALLS, gprs={2: depth, 3: 4})
    fault = run.go().fault
    assert (fault.rule.id, fault.block) == ("scalar.alignment", run.address("bottom"))
    assert fault.calls == tuple(map(run.address, chain))


def test_a_frame_command_commits_the_call_before_it(tier):
    run = Run(CALLS, gprs={2: 99})
    sp = run.gpr("sp")
    assert (run.go().kind, run.gpr("a0"), run.gpr("sp")) == ("returned", 0, sp)
    assert not run.machine.state.scalars[0].calls


def test_a_frame_command_commits_a_bundle_before_it_restores_the_registers(tier):
    run = Run(f"""
        FENTRY [s0 ~ s1], sp!, 16
        {address("source", "s0")}{address("result", "s1")}
        TLOAD <U32, LB0=2>, [s0], ->t<128B>
        BSTART.TSTORE U32
        C.B.DIMI 2, ->lb0
        B.IOT t#1, mask=1111, last
        B.IOR [s1]
        FRET.RA [s0 ~ s1], sp!, 16
    .data
    source: .word 3, 4
    result: .zero 8
    """)
    assert (run.go().kind, struct.unpack("<2I", run.read("result", 8))) == ("returned", (3, 4))


AWAY = (
    f"{address('away', 'a1')}C.BSTOP\n{{}}\nc.setc.tgt a1\nC.BSTOP\n.half 0\naway: c.movi 7, ->a0"
)
DEPARTURES = {
    "placement": ("C.BSTART.STD\nssrget 0x23, ->t\naddi t#1, 6, ->a0", "block.system"),
    "peid": ("C.BSTART.SYS\nssrget 0x802, ->t\naddi t#1, 7, ->a0", "system.register"),
    "icall": ("C.BSTART.STD\n" + AWAY.format(".half 0x3000"), "command.encoding"),
    "indirect": ("C.BSTART.STD\n" + AWAY.format("C.BSTART.STD IND"), "block.indirect"),
    "mset": ("addi zero, 64, ->a1\nMSET [a2, a2, a1]\nc.movi 7, ->a0", None),
}


@pytest.mark.parametrize("name", DEPARTURES)
def test_a_departure_turns_its_fault_into_a_run_and_a_warning(tier, name):
    text, rule = DEPARTURES[name]
    others = " ".join(each for each in DEPARTURES if each != name)
    strict = Run(text, allow=others).go()
    assert (strict.fault and strict.fault.rule.id, strict.warnings) == (rule, ())
    for allow in name, "toolchain":
        run = Run(text, allow=allow)
        (warning,) = run.go().warnings
        assert (warning.id, warning.count, run.gpr("a0")) == (f"departure.{name}", 1, 7)


@pytest.mark.parametrize(
    ("word", "allow", "result"),
    [
        (".word 0x00410105", "", 0x1122),  # add a0, a2.sw, ->a0
        (".word 0x00410105", "modifiers", 0x1_0000_1122),
        ("hl.bfi a0, a2, 0, 2, ->a0", "", 0x1122 & ~7),
        ("hl.bfi a0, a3, 0, 2, ->a0", "bfi", 0xFF_1122),  # one byte, at byte 2
    ],
)
def test_a_departure_that_changes_a_meaning_counts_each_use(tier, word, allow, result):
    text = (
        f"again: C.BSTART COND, again\nc.movr a1, ->a0\n{word}\nsubi a4, 1, ->a4\nsetc.ne a4, zero"
    )
    run = Run(text, allow=allow, pes=2, turn=3, gprs={3: 0x1122, 4: 1 << 32, 5: 0xFFF, 6: 20})
    warnings = [(each.id, each.line, each.pe, each.count) for each in run.go().warnings]
    assert run.gpr("a0") == result
    assert warnings == ([(f"departure.{allow}", 3, 0, 40)] if allow else [])


@pytest.mark.parametrize("way", ["C.BSTART.STD RET\nC.BSTOP", "FRET.RA [s0 ~ s0], sp!, 8"])
def test_a_return_follows_ra_unless_the_run_is_strict(tier, way):
    text = f"{address('away', 'ra')}{way}\naway: c.movi 7, ->a0"
    run, strict = Run(text), Run(text, strict=True)
    assert [each.id for each in run.go().warnings] == ["departure.ra"]
    assert (strict.go().kind, strict.gpr("a0"), run.gpr("a0")) == ("returned", 0, 7)


def test_code_runs_across_a_page_and_across_the_middle_of_the_address_space(tier):
    run = Run("c.movi 1, ->a0")
    memory, registers = run.machine.state.memory, run.machine.state.scalars[0]
    for edge in 1 << 20, 1 << 63, 1 << 64:
        memory.write(edge - 6, struct.pack("<3I", *[0x00110115] * 3))  # addi a0, 1, ->a0
        before, registers.pc = run.gpr("a0"), edge - 6
        outcome = run.go(3)
        if edge < 1 << 64:
            assert (run.gpr("a0") - before, registers.pc) == (3, edge + 6)
    assert (outcome.fault.rule.id, run.gpr("a0") - before) == ("fetch.out-of-range", 1)
