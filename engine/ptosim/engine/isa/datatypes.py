"""The tile data types of every revision, and the arrays that carry their raw bits."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.named import Named

Bits = NDArray[np.unsignedinteger[Any]]
"""Raw encodings, one to an array element, zero-extended to the type's carrier."""

Mask = NDArray[np.bool_]

DTYPE_NONE = 31
"""The code of a DataType field that names no type."""


class DataType(Named):
    """TileDataType. A member's value is its five-bit code."""

    bits: int
    carrier: np.dtype[np.unsignedinteger[Any]]
    is_signed: bool
    """Whether this is a signed integer type."""
    is_integer: bool
    is_floating: bool

    def __new__(cls, code: int, bits: int = 0) -> Self:
        member = object.__new__(cls)
        member._value_ = code
        member.bits = bits
        member.carrier = np.dtype(f"u{max(1, bits // 8)}")
        member.is_signed = 16 <= code <= 20
        member.is_integer = member.is_signed or code >= 24
        member.is_floating = not member.is_integer
        return member

    FP64 = 0, 64
    FP32 = 1, 32
    TF32 = 2, 32
    HF32 = 3, 32
    FP16 = 4, 16
    BF16 = 5, 16
    HiF8 = 6, 8
    E4M3 = 7, 8
    E5M2 = 8, 8
    E3M2 = 9, 8
    E2M3 = 10, 8
    E2M1X2 = 11, 4
    E1M2X2 = 12, 4
    E8M0 = 13, 8
    HiF4X2 = 14, 4
    E6M2 = 15, 8
    S64 = 16, 64
    S32 = 17, 32
    S16 = 18, 16
    S8 = 19, 8
    S4X2 = 20, 4
    RCPE6M2 = 21, 8
    U64 = 24, 64
    U32 = 25, 32
    U16 = 26, 16
    U8 = 27, 8
    U4X2 = 28, 4

    @property
    def code(self) -> int:
        return int(self._value_)

    @property
    def element_bytes(self) -> int:
        """TileElementBytes: a four-bit type counts as one."""
        return self.carrier.itemsize

    @property
    def ones(self) -> int:
        return (1 << self.bits) - 1

    @property
    def integers(self) -> range:
        """The values of an integer type."""
        lowest = -(1 << self.bits - 1) if self.is_signed else 0
        return range(lowest, lowest + (1 << self.bits))


def data_types(names: str) -> tuple[DataType, ...]:
    """A set of types, from their names with spaces between."""
    return tuple(DataType[name] for name in names.split())


SCALE_TYPES = data_types("E6M2 RCPE6M2")
FIRST_TYPES = tuple(each for each in DataType if each not in SCALE_TYPES)
"""The 25 that every revision has."""
