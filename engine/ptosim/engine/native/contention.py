"""A routine for lanes that update the elements of a table one after another, where some share one.

Its loop is an entry of its own, since few programs need it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.datatypes import Bits, Mask
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry
from ptosim.engine.native.kernels import Kernel, StandIn, Strided
from ptosim.engine.native.loops import COUNTS, WORDS_OF_ARRAY
from ptosim.engine.native.pointers import load, words
from ptosim.engine.native.routine_loops import ADDRESSES
from ptosim.engine.native.routines import Use
from ptosim.engine.native.tables import GOLDEN


def found_in_turn(
    keys: NDArray[np.uint64],
    active: Mask | None,
    first: Bits,
    update: Kernel[..., Any],
    operands: Sequence[Bits],
    constants: Sequence[object] = (),
    shortcut: Callable[..., Bits] | None = None,
) -> Bits:
    """What each lane finds: `first`, or what the latest active lane with its key has left.

    A lane leaves `update(found, *operands, *constants)`. All those arrays have one shape and type.
    NumPy takes a round for each lane of the commonest key, unless there is a `shortcut`. That is
    given the keys, `first` and the operands of the lanes that share a key, sorted stably by key.
    """

    def in_rounds(keys: NDArray[np.uint64], found: Bits, *operands: Bits) -> Bits:
        turns = np.arange(len(keys)) - keys.searchsorted(keys)
        for lanes in np.split(turns.argsort(kind="stable"), np.bincount(turns).cumsum()[:-1])[1:]:
            earlier = [each[lanes - 1] for each in (found, *operands)]
            found[lanes], _ = update.interpret([*earlier, *constants])
        return found

    def found(keys: NDArray[np.uint64], active: Mask, first: Bits, *operands: Bits) -> Bits:
        result, lanes = first.copy(), np.flatnonzero(active)
        if len(lanes := lanes[_contended(keys.take(lanes))]):
            shared = (each.take(lanes) for each in (keys, first, *operands))
            result.put(lanes, (shortcut or in_rounds)(*shared))
        return result

    live = np.ones(keys.shape, bool) if active is None else active
    if isinstance(first, np.ndarray):
        return found(keys, live, first, *operands)
    one, slots = Strided(first.dtype, (1,), (first.itemsize,)), 2 << keys.size.bit_length()
    launch = update.launch(one, [*[one] * (1 + len(operands)), *constants])
    assert launch
    sizes = keys.size, first.itemsize, len(operands), slots, launch.loop, *launch.words
    use = Use(found, (keys, live, first, *operands), sizes, 4 * slots, loop)
    return cast("Bits", cast("StandIn", first).undergo(use))


def _contended(keys: NDArray[np.uint64]) -> NDArray[np.intp]:
    """The lanes that share their key with another, by key and then in order."""
    lanes = keys.argsort(kind="stable")
    repeats = keys[lanes[1:]] == keys[lanes[:-1]]
    shared = np.zeros(len(lanes), bool)
    shared[1:] = repeats
    shared[:-1] |= repeats
    return lanes[shared]


@Entry
def loop(address: int) -> int:
    """The room is a hash table of each key's latest lane. The kernel does one element at a time."""
    given, sizes = words(address), words(address + 8 * ADDRESSES)
    result, keys, active = given[0], words(given[2]), given[3]
    count, size, operands, slots = sizes[0], sizes[1], sizes[2], sizes[3]
    latest, call = pointers.array(given[1], np.int32, slots), address + 8 * (ADDRESSES + 5)
    arrays = words(call + 8 * COUNTS)
    for slot in range(slots):
        latest[slot] = -1
    pointers.copy(result, given[4], count * size)
    for lane in range(count):
        if not load(active + lane, np.uint8):
            continue
        slot = keys[lane] * GOLDEN >> 32 & slots - 1
        while latest[slot] >= 0 and keys[latest[slot]] != keys[lane]:
            slot = slot + 1 & slots - 1
        earlier, latest[slot] = latest[slot], lane
        if earlier >= 0:
            arrays[0], arrays[WORDS_OF_ARRAY] = result + size * lane, result + size * earlier
            for n in range(operands):
                arrays[WORDS_OF_ARRAY * (2 + n)] = given[5 + n] + size * earlier
            pointers.call(sizes[4], call)
    return 0
