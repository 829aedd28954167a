"""Between FP32 and bytes by a multiplier and a zero point, with one rounding."""

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.native.kernels import Raised, apply, seldom
from ptosim.engine.numerics.flags import INEXACT, INVALID, OVERFLOW, Flagged, Outcome, flag_if
from ptosim.engine.numerics.formats import BINARY, Floats, integers, pack, unpack
from ptosim.engine.numerics.rounding import integral, mode_of, round_to, sum_to_odd

_FP32 = BINARY[DataType.FP32]


def quantise(
    data_type: DataType,
    bits: Bits,
    multiplier: int,
    zero_point: int,
    rounding: Rounding | None,
    saturating: bool,
) -> Flagged:
    """`bits × multiplier + zero_point` as S8 or U8. The multiplier is raw FP32 bits."""
    given = np.array(multiplier, np.uint32), np.array(zero_point, np.float64)
    return apply(_quantise)(bits, *given, data_type.integers.start, mode_of(rounding), saturating)


def dequantise(
    data_type: DataType, bits: Bits, multiplier: int, zero_point: int, rounding: Rounding | None
) -> Flagged:
    """`(bits − zero_point) × multiplier` as FP32."""
    given = np.array(multiplier, np.uint32), np.array(zero_point, np.float64)
    return apply(_dequantise)(integers(data_type, bits), *given, mode_of(rounding))


def _quantise(
    code: Bits, multiplier: Bits, zero_point: Floats, lowest: int, mode: Rounding, saturating: bool
) -> Outcome:
    product = unpack(code, _FP32) * unpack(multiplier, _FP32)
    special = ~(np.abs(product) < np.inf)

    def reduced() -> Floats:
        """Past 2^48 the product is whole, and only its sign and its low byte matter."""
        low_byte: Floats = product - np.trunc(product / 256) * 256
        return low_byte + np.copysign(1024.0, product)

    def limit() -> NDArray[np.integer]:
        return np.where(product > 0, lowest + 255, np.where(product < 0, lowest, 0))

    def special_flags() -> Raised:
        return np.where(product != product, INVALID, OVERFLOW | INEXACT)

    exact = sum_to_odd(seldom(np.abs(product) >= 2.0**48, reduced, product), zero_point)
    whole = integral(exact, mode)
    byte = seldom(special, 0, whole).astype(np.int64)
    if saturating:
        byte = np.minimum(np.maximum(byte, lowest), lowest + 255)
    flags = seldom(special, special_flags, flag_if(whole != exact, INEXACT))
    return seldom(special, limit, byte).astype(np.uint8), flags


def _dequantise(
    whole: NDArray[np.integer], multiplier: Bits, zero_point: Floats, mode: Rounding
) -> Outcome:
    rounded, flags = round_to((whole - zero_point) * unpack(multiplier, _FP32), _FP32, mode, False)
    return pack(rounded, _FP32), flags
