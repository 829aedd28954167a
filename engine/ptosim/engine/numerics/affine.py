"""Between FP32 and bytes by a multiplier and a zero point, with one rounding."""

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.native.kernels import apply
from ptosim.engine.numerics.flags import INEXACT, INVALID, OVERFLOW, Flagged, Outcome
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
    finite = np.abs(product) < np.inf
    # Past 2^48 the product is whole, and only its sign and its low byte matter.
    reduced = product - np.trunc(product / 256) * 256 + np.copysign(1024.0, product)
    exact = sum_to_odd(np.where(np.abs(product) < 2.0**48, product, reduced), zero_point)
    whole = integral(exact, mode)
    flags = np.where(whole != exact, INEXACT, 0)
    byte = np.where(finite, whole, 0.0).astype(np.int64)
    if saturating:
        byte = np.minimum(np.maximum(byte, lowest), lowest + 255)
    limit = np.where(product > 0, lowest + 255, np.where(product < 0, lowest, 0))
    special = np.where(product != product, INVALID, OVERFLOW | INEXACT)
    return np.where(finite, byte, limit).astype(np.uint8), np.where(finite, flags, special)


def _dequantise(
    whole: NDArray[np.integer], multiplier: Bits, zero_point: Floats, mode: Rounding
) -> Outcome:
    rounded, flags = round_to((whole - zero_point) * unpack(multiplier, _FP32), _FP32, mode, False)
    return pack(rounded, _FP32), flags
