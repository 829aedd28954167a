"""The step of a tape that gathers or scatters: `Scattered`, as compiled code has it.

It is an entry of its own, so that a program with no such bundle never has it compiled.
"""

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.native import pointers, tables
from ptosim.engine.native.entries import Entry, inline
from ptosim.engine.native.pointers import load, record, words
from ptosim.engine.native.routine_loops import copy_element
from ptosim.engine.replay.layout import BENCH, MANY_PAGES, SCATTERING
from ptosim.engine.replay.paging import use_page
from ptosim.engine.state import events
from ptosim.engine.state.events import ADDRESS, DATA, LANES, LENGTH, ROWS, STRIDE
from ptosim.engine.state.pages import PAGE_BITS, PAGE_BYTES

PREPARE, PUBLISH, TELL = range(3)
"""The turns that it has while a tape is played. The first loads, or probes for a store."""


def room_for(lanes: int) -> NDArray[np.int64]:
    """Enough for a count and each lane's page, or for each lane's address and value."""
    return np.empty(1 + 2 * lanes, np.int64)


def missed_pages(room: int) -> list[int]:
    numbers: list[int] = np.unique(pointers.array(room + 8, np.int64, words(room)[0])).tolist()
    return numbers


@inline
def act(bench: np.void, each: np.void, action: int) -> int:
    """What the player calls, with a pass of this kind."""
    given = record(each["words"], SCATTERING)
    given["bench"], given["action"], given["pe"] = bench["address"], action, each["pe"]
    return pointers.call(each["function"], each["words"])


@Entry
def step(address: int) -> int:
    """Says whether it is prepared, or whether what it has told of is atomic."""
    given = record(address, SCATTERING)
    bench, loads = record(given["bench"], BENCH), given["event"] == events.TILE_LOAD
    if given["action"] == PREPARE:
        return int(_prepare(bench, given, loads))
    if given["action"] == TELL:
        _tell(bench, given)
    elif not loads:
        _store(bench, given)
    return int(given["event"] == events.UPDATE)


@inline
def _is_active(active: int, lane: int) -> bool:
    return not active or load(active + lane, np.uint8) != 0


def _prepare(bench: np.void, given: np.void, loads: bool) -> bool:
    """It says no to all that `probe` refuses. It names all the pages that it lacks at once."""
    addresses, active, data = words(given["addresses"]), given["active"], given["data"]
    size, room, missing = given["size"], words(given["room"]), 0
    table, last = bench["readable"] if loads else bench["writable"], bench["memory_bytes"] - size
    for lane in range(given["count"]):
        if not _is_active(active, lane):
            continue
        address = addresses[lane]
        if (address | last - address) < 0 or address & size - 1:
            return False
        page = tables.find(table, address >> PAGE_BITS)
        if not page:
            missing += 1
            room[missing] = address >> PAGE_BITS
        elif loads:
            copy_element(data + size * lane, page + (address & PAGE_BYTES - 1), size)
    if missing:
        room[0] = missing
        bench["miss"], bench["page"], bench["storing"] = MANY_PAGES, given["room"], not loads
    return not missing


def _store(bench: np.void, given: np.void) -> None:
    addresses, active, data = words(given["addresses"]), given["active"], given["data"]
    size, table = given["size"], bench["writable"]
    for lane in range(given["count"]):
        if _is_active(active, lane):
            page = use_page(table, addresses[lane] >> PAGE_BITS)
            copy_element(page + (addresses[lane] & PAGE_BYTES - 1), data + size * lane, size)


def _tell(bench: np.void, given: np.void) -> None:
    """Of the active lanes. An atomic one has stored what is there once all have had their turn."""
    addresses, size, count = words(given["addresses"]), given["size"], 0
    values = given["room"] + 8 * given["count"]
    for lane in range(given["count"]):
        if _is_active(given["active"], lane):
            words(given["room"])[count] = address = addresses[lane]
            source = given["data"] + size * lane
            if given["event"] == events.UPDATE:
                page = tables.find(bench["writable"], address >> PAGE_BITS)
                source = page + (address & PAGE_BYTES - 1)
            copy_element(values + size * count, source, size)
            count += 1
    if count:
        event = words(bench["watch"])
        event[ADDRESS], event[STRIDE], event[LANES] = 0, 0, given["room"]
        event[ROWS], event[LENGTH], event[DATA] = count, size, values
        events.tell(bench["watch"], given["event"], given["pe"], bench["sites"][given["pe"]])
