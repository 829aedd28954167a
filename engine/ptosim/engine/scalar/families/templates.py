"""The block commands that work on a range: stack frames, MCOPY and MSET.

Each is a block of its own, as the specification's prose has it, so it first commits a block that
has work left to do. An Op's `mode` is a frame's first register and, above five bits, its count.
"""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

from ptosim.engine.isa.commands import BlockKind
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import GPR_NAMES, RA, SP, WORD_MASK
from ptosim.engine.native.entries import interpreted
from ptosim.engine.scalar import blocks
from ptosim.engine.scalar.cpu import Cpu, depart, read, write
from ptosim.engine.scalar.entry import Fields, ScalarForm, ScalarTrait, bits, define
from ptosim.engine.scalar.op import NEXT_PC, Meaning, Op, Reach
from ptosim.engine.scalar.words import wrap
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.scalars import (
    BLOCKS,
    CALLING,
    HEADER,
    KIND,
    NO_REQUEST,
    PC,
    RETURN,
    TAKEN,
)

FRAME_SIZE = Rule(
    "frame.size",
    "A frame has eight bytes for each register that it saves.",
    "FrameTemplateOperandsLegal",
    FaultCode.IllegalInstruction,
)
RANGES = Rule(
    "template.range",
    "The ranges of MCOPY and MSET do not wrap past the last address, and MCOPY's do not overlap.",
    "StartMemoryCopyTemplate",
    FaultCode.IllegalInstruction,
)

_SAVED = range(2, len(GPR_NAMES))
_FIRST_SAVED, _SAVED_COUNT = _SAVED.start, len(_SAVED)
_FIRST_TILE_KIND = BlockKind.TEPL.value
_OLD_MSET_LIMIT = 63


def _own_block(work: Callable[[Cpu, Op], int]) -> Meaning:
    def meaning(cpu: Cpu, pc: int, _: int, op: Op) -> int:
        r = cpu.r
        pending = r[TAKEN] or (r[HEADER] and r[KIND] >= _FIRST_TILE_KIND)
        following = blocks.commit(cpu, pc) if pending else pc
        if following != pc:
            return following
        following = work(cpu, op)
        r[BLOCKS] += 1
        return following

    return meaning


def _count(op: Op) -> int:
    count = op.mode >> 5
    if op.immediate < 8 * count:
        _refuse_size(count, op.immediate)
    return count


@interpreted
def _refuse_size(count: int, size: int) -> NoReturn:
    FRAME_SIZE.fail("uimm", f"at least {8 * count} bytes for {count} registers", size)


def _register(op: Op, ordinal: int) -> int:
    return _FIRST_SAVED + ((op.mode & 31) + ordinal - _FIRST_SAVED) % _SAVED_COUNT


def saved_registers(op: Op) -> list[int]:
    """From the top of the frame down."""
    return [_register(op, ordinal) for ordinal in range(op.mode >> 5)]


def _enter(cpu: Cpu, op: Op) -> int:
    r, count = cpu.r, _count(op)
    top = move_stack(cpu, op, r[SP], r[SP] - op.immediate)
    for ordinal in range(count):
        write(cpu, top - 8 * (ordinal + 1), 8, r[_register(op, ordinal)])
    return r[PC] + op.length


def _restore(cpu: Cpu, op: Op, returning: bool) -> None:
    r, count = cpu.r, _count(op)
    top = move_stack(cpu, op, r[SP] + op.immediate, r[SP] + op.immediate)
    for ordinal in range(count):
        value, register = read(cpu, top - 8 * (ordinal + 1), 8), _register(op, ordinal)
        if register == RA:
            r[RETURN] = blocks.even(value) if returning else value
        r[register] = value


def move_stack(cpu: Cpu, op: Op, top: int, sp: int) -> int:
    """A frame command moves sp before it touches a slot, so one that faults has moved it."""
    cpu.r[SP] = wrap(sp)
    return top


def _exit(cpu: Cpu, op: Op) -> int:
    _restore(cpu, op, False)
    return cpu.r[PC] + op.length


def _return_to_ra(cpu: Cpu, op: Op) -> int:
    _count(op)
    target = blocks.even(blocks.return_address(cpu))
    _restore(cpu, op, False)
    return _returned(cpu, target)


def _return_from_stack(cpu: Cpu, op: Op) -> int:
    _restore(cpu, op, True)
    return _returned(cpu, cpu.r[RETURN])


