"""Scalar instructions, run from text."""

import numpy as np
import pytest

from ptosim.engine.isa.registers import GPR_NAMES
from tests.asm.tools import read
from tests.engine.driver import Driver

A0, A1, A2 = map(GPR_NAMES.index, ("a0", "a1", "a2"))


def run(driver, text, agent=0):
    return driver.dispatch(read(text.replace("|", "\n")).commands, agent)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("addi a0, 4095, ->a2", 0x1063),
        ("add a0, a1, ->a2", 0x1_8000_0065),
        ("add a0, a1.sw<<2, ->a2", 0xFFFF_FFFE_0000_0068),
        ("add a0, a1.uw<<31, ->a2", 0x4000_0000_8000_0064),
        ("add zero, a0.neg<<1, ->a2", 2**64 - 200),
        ("lui 4, ->a2", 0x4000),
        ("lui -1, ->a2", 0xFFFF_FFFF_FFFF_F000),
        ("slli a1, 63, ->a2", 1 << 63),
        ("c.movi -16, ->a2", 2**64 - 16),
        ("c.movr a0, ->zero|c.movr zero, ->a2", 0),
        ("c.movi 3, ->t|c.slli t#1, 4, ->t|add t#1, t#2, ->a2", 51),
        ("c.movi 1, ->u|c.movi 2, ->u|c.movi 7, ->t|add u#2, u#1<<4, ->a2", 33),
        ("".join(f"c.movi {n}, ->t|" for n in range(1, 6)) + "c.movr t#4, ->a2", 2),
        ("c.movi 9, ->a2|.half 0xc056", 9),  # c.movi 1 to selector 24, which discards
    ],
)  # fmt: skip
def test_results(text, result):
    driver = Driver()
    driver.set_gprs({A0: 100, A1: 0x1_8000_0001})
    assert run(driver, f"C.BSTART.STD|{text}") is None
    assert driver.machine.state.scalars[0].gprs[A2] == result


def test_a_temporary_must_have_been_pushed():
    fault = run(Driver(), "C.BSTART.STD|c.movi 1, ->t|c.movr t#2, ->a0")
    assert (fault.rule.code.name, fault.operand, fault.command) == ("IllegalInstruction", "t#2", 2)


@pytest.mark.parametrize(("agent", "results"), [(1, [0, 2, 0, 0]), ("all", [1, 2, 3, 4])])
def test_each_pe_that_runs_uses_its_own_registers(agent, results):
    driver = Driver()
    for pe in range(4):
        driver.set_gprs({A0: pe}, pe)
    assert run(driver, "addi a0, 1, ->a1", agent) is None
    assert [scalars.gprs[A1] for scalars in driver.machine.state.scalars] == results


def test_a_scalar_block_feeds_the_bundle_after_it():
    driver = Driver()
    driver.tile("U32", np.array([[0x11223344]], np.uint32), "CUBE_M32")
    text = "C.BSTART.STD|addi zero, 513, ->a0|TUNPACK <U32>, T#1, a0, ->U<128B>|C.BSTART.STD"
    assert run(driver, text) is None
    assert driver.read(driver.steps[0].destinations[0]).tolist() == [[0x2233]]
