"""What 0.58.6 retires, and the codes that it adds."""

from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.revisions import v0_58_5
from ptosim.engine.revisions.change import Basis, Change

_BEFORE = v0_58_5.REVISION
_LAYOUT = _BEFORE.encodings.field("B.DATR", "data_layout").accepting(
    DataLayout.CUBE_M32, DataLayout.CUBE_M16
)
B_DATR = _BEFORE.forms("B.DATR")[0].having(data_layout=_LAYOUT)

CHANGES = (
    Change(
        "retired-operations",
        "TCONCAT, TEXTRACT, TINSERT, THISTOGRAM, TQUANT, TDEQUANT, TSORT and TMRGSORT are gone.",
        remedy="The specification names no replacements. Rewrite the kernel, or stay on 0.58.5.",
        basis=Basis.prose,
        source="ADR-TILE-0013",
        removes=(
            "TCONCAT",
            "TEXTRACT",
            "TINSERT",
            "THISTOGRAM",
            "TQUANT",
            "TDEQUANT",
            "TSORT",
            "TMRGSORT",
        ),
    ),
    Change(
        "cube-layout-codes",
        "B.DATR's Layout can name CUBE_M32 (29) and CUBE_M16 (31), with no conversion.",
        basis=Basis.asl,
        source="block/attributes/B.DATR.asl",
        commands=[B_DATR],
    ),
)
