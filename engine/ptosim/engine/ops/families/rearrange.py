"""TEXTRACT, TINSERT and TCONCAT: rectangles moved between tiles, in any ordinary layout."""

from functools import partial
from operator import add

import numpy as np

from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Check, Checks, equal, expect, one_of, refused, tested, when
from ptosim.engine.bundle.facts import derived
from ptosim.engine.bundle.header import LB0, LB1, PAD
from ptosim.engine.bundle.lineage import Elements
from ptosim.engine.bundle.roles import DESTINATION, LEFT, RIGHT, SOURCE, Role, role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import FIRST_TYPES, DataType
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.descriptor import Shape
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

OLD = role("old")
ROW, COLUMN = header.control("natural0", LB0 | 0), header.control("natural1", LB1 | 0)

rearrangement = partial(
    operation,
    attributes="data_layout",
    types=[each for each in FIRST_TYPES if each is not DataType.HiF4X2],
    layouts=ORDINARY_LAYOUTS,
)
windowed = partial(
    rearrangement,
    inputs={"natural0": "row_offset", "natural1": "column_offset"},
    dimensions=("row_offset", "column_offset", "physical columns"),
    shaped_by=None,
    header=schema.STANDARD,
)


def _movable(*sources: Role) -> Checks:
    return [
        rules.legal(DESTINATION),
        rules.readable(*sources),
        rules.supported(*sources, DESTINATION),
        rules.same_type(*sources, DESTINATION),
    ]


def _within(inner: Role, outer: Role) -> Check:
    return tested(WINDOW, _fits, outer.valid_shape, inner.valid_shape, ROW, COLUMN)


def _fits(outer: Shape, inner: Shape, row: int, column: int) -> None:
    end = Shape(row + inner.rows, column + inner.columns)
    inside = end.rows <= outer.rows and end.columns <= outer.columns
    expect(inside, f"at least {end} valid, for {inner} at [{row}, {column}]", outer)


def _window(call: Call, inner: Operand) -> tuple[slice, slice]:
    row, column = call[ROW], call[COLUMN]
    return slice(row, row + inner.valid_rows), slice(column, column + inner.valid_columns)


@windowed(
    "TEXTRACT",
    0x062,
    takes=[SOURCE],
    gives=[results.inherited(SOURCE)],
    operands=[_movable(SOURCE), _within(DESTINATION, SOURCE)],
)
def textract(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Copy out a window of the source, as large as the destination's valid region."""
    window, pad = _window(call, destination), call[PAD]
    return lineage.having(
        lambda run: run.write(destination, run[source].valid[window], pad),
        lineage.copied(source, call[ROW], call[COLUMN]),
    )


@windowed(
    "TINSERT",
    0x063,
    takes=(OLD, SOURCE),
    gives=[results.inherited(OLD)],
    operands=[_movable(OLD, SOURCE), rules.same_shape(OLD, DESTINATION), _within(SOURCE, OLD)],
)
def tinsert(call: Call, destination: Operand, old: Operand, source: Operand) -> Kernel:
    """Copy the old tile, padding and all, with the source laid over a window of it."""
    window = _window(call, source)

    def kernel(run: Run) -> None:
        valid = run[old].valid.copy()
        valid[window] = run[source].valid
        run.write_over(destination, valid, run[old])

    def covering(_: Run, __: int, row: int, column: int) -> list[Elements]:
        inner = row - window[0].start, column - window[1].start
        inside = all(0 <= n < end for n, end in zip(inner, source.valid_shape, strict=True))
        return [Elements(source.slot, *inner) if inside else Elements(old.slot, row, column)]

    return lineage.having(kernel, covering)


_JOINED = derived(add, LEFT.valid_columns, RIGHT.valid_columns)


@rearrangement(
    "TCONCAT",
    0x060,
    takes=(LEFT, RIGHT),
    gives=[
        results.ordinary(DESTINATION, header.shape(LEFT.valid_rows, _JOINED), None, LEFT.data_type)
    ],
    dimensions=(),
    header=[
        schema.STANDARD,
        equal(CONCATENATED, RIGHT.valid_rows, LEFT.valid_rows, "{} rows"),
        one_of(CONCATENATED, _JOINED.called("valid columns"), range(1, 32769)),
    ],
    operands=[
        _movable(LEFT, RIGHT),
        rules.valid_shape(RIGHT, LEFT.valid_rows, RIGHT.valid_columns),
        rules.valid_shape(DESTINATION, LEFT.valid_rows, _JOINED),
        when(~LEFT.valid_rows, refused(rules.NOT_EMPTY, LEFT.valid_shape, "a valid row")),
    ],
)
def tconcat(_: Call, destination: Operand, left: Operand, right: Operand) -> Kernel:
    """Put the right source's columns after the left's."""

    def kernel(run: Run) -> None:
        run.write(destination, np.concatenate((run[left].valid, run[right].valid), 1))

    def side(_: Run, __: int, row: int, column: int) -> list[Elements]:
        past = column - left.valid_columns
        return [Elements(left.slot, row, column) if past < 0 else Elements(right.slot, row, past)]

    return lineage.having(kernel, side)


OPERATIONS = [textract, tinsert, tconcat]
