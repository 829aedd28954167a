"""A hash table from words to words, which Python fills and compiled code reads."""

import numpy as np

from ptosim.engine.native import pointers
from ptosim.engine.native.entries import inline

_GOLDEN = 0x9E37_79B9_7F4A_7C15 - (1 << 64)
_HEAD = np.dtype([("slots", np.int64), ("mask", np.int64)])


class Table:
    """No key is ever taken out, but a value of 0 stands for none."""

    def __init__(self) -> None:
        self._head = np.zeros(1, _HEAD)
        self.address = pointers.address_of(self._head)
        self._places: dict[int, int] = {}
        self._rebuild(64, {})

    def __setitem__(self, key: int, value: int) -> None:
        if key not in self._places:
            if 2 * len(self._places) > self._mask:
                self._rebuild(4 * (self._mask + 1), self.items())
            place = key * _GOLDEN >> 32 & self._mask
            while place in self._taken:
                place = place + 1 & self._mask
            self._taken.add(place)
            self._places[key], self._slots[place, 0] = place, key
        self._slots[self._places[key], 1:] = value, True

    def get(self, key: int) -> int:
        return int(self._slots[self._places[key], 1]) if key in self._places else 0

    def setdefault(self, key: int, value: int) -> None:
        self[key] = self.get(key) or value

    def items(self) -> dict[int, int]:
        return {key: self.get(key) for key in self._places}

    def _rebuild(self, size: int, items: dict[int, int]) -> None:
        self._slots, self._mask = np.zeros((size, 3), np.int64), size - 1
        self._head[0] = pointers.address_of(self._slots), self._mask
        self._places, self._taken = {}, set[int]()
        for key, value in items.items():
            self[key] = value


@inline
def locate(table: int, key: int) -> int:
    """The address of a key's value, which is 0 if the table lacks the key."""
    slots, mask = pointers.load(table, np.int64), pointers.load(table + 8, np.int64)
    place = key * _GOLDEN >> 32
    while True:
        slot = slots + 24 * (place & mask)
        if pointers.load(slot, np.int64) == key or not pointers.load(slot + 16, np.int64):
            return slot + 8
        place += 1


@inline
def find(table: int, key: int) -> int:
    return pointers.load(locate(table, key), np.int64)
