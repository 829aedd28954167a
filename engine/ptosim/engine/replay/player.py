"""Committing a bundle from its tape: check, compute, commit, and so nothing to undo."""

import numpy as np

from ptosim.engine.isa.registers import HAND_SIZE
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry, inline
from ptosim.engine.native.pointers import array, record
from ptosim.engine.replay import files, keys, scattered, telling
from ptosim.engine.replay.files import file_of
from ptosim.engine.replay.heap import LINE_BYTES
from ptosim.engine.replay.keys import MIXER
from ptosim.engine.replay.layout import (
    APART,
    BENCH,
    BREATH,
    CLAIM,
    ENTRY,
    FREED,
    GPR,
    KERNEL,
    LOAD,
    LOG_PLACES,
    LOG_SIZE,
    PAGES,
    PARENT,
    PASS,
    PATCH,
    PIN,
    PLAYBACK,
    RESULT,
    RESULT_SLOTS,
    SCATTERED,
    SHARED,
    STORE,
    TRANSFER,
)
from ptosim.engine.replay.paging import use_page
from ptosim.engine.state.pages import PAGE_BITS, PAGE_BYTES

_REFUSED, _DONE, _OTHER_WAY = range(3)
"""How a tape ends. With these registers or payloads, Python may have gone another way."""
_NEXT = 8 * (PLAYBACK.names or ()).index("next")
_PROBE = STORE + 1
_FARTHEST = 1 << 40
"""Beyond this a stride's product with a count of rows might wrap."""
_EVERY_BYTE = 0x0101_0101


@Entry
def commit(address: int) -> int:
    """Commit the bundles of a bench's group. Gives 0, with nothing changed, if Python must."""
    bench = record(address, BENCH)
    if bench["logged"] == LOG_SIZE or bench["fuel"] < 0:
        bench["miss"] = BREATH
        return 0
    if bench["manner"] != APART and bench["last_use"] and not files.in_step(bench):
        return 0
    head = link = keys.tape(bench)
    while link:
        following = pointers.load(link, np.int64)
        if not following:
            keys.missed(bench)
            break
        tape = record(following, PLAYBACK)
        ending = _play(bench, tape) if _suits(bench, tape) else _OTHER_WAY
        if ending != _OTHER_WAY:
            if link != head:  # the next bundle is likely to go the same way
                pointers.store(link, np.int64, tape["next"])
                tape["next"] = pointers.load(head, np.int64)
                pointers.store(head, np.int64, following)
            return ending
        link = following + _NEXT
    return 0


@inline
def _play(bench: np.void, tape: np.void) -> int:
    # A watcher cannot place a site that Python lent, and only Python words what is ignored.
    if bench["watch"] and (tape["ignores"] or bench["sites"][tape["first"]] & 1):
        return _REFUSED
    if not _claim(bench, tape):
        return _REFUSED
    orders, made = array(tape["orders"][0], np.int64, tape["orders"][1]), 0
    while made < len(orders):
        bench["slots"][RESULT_SLOTS + made] = payload = files.allocate(bench, orders[made])
        if not payload:
            break
        made += 1
    ending = _compute(bench, tape) if made == len(orders) else _REFUSED
    if ending == _DONE:
        _publish(bench, tape)
        if bench["watch"]:
            telling.tell_of(bench, tape)
    for n in range(made):
        files.release(bench, bench["slots"][RESULT_SLOTS + n])
    return ending


@inline
def _suits(bench: np.void, tape: np.void) -> bool:
    """The GPRs that Python looked at hold what they held then."""
    differences = 0
    for pin in array(tape["pins"][0], PIN, tape["pins"][1]):
        value = pointers.load(bench["slots"][pin["slot"]] + pin["offset"], np.int64)
        differences |= value ^ pin["value"]
    return not differences


