"""Constants: the linter's are a run's, and it keeps those that it safely can."""

import random
import re

import pytest

from ptosim.engine.check import check_file
from ptosim.engine.check.folding import Folder
from ptosim.engine.check.knowledge import Scalars
from ptosim.engine.check.memory import Constants
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.registers import SP, WORD_MASK, signed
from ptosim.engine.isa.words import Word
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.scalar.op import Reach
from ptosim.engine.state.options import Options
from tests.asm.tools import read
from tests.check.tools import executable, lint
from tests.loader import elves

SELECTORS = range(1, 32)


def machine_with(words):
    machine = Machine(Options(), DEFAULT)
    registers = machine.state.scalars[0]
    registers.t = registers.u = [0] * 4
    for selector, word in words.items():
        registers[selector] = word
    return machine


def step(machine, folder, command):
    """Whether the run goes on. Whatever the linter then knows is so."""
    if machine.dispatch([command], lambda _: None):
        return False
    folder.run(command, 0, True)
    for selector, value in folder.known().numbers().items():
        assert value & WORD_MASK == machine.state.scalars[0][selector], command
    return True


def test_every_instruction_that_a_dispatch_runs():
    rng = random.Random(1)
    for entry in (each for each in DEFAULT.instructions.values() if each.straight):
        form = entry.form
        for share in 1, 1, 0.7:
            word = Word(form.match | rng.getrandbits(form.bits) & ~form.mask, form.bits)
            command = DEFAULT.encodings.decode(word)
            if not isinstance(command, ScalarInstruction) or command.mnemonic != form.mnemonic:
                continue
            words = {n: rng.choice([0, 8, rng.getrandbits(64)]) for n in SELECTORS}
            machine = machine_with(words)
            machine.state.scalars[0].rounding = rng.randrange(4)
            known = {n: signed(word) for n, word in words.items() if rng.random() < share}
            folder = Folder(DEFAULT, Constants([]), 0, Scalars(known))
            if step(machine, folder, command) and share == 1 and entry.reach <= Reach.registers:
                assert len(folder.known().numbers()) == len(SELECTORS), command


def stack_traffic(rng):
    r, s, p = (rng.choice(["a0", "a1", "a2"]) for _ in range(3))
    base, offset = rng.choice(["sp"] * 3 + ["a5"]), rng.choice([0, 8, 16, 64])
    return rng.choice(
        [f"addi zero, {rng.randrange(4096)}, ->{r}", f"ldi [{base}, {offset}], ->{r}"] * 3
        + [f"sdi {r}, [{base}, {offset}]"] * 3
        + [
            f"sbi {r}, [{base}, {offset + 1}]",
            f"lhi [{base}, {offset}], ->{r}",
            f"hl.sdip {r}, {s}, [{base}, {offset}]",
            f"hl.ldip [{base}, {offset}], ->{r}, {s}",
            f"hl.sdi.po {r}, [a5, 8], ->a5",
            f"hl.ldi.pr [a5, 8], ->{r}, a5",
            f"add a7, {s}, ->{r}",
            f"addi sp, {offset}, ->a5",
            f"sdi {r}, [a6, 0]",
            rng.choice([f"sd {r}, [sp, a4<<3]", f"swapd [a5], {r}, ->{p}", "xori a5, 8, ->a5"]),
        ]
    )


def test_what_passes_through_the_stack():
    """a6 points into the caller's frame, and a4 and a7 hold numbers that the linter lacks."""
    loads = 0
    for seed in range(40):
        rng = random.Random(seed)
        machine = machine_with({SP: 0x8000, 6: 1, 7: 0x9000, 8: 0x8000, 9: 77})
        folder = Folder(DEFAULT, Constants([]), 0, Scalars())
        text = "\n".join(["subi sp, 64, ->sp", *(stack_traffic(rng) for _ in range(30))])
        for command in read(text).commands:
            assert step(machine, folder, command)
            if command.mnemonic == "ldi":
                loads += dict(command.fields)["RegDst"] in folder.registers
    assert loads > 5


