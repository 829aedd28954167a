"""Tiles: immutable values, a descriptor and raw bits in logical order."""

from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import CELL_BYTES, Layout, StorageKind
from ptosim.engine.state.descriptor import UNALLOCATED, Descriptor, changed

_Element = TypeVar("_Element", bound=np.generic)

_LARGEST_FLOAT = {
    DataType.FP64: 0x7FEF_FFFF_FFFF_FFFF,
    DataType.FP32: 0x7F7F_FFFF,
    DataType.TF32: 0x7F7F_E000,
    DataType.HF32: 0x7F7F_F000,
    DataType.FP16: 0x7BFF,
    DataType.BF16: 0x7F7F,
    DataType.E4M3: 0x7E,
    DataType.E5M2: 0x7B,
}


def _zeros(dtype: np.dtype[_Element], shape: tuple[int, int]) -> NDArray[_Element]:
    """They are read-only, and take no room."""
    return np.ndarray(shape, dtype, bytes(dtype.itemsize), 0, (0, 0))


class Tile:
    """One PE's contents of a tile. Nothing writes to its arrays once it exists.

    `bits` covers the top left of the physical shape, at least the valid region, and all beyond it
    is undefined. `defined` is None when all of `bits` is defined. Undefined bits are zero.
    """

    __slots__ = ("bits", "defined", "descriptor", "valid")

    def __init__(self, descriptor: Descriptor, bits: Bits, defined: Mask | None = None) -> None:
        self.descriptor = descriptor
        self.bits = bits
        self.defined = defined
        rows, columns = shape = descriptor.valid_rows, descriptor.valid_columns
        self.valid = bits if bits.shape == shape else bits[:rows, :columns]

    @classmethod
    def blank(cls, descriptor: Descriptor) -> "Tile":
        """A tile as allocation leaves it, with nothing defined."""
        descriptor = changed(descriptor, contents_defined=False)
        shape = descriptor.valid_shape
        zeros = _zeros(descriptor.data_type.carrier, shape)
        return cls(descriptor, zeros, _zeros(np.dtype(np.bool_), shape))

    @classmethod
    def holding(cls, descriptor: Descriptor, bits: Bits, defined: Mask | None = None) -> "Tile":
        """A tile with a copy of `bits` at its top left, defined wherever `defined` says."""
        mask = np.ones(bits.shape, bool) if defined is None else defined
        if not mask.any():
            return cls.blank(descriptor)
        rows, columns = descriptor.valid_shape
        shape = max(rows, bits.shape[0]), max(columns, bits.shape[1])
        copy = _enlarged(bits if mask.all() else bits * mask, shape)
        mask = _enlarged(mask, shape)
        descriptor = changed(descriptor, contents_defined=bool(mask[:rows, :columns].all()))
        return cls(descriptor, copy, None if mask.all() else mask)

    @property
    def valid_defined(self) -> Mask:
        """Which elements of the valid region are defined."""
        if self.defined is None:
            return np.broadcast_to(True, self.valid.shape)
        return self.defined[: self.descriptor.valid_rows, : self.descriptor.valid_columns]

    def physical(self) -> tuple[Bits, Mask]:
        """Fresh copies of the bits and the definedness of the whole physical shape."""
        defined = np.ones(self.bits.shape, bool) if self.defined is None else self.defined
        shape = self.descriptor.shape
        return _enlarged(self.bits, shape), _enlarged(defined, shape)

    def under(self, descriptor: Descriptor) -> "Tile":
        """The same elements, at the same coordinates, with another descriptor."""
        return Tile(descriptor, self.bits, self.defined)

    def with_valid(self, descriptor: Descriptor, valid: Bits) -> "Tile":
        """A tile with this one's padding around a new valid region."""
        if self.bits is self.valid:
            return Tile(descriptor, valid)
        region = np.s_[: valid.shape[0], : valid.shape[1]]
        bits, defined = self.physical()
        bits[region], defined[region] = valid, True
        return Tile(descriptor, bits, None if defined.all() else defined)


NO_TILE = Tile.blank(UNALLOCATED)
"""What a free register reads as."""


@lru_cache(maxsize=1024)
def freed(descriptor: Descriptor) -> Tile:
    """What a tile's last use leaves of it."""
    return Tile.blank(changed(descriptor, freed=True))


@lru_cache(maxsize=256)
def elsewhere(capacity_bytes: int, pe_mask: int) -> Tile:
    """What a PE has under the name of a tile that others compute while it runs apart from them."""
    shape = capacity_bytes // CELL_BYTES, CELL_BYTES
    descriptor = Descriptor(DataType.U8, Layout.RowMajor, capacity_bytes, *shape, 0, 0)
    return Tile.blank(changed(descriptor, pe_mask=pe_mask))


def is_elsewhere(tile: Tile) -> bool:
    descriptor = tile.descriptor
    if descriptor.valid_rows or not descriptor.allocated:
        return False
    return descriptor == elsewhere(descriptor.capacity_bytes, descriptor.pe_mask).descriptor


def padded(descriptor: Descriptor, valid: Bits, pad: Pad | int) -> Tile:
    """TileWithPadding."""
    if pad is Pad.Null or valid.shape == (descriptor.rows, descriptor.columns):
        return Tile(descriptor, valid)
    bits = np.full_like(valid, pad_bits(descriptor, pad), order="C", shape=descriptor.shape)
    bits[: valid.shape[0], : valid.shape[1]] = valid
    return Tile(descriptor, bits)


def pad_bits(descriptor: Descriptor, pad: Pad | int) -> int:
    """TilePadValueForDataType. A type that it does not list pads with all ones, or with zeros.

    A revision that pads a type otherwise gives the bits themselves.
    """
    data_type = descriptor.data_type
    if isinstance(pad, int):
        return pad
    if descriptor.storage_kind is not StorageKind.Numeric:
        return int(pad is Pad.Max)
    sign = 1 << data_type.bits - 1
    if data_type in _LARGEST_FLOAT:
        highest, lowest = _LARGEST_FLOAT[data_type], sign | _LARGEST_FLOAT[data_type]
    elif data_type.is_signed and data_type.bits > 4:
        highest, lowest = sign - 1, sign
    else:
        highest, lowest = data_type.ones, 0
    return {Pad.Max: highest, Pad.Min: lowest}.get(pad, 0)


def _enlarged(array: NDArray[_Element], shape: tuple[int, int]) -> NDArray[_Element]:
    if array.shape == shape:
        return array.copy()
    result = np.zeros_like(array, order="C", shape=shape)
    result[: array.shape[0], : array.shape[1]] = array
    return result
