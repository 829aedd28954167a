"""A tile beside what was expected of it. It is read in windows, since it may be large."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.diagnose.distances import Values
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.state.raw import row_bytes
from ptosim.engine.state.tile import Tile
from ptosim.schema.runs import Difference
from ptosim.schema.scenarios import Contents, ExpectedContents
from ptosim.service.scenarios import elements
from ptosim.service.wire import contents
from ptosim.service.wire.contents import Window

SHOWN = 8
"""How many differing elements a failure lists."""


class Side(NamedTuple):
    """A window on what was expected or found."""

    values: Values
    bits: Bits | None
    defined: Mask

    @classmethod
    def of(cls, tile: Tile, window: Window) -> "Side":
        bits = np.ascontiguousarray(tile.valid[window])
        values = numerics.decode(tile.descriptor.data_type, bits)
        return cls(values, bits, tile.valid_defined[window])

    def value(self, at: tuple[int, int]) -> str:
        return str(self.values[at]) if self.defined[at] else "undefined"

    def hex(self, data_type: DataType, at: tuple[int, int]) -> str | None:
        if self.bits is None or not self.defined[at]:
            return None
        return elements.hex_of(data_type, self.bits[at])


class View(NamedTuple):
    window: Window
    found: Side
    wanted: Side
    wrong: Mask

    def places(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and columns, in the whole tile, of its wrong elements."""
        rows, columns = np.nonzero(self.wrong)
        return rows + self.window[0].start, columns + self.window[1].start


class Comparison:
    def __init__(self, actual: Tile, expected: ExpectedContents, address: int | None) -> None:
        self.data_type, self.shape = actual.descriptor.data_type, actual.descriptor.valid_shape
        self.address, self._actual, self._numbers = address, actual, _numbers(expected)
        self._tolerant = (expected.rtol, expected.atol) != (None, None)
        self._tolerances = expected.rtol or 0, expected.atol or 0
        unrounded = self._tolerant and self._numbers
        self._wanted = None if unrounded else elements.tile_of(actual.descriptor, expected)

    def agree(self, found: Values, wanted: Values) -> Mask:
        """As numbers."""
        if not self._tolerant:
            return np.asarray((found == wanted) | (np.isnan(found) & np.isnan(wanted)))
        with np.errstate(all="ignore"):
            return np.isclose(found, wanted, *self._tolerances, equal_nan=True)

    def view(self, window: Window) -> View:
        found = Side.of(self._actual, window)
        if self._wanted:
            wanted = Side.of(self._wanted, window)
        elif numbers := self._numbers:
            with np.errstate(all="ignore"):
                wanted = Side(numbers[0][window].astype(float), None, numbers[1][window])
        if self._tolerant:
            same = self.agree(found.values, wanted.values)
        else:
            both_nan = np.isnan(found.values) & np.isnan(wanted.values)
            same = (found.bits == wanted.bits) | (both_nan & bool(self._numbers))
        wrong = (wanted.defined != found.defined) | (wanted.defined & ~same)
        return View(window, found, wanted, wrong)

    def wrong_views(self) -> Iterator[View]:
        return (each for each in map(self.view, contents.windows(self.shape)) if each.wrong.any())

    def offsets(self, rows: Any, columns: Any) -> Any:
        """In memory, of elements from the first."""
        width = row_bytes(self.shape.columns, self.data_type)
        return rows * width + columns * self.data_type.bits // 8

    def differences(self) -> list[Difference]:
        """The first few."""
        first: list[Difference] = []
        for window, found, wanted, wrong in self.wrong_views():
            for at in map(tuple, np.argwhere(wrong)[: SHOWN - len(first)].tolist()):
                element = [window[0].start + at[0], window[1].start + at[1]]
                offset = self.offsets(*element)
                first.append(
                    Difference(
                        element=element,
                        address=None if self.address is None else self.address + offset,
                        expected=wanted.value(at),
                        expected_bits=wanted.hex(self.data_type, at),
                        actual=found.value(at),
                        actual_bits=found.hex(self.data_type, at),
                    )
                )
            if len(first) == SHOWN:
                break
        return first


def _numbers(given: Contents) -> tuple[NDArray[Any], Mask] | None:
    """Contents that are numbers and not bits, before any rounding, and where they are defined."""
    if given.values is not None:
        return contents.grid(given.values, contents.shape_of("values", given.values), float)
    if (array := elements.array_of(given)) is not None and array.dtype.kind == "f":
        return array, np.broadcast_to(True, array.shape)
    return None
