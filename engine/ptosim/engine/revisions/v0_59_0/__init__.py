"""PTO ISA 0.59.0, as changes to 0.58.7."""

from ptosim.engine.revisions import v0_58_7
from ptosim.engine.revisions.v0_59_0 import (
    conversion,
    lifetime,
    masks,
    matrix,
    movement,
    scalar,
    vector,
    wide,
)

REVISION = v0_58_7.REVISION.revised(
    "0.59.0",
    *lifetime.CHANGES,
    *wide.CHANGES,
    *conversion.CHANGES,
    *matrix.CHANGES,
    *movement.CHANGES,
    *scalar.CHANGES,
    *vector.CHANGES,
    *masks.CHANGES,
)
