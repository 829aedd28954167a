"""The common rule for more types, and rounding to a whole number."""

from functools import partial

from attrs import evolve

from ptosim.engine import numerics
from ptosim.engine.bundle import header
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Phase, refused, when
from ptosim.engine.bundle.facts import derived
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, SOURCE
from ptosim.engine.bundle.run import Kernel, Operand
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.numerics import reference
from ptosim.engine.ops.families.convert import converting
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.revisions.v0_58_6.conversion import COMMON, PAIR, altered
from ptosim.engine.revisions.v0_58_7.conversion import OWN_RULES, ROUNDING

_COMMON = *COMMON, *data_types("TF32 HF32 BF16 E5M2")


def _one_float(source: DataType, to: DataType) -> bool:
    return source is to and to in data_types("FP64 FP32 FP16 BF16")


_INTEGRAL = header.BUNDLED & header.ROUNDING & derived(_one_float, *PAIR)


def _rounding(operation: Operation) -> Operation:
    def effect(call: Call, destination: Operand, source: Operand) -> Kernel:
        if call[_INTEGRAL]:
            return converting(call, destination, source, reference.round_integral)
        return operation.effect(call, destination, source)

    to_odd = header.ROUNDING.equals(Rounding.RTO)
    same = derived(_one_float, SOURCE.data_type, DESTINATION.data_type)
    refusal = when(to_odd & same, refused(ROUNDING, header.ROUNDING, "another mode"))
    return evolve(operation, effect=effect).adding(Phase.sources, refusal)


CHANGES = (
    Change(
        "wider-common-conversion",
        "TCVT's common rule covers TF32, HF32, BF16 and E5M2 too.",
        remedy="Set Sat, or clamp the value first, where it may be out of the result's range.",
        silent=[Uses(["TCVT"], "of a value out of the result's range", altered(_COMMON, COMMON))],
        basis=Basis.asl,
        source="tile/model/numeric/reference-{conversion,fixed-binary}.asl",
        numerics={numerics.convert: partial(reference.convert, _COMMON, OWN_RULES)},
        concerns=["TCVT"],
    ),
    Change(
        "same-type-rounding",
        "With an RMode, a TCVT from FP64, FP32, FP16 or BF16 to the same type rounds to a whole "
        "number.",
        remedy="Remove RMode from a TCVT that only copies.",
        silent=[Uses(["TCVT"], "to the same type, with an RMode", _INTEGRAL)],
        basis=Basis.asl,
        source="tile/model/numeric/tcvt-conversion.asl",
        edits={"TCVT": _rounding},
        rules=[
            evolve(
                ROUNDING,
                sentence=f"{ROUNDING.sentence} One from FP64, FP32, FP16 or BF16 to the same type "
                "does not round by RTO.",
            )
        ],
    ),
)
