"""Splitting long code into its words, of which few differ."""

import numpy as np

from ptosim.engine.isa.words import Word, length_bits
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry
from ptosim.engine.pace import paced
from ptosim.engine.replay.repeats import Repeats

_MIXER = 0x2545_F491_4F6C_DD1D
_FEWEST_BYTES = 512
"""Less code is quicker to split in Python."""
_PYTHON_SECONDS = 2e-7
"""About what that takes for a byte."""


def numbered(code: bytes) -> Repeats[Word] | None:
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
    return Repeats([Word(each, length_bits(each)) for each in distinct], order[:count])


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
