"""IEEE 754 arithmetic on one number at a time, in any rounding mode and with its flags.

Tile kernels round to nearest on the host's floats. This uses only integers that fit a word, so it
is exact in every mode. Each function gives a result's bits and the flags that it raised. Bits are
a signed word, so a negative FP64 is a negative integer.
"""

from typing import NamedTuple

from ptosim.engine.isa.controls import Rounding
from ptosim.engine.numerics import DIVIDE_BY_ZERO, INEXACT, INVALID, OVERFLOW, UNDERFLOW
from ptosim.engine.scalar.words import (
    below,
    bit_length,
    extend,
    high_product,
    ones,
    shift_right,
    wrap,
)

Result = tuple[int, int]

RNE, RNA, RTZ = Rounding.RNE.value, Rounding.RNA.value, Rounding.RTZ.value
RTM, RTP = Rounding.RTM.value, Rounding.RTP.value

ZERO, FINITE, INFINITE, QUIET, SIGNALING = range(5)


class Format(NamedTuple):
    width: int
    fraction_bits: int
    bias: int
    largest: int
    infinity: int
    """E4M3 has none, and gives its NaN instead."""
    nan: int


FP64 = Format(64, 52, 1023, 0x7FEF_FFFF_FFFF_FFFF, 0x7FF << 52, 0xFFF << 51)
FP32 = Format(32, 23, 127, 0x7F7F_FFFF, 0x7F80_0000, 0x7FC0_0000)
FP16 = Format(16, 10, 15, 0x7BFF, 0x7C00, 0x7E00)
E4M3 = Format(8, 3, 7, 0x7E, 0x7F, 0x7F)


class Number(NamedTuple):
    """A FINITE one is `digits × 2^exponent`, with exactly 53 digits whatever its format."""

    kind: int
    negative: int
    exponent: int
    digits: int


def unpack(form: Format, bits: int) -> Number:
    negative, magnitude = bits >> form.width - 1 & 1, bits & ones(form.width - 1)
    if magnitude > form.largest:
        kind = QUIET if magnitude >= form.nan else SIGNALING
        return Number(INFINITE if magnitude == form.infinity != form.nan else kind, negative, 0, 0)
    if not magnitude:
        return Number(ZERO, negative, 0, 0)
    binade = max(magnitude >> form.fraction_bits, 1)
    digits = magnitude - (binade - 1 << form.fraction_bits)
    shift = 53 - bit_length(digits)
    exponent = binade - form.bias - form.fraction_bits - shift
    return Number(FINITE, negative, exponent, digits << shift)


def signed(form: Format, negative: int, magnitude: int) -> int:
    return magnitude if magnitude == form.nan else wrap(negative << form.width - 1 | magnitude)


def _jam(value: int, count: int) -> int:
    """Shift right, and set the lowest bit if any that was set is lost."""
    count = min(count, 63)
    return value >> count | (value >> count << count != value)


def _round_off(digits: int, count: int, negative: int, mode: int) -> Result:
    """Digits below 2^61 without their last `count` bits, and whether that was inexact."""
    kept = _jam(digits << 2, count)
    whole, rest = kept >> 2, kept & 3
    if mode == RNE:
        up = rest + (whole & 1) > 2
    elif mode == RNA:
        up = rest >= 2
    else:
        up = rest != 0 and mode == (RTM if negative else RTP)
    return whole + up, INEXACT if rest else 0


def pack(form: Format, negative: int, exponent: int, digits: int, mode: int) -> Result:
    """Round `digits × 2^exponent`. An inexact one has 56 digits or more, the last of them set."""
    excess = bit_length(digits) - 60
    digits = _jam(digits, excess) if excess > 0 else digits << -excess
    binade = exponent + excess + 59 + form.bias
    spare = 59 - form.fraction_bits
    rounded, flags = _round_off(digits, spare + max(1 - binade, 0), negative, mode)
    if flags and binade < 1:
        unbounded, _ = _round_off(digits, spare, negative, mode)
        if binade < 0 or not unbounded >> form.fraction_bits + 1:
            flags |= UNDERFLOW
    base = max(binade - 1, 0)
    if base + (rounded >> form.fraction_bits) <= form.largest >> form.fraction_bits:
        magnitude = (base << form.fraction_bits) + rounded
        if magnitude <= form.largest:
            return signed(form, negative, magnitude), flags
    held = mode == RTZ or mode == (RTP if negative else RTM)
    return signed(form, negative, form.largest if held else form.infinity), OVERFLOW | INEXACT


