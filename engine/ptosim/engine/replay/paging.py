"""The pages that a replay misses. Where a program streams through memory, more come with each.

A page that is made ahead of its first store has a negative address in the table, which that store
puts right. Those that stay negative are dropped again, so memory never shows that they were there.
"""

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.native.tables import Table
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.state.pages import PAGE_BYTES, ZEROS

_AT_ONCE = 16


class Pager:
    def __init__(self, bus: Bus, writable: Table) -> None:
        self._bus, self._writable = bus, writable
        self._early: list[int] = []

    def supply(self, number: int, storing: bool) -> bool:
        """Says whether compiled code now has this page."""
        bus, memory = self._bus, self._bus.state.memory
        given = bus.writable if storing else bus.readable
        end = min(number + _AT_ONCE, memory.size // PAGE_BYTES)
        following = range(number + 1, end) if number - 1 in given else ()
        ahead = {n: memory.pages.read(n) is not ZEROS for n in following if n not in given}
        wanted = [number, *(n for n, exists in ahead.items() if exists or storing)]
        try:
            memory.claim(wanted if storing else ())
        except LimitExceeded:
            return False
        for each in wanted:
            bus.offer(each)
            if not ahead.get(each, True):
                self._writable[each] = -self._writable.get(each)
                self._early.append(each)
        return number in given

    def settle(self) -> None:
        """Before Python takes a step."""
        while self._early:
            if self._writable.get(number := self._early.pop()) <= 0:
                self._bus.state.memory.pages.drop(number)
                self._bus.offer(number)
