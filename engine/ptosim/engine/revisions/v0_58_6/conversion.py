"""One rule for conversions."""

from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "common-conversion",
        "TCVT follows the rule of the scalar conversions: an integer result wraps unless it "
        "saturates.",
        remedy="Set Sat where a float may be out of the integer's range.",
        silent=True,
        basis=Basis.unimplemented,
        source="arch/profile/reference-conversion.asl",
        gaps=[Gap(["TCVT"])],
    ),
)
