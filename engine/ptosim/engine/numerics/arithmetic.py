"""Elementwise arithmetic. Floats round to nearest even; integers wrap and raise no flag.

Each function takes raw bits that broadcast together and gives raw bits and flags. With
`flags=False` the flags are not worked out, and read 0.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.native.kernels import Raised, apply, seldom
from ptosim.engine.numerics import binary64
from ptosim.engine.numerics.flags import (
    DIVIDE_BY_ZERO,
    INEXACT,
    INVALID,
    OVERFLOW,
    Flagged,
    Outcome,
    flag_if,
    union,
)
from ptosim.engine.numerics.formats import (
    BINARY,
    FORMATS,
    HOST_FLOATS,
    Binary,
    Floats,
    decode,
    integers,
    nans,
    pack,
    signaling_nans,
    unpack,
)
from ptosim.engine.numerics.rounding import RNE, round_to, sum_to_odd

FP32, FP64 = DataType.FP32, DataType.FP64


def add(data_type: DataType, left: Bits, right: Bits, *, flags: bool = True) -> Flagged:
    return _basic(np.add, add_codes, binary64.add, data_type, left, right, flags)


def subtract(data_type: DataType, left: Bits, right: Bits, *, flags: bool = True) -> Flagged:
    return _basic(np.subtract, _subtract, _subtract64, data_type, left, right, flags)


def multiply(data_type: DataType, left: Bits, right: Bits, *, flags: bool = True) -> Flagged:
    return _basic(np.multiply, multiply_codes, binary64.multiply, data_type, left, right, flags)


def divide(data_type: DataType, left: Bits, right: Bits, *, flags: bool = True) -> Flagged:
    """An integer quotient is truncated toward zero. No integer divisor may be zero."""
    if data_type.is_floating:
        return _basic(np.divide, _divide, binary64.divide, data_type, left, right, flags)
    dividend, divisor = integers(data_type, left), integers(data_type, right)
    return ((dividend - np.fmod(dividend, divisor)) // divisor).view(data_type.carrier), 0


def remainder(data_type: DataType, left: Bits, right: Bits, *, flags: bool = True) -> Flagged:
    """The remainder of floor division, with the divisor's sign. No integer divisor may be zero."""
    if data_type.is_integer:
        return (integers(data_type, left) % integers(data_type, right)).view(data_type.carrier), 0
    divisor = decode(data_type, right)
    rest = np.fmod(decode(data_type, left), divisor)
    rest = np.where(rest == 0, np.copysign(0.0, divisor), rest)
    step = np.where(np.signbit(rest) == np.signbit(divisor), rest * 0, divisor)
    if data_type is FP64:
        return finish64(rest + step, binary64.add(rest, step), (left, right), flags)
    return apply(finish, flags)(sum_to_odd(rest, step), left, right, BINARY[data_type])


def truncated_remainder(
    data_type: DataType, left: Bits, right: Bits, *, flags: bool = True
) -> Flagged:
    """For floats, with the dividend's sign; one that divides exactly gives +0. Integers floor."""
    if data_type.is_integer:
        return remainder(data_type, left, right, flags=flags)
    dividend = decode(data_type, left)
    rest = np.fmod(dividend, decode(data_type, right))
    rest = np.where((rest == 0) & (dividend != 0), 0.0, rest)
    if data_type is FP64:
        return finish64(rest, binary64.add(rest, rest * 0), (left, right), flags)
    return apply(finish, flags)(rest, left, right, BINARY[data_type])


def reciprocal(data_type: DataType, bits: Bits, *, flags: bool = True) -> Flagged:
    one = np.full((1, 1), FORMATS[data_type].one, data_type.carrier)
    return divide(data_type, one, bits, flags=flags)


def sqrt(data_type: DataType, bits: Bits, *, flags: bool = True) -> Flagged:
    if data_type is FP64:
        values = bits.view(np.float64)
        return finish64(np.sqrt(values), binary64.sqrt(values), (bits,), flags, values > 0)
    return apply(_sqrt, flags)(bits, BINARY[data_type])


def fused_multiply_add(
    data_type: DataType, left: Bits, right: Bits, addend: Bits, *, flags: bool = True
) -> Flagged:
    """`left × right + addend`, rounded once."""
    if data_type.is_integer:
        return left * right + addend, 0
    form = BINARY[data_type]
    if data_type is not FP64:
        return apply(_fused, flags)(left, right, addend, form)
    x, y, z = (bits.view(np.float64) for bits in (left, right, addend))
    special = np.frexp(x)[0] * np.frexp(y)[0] + z  # a finite product must not overflow here
    exact = binary64.fused_multiply_add(x, y, z)
    result, raised = finish64(special, exact, (left, right, addend), flags)
    return result, raised | INVALID * (flags and bool(_fused_invalid(x, y, z).any()))


def _basic(
    host: np.ufunc,
    narrow: Callable[[Bits, Bits, Binary], Outcome],
    wide: Callable[[Floats, Floats], binary64.Scaled],
    data_type: DataType,
    left: Bits,
    right: Bits,
    flags: bool,
) -> Flagged:
    form = BINARY.get(data_type)
    if form is None:
        return host(left, right), 0
    if not flags and data_type in (FP32, FP64):
        return apply(_on_host, False)(left, right, form, host)
    if data_type is not FP64:
        return apply(narrow, flags)(left, right, form)
    x, y = left.view(np.float64), right.view(np.float64)
    regular = y != 0 if host is np.divide else True
    return finish64(host(x, y), wide(x, y), (left, right), flags, regular)


