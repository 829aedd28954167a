"""Registers, tile names, PE masks and size codes."""

import re

from attrs import frozen

from ptosim.engine.isa.layouts import CELL_BYTES
from ptosim.engine.isa.named import Named

GPR_NAMES = (
    *("zero", "sp", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "ra"),
    *("s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "x0", "x1", "x2", "x3"),
)
SP, RA = GPR_NAMES.index("sp"), GPR_NAMES.index("ra")
WORD_MASK = (1 << 64) - 1
_LARGEST_DECIMAL = 0xFFFF

QUEUE_DEPTH = 4
SOURCE_NAMES = (*GPR_NAMES, *(f"{queue}#{n + 1}" for queue in "tu" for n in range(QUEUE_DEPTH)))
"""What each source selector reads: a GPR, or a temporary by its age."""
T1, U1 = SOURCE_NAMES.index("t#1"), SOURCE_NAMES.index("u#1")
TO_U, TO_T = 30, 31
"""Destination selectors that push a temporary. Selectors 24..29 discard the result."""

HAND_SIZE = 16
TILE_REGISTERS = 64
SHARED_TILES = 64

PES = range(4)
ALL_PES = 0b1111
PE_MODES = (0b0000, 0b1000, 0b0100, 0b0010, 0b0001, 0b1100, 0b1110, 0b1111)
"""The mask that each PEMode encodes. PE0 is the high bit."""

PES_OF = tuple(tuple(pe for pe in PES if mask & 8 >> pe) for mask in range(16))
"""The PEs in each mask."""

LOCAL_SIZE_CODES = range(1, 11)
SHARED_SIZE_CODES = range(1, 13)


def pe_bit(pe: int) -> int:
    return 8 >> pe


def size_bytes(size_code: int) -> int:
    """TileSizeCodeBytes."""
    return CELL_BYTES << size_code - 1


def word_text(word: int) -> str:
    """A count or an offset in decimal, and an address or a pattern of bits in hex."""
    return str(signed(word)) if abs(signed(word)) <= _LARGEST_DECIMAL else hex(word)


def signed(word: int) -> int:
    """A 64-bit word as two's complement."""
    return word - (word >> 63 << 64)


class Hand(Named):
    T = 0
    U = 1
    M = 2
    N = 3

    def __init__(self, number: int) -> None:
        self.number = number  # `value` is a property, and slow


@frozen(cache_hash=True)
class Relative:
    """A tile named by age: `t#1` is the newest of hand T."""

    hand: Hand
    distance: int

    def __str__(self) -> str:
        return f"{self.hand.name.lower()}#{self.distance}"

    @classmethod
    def parse(cls, text: str) -> "Relative":
        match = re.fullmatch(r"([tumnTUMN])#([1-9]|1[0-6])", text)
        if not match:
            raise ValueError(f"{text!r} is not a tile name: t#1 to t#16, or the same in u, m or n")
        return cls(Hand.parse(match[1]), int(match[2]))

    @property
    def value(self) -> int:
        """The six bits that spell this name in a B.IOT."""
        return HAND_SIZE * self.hand.number + self.distance - 1

    @property
    def field(self) -> "SourceField":
        return SourceField(self.value)


@frozen(cache_hash=True)
class SourceField:
    """The six bits of a B.IOT source. The session's `tile_names` says how they are read."""

    value: int

    @property
    def relative(self) -> Relative:
        hand, age = divmod(self.value, HAND_SIZE)
        return Relative(Hand(hand), age + 1)

    def __str__(self) -> str:
        return str(self.relative)


TileName = int | Relative | SourceField
"""An int is a register number."""


def value_of(name: TileName) -> int:
    """A register's number, or else sixteen times the hand plus the age."""
    return name if isinstance(name, int) else name.value
