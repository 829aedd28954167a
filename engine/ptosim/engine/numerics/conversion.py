"""Numbers into encodings, and encodings of one type into another."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import SCALE_TYPES, Bits, DataType
from ptosim.engine.native.host import exactly
from ptosim.engine.native.kernels import Raised, StandIn, apply, seldom
from ptosim.engine.numerics.flags import (
    INEXACT,
    INVALID,
    OVERFLOW,
    UNDERFLOW,
    Flagged,
    Outcome,
    union,
)
from ptosim.engine.numerics.formats import (
    BINARY,
    E6M2_ORIGIN,
    FORMATS,
    Binary,
    Floats,
    decode,
    integers,
    nans,
    pack,
    signaling_nans,
    unpack,
    value_table,
)
from ptosim.engine.numerics.rounding import (
    integral,
    mode_of,
    on_grid,
    overflows_fully,
    round_to,
    sum_to_odd,
)

Integers = NDArray[np.integer[Any]]


@exactly
def encode(
    data_type: DataType,
    values: ArrayLike,
    rounding: Rounding | None = None,
    saturating: bool = False,
) -> Flagged:
    """Round floats, or integers of up to 64 bits, to a type.

    Give integers beyond 2^53 as an int64 or uint64 array: NumPy may read a list as floats.
    """
    numbers: Any = values if isinstance(values, StandIn) else np.asarray(values)
    return _encode(data_type, numbers, mode_of(rounding), saturating)


@exactly
def convert(
    source_type: DataType,
    destination_type: DataType,
    bits: Bits,
    rounding: Rounding | None = None,
    saturating: bool = False,
) -> Flagged:
    """Convert between any two types, with one rounding."""
    source, destination = BINARY.get(source_type), BINARY.get(destination_type)
    control = mode_of(rounding), saturating
    if source and destination:
        return apply(_binary_to_binary)(bits, source, destination, *control)
    if source and destination_type.is_integer:
        return apply(_binary_to_integer)(bits, source, destination_type, *control)
    numbers = (integers if source_type.is_integer else decode)(source_type, bits)
    result, flags = _encode(destination_type, numbers, *control)
    return result, flags | INVALID if source and signaling_nans(bits, source).any() else flags


def _encode(
    data_type: DataType, numbers: NDArray[Any], mode: Rounding, saturating: bool
) -> Flagged:
    whole = numbers.dtype.kind in "iu"
    if whole and data_type.is_integer:
        return _integers_to_integers(data_type, numbers, saturating), 0
    if whole and numbers.itemsize == 8 and data_type is DataType.FP64:
        return _integers_to_fp64(numbers, mode)
    values = as_floats(numbers)
    if data_type in SCALE_TYPES:
        scales = 1 / values if data_type is DataType.RCPE6M2 else values
        return apply(to_e6m2)(scales, mode, saturating)
    if data_type is DataType.E8M0:
        return _to_e8m0(values, mode, saturating)
    if data_type is DataType.HiF8:
        return _to_hif8(values, mode, saturating)
    if data_type.is_integer:
        return apply(_to_integer)(values, data_type, mode, saturating)
    return apply(_to_binary)(values, BINARY[data_type], mode, saturating)


def as_floats(numbers: NDArray[Any]) -> Floats:
    """Exactly, or for a 64-bit integer rounded to odd."""
    if numbers.dtype.kind in "iu" and numbers.itemsize == 8:
        return sum_to_odd(*_split(numbers))
    return numbers.astype(np.float64, copy=False)


def _to_binary(value: Floats, form: Binary, mode: Rounding, saturating: bool) -> Outcome:
    infinite = np.abs(value) == np.inf
    if form.width == 64:
        limit = form.largest if saturating else np.inf
        rounded = np.where(infinite, np.copysign(limit, value), value)
        flags: Raised = 0
    else:
        rounded, flags = round_to(value, form, mode, saturating)
    if saturating or not form.infinity_code:
        flags = np.where(infinite, OVERFLOW | INEXACT, flags)
    if not form.nan_code:
        flags = np.where(value != value, INVALID, flags)
    return pack(rounded, form), flags


def _binary_to_binary(
    code: Bits, source: Binary, destination: Binary, mode: Rounding, saturating: bool
) -> Outcome:
    result, flags = _to_binary(unpack(code, source), destination, mode, saturating)

    def of_nans() -> Raised:
        return np.where(signaling_nans(code, source), INVALID, flags)

    return result, seldom(nans(code, source), of_nans, flags)


def _to_integer(value: Floats, data_type: DataType, mode: Rounding, saturating: bool) -> Outcome:
    signed, half = data_type.is_signed, 2.0 ** (data_type.bits - 1)
    lowest = -signed << data_type.bits - 1  # and the largest is its complement
    whole = integral(value, mode)
    fits = (whole >= (-half if signed else 0.0)) & (whole < (half if signed else 2 * half))
    kept = np.where(fits, np.where(whole < half, whole, whole - 2 * half), 0.0)
    outside: NDArray[np.integer] | int = lowest if signed else ~lowest
    if saturating:
        outside = np.where(value > 0, ~lowest, np.where(value < 0, lowest, 0))
    code = np.where(fits, kept.astype(np.int64 if data_type.bits > 32 else np.int32), outside)
    flags = np.where(fits, np.where(whole != value, INEXACT, 0), INVALID)
    return np.bitwise_and(code.astype(data_type.carrier), data_type.ones), flags


def _binary_to_integer(
    code: Bits, source: Binary, data_type: DataType, mode: Rounding, saturating: bool
) -> Outcome:
    return _to_integer(unpack(code, source), data_type, mode, saturating)


def _integers_to_integers(data_type: DataType, values: Integers, saturating: bool) -> Bits:
    if saturating:
        values = np.clip(values, -FORMATS[data_type].lowest, FORMATS[data_type].largest)
    bits = values.astype(data_type.carrier)
    bits &= data_type.ones
    return bits


def _split(values: Integers) -> tuple[Floats, Floats]:
    """64-bit integers as a multiple of 4096 and a rest of the same sign, both exact in float64."""
    rest = np.fmod(values, 4096)
    return (values - rest).astype(np.float64), rest.astype(np.float64)


def _integers_to_fp64(values: Integers, mode: Rounding) -> Flagged:
    # The unit in the last place is at most 2048, so the rest holds every bit that decides.
    bulk, rest = _split(values)
    quantum = np.maximum(np.spacing(np.abs(bulk)), 1)
    rounded = integral(rest / quantum, mode) * quantum
    return (bulk + rounded).view(np.uint64), INEXACT * bool((rounded != rest).any())


def _to_e8m0(values: Floats, mode: Rounding, saturating: bool) -> Flagged:
    """ReferenceFloatToE8M0: it is the logarithm that is rounded."""
    fraction, exponent = np.frexp(values)
    # No float is the square root of a half, and the nearest float64 lies above it.
    part = np.select([fraction == 0.5, fraction < np.sqrt(0.5)], [0, 0.25], 0.75)
    code = integral(exponent - 1 + part, mode) + 127
    outside = [~(values > 0), values < 2.0**-127, values > 2.0**127]
    bits = np.select(outside, [0xFF, 0x00, 0xFE] if saturating else [0xFF] * 3, code)
    flags = np.select(
        outside, [INVALID, UNDERFLOW | INEXACT, OVERFLOW | INEXACT], INEXACT * (part != 0)
    )
    return bits.astype(np.uint8), union(flags)


_E6M2_GRID = BINARY[DataType.E5M2]._replace(bias=49)


def to_e6m2(value: Floats, mode: Rounding, saturating: bool) -> Outcome:
    """ReferenceTCVTConvertToE6M2. It has no zero, so all that is too small becomes 2^-48."""
    smallest, largest = 2.0**-48, 1.5 * 2.0**15
    rounded = np.where(value < smallest, smallest, on_grid(value, _E6M2_GRID, mode))
    code = (rounded.view(np.int64) >> 50) - E6M2_ORIGIN
    code = np.where(value > largest, 0xFE if saturating else 0xFF, code)
    flags = np.where(value < smallest, UNDERFLOW | INEXACT, np.where(rounded != value, INEXACT, 0))
    flags = np.where(value > largest, OVERFLOW | INEXACT, flags)
    flags = np.where(value >= 0, flags, np.where(value < 0, INVALID, 0))
    return np.where(value >= 0, code, 0xFF).astype(np.uint8), flags


@cache
def _hif8_ladder() -> tuple[Floats, Bits]:
    """HiF8's magnitudes in order, and their codes. Infinity stands at the value its code spells."""
    magnitudes = np.minimum(value_table(DataType.HiF8)[:128], 1.5 * 2**15)
    codes = np.argsort(magnitudes)
    return magnitudes[codes], codes.astype(np.uint8)


