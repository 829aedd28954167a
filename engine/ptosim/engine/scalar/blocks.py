"""Blocks: how they open, and where control goes when they commit.

A block branches only when the next BSTART or a BSTOP is reached.
"""

from typing import NoReturn

from ptosim.engine.bundle.bundle import NOT_OPEN
from ptosim.engine.isa.commands import BlockKind, Transfer
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import RA, WORD_MASK
from ptosim.engine.native.entries import inline, interpreted
from ptosim.engine.scalar.cpu import Cpu, depart
from ptosim.engine.scalar.op import Op
from ptosim.engine.scalar.words import HIGHEST, LOWEST, wrap
from ptosim.engine.state.fault import Fault, FaultCode, Rule, Trap
from ptosim.engine.state.scalars import (
    AIM,
    BLOCK,
    BLOCKS,
    BODY,
    BPC,
    CALLING,
    CALLS,
    CONDITION_UNSET,
    DEPTH,
    HEADER,
    KEPT,
    KIND,
    LACKS,
    MOST_CALLS,
    NO_BLOCK,
    PC,
    RETURN,
    SYSTEM_BLOCK,
    T_VALUES,
    TAKEN,
    TARGET,
    TARGET_BLOCK,
    TRANSFER,
    U_VALUES,
)

EVEN_TARGET = Rule(
    "block.odd-target",
    "An instruction's address is even, and so is the target of a branch, jump or return.",
    "BeginBundleAt",
    FaultCode.InstructionPC,
)
HAS_TARGET = Rule(
    "block.no-target",
    "An IND or ICALL block that a departure let open gets its target from setc.tgt.",
    "RetiringBundleBPCNAvailable",
    FaultCode.BundleControl,
)
POST_COMMIT = Rule(
    "catr.trap",
    "B.CATR's `trap` asks for a trap once the bundle has committed. Its results stand.",
    "StopBundleAt",
    FaultCode.BundlePostCommit,
)

# AIM: the target is settled, is the return address, or is still to come. A SYS block has
# none, and there it says that a barrier has been opened for this PE.
AIMED, RETURNING, UNAIMED, RELEASED = range(4)

_QUEUES = T_VALUES | U_VALUES
_RA = Departure.ra.bit
_FALL, _COND, _RET = Transfer.FALL.value, Transfer.COND.value, Transfer.RET.value
_SYS = BlockKind.SYS.value


def opening(kind: BlockKind, transfer: Transfer) -> int:
    """The `mode` of a BSTART: its kind and transfer, and the conditions that its block lacks."""
    lacks = BODY | (0 if kind is BlockKind.SYS else SYSTEM_BLOCK)
    lacks |= 0 if transfer is Transfer.COND else CONDITION_UNSET
    lacks |= 0 if kind in (BlockKind.STD, BlockKind.FP) else TARGET_BLOCK
    return lacks | kind.value << 4 | transfer.value


@inline
def start(cpu: Cpu, pc: int, offset: int, op: Op) -> int:
    """A BSTART whose target is at an offset, as that of a block which falls through is."""
    return _open(cpu, op, pc + offset, AIMED)


def start_returning(cpu: Cpu, address: int, _: int, op: Op) -> int:
    return _open(cpu, op, even(address), RETURNING)


def start_indirect(cpu: Cpu, target: int, _: int, op: Op) -> int:
    if cpu.r[LACKS] & TARGET_BLOCK:
        return _open(cpu, op, 0, UNAIMED)
    return _open(cpu, op, even(target), AIMED)


def start_unaimed(cpu: Cpu, _: int, __: int, op: Op) -> int:
    return _open(cpu, op, 0, UNAIMED)


def start_calling(cpu: Cpu, target: int, offset: int, op: Op) -> int:
    """BSTART.ICALL, which also sets the return address."""
    pc = cpu.r[PC]
    following = start_indirect(cpu, target, 0, op)
    if not cpu.r[LACKS] & BLOCK:
        set_return(cpu, pc, offset, op)
    return following


def start_header(cpu: Cpu, pc: int, offset: int, op: Op) -> int:
    """A BSTART that is itself part of a header: a tile bundle's, or B.HINT TRACE."""
    following = start(cpu, pc, offset, op)
    if not cpu.r[LACKS] & BLOCK:
        cpu.core.begin(cpu.pe, op)
    return following


