"""RowMaxOut and GroupMaxOut."""

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.isa.datatypes import Bits, DataType

_MAGNITUDE = np.uint32(0x7FFF_FFFF)
_NANS = {DataType.FP32: 0x7FC0_0000, DataType.FP16: 0x7E00, DataType.BF16: 0x7FC0}


def maxima(
    data_type: DataType, sums: Bits, width: int, absolute: bool, earlier: Bits | None
) -> numerics.Flagged:
    """The maximum of each group of `width` columns, and of the `earlier` one if there is any."""
    sums, flags = _absolute(data_type, sums) if absolute else (sums, 0)
    starts = np.arange(0, sums.shape[1], width)
    keys = numerics.order_key(data_type, sums)
    if data_type.is_integer:
        largest = np.maximum.reduceat(keys, starts, axis=1).view(np.uint32)
    else:
        # A number beats a NaN, and no accumulator holds a signaling one.
        least, carrier = np.iinfo(keys.dtype).min, data_type.carrier
        keys = np.where(numerics.is_nan(data_type, sums), least, keys)
        keys = np.maximum.reduceat(keys, starts, axis=1)
        # Taking a key is its own inverse.
        largest = numerics.order_key(data_type, keys.view(carrier)).view(carrier)
        largest[keys == least] = _NANS[data_type]
    if earlier is None:
        return largest, flags
    earlier, overflow = _absolute(data_type, earlier) if absolute else (earlier, 0)
    largest, invalid = numerics.maximum(data_type, earlier, largest)
    return largest, flags | overflow | invalid


def _absolute(data_type: DataType, bits: Bits) -> numerics.Flagged:
    """MatrixReductionAbsoluteWithFlags: the least S32 overflows to the largest."""
    if data_type in _NANS:
        return bits & data_type.carrier.type(data_type.ones >> 1), 0
    if data_type is DataType.U32:
        return bits, 0
    sizes = np.abs(bits.view(np.int32)).view(np.uint32)
    return np.minimum(sizes, _MAGNITUDE), numerics.OVERFLOW * bool((sizes > _MAGNITUDE).any())
