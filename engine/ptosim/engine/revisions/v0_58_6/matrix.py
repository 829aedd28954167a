"""Matrix operations."""

from ptosim.engine.bundle import header
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

_CCTRL = header.HAS_ATTRIBUTES & header.ATTRIBUTES["pad_value"].map(lambda pad: pad.value)

CHANGES = (
    Change(
        "matrix-cctrl",
        "On a matrix operation B.DATR's pad field is CCTRL.",
        basis=Basis.unimplemented,
        source="ADR-CUBE-0018",
        gaps=[Gap(groups.MATRIX, "with a nonzero CCTRL", _CCTRL)],
    ),
)
