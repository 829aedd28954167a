"""What a kernel cannot do, since it treats no element alone: look up, put, sort, merge and count.

Each is written with NumPy here, and for machine code in `routine_loops`. None knows anything of
the ISA. Places, rows and bins are below 2 ** 32.
"""

from __future__ import annotations  # which spares an inner function their cost at each call

from array import array
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.native import routine_loops as loops
from ptosim.engine.native.entries import Entry
from ptosim.engine.native.kernels import StandIn
from ptosim.engine.native.loops import Loop
from ptosim.engine.native.pointers import put_addresses
from ptosim.engine.native.routine_loops import ADDRESSES, routine

_Element = TypeVar("_Element", bound=np.generic)
Integers = NDArray[np.integer[Any]]
Keys = NDArray[np.signedinteger[Any]]
"""Of 32 bits."""
Places = NDArray[np.uint32]

_FEWEST_TAKEN = 4096
"""`np.take` is done with fewer before a call of machine code could be made ready."""


class Use(NamedTuple):
    """One call of a routine."""

    function: Callable[..., NDArray[Any]]
    """Of the arrays, in NumPy."""
    arrays: Sequence[NDArray[Any]]
    sizes: tuple[int | Loop, ...]
    """The words that follow the addresses. A Loop stands for the address of its machine code."""
    room: int = 0
    """The bytes that the entry needs to work in."""
    entry: Entry[[int]] = routine


def take(table: NDArray[_Element], places: Integers) -> NDArray[_Element]:
    """`table.take(places)`."""
    plain = isinstance(table, np.ndarray) and isinstance(places, np.ndarray)
    if plain and places.size < _FEWEST_TAKEN:
        return table.take(places)
    sizes = loops.TAKE, table.itemsize, 1, places.size, 0, table.size
    return _made(Use(np.take, (table, _narrow(places)), sizes), places.shape, table.dtype)


def take_rows(table: NDArray[_Element], rows: Integers) -> NDArray[_Element]:
    """Each element from the row that is named, in the same column."""
    sizes = loops.TAKE, table.itemsize, *rows.shape, table.shape[1], len(table)

    def taken(table: NDArray[_Element], rows: Places) -> NDArray[_Element]:
        return table.take(flat_places(rows, table.shape[1]))

    return _made(Use(taken, (table, _narrow(rows)), sizes), rows.shape, table.dtype)


def put_rows(values: NDArray[_Element], rows: Integers, height: int) -> NDArray[_Element]:
    """The reverse, into so many rows of zeros. Where a place repeats, the last value stays."""
    shape = height, rows.shape[1]

    def put(values: NDArray[_Element], rows: Places) -> NDArray[_Element]:
        result = np.zeros(shape, values.dtype)
        result.reshape(-1)[flat_places(rows, shape[1])] = values
        return result

    sizes = loops.PUT, values.itemsize, *rows.shape, height
    return _made(Use(put, (values, _narrow(rows)), sizes), shape, values.dtype)


def _narrow(places: Integers) -> Places:
    return places.astype(np.uint32, copy=False)


def flat_places(rows: Integers, width: int) -> NDArray[np.intp]:
    """Where each named row meets its own column, in a flattened table of this width."""
    places = rows.astype(np.intp)
    places *= width
    places += np.arange(rows.shape[1])
    return places


def order_groups(keys: Keys, width: int) -> Places:
    """A stable argsort of each row in groups of a width up to 64. The last may be short."""
    rows, columns = keys.shape
    whole = columns - columns % width

    def order(keys: Keys) -> Places:
        """With its place in the low bits every key differs, so the fastest sort is stable."""
        placed = keys.astype(np.int64, order="C")
        placed <<= 32
        placed |= np.arange(columns) % width
        placed[:, :whole].reshape(rows, -1, width, copy=False).sort()
        placed[:, whole:].sort()
        return placed.astype(np.uint32)

    use = Use(order, [keys], (loops.SORT, rows, columns, width))
    return _made(use, keys.shape, np.dtype(np.uint32))


def order_merged(keys: Keys, split: int) -> Places:
    """A stable argsort of one row, which is in order before `split` and from there on."""

    def order(keys: Keys) -> Places:
        return keys.argsort(kind="stable").astype(np.uint32)

    use = Use(order, [keys], (loops.MERGE, split, keys.size))
    return _made(use, keys.shape, np.dtype(np.uint32))


def count_up_to(values: Places, bins: int) -> NDArray[np.uint32]:
    """How many of each row's values are at most 0, 1 and so on. `bins` itself counts for none."""
    rows, columns = values.shape

    def count(given: Places) -> NDArray[np.uint32]:
        places = given + (bins + 1) * np.arange(rows)[:, None]
        counts = np.bincount(places.ravel(), minlength=rows * (bins + 1)).reshape(rows, -1)
        return counts[:, :bins].cumsum(axis=1, dtype=np.uint32)

    use = Use(count, [values], (loops.COUNT, rows, columns, bins), 4 * (bins + 1))
    return _made(use, (rows, bins), np.dtype(np.uint32))


def _made(use: Use, shape: tuple[int, ...], dtype: np.dtype[_Element]) -> NDArray[_Element]:
    """By whichever suits: a stand-in, NumPy or machine code."""
    function, arrays, sizes, room, _ = use
    for each in arrays:
        if not isinstance(each, np.ndarray):
            return cast("NDArray[_Element]", cast("StandIn", each).undergo(use))
    if not routine.code.ready():
        start, result = perf_counter(), function(*arrays)
        routine.code.ready(perf_counter() - start)
        return result
    result = np.empty(shape, dtype)
    call = array("q", (0,) * ADDRESSES + cast("tuple[int, ...]", sizes))
    held = result, np.empty(room, np.uint8), *map(np.ascontiguousarray, arrays)
    put_addresses(held, call, 0)
    return function(*arrays) if routine(call.buffer_info()[0]) else result
