"""How far one number of a data type is from another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.numerics.formats import Binary, Floats

Values = NDArray[Any]
"""As `numerics.decode` gives them."""


def errors(found: Values, expected: Values) -> Floats:
    """Integers of 64 bits are subtracted before they are rounded."""
    if found.dtype.kind != "f" and found.dtype == expected.dtype:
        high, low = np.maximum(found, expected), np.minimum(found, expected)
        return (high.astype(np.uint64) - low.astype(np.uint64)).astype(np.float64)
    with np.errstate(all="ignore"):
        return np.asarray(np.abs(found - expected), np.float64)


def ulps(data_type: DataType, found: Values, expected: Values) -> Floats:
    """The steps from one finite value to the other. What the type lacks lies between two steps."""
    if data_type.is_integer:
        return errors(found, expected)
    if binary := numerics.FORMATS[data_type].binary:
        (binade, part), (other, rest) = _place(binary, found), _place(binary, expected)
        return np.asarray(np.abs(binade - other + (part - rest)) * 2.0**binary.fraction_bits)
    every = numerics.decode(data_type, np.arange(data_type.ones + 1, dtype=data_type.carrier))
    table = np.unique(every[np.isfinite(every)])
    steps = np.arange(len(table))
    return np.asarray(np.abs(np.interp(found, table, steps) - np.interp(expected, table, steps)))


def _place(binary: Binary, values: Values) -> tuple[Floats, Floats]:
    """Whole binades from zero, and the part of one more. As one sum they would lose FP64's bits."""
    exponent = np.frexp(np.maximum(np.abs(values), binary.smallest_normal))[1] - 1
    return np.sign(values) * (exponent + binary.bias - 1), np.ldexp(values, -exponent)
