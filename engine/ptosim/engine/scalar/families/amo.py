"""Atomic accesses. PEs take turns, so aq, rl and far change nothing that a program can see."""

from collections.abc import Callable, Iterator
from functools import partial

from ptosim.engine.isa.registers import WORD_MASK
from ptosim.engine.native.entries import interpreted
from ptosim.engine.scalar.bus import LINE_BYTES
from ptosim.engine.scalar.cpu import Cpu, read, write
from ptosim.engine.scalar.entry import ScalarForm, bits, define, long
from ptosim.engine.scalar.families import alu
from ptosim.engine.scalar.op import Meaning, Op, Reach
from ptosim.engine.scalar.words import extend, ones
from ptosim.engine.state.scalars import RESERVATION

WIDTHS = {"b": 1, "h": 2, "w": -4, "d": 8}
"""As for a load: of the values that come back, only a word is sign-extended."""
_COMBINATIONS = {
    "add": alu.add, "and": alu.bitwise_and, "or": alu.bitwise_or, "xor": alu.bitwise_xor,
    "smax": alu.maximum, "smin": alu.minimum,
    "umax": alu.unsigned_maximum, "umin": alu.unsigned_minimum,
}  # fmt: skip
_ORDER = "{.aq rl far}"

atomic = partial(define, reach=Reach.memory)


@interpreted
def _load_reserved(cpu: Cpu, address: int, _: int, op: Op) -> int:
    value = read(cpu, address, op.mode)
    cpu.r[RESERVATION] = address | LINE_BYTES - 1
    cpu.bus.watch(address)
    return value


def _store_conditional(cpu: Cpu, value: int, address: int, op: Op) -> int:
    held = cpu.r[RESERVATION] == address | LINE_BYTES - 1
    if held:
        write(cpu, address, abs(op.mode), value)
    cpu.r[RESERVATION] = 0
    return not held


def _swap(cpu: Cpu, address: int, value: int, op: Op) -> int:
    old = read(cpu, address, op.mode)
    write(cpu, address, abs(op.mode), value)
    return old


def _compare_and_swap(cpu: Cpu, address: int, expected: int, op: Op) -> int:
    old, size = read(cpu, address, op.mode), abs(op.mode)
    if not (old ^ expected) & ones(8 * size):
        write(cpu, address, size, cpu.r[op.third])
    return old


def combining(combine: Callable[[int, int], int]) -> Meaning:
    def meaning(cpu: Cpu, address: int, operand: int, op: Op) -> int:
        # Sign extension keeps the unsigned order of two words as well as the signed.
        old, size = read(cpu, address, op.mode), abs(op.mode)
        write(cpu, address, size, combine(old, extend(operand, 8 * size)))
        return old

    return meaning


SUBTRACT = combining(lambda old, operand: old - operand)
"""Only later revisions have a form for it."""


@interpreted
def _copy_line(cpu: Cpu, source: int, destination: int, _: Op) -> int:
    bus, source, destination = cpu.bus, source & WORD_MASK, destination & WORD_MASK
    bus.probe(source, LINE_BYTES)
    bus.probe(destination, LINE_BYTES)
    bus.tell(cpu.pe, "load", source, LINE_BYTES)
    bus.write(cpu.pe, destination, bus.state.memory.read(source, LINE_BYTES))
    return 0


def _exchanges() -> Iterator[ScalarForm]:
    for order, (size, width) in enumerate(WIDTHS.items()):
        sized, match = partial(atomic, mode=width), order << 28
        text = f"lr.{size}{_ORDER} [{{SrcL}}], ->{{RegDst}}"
        yield sized(text, match | 0x000B, _load_reserved, bits("SrcZero", (20, 5)))
        text = f"sc.{size}{_ORDER} {{SrcL}}, [{{SrcR}}], ->{{RegDst}}"
        yield sized(text, match | 0x100B, _store_conditional)
        yield sized(f"swap{size}{_ORDER} [{{SrcL}}], {{SrcR}}, ->{{RegDst}}", match | 0x600B, _swap)
        operands = "[{SrcL}], {SrcR}, {SrcD}, ->{RegDst}"
        yield sized(f"cas{size}{{.aq rl}} {operands}", order << 12 | 0x1B, _compare_and_swap)
        text, desired = f"hl.cas{size}{_ORDER} {operands}", bits("SrcD", (6, 5))
        yield sized(text, long(match | 0x600B), _compare_and_swap, desired)


def _combinations() -> Iterator[ScalarForm]:
    for order, (name, combine) in enumerate(_COMBINATIONS.items()):
        meaning = combining(combine)
        for size, function in ("w", 2), ("d", 4):
            sized, match = partial(atomic, mode=WIDTHS[size]), order << 28 | function << 12 | 0x0B
            text = f"l{size}.{name}{_ORDER} [{{SrcL}}], {{SrcR}}, ->{{RegDst}}"
            yield sized(text, match, meaning)
            yield sized(f"s{size}.{name}{{.rl far}} [{{SrcL}}], {{SrcR}}", match | 0x1000, meaning)


FORMS = (*_exchanges(), *_combinations(), atomic("dma [{SrcL}], {SrcR}", 0x700B, _copy_line))
