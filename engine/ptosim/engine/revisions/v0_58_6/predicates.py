"""Predicates of CUBE tiles: in cells, and in GPRs."""

from ptosim.engine.isa.commands import Family
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap, known_by_name

CHANGES = (
    Change(
        "cube-predicates",
        "Comparisons and selections take CUBE tiles, with a predicate in a cell tile or in a GPR.",
        basis=Basis.unimplemented,
        source="tile/model/legality/predicate-carriers.asl",
        gaps=[Gap(groups.PREDICATES)],
    ),
    Change(
        "tgpr2t",
        "TGPR2T is new.",
        basis=Basis.unimplemented,
        source="block/model/dispatch/tgpr2t-schema.asl",
        operations=[
            known_by_name("TGPR2T", Family.TEPL, 0x07E, "Transpose bit planes from four GPRs.")
        ],
        gaps=[Gap(["TGPR2T"])],
    ),
)
