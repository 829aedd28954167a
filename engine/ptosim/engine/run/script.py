"""A long run of commands, of which few differ."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.commands import Command
from ptosim.engine.isa.words import Word, length_bits
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry
from ptosim.engine.pace import paced

_MIXER = 0x2545_F491_4F6C_DD1D
_FEWEST_BYTES = 512
"""Less code is quicker to split in Python."""
_PYTHON_SECONDS = 2e-7
"""About what that takes for a byte."""


class Script(Sequence[Command]):
    def __init__(self, distinct: Sequence[Command], order: NDArray[np.int32]) -> None:
        self.distinct, self.order = distinct, order

    @classmethod
    def of(cls, commands: Sequence[Command]) -> "Script":
        """Decoding and assembling give one object for equal commands, as a rule."""
        if isinstance(commands, Script):
            return commands
        identities = np.fromiter(map(id, commands), np.int64, len(commands))
        _, firsts, order = np.unique(identities, return_index=True, return_inverse=True)
        return cls([commands[n] for n in firsts.tolist()], order.astype(np.int32))

    def __len__(self) -> int:
        return len(self.order)

    def __iter__(self) -> Iterator[Command]:
        return map(self.distinct.__getitem__, self.order.tolist())

    @overload
    def __getitem__(self, index: int) -> Command: ...

    @overload
    def __getitem__(self, index: slice) -> "Script": ...

    def __getitem__(self, index: int | slice) -> "Command | Script":
        if isinstance(index, slice):
            return Script(self.distinct, np.ascontiguousarray(self.order[index]))
        return self.distinct[int(self.order[index])]


class Numbered(NamedTuple):
    distinct: list[Word]
    order: NDArray[np.int32]


def numbered(code: bytes) -> Numbered | None:
    """The words of long, whole code, once the machine code that splits it is there."""
    if len(code) < _FEWEST_BYTES or not _number_words.code.ready(len(code) * _PYTHON_SECONDS):
        return None
    room, padded = len(code) // 2, np.frombuffer(code + bytes(8), np.uint8)
    order, words = np.empty(room, np.int32), np.empty(room, np.uint64)
    table = np.zeros(1 << room.bit_length() + 1, np.int32)
    source, numbers, found, slots = (pointers.address_of(x) for x in (padded, order, words, table))
    if (count := _number_words(source, len(code), numbers, found, slots, len(table))) < 0:
        return None
    distinct = paced(words[: order[:count].max() + 1].tolist())
    return Numbered([Word(each, length_bits(each)) for each in distinct], order[:count])


@Entry
def _number_words(code: int, size: int, order: int, words: int, table: int, slots: int) -> int:
    """Gives the count of words, or -1 if the last is cut short. `table` holds numbers from 1."""
    offset = count = distinct = 0
    while offset < size:
        word = pointers.load(code + offset, np.int64)
        bits = length_bits(word)
        word &= ~(-2 << bits - 1)
        slot = word * _MIXER >> 32 & slots - 1
        number = pointers.load(table + 4 * slot, np.int32)
        while number and pointers.load(words + 8 * (number - 1), np.int64) != word:
            slot = slot + 1 & slots - 1
            number = pointers.load(table + 4 * slot, np.int32)
        if not number:
            pointers.store(words + 8 * distinct, np.int64, word)
            number = distinct = distinct + 1
            pointers.store(table + 4 * slot, np.int32, number)
        pointers.store(order + 4 * count, np.int32, number - 1)
        offset, count = offset + bits // 8, count + 1
    return count if offset == size else -1
