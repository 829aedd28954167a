"""What a kernel cannot do, since it treats no element alone: look up, sort and count.

NumPy does them for Python. A replay has no NumPy, and calls the loops below.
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
Integers = NDArray[np.integer[Any]]

ADDRESSES = 3
"""The words of a call start with these: the result's, then those of dense arrays."""
_TAKE, _SORT, _COUNT = range(3)
_SHORT = 64


def take(table: NDArray[_Element], places: Integers) -> NDArray[_Element]:
    """`table.take(places)`."""
    sizes = _TAKE, places.size, table.size, table.itemsize
    return _either(np.take, [table, places.astype(np.int64, copy=False)], sizes)


def sort_groups(keys: NDArray[np.int64], width: int) -> NDArray[np.int64]:
    """Each row in groups of this width, of which the last may be short."""
    rows, columns = keys.shape
    whole = columns - columns % width

    def sort(given: NDArray[np.int64], _: object) -> NDArray[np.int64]:
        result = given.copy()
        # The stable sort finds the runs that are in order already.
        kind: Any = "stable" if width > _SHORT else None
        result[:, :whole].reshape(rows, -1, width, copy=False).sort(kind=kind)
        result[:, whole:].sort()
        return result

    spare = keys.copy() if isinstance(keys, StandIn) else keys
    return _either(sort, [keys, spare], (_SORT, rows, columns, width))


def count_up_to(values: NDArray[np.int64], bins: int) -> NDArray[np.uint32]:
    """How many of each row's values are at most 0, 1 and so on. `bins` itself counts for none."""
    rows, columns = values.shape

    def count(given: NDArray[np.int64]) -> NDArray[np.uint32]:
        places = given + (bins + 1) * np.arange(rows)[:, None]
        counts = np.bincount(places.ravel(), minlength=rows * (bins + 1)).reshape(rows, -1)
        return counts[:, :bins].cumsum(axis=1, dtype=np.uint32)

    return _either(count, [values], (_COUNT, rows, columns, bins))


def _either(
    function: Callable[..., NDArray[_Element]], arrays: Sequence[object], sizes: tuple[int, ...]
) -> NDArray[_Element]:
    for each in arrays:
        if isinstance(each, StandIn):
            return cast("NDArray[_Element]", each.undergo(function, arrays, sizes))
    return function(*arrays)


@Entry
def routine(address: int) -> int:
    """Gives 1 where NumPy would raise, or count from the end."""
    given = words(address)
    if given[3] == _TAKE:
        return _take(given[0], given[1], words(given[2]), given[4], given[5], given[6])
    if given[3] == _COUNT:
        return _count(given[0], words(given[1]), given[4], given[5], given[6])
    rows, columns, width = given[4], given[5], given[6]
    pointers.copy(given[0], given[1], 8 * rows * columns)
    for row in range(rows):
        for start in range(0, columns, width):
            keys = words(given[0] + 8 * (row * columns + start))
            _sort(keys, words(given[2]), min(width, columns - start))
    return 0


def _take(result: int, table: int, places: Any, count: int, length: int, size: int) -> int:
    for n in range(count):
        if not 0 <= places[n] < length:
            return 1
        source, target = table + size * places[n], result + size * n
        if size == 4:
            pointers.store(target, np.int32, pointers.load(source, np.int32))
        elif size == 8:
            pointers.store(target, np.int64, pointers.load(source, np.int64))
        else:
            for byte in range(size):
                pointers.store(target + byte, np.int8, pointers.load(source + byte, np.int8))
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


def _sort(keys: Any, spare: Any, count: int) -> None:
    """By merging runs that double in length."""
    run = 1
    while run < count:
        for middle in range(run, count, 2 * run):
            if keys[middle - 1] > keys[middle]:
                _merge(keys, spare, middle - run, middle, min(middle + run, count))
        run *= 2


def _merge(keys: Any, spare: Any, start: int, middle: int, end: int) -> None:
    for n in range(start, middle):
        spare[n] = keys[n]
    left, right = start, middle
    while left < middle and right < end:
        earlier = int(spare[left] <= keys[right])
        keys[left + right - middle] = min(spare[left], keys[right])
        left, right = left + earlier, right + 1 - earlier
    for n in range(left, middle):
        keys[n + end - middle] = spare[n]
