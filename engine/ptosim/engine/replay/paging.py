"""The pages that a replay misses. Where a program streams through memory, more come with each.

A page that is made ahead of its first store has a negative address in the table, which that store
puts right. Those that stay negative are dropped again, so memory never shows that they were there.
"""

import numpy as np

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import inline
from ptosim.engine.native.tables import Table, locate
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.state.pages import PAGE_BYTES, ZEROS

_MOST_AHEAD = 32


@inline
def use_page(table: int, number: int) -> int:
    """Its address, or 0 if the table lacks it. A page that was made ahead is now to stay."""
    found = locate(table, number)
    page = pointers.load(found, np.int64)
    if page < 0:
        page = -page
        pointers.store(found, np.int64, page)
    return page


class Pager:
    def __init__(self, bus: Bus, writable: Table) -> None:
        self._bus, self._writable = bus, writable
        self._early: list[int] = []
        self._daring = 4
        """How many may be made ahead. It doubles until some go unused."""

    def supply(self, number: int, storing: bool) -> bool:
        """Says whether compiled code now has this page."""
        bus, memory = self._bus, self._bus.state.memory
        given, read = bus.writable if storing else bus.readable, memory.pages.read
        count = (self._daring if storing else _MOST_AHEAD) if number - 1 in given else 0
        following = range(number + 1, min(number + 1 + count, memory.size // PAGE_BYTES))
        ahead = [n for n in following if n not in given and (storing or read(n) is not ZEROS)]
        fresh = sum(read(n) is ZEROS for n in ahead)
        self._daring = min(self._daring + fresh, _MOST_AHEAD)
        self.supply_all([number, *ahead], storing)
        return number in given

    def supply_all(self, numbers: list[int], storing: bool) -> bool:
        """The same for just these pages."""
        bus, memory = self._bus, self._bus.state.memory
        early = [n for n in numbers if memory.pages.read(n) is ZEROS] if storing else []
        try:
            memory.claim(numbers if storing else ())
        except LimitExceeded:
            return False
        bus.offer(*numbers)
        for each in early:
            self._writable[each] = -self._writable.get(each)
        self._early += early
        return all(map((bus.writable if storing else bus.readable).__contains__, numbers))

    def settle(self) -> None:
        """Before Python takes a step."""
        unused, self._early = [n for n in self._early if self._writable.get(n) <= 0], []
        for number in unused:
            self._bus.state.memory.pages.drop(number)
        if unused:
            self._bus.offer(*unused)
            self._daring = 2
