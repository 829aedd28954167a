"""Loads of weights, and what a fault leaves behind."""

from ptosim.engine.bundle import header
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.revisions import v0_58_6
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

_BEFORE, _WEIGHTS = v0_58_6.REVISION, (DataLayout.OHWI2NK, DataLayout.OIHW2NK)
_LAYOUT = _BEFORE.encodings.field("B.DATR", "data_layout").accepting(*_WEIGHTS)
B_DATR = _BEFORE.forms("B.DATR")[0].having(data_layout=_LAYOUT)

CHANGES = (
    Change(
        "weight-load",
        "TLOAD builds a Shared matrix from convolution weights, with B.DATR Layout OHWI2NK or "
        "OIHW2NK.",
        basis=Basis.unimplemented,
        source="block/model/dispatch/weight-to-shared-schema.asl",
        commands=[B_DATR],
        gaps=[Gap(["TLOAD"], "of weights", header.CONVERSION.map(lambda code: code in _WEIGHTS))],
    ),
)
