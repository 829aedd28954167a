"""Reductions of each row or column to one value, or to the index of its extreme."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, expect, when
from ptosim.engine.bundle.header import PAD
from ptosim.engine.bundle.lineage import Elements, having
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, INDICES, SOURCE
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.controls import Axis
from ptosim.engine.isa.datatypes import Bits, DataType, data_types
from ptosim.engine.native.kernels import anywhere
from ptosim.engine.numerics import Flagged
from ptosim.engine.numerics.formats import BINARY
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.elementwise import operands
from ptosim.engine.ops.families.elementwise.functions import NUMBERS

Fold = Callable[[DataType, Bits, int], Flagged]
"""Folds along a NumPy axis, which stays with length one."""

_SEARCHABLE = data_types("FP32 FP16 BF16 S32 S16 S8 U32 U16 U8")
_FIRST_TWO = (np.s_[:1], np.s_[1:2]), (np.s_[:, :1], np.s_[:, 1:2])
"""Elements of each line, by axis."""


def _ranked(
    data_type: DataType, bits: Bits, axis: int, greatest: bool
) -> tuple[NDArray[np.integer[Any]], int | None, int]:
    """Keys in which a NaN loses to any number; the key of the NaNs; and the flags.

    A line of one element is never compared, so it stands as it is, even as a signaling NaN.
    """
    if data_type.is_integer or bits.shape[axis] == 1:
        return numerics.order_key(data_type, bits), None, 0
    keys, flags = numerics.ranks(data_type, bits, greatest=greatest)
    highest = BINARY[data_type].magnitude
    return keys, ~highest if greatest else highest, flags


def _extreme_index(data_type: DataType, bits: Bits, axis: int, *, greatest: bool) -> Flagged:
    keys, nan_key, flags = _ranked(data_type, bits, axis, greatest)
    index = (keys.argmax if greatest else keys.argmin)(axis, keepdims=True).astype(np.uint32)
    head, neck = _FIRST_TWO[axis]
    if nan_key is not None and anywhere(nan_first := keys[head] == nan_key):
        # A step selects its element if the running value changes to that. Two NaNs give the
        # canonical one, so among NaNs only the second element can be selected.
        first, second = (bits[at] == BINARY[data_type].nan_code for at in (head, neck))
        index[nan_first & (index == 0) & second & ~first] = 1
    return index, flags


@check(schema.DATA_TYPE, header.DATA_TYPE, header.TYPES)
def _a_number(data_type: DataType, types: tuple[DataType, ...]) -> None:
    """The narrower set of types that an arg-reduction takes is checked after allocation."""
    expect(data_type in NUMBERS, types, data_type)


def _entry(
    name: str, selector: int, axis: Axis, fold: Fold, summary: str, index: bool
) -> Operation:
    along, result = int(axis is Axis.Row), INDICES if index else DESTINATION
    line = operands.line_shape(axis, header.VALID, header.COLUMNS)

    @operands.padding_operation(
        name,
        selector,
        takes=[SOURCE],
        gives=[results.ordinary(result, *line, DataType.U32 if index else header.DATA_TYPE)],
        types=_SEARCHABLE if index else NUMBERS,
        summary=summary,
        header=[operands.closed("sd"), _a_number],
        sources=lambda: [
            rules.distinct(result, SOURCE),
            operands.readable(SOURCE),
            schema.described(SOURCE),
            rules.encodings(SOURCE),
        ],
        operands=lambda: [
            rules.numeric(SOURCE),
            rules.layout(SOURCE),
            rules.typed_as(SOURCE, header.DATA_TYPE),
            rules.not_empty(SOURCE),
            operands.plain(result),
            when(index, rules.data_type(result, DataType.S32, DataType.U32)),
            when(not index, rules.same_type(SOURCE, result)),
            operands.line(result, axis, SOURCE),
        ],
    )
    def entry(call: Call, destination: Operand, source: Operand) -> Kernel:
        data_type, pad = source.data_type, call[PAD]
        chosen = call.operation.numeric(fold)

        def kernel(run: Run) -> None:
            folded, run.flags = chosen(data_type, run[source].valid, along)
            run.write(destination, folded, pad)

        def line(run: Run, _: int, row: int, column: int) -> list[Elements]:
            rows, columns = map(range, source.valid_shape)
            chosen = int(run[destination].valid[row, column]) if index else None
            return [
                Elements(source.slot, row if along else rows, columns if along else column, chosen)
            ]

        return having(kernel, line)

    return entry


def _reduction(
    name: str, selector: int, fold: Fold, sentence: str, index: bool = False
) -> Iterator[Operation]:
    """Both forms. The sentence has a gap for "row" or "column"."""
    yield _entry(f"TROW{name}", selector, Axis.Row, fold, sentence.format("row"), index)
    yield _entry(
        f"TCOL{name}", selector + 0x010, Axis.Column, fold, sentence.format("column"), index
    )


OPERATIONS = [
    *_reduction(
        "SUM", 0x040, numerics.ordered_sum, "Add up each {} in order, rounding at every step."
    ),
    *_reduction(
        "MAX",
        0x041,
        partial(numerics.extreme, greatest=True),
        "Give each {}'s greatest element, passing over NaNs.",
    ),
    *_reduction(
        "MIN",
        0x042,
        partial(numerics.extreme, greatest=False),
        "Give each {}'s least element, passing over NaNs.",
    ),
    *_reduction(
        "PROD",
        0x043,
        numerics.ordered_product,
        "Multiply the elements of each {} in order, rounding at every step.",
    ),
    *_reduction(
        "ARGMAX",
        0x04C,
        partial(_extreme_index, greatest=True),
        "Give the first index of each {}'s greatest element, passing over NaNs.",
        index=True,
    ),
    *_reduction(
        "ARGMIN",
        0x04D,
        partial(_extreme_index, greatest=False),
        "Give the first index of each {}'s least element, passing over NaNs.",
        index=True,
    ),
]
