"""What compiled code runs in place of the primitives that meanings are written with.

It does only what needs nothing new and goes well. For all else it leaves, before any change, and
Python takes that one step.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from attrs import fields

from ptosim.engine.isa.registers import RA, SP
from ptosim.engine.isa.words import length_bits
from ptosim.engine.native import pointers, tables
from ptosim.engine.native.entries import compiled_form, inline, intrinsic, leave, rare
from ptosim.engine.scalar import cpu as primitives
from ptosim.engine.scalar import words
from ptosim.engine.scalar.families import templates
from ptosim.engine.scalar.op import Meaning, Op
from ptosim.engine.state import events
from ptosim.engine.state.pages import LAST_PAGE, PAGE_BITS, PAGE_BYTES
from ptosim.engine.state.scalars import CYCLE, PC

OP_FIELDS = [field.name for field in fields(Op) if field.name != "command"]
OP_NOTES = "source", "following", "before", "latched", "after", "whole"
_OP_BITS = 7
_OP_BYTES = 1 << _OP_BITS
_FORMATS = dict.fromkeys({*OP_FIELDS} - {"immediate", "mode"}, "i4")
_FORMATS |= dict.fromkeys(["left", "right", "modifier", "shift"], "i2")
_NAMES = *OP_FIELDS, "word", "mask", *OP_NOTES
OP = np.dtype(
    {
        "names": _NAMES,
        "formats": [_FORMATS.get(name, "i8") for name in _NAMES],
        "itemsize": _OP_BYTES,
    },
    align=True,
)
"""An Op whose meaning is a number, with its word. `source` is where that was last fetched, and
`following` is the Op that last came next. The other notes are of a header command: what it last
found, the header that it made and, for a BSTART, the `whole` header that came to follow it."""

HALT = 1

RECENT = 4096
"""How many instructions are kept by their address."""

CORE = np.dtype(
    [
        ("readable", np.int64),  # tables: of pages by number,
        ("writable", np.int64),
        ("ops", np.int64),  # of Ops by word,
        ("halts", np.int64),  # of HALT, or an Op, for each address that is not fetched,
        ("departures", np.int64),  # and of counts by `departure_key`
        ("last", np.int64),  # address of memory
        ("allowed", np.int64),
        ("scene", np.int64),  # for headers, or 0 if they are all Python's
        ("watch", np.int64),  # a watcher's port, or 0
        ("last_step", np.int64),  # of this turn, as the PE's CYCLE counts
        ("recent", np.int64),  # an array of Ops,
        ("latest", np.int64),  # the one of them that was fetched last,
        ("addresses", np.int64, RECENT),  # and the address of each, or an odd one
    ]
)
"""What all PEs share."""


class NativeCpu(NamedTuple):
    r: Any
    pe: int
    allowed: int
    core: Any


@inline
def fetch(core: Any, pc: int) -> Any:
    """First tries what followed the latest Op last time, so that no step waits for its PC."""
    latest = pointers.record(core.latest, OP)
    at = latest["following"]
    if not _holds(core, at, pc):
        at = place_of(core, pc)
        if not _holds(core, at, pc):
            _fetch_afresh(core, at, pc)
        latest["following"] = at
    core.latest = at
    return pointers.record(at, OP)


@inline
def place_of(core: Any, pc: int) -> int:
    """Where the Op at this address is kept, if it is."""
    return int(core.recent + (pc >> 1 & RECENT - 1) * _OP_BYTES)


@inline
def is_of(core: Any, at: int, pc: int) -> bool:
    return bool(core.addresses[at >> _OP_BITS & RECENT - 1] == pc)


@inline
def _holds(core: Any, at: int, pc: int) -> bool:
    """The word is compared at every step, so code that changes needs no care."""
    op = pointers.record(at, OP)
    if not is_of(core, at, pc):
        return False
    return bool(pointers.load(op["source"], np.int64) & op["mask"] == op["word"])


@rare
def _fetch_afresh(core: Any, at: int, pc: int) -> None:
    source = known = tables.find(core.halts, pc)  # such an Op has no word, and a mask of 0
    if known == HALT:
        leave()
    if not known:
        source = _host(core, core.readable, pc, 2)
        word = pointers.load(source, np.uint16)
        for offset in range(2, length_bits(word) >> 3, 2):
            half = pointers.load(_host(core, core.readable, pc + offset, 2), np.uint16)
            word |= half << 8 * offset
        known = tables.find(core.ops, word)
        if not known or pc < 0 < pc + (length_bits(word) >> 3):  # or it wraps past the last address
            leave()
    pointers.copy(at, known, _OP_BYTES)
    op = pointers.record(at, OP)
    op["source"], op["following"] = source, at
    # Eight bytes are compared, which must lie in the page. An odd address is never fetched.
    whole = pc & PAGE_BYTES - 1 <= PAGE_BYTES - 8
    core.addresses[at >> _OP_BITS & RECENT - 1] = pc if whole else 1


def switch(meanings: Sequence[Meaning], parameters: str) -> Callable[..., int]:
    """A function that calls the meaning whose place in this list, from 1, it is given first."""
    cases = (
        f"    if number == {number}: return meaning{number}({parameters}) + 0\n"
        for number in range(1, len(meanings) + 1)
    )
    scope: dict[str, Any] = {f"meaning{n}": meaning for n, meaning in enumerate(meanings, 1)}
    scope |= {"leave": leave, "__name__": __name__}
    exec(f"def call(number, {parameters}):\n{''.join(cases)}    leave()\n    return 0", scope)
    call: Callable[..., int] = inline(scope["call"])
    return call


@inline
def page(table: int, address: int) -> int:
    """Where the host has the page of this address, if that is positive."""
    return tables.find(table, address >> PAGE_BITS & LAST_PAGE)


@inline
def _host(core: Any, table: int, address: int, size: int) -> int:
    start = page(table, address)
    if start <= 0 or address & size - 1 or words.below(core.last, address + size - 1):
        leave()
    return start + (address & PAGE_BYTES - 1)


@rare
def _tell(cpu: NativeCpu, kind: int, address: int, size: int, data: int) -> None:
    event = pointers.words(cpu.core.watch)
    event[events.ADDRESS], event[events.LENGTH] = address, size
    event[events.DATA], event[events.STEP] = data, cpu.r[CYCLE]
    events.tell(cpu.core.watch, kind, cpu.pe, cpu.r[PC])


@compiled_form(primitives.read)
def _read(cpu: NativeCpu, address: int, width: int) -> int:
    size = abs(width)
    source = _host(cpu.core, cpu.core.readable, address, size)
    if cpu.core.watch:
        _tell(cpu, events.LOAD, address, size, source)
    if size == 8:
        return pointers.load(source, np.int64)
    if size == 4:
        value = pointers.load(source, np.uint32)
    else:
        value = pointers.load(source, np.uint16) if size == 2 else pointers.load(source, np.uint8)
    return words.extend(value, 8 * size) if width < 0 else value


@compiled_form(primitives.write)
def _write(cpu: NativeCpu, address: int, size: int, value: int) -> None:
    destination = _host(cpu.core, cpu.core.writable, address, size)
    if size == 8:
        pointers.store(destination, np.int64, value)
    elif size == 4:
        pointers.store(destination, np.uint32, value)
    elif size == 2:
        pointers.store(destination, np.uint16, value)
    else:
        pointers.store(destination, np.uint8, value)
    if cpu.core.watch:
        _tell(cpu, events.STORE, address, size, destination)


@compiled_form(primitives.probe_store)
def _probe_store(cpu: NativeCpu, address: int, size: int) -> None:
    _host(cpu.core, cpu.core.writable, address, size)


@compiled_form(templates.move_stack)
def _move_stack(cpu: NativeCpu, op: Op, top: int, sp: int) -> int:
    """Once sp has moved the step cannot be taken again, so all that could go wrong comes first."""
    table = cpu.core.readable if sp == top else cpu.core.writable
    _host(cpu.core, table, top - 8 * (op.mode >> 5), 8)
    first = _host(cpu.core, table, top - 8, 8)
    if sp == top and op.mode & 31 == RA and pointers.load(first, np.int64) & 1:
        leave()
    cpu.r[SP] = sp
    return top


def departure_key(pc: int, bit: int) -> int:
    return words.wrap(pc << 8 ^ words.bit_length(bit))


@compiled_form(primitives.count_departure)
def _count_departure(cpu: NativeCpu, bit: int) -> None:
    """Python counts the first use at each place, which makes the warning."""
    counter = tables.locate(cpu.core.departures, departure_key(cpu.r[PC], bit))
    count = pointers.load(counter, np.int64)
    if not count:
        leave()
    pointers.store(counter, np.int64, count + 1)


@compiled_form(words.wrap)
def _wrap(value: int) -> int:
    return value


def _on_words(primitive: Callable[..., int], emit: Callable[..., Any]) -> None:
    def typed(_: Any, *operands: Any) -> Any:
        from numba import int64

        return int64(*[int64] * len(operands)), lambda _, builder, __, words: emit(builder, *words)

    unary = primitive.__code__.co_argcount == 1
    intrinsic(primitive)((lambda _, a: typed(_, a)) if unary else lambda _, a, b: typed(_, a, b))


def _high_product(builder: Any, left: Any, right: Any) -> Any:
    wide = type(left.type)(128)
    product = builder.mul(builder.sext(left, wide), builder.sext(right, wide))
    return builder.trunc(builder.ashr(product, wide(64)), left.type)


def _bit_length(builder: Any, value: Any) -> Any:
    return builder.sub(value.type(64), builder.ctlz(value, type(value.type)(1)(0)))


_on_words(words.bit_length, _bit_length)
_on_words(words.bit_count, lambda builder, value: builder.ctpop(value))
_on_words(words.high_product, _high_product)
_on_words(words.unsigned_quotient, lambda builder, left, right: builder.udiv(left, right))
