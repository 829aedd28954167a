"""64-bit elements in CUBE_M32, and the types that go with them."""

from attrs import evolve

from ptosim.engine.bundle import header
from ptosim.engine.bundle.facts import fact
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.ops.families.elementwise.functions import NUMBERS
from ptosim.engine.revisions import groups, v0_58_7
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.revisions.v0_58_6 import carriers

_WIDE = header.BUNDLED & header.EFFECTIVE_TYPE.map(lambda x: x and x.bits == 64)
_SMALL_FLOAT = header.BUNDLED & header.DATA_TYPE.map(data_types("TF32 HF32 E4M3 E5M2").__contains__)

CHANGES = (
    Change(
        "double-cells",
        "CUBE_M32 holds FP64, S64 and U64, each column in two cells.",
        basis=Basis.nearby,
        source="tile/model/shape/cube-double-cell.asl",
        tile_forms={"wide_m32": True},
        meanings={carriers.CELL_TYPES: fact(NUMBERS), carriers.GPR_TYPES: fact(NUMBERS)},
        concerns=tuple(v0_58_7.REVISION.operations),
        gaps=[
            Gap([name for name in groups.REDUCTIONS if "ARG" in name], "of a 64-bit type", _WIDE),
        ],
    ),
    Change(
        "wide-expdif",
        "TEXPDIF and the EXPDIF expansions take FP64.",
        basis=Basis.nearby,
        source="the test PTO-AVS-TILE-EXPDIF-LOCAL64-DECODED-001",
        edits=editing(
            ("TEXPDIF", "TROWEXPANDEXPDIF", "TCOLEXPANDEXPDIF"),
            lambda each: evolve(each, types=(DataType.FP64, *each.types)),
        ),
    ),
    Change(
        "narrower-float-types",
        "TLOG, TRECIP, TSQRT and TRSQRT take only FP64, FP32, FP16 and BF16. TSUB, TMUL, TREM, "
        "TMIN and TMAX lose types too.",
        remedy="Convert the tile to FP32 first.",
        basis=Basis.nearby,
        source="tile/model/execution/unary.asl",
        edits=editing(
            ("TLOG", "TRECIP", "TSQRT", "TRSQRT"),
            lambda each: evolve(each, types=data_types("FP64 FP32 FP16 BF16")),
        ),
        gaps=[
            Gap(
                ("TSUB", "TMUL", "TREM", "TMIN", "TMAX"),
                "of TF32, HF32, E4M3 or E5M2",
                _SMALL_FLOAT,
            )
        ],
    ),
)
