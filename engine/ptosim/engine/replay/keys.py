"""What compiled code asks of what Python has taught it. A miss gives 0, and leaves its key."""

import numpy as np

from ptosim.engine.isa.registers import TILE_REGISTERS
from ptosim.engine.native import pointers, tables
from ptosim.engine.native.entries import inline
from ptosim.engine.replay.files import file_of, resolve
from ptosim.engine.replay.layout import (
    HEADER,
    MEETING,
    NODE,
    PE_COUNT,
    REGISTER_SLOTS,
    SHARED,
    SHARED_GENERATIONS,
    TAPE,
)

MIXER = 0x2545_F491_4F6C_DD1D


@inline
def first_of(group: int) -> tuple[int, int]:
    """The first PE of those that have a bit here, and the bits of the rest."""
    bit = group & -group
    return (bit >> 1) - (bit >> 3), group ^ bit


@inline
def _hash(bench: np.void, length: int) -> int:
    key, mixed = bench["key"], 0
    for n in range(length):
        mixed = (mixed ^ mixed >> 29 ^ key[n]) * MIXER
    return mixed


@inline
def _fits(bench: np.void, length: int, answer: int) -> bool:
    """An answer is its value, its key's length, and its key."""
    key, known = bench["key"], pointers.words(answer)
    if not answer or known[1] != length:
        return False
    differences = 0
    for n in range(length):
        differences |= known[2 + n] ^ key[n]
    return not differences


@inline
def _answer(bench: np.void, length: int) -> int:
    bench["length"] = length
    answer = tables.find(bench["table"], _hash(bench, length))
    if _fits(bench, length, answer):
        return answer
    missed(bench)
    return 0


@inline
def _look_up(bench: np.void, length: int) -> int:
    answer = _answer(bench, length)
    return pointers.load(answer, np.int64) if answer else 0


def missed(bench: np.void) -> None:
    bench["miss"], bench["hash"] = bench["key"][0] & 0xFF, _hash(bench, bench["length"])


@inline
def successor(bench: np.void, node: int, word: int, latched: int) -> int:
    """The header after one more command, whose register holds `latched`. Node 0 is none."""
    key = bench["key"]
    key[0], key[1], key[2], key[3] = HEADER, node, word, latched
    return _look_up(bench, 4)


@inline
def successor_in_step(bench: np.void, node: int, word: int, register: int) -> int:
    """The same in a dispatch, where a command latches its register on every PE."""
    key = bench["key"]
    key[0], key[1], key[2] = HEADER | 1 << 8, node, word
    if not register:
        return _look_up(bench, 3)
    for pe in range(PE_COUNT):
        key[3 + pe] = pointers.words(bench["slots"][REGISTER_SLOTS + pe])[register]
    return _look_up(bench, 3 + PE_COUNT)


def meeting(bench: np.void, pe: int, arrived: int, scene: int) -> int:
    """The bits of the PEs that commit with `pe`, or WAIT. `scene` is all else that decides.

    The second byte of a WAIT has the PEs that it is for, unless the ISA requires it.
    """
    key, shared, length = bench["key"], file_of(bench, SHARED), 2
    key[0], key[1] = MEETING | pe << 8 | arrived << 16, scene
    for each in range(PE_COUNT):
        if arrived >> each & 1:
            node, key[length] = pointers.record(bench["nodes"][each], NODE), bench["nodes"][each]
            for n in range(node["shared_reads"]):
                key[length + 1 + n] = shared["kinds"][node["shared_ids"][n]]
            length += 1 + node["shared_reads"]
    return _look_up(bench, length)


@inline
def tape(bench: np.void) -> int:
    """Where the address of the group's first tape is kept. This resolves the names of its tiles.

    The key is the headers, and the kind of every tile that they name.
    """
    group = bench["group"]
    length = _add(bench, 0, TAPE | group << 8 | bench["manner"] << 16)
    node = pointers.record(0, NODE)
    while group:
        pe, group = first_of(group)
        file, node = file_of(bench, pe), pointers.record(bench["nodes"][pe], NODE)
        if not node["playable"]:
            return 0
        length = _add(bench, length, bench["nodes"][pe])
        for n in range(node["source_count"]):
            file["sources"][n] = register = resolve(file, node["names"][n])
            length = _add_tile(bench, length, pe, register)
        for n in range(node["hand_count"]):
            length = _add_tile(bench, length, pe, file["open"][node["hands"][n]])
    shared = file_of(bench, SHARED)
    for n in range(node["shared_count"]):
        shared["sources"][n] = shared_id = node["shared_ids"][n]
        length = _add_tile(bench, length, SHARED, shared_id)
        if n >= node["shared_reads"]:
            length = _add_tile(bench, length, SHARED_GENERATIONS, shared_id)
    if node["shared_count"] > node["shared_reads"] and not bench["last_use"]:
        length = _add(
            bench, length, shared["used"] | file_of(bench, SHARED_GENERATIONS)["used"] << 32
        )
    bench["length"] = length
    if not _fits(bench, length, node["answer"]):
        node["answer"] = _answer(bench, length)
    return int(node["answer"])


@inline
def _add(bench: np.void, length: int, word: int) -> int:
    bench["key"][length], bench["places"][length] = word, -1
    return length + 1


@inline
def _add_tile(bench: np.void, length: int, number: int, place: int) -> int:
    if place < 0:
        return _add(bench, length, -1)
    file = file_of(bench, number)
    bench["key"][length], bench["slots"][length] = file["kinds"][place], file["payloads"][place]
    bench["places"][length] = number * TILE_REGISTERS + place
    return length + 1
