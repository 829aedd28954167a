"""PTO ISA 0.58.6, as changes to 0.58.5."""

from ptosim.engine.revisions import v0_58_5
from ptosim.engine.revisions.v0_58_6 import (
    atomics,
    conversion,
    elementwise,
    image,
    indexed,
    inventory,
    lines,
    matrix,
    planes,
    predicates,
    transfer,
)

REVISION = v0_58_5.REVISION.revised(
    "0.58.6",
    *inventory.CHANGES,
    *elementwise.CHANGES,
    *lines.CHANGES,
    *predicates.CHANGES,
    *planes.CHANGES,
    *indexed.CHANGES,
    *atomics.CHANGES,
    *image.CHANGES,
    *transfer.CHANGES,
    *conversion.CHANGES,
    *matrix.CHANGES,
)
