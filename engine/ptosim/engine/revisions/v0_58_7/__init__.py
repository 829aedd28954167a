"""PTO ISA 0.58.7, as changes to 0.58.6."""

from ptosim.engine.revisions import v0_58_6
from ptosim.engine.revisions.v0_58_7 import (
    assemble,
    cells,
    conversion,
    dimensions,
    elementwise,
    indexed,
    lines,
    matrix,
    scalar,
    transfer,
    weights,
)

REVISION = v0_58_6.REVISION.revised(
    "0.58.7",
    *dimensions.CHANGES,
    *elementwise.CHANGES,
    *lines.CHANGES,
    *indexed.CHANGES,
    *transfer.CHANGES,
    *conversion.CHANGES,
    *cells.CHANGES,
    *weights.CHANGES,
    *matrix.CHANGES,
    *assemble.CHANGES,
    *scalar.CHANGES,
)
