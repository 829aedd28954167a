"""Raw views: elements as little-endian bytes."""

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.state.tile import Tile

Bytes = NDArray[np.uint8]


def row_bytes(columns: int, data_type: DataType) -> int:
    return (columns * data_type.bits + 7) // 8


def to_bytes(bits: Bits, data_type: DataType) -> Bytes:
    """Each row as bytes. Four-bit elements go two to a byte, the even column low."""
    if data_type.bits > 4:
        return bits.astype(bits.dtype, "C", copy=False).view(np.uint8)
    packed = bits[:, ::2].astype(np.uint8, order="C")
    packed[:, : bits.shape[1] // 2] |= bits[:, 1::2] << 4
    return packed


def from_bytes(rows: Bytes, data_type: DataType, columns: int) -> Bits:
    """The first `columns` elements of each row of bytes."""
    if rows.shape[1] > (width := row_bytes(columns, data_type)):
        rows = rows[:, :width]
    if data_type.bits > 4:
        return rows.astype(np.uint8, "C", copy=False).view(data_type.carrier)
    bits = np.zeros_like(rows, order="C", shape=(len(rows), columns))
    bits[:, ::2], bits[:, 1::2] = rows & 15, rows[:, : columns // 2] >> 4
    return bits


def payload(tile: Tile) -> Bits:
    """What each physical element holds, defined or not. A predicate's bits go eight to a U8."""
    bits, _ = tile.physical()
    if tile.descriptor.storage_kind is not StorageKind.Predicate:
        return bits
    packed = np.packbits(bits, bitorder="little")
    return np.pad(packed, (0, bits.size - packed.size)).reshape(bits.shape)


def as_numeric(tile: Tile) -> Tile:
    """What an operation reads that ignores the storage kind."""
    if tile.descriptor.storage_kind is not StorageKind.Predicate:
        return tile
    _, defined = tile.physical()
    return Tile(tile.descriptor, payload(tile) * defined, None if defined.all() else defined)


def as_predicate(tile: Tile) -> Tile:
    """The bits that U8 elements spell once they are stored in a predicate's payload."""
    elements, defined = tile.physical()
    bits = np.unpackbits(elements, count=elements.size, bitorder="little").reshape(elements.shape)
    return Tile(tile.descriptor, bits * defined, None if defined.all() else defined)
