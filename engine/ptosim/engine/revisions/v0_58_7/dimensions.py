"""Dimensions that are left out, and the shapes of CUBE tiles and their views."""

from operator import attrgetter

from attrs import evolve

from ptosim.engine.bundle import header, schema
from ptosim.engine.bundle.checks import refused, when
from ptosim.engine.bundle.facts import Fact, Reads, Root, choose, fact
from ptosim.engine.bundle.header import DIMENSIONS, LB0, LB1, LB2, written
from ptosim.engine.bundle.roles import SOURCE
from ptosim.engine.isa.commands import Assemble
from ptosim.engine.revisions import edits, groups, v0_58_6
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.state import descriptor

_EVERY = tuple(v0_58_6.REVISION.operations)
_WRITERS = *groups.ELEMENTWISE, *groups.EXPANSIONS, "TEXPANDS", "TLOAD", "TMOV", "TTRI"


def _or_one(dimension: Fact[int | None], index: int) -> Fact[int]:
    return Root(
        f"LB{index}", Reads.header, lambda call: 1 if (n := dimension.value(call)) is None else n
    )


GIVEN_WIDTH = when(
    ~written(0), refused(schema.DIMENSION, written(0).map(lambda _: None), "the valid columns")
)
"""For an operation whose LB0 has no default."""
ASSEMBLES = header.field("B.ASSEMBLE", lambda bundle: bundle.only(Assemble))

_ODD_WRITER = ASSEMBLES & ~edits.ON_CUBE & header.RESULT_COLUMNS.map(descriptor.is_odd)
_NO_LB2 = "LB2 is left out, so the physical columns are LB0"
_INTO_PART = "into part of a tile of odd width"


CHANGES = (
    Change(
        "dimensions-default-to-one",
        "A dimension that is left out is 1, and none is taken from a source. Only a destination's "
        "physical columns still follow LB0 where there is no LB2.",
        remedy="Give every dimension that is not 1, LB2 above all.",
        basis=Basis.nearby,
        source="block/model/dispatch/{destination-shape,comparison-schema}.asl; ADR-BLOCK-0012",
        meanings={
            **{each: _or_one(each, n) for n, each in enumerate(DIMENSIONS)},
            header.LEFT_OUT: fact(1),
            header.VALID_ROWS: LB1.called("LB1"),
            header.VALID_COLUMNS: LB0.called("LB0"),
            header.RESULT_LB2: choose(written(2), LB2, LB0.because(fact(_NO_LB2))),
        },
        concerns=_EVERY,
    ),
    Change(
        "odd-physical-columns",
        "An FP32, FP16, BF16, E2M1X2 or E1M2X2 tile's physical columns need not be a power of two.",
        basis=Basis.nearby,
        source="tile/model/shape/{rows-columns,valid-region}.asl",
        tile_forms={"odd_widths": descriptor.ODD_WIDTHS},
        rules=[
            evolve(
                descriptor.COLUMNS,
                sentence="A tile's physical columns (LB2) are no fewer than its valid ones (LB0). "
                "Except in FP32, FP16, BF16, E2M1X2 and E1M2X2, they are a power of two.",
            )
        ],
        concerns=_EVERY,
        gaps=[
            Gap(_WRITERS, _INTO_PART, _ODD_WRITER),
            Gap(["TCVT"], _INTO_PART, _ODD_WRITER & ~SOURCE.layout.map(attrgetter("is_cube"))),
        ],
    ),
    Change(
        "cube-geometry",
        "A CUBE_M32 tile has at most 32 rows, and it or a CUBE_M16 one may have spare cells.",
        remedy="Split a taller tile into blocks of 32 rows.",
        basis=Basis.nearby,
        source="tile/model/shape/cube-cell.asl",
        tile_forms={"most_m32_rows": 32, "spare_cube_columns": True},
        concerns=_EVERY,
    ),
    Change(
        "views-stay-cube",
        "A B.SUBVIEW of a Local tile is a CUBE tile to every operation, and never a RowMajor copy.",
        remedy="Name the parent's layout in B.DATR; a TSTORE needs a conversion such as M322ND.",
        basis=Basis.nearby,
        source="block/model/operands/subview-descriptor.asl",
        meanings={header.COPIES_VIEWS: fact(False)},
        concerns=_EVERY,
    ),
)
