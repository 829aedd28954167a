"""SYNC.CORE, at which the four PEs wait for each other."""

from collections.abc import Collection

from ptosim.engine.isa.commands import BlockKind
from ptosim.engine.isa.registers import PES, WORD_MASK
from ptosim.engine.native.entries import interpreted
from ptosim.engine.scalar.blocks import RELEASED
from ptosim.engine.scalar.cpu import Cpu
from ptosim.engine.scalar.entry import SCALAR, define
from ptosim.engine.scalar.op import Op, Reach
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.scalars import AIM, BPC, KIND, PC, RESERVATION, SYSTEM_BLOCK
from ptosim.engine.state.state import State

ENVELOPE = Rule(
    "system.sync-block",
    "sync.core stands alone between a BSTART.SYS and a BSTOP, both of 32 bits.",
    "PreflightSyncCoreEnvelope",
    FaultCode.BundleControl,
)

_START, _SYNC, _STOP = 0x1081, 0x0330_A02B, 0x1
_SYS = BlockKind.SYS.value


def _word(state: State, address: int) -> int:
    return int.from_bytes(state.memory.read(address & WORD_MASK, 4), "little")


def parked(state: State, running: Collection[int]) -> dict[int, int]:
    """The PEs that wait at a barrier, each with its address."""
    return {pe: state.scalars[pe].pc for pe in running if _is_parked(state, pe)}


def _is_parked(state: State, pe: int) -> bool:
    registers = state.scalars[pe]
    r = registers.words
    return (
        r[KIND] == _SYS
        and registers.in_block
        and r[PC] == r[BPC] + 4
        and r[AIM] != RELEASED
        and _word(state, r[PC]) == _SYNC
    )


@interpreted
def _synchronise(cpu: Cpu, _: int, __: int, op: Op) -> int:
    """The last PE to come releases them all, and each then takes its own step."""
    state, r, pc = cpu.bus.state, cpu.r, cpu.r[PC]
    first = r[BPC] == pc - 4 and _word(state, pc - 4) == _START
    ENVELOPE.require(first, "sync.core", "BSTART.SYS just before it")
    ENVELOPE.require(_word(state, pc + 4) == _STOP, "sync.core", "BSTOP just after it")
    if r[AIM] != RELEASED:
        cpu.core.gather(cpu.pe)
        for pe in PES:
            state.scalars[pe].words[AIM], state.scalars[pe].words[RESERVATION] = RELEASED, 0
        cpu.bus.tell(cpu.pe, "signal", pc & WORD_MASK, 4)
    return 0


SYNC_CORE = define(
    "sync.core", _SYNC, _synchronise, reach=Reach.program, needs=SCALAR | SYSTEM_BLOCK
)
