"""Where an instruction may stand, and which temporaries it may read."""

from typing import NoReturn

from ptosim.engine.isa.commands import BlockKind, BlockStart, Transfer
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import QUEUE_DEPTH, SOURCE_NAMES, T1, U1
from ptosim.engine.native.entries import interpreted, rare
from ptosim.engine.scalar.cpu import Cpu, depart
from ptosim.engine.scalar.op import Op
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.scalars import (
    BLOCK,
    CONDITION_UNSET,
    KIND,
    LACKS,
    NO_REQUEST,
    SYSTEM_BLOCK,
    TARGET_BLOCK,
    TARGET_UNSET,
    TRANSFER,
    ScalarRegisters,
    temporary,
)


def _placement(name: str, sentence: str, specification: str = "ScalarOperationApplicable") -> Rule:
    return Rule(name, sentence, specification, FaultCode.BundleControl)


AFTER_REQUEST = _placement("block.after-request", "Only a BSTART or a BSTOP follows an acrc.")
IN_BLOCK = _placement("block.needed", "lsrget stands in a block, whose state it reads.")
SYSTEM = _placement("block.system", "A system instruction stands in a SYS block.")
CONDITION = _placement("block.condition", "A setc stands in a COND block, which has only one.")
TARGET = _placement(
    "block.target", "setc.tgt stands in a STD or FP block, which has only one c.setc.tgt."
)
INDIRECT = _placement(
    "block.indirect",
    "An IND or ICALL block starts from the target of the STD or FP block that is open before it.",
    "RetiringBundleBPCNAvailable",
)
TEMPORARY = Rule(
    "scalar.temporary",
    "A scalar instruction reads only temporaries that earlier ones have pushed.",
    "ScalarSourceSelectorLegal",
    FaultCode.IllegalInstruction,
)

PLACEMENT = Departure.placement.bit
_INDIRECT = Departure.indirect.bit


def excused(op: Op, allowed: frozenset[Departure]) -> int:
    """The conditions that these departures waive for an instruction."""
    if isinstance(op.command, BlockStart):
        return TARGET_BLOCK if Departure.indirect in allowed else 0
    return SYSTEM_BLOCK | NO_REQUEST if Departure.placement in allowed else 0


@rare
def admit(cpu: Cpu, op: Op) -> None:
    """Refuse an instruction that lacks what it needs, unless a departure waives that."""
    lacking = op.needs & cpu.r[LACKS]
    if lacking & ~op.excused:
        _refuse(cpu, op, lacking & ~op.excused)
    depart(cpu, _INDIRECT if lacking & TARGET_BLOCK else PLACEMENT)


@interpreted
def _refuse(cpu: Cpu, op: Op, lacking: int) -> NoReturn:
    registers = cpu.bus.state.scalars[cpu.pe]
    found = describe_block(registers)
    if lacking & NO_REQUEST:
        AFTER_REQUEST.fail()
    if lacking & BLOCK:
        IN_BLOCK.fail(None, "an open block", found)
    if lacking & SYSTEM_BLOCK:
        SYSTEM.fail(None, "a SYS block, or the departure `placement`", found)
    if lacking & CONDITION_UNSET:
        second = registers.in_block and registers[TRANSFER] == Transfer.COND.value
        CONDITION.fail(None, "a COND block's first", "its second" if second else found)
    if lacking & TARGET_BLOCK and isinstance(op.command, BlockStart):
        INDIRECT.fail(None, "such a block, or the departure `indirect`", found)
    if lacking & TARGET_BLOCK:
        TARGET.fail(None, "a STD or FP block", found)
    if lacking & TARGET_UNSET:
        TARGET.fail(None, "one c.setc.tgt", "a second")
    selector = next(n for n in range(T1, len(SOURCE_NAMES)) if lacking & temporary(n))
    age, held = (selector - T1) % QUEUE_DEPTH, registers.t if selector < U1 else registers.u
    TEMPORARY.fail(SOURCE_NAMES[selector], f"at least {age + 1} pushed", len(held))


def describe_block(registers: ScalarRegisters) -> str:
    if not registers.in_block:
        return "no open block"
    return f"a block of {BlockKind(registers[KIND])} {Transfer(registers[TRANSFER])}"
