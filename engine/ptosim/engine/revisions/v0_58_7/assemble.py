"""B.ASSEMBLE."""

from ptosim.engine.bundle import header
from ptosim.engine.isa.commands import Assemble
from ptosim.engine.revisions import v0_58_6
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

_ASSEMBLES = header.field("B.ASSEMBLE", lambda bundle: bundle.only(Assemble))

CHANGES = (
    Change(
        "assemble-writer-size",
        "B.ASSEMBLE gives the writer's size, and a later writer names the open parent as a source.",
        remedy="Give the parent's size in INIT's binding, and the writer's in each B.ASSEMBLE.",
        basis=Basis.unimplemented,
        source="ADR-BLOCK-0016",
        gaps=[
            Gap([each.name for each in v0_58_6.REVISION.entries], "with a B.ASSEMBLE", _ASSEMBLES)
        ],
    ),
)
