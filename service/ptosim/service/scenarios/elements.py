"""A scenario's contents as tiles, and how one tile differs from what was expected of it."""

import base64
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.pace import paced
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.raw import row_bytes
from ptosim.engine.state.tile import Tile
from ptosim.schema.fields import portable
from ptosim.schema.runs import Difference
from ptosim.schema.scenarios import Contents, ExpectedContents
from ptosim.service.wire import contents, npy
from ptosim.service.wire.programs import one_of

SHOWN = 8
"""How many differing elements a failure lists."""


def form_of(given: Contents, required: bool = False) -> str | None:
    if given.npy is not None:
        cause = "a server reads no files; `ptosim run` sends this one as `data` with `format: npy`"
        raise InvalidInput("npy", cause)
    if given.file is not None:
        raise InvalidInput("file", "a server reads no files; `ptosim run` sends this one as `data`")
    return one_of(given, "values", "elements", "data", required=required)


def array_of(given: Contents) -> NDArray[Any] | None:
    if given.data is None or given.format != "npy":
        return None
    return npy.read(given.data, any_rank=True)


def shape_of(given: Contents) -> Shape | None:
    """None for raw bytes, which take their shape from elsewhere."""
    for form in "values", "elements":
        if (rows := getattr(given, form)) is not None:
            return contents.shape_of(form, rows)
    array = array_of(given)
    return None if array is None else Shape(*array.shape)


def in_memory(given: Contents, length: int | None = None) -> Descriptor:
    """Memory as a tile with no padding, of the shape of its contents or else of one row."""
    array = array_of(given)
    if given.data_type:
        data_type = DataType[given.data_type]
    elif array is not None and (found := contents.type_of(array)):
        data_type = found
    elif shape_of(given) is None:
        data_type = DataType.U8
    else:
        raise InvalidInput("data_type", "these contents need one, such as FP32")
    length = len(given.data or b"") if length is None else length
    shape = shape_of(given) or Shape(1, -(-8 * length // data_type.bits))
    if not shape.rows * shape.columns:
        raise InvalidInput(form_of(given) or "length", "expected at least one element")
    return Descriptor(data_type, Layout.RowMajor, 0, *shape, *shape)


def length_of(descriptor: Descriptor) -> int:
    return descriptor.rows * row_bytes(descriptor.columns, descriptor.data_type)


def of_bytes(expected: Contents, data: bytes) -> Tile:
    """Bytes as a tile of the type and shape that is expected of them."""
    descriptor = in_memory(expected, len(data))
    return Tile(descriptor, contents.bits_of_data(descriptor, data))


def tile_of(descriptor: Descriptor, given: Contents) -> Tile:
    if given.values is not None:
        return contents.from_values(descriptor, given.values)
    if given.elements is not None:
        return contents.from_elements(descriptor, given.elements)
    if (array := array_of(given)) is not None:
        return Tile(descriptor, contents.bits_of_array(descriptor, array))
    return Tile(descriptor, contents.bits_of_data(descriptor, given.data or b""))


def recorded(actual: Tile, given: Contents) -> object:
    """The tile's contents, in the form that `given` has."""
    if is_binary(given):
        data = contents.to_npy(actual) if given.format == "npy" else contents.to_data(actual)
        return base64.b64encode(data).decode() if actual.valid_defined.all() else None
    if given.elements is None:
        return [list(map(portable, paced(row))) for row in paced(contents.to_values(actual), 64)]
    data_type, rows = actual.descriptor.data_type, paced(contents.to_elements(actual), 64)
    return [
        [None if bits is None else _hex(data_type, bits) for bits in paced(row)] for row in rows
    ]


def is_binary(given: Contents) -> bool:
    return given.data is not None or given.format == "npy"


def with_padding(tile: Tile, shape: Shape) -> Tile:
    """The tile with a larger region counted as valid."""
    (bits, defined), region = tile.physical(), np.s_[: shape.rows, : shape.columns]
    descriptor = evolve(tile.descriptor, valid_rows=shape.rows, valid_columns=shape.columns)
    return Tile(descriptor, bits[region], defined[region])


def differences(
    actual: Tile, expected: ExpectedContents, address: int | None = None
) -> tuple[int, list[Difference]]:
    """How many elements differ, and the first few."""
    data_type, columns = actual.descriptor.data_type, actual.valid.shape[1]
    numbers, tolerant = _numbers(expected), (expected.rtol, expected.atol) != (None, None)
    wanted = None if tolerant and numbers else tile_of(actual.descriptor, expected)
    count, first = 0, list[Difference]()
    for window in contents.windows(actual.valid.shape):
        found = _Side.of(actual, window)
        if wanted:
            wants = _Side.of(wanted, window)
        elif numbers:
            with np.errstate(all="ignore"):
                wants = _Side(numbers[0][window].astype(float), None, numbers[1][window])
        if tolerant:
            rtol, atol = expected.rtol or 0, expected.atol or 0
            with np.errstate(all="ignore"):
                same = np.isclose(found.values, wants.values, rtol, atol, equal_nan=True)
        else:
            both_nan = np.isnan(found.values) & np.isnan(wants.values)
            same = (found.bits == wants.bits) | (both_nan & bool(numbers))
        wrong = np.argwhere((wants.defined != found.defined) | (wants.defined & ~same))
        count += len(wrong)
        for at in map(tuple, wrong[: SHOWN - len(first)].tolist()):
            row, column = window[0].start + at[0], window[1].start + at[1]
            offset = row * row_bytes(columns, data_type) + column * data_type.bits // 8
            first.append(
                Difference(
                    element=[row, column],
                    address=None if address is None else address + offset,
                    expected=wants.value(at),
                    expected_bits=wants.hex(data_type, at),
                    actual=found.value(at),
                    actual_bits=found.hex(data_type, at),
                )
            )
    return count, first


class _Side(NamedTuple):
    """A window on what was expected or found."""

    values: NDArray[Any]
    bits: Bits | None
    defined: Mask

    @classmethod
    def of(cls, tile: Tile, window: contents.Window) -> "_Side":
        bits = np.ascontiguousarray(tile.valid[window])
        values = numerics.decode(tile.descriptor.data_type, bits)
        return cls(values, bits, tile.valid_defined[window])

    def value(self, at: tuple[int, int]) -> str:
        return str(self.values[at]) if self.defined[at] else "undefined"

    def hex(self, data_type: DataType, at: tuple[int, int]) -> str | None:
        return None if self.bits is None or not self.defined[at] else _hex(data_type, self.bits[at])


def _numbers(given: Contents) -> tuple[NDArray[Any], Mask] | None:
    """Contents that are numbers and not bits, before any rounding, and where they are defined."""
    if given.values is not None:
        return contents.grid(given.values, contents.shape_of("values", given.values), float)
    if (array := array_of(given)) is not None and array.dtype.kind == "f":
        return array, np.broadcast_to(True, array.shape)
    return None


def _hex(data_type: DataType, bits: int) -> str:
    return f"{int(bits):#0{2 + data_type.bits // 4}x}"
