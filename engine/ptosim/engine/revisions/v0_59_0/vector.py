"""TLEA, and smaller changes to the vector operations."""

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Phase, check, equal, expect, when
from ptosim.engine.bundle.facts import derived
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, SOURCE, SOURCE_TYPE
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.numerics.formats import integers
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.elementwise import operands
from ptosim.engine.ops.families.elementwise.arithmetic import CUBE_DIVISOR
from ptosim.engine.ops.families.expansions import BROADCAST
from ptosim.engine.revisions import edits, groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.v0_58_7.lines import BROADCAST_COLUMNS, LINE
from ptosim.engine.state.descriptor import block_shape
from ptosim.engine.state.fault import Rule

ELEMENT_BITS = Rule(
    "tlea.element-bits", "The element's width is 8, 16, 32 or 64 bits.", "TileLEAElementBitsLegal"
)
OFFSET = Rule(
    "expansion.byte-offset",
    "A row expansion's RMode is the offset in bytes of a valid column in the first cell of its "
    "CUBE broadcast tile. In RowMajor it is 0.",
    "TileExpansionBroadcastSelectorLegal",
)

_LEGALITY = "tile/model/legality/reduction-and-expansion.asl"
_OFFSET_TYPE = SOURCE_TYPE.map(lambda index: DataType.S64 if index.is_signed else DataType.U64)


@check(ELEMENT_BITS, header.SCALAR0)
def _a_width(bits: int) -> None:
    expect(bits in (8, 16, 32, 64), (8, 16, 32, 64), bits)


@operands.padding_operation(
    "TLEA",
    0x02E,
    engine="VEC",
    takes=[SOURCE],
    gives=[results.ordinary(data_type=_OFFSET_TYPE)],
    inputs={"scalar0": "element-bits"},
    types=data_types("S32 U32 S64 U64"),
    header=[
        operands.closed("sd", scalars=True),
        schema.scalar_binding(present=True),
        schema.SUPPORTED_TYPE,
    ],
    sources=[
        operands.readable(SOURCE),
        rules.layout(SOURCE, Layout.RowMajor, Layout.CUBE_M32),
        rules.data_type(SOURCE),
        schema.source_type(SOURCE),
        schema.source_valid_shape(SOURCE),
        _a_width,
    ],
    operands=[
        operands.plain(DESTINATION),
        equal(rules.DATA_TYPE, DESTINATION.data_type, _OFFSET_TYPE),
        rules.same_valid_shape(SOURCE, DESTINATION),
    ],
)
def _tlea(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Turn indices of elements into 64-bit offsets in bytes."""
    pad = call[header.PAD]

    def kernel(run: Run) -> None:
        indices = integers(source.data_type, run[source].valid).astype(np.uint64)
        run.write(destination, indices * np.uint64(run.scalars["scalar0"] // 8), pad)

    return lineage.having(kernel, lineage.by_element())


@check(OFFSET, header.RAW_ROUNDING, BROADCAST.layout, BROADCAST.data_type, BROADCAST_COLUMNS)
def _in_first_cell(offset: int, layout: Layout, data_type: DataType, columns: int) -> None:
    size, width = data_type.element_bytes, block_shape(layout, data_type).columns
    offsets = tuple(range(0, min(width, columns) * size, size))
    expect(offset in offsets, offsets or "a valid column", offset)


def _offset_broadcast(operation: Operation) -> Operation:
    size = BROADCAST.data_type.map(lambda data_type: data_type.element_bytes)
    return (
        evolve(operation, attributes=(*operation.attributes, "rounding_mode"))
        .reading({LINE: derived(int.__floordiv__, header.RAW_ROUNDING, size)})
        .starting(Phase.sources, when(header.RAW_ROUNDING, _in_first_cell))
    )


CHANGES = (
    Change(
        "tlea",
        "TLEA is new.",
        basis=Basis.asl,
        source="block/model/dispatch/lea-schema.asl; tile/model/execution/lea.asl",
        operations=[edits.taking_layout(_tlea)],
    ),
    Change(
        "reinterpreted-reductions",
        "A reduction takes a source of any type as wide as the BSTART's.",
        basis=Basis.nearby,
        source=_LEGALITY,
        edits=editing(
            groups.REDUCTIONS,
            lambda each: edits.reading_as(each, edits.bundle_type(SOURCE), SOURCE),
        ),
    ),
    Change(
        "broadcast-offset",
        "A row expansion's RMode chooses which column of a CUBE tile's first cell is spread.",
        basis=Basis.nearby,
        source=_LEGALITY,
        edits=editing(groups.by_axis(groups.EXPANSIONS)[0], _offset_broadcast),
    ),
    Change(
        "cube-divisors",
        "TDIV and TREM divide CUBE tiles of integers.",
        basis=Basis.nearby,
        source="tile/model/legality/allocation-capacity.asl",
        edits=editing(("TDIV", "TREM"), lambda each: each.replacing(CUBE_DIVISOR)),
    ),
)
