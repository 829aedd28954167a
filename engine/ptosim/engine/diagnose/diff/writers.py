"""Who last stored each byte of memory, and whether a bundle has loaded it since."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.pace import paced
from ptosim.engine.state.access import Access
from ptosim.engine.state.memory import Addresses, Memory
from ptosim.engine.state.pages import PAGE_BYTES

NOBODY, A_SCALAR = -2, -1
"""Any other writer is a node's number."""


class Page(NamedTuple):
    writers: NDArray[np.int32]
    loaded: NDArray[np.bool_]


class Writers:
    """It takes five bytes for each, and in all no more than memory itself may."""

    def __init__(self, limit: int) -> None:
        self.pages, self._limit = defaultdict[int, Page](self._blank), limit
        self.full = False

    def _blank(self) -> Page:
        self.full = 5 * PAGE_BYTES * len(self.pages) > self._limit
        if self.full:
            raise LimitExceeded("max_memory_bytes", self._limit)
        return Page(np.full(PAGE_BYTES, NOBODY, np.int32), np.zeros(PAGE_BYTES, bool))

    def store(self, access: Access, node: int) -> None:
        for number, _, offsets in _by_page(_bytes_of(access)):
            page = self.pages[number]
            page.writers[offsets], page.loaded[offsets] = node, False

    def scalar_store(self, memory: Memory, address: int, length: int) -> None:
        """Zeros that were set where no page exists have changed nothing."""
        for number in paced(range(address // PAGE_BYTES, (address + length - 1) // PAGE_BYTES + 1)):
            if memory.pages.missing([number]) == 0:
                page, start = self.pages[number], address - number * PAGE_BYTES
                span = slice(max(start, 0), start + length)
                page.writers[span], page.loaded[span] = A_SCALAR, False

    def load(self, access: Access) -> tuple[int, ...]:
        """Gives the nodes that stored any of it."""
        found = set[int]()
        for number, _, offsets in _by_page(_bytes_of(access)):
            if page := self.pages.get(number):
                page.loaded[offsets] = True
                found.update(np.unique(page.writers[offsets]).tolist())
        return tuple(sorted(found - {NOBODY, A_SCALAR}))

    def wrote(self, addresses: Addresses) -> NDArray[np.bool_]:
        found = np.zeros(len(addresses), bool)
        for number, lanes, offsets in _by_page(addresses):
            if page := self.pages.get(number):
                found[lanes] = page.writers[offsets] != NOBODY
        return found


def _bytes_of(access: Access) -> Addresses:
    grid: Addresses = np.add.outer(access.starts(), np.arange(access.length, dtype=np.uint64))
    return grid.ravel()


def _by_page(addresses: Addresses) -> Iterator[tuple[int, NDArray[np.bool_], NDArray[np.intp]]]:
    numbers, offsets = np.divmod(addresses, PAGE_BYTES)
    changes = np.flatnonzero(np.diff(numbers, prepend=~numbers[:1]))
    for number in set(numbers[changes].tolist()):
        lanes = numbers == number
        yield number, lanes, offsets[lanes].astype(np.intp)