def convert(form: Format, x: Number, mode: int) -> Result:
    if x.kind >= QUIET:
        return form.nan, INVALID if x.kind == SIGNALING else 0
    if x.kind == INFINITE:
        flags = OVERFLOW | INEXACT if form.infinity == form.nan else 0
        return signed(form, x.negative, form.infinity), flags
    if x.kind == ZERO:
        return signed(form, x.negative, 0), 0
    return pack(form, x.negative, x.exponent, x.digits, mode)


def negated(x: Number, negate: int) -> Number:
    return Number(x.kind, x.negative ^ negate, x.exponent, x.digits)


def multiply_add(form: Format, x: Number, y: Number, z: Number, mode: int) -> Result:
    """`x × y + z`, rounded once."""
    negative, worst = x.negative ^ y.negative, max(x.kind, y.kind, z.kind)
    zero, infinite = min(x.kind, y.kind) == ZERO, max(x.kind, y.kind) == INFINITE
    if worst >= QUIET:
        return form.nan, INVALID if worst == SIGNALING else 0
    if infinite and (zero or (z.kind == INFINITE and z.negative != negative)):
        return form.nan, INVALID
    if infinite:
        return signed(form, negative, form.infinity), 0
    if zero and z.kind == ZERO:
        return signed(form, negative if negative == z.negative else int(mode == RTM), 0), 0
    if zero or z.kind == INFINITE:
        return convert(form, z, mode)
    return _sum(form, x, y, z, mode)


_LIMB = 60
"""A sum is worked out as `high × 2^60 + low`."""
_LOW = (1 << _LIMB) - 1


def _jam_limbs(high: int, low: int, count: int) -> tuple[int, int]:
    if count >= _LIMB:
        return 0, _jam(high, count - _LIMB) | (low != 0)
    return high >> count, high << _LIMB - count & _LOW | _jam(low, count)


def _sum(form: Format, x: Number, y: Number, z: Number, mode: int) -> Result:
    # Both terms get some 118 digits. So a term loses digits only if it is too small to cancel.
    high, low = high_product(x.digits << 8, y.digits << 8), x.digits * y.digits << 12 & _LOW
    negative, exponent = x.negative ^ y.negative, x.exponent + y.exponent - 12
    if z.kind == FINITE:
        other_high, other_low, gap = z.digits << 5, 0, z.exponent - 65 - exponent
        if gap > 0:
            high, low = _jam_limbs(high, low, gap)
            exponent += gap
        else:
            other_high, other_low = _jam_limbs(other_high, 0, -gap)
        sign = 1 if z.negative == negative else -1
        high, low = high + sign * other_high, low + sign * other_low
        if high + (low >> _LIMB) < 0:
            high, low, negative = -high, -low, z.negative
        high, low = high + (low >> _LIMB), low & _LOW
    if not (high or low):
        return signed(form, int(mode == RTM), 0), 0
    excess = bit_length(high)
    return pack(form, negative, exponent + excess, _jam_limbs(high, low, excess)[1], mode)


