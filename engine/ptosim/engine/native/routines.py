"""What a kernel cannot do, since it treats no element alone: look up, sort, merge and count.

Each is written with NumPy, and as a loop for machine code. None knows anything of the ISA.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry
from ptosim.engine.native.kernels import StandIn
from ptosim.engine.native.pointers import words

_Element = TypeVar("_Element", bound=np.generic)
Keys = NDArray[np.int64]

ADDRESSES = 3
"""The words of a call start with these: the result's, then those of dense arrays."""
_TAKE, _SORT, _MERGE, _COUNT = range(4)


def take(table: NDArray[_Element], places: NDArray[np.integer[Any]]) -> NDArray[_Element]:
    """`table.take(places)`."""
    sizes = _TAKE, places.size, table.size, table.itemsize
    return _either(np.take, [table, places.astype(np.int64, copy=False)], sizes)


def sort_groups(keys: Keys, width: int) -> Keys:
    """Each row in groups of this width, of which the last may be short."""
    rows, columns = keys.shape
    whole = columns - columns % width

    def sort(given: Keys) -> Keys:
        result = given.copy()
        result[:, :whole].reshape(rows, -1, width, copy=False).sort()
        result[:, whole:].sort()
        return result

    return _either(sort, [keys], (_SORT, rows, columns, width))


def merge(keys: Keys, split: int) -> Keys:
    """Sort one row, which is in order before `split` and from there on."""
    return _either(lambda x: np.sort(x, kind="stable"), [keys], (_MERGE, split, keys.size))


def count_up_to(values: Keys, bins: int) -> NDArray[np.uint32]:
    """How many of each row's values are at most 0, 1 and so on. `bins` itself counts for none."""
    rows, columns = values.shape

    def count(given: Keys) -> NDArray[np.uint32]:
        places = given + (bins + 1) * np.arange(rows)[:, None]
        counts = np.bincount(places.ravel(), minlength=rows * (bins + 1)).reshape(rows, -1)
        return counts[:, :bins].cumsum(axis=1, dtype=np.uint32)

    return _either(count, [values], (_COUNT, rows, columns, bins))


def _either(
    function: Callable[..., NDArray[_Element]], arrays: Sequence[object], sizes: tuple[int, ...]
) -> NDArray[_Element]:
    for each in arrays:
        if not isinstance(each, np.ndarray):
            return cast("NDArray[_Element]", cast("StandIn", each).undergo(function, arrays, sizes))
    return function(*arrays)


@Entry
def routine(address: int) -> int:
    """Gives 1 where NumPy would raise, or count from the end."""
    given = words(address)
    result, which = given[0], given[ADDRESSES]
    if which == _TAKE:
        return _take(result, given[1], words(given[2]), given[4], given[5], given[6])
    if which == _COUNT:
        return _count(result, words(given[1]), given[4], given[5], given[6])
    if which == _MERGE:
        _merge(words(result), words(given[1]), given[4], given[5])
        return 0
    rows, columns, width = given[4], given[5], given[6]
    pointers.copy(result, given[1], 8 * rows * columns)
    for row in range(rows):
        _sort(words(result + 8 * row * columns), width, columns // width)
        _sort(words(result + 8 * ((row + 1) * columns - columns % width)), columns % width, 1)
    return 0


def _take(result: int, table: int, places: Any, count: int, length: int, size: int) -> int:
    for n in range(count):
        if not 0 <= places[n] < length:
            return 1
        source, target = table + size * places[n], result + size * n
        if size == 4:
            pointers.copy(target, source, 4)
        elif size == 8:
            pointers.copy(target, source, 8)
        else:  # one byte, or two
            pointers.copy(target, source, 1)
            pointers.copy(target + size - 1, source + size - 1, 1)
    return 0


def _count(result: int, values: Any, rows: int, columns: int, bins: int) -> int:
    for row in range(rows):
        counts = pointers.array(result + 4 * row * bins, np.uint32, bins)
        for n in range(bins):
            counts[n] = 0
        for n in range(row * columns, (row + 1) * columns):
            if not 0 <= values[n] <= bins:
                return 1
            if values[n] < bins:
                counts[values[n]] += 1
        for n in range(1, bins):
            counts[n] += counts[n - 1]
    return 0


def _sort(keys: Any, width: int, groups: int) -> None:
    """Batcher's merge exchange (Knuth, 5.2.2 M), in which no branch depends on a key."""
    top = 1
    while 2 * top < width:
        top *= 2
    p = top
    while p:
        q, r, d = top, 0, p
        while d:
            for first in range(width - d):
                for group in range(groups if first & p == r else 0):
                    n = first + group * width
                    keys[n], keys[n + d] = min(keys[n], keys[n + d]), max(keys[n], keys[n + d])
            q, r, d = q >> 1, p, q - p
        p >>= 1


def _merge(result: Any, keys: Any, split: int, count: int) -> None:
    left, right = 0, split
    while left < split and right < count:
        result[left + right - split] = min(keys[left], keys[right])
        earlier = int(keys[left] <= keys[right])
        left, right = left + earlier, right + 1 - earlier
    rest = left if left < split else right
    for n in range(left + right - split, count):
        result[n], rest = keys[rest], rest + 1
