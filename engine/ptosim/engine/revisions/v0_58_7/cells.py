"""TCI, GMOV and the rearrangements of cells."""

from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "cell-operations",
        "TCI and GMOV take CUBE tiles, and TPACK and TUNPACK gain U8 and U16 results.",
        basis=Basis.unimplemented,
        source="ADR-GOV-0013",
        gaps=[Gap(("TCI", "GMOV", *groups.CELLS))],
    ),
)
