"""Memory: little-endian, sparse, and zero until written. Addresses wrap at 64 bits.

Nothing here faults: an operation probes its addresses first.
"""

from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.isa.datatypes import Bits
from ptosim.engine.state.pages import LAST_PAGE, PAGE_BYTES, PageTable

Addresses = NDArray[np.uint64]

_Piece = tuple[int, slice, slice, int]
"""Part of a transfer: a page, counted from the first; the bytes of that page; the bytes of the
data; and how many separate rows those are."""
_Pieces = tuple[tuple[int, ...], tuple[_Piece, ...]]
"""The pages of a transfer, and its pieces, in which a page is an index into those."""

_FEWEST_STRIDED_ROWS = 8
"""Fewer rows to a page are quicker to copy one by one than through a strided array."""
_MOST_CACHED_ROWS = 256
_CHEAP_BYTES_PER_LANE = 64
"""Up to here a gather is quicker to copy its whole span than to sort its lanes by page."""


class Memory:
    __slots__ = ("limit", "pages", "size")

    def __init__(self, size: int, limit: int, pages: PageTable | None = None) -> None:
        self.size = size
        self.limit = limit
        """How many bytes of pages may exist: a limit of the service, not of the ISA."""
        self.pages = PageTable() if pages is None else pages

    def fork(self) -> "Memory":
        return Memory(self.size, self.limit, self.pages.fork())

    def read(self, address: int, length: int) -> bytes:
        return bytes(self.read_rows(address, 1, length, length))

    def write(self, address: int, data: bytes) -> None:
        self.write_rows(address, 1, len(data), len(data), memoryview(data))

    def fill(self, address: int, length: int, byte: int) -> None:
        """Set a range that does not wrap. Zeros cost nothing where no page exists."""
        numbers: Collection[int] = _pages_of(address, length)
        if byte:
            self._require_room(len(numbers))
        else:
            fewer, more = sorted([numbers, self.pages], key=len)
            numbers = [number for number in fewer if number in more]
        self.claim(numbers)
        for number in numbers:
            start = address - number * PAGE_BYTES
            np.asarray(self.pages[number])[max(start, 0) : start + length] = byte

    def copy(self, destination: int, source: int, length: int) -> None:
        """Copy between ranges that neither wrap nor overlap, a page at a time."""
        numbers = _pages_of(destination, length)
        self._require_room(len(numbers))
        self.claim(numbers)
        for done in range(0, length, PAGE_BYTES):
            self.write(destination + done, self.read(source + done, min(PAGE_BYTES, length - done)))

    def read_rows(self, address: int, rows: int, width: int, stride: int) -> bytearray:
        """`rows` rows of `width` bytes, joined. `stride` is signed."""
        first, offset = divmod(address, PAGE_BYTES)
        read = self.pages.read
        if stride == width and offset + rows * width <= PAGE_BYTES:
            return bytearray(read(first & LAST_PAGE)[offset : offset + rows * width])
        touched, pieces = _pieces(offset, rows, width, stride)
        pages = [read(first + page & LAST_PAGE) for page in touched]
        return bytearray().join(
            [
                pages[n][span]
                if count == 1
                else _strided(pages[n][span], count, width, stride).tobytes()
                for n, span, _, count in pieces
            ]
        )

    def write_rows(
        self, address: int, rows: int, width: int, stride: int, data: memoryview
    ) -> None:
        """The reverse of `read_rows`. Where rows overlap, the later one stays."""
        first, offset = divmod(address, PAGE_BYTES)
        end = offset + rows * width
        if stride == width and end <= PAGE_BYTES and first in self.pages.dirty:
            self.pages.dirty[first][offset:end] = data
            return
        touched, pieces = _pieces(offset, rows, width, stride)
        numbers = [first + page & LAST_PAGE for page in touched]
        self.claim(numbers)
        pages = list(map(self.pages.dirty.__getitem__, numbers))
        for n, span, part, count in pieces:
            if count == 1:
                pages[n][span] = data[part]
            else:
                target = _strided(pages[n][span], count, width, stride)
                target[:] = np.frombuffer(data[part], target.dtype)

    def gather(self, addresses: Addresses, carrier: np.dtype[Any]) -> Bits:
        """The element at each of a vector of aligned addresses."""
        if len(addresses):
            lowest = int(addresses.min())
            span = int(addresses.max()) - lowest + carrier.itemsize
            if span <= _CHEAP_BYTES_PER_LANE * len(addresses):
                elements = (addresses - lowest) // carrier.itemsize
                table = np.frombuffer(self.read_rows(lowest, 1, span, span), carrier)
                return table.take(elements.view(np.int64))
        values = np.zeros(len(addresses), carrier)
        for number, (lanes, places) in _by_page(addresses, carrier.itemsize).items():
            values[lanes] = np.frombuffer(self.pages.read(number), carrier).take(places)
        return values

    def scatter(self, addresses: Addresses, values: Bits) -> None:
        """The reverse of `gather`. Where an address repeats, the last value stays."""
        groups = _by_page(addresses, values.itemsize)
        self.claim(groups)
        for number, (lanes, places) in groups.items():
            np.frombuffer(self.pages[number], values.dtype).put(places, values.take(lanes))

    def claim(self, numbers: Collection[int]) -> None:
        """Make these pages writable: all of them or, past the limit, none."""
        pages = self.pages
        if wanted := set(numbers).difference(pages.dirty):
            self._require_room(pages.missing(wanted), len(pages))
            for number in wanted:
                pages.claim(number)

    def _require_room(self, new: int, old: int = 0) -> None:
        if new and (old + new) * PAGE_BYTES > self.limit:
            raise LimitExceeded("max_memory_bytes", self.limit)


