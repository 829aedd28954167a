"""TSHUF: words exchanged between the rows of a segment."""

from functools import lru_cache

import numpy as np

from ptosim.engine.bundle import lineage
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, expect
from ptosim.engine.bundle.header import SCALAR0
from ptosim.engine.bundle.roles import SOURCE, role
from ptosim.engine.bundle.run import Kernel, Operand, Origins, Run
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.native.routines import take, take_rows
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.cells.operands import (
    CONTROL,
    NARROW_TYPES,
    Indices,
    byte_origins,
    cell_operation,
    control_fields,
    data,
    narrow_control,
    selecting,
)
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.raw import from_bytes, row_bytes, to_bytes

SHUFFLE_CONTROL = Rule(
    "tshuf.control",
    "The mode is 0..3, the boundary 0 or 1, and the segment code 0..3, or in CUBE_M32 0..4.",
    "TileOperandsLegal_TSHUF",
)

CONTROLS = role("controls")


@check(SHUFFLE_CONTROL, SCALAR0, SOURCE.layout)
def _known_shuffle(control: int, layout: Layout) -> None:
    mode, segment, boundary = control_fields(control)
    segments = range(5 if layout is Layout.CUBE_M32 else 4)
    expect(mode <= 3, range(4), mode, "control bits 7:0 (mode)")
    expect(segment in segments, segments, segment, "control bits 15:8 (segment)")
    expect(boundary <= 1, (0, 1), boundary, "control bits 23:16 (boundary)")


@cell_operation(
    "TSHUF",
    0x076,
    (SOURCE, CONTROLS),
    "ssd",
    inputs=CONTROL,
    types=NARROW_TYPES,
    operands=[
        data(SOURCE, selectors=[CONTROLS]),
        selecting(CONTROLS, DataType.U32, SOURCE),
        rules.defined(SOURCE),
        narrow_control,
        _known_shuffle,
    ],
)
def tshuf(_: Call, destination: Operand, source: Operand, controls: Operand) -> Kernel:
    """Give each 32-bit word the value of the same word in a partner row of its segment."""
    data_type, (rows, words) = source.data_type, controls.valid_shape
    length = row_bytes(source.valid_columns, data_type)
    table_rows = 32 * np.arange(rows, dtype=np.uint32)[:, None]

    def kernel(run: Run) -> None:
        table = _partners(rows, *control_fields(run.scalars["scalar0"]))
        partner = take(table, table_rows + (run[controls].valid & 31))
        given = to_bytes(run[source].valid, data_type)
        held = np.zeros_like(given, shape=(rows + 1, 4 * words))  # the last row is the fallback
        held[:rows, :length] = given
        moved = take_rows(held.view(np.uint32), partner)
        run.write(destination, from_bytes(moved.view(np.uint8), data_type, source.valid_columns))

        def origins() -> Origins:
            row = partner.astype(int).repeat(4, 1)[:, :length]
            return byte_origins(destination, -(row // rows), row, np.arange(length))

        run.origins = origins

    return lineage.having(kernel, lineage.by_origins())


@lru_cache(maxsize=64)
def _partners(rows: int, mode: int, segment: int, zero_fallback: int) -> Indices:
    """The row that each row reads for each of the 32 lane operands; `rows` stands for zero."""
    row, operand, width = np.arange(rows)[:, None], np.arange(32), 2 << segment
    place = row % width
    # UP, DOWN, BFLY and IDX
    lane = (place - operand, place + operand, place ^ operand, operand % width)[mode]
    partner = row - place + lane
    present = (lane >= 0) & (lane < width) & (partner < rows)
    return np.where(present, partner, rows if zero_fallback else row).astype(np.uint32)


OPERATIONS = [tshuf]
