"""exp, log and the reciprocal square root, correctly rounded to nearest even.

A float64 estimate decides the result unless it lies near a tie, as it does for about one FP32
input in ten million. Those take the longer way, through `binary64`. The estimates use only the
basic operations, so they are the same on every host.
"""

import math
from collections.abc import Callable

import numpy as np

from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.native.kernels import Raised, apply
from ptosim.engine.numerics import binary64
from ptosim.engine.numerics.arithmetic import finish, finish64
from ptosim.engine.numerics.conversion import encode
from ptosim.engine.numerics.flags import INEXACT, INVALID, OVERFLOW, UNDERFLOW, Flagged, Outcome
from ptosim.engine.numerics.formats import (
    BINARY,
    Binary,
    Floats,
    Singles,
    decode,
    pack,
    signaling_nans,
    unpack,
)
from ptosim.engine.numerics.rounding import RNE, round_to, to_odd

_ESTIMATE_ERROR = 2.0**-48  # relative
_DOUBTFUL = 32  # travels with the five flags

_LN2_HIGH, _LN2_LOW, _ = binary64.LN2
_SQRT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ATANH_SERIES = tuple(2 / n for n in range(19, 0, -2))


def exp(data_type: DataType, bits: Bits, *, flags: bool = True) -> Flagged:
    if data_type is DataType.FP64:
        values = bits.view(np.float64)
        return finish64(np.exp(values), binary64.exp(values), (bits,), flags)
    return _narrow(_exp, _estimate_exp, binary64.exp, data_type, bits, flags)


def log(data_type: DataType, bits: Bits, *, flags: bool = True) -> Flagged:
    if data_type is DataType.FP64:
        values = bits.view(np.float64)
        return finish64(np.log(values), binary64.log(values), (bits,), flags, values > 0)
    return _narrow(_log, _estimate_log, binary64.log, data_type, bits, flags)


def rsqrt(data_type: DataType, bits: Bits, *, flags: bool = True) -> Flagged:
    if data_type is DataType.FP64:
        values = bits.view(np.float64)
        return finish64(_estimate_rsqrt(values), binary64.rsqrt(values), (bits,), flags, values > 0)
    return _narrow(_rsqrt, _estimate_rsqrt, binary64.rsqrt, data_type, bits, flags)


def _narrow(
    function: Callable[[Bits, Binary], Outcome],
    estimate: Callable[[Floats], Floats],
    precise: Callable[[Floats], binary64.Scaled],
    data_type: DataType,
    bits: Bits,
    flags: bool,
) -> Flagged:
    form = BINARY[data_type]
    result, raised = apply(function)(bits, form)
    if raised & _DOUBTFUL:
        values = decode(data_type, bits)
        hard = _doubt(estimate(values), form) != 0
        nearest, rest, exponent = precise(values[hard])
        result[hard], _ = encode(data_type, np.ldexp(to_odd(nearest, rest), exponent))
    return result, raised & ~_DOUBTFUL if flags else 0


def _doubt(estimate: Floats, form: Binary) -> Raised:
    if form.fraction_bits < 23:
        return 0  # the tests try every input of these formats
    low, high = _bounds(np.abs(estimate))
    return np.where(low < high, _DOUBTFUL, 0)


def _bounds(estimate: Floats) -> list[Singles]:
    """The least and the greatest FP32 result that a positive estimate allows."""
    return [(estimate * (1 + side * _ESTIMATE_ERROR)).astype(np.float32) for side in (-1, 1)]


def _sticky(estimate: Floats, inexact: Mask) -> Floats:
    return np.where(inexact, (estimate.view(np.int64) | 1).view(np.float64), estimate)


def _estimate_exp(x: Floats) -> Floats:
    """For finite x. Beyond ±200 it is too large or too small for every narrow format."""
    x = np.where(x > -200, x, -200.0)
    x = np.where(x < 200, x, 200.0)
    k = np.rint(x * (1 / _LN2_HIGH))
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    z = r * r
    even, odd = 30240 + z * (3360 + z * 30), r * (15120 + z * (420 + z))  # Padé [5/5]
    power = (k + (2.0**52 + 1023)).view(np.int64) << 52  # the sum's low bits are the exponent
    return (even + odd) / (even - odd) * power.view(np.float64)


def _exp_single(code: Bits, form: Binary) -> Outcome:
    """Only exp(0) is exact, and none lies so near 2^-126 that rounding decides if it is tiny."""
    x = code.view(np.float32)
    low, high = _bounds(_estimate_exp(x.astype(np.float64)))
    flags = np.where(low < form.smallest_normal, UNDERFLOW | INEXACT, INEXACT)
    flags = np.where(low == np.inf, OVERFLOW | INEXACT, flags)
    flags = np.where(low < high, flags | _DOUBTFUL, flags)
    special = np.where(signaling_nans(code, form), INVALID, 0)
    result = np.where(x == x, low.view(code.dtype), form.nan_code)
    return result, np.where((x != 0) & (np.abs(x) < np.inf), flags, special)


def _exp(code: Bits, form: Binary) -> Outcome:
    if form.fraction_bits == 23:
        return _exp_single(code, form)
    x = unpack(code, form)
    estimate = _estimate_exp(x)
    rounded, flags = round_to(_sticky(estimate, x != 0), form, RNE, False)
    finite = np.abs(x) < np.inf
    result = pack(np.where(finite, rounded, np.where(x < 0, 0.0, x)), form)
    return result, np.where(finite, flags, np.where(signaling_nans(code, form), INVALID, 0))


def _estimate_log(x: Floats) -> Floats:
    exponent = x.view(np.int64) - _SQRT_HALF >> 52
    fraction = (x.view(np.int64) - (exponent << 52)).view(np.float64)
    s = (fraction - 1) / (fraction + 1)
    series: Floats | float = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (s * s) + coefficient
    k = exponent.astype(np.int32)
    estimate = k * _LN2_HIGH + (s * series + k * _LN2_LOW)
    return np.where(
        (x > 0) & (x < np.inf), estimate, np.where(x == 0, -np.inf, np.where(x < 0, np.nan, x))
    )


def _log(code: Bits, form: Binary) -> Outcome:
    estimate = _estimate_log(unpack(code, form))
    inexact = (estimate != 0) & (np.abs(estimate) < np.inf)
    result, flags = finish(_sticky(estimate, inexact), code, code, form)
    return result, flags | _doubt(estimate, form)


def _estimate_rsqrt(x: Floats) -> Floats:
    return 1 / np.sqrt(x)


def _rsqrt(code: Bits, form: Binary) -> Outcome:
    estimate = _estimate_rsqrt(unpack(code, form))
    # Only a power of four has an exact result, and only that result is a power of two.
    inexact = estimate.view(np.int64) << 12 != 0
    result, flags = finish(_sticky(estimate, inexact), code, code, form)
    return result, flags | _doubt(estimate, form)
