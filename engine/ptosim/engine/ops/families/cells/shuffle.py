"""TSHUF: words exchanged between the rows of a segment."""

from functools import lru_cache

import numpy as np

from ptosim.engine.bundle.call import Call, Kernel, Operand, Origins, Run
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.cells.operands import (
    CONTROL,
    NARROW_TYPES,
    Indices,
    byte_origins,
    cell_bundle,
    cell_operation,
    control_fields,
    require_control,
    require_data,
    require_selectors,
)
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.raw import from_bytes, row_bytes, to_bytes

SHUFFLE_CONTROL = Rule(
    "tshuf.control",
    "The mode is 0..3, the boundary 0 or 1, and the segment code 0..3, or in CUBE_M32 0..4.",
    "TileOperandsLegal_TSHUF",
)


@cell_operation(
    "TSHUF",
    0x076,
    sources="source controls",
    inputs=CONTROL,
    types=NARROW_TYPES,
    bundle=cell_bundle("ssd"),
)
def tshuf(call: Call, destination: Operand, source: Operand, controls: Operand) -> Kernel:
    """Give each 32-bit word the value of the same word in a partner row of its segment."""
    require_data(call, destination, source)
    require_selectors(call, controls, DataType.U32)
    rules.defined(call, source)
    data_type, (rows, words) = source.data_type, controls.valid_shape
    length = row_bytes(source.valid_columns, data_type)
    segments = range(5 if source.layout is Layout.CUBE_M32 else 4)
    table_rows = 32 * np.arange(rows)[:, None]

    def require(mode: int, segment: int, boundary: int) -> None:
        SHUFFLE_CONTROL.require(mode <= 3, "control bits 7:0 (mode)", range(4), mode)
        SHUFFLE_CONTROL.require(
            segment in segments, "control bits 15:8 (segment)", segments, segment
        )
        SHUFFLE_CONTROL.require(boundary <= 1, "control bits 23:16 (boundary)", (0, 1), boundary)

    def kernel(run: Run) -> None:
        table = _partners(rows, *control_fields(run))
        partner = table.take(table_rows + (run[controls].valid & 31))
        data = np.zeros((rows + 1, 4 * words), np.uint8)  # the extra row is the zero fallback
        data[:rows, :length] = to_bytes(run[source].valid, data_type)
        moved = data.view(np.uint32).take(words * partner + np.arange(words))
        run.write(destination, from_bytes(moved.view(np.uint8), data_type, source.valid_columns))

        def origins() -> Origins:
            row = partner.repeat(4, 1)[:, :length]
            return byte_origins(destination, -(row // rows), row, np.arange(length))

        run.origins = origins

    require_control(call, require)
    return kernel


@lru_cache(maxsize=64)
def _partners(rows: int, mode: int, segment: int, zero_fallback: int) -> Indices:
    """The row that each row reads for each of the 32 lane operands; `rows` stands for zero."""
    row, operand, width = np.arange(rows)[:, None], np.arange(32), 2 << segment
    place = row % width
    # UP, DOWN, BFLY and IDX
    lane = (place - operand, place + operand, place ^ operand, operand % width)[mode]
    partner = row - place + lane
    present = (lane >= 0) & (lane < width) & (partner < rows)
    return np.where(present, partner, rows if zero_fallback else row)
