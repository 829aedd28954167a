"""The conversions that the ASL defines bit for bit, from 0.58.6 on.

They part from IEEE 754 at the ends of a format's range. A pair of types that they leave out is
converted as the hardware profile says.
"""

from collections.abc import Collection

import numpy as np

from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import Bits, DataType, data_types
from ptosim.engine.native.host import exactly
from ptosim.engine.native.kernels import apply
from ptosim.engine.numerics import conversion
from ptosim.engine.numerics.flags import INEXACT, INVALID, OVERFLOW, UNDERFLOW, Flagged, Outcome
from ptosim.engine.numerics.formats import (
    BINARY,
    SCALES,
    Floats,
    integers,
    pack,
    signaling_nans,
    unpack,
    unpack_scale,
)
from ptosim.engine.numerics.rounding import integral, on_grid

PAIRED = data_types("E2M1X2 E1M2X2")
_TINY_ONCE_ROUNDED = data_types("TF32 HF32 E5M2")


@exactly
def convert(
    common: Collection[DataType],
    own: Collection[DataType],
    source: DataType,
    to: DataType,
    bits: Bits,
    mode: Rounding,
    saturating: bool,
) -> Flagged:
    """The ASL defines a pair of `common` types, and a pair with one of its `own`."""
    defined = source in own or to in own or (source in common and to in common)
    if not defined or to is DataType.E8M0:
        return conversion.convert(source, to, bits, mode, saturating)
    if source.is_floating:
        return apply(_from_float)(bits, source, to, mode, saturating)
    if to.is_integer or to is DataType.FP64:  # no range is at stake
        return conversion.convert(source, to, bits, mode, saturating)
    return apply(_to_float)(conversion.as_floats(integers(source, bits)), to, mode, saturating)


@exactly
def round_integral(
    source: DataType, _: DataType, bits: Bits, mode: Rounding, saturating: bool
) -> Flagged:
    """ReferenceTCVTRoundIntegral. A whole number is never out of range."""
    return apply(_to_whole)(bits, source, mode)


def _to_whole(code: Bits, data_type: DataType, mode: Rounding) -> Outcome:
    form = BINARY[data_type]
    value = unpack(code, form)
    whole = integral(value, mode)
    flags = np.where(np.abs(whole - value) > 0, INEXACT, 0)
    return pack(whole, form), np.where(signaling_nans(code, form), INVALID, flags)


def _from_float(
    code: Bits, source: DataType, to: DataType, mode: Rounding, saturating: bool
) -> Outcome:
    if source in SCALES:
        return _to_float(unpack_scale(code, source), to, mode, saturating)
    value = unpack(code, BINARY[source])
    if to.is_integer:
        return _to_integer(value, to, mode, saturating)
    if to is DataType.E6M2:
        result, flags = conversion.to_e6m2(value, mode, saturating)
    elif to in PAIRED:
        result, flags = _to_nibble(value, to, mode)
    else:
        result, flags = _to_float(value, to, mode, saturating)
    return result, np.where(signaling_nans(code, BINARY[source]), INVALID, flags)


def _to_float(value: Floats, to: DataType, mode: Rounding, saturating: bool) -> Outcome:
    """ReferenceMatrixFloatingEncoding: what overflows goes to infinity in every mode."""
    form, size = BINARY[to], np.abs(value)
    if to is DataType.FP64:
        return pack(value.astype(np.float64), form), 0
    if form.fraction_bits == 23 and mode is Rounding.RNE:
        rounded = value.astype(np.float32).astype(np.float64)
    else:
        rounded = on_grid(value, form, mode)
    if form.infinity_code:
        beyond = (np.abs(rounded) > form.largest) & (size < np.inf)
    else:
        # E4M3's codes are searched for the nearest, and +0 comes first.
        beyond, rounded = size > form.largest, np.where(size > 0, rounded + 0.0, rounded)
    tiny = (np.abs(rounded) if to in _TINY_ONCE_ROUNDED else size) < form.smallest_normal
    flags = np.where(np.abs(rounded - value) > 0, np.where(tiny, UNDERFLOW | INEXACT, INEXACT), 0)
    limit = np.copysign(form.largest if saturating else form.unbounded, value)
    return pack(np.where(beyond, limit, rounded), form), np.where(beyond, OVERFLOW | INEXACT, flags)


def _to_nibble(value: Floats, to: DataType, mode: Rounding) -> Outcome:
    """ReferencePacked4Encoding. It gives ±4 for what overflows E2M1, whose largest is 6."""
    form, size = BINARY[to], np.abs(value)
    rounded, beyond = on_grid(value, form, mode), size > form.largest
    tiny = np.abs(rounded) < 1 if to is DataType.E2M1X2 else size < 0.25
    flags = np.where(np.abs(rounded - value) > 0, np.where(tiny, UNDERFLOW | INEXACT, INEXACT), 0)
    limit = np.copysign(4.0 if to is DataType.E2M1X2 else form.largest, value)
    return pack(np.where(beyond, limit, rounded), form), np.where(beyond, OVERFLOW | INEXACT, flags)


def _to_integer(value: Floats, to: DataType, mode: Rounding, saturating: bool) -> Outcome:
    """ReferenceMatrixIntegerEncoding: a number that does not fit wraps, unless it saturates."""
    span, signed = 2.0**to.bits, to.is_signed
    lowest = -signed << to.bits - 1  # and the largest is its complement
    whole, finite = integral(value, mode), np.abs(value) < np.inf
    fits = (whole >= float(lowest)) & (whole < lowest + span)
    # The remainder nearest to zero is exact, and a signed word holds it.
    rest = np.where(finite, whole - np.rint(whole * (1 / span)) * span, 0.0)
    rest = np.where(rest < span / 2, rest, rest - span)
    bound = np.where(value > 0, ~lowest, np.where(value < 0, lowest, 0))
    word = rest.astype(np.int64 if to.bits > 32 else np.int32)
    code = np.where(fits if saturating else finite, word, bound)
    flags = np.where(fits, np.where(whole != value, INEXACT, 0), OVERFLOW | INEXACT)
    return code.astype(to.carrier), np.where(finite, flags, INVALID)