def stop(cpu: Cpu, pc: int, length: int, _: Op) -> int:
    if cpu.r[LACKS] & BLOCK:
        refuse_stop()
    return commit(cpu, wrap(pc + length))


def set_return(cpu: Cpu, pc: int, offset: int, _: Op) -> int:
    r = cpu.r
    r[RA] = r[RETURN] = wrap(pc + offset)
    r[CALLING] = 1
    return 0


@inline
def _open(cpu: Cpu, op: Op, target: int, aim: int) -> int:
    """Commit the block before. The new one opens only if that leads here."""
    r = cpu.r
    pc = r[PC]
    if r[TAKEN] or r[HEADER]:  # or else it is simply replaced
        following = commit(cpu, pc)
        if following != pc:
            return following
    if not LOWEST <= target <= HIGHEST:
        target = wrap(target)
    mode = op.mode
    r[KIND] = kind = mode >> 4 & 15
    r[TRANSFER] = transfer = mode & 15
    r[LACKS] = r[LACKS] & _QUEUES | mode & ~_QUEUES
    r[BPC] = pc
    r[TARGET] = 0 if kind == _SYS else target
    r[TAKEN] = transfer != _FALL and transfer != _COND
    r[AIM] = aim
    r[CALLING] = 0
    r[BLOCKS] += 1
    return pc + op.length


@inline
def commit(cpu: Cpu, following: int) -> int:
    """Close the open block, and give the address at which to go on."""
    r = cpu.r
    if r[TAKEN]:
        following = _aimed(cpu) if r[AIM] else r[TARGET]
        if following & 1:
            refuse_odd(following)
    if r[HEADER]:
        commit_header(cpu, following)
    _close(cpu, following)
    return following


def _close(cpu: Cpu, following: int) -> None:
    r = cpu.r
    if r[TAKEN] and (r[CALLING] or r[TRANSFER] >= _RET):
        follow_calls(cpu, r[BPC], following)
    r[LACKS] = r[LACKS] & _QUEUES | NO_BLOCK
    r[TAKEN] = r[CALLING] = 0


def _aimed(cpu: Cpu) -> int:
    if cpu.r[AIM] == UNAIMED:
        _refuse_unaimed()
    target: int = cpu.r[TARGET]
    return return_address(cpu) if target == cpu.r[RETURN] else target


def return_address(cpu: Cpu) -> int:
    r = cpu.r
    if r[RA] == r[RETURN] or not cpu.allowed & _RA:
        return r[RETURN]
    depart(cpu, _RA)
    return r[RA]


def follow_calls(cpu: Cpu, origin: int, target: int) -> None:
    """Keep the chain of calls. A return may skip some, as longjmp does."""
    r = cpu.r
    if r[CALLING]:
        slot = CALLS + 2 * (r[DEPTH] % MOST_CALLS)
        r[slot] = origin
        r[slot + 1] = r[RETURN]
        r[DEPTH] += 1
        r[KEPT] = min(r[KEPT] + 1, MOST_CALLS)
        r[CALLING] = 0
        return
    for count in range(1, min(r[KEPT], MOST_CALLS) + 1):
        if r[CALLS + 2 * ((r[DEPTH] - count) % MOST_CALLS) + 1] == target:
            r[DEPTH] -= count
            r[KEPT] -= count
            return


def even(address: int) -> int:
    if address & 1:
        refuse_odd(address)
    return address


def extend_header(cpu: Cpu, value: int, _: int, op: Op) -> int:
    cpu.core.extend(cpu.pe, op, value & WORD_MASK)
    return 0


def commit_header(cpu: Cpu, following: int) -> None:
    if cpu.core.commit(cpu.pe):
        _close(cpu, following)
        cpu.r[PC], block = following, cpu.r[BPC] & WORD_MASK
        raise Trap(Fault(POST_COMMIT, address=following & WORD_MASK, pc=block, block=block))


@interpreted
def refuse_odd(address: int) -> NoReturn:
    EVEN_TARGET.fail(None, "an even address", "an odd one", address=address & WORD_MASK)


@interpreted
def refuse_stop() -> NoReturn:
    NOT_OPEN.fail("BSTOP", "a BSTART first", "no open bundle")


@interpreted
def _refuse_unaimed() -> NoReturn:
    HAS_TARGET.fail(None, "a setc.tgt", "none")


MEANINGS = (
    *(start, start_returning, start_indirect, start_unaimed, start_calling, start_header),
    *(stop, extend_header),
)
"""Those of the commands, which have no entry to list them."""
