"""Scalar instructions and block commands."""

from ptosim.engine.revisions.change import Basis, Change

CHANGES = (
    Change(
        "retired-call",
        "The fused BSTART.CALL is gone.",
        remedy="Write a DIRECT block that holds `setret`.",
        basis=Basis.prose,
        source="ADR-GOV-0013",
        removes=["BSTART.CALL"],
    ),
)
