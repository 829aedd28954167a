"""Reductions and expansions."""

from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "cube-lines",
        "Reductions, expansions and TEXPANDS take CUBE_M16 and CUBE_M32 tiles.",
        basis=Basis.unimplemented,
        source="ADR-TILE-0012",
        gaps=[Gap((*groups.REDUCTIONS, *groups.EXPANSIONS, "TEXPANDS"))],
    ),
)
