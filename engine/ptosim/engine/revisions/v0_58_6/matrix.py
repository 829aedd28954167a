"""Matrix operations."""

from attrs import evolve

from ptosim.engine.bundle import header
from ptosim.engine.bundle.checks import Phase, equal, expect, tested, when
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.ops.families.matrix.product import ACCUMULATOR
from ptosim.engine.ops.families.matrix.terms import setting
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.state.fault import Rule

HINT = Rule(
    "cctrl.hint",
    "CCTRL's bit 1 is for the forms that take an accumulator.",
    "BundleTMATMULAccumulatorControlLegal",
)
RAW = Rule(
    "cctrl.raw-output",
    "CCTRL's bit 0 asks for the raw accumulator, so B.FPATR gives no quantisation, ReLU or maxima.",
    "BundleTMATMULPartialPostProcessLegal",
)

_CCTRL = header.ATTRIBUTES["pad_value"].map(lambda pad: pad.value).called("CCTRL")
_FINISHING = {
    "PreQuantMode": "pre_quant_mode",
    "ReluMode": "relu_mode",
    "RowMaxEn": "row_max_en",
    "GroupMaxEn": "group_max_en",
}


def _controlled(operation: Operation) -> Operation:
    raw = [
        equal(RAW, setting(field).map(int).called(name), 0) for name, field in _FINISHING.items()
    ]
    checks = [
        when(ACCUMULATOR not in operation.sources, tested(HINT, _unhinted, _CCTRL)),
        when(_CCTRL.map(lambda control: control & 1), raw),
    ]
    attributes, traits = (*operation.attributes, "pad_value"), operation.traits | Trait.cctrl
    return evolve(operation, attributes=attributes, traits=traits).adding(
        Phase.header, when(header.HAS_ATTRIBUTES, checks)
    )


def _unhinted(control: int) -> None:
    expect(control < 2, "0 or 1", control)


CHANGES = (
    Change(
        "matrix-cctrl",
        "On a matrix operation B.DATR's pad field is CCTRL, which adds checks and changes no "
        "result. A pad of Null is CCTRL 3.",
        remedy="Give a matrix operation's B.DATR the pad Zero.",
        basis=Basis.asl,
        source="block/model/dispatch/cube-accumulator-routing.asl; ADR-CUBE-0018",
        edits=editing(groups.MATRIX, _controlled),
    ),
)
