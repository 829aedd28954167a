"""Sums, products and matrix products, rounded after each step in index order."""

from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.native.kernels import apply, fold
from ptosim.engine.native.lanes import instruction
from ptosim.engine.numerics.arithmetic import add, add_codes, multiply, multiply_codes
from ptosim.engine.numerics.flags import Flagged, Outcome
from ptosim.engine.numerics.formats import (
    BINARY,
    FORMATS,
    Binary,
    Floats,
    Singles,
    decode,
    integers,
    pack,
    unpack,
)
from ptosim.engine.numerics.rounding import RNE, on_grid, sum_to_odd

FP32, FP64 = DataType.FP32, DataType.FP64
_ACCUMULATORS = {BINARY[FP32]: np.float32, BINARY[DataType.FP16]: np.float16}

Numbers = NDArray[np.number]
_Number = TypeVar("_Number", bound=np.number)


def ordered_sum(data_type: DataType, bits: Bits, axis: int) -> Flagged:
    """Start from +0. The axis stays, with length one."""
    return _fold(np.add, data_type, bits, axis)


def ordered_product(data_type: DataType, bits: Bits, axis: int) -> Flagged:
    """Start from 1. The axis stays, with length one."""
    return _fold(np.multiply, data_type, bits, axis)


def _fold(host: np.ufunc, data_type: DataType, bits: Bits, axis: int) -> Flagged:
    if data_type.is_integer:
        return host.reduce(bits, axis, bits.dtype, keepdims=True), 0
    steps, adds = bits.T if axis else bits, host is np.add
    start = _repeated(0 if adds else FORMATS[data_type].one, bits.dtype, steps.shape[1])
    if data_type is FP64:
        running = host.accumulate(np.vstack([start, steps]).view(np.float64))
        results, flags = (add if adds else multiply)(FP64, running[:-1].view(np.uint64), steps)
        totals = results[-1].copy()
    else:
        kernel = fold(add_codes, True, _sums) if adds else fold(multiply_codes, True, _products)
        totals, flags = kernel(start, steps, BINARY[data_type])
    return totals[:, None] if axis else totals[None], flags


@lru_cache(maxsize=256)
def _repeated(code: int, carrier: np.dtype[Any], *shape: int) -> Bits:
    """It is read-only, and takes no room."""
    return np.broadcast_to(carrier.type(code), shape)


def _running(host: np.ufunc, start: Bits, steps: Bits, form: Binary) -> Bits:
    """The totals as the host has them, with no flags and no care for overflow."""
    values = unpack(np.vstack([start, steps]), form)
    if floats := _ACCUMULATORS.get(form):
        return pack(host.accumulate(values.astype(floats)).astype(np.float32), form)
    for step in range(1, len(values)):
        values[step] = on_grid(host(values[step - 1], values[step]), form, RNE)
    return pack(values, form)


_sums, _products = partial(_running, np.add), partial(_running, np.multiply)


def matrix_operand(data_type: DataType, bits: Bits) -> Numbers:
    """Exact values, in the dtype that `matmul` is quickest with."""
    if data_type.is_integer:
        return integers(data_type, bits)
    if data_type.bits >= 32:
        return bits.view(f"f{bits.itemsize}")
    if data_type in BINARY:
        return apply(_single, False)(bits, BINARY[data_type])[0]
    return decode(data_type, bits).astype(np.float32)


def matmul(accumulator: DataType, left: Numbers, right: Numbers, start: Bits | None = None) -> Bits:
    """`start + left @ right` in FP32, S32 or U32: one rounding a term, in increasing K.

    The operands are exact values: floats of at most 26 significant bits, or integers.
    """
    if start is None:
        start = _repeated(0, accumulator.carrier, len(left), right.shape[1])
    if accumulator.is_integer:
        return fold(_add_integers, False)(start, *_terms(left, right, np.uint32))[0]
    if _fits_single(left) and _fits_single(right):
        sums, _ = fold(_add_singles, False)(
            start.view(np.float32), *_terms(left, right, np.float32)
        )
    else:
        sums, _ = fold(_add_doubles, False)(
            start.view(np.float32), *_terms(left, right, np.float64)
        )
    return apply(_canonical, False)(sums)[0]


def _terms(
    left: Numbers, right: Numbers, kind: type[_Number]
) -> tuple[NDArray[_Number], NDArray[_Number]]:
    """For each step along K, a column of the left and a row of the right."""
    columns, rows = left.astype(kind, copy=False).T, right.astype(kind, order="C", copy=False)
    return columns[:, :, None], rows[:, None, :]


def _fits_single(values: Numbers) -> bool:
    return values.dtype == np.float32 or bool((values.astype(np.float32) == values).all())


def _single(code: Bits, form: Binary) -> tuple[Singles, int]:
    return unpack(code, form).astype(np.float32), 0


def _canonical(value: Singles) -> Outcome:
    return pack(value, BINARY[FP32]), 0


def _add_integers(total: Bits, left: Bits, right: Bits) -> Outcome:
    return total + left * right, 0


def _add_singles(total: Singles, left: Singles, right: Singles) -> tuple[Singles, int]:
    return _fused(left, right, total), 0


def _add_doubles(total: Singles, left: Floats, right: Floats) -> tuple[Singles, int]:
    return sum_to_odd(left * right, total.astype(np.float64)).astype(np.float32), 0


@instruction("fma")
def _fused(left: Singles, right: Singles, total: Singles) -> Singles:
    return _add_doubles(total, left.astype(np.float64), right.astype(np.float64))[0]
