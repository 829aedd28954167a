"""Sets of addresses. In words, one is a count and then each range's start and stop, in order."""

from array import array
from collections.abc import Iterable
from itertools import chain
from typing import Any

from ptosim.engine.diagnose.layout import ADDRESS_MASK
from ptosim.engine.native.entries import inline


class Ranges:
    """Those that overlap become one, and so do those that touch, unless they are kept `apart`."""

    def __init__(self, spans: Iterable[range] = (), apart: bool = False) -> None:
        self.spans: list[tuple[int, int]] = []
        self._apart = apart
        self.add(spans)

    def add(self, spans: Iterable[range]) -> None:
        """Afterwards the words have another address."""
        cut = ((each.start & ADDRESS_MASK, each.stop - each.start) for each in spans if each)
        new = ((start, min(start + size, ADDRESS_MASK + 1)) for start, size in cut)
        merged: list[tuple[int, int]] = []
        for start, stop in sorted(chain(self.spans, new)):
            if merged and start + self._apart <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(stop, merged[-1][1])
            else:
                merged.append((start, stop))
        self.spans, self._words = merged, array("q", [len(merged), *chain(*merged)])
        self.address = self._words.buffer_info()[0]

    def __contains__(self, address: int) -> bool:
        return holds(self._words, address, address + 1)


@inline
def following(ranges: Any, address: int) -> int:
    """The place of the start of the first range that ends after an address, or 0."""
    low, high = 0, ranges[0]
    while low < high:
        middle = low + high >> 1
        if ranges[2 * middle + 2] > address:
            high = middle
        else:
            low = middle + 1
    return 2 * low + 1 if low < ranges[0] else 0


@inline
def holds(ranges: Any, start: int, stop: int) -> bool:
    place = following(ranges, start)
    return bool(place > 0 and ranges[place] <= start and stop <= ranges[place + 1])


def first_outside(ranges: Any, start: int) -> int:
    place = following(ranges, start)
    return int(ranges[place + 1]) if place and ranges[place] <= start else start


def count_outside(ranges: Any, start: int, stop: int) -> int:
    count, place = stop - start, following(ranges, start)
    while 0 < place < 2 * ranges[0] and ranges[place] < stop:
        count -= min(stop, ranges[place + 1]) - max(start, ranges[place])
        place += 2
    return count
