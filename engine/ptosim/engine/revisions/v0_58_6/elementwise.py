"""Elementwise operations read their sources as the BSTART's type."""

from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "reinterpreted-sources",
        "An elementwise operation reads a source of any type of the same width as the BSTART's "
        "type.",
        basis=Basis.unimplemented,
        source="tile/model/legality/operand-schema.asl",
        gaps=[Gap(groups.ELEMENTWISE)],
    ),
)
