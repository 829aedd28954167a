"""The scalar and control-flow cases, on the machine itself, which shows all that they record."""

from pathlib import Path

import pytest

from ptosim.engine.isa.commands import BlockKind, Transfer
from ptosim.engine.native.tiers import Tier, forced
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.state import scalars as slots
from ptosim.engine.state.options import Options
from tests.conformance.cases import load

MEMORY_BYTES = 4096
FILES = sorted(path.name.split(".")[0] for path in Path(__file__).with_name("scalar").iterdir())
WRITABLE = "THREAD_PTR", "GLOBAL_PTR", "CORE_STATE", "CORE_FEATURE_ENABLE"


def overlaid(memory, pieces):
    result = bytearray(memory)
    for address, text in pieces.items():
        result[int(address) : int(address) + len(text) // 2] = bytes.fromhex(text)
    return bytes(result)


def prepared(case):
    given, machine = case["given"], Machine(Options(memory_bytes=MEMORY_BYTES), DEFAULT)
    if "words" in case:
        code = {given["pc"]: b"".join(bytes.fromhex(w[2:])[::-1] for w in case["words"]).hex()}
    else:
        code = {case["code_address"]: case["code"]}
    machine.state.memory.write(0, overlaid(bytes(MEMORY_BYTES), given.get("memory", {}) | code))
    registers = machine.state.scalars[0]
    for number, value in given.get("gprs", {}).items():
        registers[int(number)] = value
    for name in given.keys() & {"pc", "t", "u", "flags", "rounding"}:
        setattr(registers, name, given[name])
    return machine


def run(machine, case):
    if "words" not in case:
        return machine.resume(case["step_limit"], case["stop"])
    outcome = machine.resume(len(case["words"]))
    # A fetch takes BSTART.CALL as two instructions, and the second only if the first opens.
    if case["op"] == "BSTART.CALL" and not outcome.fault and machine.state.scalars[0].in_block:
        return machine.resume(1)
    return outcome


def block_of(registers):
    if not registers.in_block:
        return None
    kind, transfer = BlockKind(registers[slots.KIND]), Transfer(registers[slots.TRANSFER])
    block = {"kind": kind.name, "transfer": transfer.name}
    block |= {"bpc": registers[slots.BPC], "target": registers[slots.TARGET]}
    return block | ({"taken": registers[slots.TAKEN]} if transfer is Transfer.COND else {})


def agree(found, wanted):
    assert list(found) == [a if b == "any" else b for a, b in zip(found, wanted, strict=True)]


def check(case):
    given, expect, machine = case["given"], case["expect"], prepared(case)
    before = machine.state.memory.read(0, MEMORY_BYTES)
    outcome = run(machine, case)
    fault, registers = outcome.fault, machine.state.scalars[0]

    assert (fault and fault.rule.code.name) == expect["fault"], fault and fault.message
    if fault:
        own = fault.pc if fault.tag is not None else registers.pc
        assert (own if fault.address is None else fault.address) == expect["fault_address"]
        assert fault.tag == expect.get("fault_cause")
    if "fault_word" in expect and case["op"] != "BSTART.CALL":
        assert outcome.steps == expect["fault_word"] + 1
    assert registers.pc == expect["pc"]
    gprs = given.get("gprs", {}) | expect["gprs"]
    agree(registers.gprs, [gprs.get(str(number), 0) for number in range(24)])
    for queue in "tu":
        agree(getattr(registers, queue), expect.get(queue, given.get(queue, [])))
    assert expect["flags"] in (None, registers.flags)
    assert machine.state.memory.read(0, MEMORY_BYTES) == overlaid(before, expect.get("memory", {}))
    assert registers[slots.RETURN] == expect.get("return_address", 0)

    status = given.get("rounding", 0) << 37 | registers.flags << 32
    system = dict.fromkeys(WRITABLE, 0) | {"CORE_STATE": status} | expect.get("system", {})
    assert {name: registers[getattr(slots, name)] for name in WRITABLE} == system
    block = expect.get("block")
    if block and block["transfer"] == "CALL":
        block = block | {"transfer": "DIRECT"}
    assert block_of(registers) == block
    if "trace" in expect:
        assert outcome.steps == len(expect["trace"])
    return outcome


def trace_of(case):
    """One step at a time, which also shows that a run may be cut anywhere."""
    machine, trace = prepared(case), []
    while len(trace) < case["step_limit"] and machine.state.scalars[0].pc != case["stop"]:
        trace.append(machine.state.scalars[0].pc)
        if machine.resume(1).fault:
            break
    return trace


def test_every_trace():
    for case in load("scalar/programs"):
        assert trace_of(case) == case["expect"]["trace"], case["id"]


@pytest.mark.parametrize("tier", [Tier.python, Tier.compiled])
@pytest.mark.parametrize("name", FILES)
def test_every_case(name, tier):
    failures, steps, compiled = {}, 0, 0
    with forced(tier):
        for case in load(f"scalar/{name}"):
            try:
                outcome = check(case)
                steps, compiled = steps + outcome.steps, compiled + outcome.compiled_steps
            except AssertionError as error:
                failures[case["id"]] = str(error)[:200]
    assert not failures, (len(failures), list(failures.items())[:12])
    # Faults and system instructions are Python's on either tier.
    assert compiled > steps / 2 if tier is Tier.compiled else not compiled