@inline
def _claim(bench: np.void, tape: np.void) -> bool:
    """Find registers and room on each PE."""
    pool = bench["pool_bytes"]
    for claim in array(tape["claims"][0], CLAIM, tape["claims"][1]):
        file, taken, freed = file_of(bench, claim["pe"]), 0, 0
        for n in range(claim["count"]):
            file["taken"][n] = register = files.next_register(bench, file, claim["hands"][n], taken)
            if register < 0:
                return False
            taken, freed = taken | 1 << register, freed + file["charges"][register]
        if bench["last_use"]:
            file["needed"] = claim["asked"] + files.load_of(file, claim["reads"])
            if file["needed"] > pool or files.overflows(file, claim["reads"], pool):
                return False
        # Views must fit before any tile is recycled.
        elif file["used"] + claim["asked"] - (0 if claim["views"] else freed) > pool:
            return False
    return not files.overflows(file_of(bench, SHARED), tape["reads_shared"], pool)


@inline
def _compute(bench: np.void, tape: np.void) -> int:
    """Stores come last on a tape, and are only probed here."""
    for patch in array(tape["patches"][0], PATCH, tape["patches"][1]):
        pointers.store(patch["word"], np.int64, bench["slots"][patch["slot"]] + patch["offset"])
    raised = tape["flags"]
    for each in array(tape["passes"][0], PASS, tape["passes"][1]):
        if each["kind"] == KERNEL:
            flags = pointers.call(each["function"], each["words"])
            if flags & each["barred"] or (each["wanted"] and not flags & each["wanted"]):
                return _OTHER_WAY
            raised |= flags * _EVERY_BYTE & each["kept"]
        elif each["kind"] == SCATTERED:
            if not scattered.act(bench, each, scattered.PREPARE):
                return _REFUSED
        elif each["kind"] == GPR:
            continue
        elif not _transfer(bench, each["words"], LOAD if each["kind"] == LOAD else _PROBE):
            return _REFUSED
    bench["raised"], bench["wrote_shared"] = raised, tape["writes_shared"]
    return _DONE


def _transfer(bench: np.void, words: int, action: int) -> bool:
    """It says no to all that `Rectangle.probe` has to look at twice, and to a page not at hand."""
    given = record(words, TRANSFER)
    rows, width, data = given["rows"], given["width"], given["data"]
    base, stride = (
        pointers.load(given["address"], np.int64),
        pointers.load(given["stride"], np.int64),
    )
    if base < 0 or not -_FARTHEST < stride < _FARTHEST or (base | stride) & given["size"] - 1:
        return False
    first = base + given["top"] * stride + given["left"]
    last = first + (rows - 1) * stride
    if min(first, last) < 0 or max(first, last) > bench["memory_bytes"] - width:
        return False
    if stride == width:
        rows, width = 1, rows * width
    table, number, page = bench["readable"] if action == LOAD else bench["writable"], -1, 0
    for row in range(rows):
        address, left = first + row * stride, width
        while left:
            if address >> PAGE_BITS != number:
                number = address >> PAGE_BITS
                page = use_page(table, number)
                if not page:
                    bench["miss"], bench["page"], bench["storing"] = PAGES, number, action != LOAD
                    return False
            offset = address & PAGE_BYTES - 1
            length = min(left, PAGE_BYTES - offset)
            pointers.prefetch(page + offset + length + LINE_BYTES)  # for a tile further along
            if action == LOAD:
                _copy(data, page + offset, length)
            elif action == STORE:
                _copy(page + offset, data, length)
            address, data, left = address + length, data + length, left - length
    return True


@inline
def _copy(destination: int, source: int, length: int) -> None:
    """A copy of a known length is no call, and many tiles have rows of one cache line."""
    if length == LINE_BYTES:
        pointers.copy(destination, source, LINE_BYTES)
    else:
        pointers.copy(destination, source, length)


