"""New types, and the pairs that TCVT takes."""

from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "conversion-pairs",
        "TCVT takes E6M2 and RCPE6M2, and neither HiF4X2 nor Canonicalize.",
        remedy="Remove Canonicalize, and conversions to or from HiF4X2.",
        basis=Basis.unimplemented,
        source="ADR-TILE-0008",
        gaps=[Gap(["TCVT"])],
    ),
)