def _to_hif8(values: Floats, mode: Rounding, saturating: bool) -> Flagged:
    """HiF8's precision tapers, so round a value's place on the ladder of all its magnitudes."""
    ladder, codes = _hif8_ladder()
    top = len(ladder) - 1
    nan, infinite = np.isnan(values), np.isinf(values)
    size = np.fmin(np.abs(values), ladder[top])
    below = np.minimum(np.searchsorted(ladder, size, "right") - 1, top - 1)
    low, high = ladder[below], ladder[below + 1]
    middle = (low + high) / 2
    part = np.select([size == low, size < middle, size == middle, size < high], [0, 1, 2, 3], 4) / 4
    rung = np.abs(integral(np.copysign(below + part, values), mode)).astype(np.intp)
    beyond = rung == top
    clamped = beyond & (saturating | ~(infinite | overflows_fully(values, mode)))
    bits = codes[rung - clamped] | ((values < 0) & (rung > 0)).astype(np.uint8) << 7
    # Below the smallest normal number, 2^-15, an unbounded exponent would keep one fraction bit.
    tiny = np.abs(integral(values * 2.0**17, mode)) < 4
    flags = np.select(
        [nan | infinite & ~clamped, beyond, part == 0, tiny],
        [0, OVERFLOW | INEXACT, 0, UNDERFLOW | INEXACT],
        INEXACT,
    )
    return np.where(nan, np.uint8(0x80), bits), union(flags)
