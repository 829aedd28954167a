"""TLOAD, TSTORE and TMOV."""

from ptosim.engine.bundle import header
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

_NEW_LAYOUT = header.CONVERSION.map(lambda code: code.value in (29, 31))

CHANGES = (
    Change(
        "reinterpreted-move",
        "TMOV takes a source of any type of the BSTART's width, and keeps the source's type.",
        basis=Basis.unimplemented,
        source="tile/model/legality/dtype-layout.asl",
        gaps=[Gap(["TMOV"]), Gap(["TLOAD", "TSTORE"], "with Layout 29 or 31", _NEW_LAYOUT)],
    ),
)
