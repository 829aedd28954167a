"""A hash table from words to words, which Python fills and compiled code reads."""

from array import array

import numpy as np

from ptosim.engine.native import pointers
from ptosim.engine.native.entries import inline

GOLDEN = 0x9E37_79B9_7F4A_7C15 - (1 << 64)


class Table:
    """No key is ever taken out, but a value of 0 stands for none."""

    def __init__(self) -> None:
        self._head = array("q", [0, 0])
        self.address = self._head.buffer_info()[0]
        self._places: dict[int, int] = {}
        self._rebuild(512, {})

    def __setitem__(self, key: int, value: int) -> None:
        if key not in self._places:
            if 2 * len(self._places) > self._head[1]:
                self._rebuild(4 * (self._head[1] + 1), self.items())
            slots, mask = self._slots, self._head[1]
            place = key * GOLDEN >> 32
            while slots[(slot := 3 * (place & mask)) + 2]:
                place += 1
            self._places[key], slots[slot], slots[slot + 2] = slot + 1, key, True
        self._slots[self._places[key]] = value

    def get(self, key: int) -> int:
        return self._slots[self._places[key]] if key in self._places else 0

    def setdefault(self, key: int, value: int) -> None:
        self[key] = self.get(key) or value

    def items(self) -> dict[int, int]:
        return {key: self.get(key) for key in self._places}

    def _rebuild(self, size: int, items: dict[int, int]) -> None:
        """A slot is a key, a value, and whether it is taken."""
        self._slots, self._places = array("q", [0, 0, 0]) * size, {}
        self._head[0], self._head[1] = self._slots.buffer_info()[0], size - 1
        for key, value in items.items():
            self[key] = value


@inline
def locate(table: int, key: int) -> int:
    """The address of a key's value, which is 0 if the table lacks the key."""
    slots, mask = pointers.load(table, np.int64), pointers.load(table + 8, np.int64)
    place = key * GOLDEN >> 32
    while True:
        slot = slots + 24 * (place & mask)
        if pointers.load(slot, np.int64) == key or not pointers.load(slot + 16, np.int64):
            return slot + 8
        place += 1


@inline
def find(table: int, key: int) -> int:
    return pointers.load(locate(table, key), np.int64)
