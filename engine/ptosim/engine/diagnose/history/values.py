"""Values as people read them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.isa.datatypes import DataType


def number_of(bits: int, data_type: DataType) -> float:
    value: float = numerics.decode(data_type, np.array([bits], data_type.carrier))[0].item()
    return value


def number_text(value: float, data_type: DataType | None = None) -> str:
    """With digits enough to tell it from its neighbours in that type. With none, six."""
    if isinstance(value, int) or data_type is DataType.FP64:
        return repr(value)
    if data_type and data_type.bits == 32:
        return str(np.float32(value)).removesuffix(".0")
    return f"{value:.{5 if data_type else 6}g}"


def badness(value: float) -> int:
    """2 for a NaN, 1 for an infinity, and otherwise 0."""
    return 2 if math.isnan(value) else int(math.isinf(value))


class Spread(NamedTuple):
    """NaNs count in none of `least`, `greatest` and `sum`."""

    size: int
    least: float
    greatest: float
    sum: float
    zeros: int
    nans: int
    infinities: int

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Spread":
        numbers = values[~np.isnan(values)]
        ends = (numbers.min().item(), numbers.max().item()) if numbers.size else (math.nan,) * 2
        with np.errstate(all="ignore"):
            total = float(numbers.sum(dtype=np.float64))
        counts = int((numbers == 0).sum()), values.size - numbers.size, int(np.isinf(numbers).sum())
        return cls(values.size, ends[0], ends[1], total, *counts)
