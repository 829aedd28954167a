"""The tile files as compiled code keeps them: `state`'s TileFile, Claim and Liveness, less faults.

Where those would raise, these say no, and Python takes the bundle.
"""

import numpy as np

from ptosim.engine.isa.registers import HAND_SIZE, TILE_REGISTERS
from ptosim.engine.native.entries import inline
from ptosim.engine.native.pointers import record
from ptosim.engine.replay.layout import BLOCK, FILE, HANDS, PE_COUNT

_FILE_BYTES, _BLOCK_BYTES = FILE.itemsize, BLOCK.itemsize


def file_of(bench: np.void, number: int) -> np.void:
    return record(bench["files"] + number * _FILE_BYTES, FILE)


@inline
def allocate(bench: np.void, order: int) -> int:
    """A payload with one user, or 0 if the arena is full."""
    payload: int = bench["free"][order]
    if payload:
        bench["free"][order] = record(payload - _BLOCK_BYTES, BLOCK)["next"]
    else:
        payload = bench["arena"] + _BLOCK_BYTES
        if payload + (1 << order) > bench["arena_end"]:
            return 0
        bench["arena"] = payload + (1 << order)
    block = record(payload - _BLOCK_BYTES, BLOCK)
    block["users"], block["order"] = 1, order
    return payload


def share(bench: np.void, payload: int) -> None:
    """A payload outside the arena is an array that Python keeps."""
    if bench["arena_start"] < payload < bench["arena_end"]:
        record(payload - _BLOCK_BYTES, BLOCK)["users"] += 1


@inline
def release(bench: np.void, payload: int) -> None:
    if bench["arena_start"] < payload < bench["arena_end"]:
        block = record(payload - _BLOCK_BYTES, BLOCK)
        block["users"] -= 1
        if not block["users"]:
            block["next"] = bench["free"][block["order"]]
            bench["free"][block["order"]] = payload


@inline
def write(bench: np.void, file: np.void, place: int, kind: int, charge: int, payload: int) -> None:
    """The file takes over one use of the payload."""
    release(bench, file["payloads"][place])
    file["used"] += charge - file["charges"][place]
    file["kinds"][place], file["charges"][place], file["payloads"][place] = kind, charge, payload
    file["changed"] |= 1 << place
    file["freed"] &= ~(1 << place)


def resolve(file: np.void, name: int) -> int:
    """-1 if the name reaches too far back."""
    if name < TILE_REGISTERS:
        return name
    hand, age = (name - TILE_REGISTERS) // HAND_SIZE, name % HAND_SIZE
    return _at_age(file, hand, age) if age < file["named"][hand] else -1


def _at_age(file: np.void, hand: int, age: int) -> int:
    register: int = hand * HAND_SIZE + (file["ages"][hand] >> 4 * age & 15)
    return register


@inline
def next_register(bench: np.void, file: np.void, hand: int, taken: int) -> int:
    """`taken` has a bit for each register. -1 if there is none to be had."""
    if file["named"][hand] < HAND_SIZE:
        for register in range(hand * HAND_SIZE, (hand + 1) * HAND_SIZE):
            if not (file["kinds"][register] or taken >> register & 1):
                return register
    age = file["named"][hand]
    while age:
        age -= 1
        oldest = _at_age(file, hand, age)
        if not taken >> oldest & 1:
            return oldest if file["freed"] >> oldest & 1 or not bench["explicit"] else -1
    return -1


@inline
def unname(file: np.void, register: int) -> None:
    hand = register // HAND_SIZE
    age = file["named"][hand] - 1
    while age >= 0 and _at_age(file, hand, age) != register:
        age -= 1
    if age >= 0:
        ages, newer = file["ages"][hand], ~(-1 << 4 * age)
        file["named"][hand] -= 1
        file["ages"][hand] = (ages & newer | ages >> 4 & ~newer) & ~(-1 << 4 * file["named"][hand])


def name(file: np.void, register: int) -> None:
    hand = register // HAND_SIZE
    file["ages"][hand] = file["ages"][hand] << 4 | register % HAND_SIZE
    file["named"][hand] += 1


def in_step(bench: np.void) -> bool:
    first, differences = file_of(bench, 0), 0
    for pe in range(1, PE_COUNT):
        file = file_of(bench, pe)
        for hand in range(HANDS):
            differences |= file["ages"][hand] ^ first["ages"][hand]
            differences |= file["named"][hand] ^ first["named"][hand]
    return not differences


@inline
def load_of(file: np.void, count: int) -> int:
    """The bytes of the first `count` sources and of the open generations, each counted once."""
    load, seen = 0, 0
    assembling = max(file["open"][0], file["open"][1], file["open"][2], file["open"][3]) >= 0
    for n in range(count + HANDS * assembling):
        place = file["sources"][n] if n < count else file["open"][n - count]
        if place >= 0 and not seen >> place & 1:
            load += file["charges"][place]
            seen |= 1 << place
    return load


@inline
def overflows(file: np.void, count: int, pool_bytes: int) -> bool:
    """Whether to read the first `count` sources would prove that the pool was once overfull."""
    reads, size = 0, 0
    for n in range(count):
        place = file["sources"][n]
        if (file["live"] & ~reads) >> place & 1:
            size += file["charges"][place]
            reads |= 1 << place
    place, peak = file["newest"], file["peak"]
    while size:
        if peak + size > pool_bytes:
            return True
        size -= file["charges"][place] * (reads >> place & 1)
        place, peak = file["older"][place], peak - file["rises"][place]
    return False


@inline
def advance(file: np.void, count: int, load: int, site: int) -> None:
    """Count a bundle that reads the first `count` sources."""
    file["clock"] += 1
    file["load"], live = load, file["live"]
    for n in range(count):
        forget(file, file["sources"][n], file["charges"][file["sources"][n]])
    if file["newest"] >= 0 and load > file["peak"]:
        _raise_peak(file, file["newest"], load - file["peak"], file["clock"], site)
        file["peak"] = load
    for n in range(count):
        if (live & ~file["live"]) >> file["sources"][n] & 1:
            touch(file, file["sources"][n], site)


@inline
def touch(file: np.void, place: int, site: int) -> None:
    newest = file["newest"]
    if newest >= 0:
        file["newer"][newest] = place
    file["older"][place], file["newer"][place], file["newest"] = newest, -1, place
    file["touched"][place] = file["peak_clocks"][place] = file["clock"]
    file["live"] |= 1 << place
    file["rises"][place], file["peak"], file["peak_sites"][place] = -file["peak"], 0, site


@inline
def forget(file: np.void, place: int, live_bytes: int) -> None:
    if not file["live"] >> place & 1:
        return
    file["live"] ^= 1 << place
    file["peak"] += live_bytes
    older, newer = file["older"][place], file["newer"][place]
    rise = file["rises"][place] + live_bytes
    if older >= 0:
        file["newer"][older] = newer
        if rise > 0:
            _raise_peak(file, older, rise, file["peak_clocks"][place], file["peak_sites"][place])
            rise = 0
    if newer >= 0:
        file["older"][newer] = older
        file["rises"][newer] += rise
    else:
        file["newest"] = older
        file["peak"] -= rise


def _raise_peak(file: np.void, place: int, rise: int, clock: int, site: int) -> None:
    file["rises"][place] += rise
    file["peak_clocks"][place], file["peak_sites"][place] = clock, site
