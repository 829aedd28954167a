"""64-bit types in the operations that make and rearrange tiles."""

from ptosim.engine.bundle import header
from ptosim.engine.bundle.facts import fact
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.revisions import edits
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.revisions.v0_58_7.cells import WIDTHS

_WIDE = data_types("FP64 S64 U64")
_OF_64_BITS = header.BUNDLED & header.DATA_TYPE.map(_WIDE.__contains__)


def _packing(operation: Operation) -> Operation:
    return edits.with_types(operation, DataType.U64).reading({WIDTHS: fact((8, 16, 32, 64))})


CHANGES = (
    Change(
        "wide-rearrangements",
        "TPERMUTE, TSHUF, TPACK and TUNPACK read a 64-bit element as two words, the low one "
        "first. TPACK and TUNPACK may give U64.",
        basis=Basis.nearby,
        source="tile/model/{legality/layout-,execution/}rearrangement.asl",
        edits=editing(("TPERMUTE", "TSHUF"), lambda each: edits.with_types(each, *_WIDE))
        | editing(("TPACK", "TUNPACK"), _packing),
    ),
    Change(
        "wide-generators",
        "TCI takes S64 and U64, and TTRI those and FP64.",
        basis=Basis.nearby,
        source="tile/model/execution/generation.asl",
        edits={
            "TCI": lambda each: edits.with_types(each, *_WIDE[1:]),
            "TTRI": lambda each: edits.with_types(each, *_WIDE),
        },
    ),
    Change(
        "wide-moves",
        "GMOV and TPREFETCH change with the 64-bit CUBE tiles, in ways that are not known.",
        basis=Basis.unimplemented,
        source="ADR-GOV-0014",
        gaps=[Gap(("GMOV", "TPREFETCH"), "of a 64-bit type", _OF_64_BITS)],
    ),
)
