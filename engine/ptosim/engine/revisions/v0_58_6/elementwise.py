"""Elementwise operations read their sources as the BSTART's type."""

from attrs import evolve

from ptosim.engine import numerics
from ptosim.engine.bundle.checks import Phase, one_of
from ptosim.engine.bundle.header import bundled
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, LEFT, RIGHT, SOURCE
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.elementwise.functions import INTEGERS
from ptosim.engine.revisions import edits, groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.gaps import Uses

_LEGALITY = "tile/model/legality/operand-schema.asl"
_ON_FLOATS = edits.bundle_type(DESTINATION).map(lambda each: each.is_floating)


def _reinterpreting(operation: Operation) -> Operation:
    return edits.reading_as(operation, edits.bundle_type(DESTINATION), *edits.sources_of(operation))


def _shifting(operation: Operation) -> Operation:
    counts = one_of(rules.DATA_TYPE, RIGHT.stored_type, INTEGERS)
    return _reinterpreting(operation).adding(Phase.operands, counts)


def _with_scalar(operation: Operation) -> Operation:
    """A bundle's source must be sound in its own type too."""
    sound = rules.encoded_as(SOURCE, SOURCE.stored_type)
    return _reinterpreting(operation).adding(Phase.sources, bundled(sound))


CHANGES = (
    Change(
        "reinterpreted-sources",
        "An elementwise operation, other than TNOT and TFMA, takes a source of any type as wide as "
        "the BSTART's, and reads its bits as that type.",
        basis=Basis.asl,
        source=_LEGALITY,
        edits=editing([x for x in groups.BINARY + groups.UNARY if x != "TNOT"], _reinterpreting)
        | editing(["TSHL", "TSHR"], _shifting)
        | editing(groups.WITH_SCALAR, _with_scalar),
    ),
    Change(
        "arithmetic-encodings",
        "TADD, TSUB, TMUL, TDIV and TREM refuse a TF32 or HF32 element whose unused bits are set.",
        remedy="Round the data to the type with TCVT first.",
        basis=Basis.asl,
        source=_LEGALITY,
        edits=editing(
            ["TADD", "TSUB", "TMUL", "TDIV", "TREM"],
            lambda each: each.adding(Phase.operands, rules.encodings(LEFT, RIGHT)),
        ),
    ),
    Change(
        "tnot-row-major",
        "TNOT takes only RowMajor tiles, until 0.58.7.",
        remedy="Use TXORS with all ones.",
        basis=Basis.asl,
        source=_LEGALITY,
        edits={"TNOT": lambda each: evolve(each, layouts=(Layout.RowMajor,))},
    ),
    Change(
        "truncated-remainder",
        "A float remainder has the dividend's sign, and an infinite divisor gives the dividend.",
        remedy="Add the divisor where the remainder is not zero and their signs differ.",
        silent=[Uses(("TREM", "TREMS"), "on floats", _ON_FLOATS)],
        basis=Basis.asl,
        source="arch/profile/reference-conversion.asl",
        numerics={numerics.remainder: numerics.truncated_remainder},
        concerns=("TREM", "TREMS"),
    ),
)
