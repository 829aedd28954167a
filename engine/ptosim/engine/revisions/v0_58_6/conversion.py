"""One rule for conversions, in tiles and in GPRs."""

from functools import partial

from ptosim.engine import numerics
from ptosim.engine.bundle import header
from ptosim.engine.bundle.facts import Fact, choose, derived
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import SOURCE
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.numerics import reference
from ptosim.engine.numerics.formats import BINARY
from ptosim.engine.ops.families.convert import IN_MATRIX
from ptosim.engine.revisions import edits
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.scalar.families import fsu

COMMON = data_types("FP64 FP32 FP16 E4M3 S64 S32 S16 S8 U64 U32 U16 U8")
PAIR = header.DATA_TYPE, header.EFFECTIVE_TYPE

_SCALAR = fsu.conversions(common=True)
_TO_NEAREST = None, Rounding.RNE, Rounding.RNA, Rounding.RHB


def _largest(data_type: DataType) -> float:
    return BINARY[data_type].largest if data_type.is_floating else data_type.integers[-1]


def altered(common: tuple[DataType, ...], before: tuple[DataType, ...] = ()) -> Fact[bool]:
    """A TCVT whose bits may change when the rule spreads from some types to more."""

    def differs(source: DataType, to: DataType, mode: Rounding | None, saturating: bool) -> bool:
        if not {source, to} <= {*common} or {source, to} <= {*before}:
            return False
        if to.is_integer:
            return source.is_floating and not saturating
        if to is DataType.E4M3:
            return source is not to
        if saturating:
            return numerics.FORMATS[source].infinity is not None
        return mode not in _TO_NEAREST and _largest(source) > _largest(to)

    return derived(differs, *PAIR, header.ROUNDING, header.SATURATING)


def _reinterpreting(operation: Operation) -> Operation:
    read_as = choose(IN_MATRIX, SOURCE.stored_type, edits.bundle_type(SOURCE))
    return edits.reading_as(operation, read_as, SOURCE)


CHANGES = (
    Change(
        "reinterpreted-conversion",
        "TCVT takes an ordinary source of any type as wide as the BSTART's.",
        basis=Basis.asl,
        source="block/model/dispatch/tcvt-schema.asl",
        edits={"TCVT": _reinterpreting},
    ),
    Change(
        "common-conversion",
        "Conversions between FP64, FP32, FP16, E4M3 and the integers have one rule, in tiles and "
        "in GPRs. Without Sat an integer result wraps, and a float overflows to infinity in every "
        "rounding mode. An infinity stays one even with Sat.",
        remedy="Set Sat, or clamp the value first, where it may be out of the result's range.",
        silent=[
            Uses(["TCVT"], "of a value out of the result's range", altered(COMMON)),
            Uses([each.form.mnemonic for each in _SCALAR], "of a value out of the result's range"),
        ],
        basis=Basis.asl,
        source="arch/profile/reference-conversion.asl",
        instructions=_SCALAR,
        numerics={numerics.convert: partial(reference.convert, COMMON, ())},
        concerns=["TCVT"],
    ),
)
