"""Conversions to the same type."""

from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "same-type-rounding",
        "A TCVT to the same type rounds as B.DATR says.",
        remedy="Remove RMode from a TCVT that only copies.",
        silent=True,
        basis=Basis.unimplemented,
        source="ADR-GOV-0014",
        gaps=[Gap(["TCVT"])],
    ),
)
