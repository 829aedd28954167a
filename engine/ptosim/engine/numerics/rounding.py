"""The rounding step.

Every result is first worked out in float64: exactly, or else rounded to odd, which keeps all that
a later rounding to 51 bits or fewer needs. `round_to` then makes the one rounding that counts.
"""

import numpy as np

from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.native.kernels import Raised, seldom
from ptosim.engine.numerics.flags import INEXACT, OVERFLOW, UNDERFLOW, flag_if
from ptosim.engine.numerics.formats import Binary, Floats

RNE, RTZ, RTM, RTP = Rounding.RNE, Rounding.RTZ, Rounding.RTM, Rounding.RTP
RNA, RTO = Rounding.RNA, Rounding.RTO

_EXPONENT_FIELD = 0x7FF << 52


def mode_of(rounding: Rounding | None) -> Rounding:
    return RNE if rounding is None else rounding


def integral(value: Floats, mode: Rounding) -> Floats:
    if mode is RNE:
        return np.rint(value)
    if mode is RTM:
        return np.floor(value)
    if mode is RTP:
        return np.ceil(value)
    whole = np.trunc(value)
    if mode is RTZ:
        return whole
    rest = value - whole
    if mode is RTO:
        away = (np.abs(rest) > 0) & (np.trunc(whole * 0.5) * 2 == whole)
    elif mode is RNA:
        away = np.abs(rest) >= 0.5
    else:
        away = (rest >= 0.5) | (rest < -0.5)
    return np.where(away, whole + np.copysign(1.0, value), whole)


def round_to_integral(values: Floats, rounding: Rounding | None = None) -> Floats:
    """FloatingToInteger, with the result still in float64."""
    with np.errstate(invalid="ignore"):
        return integral(values, mode_of(rounding))


def overflows_fully(value: Floats, mode: Rounding) -> Mask:
    """Whether a value past the largest finite one goes to infinity rather than stop there."""
    return np.where(value > 0, mode not in (RTZ, RTO, RTM), mode not in (RTZ, RTO, RTP))


def on_grid(value: Floats, form: Binary, mode: Rounding) -> Floats:
    """A value rounded to the format's precision. One that overflows is just left too large."""
    binade = np.maximum(value.view(np.int64) & _EXPONENT_FIELD, 1024 - form.bias << 52)
    quantum = np.minimum(binade, 1024 + form.bias << 52) - (form.fraction_bits << 52)
    unit: Floats = quantum.view(np.float64)
    return integral(value * ((2046 << 52) - quantum).view(np.float64), mode) * unit


def _tiny(value: Floats, form: Binary, mode: Rounding) -> Mask:
    """Whether a value, rounded with no smallest exponent, is below the smallest normal number."""
    steps = float(2 << form.fraction_bits)  # from zero to there, at the spacing just below it
    if mode is RNE:
        return np.abs(value) < form.smallest_normal * (1 - 0.5 / steps)
    return np.abs(integral(value * (steps / form.smallest_normal), mode)) < steps


def round_to(
    value: Floats, form: Binary, mode: Rounding, saturating: bool
) -> tuple[Floats, Raised]:
    """The value that a format narrower than FP64 holds for this one, and the flags raised."""
    native = form.fraction_bits == 23 and mode is RNE and not saturating
    rounded = value.astype(np.float32).astype(np.float64) if native else on_grid(value, form, mode)
    size = np.abs(value)
    finite, beyond = size < np.inf, np.abs(rounded) > form.largest
    inexact = finite & (rounded != value)

    def when_small() -> Raised:
        return flag_if(_tiny(value, form, mode), UNDERFLOW) | INEXACT

    def limit() -> Floats:
        unbounded = form.largest if saturating else form.unbounded
        fully = overflows_fully(value, mode) | ~finite
        return np.copysign(np.where(fully, unbounded, form.largest), value)

    flags = seldom(inexact & (size < form.smallest_normal), when_small, flag_if(inexact, INEXACT))
    flags = seldom(finite & beyond, OVERFLOW | INEXACT, flags)
    return rounded if native else seldom(beyond, limit, rounded), flags


def two_sum(left: Floats, right: Floats | float) -> tuple[Floats, Floats]:
    """A rounded sum and its exact error (Knuth)."""
    total = left + right
    part = total - left
    return total, (left - (total - part)) + (right - part)


def to_odd(nearest: Floats, error: Floats) -> Floats:
    """`nearest + error` rounded to odd, given that rounding it to nearest gives `nearest`."""
    bits = nearest.view(np.int64)
    truncated = bits + ((bits ^ error.view(np.int64)) >> 63)
    return np.where(np.abs(error) > 0, (truncated | 1).view(np.float64), nearest)


def sum_to_odd(left: Floats, right: Floats) -> Floats:
    """A float64 sum that can be rounded again, to 51 bits or fewer, as if it were exact."""
    total, error = two_sum(left, right)
    return to_odd(total, error)
