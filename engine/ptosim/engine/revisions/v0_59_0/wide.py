"""64-bit elements in CUBE_M32."""

from ptosim.engine.bundle import header
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

_WIDE = header.LAYOUT.map(lambda layout: layout.is_cube) & header.EFFECTIVE_TYPE.map(
    lambda x: x.bits == 64
)

CHANGES = (
    Change(
        "double-cells",
        "CUBE_M32 holds 64-bit elements, two cells wide.",
        basis=Basis.unimplemented,
        source="ADR-GOV-0014",
        gaps=[Gap(["TLOAD", "TCVT"], "of a 64-bit CUBE tile", _WIDE)],
    ),
)
