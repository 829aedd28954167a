"""The product itself: scaled inputs, the accumulation, and all that B.FPATR makes of it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.bundle.lineage import having
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.ops.families.matrix import fixed_point
from ptosim.engine.ops.families.matrix.lineage import lineage_of
from ptosim.engine.ops.families.matrix.maxima import maxima
from ptosim.engine.ops.families.matrix.product import (
    ACCUMULATOR,
    BIAS,
    C_SCALE,
    GROUP_MAX_OUT,
    QUANT,
    QUANT_GPR,
    ROW_MAX_IN,
    ROW_MAX_OUT,
    SLOPE_GPR,
    SLOPES,
    Product,
    Scale,
    Side,
)
from ptosim.engine.ops.families.matrix.quantise import Quantiser, scaled_down

Reader = Callable[[Run], NDArray[Any]]


def product_kernel(product: Product, rounding: Rounding | None, saturating: bool) -> Kernel:
    result_type, fields = product.accumulator_type, product.fixed_point
    accumulator, c_scale, bias, quant, slopes, row_max_in = map(
        product.operands.get, (ACCUMULATOR, C_SCALE, BIAS, QUANT, SLOPES, ROW_MAX_IN)
    )
    left, right = _left(product), _right(product)
    destination = product.operands["destination"]
    reductions = [
        (product.operands[role], width, earlier)
        for role, width, earlier in (
            (ROW_MAX_OUT, product.n, row_max_in),
            (GROUP_MAX_OUT, fixed_point.GROUP_COLUMNS[fields.group_n_code], None),
        )
        if role in product.operands
    ]
    quantise = None
    if fields.pre_quant_mode or fields.relu_mode:
        rounding = product.mode.rounding or rounding
        quantise = Quantiser(product.mode, result_type, fields.relu_mode, rounding, saturating)

    def reduce(run: Run, data_type: DataType, values: Bits) -> None:
        for output, width, earlier in reductions:
            before = run[earlier].valid if earlier else None
            largest, flags = maxima(data_type, values, width, fields.max_abs_en, before)
            run.write(output, largest)
            run.flags |= flags

    def kernel(run: Run) -> None:
        start = run[accumulator].valid if accumulator else None
        if start is not None and c_scale:
            start, flags = scaled_down(start, run[c_scale].valid)
            run.flags |= flags
        sums = numerics.matmul(result_type, left(run), right(run), start)
        if bias:
            sums, _ = numerics.add(result_type, sums, run[bias].valid, flags=False)
        if not product.final_maxima:
            reduce(run, result_type, sums)
        if quantise:
            words = _parameters(run, quant, QUANT_GPR), _parameters(run, slopes, SLOPE_GPR)
            sums, flags = quantise(sums, *words)
            run.flags |= flags
        if product.final_maxima:
            reduce(run, product.mode.output or result_type, sums)
        run.write(destination, sums)

    return having(kernel, lineage_of(product))


def _parameters(run: Run, tile: Operand | None, gpr: str) -> Bits:
    return run[tile].valid if tile else run.word(gpr)


def _left(product: Product) -> Reader:
    """This PE's rows of A. A Local A holds no others."""
    side, rows = product.left, product.rows
    lines = slice(rows.start, rows.stop) if side.shared else slice(None)
    return _lines(product, side, lines)


def _right(product: Product) -> Reader:
    columns = _lines(product, product.right, slice(product.n))
    return lambda run: columns(run).T


def _lines(product: Product, side: Side, lines: slice) -> Reader:
    """A side's exact values, with K along the second axis."""
    matrix, data_type, k = product.operands[side.role], side.data_type, product.k
    scale, (flip, flip_scale) = side.scale, product.flips(side)

    def unscaled(run: Run) -> NDArray[Any]:
        # Decode in the order of storage, in which the elements are contiguous.
        bits = run[matrix].valid
        if flip:
            return numerics.matrix_operand(data_type, bits[:k, lines]).T
        return numerics.matrix_operand(data_type, bits[lines, :k])

    if scale is None:
        return unscaled
    scales = product.operands[side.scale_role]

    def scaled(run: Run) -> NDArray[Any]:
        words = run[scales].valid
        values: NDArray[Any] = unscaled(run) * _factors(
            scale, (words.T if flip_scale else words)[lines], k
        )
        return values

    return scaled


def _factors(scale: Scale, words: Bits, k: int) -> NDArray[np.float64]:
    """The scale of each place along K. In float64, its product with an input is exact."""
    if scale.data_type is DataType.E8M0:
        factors: NDArray[np.float64] = numerics.decode(DataType.E8M0, words)
        return factors.repeat(scale.group, 1)[:, :k]
    word, lane = words.astype(np.int64).repeat(scale.group, 1)[:, :k], np.arange(k) % scale.group
    exponent = (word >> 2 & 63) - 48 + (word >> 8 + lane // 8 & 1) + (word >> 16 + lane // 4 & 1)
    value = (exponent + 1023 << 52 | (word & 3) << 50).view(np.float64)  # two bits of fraction
    return np.where(word & 0xFF == 0xFF, np.nan, value)
