"""What a watcher is told of a bundle that is replayed."""

from typing import Any

import numpy as np

from ptosim.engine.native import pointers
from ptosim.engine.native.pointers import array, record
from ptosim.engine.replay import scattered
from ptosim.engine.replay.files import file_of
from ptosim.engine.replay.layout import CLAIM, LOAD, PASS, SCATTERED, SHARED, STORE, TRANSFER
from ptosim.engine.state import events
from ptosim.engine.state.events import ADDRESS, DATA, LANES, LENGTH, MADE, READ, ROWS, STRIDE, tell


def tell_of(bench: np.void, tape: np.void) -> None:
    """Once it has been published, which sets each file's `made`."""
    port = bench["watch"]
    event, atomic = pointers.words(port), 0
    if tape["meets"]:
        tell(port, events.MEETING, 0, 0)
    for each in array(tape["passes"][0], PASS, tape["passes"][1]):
        if each["kind"] == SCATTERED:
            atomic |= scattered.act(bench, each, scattered.TELL)
        elif each["kind"] == LOAD or each["kind"] == STORE:
            given = record(each["words"], TRANSFER)
            event[STRIDE] = pointers.load(given["stride"], np.int64)
            offset = given["top"] * event[STRIDE] + given["left"]
            event[ADDRESS] = pointers.load(given["address"], np.int64) + offset
            event[LENGTH], event[ROWS], event[LANES] = given["width"], given["rows"], 0
            event[DATA] = given["data"]
            kind = events.TILE_LOAD if each["kind"] == LOAD else events.TILE_STORE
            tell(port, kind, each["pe"], bench["sites"][each["pe"]])
    for claim in array(tape["claims"][0], CLAIM, tape["claims"][1]):
        _describe(event, file_of(bench, claim["pe"]), claim["reads"])
        if atomic:  # which has done its work in memory
            event[MADE] = 0
        tell(port, events.LOCAL_TILES, claim["pe"], bench["sites"][claim["pe"]])
    if tape["meets"]:
        _describe(event, file_of(bench, SHARED), tape["reads_shared"])
        tell(port, events.SHARED_TILES, tape["first"], bench["sites"][tape["first"]])
        tell(port, events.MEETING, 0, 0)


def _describe(event: Any, file: np.void, sources: int) -> None:
    read = 0
    for n in range(sources):
        read |= 1 << file["sources"][n]
    event[READ], event[MADE], file["made"] = read, file["made"], 0