def _on_host(left: Bits, right: Bits, form: Binary, host: np.ufunc) -> Outcome:
    floats = HOST_FLOATS[form.width]
    return pack(host(left.view(floats), right.view(floats)), form), 0


def finish64(
    special: Floats,
    exact: binary64.Scaled,
    operands: tuple[Bits, ...],
    flags: bool,
    in_domain: Mask | bool = True,
) -> Flagged:
    """An FP64 result: `exact` for finite operands in the function's domain, else `special`."""
    form = BINARY[FP64]
    finite = reduce(np.logical_and, (np.isfinite(bits.view(np.float64)) for bits in operands))
    regular = finite & in_domain & (special == special)
    rounded, raised = binary64.round_scaled(exact)
    result = pack(np.where(regular, rounded, special), form)
    if not flags:
        return result, 0
    signaling = any(signaling_nans(code, form).any() for code in operands)
    had_nan = reduce(np.logical_or, (nans(code, form) for code in operands))
    exceptions = np.select(
        [regular, np.isnan(special) & ~had_nan, np.isinf(special) & finite],
        [raised, INVALID, DIVIDE_BY_ZERO],
    )
    return result, union(exceptions) | INVALID * signaling


def finish(value: Floats, left: Bits, right: Bits, form: Binary) -> Outcome:
    """Round and encode a float64 result, and add the flags that follow from its operands."""
    rounded, flags = round_to(value, form, RNE, False)
    return pack(rounded, form), _unless_finite(flags, DIVIDE_BY_ZERO, value, left, right, form)


def _unless_finite(
    flags: Raised,
    at_infinity: int,
    value: NDArray[np.floating],
    left: Bits,
    right: Bits,
    form: Binary,
) -> Raised:
    """The flags of a result, which are `flags` where it is finite. A NaN operand gives a NaN."""

    def special() -> Raised:
        infinite = flag_if(_finite(left, form) & _finite(right, form), at_infinity)
        return np.where(_invalid(value, left, right, form), INVALID, infinite)

    return seldom(~(np.abs(value) < np.inf), special, flags)


def _finite(code: Bits, form: Binary) -> Mask:
    return (code & form.magnitude) <= form.largest_code


def _invalid(value: NDArray[np.floating], left: Bits, right: Bits, form: Binary) -> Mask:
    made: Mask = (value != value) & ~(nans(left, form) | nans(right, form))
    return made | signaling_nans(left, form) | signaling_nans(right, form)


def _add_singles(left: Bits, right: Bits, form: Binary) -> Outcome:
    """A sum is exact if taking either term from it leaves the other, and is never tiny if not."""
    x, y = left.view(np.float32), right.view(np.float32)
    total = x + y
    flags = flag_if((total - x != y) | (total - y != x), INEXACT)
    return pack(total, form), _unless_finite(flags, OVERFLOW | INEXACT, total, left, right, form)


def add_codes(left: Bits, right: Bits, form: Binary) -> Outcome:
    if form.fraction_bits == 23:
        return _add_singles(left, right, form)
    x, y = unpack(left, form), unpack(right, form)
    # Below eight exponent bits, float64 spans the whole format and a sum is exact.
    return finish(sum_to_odd(x, y) if form.bias == 127 else x + y, left, right, form)


def _subtract(left: Bits, right: Bits, form: Binary) -> Outcome:
    return add_codes(left, np.bitwise_xor(right, form.magnitude + 1), form)


def _subtract64(left: Floats, right: Floats) -> binary64.Scaled:
    return binary64.add(left, -right)


def multiply_codes(left: Bits, right: Bits, form: Binary) -> Outcome:
    return finish(unpack(left, form) * unpack(right, form), left, right, form)


# A quotient or root of 24-bit numbers is never so near a 25-bit number that float64 takes it for
# one, so these two need no sticky bit (Figueroa).
def _divide(left: Bits, right: Bits, form: Binary) -> Outcome:
    return finish(unpack(left, form) / unpack(right, form), left, right, form)


def _sqrt(code: Bits, form: Binary) -> Outcome:
    return finish(np.sqrt(unpack(code, form)), code, code, form)


def _fused(left: Bits, right: Bits, addend: Bits, form: Binary) -> Outcome:
    x, y, z = unpack(left, form), unpack(right, form), unpack(addend, form)
    rounded, flags = round_to(sum_to_odd(x * y, z), form, RNE, False)
    signaling = (
        signaling_nans(left, form) | signaling_nans(right, form) | signaling_nans(addend, form)
    )
    return pack(rounded, form), np.where(signaling | _fused_invalid(x, y, z), INVALID, flags)


def _fused_invalid(x: Floats, y: Floats, z: Floats) -> Mask:
    """TileFixedFusedMultiplyAddValue, to which a quiet NaN times infinity is infinite."""
    infinite: Mask = (np.abs(x) == np.inf) | (np.abs(y) == np.inf)
    opposed: Mask = (np.abs(z) == np.inf) & ((x < 0) ^ (y < 0) ^ (z < 0))
    zero: Mask = (x == 0) | (y == 0)
    return infinite & (zero | opposed)
