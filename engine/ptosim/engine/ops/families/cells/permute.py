"""TPERMUTE: bytes picked within a cell row."""

from collections.abc import Sequence

import numpy as np

from ptosim.engine.bundle import header, lineage
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, expect
from ptosim.engine.bundle.facts import choose
from ptosim.engine.bundle.roles import INDICES, LEFT, RIGHT
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.isa.registers import TileName
from ptosim.engine.native.kernels import apply
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.cells.operands import (
    INDICES_BINDING,
    NARROW_TYPES,
    Indices,
    byte_origins,
    cell_operation,
    data,
    selecting,
)
from ptosim.engine.state.fault import Place, Rule
from ptosim.engine.state.raw import Bytes, from_bytes, to_bytes
from ptosim.engine.state.tile import Tile

INDEX_RANGE = Rule(
    "tpermute.index-range",
    "An index picks from one cell row of each source: below 16 in CUBE_M16, below 8 in CUBE_M32.",
    "TileOperandsLegal_TPERMUTE",
)
PICKED_BYTE = Rule(
    "tpermute.byte-undefined",
    "The byte that an index picks lies within its source's valid row, and is defined.",
    "TileCellRearrangementByteDefined",
)

_WIDTH = choose(LEFT.layout.equals(Layout.CUBE_M16), 8, 4)
"""The bytes in a row of a cell."""


@check(INDICES_BINDING, INDICES.place, header.SOURCE_NAMES)
def _named_apart(indices: Place, names: Sequence[TileName]) -> None:
    """A view has its parent's name but not its register, and two names can be one tile."""
    expect(names[indices.slot] not in names[: indices.slot], "another tile", "a source")


@check(INDEX_RANGE, INDICES.tile, _WIDTH)
def _in_a_cell_row(indices: Tile, width: int) -> None:
    INDEX_RANGE.require_all(indices.valid < 2 * width, None, range(2 * width), indices.valid)


def _picked(left: Bits, right: Bits, indices: Bits) -> tuple[Indices, int]:
    """Each of these is a row of a cell, as one integer."""
    bits, shifts, result = 8 * left.dtype.itemsize, indices << 3, left & 0
    for start in range(0, bits, 8):
        shift = shifts >> start & 0xFF
        # One of these two shifts is by the whole width or more, and so gives zero.
        result = result | ((left >> shift | right >> (shift ^ bits)) & 0xFF) << start
    return result, 0


@cell_operation(
    "TPERMUTE",
    0x075,
    (LEFT, RIGHT, INDICES),
    "ss sd",
    types=NARROW_TYPES,
    names=[_named_apart, rules.different(INDICES, LEFT, RIGHT, rule=INDICES_BINDING)],
    operands=[
        data(LEFT, RIGHT, selectors=[INDICES]),
        rules.distinct(INDICES, LEFT, RIGHT),
        selecting(INDICES, DataType.U8, LEFT),
        _in_a_cell_row,
    ],
    raises=[PICKED_BYTE],
)
def tpermute(
    call: Call, destination: Operand, left: Operand, right: Operand, indices: Operand
) -> Kernel:
    """Pick each byte of the result from the same cell row of either source."""
    data_type, (rows, length) = left.data_type, indices.valid_shape
    width = call[_WIDTH]
    stride = length + -length % width
    always_defined = stride == length and left.contents_defined and right.contents_defined

    def cell_rows(given: Bytes) -> Bits:
        if stride != length:
            given = np.concatenate((given, np.zeros((rows, stride - length), np.uint8)), 1)
        return given.astype(np.uint8, "C", copy=False).view(f"u{width}")

    def picked(*operands: Bytes) -> Bytes:
        return apply(_picked, False)(*map(cell_rows, operands))[0].view(np.uint8)[:, :length]

    def defined_bytes(run: Run, source: Operand) -> Bytes:
        undefined = (~run[source].valid_defined).astype(data_type.carrier) * data_type.ones
        return np.logical_not(to_bytes(undefined, data_type)).view(np.uint8)

    def kernel(run: Run) -> None:
        index = run[indices].valid
        if not always_defined:
            defined = picked(defined_bytes(run, left), defined_bytes(run, right), index)
            PICKED_BYTE.require_all(defined != 0, indices, "the index of a defined byte", index)
        result = picked(*(to_bytes(run[each].valid, data_type) for each in (left, right)), index)
        run.write(destination, from_bytes(result, data_type, left.valid_columns))
        run.origins = lambda: byte_origins(
            destination,
            index.astype(int) // width,
            np.arange(rows)[:, None],
            np.arange(length) // width * width + index % width,
        )

    return lineage.having(kernel, lineage.by_origins())


OPERATIONS = [tpermute]