def _returned(cpu: Cpu, target: int) -> int:
    cpu.r[CALLING] = 0
    blocks.follow_calls(cpu, cpu.r[PC], target)
    return target


def _range(name: str, start: int, length: int) -> range:
    span = range(start, start + length)
    RANGES.require(span.stop <= WORD_MASK, name, "no wrap", f"{length} bytes from {start:#x}")
    return span


def _operands(cpu: Cpu, op: Op) -> list[int]:
    cpu.core.poll()
    return [cpu.r[register] & WORD_MASK for register in (op.right, op.third, op.fourth)]


def _copy(cpu: Cpu, op: Op) -> int:
    """It goes in steps of 8, 4, 2 and 1 bytes, and those before a fault stand."""
    destination, source, length = _operands(cpu, op)
    to, origin = _range("destination", destination, length), _range("source", source, length)
    if length and to.start < origin.stop and origin.start < to.stop:
        RANGES.fail("MCOPY", "no overlap", f"{length} bytes from {source:#x} to {destination:#x}")
    bus = cpu.bus
    room = max(0, bus.state.memory.size - max(destination, source))
    done = min(length, room) & ~7
    while done < length and done + _step(length - done) <= room:
        done += _step(length - done)
    bus.state.memory.copy(destination, source, done)
    bus.written(destination, done)
    bus.tell(cpu.pe, "load", source, done)
    bus.tell(cpu.pe, "store", destination, done)
    if done < length:
        bus.probe(source + done, _step(length - done))
        bus.probe(destination + done, _step(length - done))
    return cpu.r[PC] + op.length


def _step(remaining: int) -> int:
    return min(8, 1 << remaining.bit_length() - 1)


def _set(cpu: Cpu, op: Op) -> int:
    destination, value, length = _operands(cpu, op)
    if _range("destination", destination, length):
        cpu.bus.probe(destination, length)
        cpu.bus.state.memory.fill(destination, length, value & 0xFF)
        cpu.bus.written(destination, length)
        cpu.bus.tell(cpu.pe, "store", destination, length)
    if length > _OLD_MSET_LIMIT and cpu.allowed & Departure.mset.bit:
        depart(cpu, Departure.mset.bit)
    return cpu.r[PC] + op.length


_template = partial(define, reach=Reach.program, needs=NO_REQUEST, left=PC, destination=NEXT_PC)
_RETURNING = ScalarTrait.restores | ScalarTrait.returns


def _frame(
    name: str,
    function: int,
    work: Callable[[Cpu, Op], int],
    traits: ScalarTrait,
    first: range = _SAVED,
) -> ScalarForm:
    side = "Src" if ScalarTrait.saves in traits else "Dst"
    begin, end = f"{side}Begin", f"{side}End"

    def registers(fields: Fields) -> int:
        return (fields[end] - fields[begin]) % _SAVED_COUNT + 1 << 5 | fields[begin]

    text = f"{name} [{{{begin}}} ~ {{{end}}}], sp!, {{uimm*8}}"
    ends = bits(begin, (15, 5), values=first), bits(end, (20, 5), values=_SAVED)
    size, meaning = bits("uimm", (25, 7), (7, 5)), _own_block(work)
    match, traits = function << 12 | 0x41, traits | ScalarTrait.own_block
    return _template(text, match, meaning, *ends, size, scale=3, traits=traits, mode=registers)


def _bulk(name: str, match: int, work: Callable[[Cpu, Op], int], traits: ScalarTrait) -> ScalarForm:
    gprs = range(len(GPR_NAMES))
    fields = [bits(f"RegSrc{n}", (low, 5), values=gprs) for n, low in enumerate([15, 20, 27])]
    text, meaning = f"{name} [{{RegSrc0}}, {{RegSrc1}}, {{RegSrc2}}]", interpreted(_own_block(work))
    return _template(
        text,
        match,
        meaning,
        *fields,
        traits=traits | ScalarTrait.own_block,
        right="RegSrc0",
        third="RegSrc1",
        fourth="RegSrc2",
    )


FORMS = (
    _frame("FENTRY", 0, _enter, ScalarTrait.saves),
    _frame("FEXIT", 1, _exit, ScalarTrait.restores),
    _frame("FRET.RA", 2, _return_to_ra, _RETURNING),
    _frame("FRET.STK", 3, _return_from_stack, _RETURNING, first=range(RA, RA + 1)),
    _bulk("MCOPY", 0x0031, _copy, ScalarTrait.copies),
    _bulk("MSET", 0x1031, _set, ScalarTrait.fills),
)
