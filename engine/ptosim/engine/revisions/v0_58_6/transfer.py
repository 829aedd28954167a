"""TLOAD, TSTORE and TMOV."""

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.checks import Phase, expect, refused, tested, when
from ptosim.engine.bundle.header import CONVERSION, CONVERTS
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import SOURCE
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.ops.families.shared_transfer import IS_SHARED, MOVED
from ptosim.engine.ops.families.transfer import CUBE_SHARED
from ptosim.engine.revisions import edits
from ptosim.engine.revisions.change import Basis, Change


def _same_width(stored: DataType, named: DataType) -> None:
    expect(edits.as_read(stored, named) is named, f"a type that {named} can stand for", stored)


def _reinterpreting(operation: Operation) -> Operation:
    moved = results.inherited(SOURCE, SOURCE.data_type)
    named = header.EFFECTIVE_TYPE
    width = tested(schema.SOURCE_TYPE, _same_width, SOURCE.data_type, named)
    return operation.giving(results.either(IS_SHARED, MOVED, edits.in_layout(moved))).adding(
        Phase.operands, when(~IS_SHARED & named, width)
    )


def _loading(operation: Operation) -> Operation:
    """Such a tile is allocated, and only then refused as a CUBE tile."""
    (result,) = operation.results.values()
    shared = refused(CUBE_SHARED, CONVERSION, "an ordinary layout")
    return operation.giving(
        results.either(CONVERTS | IS_SHARED, result, edits.in_layout(result))
    ).adding(Phase.header, when(IS_SHARED & edits.ON_CUBE, shared))


CHANGES = (
    Change(
        "reinterpreted-move",
        "A Local TMOV takes a source of any type as wide as the BSTART's, and keeps its type.",
        basis=Basis.asl,
        source="tile/model/legality/memory-schema.asl",
        edits={"TMOV": _reinterpreting},
    ),
    Change(
        "no-plain-cube-load",
        "Layouts 29 and 31 load no CUBE tile: that still takes ND2M32 or ND2M16. A Local TSTORE "
        "ignores them.",
        basis=Basis.asl,
        source="tile/model/legality/memory-schema.asl",
        edits={"TLOAD": _loading},
    ),
)