@inline
def _publish(bench: np.void, tape: np.void) -> None:
    for each in array(tape["passes"][0], PASS, tape["passes"][1]):
        if each["kind"] == STORE:
            _transfer(bench, each["words"], STORE)
        elif each["kind"] == SCATTERED:
            scattered.act(bench, each, scattered.PUBLISH)
        elif each["kind"] == GPR:
            pointers.copy(pointers.words(each["words"])[0], pointers.words(each["words"])[1], 8)
    if bench["last_use"]:
        for claim in array(tape["claims"][0], CLAIM, tape["claims"][1]):
            file = file_of(bench, claim["pe"])
            files.advance(file, claim["reads"], file["needed"], bench["sites"][claim["pe"]])
    destinations, site = 0, bench["sites"][tape["first"]]
    count = tape["reads_shared"]
    if count:
        shared, load = file_of(bench, SHARED), 0
        for n in range(count):
            load += shared["charges"][shared["sources"][n]]
        files.advance(shared, count, load, site)
    for result in array(tape["results"][0], RESULT, tape["results"][1]):
        if result["taken"] == FREED:
            _free(bench, result)
            continue
        place = _put(bench, result, bench["sites"][result["site"]])
        if result["file"] == tape["first"]:
            destinations = destinations << 8 | place
    raised = bench["raised"]
    flags = (raised | raised >> 8 | raised >> 16 | raised >> 24) & 0xFF
    bench["flags"] |= flags
    bench["bundles"] += 1
    bench["fuel"] -= tape["cost"]
    if bench["logging"] or tape["departs"]:
        _log(bench, tape, tape["number"] << 40 | flags << 32 | destinations, site * tape["departs"])


def _log(bench: np.void, tape: np.void, what: int, site: int) -> None:
    """Equal bundles share an entry, as a rule, so that Python has few to read."""
    sources, entries = 0, array(bench["entries"], ENTRY, LOG_SIZE)
    for n in range(tape["sources"]):
        sources = sources << 8 | file_of(bench, tape["first"])["sources"][n]
    latest = array(bench["latest"], np.int32, LOG_PLACES)
    place = ((what ^ site) * MIXER + sources) * MIXER >> 40 & LOG_PLACES - 1
    entry = entries[latest[place]]
    same = entry["what"] == what and entry["sources"] == sources and entry["site"] == site
    if latest[place] >= bench["distinct"] or not same:
        latest[place], entry = bench["distinct"], entries[bench["distinct"]]
        entry["what"], entry["sources"], entry["site"] = what, sources, site
        entry["departs"], entry["times"] = tape["departs"], 0
        bench["distinct"] += 1
    entry["times"] += 1
    array(bench["log"], np.int32, LOG_SIZE)[bench["logged"]] = latest[place]
    bench["logged"] += 1


@inline
def _free(bench: np.void, result: np.void) -> None:
    file = file_of(bench, result["file"])
    place = file["sources"][result["place"]]
    files.write(bench, file, place, result["kind"], 0, 0)
    files.forget(file, place, 0)
    file["freed"] |= 1 << place


@inline
def _put(bench: np.void, result: np.void, site: int) -> int:
    """TileFile's `push`, `hold` or `write`, or SharedFile's `put`. Gives the register."""
    file, place = file_of(bench, result["file"]), result["place"]
    if result["taken"] == PARENT:
        place = file["sources"][place]
    elif result["file"] < SHARED:
        place = file["taken"][result["taken"]] if result["taken"] >= 0 else file["open"][place]
        files.unname(file, place)
        file["open"][place // HAND_SIZE] = -1 if result["named"] else place
        if result["named"]:
            files.name(file, place)
    payload = bench["slots"][result["slot"]] if result["slot"] >= 0 else 0
    files.share(bench, payload)
    files.write(bench, file, place, result["kind"], result["charge"], payload)
    file["made"] |= result["named"] << place
    if result["taken"] == PARENT:
        return int(place)
    file["sites"][place] = site
    if bench["last_use"]:
        files.forget(file, place, 0)
        if result["file"] == SHARED:
            files.advance(file, 0, result["charge"], site)
        if result["named"] and result["charge"]:
            file["born"][place] = file["clock"]
            files.touch(file, place, site)
    return int(place)
