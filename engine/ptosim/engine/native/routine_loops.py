"""The `routines` as loops, for machine code. Every array is dense."""

from typing import Any

import numpy as np

from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry, inline
from ptosim.engine.native.pointers import EXCHANGED, load, store, words

ADDRESSES = 7
"""The words of a call start with these: the result's, the room's, then those of the arrays.
The next says which loop is wanted."""
TAKE, PUT, SORT, MERGE, COUNT = range(5)
BATCH = 32
"""The groups that are sorted side by side."""


@Entry
def routine(address: int) -> int:
    """Gives 1 where NumPy would raise."""
    given, sizes = words(address), words(address + 8 * (ADDRESSES + 1))
    result, room, which = given[0], given[1], given[ADDRESSES]
    if which == TAKE:  # a loop for each size, which then copies with one instruction
        if sizes[0] == 1:
            return _take(result, given[2], given[3], sizes, 1)
        if sizes[0] == 2:
            return _take(result, given[2], given[3], sizes, 2)
        if sizes[0] == 4:
            return _take(result, given[2], given[3], sizes, 4)
        return _take(result, given[2], given[3], sizes, 8)
    if which == PUT:
        return _put(result, given[2], given[3], sizes)
    if which == COUNT:
        return _count(result, room, given[2], sizes[0], sizes[1], sizes[2])
    if which == MERGE:
        _merge(result, given[2], sizes[0], sizes[1])
        return 0
    rows, columns, width = sizes[0], sizes[1], sizes[2]
    whole = columns - columns % width
    _sort(result, room, given[2], rows, columns, width, columns // width)
    _sort(result + 4 * whole, room, given[2] + 4 * whole, rows, columns, columns - whole, 1)
    return 0


@inline
def _take(result: int, table: int, places: int, sizes: Any, size: int) -> int:
    rows, columns, pitch, step, limit = sizes[1], sizes[2], sizes[3], sizes[4], sizes[5]
    for first in range(rows):
        first *= columns
        for column in range(columns):
            place = load(places + 4 * (first + column), np.uint32)
            if place >= limit:
                return 1
            source = table + size * (place * pitch + column * step)
            pointers.copy(result + size * (first + column), source, size)
    return 0


def _put(result: int, values: int, places: int, sizes: Any) -> int:
    size, rows, columns, height = sizes[0], sizes[1], sizes[2], sizes[3]
    for n in range(size * height * columns):
        store(result + n, np.uint8, 0)
    for row in range(rows):
        for column in range(columns):
            n = row * columns + column
            place = load(places + 4 * n, np.uint32)
            if place >= height:
                return 1
            copy_element(result + size * (place * columns + column), values + size * n, size)
    return 0


@inline
def copy_element(destination: int, source: int, size: int) -> None:
    """A copy of a known length is no call."""
    if size == 4:
        pointers.copy(destination, source, 4)
    elif size == 2:
        pointers.copy(destination, source, 2)
    elif size == 8:
        pointers.copy(destination, source, 8)
    else:
        pointers.copy(destination, source, 1)


def _count(result: int, room: int, values: int, rows: int, columns: int, bins: int) -> int:
    counts = pointers.array(room, np.uint32, bins + 1)
    for row in range(rows):
        for n in range(bins):
            counts[n] = 0
        for n in range(row * columns, (row + 1) * columns):
            value = load(values + 4 * n, np.uint32)
            if value > bins:
                return 1
            counts[value] += 1
        total = 0
        for n in range(bins):
            total += load(room + 4 * n, np.uint32)
            store(result + 4 * (row * bins + n), np.uint32, total)
    return 0


def _sort(
    result: int, room: int, keys: int, rows: int, columns: int, width: int, in_row: int
) -> None:
    """Each group becomes a column of the room, with each key's place in its low bits."""
    placed, groups = words(room), rows * in_row if width else 0
    for first in range(0, groups, BATCH):
        count = min(BATCH, groups - first)
        for group in range(first, first + count):
            start = keys + 4 * (group // in_row * columns + group % in_row * width)
            for n in range(width):
                placed[n * BATCH + group - first] = load(start + 4 * n, np.int32) << 32 | n
        _sort_columns(room, width, count)
        for group in range(first, first + count):
            start = result + 4 * (group // in_row * columns + group % in_row * width)
            for n in range(width):
                store(start + 4 * n, np.uint32, placed[n * BATCH + group - first])


@inline
def _sort_columns(room: int, rows: int, columns: int) -> None:
    """Batcher's merge exchange (Knuth, 5.2.2 M), in which no branch depends on a key."""
    top = 1
    while 2 * top < rows:
        top *= 2
    p = top
    while p:
        q, r, d = top, 0, p
        while d:
            for row in range(rows - d):
                low = room + 8 * BATCH * row
                end = low + 8 * columns if row & p == r else low
                while low < end:
                    pointers.exchange(low, low + 8 * BATCH * d)
                    low += 8 * EXCHANGED
            q, r, d = q >> 1, p, q - p
        p >>= 1


def _merge(result: int, keys: int, split: int, count: int) -> None:
    left, right = 0, split
    while left < split and right < count:
        earlier = int(load(keys + 4 * left, np.int32) <= load(keys + 4 * right, np.int32))
        store(result + 4 * (left + right - split), np.uint32, right + earlier * (left - right))
        left, right = left + earlier, right + 1 - earlier
    rest = left if left < split else right
    for n in range(left + right - split, count):
        store(result + 4 * n, np.uint32, rest)
        rest += 1
