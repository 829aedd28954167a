"""TPERMUTE: bytes picked within a cell row."""

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle.call import Call, Kernel, Operand, Run
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.cells.operands import (
    NARROW_TYPES,
    byte_origins,
    cell_bundle,
    cell_operation,
    require_data,
    require_selectors,
)
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.raw import from_bytes, to_bytes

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


@cell_operation(
    "TPERMUTE",
    0x075,
    sources="left right indices",
    types=NARROW_TYPES,
    bundle=cell_bundle("ss", "sd"),
)
def tpermute(
    call: Call, destination: Operand, left: Operand, right: Operand, indices: Operand
) -> Kernel:
    """Pick each byte of the result from the same cell row of either source."""
    require_data(call, destination, left, right)
    rules.distinct(call, indices, left, right)
    require_selectors(call, indices, DataType.U8)
    data_type, (rows, length) = left.data_type, indices.valid_shape
    width = 8 if left.layout is Layout.CUBE_M16 else 4
    stride = length + -length % width
    always_defined = stride == length and left.contents_defined and right.contents_defined
    # With the sources' cell rows interleaved, an index is an offset from its own pair of them.
    starts = 2 * (stride * np.arange(rows)[:, None] + np.arange(length) // width * width)

    def interleaved(halves: list[NDArray[np.uint8]]) -> NDArray[np.uint8]:
        if stride != length:
            halves = [np.pad(half, ((0, 0), (0, stride - length))) for half in halves]
        return np.stack([half.view(f"u{width}") for half in halves], -1).view(np.uint8)

    def defined_bytes(run: Run, source: Operand) -> NDArray[np.uint8]:
        undefined = (~run[source].valid_defined).astype(data_type.carrier) * data_type.ones
        return np.logical_not(to_bytes(undefined, data_type)).view(np.uint8)

    def kernel(run: Run) -> None:
        index = run[indices].valid
        if index.max() >= 2 * width:
            INDEX_RANGE.require_all(index < 2 * width, indices, range(2 * width), index)
        picked = starts + index
        if not always_defined:
            defined = interleaved([defined_bytes(run, left), defined_bytes(run, right)]).take(
                picked
            )
            PICKED_BYTE.require_all(defined != 0, indices, "the index of a defined byte", index)
        data = interleaved([to_bytes(run[each].valid, data_type) for each in (left, right)])
        run.write(destination, from_bytes(data.take(picked), data_type, left.valid_columns))
        run.origins = lambda: byte_origins(
            destination,
            index.astype(int) // width,
            np.arange(rows)[:, None],
            np.arange(length) // width * width + index % width,
        )

    return kernel
