"""The `routines` as loops, for machine code. Every array is dense."""

from typing import Any

import numpy as np

from ptosim.engine.native import pointers, sorting
from ptosim.engine.native.entries import inline, tight_entry
from ptosim.engine.native.pointers import load, store, words

ADDRESSES = 7
"""The words of a call start with these: the result's, the room's, then those of the arrays.
The next says which loop is wanted."""
TAKE, PUT, SORT, MERGE, COUNT = range(5)


@tight_entry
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
    _sort(result, given[2], sizes[0], sizes[1], sizes[2])
    return 0


def _highest(values: int, count: int) -> int:
    """Of some uint32s. With this known first, the loop that uses them need test none."""
    highest = np.uint32(0)
    for n in range(count):
        highest = max(highest, pointers.array(values, np.uint32, count)[n])
    return int(highest)


@inline
def _take(result: int, table: int, places: int, sizes: Any, size: int) -> int:
    """With a pitch, each place is a row, and an element keeps its column."""
    rows, columns, pitch, limit = sizes[1], sizes[2], sizes[3], sizes[4]
    if rows * columns and _highest(places, rows * columns) >= limit:
        return 1
    for row in range(rows):
        for column in range(columns):
            n = row * columns + column
            place = load(places + 4 * n, np.uint32)
            source = place * pitch + column if pitch else place
            pointers.copy(result + size * n, table + size * source, size)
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
    if _highest(values, rows * columns) > bins:
        return 1
    for row in range(rows):
        for n in range(bins):
            counts[n] = 0
        for column in range(columns):
            counts[load(values + 4 * (row * columns + column), np.uint32)] += 1
        totals, total = pointers.array(result + 4 * row * bins, np.uint32, bins), 0
        for n in range(bins):
            total += counts[n]
            totals[n] = total
    return 0


def _sort(result: int, keys: int, rows: int, columns: int, width: int) -> None:
    for row in range(rows):
        column = 0
        while column < columns:
            start = 4 * (row * columns + column)
            sorting.order(result + start, keys + start, min(width, columns - column))
            column += width


def _merge(result: int, given: int, split: int, count: int) -> None:
    """Each step waits for the one before, so it goes from both ends while neither can run out."""
    keys, places = pointers.array(given, np.int32, count), pointers.array(result, np.uint32, count)
    left, right, last_left, last_right = 0, split, split - 1, count - 1
    both = min(split, count - split)
    for n in range(both):
        earlier = int(keys[left] <= keys[right])
        places[n] = right + earlier * (left - right)
        left, right = left + earlier, right + 1 - earlier
        later = int(keys[last_left] > keys[last_right])
        places[count - 1 - n] = last_right + later * (last_left - last_right)
        last_left, last_right = last_left - later, last_right - 1 + later
    for n in range(both, count - both):
        earlier = int(right == count or (left < split and keys[left] <= keys[right]))
        places[n] = right + earlier * (left - right)
        left, right = left + earlier, right + 1 - earlier
