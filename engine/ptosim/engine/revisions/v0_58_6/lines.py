"""Reductions and expansions."""

from ptosim.engine.bundle.checks import Phase, check, expect, when
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, INDICES, SOURCE, Role
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.elementwise.operands import LINE_COLUMNS
from ptosim.engine.revisions import edits, groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.state.fault import Rule

SOURCE_SIZE = Rule(
    "reduction.source-size",
    "A reduction's source has a size of at most 2048 bytes.",
    "TileReductionSourceCapacityLegal",
)
CUBE_ROWS = Rule(
    "operand.cube-rows",
    "A CUBE_M32 tile in a reduction, an expansion or TEXPANDS has at most 32 valid rows.",
    "TileReductionAndExpansionRowLimitLegal",
)

_LEGALITY = "tile/model/legality/reduction-and-expansion.asl"


def _on_cube(operation: Operation, tile: Role) -> Operation:
    @check(CUBE_ROWS, tile.valid_rows)
    def one_block(rows: int) -> None:
        expect(rows <= 32, "at most 32 valid rows", rows)

    return edits.taking_layout(operation).adding(Phase.operands, when(tile.is_cube, one_block))


def _reducing(operation: Operation) -> Operation:
    return _on_cube(operation, SOURCE).replacing(LINE_COLUMNS)


def _expanding(operation: Operation) -> Operation:
    loose = _on_cube(operation, DESTINATION).replacing(LINE_COLUMNS)
    combines = rules.SAME_PHYSICAL_SHAPE in loose.rules
    return loose.replacing(rules.SAME_PHYSICAL_SHAPE) if combines else loose


@check(SOURCE_SIZE, SOURCE.capacity_bytes)
def _small(size: int) -> None:
    expect(size <= 2048, "at most 2048 bytes", size)


CHANGES = (
    Change(
        "cube-lines",
        "Reductions, expansions and TEXPANDS take CUBE_M16 and CUBE_M32 tiles, through B.DATR's "
        "Layout, and their operands may differ in physical width.",
        basis=Basis.asl,
        source=f"{_LEGALITY}; ADR-TILE-0012",
        edits=editing(groups.REDUCTIONS, _reducing)
        | editing(groups.EXPANSIONS, _expanding)
        | {"TEXPANDS": lambda each: _on_cube(each, DESTINATION)},
    ),
    Change(
        "reduction-size-limit",
        "A reduction's source has at most 2048 bytes, until 0.58.7.",
        remedy="Reduce the tile in pieces, or go on to 0.58.7.",
        basis=Basis.asl,
        source=_LEGALITY,
        edits=editing(groups.REDUCTIONS, lambda each: each.adding(Phase.operands, _small)),
    ),
    Change(
        "unsigned-indices",
        "An arg-reduction as a direct instruction gives U32 indices, and not S32.",
        remedy="Allocate the destination as U32.",
        basis=Basis.asl,
        source=_LEGALITY,
        edits=editing(
            [name for name in groups.REDUCTIONS if "ARG" in name],
            lambda each: each.adding(Phase.operands, rules.data_type(INDICES, DataType.U32)),
        ),
    ),
)