def _pages_of(address: int, length: int) -> range:
    return range(address // PAGE_BYTES, -(-(address + length) // PAGE_BYTES) if length else 0)


def _strided(span: memoryview, rows: int, width: int, stride: int) -> NDArray[np.void]:
    return np.ndarray(rows, f"V{width}", span, 0, (stride,))


def _pieces(offset: int, rows: int, width: int, stride: int) -> _Pieces:
    if stride == width:
        rows, width = 1, rows * width
    # Kernels repeat a few geometries, but one of many pieces is too large to keep.
    small = rows + width // PAGE_BYTES <= _MOST_CACHED_ROWS
    return (_cached_pieces if small else _all_pieces)(offset, rows, width, stride)


def _all_pieces(offset: int, rows: int, width: int, stride: int) -> _Pieces:
    pages: dict[int, int] = {}
    pieces = [
        (pages.setdefault(page, len(pages)), span, part, count)
        for page, span, part, count in _cut(offset, rows, width, stride)
    ]
    return tuple(pages), tuple(pieces)


_cached_pieces = lru_cache(maxsize=512)(_all_pieces)


def _cut(offset: int, rows: int, width: int, stride: int) -> Iterator[_Piece]:
    """Cut rows at the page boundaries, in the order of their data."""
    done = 0
    while done < rows * width:
        row, column = divmod(done, width)
        page, start = divmod(offset + row * stride + column, PAGE_BYTES)
        count, length = 1, min(width - column, PAGE_BYTES - start)
        if length == width < stride:
            fitting = min(rows - row, (PAGE_BYTES - start - width) // stride + 1)
            count = fitting if fitting >= _FEWEST_STRIDED_ROWS else 1
        span = slice(start, start + (count - 1) * stride + length)
        yield page, span, slice(done, done + count * length), count
        done += count * length


def _by_page(
    addresses: Addresses, element_bytes: int
) -> dict[int, tuple[NDArray[np.intp], NDArray[np.uint16]]]:
    """For each page, its lanes in order, and the number in the page of each lane's element."""
    if not len(addresses):
        return {}
    numbers = addresses // PAGE_BYTES
    lowest = numbers.min()
    # A narrow key gets NumPy's radix sort.
    keys = (numbers - lowest).astype(np.min_scalar_type(numbers.max() - lowest))
    lanes = keys.argsort(kind="stable")
    keys = keys.take(lanes)
    places = (addresses.astype(np.uint16) & PAGE_BYTES - 1).take(lanes) // element_bytes
    bounds = [0, *(np.flatnonzero(keys[1:] != keys[:-1]) + 1).tolist(), len(lanes)]
    return {
        int(numbers[lanes[start]]): (lanes[start:stop], places[start:stop])
        for start, stop in pairwise(bounds)
    }
