"""Matrix operations."""

from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "shared-b-transposed",
        "A Shared B is stored N×K, and a Shared operand's valid shape is exact.",
        remedy="Load B transposed, or flip TransB.",
        silent=True,
        basis=Basis.unimplemented,
        source="ADR-CUBE-0007",
        gaps=[Gap(groups.MATRIX)],
    ),
)
