"""Loads, stores and prefetches. An Op's `mode` is the size in bytes, negated for a signed load."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from ptosim.engine.isa.registers import T1, TO_T
from ptosim.engine.scalar.cpu import Cpu, probe_store, put, read, write
from ptosim.engine.scalar.entry import ScalarForm, bits, define, long
from ptosim.engine.scalar.families.alu import add
from ptosim.engine.scalar.op import Meaning, Op, Reach
from ptosim.engine.scalar.words import PLAIN, SIGNED_WORD, UNSIGNED_WORD
from ptosim.engine.state.scalars import PC

_MODIFIERS = PLAIN, SIGNED_WORD, UNSIGNED_WORD
_INDEX = "{SrcL}, {SrcR}{SrcRType:|.sw|.uw}"
_PAIR, _PRE, _POST = 0x1E, 0x2E, 0x3E
"""The prefixes of the forms that move two values, and of those that also give the address."""

_access = partial(define, reach=Reach.memory)
_from_pc = partial(define, reach=Reach.program, left=PC, scale=2)


def _load(cpu: Cpu, base: int, offset: int, op: Op) -> int:
    return read(cpu, base + offset, op.mode)


def _load_relative(cpu: Cpu, pc: int, offset: int, op: Op) -> int:
    return read(cpu, (pc & ~3) + offset, op.mode)


def _load_pair(cpu: Cpu, base: int, offset: int, op: Op) -> int:
    first = read(cpu, base + offset, op.mode)
    second = read(cpu, base + offset + abs(op.mode), op.mode)
    put(cpu, op.first, first)
    return second


def _load_pre(cpu: Cpu, base: int, offset: int, op: Op) -> int:
    put(cpu, op.first, read(cpu, base + offset, op.mode))
    return base + offset


def _load_post(cpu: Cpu, base: int, offset: int, op: Op) -> int:
    put(cpu, op.first, read(cpu, base, op.mode))
    return base + offset


def _store(cpu: Cpu, base: int, offset: int, op: Op) -> int:
    write(cpu, base + offset, op.mode, cpu.r[op.third])
    return base + offset


def _store_relative(cpu: Cpu, pc: int, offset: int, op: Op) -> int:
    return _store(cpu, pc & ~3, offset, op)


def _store_pair(cpu: Cpu, base: int, offset: int, op: Op) -> int:
    address, size = base + offset, op.mode
    probe_store(cpu, address, size)
    probe_store(cpu, address + size, size)
    write(cpu, address, size, cpu.r[op.third])
    write(cpu, address + size, size, cpu.r[op.fourth])
    return 0


def _store_post(cpu: Cpu, base: int, offset: int, op: Op) -> int:
    write(cpu, base, op.mode, cpu.r[op.third])
    return base + offset


class Access(NamedTuple):
    """What the linter must know of a load or a store that it lacks the data to run."""

    stores: int = 0
    """How many values."""
    address: Callable[[int, int], int] = add
    """Of the first of them, from the base and the offset."""
    gives_address: bool = False
    """Its last result is the base plus the offset."""


ACCESSES: Mapping[Meaning, Access] = {
    **dict.fromkeys([_load, _load_relative, _load_pair], Access()),
    **dict.fromkeys([_load_pre, _load_post], Access(gives_address=True)),
    _store: Access(1, gives_address=True),
    _store_relative: Access(1, lambda pc, offset: (pc & ~3) + offset),
    _store_pair: Access(2),
    _store_post: Access(1, lambda base, _: base, gives_address=True),
}


def _scalings(size: int) -> list[tuple[str, int]]:
    """An offset counts elements, or in a `.u` form bytes. Gives the suffix and the shift."""
    return [("", size.bit_length() - 1), (".u", 0)] if size > 1 else [("", 0)]


def _long_forms(name: str, unscaled: str) -> list[tuple[str, int]]:
    """The mnemonics of the pair, pre-index and post-index forms, with their prefixes."""
    stem = f"hl.{name}{unscaled or '.'}"
    return [(f"hl.{name}p{unscaled}", _PAIR), (f"{stem}pr", _PRE), (f"{stem}po", _POST)]


def _loads(name: str, function: int, width: int) -> Iterator[ScalarForm]:
    match, one, two = function << 12, "->{RegDst}", "->{RegDst0}, {RegDst1}"
    meanings = {_PAIR: _load_pair, _PRE: _load_pre, _POST: _load_post}

    indexed, address = partial(_access, mode=width, modifiers=_MODIFIERS), f"[{_INDEX}{{<<shamt}}]"
    yield indexed(f"{name} {address}, {one}", match | 0x09, _load)
    for mnemonic, prefix in _long_forms(name, ""):
        yield indexed(f"{mnemonic} {address}, {two}", long(match | 0x09, prefix), meanings[prefix])

    for unscaled, scale in _scalings(abs(width)):
        code, unit = match | (0x29 if unscaled else 0x19), 1 << scale
        offset = partial(_access, mode=width, scale=scale)
        yield offset(f"{name}i{unscaled} [{{SrcL}}, {{simm12*{unit}}}], {one}", code, _load)
        text = f"hl.{name}i{unscaled} [{{SrcL}}, {{simm22*{unit}}}], {one}"
        yield offset(text, long(code), _load)
        for mnemonic, prefix in _long_forms(f"{name}i", unscaled):
            text = f"{mnemonic} [{{SrcL}}, {{simm17*{unit}}}], {two}"
            yield offset(text, long(code, prefix), meanings[prefix])

    near, far = bits("simm17", (15, 17)), bits("simm", (31, 17), (4, 12))
    relative = partial(_from_pc, mode=width)
    yield relative(f"{name}.pcr [{{simm17@4}}], {one}", match | 0x39, _load_relative, near)
    yield relative(f"hl.{name}.pcr [{{simm@4}}], {one}", long(match | 0x39), _load_relative, far)


def _stores(name: str, function: int) -> Iterator[ScalarForm]:
    size = 1 << function
    for unscaled, scale in _scalings(size):
        match, unit = (function + 4 if unscaled else function) << 12, 1 << scale
        indexed = partial(_access, mode=size, scale=scale, modifiers=_MODIFIERS)
        offset = partial(_access, mode=size, scale=scale, left="SrcR", right=0)
        (pair, _), *updating = _long_forms(name, unscaled)
        (pair_i, _), *updating_i = _long_forms(f"{name}i", unscaled)
        meanings = {_PRE: _store, _POST: _store_post}
        value, updated = bits("SrcD", (31, 5)), bits("RegDst", (11, 5))

        code, address = match | 0x49, f"[{_INDEX}{f'<<{scale}' if scale else ''}]"
        yield indexed(f"{name}{unscaled} {{SrcD}}, {address}", code, _store)
        yield indexed(f"{pair} {{SrcD}}, {{SrcD1}}, {address}", long(code, _PAIR), _store_pair)
        for mnemonic, prefix in updating:
            text = f"{mnemonic} {{SrcD}}, {address}, ->{{RegDst}}"
            yield indexed(text, long(code, prefix), meanings[prefix], updated)

        code, address = match | 0x59, f"[{{SrcR}}, {{simm17*{unit}}}]"
        text = f"{name}i{unscaled} {{SrcL}}, [{{SrcR}}, {{simm12*{unit}}}]"
        yield offset(text, code, _store, bits("simm12", (25, 7), (7, 5)), third="SrcL")
        text = f"hl.{name}i{unscaled} {{SrcD}}, [{{SrcR}}, {{simm22*{unit}}}]"
        yield offset(text, long(code), _store, value, bits("simm22", (41, 7), (23, 5), (6, 10)))
        text, number = f"{pair_i} {{SrcD}}, {{SrcD1}}, {address}", ((41, 7), (23, 5), (11, 5))
        yield offset(text, long(code, _PAIR), _store_pair, value, bits("simm17", *number))
        for mnemonic, prefix in updating_i:
            text = f"{mnemonic} {{SrcD}}, {address}, ->{{RegDst}}"
            fields = value, updated, bits("simm17", (41, 7), (23, 5), (6, 5))
            yield offset(text, long(code, prefix), meanings[prefix], *fields)

    code, text = function << 12 | 0x69, f"{name}.pcr {{SrcL}}, [{{simm@4}}]"
    near, far = bits("simm", (20, 12), (7, 5)), bits("simm", (36, 12), (23, 5), (4, 12))
    yield _from_pc(text, code, _store_relative, near, mode=size, third="SrcL")
    yield _from_pc(f"hl.{text}", long(code), _store_relative, far, mode=size, third="SrcL")


def _prefetches() -> Iterator[ScalarForm]:
    """They touch nothing, so all that is left of one is its address."""
    ignored, level = bits("RegDst", (7, 5)), bits("model", (11, 5), values=range(3))
    index, offset = f"[{_INDEX}{{<<shamt}}]", "[{SrcL}, {simm17}]"
    indexed, levels = partial(define, modifiers=_MODIFIERS), "{model:.l1|.l2|.l3}"
    yield indexed(f"prf {index}", 0x7009, add, ignored, destination=0)
    yield define("prfi.u [{SrcL}, {simm12}]", 0x7029, add, ignored, destination=0)
    yield indexed(f"hl.prf{levels} {index}", long(0x7009), add, level)
    yield indexed(f"hl.prf.a{levels} {index}, ->{{RegDst}}", long(0x7009, _PAIR), add, level)
    yield define(f"hl.prfi.u{levels} {offset}", long(0x7029), add, level)
    yield define(f"hl.prfi.ua{levels} {offset}, ->{{RegDst}}", long(0x7029, _PAIR), add, level)


FORMS = (
    *_loads("lb", 0, -1), *_loads("lh", 1, -2), *_loads("lw", 2, -4), *_loads("ld", 3, 8),
    *_loads("lbu", 4, 1), *_loads("lhu", 5, 2), *_loads("lwu", 6, 4),
    *_stores("sb", 0), *_stores("sh", 1), *_stores("sw", 2), *_stores("sd", 3),
    *_prefetches(),
    _access("c.lwi [{SrcL}, {simm5*4}], ->t", 0x0A, _load, mode=-4, scale=2, destination=TO_T),
    _access("c.ldi [{SrcL}, {simm5*8}], ->t", 0x1A, _load, mode=8, scale=3, destination=TO_T),
    _access("c.swi t#1, [{SrcL}, {simm5*4}]", 0x2A, _store, mode=4, scale=2, third=T1),
    _access("c.sdi t#1, [{SrcL}, {simm5*8}]", 0x3A, _store, mode=8, scale=3, third=T1),
)  # fmt: skip
