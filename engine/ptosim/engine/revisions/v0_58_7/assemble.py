"""B.ASSEMBLE."""

from ptosim.engine.bundle import parent_rules
from ptosim.engine.revisions import v0_58_6
from ptosim.engine.revisions.change import Basis, Change

CHANGES = (
    Change(
        "assemble-writer-size",
        "B.ASSEMBLE gives the writer's size. A parent has its name from INIT on, and a later "
        "writer gives that name as its last source, in place of a destination.",
        remedy="Give the parent's size in INIT's binding, and the writer's in each B.ASSEMBLE.",
        basis=Basis.nearby,
        source="operands/local-generation.asl, local-generation-cube.asl; ADR-BLOCK-0016",
        commands=v0_58_6.REVISION.forms("B.ASSEMBLE"),
        rules=[
            parent_rules.WRITER_SIZE,
            parent_rules.PARENT_REFERENCE,
            parent_rules.OPEN_PARENT,
            parent_rules.CUBE_WRITER,
        ],
        tile_forms={"named_parents": True},
    ),
)
