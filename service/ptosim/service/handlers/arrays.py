"""Bytes and .npy files as numbers, for clients that have no NumPy."""

import re
from typing import Any

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.meter import METER
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.tile import Tile
from ptosim.schema.tiles import DecodeArrayRequest, DecodedArray
from ptosim.service.lab.context import Context
from ptosim.service.wire import contents, npy

_MOST_ELEMENTS = 1 << 20
_BYTES_EACH = 200
"""What an element takes as two of Python's numbers, and as their text."""


def decode_array(call: Context, request: DecodeArrayRequest) -> DecodedArray:
    """Read raw bytes or a .npy file as a matrix of any of the ISA's types."""
    try:
        tile = _tile(request)
    except InvalidInput as error:
        raise InvalidInput(re.sub(r"^data\b", "contents", error.field), error.cause) from None
    (rows, columns), data_type = tile.bits.shape, tile.descriptor.data_type
    forms = dict[str, Any]()
    if request.elements:
        forms["elements"] = contents.to_elements(tile)
    if request.values:
        forms["values"] = contents.to_values(tile)
    if request.data:
        call.limits.require("max_body_bytes", tile.bits.size * data_type.bits // 8)
        forms["data"] = contents.to_data(tile)
    return DecodedArray.model_construct(
        data_type=data_type.name, element_bits=data_type.bits, rows=rows, columns=columns, **forms
    )


def _tile(request: DecodeArrayRequest) -> Tile:
    array = npy.read(request.contents, any_rank=True) if request.format == "npy" else None
    own_type = None if array is None else contents.type_of(array)
    if (data_type := DataType[request.data_type] if request.data_type else own_type) is None:
        raise InvalidInput("data_type", "these contents need one, such as FP32")
    count = 8 * len(request.contents) // data_type.bits if array is None else array.size
    columns = request.columns or (count if array is None else array.shape[1])
    if not count or count % columns:
        raise InvalidInput("contents", f"{count} elements of {data_type} fill no rows of {columns}")
    if request.elements or request.values:
        if count > _MOST_ELEMENTS:
            raise InvalidInput("contents", f"{count} elements are more than {_MOST_ELEMENTS}")
        METER.get().expect(_BYTES_EACH * count)
    rows = count // columns
    descriptor = Descriptor(data_type, Layout.RowMajor, 0, rows, columns, rows, columns)
    if array is None:
        return Tile(descriptor, contents.bits_of_data(descriptor, request.contents), None)
    return Tile(descriptor, contents.bits_of_array(descriptor, array.reshape(rows, -1)), None)
