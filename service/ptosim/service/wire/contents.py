"""A tile's contents in the forms in which they travel: elements, values, bytes and .npy."""

import io
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.pace import paced, tick
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.raw import from_bytes, row_bytes, to_bytes
from ptosim.engine.state.tile import Tile
from ptosim.schema.fields import EXACT_IN_JSON
from ptosim.service.wire import npy

_Cell = TypeVar("_Cell")
Rows = Sequence[Sequence[_Cell | None]]

Window = tuple[slice, slice]

_WINDOW = 1 << 16


def windows(shape: tuple[int, ...]) -> Iterator[Window]:
    """A matrix in row order, in pieces so small that work on one is quick and takes little room."""
    rows, columns = shape
    height = max(1, _WINDOW // max(1, columns))
    for row in range(0, rows, height):
        for column in range(0, columns, _WINDOW):
            if row or column:
                tick()
            yield slice(row, row + height), slice(column, column + _WINDOW)


def shape_of(field: str, rows: Rows[float]) -> Shape:
    columns = len(rows[0]) if rows else 0
    for number, row in enumerate(rows):
        if len(row) != columns:
            raise InvalidInput(f"{field}[{number}]", f"has {len(row)} columns; row 0 has {columns}")
    return Shape(len(rows), columns)


def from_elements(descriptor: Descriptor, rows: Rows[int]) -> Tile:
    """Rows of raw bits. They may stop short, or reach into the padding."""
    shape = Shape(len(rows), max(map(len, rows), default=0))
    if shape.rows > descriptor.rows or shape.columns > descriptor.columns:
        raise InvalidInput("elements", f"{shape} do not fit a tile of {descriptor.shape}")
    bits, defined = grid(rows, shape, np.uint64)
    _require("elements", bits <= _largest_bits(descriptor), bits, _too_wide(descriptor))
    return Tile.holding(descriptor, bits.astype(descriptor.data_type.carrier), defined)


def from_values(descriptor: Descriptor, rows: Rows[float]) -> Tile:
    """Rows of numbers that fill the valid region."""
    shape = shape_of("values", rows)
    _require_valid_shape("values", descriptor, shape)
    # As objects, integers of 64 bits stay exact beside floats.
    values, defined = grid(rows, shape, object if descriptor.data_type.is_integer else np.float64)
    return Tile.holding(descriptor, _encode("values", descriptor, values, defined), defined)


def bits_of_data(descriptor: Descriptor, data: bytes) -> Bits:
    """The valid region, from little-endian bytes."""
    (rows, columns), data_type = descriptor.valid_shape, descriptor.data_type
    width = row_bytes(columns, data_type)
    if len(data) != rows * width:
        hint = "; for a .npy file, set format to npy" if data.startswith(npy.MAGIC) else ""
        wanted = f"{rows * width} bytes for {descriptor.valid_shape} {data_type}"
        raise InvalidInput("data", f"expected {wanted}, found {len(data)}{hint}")
    bits = from_bytes(np.frombuffer(data, np.uint8).reshape(rows, width), data_type, columns)
    if descriptor.storage_kind is StorageKind.Predicate:
        _require("data", bits <= 1, bits, _too_wide(descriptor))
    return bits


def type_of(array: NDArray[Any]) -> DataType | None:
    if array.dtype.kind == "f":
        name = "E5M2" if array.itemsize == 1 else f"FP{8 * array.itemsize}"
        return DataType.__members__.get(name)
    prefix = {"i": "S", "u": "U", "b": "U"}.get(array.dtype.kind)
    return DataType.__members__.get(f"{prefix}{8 * array.itemsize}")


def bits_of_array(descriptor: Descriptor, array: NDArray[Any]) -> Bits:
    """An array of the type itself, of its carrier or of untyped items holds bits; others values."""
    data_type = descriptor.data_type
    _require_valid_shape("data", descriptor, Shape(*array.shape))
    raw = array.dtype.kind in "uV" and array.itemsize == data_type.element_bytes
    if raw or type_of(array) is data_type:
        bits = np.ascontiguousarray(array).view(data_type.carrier)
        for at in windows(bits.shape):
            fits = bits[at] <= _largest_bits(descriptor)
            _require("data", fits, bits[at], _too_wide(descriptor), at)
        return bits
    if array.dtype.kind == "V" or array.itemsize > 8:
        raise InvalidInput("data", f"items of {array.itemsize} bytes are not {data_type}")
    return _encode("data", descriptor, array)


def to_elements(tile: Tile) -> list[list[int | None]]:
    """The valid region, and as much of the padding as is defined."""
    if tile.defined is None:
        return _rows(tile.bits, None)
    rows, columns = np.nonzero(tile.defined)
    region = np.s_[
        : max(tile.descriptor.valid_rows, rows.max(initial=-1) + 1),
        : max(tile.descriptor.valid_columns, columns.max(initial=-1) + 1),
    ]
    return _rows(tile.bits[region], tile.defined[region])


def to_values(tile: Tile) -> list[list[float | None]]:
    values = numerics.decode(tile.descriptor.data_type, np.ascontiguousarray(tile.valid))
    return _rows(values, tile.valid_defined)


def to_data(tile: Tile) -> bytes:
    return to_bytes(tile.valid, tile.descriptor.data_type).tobytes()


def to_npy(tile: Tile) -> bytes:
    """Numbers where NumPy has the type, and raw bits where it has not."""
    data_type, array, file = tile.descriptor.data_type, tile.valid.copy(), io.BytesIO()
    for kind in "fi":
        if array.itemsize > 1 or kind == "i":
            numbers = array.view(f"{kind}{array.itemsize}")
            array = numbers if type_of(numbers) is data_type else array
    np.save(file, array)
    return file.getvalue()


def _rows(array: NDArray[Any], defined: Mask | None) -> list[list[Any]]:
    if defined is not None and not defined.all():
        array = array.astype(object)
        array[~defined] = None
    rows: list[list[Any]] = array.tolist()
    return rows


def grid(rows: Rows[float], shape: Shape, dtype: type) -> tuple[NDArray[Any], Mask]:
    """Rows as a matrix, and where it is defined."""
    cells: NDArray[Any] = np.zeros(shape, dtype)
    defined = np.zeros(shape, bool)
    for down, across in windows(shape):
        for number, row in enumerate(paced(rows[down]), down.start):
            part = row[across]
            at = number, slice(across.start, across.start + len(part))
            cells[at] = [0 if cell is None else cell for cell in part]
            defined[at] = [cell is not None for cell in part]
    return cells, defined


def _encode(
    field: str, descriptor: Descriptor, values: NDArray[Any], defined: Mask | None = None
) -> Bits:
    """Floats round to nearest. A number that the type cannot come near is refused."""
    bits = np.empty(values.shape, descriptor.data_type.carrier)
    for at in windows(values.shape):
        part = values[at].astype(np.float32) if type_of(values) is DataType.E5M2 else values[at]
        if defined is not None and not descriptor.data_type.is_integer:
            part = np.where(defined[at], part, 1)  # E8M0 has no zero
        bits[at] = _encode_window(field, descriptor, part, at)
    return bits


def _encode_window(field: str, descriptor: Descriptor, values: NDArray[Any], at: Window) -> Bits:
    data_type = descriptor.data_type
    if data_type.is_integer:
        low = data_type.integers.start
        high = low + _largest_bits(descriptor)
        fits = np.frompyfunc(lambda value: _is_whole(value) and low <= value <= high, 1, 1)
        values, cause = values.astype(object), f"is not an integer in {low}..{high}"
        _require(field, fits(values).astype(bool), values, cause, at)
        whole = values.astype(np.int64 if data_type.is_signed else np.uint64)
        return numerics.encode(data_type, whole)[0]
    bits, flags = numerics.encode(data_type, values)
    if flags & (numerics.OVERFLOW | numerics.INVALID):
        cause = f"is outside the range of {data_type}"
        _require(field, _in_range(data_type, values), values, cause, at)
    return bits


def _is_whole(value: float) -> bool:
    """A float beyond 2^53 may be an integer that JSON or protobuf has rounded."""
    return isinstance(value, int) or (value.is_integer() and abs(value) <= EXACT_IN_JSON)


def _in_range(data_type: DataType, values: NDArray[Any]) -> Mask:
    """False at the first value that overflows. Flags are a union, so it is found by halving."""
    flat, low, high = values.reshape(1, -1), 0, values.size
    while high - low > 1:
        middle = (low + high) // 2
        flags = numerics.encode(data_type, flat[:, low:middle])[1]
        found = flags & (numerics.OVERFLOW | numerics.INVALID)
        low, high = (low, middle) if found else (middle, high)
    mask: Mask = np.arange(values.size).reshape(values.shape) != low
    return mask


def _largest_bits(descriptor: Descriptor) -> int:
    return 1 if descriptor.storage_kind is StorageKind.Predicate else descriptor.data_type.ones


def _too_wide(descriptor: Descriptor) -> str:
    predicate = descriptor.storage_kind is StorageKind.Predicate
    return f"is too wide for {'a predicate' if predicate else descriptor.data_type}"


def _require(
    field: str, holds: Mask, values: NDArray[Any], cause: str, at: Window = np.s_[0:, 0:]
) -> None:
    if not holds.all():
        row, column = divmod(int(np.argmin(holds)), holds.shape[1])
        place = f"{field}[{at[0].start + row}][{at[1].start + column}]"
        raise InvalidInput(place, f"{values[row, column]} {cause}")


def _require_valid_shape(field: str, descriptor: Descriptor, shape: Shape) -> None:
    if shape != descriptor.valid_shape:
        raise InvalidInput(field, f"expected {descriptor.valid_shape} elements, found {shape}")