BY_A3 = "TLOAD <ValidCol=a3, ValidRow=8, Col=32, FP32>, [a0, a1], ->T<1KB>"
STORE = "TSTORE <Row=8, Col=32, FP32>, T#1, [a0, a1]"
SPILL = "subi sp, 16, ->sp; addi zero, 40, ->t; sdi t#1, [sp, 8]"
RELOAD = "ldi [sp, 8], ->a3"
TABLE = "1: addtpc %tpcrel_hi(table), ->t; addi t#1, %tpcrel_lo(1b), ->a4"
DATA = "table: .long 7, 40; .text"
FOLDS = {
    "a bit field": "addi zero, 0x285, ->t; bxu t#1, 4, 8, ->a3",
    "a choice": "addi zero, 40, ->t; c.movi 1, ->u; csel u#1, t#1, a7, ->a3",
    "a product and a sum": "c.movi 6, ->t; c.movi 4, ->u; madd t#1, t#1, u#1, ->a3",
    "a pair": "addi zero, 140, ->t; addi zero, 100, ->u; hl.div t#1, u#1, ->t, u; c.movr u#1, ->a3",
    "two addresses": "addtpc 0, ->t; addtpc 0, ->t; sub t#1, t#2, ->t; addi t#1, 36, ->a3",
    "a spill": f"{SPILL}; sdi a7, [sp, 0]; sdi a7, [a6, 0]; {STORE}; C.BSTART.STD; {RELOAD}",
    "a frame": "addi zero, 40, ->a3; FENTRY [a2 ~ a4], sp!, 32; C.BSTART.STD; c.movr a7, ->a3; "
    "FEXIT [a2 ~ a4], sp!, 32",
    "read-only data": f".section .rodata; {DATA}; {TABLE}; lwi [a4, 4], ->a3",
    "an argument": "addi zero, 40, ->a3; C.BSTART DIRECT, f; c.setret 1f; 1: C.BSTART.STD RET; f:",
    "a branch that is decided": "addi zero, 40, ->a3; C.BSTART COND, on; setc.nei a3, 0; "
    "C.BSTART.STD; c.movi 1, ->a3; on:",
}
LOSES = {
    "a store to any slot": f"{SPILL}; sd a7, [sp, a6<<3]; {RELOAD}",
    "a frame that has escaped": f"{SPILL}; sdi sp, [a6, 0]; sdi a7, [a5, 0]; {RELOAD}",
    "a tile that is stored there": f"{SPILL}; c.movr sp, ->a0; {STORE}; C.BSTART.STD; {RELOAD}",
    "the caller's stack": f"addi zero, 40, ->t; sdi t#1, [sp, 8]; sdi a7, [a6, 0]; {RELOAD}",
    "a call": f"{SPILL}; BSTART.STD CALL, elsewhere; C.BSTART.STD; {RELOAD}",
    "data that may change": f".data; {DATA}; {TABLE}; lwi [a4, 4], ->a3",
    "read-only data that is written": f".section .rodata; {DATA}; {TABLE}; swi a7, [a4, 4]; "
    "lwi [a4, 4], ->a3",
    "a symbol that is missing": f".section .rodata; table: .long 7, missing + 40; .text; {TABLE}; "
    "lwi [a4, 4], ->a3",
}


@pytest.mark.parametrize("name", FOLDS | LOSES)
def test_a3_is_known_or_not(name):
    report = lint("C.BSTART.STD", *(FOLDS | LOSES)[name].split("; "), BY_A3)
    assert not report.unreadable
    held = [re.findall("a3 holds (.*?)[.;]", each.message) for each in report.findings]
    assert held == [["40"]] * (name in FOLDS)


def test_each_pe_has_its_own_number():
    by_pe = "C.BSTART.STD", "ssrget 0x802, ->t", "addi t#1, 30, ->a3"
    (finding,) = lint(*by_pe, BY_A3).findings
    assert (finding.severity, finding.pes) == ("error", (3,))
    assert finding.message.startswith("TLOAD on PE3: ")
    spared = lint(*by_pe, "C.BSTART COND, past", "setc.gei a3, 33", BY_A3, "past:")
    assert (spared.findings, spared.legal) == ((), 1)
    loop = "again:", "C.BSTART COND, again", "setc.ne a6, a7"
    assert lint(*by_pe, *loop, BY_A3).illegal == 1


def test_an_elf_file_s_constants_and_departures():
    def errors(data):
        return check_file(data, "k", DEFAULT).illegal

    load = f"C.BSTART.STD\nlui 0x20, ->t\nlwi [t#1, 0], ->a3\n{BY_A3}"
    read_only, writable = (elves.Section(".x", b"\x28\0\0\0", each, 0x20000) for each in (2, 3))
    assert [errors(executable(load, each)) for each in (read_only, writable)] == [1, 0]
    # The early toolchain's code for .neg is the specification's for no modifier.
    text = f"C.BSTART.STD\naddi zero, 32, ->t\nc.movi 8, ->u\nadd t#1, u#1, ->a3\n{BY_A3}"
    assert [errors(executable(text, machine=each)) for each in (0xE9, 0x105)] == [1, 0]
