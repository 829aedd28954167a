"""What is made of each event. It runs as Python or as machine code, whichever tier tells of it."""

from typing import Any

import numpy as np

from ptosim.engine.diagnose import layout, marks, ranges, records, usage
from ptosim.engine.diagnose.layout import (
    ADDRESS_MASK,
    FIRST_BYTE,
    GIVEN,
    LOADED,
    NOW,
    OBJECTS,
    PARTIAL,
    PERMITTED,
)
from ptosim.engine.isa.registers import SP
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry, inline
from ptosim.engine.native.pointers import words
from ptosim.engine.state import events
from ptosim.engine.state.events import ADDRESS, DATA, KIND, LANES, LENGTH, PE, ROWS, STRIDE
from ptosim.engine.state.pages import PAGE_BYTES

_RED_ZONE, _FRAMES, _DEEPEST = 256, 1 << 16, 1 << 27
"""Bytes of a stack: below sp; above it, if the program set it; and below where it started."""
_SITE_BYTES = 8 * layout.SITE_WORDS


@Entry
def judge(address: int) -> int:
    shadow = words(address)
    kind = shadow[KIND]
    if shadow[layout.FULL]:
        return 0
    if kind == events.LOCAL_TILES or kind == events.SHARED_TILES:
        usage.use(shadow, shadow[PE] if kind == events.LOCAL_TILES else layout.SHARED_FILE)
    elif kind == events.MEETING:
        shadow[layout.MET] = shadow[NOW]
    else:
        if kind <= events.STORE:
            shadow[ROWS], shadow[STRIDE], shadow[LANES] = 1, 0, 0
        shadow[FIRST_BYTE] = -1
        if kind == events.LOAD or kind == events.TILE_LOAD:
            _load(shadow)
        else:
            _store(shadow)
    return 0


@inline
def _row(shadow: Any, row: int) -> int:
    if shadow[LANES]:
        return int(words(shadow[LANES])[row] & ADDRESS_MASK)
    return int(shadow[ADDRESS] + row * shadow[STRIDE] & ADDRESS_MASK)


@inline
def _rows(shadow: Any) -> tuple[int, int]:
    """Their count and length, where those that lie end to end are one."""
    if shadow[STRIDE] == shadow[LENGTH]:
        return 1, shadow[ROWS] * shadow[LENGTH]
    return shadow[ROWS], shadow[LENGTH]


@inline
def _within(shadow: Any, known: int) -> bool:
    """Whether one range of a set plainly holds all the rows."""
    first, last = _row(shadow, 0), _row(shadow, shadow[ROWS] - 1)
    plain = not shadow[LANES] and -(1 << 40) < shadow[STRIDE] < 1 << 40
    return plain and ranges.holds(words(known), min(first, last), max(first, last) + shadow[LENGTH])


def _excused(shadow: Any, known: int) -> bool:
    """Bytes that a set lacks may be on a stack, or be data of which a listing says nothing."""
    sp, top = (
        words(shadow[layout.REGISTERS + shadow[PE]])[SP],
        shadow[layout.STACK_TOPS + shadow[PE]],
    )
    sp &= ADDRESS_MASK
    top = top if sp <= top < sp + _DEEPEST else sp + _FRAMES
    if sp and sp - _RED_ZONE <= shadow[FIRST_BYTE] < top:
        return True
    start = _row(shadow, 0)
    return bool(shadow[PARTIAL]) and not ranges.holds(words(known), start, start + 1)


