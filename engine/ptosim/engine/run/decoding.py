"""Any command as an Op, under one revision and one set of departures."""

from functools import lru_cache, partial

from attrs import evolve

from ptosim.engine.isa.commands import (
    BlockKind,
    BlockStart,
    Command,
    Illegal,
    Latching,
    ScalarInstruction,
    Start,
    Stop,
    TraceHint,
    Transfer,
)
from ptosim.engine.isa.departures import Departure
from ptosim.engine.revisions.departures import as_meant, departure_of, excuse_for
from ptosim.engine.revisions.fetching import ENCODING
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.scalar import blocks, placement
from ptosim.engine.scalar.cpu import Cpu
from ptosim.engine.scalar.op import NEXT_PC, Op
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.scalars import NO_REQUEST, PC, RETURN, TARGET, TARGET_BLOCK


def encoding_fault(word: Illegal) -> Fault:
    excuse = excuse_for(word)
    reason = f"{word.reason}; the departure `{excuse}` allows it" if excuse else word.reason
    return Fault(ENCODING, f"{word.word:#0{2 + word.bits // 4}x}", None, reason)


def refusing(fault: Fault, command: Command, length: int, needs: int = 0) -> Op:
    return Op(partial(_refuse, fault), command, length, needs=needs)


def _refuse(fault: Fault, cpu: Cpu, left: int, right: int, op: Op) -> int:
    raise Trap(fault)


@lru_cache(maxsize=1 << 15)
def op_of(revision: Revision, allowed: frozenset[Departure], word: Command, length: int) -> Op:
    command = as_meant(word, revision, allowed)
    op = _wired(revision, command, length)
    departure = departure_of(word, revision) if command != word else None
    bit = departure.bit if departure else 0
    return evolve(op, excused=placement.excused(op, allowed), departure=bit)


def _wired(revision: Revision, command: Command, length: int) -> Op:
    match command:
        case ScalarInstruction():
            return revision.instructions[command.mnemonic].op(command)
        case BlockStart():
            return _block_start(command)
        case Start():
            try:
                revision.select(command)
            except Trap as trap:
                return refusing(trap.fault, command, length)
            return _header_start(command, BlockKind[command.family.name])
        case TraceHint():
            return evolve(_header_start(command, BlockKind.STD), needs=NO_REQUEST)
        case Stop():
            return Op(blocks.stop, command, length, left=PC, immediate=length, destination=NEXT_PC)
        case Illegal():
            # Where an instruction stands is checked before its reserved fields.
            entry = revision.instructions.get(command.mnemonic or "")
            return refusing(encoding_fault(command), command, length, entry.needs if entry else 0)
    register = command.register if isinstance(command, Latching) else 0
    return Op(blocks.extend_header, command, length, needs=NO_REQUEST, left=register)


def _header_start(command: Start | TraceHint, kind: BlockKind) -> Op:
    mode = blocks.opening(kind, Transfer.FALL)
    return Op(blocks.start_header, command, 4, left=PC, immediate=4, mode=mode, destination=NEXT_PC)


def _block_start(start: BlockStart) -> Op:
    mode, length = blocks.opening(BlockKind[start.kind or "STD"], start.transfer), start.bits // 8
    op = partial(Op, command=start, length=length, mode=mode, destination=NEXT_PC)
    match start.transfer:
        case Transfer.RET:
            return op(blocks.start_returning, left=RETURN)
        case Transfer.IND:
            return op(blocks.start_indirect, left=TARGET, needs=TARGET_BLOCK)
        case Transfer.ICALL if length == 2:
            return op(blocks.start_unaimed)
        case Transfer.ICALL:
            offset = 2 + 2 * start.return_offset
            return op(blocks.start_calling, left=TARGET, immediate=offset, needs=TARGET_BLOCK)
        case Transfer.FALL:
            return op(blocks.start, left=PC, immediate=length)
    # BSTART.CALL never comes here whole: it is fetched as C.BSTART DIRECT and c.setret.
    return op(blocks.start, left=PC, immediate=2 * start.offset)
