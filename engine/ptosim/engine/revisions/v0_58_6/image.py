"""TIMG2COL, from memory."""

from ptosim.engine.isa.commands import Family
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap, known_by_name

CHANGES = (
    Change(
        "timg2col-from-memory",
        "TIMG2COL is a memory operation, and tiles have no feature map.",
        remedy="Pass the image's address and its three parameter words in two B.IOR.",
        basis=Basis.unimplemented,
        source="ADR-BLOCK-0018",
        operations=[
            known_by_name("TIMG2COL", Family.TLSU, 28, "Unfold an image in memory into a matrix.")
        ],
        gaps=[Gap(["TIMG2COL"])],
    ),
)
