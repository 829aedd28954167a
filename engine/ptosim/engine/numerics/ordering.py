"""Comparison, minimum and maximum. Only a signaling NaN raises a flag."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.controls import Comparison
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.native.kernels import Raised, apply
from ptosim.engine.numerics.flags import INVALID, Flagged, Outcome
from ptosim.engine.numerics.formats import BINARY, Binary, integers, nans, signaling_nans

_LESS, _EQUAL, _GREATER, _UNORDERED = 1, 2, 4, 8

_COMPARISONS: dict[Comparison, tuple[np.ufunc, int]] = {
    Comparison.EQ: (np.equal, _EQUAL),
    Comparison.NE: (np.not_equal, _LESS | _GREATER | _UNORDERED),
    Comparison.LT: (np.less, _LESS),
    Comparison.GT: (np.greater, _GREATER),
    Comparison.LE: (np.less_equal, _LESS | _EQUAL),
    Comparison.GE: (np.greater_equal, _GREATER | _EQUAL),
}

Keys = NDArray[np.signedinteger]


def compare(
    data_type: DataType, comparison: Comparison, left: Bits, right: Bits, *, flags: bool = True
) -> tuple[Mask, int]:
    """The zeros are equal, and with a NaN only NE holds."""
    host, relations = _COMPARISONS[comparison]
    if data_type.is_integer:
        return host(integers(data_type, left), integers(data_type, right)), 0
    return apply(_compare, flags)(left, right, BINARY[data_type], relations)


def minimum(data_type: DataType, left: Bits, right: Bits, *, flags: bool = True) -> Flagged:
    """IEEE 754 minimumNumber: a number beats a NaN, and -0 is below +0."""
    return _extreme(data_type, left, right, flags, greatest=False)


def maximum(data_type: DataType, left: Bits, right: Bits, *, flags: bool = True) -> Flagged:
    """IEEE 754 maximumNumber: a number beats a NaN, and +0 is above -0."""
    return _extreme(data_type, left, right, flags, greatest=True)


def order_key(data_type: DataType, bits: Bits) -> NDArray[np.integer[Any]]:
    """Integers in the order of the values, with -0 just below +0 and NaNs at both ends."""
    if data_type.is_integer:
        return integers(data_type, bits)
    return _key(bits, BINARY[data_type])


def ranks(data_type: DataType, bits: Bits, *, greatest: bool) -> tuple[Keys, int]:
    """`order_key` for floats, but every NaN has the key that loses to all others."""
    return apply(_rank)(bits, BINARY[data_type], greatest)


def extreme(data_type: DataType, bits: Bits, axis: int, *, greatest: bool) -> Flagged:
    """The greatest or least along an axis, which stays with length one. A number beats a NaN.

    A line of one element is never compared, so it stands as it is, even as a signaling NaN.
    """
    host = np.maximum if greatest else np.minimum
    if bits.shape[axis] == 1:
        return bits, 0
    if data_type.is_integer:
        return host.reduce(integers(data_type, bits), axis, keepdims=True).view(bits.dtype), 0
    keys, flags = ranks(data_type, bits, greatest=greatest)
    best = host.reduce(keys, axis, keepdims=True)
    return apply(_ranked, False)(best.view(bits.dtype), BINARY[data_type])[0], flags


def rectify(data_type: DataType, bits: Bits, *, flags: bool = True) -> Flagged:
    """Zero in place of whatever has its sign set. A NaN stays one."""
    if data_type.is_integer:
        return np.maximum(integers(data_type, bits), 0).view(data_type.carrier), 0
    return apply(_rectify, flags)(bits, BINARY[data_type])


def _extreme(data_type: DataType, left: Bits, right: Bits, flags: bool, greatest: bool) -> Flagged:
    if data_type.is_integer:
        host = np.maximum if greatest else np.minimum
        chosen = host(integers(data_type, left), integers(data_type, right))
        return chosen.view(data_type.carrier), 0
    return apply(_choose, flags)(left, right, BINARY[data_type], greatest)


def _negative(code: Bits, form: Binary) -> Mask:
    return code > form.magnitude


def _invalid(left: Bits, right: Bits, form: Binary) -> Raised:
    return np.where(signaling_nans(left, form) | signaling_nans(right, form), INVALID, 0)


def _compare(left: Bits, right: Bits, form: Binary, relations: int) -> tuple[Mask, Raised]:
    x, y = (each.view(f"i{each.dtype.itemsize}") & form.magnitude for each in (left, right))
    x, y = np.where(_negative(left, form), -x, x), np.where(_negative(right, form), -y, y)
    relation = np.where(x < y, _LESS, np.where(x == y, _EQUAL, _GREATER))
    relation = np.where(nans(left, form) | nans(right, form), _UNORDERED, relation)
    return (relation & relations) != 0, _invalid(left, right, form)


def _key(code: Bits, form: Binary) -> Keys:
    """This is its own inverse."""
    signed: Keys = code.view(f"i{code.dtype.itemsize}")
    return signed ^ signed >> form.width - 1 & form.magnitude


def _rank(code: Bits, form: Binary, greatest: bool) -> tuple[Keys, Raised]:
    worst = ~form.magnitude if greatest else form.magnitude
    return np.where(nans(code, form), worst, _key(code, form)), _invalid(code, code, form)


def _ranked(rank: Bits, form: Binary) -> Outcome:
    code = _key(rank, form).view(rank.dtype)
    return np.where(nans(code, form), form.nan_code, code), 0


def _rectify(code: Bits, form: Binary) -> Outcome:
    number = np.where(_negative(code, form), 0, code)
    return np.where(nans(code, form), form.nan_code, number), _invalid(code, code, form)


def _choose(left: Bits, right: Bits, form: Binary, greatest: bool) -> Outcome:
    x, y = _key(left, form), _key(right, form)
    better = x > y if greatest else x < y
    chosen = np.where(nans(right, form) | better & ~nans(left, form), left, right)
    return np.where(nans(chosen, form), form.nan_code, chosen), _invalid(left, right, form)