@inline
def _load(shadow: Any) -> None:
    """No PE can act on a tile's contents, so a tile's load orders only PEs that are in step."""
    scalar = shadow[KIND] == events.LOAD
    ordering = bool(shadow[layout.RACING] and (scalar or shadow[layout.IN_STEP]))
    if scalar:
        shadow[LOADED + shadow[PE]] = shadow[ADDRESS]
    if not ordering and _within(shadow, shadow[GIVEN]):
        return
    (rows, length), missing = _rows(shadow), 0
    for row in range(rows):
        address, left = _row(shadow, row), length
        while left:
            size = min(left, PAGE_BYTES - (address & PAGE_BYTES - 1))
            missing += marks.load(shadow, address, size, ordering)
            address, left = address + size, left - size
    # The C library reads a string by whole words, and so past its end.
    wordwise = scalar and shadow[layout.COMPILED] and length == 8 and missing < length
    if missing and not (wordwise or _excused(shadow, shadow[GIVEN])):
        records.report(shadow, layout.UNWRITTEN, missing, 0)


@inline
def _store(shadow: Any) -> None:
    """With no DATA, only its place is judged."""
    kind, pe = shadow[KIND], shadow[PE]
    if shadow[ROWS] > 1 and not shadow[LANES] and -shadow[LENGTH] < shadow[STRIDE] < shadow[LENGTH]:
        records.report(shadow, layout.OVERLAP, 0, 0)
    if not (shadow[PERMITTED] and _is_stray(shadow)) and not _within(shadow, shadow[OBJECTS]):
        _check_objects(shadow)
    shadow[NOW] += 1
    site = (records.site(shadow) - shadow[layout.SITES]) // _SITE_BYTES
    mark = shadow[NOW] << layout.MARK_TIME | site << layout.MARK_SITE | pe
    if kind == events.UPDATE or (kind == events.STORE and shadow[LOADED + pe] == shadow[ADDRESS]):
        mark |= layout.UPDATED
    shadow[LOADED + pe], shadow[FIRST_BYTE], shadow[layout.LAST_MARK] = -1, -1, mark
    (rows, length), data, racing = _rows(shadow), shadow[DATA], 0
    for row in range(rows if data else 0):
        address, left = _row(shadow, row), length
        while left:
            size = min(left, PAGE_BYTES - (address & PAGE_BYTES - 1))
            racing += marks.store(shadow, address, size, data, mark)
            address, data, left = address + size, data + size, left - size
    if racing and kind != events.UPDATE:
        records.report(shadow, layout.RACE, racing, shadow[layout.RIVAL])


def _is_stray(shadow: Any) -> bool:
    if _within(shadow, shadow[PERMITTED]):
        return False
    (rows, length), stray = _rows(shadow), 0
    for row in range(rows):
        address = _row(shadow, row)
        stray += marks.outside(shadow, shadow[PERMITTED], address, address + length)
    if not stray or _excused(shadow, shadow[PERMITTED]):
        return False
    records.report(shadow, layout.STRAY, stray, 0)
    return True


def _check_objects(shadow: Any) -> None:
    """A store belongs to the object in which it starts, and so does each lane of a scatter."""
    objects, (rows, length), home = words(shadow[OBJECTS]), _rows(shadow), 0
    for row in range(rows if objects[0] else 0):
        start = _row(shadow, row)
        place = ranges.following(objects, start)
        if not row or shadow[LANES]:
            home = place if place and objects[place] <= start else 0
        place += 2 * (place == home)
        entered = home and 0 < place < 2 * objects[0] and objects[place] < start + length
        if entered and not _clears(shadow, home, start, start + length):
            shadow[FIRST_BYTE] = max(start, objects[place])
            records.report(shadow, layout.STRAY, 0, objects[home])
            return


def _clears(shadow: Any, home: int, start: int, stop: int) -> bool:
    """Scalar code may zero .bss word by word, or set several whole objects at once."""
    objects = words(shadow[OBJECTS])
    if shadow[KIND] != events.STORE:
        return False
    if objects[home] == start and not ranges.holds(objects, stop - 1, stop + 1):
        return True
    zeros = stop - start <= 8
    for n in range(stop - start if zeros else 0):
        zeros &= not pointers.load(shadow[DATA] + n, np.uint8)
    return zeros