def divide(form: Format, x: Number, y: Number, mode: int) -> Result:
    negative, worst = x.negative ^ y.negative, max(x.kind, y.kind)
    if worst >= QUIET:
        return form.nan, INVALID if worst == SIGNALING else 0
    if x.kind == y.kind != FINITE:
        return form.nan, INVALID
    if x.kind == INFINITE or y.kind == ZERO:
        return signed(form, negative, form.infinity), DIVIDE_BY_ZERO if x.kind == FINITE else 0
    if x.kind == ZERO or y.kind == INFINITE:
        return signed(form, negative, 0), 0
    quotient, rest = 0, x.digits
    for _ in range(7):
        quotient, rest = (quotient << 8) + (rest << 8) // y.digits, (rest << 8) % y.digits
    return pack(form, negative, x.exponent - y.exponent - 57, quotient << 1 | (rest != 0), mode)


def square_root(form: Format, x: Number, mode: int) -> Result:
    if x.negative and FINITE <= x.kind <= INFINITE:
        return form.nan, INVALID
    if x.kind != FINITE:
        return convert(form, x, mode)
    digits, root, rest = x.digits << (x.exponent & 1), 0, 0
    for place in range(52, -60, -2):
        rest, root = rest << 2 | (digits >> place & 3 if place >= 0 else 0), root << 1
        if rest > 2 * root:
            rest, root = rest - 2 * root - 1, root + 1
    return pack(form, 0, (x.exponent >> 1) - 30, root << 1 | (rest != 0), mode)


def from_integer(form: Format, value: int, is_signed: bool, mode: int) -> Result:
    negative = int(is_signed and value < 0)
    magnitude = wrap(-value) if negative else value
    if magnitude < 0:
        return pack(form, negative, 1, shift_right(magnitude, 1) | magnitude & 1, mode)
    return pack(form, negative, 0, magnitude, mode) if magnitude else (0, 0)


def to_integer(x: Number, width: int, is_signed: bool, mode: int) -> Result:
    """What does not fit gives the least value of a signed type, or the greatest of another."""
    if x.kind <= FINITE and x.exponent <= 11:
        magnitude, flags = _round_off(x.digits, max(-x.exponent, 0), x.negative, mode)
        magnitude = wrap(magnitude << max(x.exponent, 0))
        unsigned_most = 0 if x.negative else ones(width)
        most = wrap(ones(width - 1) + x.negative) if is_signed else unsigned_most
        if not below(most, magnitude):
            return wrap(-magnitude) if x.negative else magnitude, flags
    return ~ones(width - 1) if is_signed else ones(width), INVALID


def to_wrapped_integer(x: Number, width: int, is_signed: bool, mode: int) -> Result:
    """ReferenceCommonConvert: a number that does not fit wraps, and an infinity is clamped."""
    if x.kind >= QUIET:
        return 0, INVALID
    if x.kind == INFINITE:
        most = ones(width - 1) if is_signed else ones(width)
        return (~most if is_signed else 0) if x.negative else most, INVALID
    value, flags = to_integer(x, width, is_signed, mode)
    if flags != INVALID:
        return value, flags
    magnitude, _ = _round_off(x.digits, max(-x.exponent, 0), x.negative, mode)
    magnitude = wrap(magnitude << max(x.exponent, 0)) if x.exponent < 64 else 0
    value = wrap(-magnitude) if x.negative else magnitude
    return extend(value, width) if is_signed else value & ones(width), OVERFLOW | INEXACT


def by_common_rule(form: Format, x: Number, result: Result) -> Result:
    """What ReferenceCommonConvert gives for `x`, given what IEEE 754 does.

    It overflows to infinity in every mode, and judges tininess, and E4M3's range, before rounding.
    """
    (bits, flags), binade = result, x.exponent + 52 + form.bias
    if x.kind != FINITE or not flags:
        return bits, flags
    if flags & OVERFLOW or (form.width == 8 and binade == 15 and x.digits > 7 << 50):
        return signed(form, x.negative, form.infinity), OVERFLOW | INEXACT
    if binade < 1:
        return 0 if form.width == 8 and bits == 0x80 else bits, UNDERFLOW | INEXACT
    return bits, flags


def order_key(form: Format, bits: int) -> int:
    """An integer that orders numbers as their values do, with −0 just below +0."""
    key = extend(bits, form.width)
    return key ^ ones(form.width - 1) if key < 0 else key
