"""Compiled code takes a header that it knows in one go, and nobody can tell."""

import numpy as np
import pytest

from ptosim.engine import loader
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.process import Launch
from ptosim.engine.state.options import Options, TileLifetime
from ptosim.engine.state.pages import PAGE_BYTES

ROUNDS, OUTPUT, ROW_BYTES = 8, 0x100000, 32

FILL = """
    C.BSTART.STD
    hl.liu {output}, ->a0
    addtpc %tpcrel_hi(columns), ->t
    addi t#1, %tpcrel_lo(columns), ->a2
    lhu.pcr [narrow], ->a3
    c.movi 1, ->a1
    C.BSTART.STD DIRECT, top
    C.BSTOP
narrow:
    C.B.DIMI 4, ->lb0
    .balign {page}
    .zero {gap}
top:
    BSTART.TEPL TEXPANDS, U32
columns:
    C.B.DIMI 8, ->lb0
    C.B.DIMI 8, ->lb2
binding:
    B.IOT mask=1111, last, ->t<128B>
    B.IOR [a1]
    BSTART.TLSU TSTORE, U32
    B.DIM a4, 4, ->lb0
    B.IOT t#1, mask=1111, last
    B.IOR [a0]
    C.BSTART.STD COND, onward
    setc.nei a1, 5
    C.BSTART.STD
    shi a3, [a2, 0]
onward:
    C.BSTART.STD COND, top
    addi a0, 32, ->a0
    addi a1, 1, ->a1
    setc.lti a1, {rounds} + 1
"""
"""Each round makes a row of its own number. The fifth then rewrites the header, for half a row."""


def machine_with(gap):
    text = FILL.format(output=OUTPUT, page=PAGE_BYTES, gap=gap, rounds=ROUNDS)
    machine = Machine(Options(tile_lifetime=TileLifetime.recycle), DEFAULT)
    machine.load(loader.load(text.encode(), "fill.s", DEFAULT), Launch(pes=(0,)))
    return machine


@pytest.mark.parametrize("gap", [0, PAGE_BYTES - 32, PAGE_BYTES - 30, PAGE_BYTES - 6])
def test_a_header_that_the_program_rewrites_is_read_anew(gap):
    machine = machine_with(gap)
    with forced(Tier.compiled):
        outcome = machine.resume(1000)
    assert (outcome.kind, outcome.compiled_bundles) == ("returned", 2 * ROUNDS)
    file = machine.state.tiles[0]
    made = [file.registers[register].valid.tolist() for register in reversed(file.ages[0])]
    assert made == [[[n] * (8 if n <= 5 else 4)] for n in range(1, ROUNDS + 1)]
    stored = np.frombuffer(machine.state.memory.read(OUTPUT, ROUNDS * ROW_BYTES), np.uint32)
    assert stored[::8].tolist() == list(range(1, ROUNDS + 1))


def test_a_run_ends_after_any_number_of_steps_where_python_would():
    for steps in range(40, 75):
        ends = []
        for tier in Tier.compiled, Tier.python:
            machine = machine_with(0)
            with forced(tier):
                assert machine.resume(steps).steps == steps
            ends.append((machine.state.scalars[0].words, machine.process.headers))
        assert ends[0] == ends[1]


def test_a_run_stops_within_a_header_that_the_run_before_took_whole():
    machine = machine_with(0)
    binding = machine.image.symbols["binding"].address
    with forced(Tier.compiled):
        machine.resume(55)
        outcome = machine.resume(1000, stop=binding)
    assert (outcome.kind, outcome.pes[0].pc) == ("stopped", binding)
    assert outcome.steps < 15
