"""Who last stored each byte, and which stores are ordered before which PE.

A PE that loads what another stored comes after that store, and after all that came before it. That
one rule covers spin barriers, flags, locks and atomics.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.diagnose import layout, ranges, records
from ptosim.engine.diagnose.layout import (
    COPY,
    FIRST_BYTE,
    KNOWN,
    MARK_TIME,
    MARKS,
    PAGE_BUCKETS,
    PE_COUNT,
    SHIFT,
    UPDATED,
)
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import compiled_form, inline
from ptosim.engine.native.pointers import words
from ptosim.engine.state.events import PE
from ptosim.engine.state.pages import PAGE_BITS, PAGE_BYTES

_COARSEST = 8
_FEW = 32
"""Fewer marks are quicker to take one by one than as an array."""


def run_end(marks: int, start: int, stop: int) -> int:
    """Where the marks first differ from that at `start`."""
    if stop - start < _FEW:
        return _run_end(marks, start, stop)
    found = pointers.array(marks + 8 * start, np.int64, stop - start)
    return start + int((found != found[0]).argmax() or len(found))


@compiled_form(run_end)
def _run_end(marks: int, start: int, stop: int) -> int:
    found, end = words(marks), start + 1
    while end < stop and found[end] == found[start]:
        end += 1
    return end


def fill(marks: int, start: int, stop: int, mark: int) -> None:
    if stop - start < _FEW:
        _fill(marks, start, stop, mark)
    else:
        pointers.array(marks + 8 * start, np.int64, stop - start)[:] = mark


@compiled_form(fill)
def _fill(marks: int, start: int, stop: int, mark: int) -> None:
    for n in range(start, stop):
        words(marks)[n] = mark


def count_changes(old: int, new: int, length: int) -> int:
    before, after = (pointers.array(each, np.uint8, length) for each in (old, new))
    return int(np.count_nonzero(before != after))


@compiled_form(count_changes)
def _count_changes(old: int, new: int, length: int) -> int:
    count = 0
    for n in range(length):
        count += pointers.load(old + n, np.uint8) != pointers.load(new + n, np.uint8)
    return count


def marks_at(shadow: Any, addresses: NDArray[np.int64]) -> NDArray[np.int64]:
    """It is quick if neighbours lie on one page."""
    found, numbers = np.zeros_like(addresses), addresses >> PAGE_BITS
    edges = np.flatnonzero(np.diff(numbers, prepend=-1, append=-1)).tolist()
    for start, stop in pairwise(edges):
        if page := records.find(shadow, PAGE_BUCKETS, int(numbers[start])):
            shift = words(page)[SHIFT]
            known = pointers.array(words(page)[MARKS], np.int64, PAGE_BYTES >> shift)
            found[start:stop] = known[(addresses[start:stop] & PAGE_BYTES - 1) >> shift]
    return found


@inline
def load(shadow: Any, address: int, length: int, ordering: bool) -> int:
    """Within one page. Gives the count of bytes that nothing gave or wrote."""
    found = records.find(shadow, PAGE_BUCKETS, address >> PAGE_BITS)
    if not found:
        return outside(shadow, shadow[layout.GIVEN], address, address + length)
    shift, marks, offset = words(found)[SHIFT], words(found)[MARKS], address & PAGE_BYTES - 1
    start, stop, missing = offset >> shift, (offset + length - 1 >> shift) + 1, 0
    while start < stop:
        mark, end = words(marks)[start], run_end(marks, start, stop)
        if not mark:
            low, high = max(offset, start << shift), min(offset + length, end << shift)
            base = address - offset
            missing += outside(shadow, shadow[layout.GIVEN], base + low, base + high)
        elif ordering and not _ordered(shadow, mark):
            _follow(shadow, mark)
        start = end
    return missing


@inline
def outside(shadow: Any, known: int, start: int, stop: int) -> int:
    """How many of these bytes a set of ranges lacks."""
    count = ranges.count_outside(words(known), start, stop)
    if count and shadow[FIRST_BYTE] < 0:
        shadow[FIRST_BYTE] = ranges.first_outside(words(known), start)
    return count


@inline
def _ordered(shadow: Any, mark: int) -> bool:
    pe, other, time = shadow[PE], mark & PE_COUNT - 1, mark >> MARK_TIME
    return bool(
        pe == other or time <= max(shadow[layout.MET], shadow[KNOWN + PE_COUNT * pe + other])
    )


def _follow(shadow: Any, mark: int) -> None:
    """What the other PE knows now stands for what it knew then, which can only hide a race."""
    other = mark & PE_COUNT - 1
    ours, theirs = KNOWN + PE_COUNT * shadow[PE], KNOWN + PE_COUNT * other
    for pe in range(PE_COUNT):
        shadow[ours + pe] = max(shadow[ours + pe], shadow[theirs + pe])
    shadow[ours + other] = mark >> MARK_TIME
    shadow[ours + shadow[PE]] = 0


@inline
def store(shadow: Any, address: int, length: int, data: int, mark: int) -> int:
    """Within one page. Gives the count of bytes in which it races."""
    offset, racing = address & PAGE_BYTES - 1, 0
    found = records.find(shadow, PAGE_BUCKETS, address >> PAGE_BITS)
    if not found or (offset | length) & (1 << words(found)[SHIFT]) - 1:
        found = _refined(shadow, address >> PAGE_BITS, found, offset | length)
        if not found:
            return 0
    page = words(found)
    shift, marks, copy = page[SHIFT], page[MARKS], page[COPY]
    start, stop = offset >> shift, offset + length >> shift
    while copy and start < stop:
        old, end = words(marks)[start], run_end(marks, start, stop)
        # To release a lock is to overwrite the last try of whoever waits for it.
        if not (_ordered(shadow, old) or (old & UPDATED and not mark & UPDATED)):
            done, size = (start << shift) - offset, end - start << shift
            racing += _race(shadow, old, address + done, copy + offset + done, data + done, size)
        start = end
    fill(marks, offset >> shift, stop, mark)
    if copy:
        pointers.copy(copy + offset, data, length)
    return racing


def _race(shadow: Any, rival: int, address: int, old: int, new: int, length: int) -> int:
    count = count_changes(old, new, length)
    if count and shadow[FIRST_BYTE] < 0:
        n = 0
        while pointers.load(old + n, np.uint8) == pointers.load(new + n, np.uint8):
            n += 1
        shadow[FIRST_BYTE], shadow[layout.RIVAL] = address + n, rival
    return count


def _refined(shadow: Any, number: int, found: int, edges: int) -> int:
    """The page, with marks fine enough for a store with these edges. 0 if there is no room."""
    shift = words(found)[SHIFT] if found else _COARSEST
    while edges & (1 << shift) - 1:
        shift -= 1
    marks = records.allocate(shadow, 8 * PAGE_BYTES >> shift)
    size = 0 if found else 8 * layout.PAGE_WORDS + PAGE_BYTES * shadow[layout.RACING]
    new = records.allocate(shadow, size)
    if shadow[layout.FULL]:
        return 0
    page = words(found if found else new)
    if found:
        start, stop, finer = 0, PAGE_BYTES >> page[SHIFT], page[SHIFT] - shift
        while start < stop:
            end = run_end(page[MARKS], start, stop)
            fill(marks, start << finer, end << finer, words(page[MARKS])[start])
            start = end
    else:
        records.enter(shadow, PAGE_BUCKETS, number, new)
        page[COPY] = (new + 8 * layout.PAGE_WORDS) * shadow[layout.RACING]
    page[SHIFT], page[MARKS] = shift, marks
    return found if found else new
