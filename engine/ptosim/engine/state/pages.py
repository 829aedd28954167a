"""The table of memory's pages, which forks share until one of them writes."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from ptosim.engine.meter import METER

PAGE_BITS = 14
PAGE_BYTES = 1 << PAGE_BITS
LAST_PAGE = (1 << 64 - PAGE_BITS) - 1
ZEROS = memoryview(bytes(PAGE_BYTES))

_BUCKETS = 127
"""A prime, so that pages at any power-of-two stride spread over all of them."""
_NO_BUCKETS: list[dict[int, memoryview]] = [{}] * _BUCKETS


class PageTable(Mapping[int, memoryview]):
    """The pages that have been written, by number. A changed page is a new object.

    They are kept in buckets that are themselves copied on write, as is the list of them, so that
    neither a fork nor a search for changes visits every page.
    """

    __slots__ = ("_buckets", "_count", "_own_buckets", "claimed", "dirty")

    def __init__(self, buckets: list[dict[int, memoryview]] | None = None, count: int = 0) -> None:
        self._buckets = buckets or _NO_BUCKETS
        self._count = count
        self._own_buckets: set[int] = set()
        self.dirty: dict[int, memoryview] = {}
        """The pages that no fork shares, which alone may be written."""
        self.claimed: set[int] = set()
        """Those that have become new objects, for whoever holds the old ones."""

    def __getitem__(self, number: int) -> memoryview:
        return self._buckets[number % _BUCKETS][number]

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self._buckets)

    def __len__(self) -> int:
        return self._count

    def read(self, number: int) -> memoryview:
        """Any page. One that was never written is zeros."""
        return self._buckets[number % _BUCKETS].get(number, ZEROS)

    def fork(self) -> "PageTable":
        self._own_buckets, self.dirty = set(), {}
        return PageTable(self._buckets, self._count)

    def missing(self, numbers: Collection[int]) -> int:
        return sum(number not in self._buckets[number % _BUCKETS] for number in numbers)

    def claim(self, number: int) -> None:
        """Make a page dirty, as a copy of what it held."""
        METER.get().page(number)
        index = number % _BUCKETS
        if not self._own_buckets:
            self._buckets = self._buckets[:]
        if index not in self._own_buckets:
            self._buckets[index] = self._buckets[index].copy()
            self._own_buckets.add(index)
        bucket = self._buckets[index]
        self.claimed.add(number)
        self._count += number not in bucket
        bucket[number] = self.dirty[number] = memoryview(bytearray(bucket.get(number, ZEROS)))

    def drop(self, number: int) -> None:
        """Undo the claim that made this page."""
        del self._buckets[number % _BUCKETS][number], self.dirty[number]
        self._count -= 1

    def changed_since(self, other: "PageTable") -> list[int]:
        """The pages that the two do not share."""
        if self._buckets is other._buckets:
            return []
        return [
            number
            for ours, theirs in zip(self._buckets, other._buckets, strict=True)
            if ours is not theirs
            for number in ours.keys() | theirs.keys()
            if ours.get(number) is not theirs.get(number)
        ]
