"""A scenario's contents as tiles, and how one tile differs from what was expected of it."""

import base64
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.raw import row_bytes
from ptosim.engine.state.tile import Tile
from ptosim.schema.fields import portable
from ptosim.schema.runs import Difference
from ptosim.schema.scenarios import Contents, ExpectedContents
from ptosim.service.wire import contents
from ptosim.service.wire.programs import one_of

SHOWN = 8
"""How many differing elements a failure lists."""


def form_of(given: Contents, required: bool = False) -> str | None:
    if given.npy is not None:
        cause = "a server reads no files; `ptosim run` sends this one as `data` with `format: npy`"
        raise InvalidInput("npy", cause)
    return one_of(given, "values", "elements", "data", required=required)


def array_of(given: Contents) -> NDArray[Any] | None:
    if given.data is None or given.format != "npy":
        return None
    return contents.read_npy(given.data, any_rank=True)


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
    if given.data is not None or given.format == "npy":
        data = contents.to_npy(actual) if given.format == "npy" else contents.to_data(actual)
        return base64.b64encode(data).decode() if actual.valid_defined.all() else None
    if given.elements is None:
        return [list(map(portable, row)) for row in contents.to_values(actual)]
    data_type, rows = actual.descriptor.data_type, contents.to_elements(actual)
    return [[None if bits is None else _hex(data_type, bits) for bits in row] for row in rows]


def with_padding(tile: Tile, shape: Shape) -> Tile:
    """The tile with a larger region counted as valid."""
    (bits, defined), region = tile.physical(), np.s_[: shape.rows, : shape.columns]
    descriptor = evolve(tile.descriptor, valid_rows=shape.rows, valid_columns=shape.columns)
    return Tile(descriptor, bits[region], defined[region])


def differences(
    actual: Tile, expected: ExpectedContents, address: int | None = None
) -> tuple[int, list[Difference]]:
    """How many elements differ, and the first few."""
    data_type = actual.descriptor.data_type
    found = numerics.decode(data_type, np.ascontiguousarray(actual.valid))
    numbers = _numbers(expected)
    tolerant = expected.rtol is not None or expected.atol is not None
    bits: Bits | None = None
    if tolerant and numbers:
        values, defined = numbers
    else:
        wanted = tile_of(actual.descriptor, expected)
        bits, defined = np.ascontiguousarray(wanted.valid), wanted.valid_defined
        values = numerics.decode(data_type, bits)
    if tolerant:
        with np.errstate(all="ignore"):
            same = np.isclose(found, values, expected.rtol or 0, expected.atol or 0, equal_nan=True)
    else:
        same = (actual.valid == bits) | (np.isnan(found) & np.isnan(values) & bool(numbers))
    wrong = np.argwhere((defined != actual.valid_defined) | (defined & ~same))

    def difference(row: int, column: int) -> Difference:
        at = row, column
        offset = row * row_bytes(found.shape[1], data_type) + column * data_type.bits // 8
        has, wants = actual.valid_defined[at], defined[at]
        return Difference(
            element=[row, column],
            address=None if address is None else address + offset,
            expected=str(values[at]) if wants else "undefined",
            expected_bits=_hex(data_type, bits[at]) if wants and bits is not None else None,
            actual=str(found[at]) if has else "undefined",
            actual_bits=_hex(data_type, actual.valid[at]) if has else None,
        )

    return len(wrong), [difference(*at) for at in wrong[:SHOWN].tolist()]


def _numbers(given: Contents) -> tuple[NDArray[np.float64], Mask] | None:
    """Contents that are numbers and not bits, before any rounding, and where they are defined."""
    if given.values is not None:
        defined = [[value is not None for value in row] for row in given.values]
        return np.array(given.values, float), np.array(defined, bool)
    if (array := array_of(given)) is not None and array.dtype.kind == "f":
        with np.errstate(all="ignore"):
            return array.astype(float), np.ones(array.shape, bool)
    return None


def _hex(data_type: DataType, bits: int) -> str:
    return f"{int(bits):#0{2 + data_type.bits // 4}x}"
