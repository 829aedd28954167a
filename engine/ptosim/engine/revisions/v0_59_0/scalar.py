"""Scalar instructions."""

from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.scalar.families import amo

CHANGES = (
    Change(
        "atomic-encodings",
        "The scalar atomics have new encodings, and SYNC.CORE is new.",
        remedy="Assemble the program again.",
        silent=True,
        basis=Basis.unimplemented,
        source="ADR-GOV-0014",
        gaps=[Gap([each.form.mnemonic for each in amo.FORMS])],
    ),
)
