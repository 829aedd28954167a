"""Elementwise bundles on CUBE tiles, and TEXPDIF."""

from ptosim.engine.isa.commands import Family
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap, known_by_name

CHANGES = (
    Change(
        "cube-elementwise",
        "Elementwise bundles take CUBE_M16 and CUBE_M32 tiles, through B.DATR's Layout.",
        basis=Basis.unimplemented,
        source="block/model/dispatch/tile-schema.asl",
        gaps=[Gap(groups.ELEMENTWISE)],
    ),
    Change(
        "texpdif",
        "TEXPDIF is new.",
        basis=Basis.unimplemented,
        source="ADR-TILE-0008",
        operations=[
            known_by_name("TEXPDIF", Family.TEPL, 0x01D, "Raise e to the power of a difference.")
        ],
        gaps=[Gap(["TEXPDIF"])],
    ),
)
