"""TEXTRACT, TINSERT and TCONCAT: rectangles moved between tiles, in any ordinary layout."""

from functools import partial

import numpy as np

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run
from ptosim.engine.bundle.destination import open_schema, shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.ops import rules
from ptosim.engine.ops.registry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.fault import FaultCode, Rule

WINDOW = Rule(
    "window.outside",
    "The window lies in the valid region. A bundle gives its row in LB0 and its column in LB1.",
    "TileOperandsLegal_TEXTRACT",
)
CONCATENATED = Rule(
    "tconcat.shape",
    "A TCONCAT bundle's sources have equal valid rows, and 1..32768 valid columns between them.",
    "ResolveBundleTileDestinationsForOperation",
    FaultCode.TileAllocation,
)

OFFSETS = {"natural0": "row_offset", "natural1": "column_offset"}

rearrangement = partial(
    operation,
    attributes="data_layout",
    types=[each for each in DataType if each is not DataType.HiF4X2],
    layouts=ORDINARY_LAYOUTS,
)


def _require_movable(call: Call) -> None:
    rules.legal(*call.destinations)
    rules.readable(call, *call.sources)
    rules.supported(call, *call.sources, *call.destinations)
    rules.same_type(*call.sources, *call.destinations)


def _window(call: Call, inner: Operand, outer: Operand) -> tuple[slice, slice]:
    row, column = call.controls.natural0, call.controls.natural1
    end = Shape(row + inner.valid_rows, column + inner.valid_columns)
    inside = end.rows <= outer.valid_rows and end.columns <= outer.valid_columns
    expected = f"at least {end} valid, for {inner.valid_shape} at [{row}, {column}]"
    WINDOW.require(inside, outer, expected, outer.valid_shape)
    return slice(row, end.rows), slice(column, end.columns)


@rearrangement("TEXTRACT", 0x062, sources="source", inputs=OFFSETS, bundle=open_schema)
def textract(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Copy out a window of the source, as large as the destination's valid region."""
    _require_movable(call)
    window = _window(call, destination, source)
    return lambda run: run.write(destination, run[source].valid[window], call.controls.pad)


@rearrangement("TINSERT", 0x063, sources="old source", inputs=OFFSETS, bundle=open_schema)
def tinsert(call: Call, destination: Operand, old: Operand, source: Operand) -> Kernel:
    """Copy the old tile, padding and all, with the source laid over a window of it."""
    _require_movable(call)
    rules.same_shape(old, destination)
    window = _window(call, source, old)

    def kernel(run: Run) -> None:
        valid = run[old].valid.copy()
        valid[window] = run[source].valid
        run.write_over(destination, valid, run[old])

    return kernel


def _concatenation(header: Header) -> list[Descriptor]:
    schema.standard(header)
    left, right = header.sources
    rows, columns = left.valid_rows, left.valid_columns + right.valid_columns
    CONCATENATED.require(right.valid_rows == rows, right, f"{rows} rows", right.valid_rows)
    CONCATENATED.require(1 <= columns <= 32768, "valid columns", range(1, 32769), columns)
    return [shaped(header, Shape(rows, columns), data_type=left.data_type)]


@rearrangement("TCONCAT", 0x060, sources="left right", bundle=_concatenation)
def tconcat(call: Call, destination: Operand, left: Operand, right: Operand) -> Kernel:
    """Put the right source's columns after the left's."""
    _require_movable(call)
    rules.valid_shape(right, left.valid_rows, right.valid_columns)
    rules.valid_shape(destination, left.valid_rows, left.valid_columns + right.valid_columns)
    rules.NOT_EMPTY.require(left.valid_rows, left, "a valid row", left.valid_shape)
    return lambda run: run.write(
        destination, np.concatenate((run[left].valid, run[right].valid), 1)
    )
