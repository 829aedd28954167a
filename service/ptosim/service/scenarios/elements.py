"""A scenario's contents as tiles."""

import base64
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.pace import paced
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.raw import row_bytes
from ptosim.engine.state.tile import Tile
from ptosim.schema.fields import portable
from ptosim.schema.scenarios import Contents, ExpectedBytes
from ptosim.service.wire import contents, npy
from ptosim.service.wire.programs import one_of

NO_FILES = "a server reads no files; `ptosim inline` puts this one in"


def form_of(given: Contents, required: bool = False) -> str | None:
    if given.npy is not None:
        raise InvalidInput("npy", f"{NO_FILES} `data`, with `format: npy`")
    if given.file is not None:
        raise InvalidInput("file", f"{NO_FILES} `data`")
    return one_of(given, "values", "elements", "data", required=required)


def is_blank(expected: Contents) -> bool:
    """Whether its contents are yet to be recorded. A new raw file is empty."""
    return form_of(expected) is None or (expected.data == b"" and expected.format == "raw")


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
    columns = given.columns if isinstance(given, ExpectedBytes) else None
    if (shape := shape_of(given)) and columns not in (None, shape.columns):
        raise InvalidInput("columns", f"it is for raw bytes, and these are {shape} elements")
    shape = shape or _raw_shape(given, data_type, length, columns)
    if not shape.rows * shape.columns:
        raise InvalidInput(form_of(given) or "length", "expected at least one element")
    return Descriptor(data_type, Layout.RowMajor, 0, *shape, *shape)


def _raw_shape(given: Contents, data_type: DataType, length: int, columns: int | None) -> Shape:
    width = row_bytes(columns or 1, data_type)
    if length % width:
        what = f"rows of {columns} {data_type}" if columns else f"{data_type} elements"
        raise InvalidInput(form_of(given) or "length", f"{length} bytes are not whole {what}")
    return Shape(length // width, columns) if columns else Shape(1, 8 * length // data_type.bits)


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
        [None if bits is None else hex_of(data_type, bits) for bits in paced(row)] for row in rows
    ]


def is_binary(given: Contents) -> bool:
    return given.data is not None or given.format == "npy"


def with_padding(tile: Tile, shape: Shape) -> Tile:
    """The tile with a larger region counted as valid."""
    (bits, defined), region = tile.physical(), np.s_[: shape.rows, : shape.columns]
    descriptor = evolve(tile.descriptor, valid_rows=shape.rows, valid_columns=shape.columns)
    return Tile(descriptor, bits[region], defined[region])


def hex_of(data_type: DataType, bits: int) -> str:
    return f"{int(bits):#0{2 + data_type.bits // 4}x}"
