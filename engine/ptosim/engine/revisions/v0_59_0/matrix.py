"""Cooperative products."""

from attrs import evolve

from ptosim.engine.bundle import header
from ptosim.engine.bundle.checks import Checks, Phase, expect, tested, when
from ptosim.engine.bundle.facts import Fact, fact
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import LEFT, RIGHT, Role, role
from ptosim.engine.ops.families.matrix import cooperative, product, terms
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.state.fault import Rule

PAIRS = Rule(
    "cooperative.packed-pairs",
    "With a Shared matrix of four-bit elements, K is even, and so are its physical columns.",
    "BundleMatrixSharedSchemasLegal",
)

_SOURCE = "block/model/dispatch/shared-cube-matrix.asl; ADR-CUBE-0007"


def _even(count: int, what: str) -> None:
    expect(not count % 2, f"an even {what}", count)


def _whole_bytes(matrix: Role) -> Checks:
    return when(
        terms.SHARED_COUNT & matrix.is_shared & matrix.data_type.map(lambda each: each.bits == 4),
        tested(PAIRS, _even, header.LB2.called("LB2 (K)"), "K"),
        tested(PAIRS, _even, matrix.columns, "number of physical columns"),
    )


def _in_pairs(operation: Operation) -> Operation:
    return operation.starting(Phase.sources, _whole_bytes(LEFT), _whole_bytes(RIGHT))


def _turned_square(transposed: str, scale_role: str) -> Fact[bool]:
    scales = role(scale_role)
    square = scales.valid_shape.map(lambda valid: valid.rows == valid.columns > 1)
    return terms.setting(transposed) & scales.is_bound & square


CHANGES = (
    Change(
        "cooperative-extents",
        "With a Shared operand, N and K need not be powers of two.",
        basis=Basis.nearby,
        source=_SOURCE,
        meanings={terms.ANY_EXTENT: fact(True)},
        rules=[
            evolve(
                cooperative.DIMENSION,
                sentence="With a Shared operand, M counts the rows of all PEs, up to 128.",
            )
        ],
        concerns=groups.COOPERATIVE,
    ),
    Change(
        "packed-shared-pairs",
        "A Shared matrix of four-bit elements needs an even K and an even number of physical "
        "columns.",
        remedy="Pad K with zeros, and load the tile with an even LB2.",
        basis=Basis.nearby,
        source=_SOURCE,
        edits=editing(groups.COOPERATIVE, _in_pairs),
    ),
    Change(
        "shared-scales-fixed",
        "A Shared scale is stored M×G or N×G, whatever TransA and TransB say.",
        remedy="Give a transposed matrix's scale one row for each row of A or column of B.",
        silent=[
            Uses(
                [name for name in groups.COOPERATIVE if "MX" in name],
                "with a transposed matrix whose scale is square",
                _turned_square("trans_a", product.ROW_SCALE)
                | _turned_square("trans_b", product.COLUMN_SCALE),
            )
        ],
        basis=Basis.nearby,
        source=_SOURCE,
        meanings={terms.SCALES_TURN: fact(False)},
        concerns=[name for name in groups.COOPERATIVE if "MX" in name],
    ),
)
