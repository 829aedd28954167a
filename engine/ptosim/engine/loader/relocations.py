"""What each relocation of a v5 object does, by its number in LLVM's LinxV5.def."""

from collections.abc import Callable
from typing import NamedTuple

from ptosim.engine.asm.expressions import high_part, low_part
from ptosim.engine.asm.layout import NO_OPERATION, SectionPlace, Tail
from ptosim.engine.isa.forms import Field

ALIGN, RELAX, HIGH_PART, SET_RETURN = 6, 7, 2, 22
LOW_PARTS = (3, 10, 11)
LONG_BRANCHES = {32: 6, 33: 8}
"""With the bytes of each. The ISA has no such words, so a linker must shorten them."""

PASSED_OVER = frozenset([0, ALIGN, RELAX, *range(23, 31), 40, 48, 49])
"""Hints, and those that serve instructions of older revisions, which are refused if reached."""

_SHORT, _TYPED = Field("offset", (4, 12), signed=True), Field("offset", (15, 17), signed=True)
_LONG = Field("offset", (7, 25), signed=True)
_SHORT_RETURN, _RETURN = Field("offset", (6, 5)), Field("offset", (12, 20))
_IMMEDIATE = Field("offset", (20, 12), signed=True)
_ADDI, _SUBI, _FUNCTION = 0x0015, 0x1015, 0x707F
_DIRECT, _COND, _CALL = 0x2000, 0x3000, 0x4000


class Patch(NamedTuple):
    size: int
    apply: Callable[[int, int], int]
    """From the bytes that are there and the value, the new bytes. Raises ValueError."""
    relative: bool = True
    opcodes: tuple[int, ...] = ()
    """The low four bits of the instructions that take it. With none, it is for data."""


def _into(field: Field, convert: Callable[[int], int]) -> Callable[[int, int], int]:
    return lambda word, value: word & ~field.mask | field.place(convert(value))


def _halved(distance: int) -> int:
    if distance % 2:
        raise ValueError("the target is at an odd address")
    return distance // 2


def _low_immediate(word: int, distance: int) -> int:
    """The immediate of addi is unsigned, so a negative one makes it subi."""
    low = low_part(distance)
    if word & _FUNCTION == _ADDI and low < 0:
        word, low = word | _SUBI, -low
    return word & ~_IMMEDIATE.mask | (low & 0xFFF) << 20


def _absolute(size: int, sign: int, keep: bool) -> Patch:
    def patched(old: int, value: int) -> int:
        return ((old if keep else 0) + sign * value) % (1 << 8 * size)

    return Patch(size, patched, False)


PATCHES = {
    1: Patch(4, _into(_LONG, _halved), opcodes=(1,)),
    2: Patch(4, _into(Field("offset", (12, 20), signed=True), high_part), opcodes=(7,)),
    3: Patch(4, _low_immediate, opcodes=(5,)),
    4: _absolute(4, 1, keep=False),
    5: _absolute(8, 1, keep=False),
    8: Patch(2, _into(_SHORT, _halved), opcodes=(2, 4)),
    10: Patch(4, _into(_IMMEDIATE, low_part), opcodes=(9,)),
    11: Patch(4, _into(Field("offset", (25, 7), (7, 5), signed=True), low_part), opcodes=(9,)),
    **{12 + n: _absolute(1 << n // 2, -1 if n % 2 else 1, keep=True) for n in range(8)},
    20: Patch(4, lambda _, distance: distance % (1 << 32)),
    21: Patch(2, _into(_SHORT_RETURN, _halved), opcodes=(6,)),
    22: Patch(4, _into(_RETURN, _halved), opcodes=(7,)),
    31: Patch(4, _into(_TYPED, _halved), opcodes=(1,)),
    43: Patch(4, _into(Field("offset", (15, 17), (7, 5), signed=True), _halved), opcodes=(7,)),
}
BRANCHES = frozenset([1, 8, 31, 43, *LONG_BRANCHES])


class _Form(NamedTuple):
    size: int
    match: int
    offset: Field


def branch_forms(code: bytes) -> list[_Form]:
    """What a long BSTART may become. It ends with the word that it would be in 32 bits."""
    start = int.from_bytes(code[-4:], "little") & 0x7FFF
    kind, transfer = start & 0x0FFF, start & 0x7000
    if kind & 0x7F != 1 or transfer not in (_DIRECT, _COND, _CALL):
        raise ValueError("it is not at a BSTART that branches")
    if kind != 1:
        return [_Form(4, kind | (_COND if transfer == _COND else _DIRECT), _TYPED)]
    short, long = (0x4, 0x21) if transfer == _COND else (0x2, 0x11)
    return [_Form(2, short, _SHORT), _Form(4, long, _LONG)]


RETURN_FORMS = [_Form(2, 0x5016, _SHORT_RETURN), _Form(4, 0x0507, _RETURN)]


class Shortened(Tail):
    """An instruction in the first of its forms that reaches. It keeps `room` bytes at least."""

    def __init__(self, forms: list[_Form], target: Callable[[], int], room: int = 0) -> None:
        self.forms, self.target, self.room, self.address = forms, target, room, 0
        self.size = max(room, forms[0].size)

    def move(self, address: int) -> None:
        self.address = address

    def grow(self, longest: bool) -> bool:
        reaches = (self.target() - self.address) // 2 in self.forms[0].offset.codes
        if len(self.forms) == 1 or (reaches and not longest):
            return False
        self.forms = self.forms[1:]
        self.size = max(self.room, self.forms[0].size)
        return True

    def content(self) -> bytes:
        size, match, offset = self.forms[0]
        word = match | offset.place(_halved(self.target() - self.address))
        return word.to_bytes(size, "little") + NO_OPERATION * ((self.size - size) // 2)


def patch(place: SectionPlace, how: Patch, value: int) -> None:
    old = place.fragment.head[place.offset : place.offset + how.size]
    if len(old) < how.size:
        raise ValueError("it lies outside its section's bytes")
    if how.opcodes and old[0] & 0xF not in how.opcodes:
        raise ValueError("it is not at an instruction that takes it")
    place.write(how.apply(int.from_bytes(old, "little"), value).to_bytes(how.size, "little"))
