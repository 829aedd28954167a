"""Matrix operations."""

from attrs import evolve

from ptosim.engine.bundle.facts import fact
from ptosim.engine.bundle.roles import RIGHT
from ptosim.engine.ops.families.matrix import cooperative, terms
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Uses

_SHARED = "block/model/dispatch/shared-cube-matrix.asl; ADR-CUBE-0007"
_SQUARE_B = terms.SHARED_COUNT & RIGHT.valid_shape.map(lambda valid: valid.rows == valid.columns)
_MAXIMA = terms.setting("row_max_en") | terms.setting("group_max_en")

CHANGES = (
    Change(
        "shared-b-transposed",
        "A Shared B is stored N×K and its scale N×G. TransB now means K×N.",
        remedy="Flip TransB, or load B transposed.",
        silent=[Uses(groups.COOPERATIVE, "with a square Shared B", _SQUARE_B)],
        basis=Basis.nearby,
        source=_SHARED,
        meanings={terms.B_IN_ROWS: terms.SHARED_COUNT.map(bool) & ~terms.setting("trans_b")},
        concerns=groups.COOPERATIVE,
    ),
    Change(
        "shared-exact-shape",
        "A Shared operand has no spare valid row, and may have spare physical columns.",
        remedy="Load just the rows that the product reads, or take a B.SUBVIEW of them.",
        basis=Basis.nearby,
        source=_SHARED,
        meanings={terms.EXACT_SHARED: fact(True)},
        rules=[
            evolve(
                cooperative.SHARED_SHAPE,
                sentence="A Shared operand's valid shape is exactly that of its matrix.",
            )
        ],
        concerns=groups.COOPERATIVE,
    ),
    Change(
        "matrix-side-operands",
        "The bias and the vector parameters are CUBE_N8 tiles. The maxima have D's layout and "
        "type, which is FP32, FP16 or BF16, and are taken after quantisation and ReLU.",
        remedy="Load the bias and the parameters with ND2N8, and read the maxima as CUBE tiles.",
        silent=[Uses(groups.MATRIX, "with RowMaxEn or GroupMaxEn", _MAXIMA)],
        basis=Basis.nearby,
        source="tile/model/legality/matrix-postprocess.asl; ADR-CUBE-0005",
        meanings={terms.CUBE_SIDES: fact(True)},
        tile_forms={"wide_n8": True},
        concerns=groups.MATRIX,
    ),
)
