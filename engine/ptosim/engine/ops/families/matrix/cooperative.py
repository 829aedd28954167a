"""Cooperative TMATMUL: B or both matrices are Shared, and the four PEs divide the rows."""

from collections.abc import Sequence

from ptosim.engine.bundle import header
from ptosim.engine.bundle.checks import (
    Check,
    Checks,
    at_least,
    equal,
    expect,
    flat,
    one_of,
    tested,
    when,
)
from ptosim.engine.bundle.facts import Fact, Reads, Root, choose
from ptosim.engine.bundle.roles import Role
from ptosim.engine.isa.commands import SharedBinding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import ALL_PES
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.matrix import terms
from ptosim.engine.ops.families.matrix.terms import MOST_ROWS, SideTerms, Terms, setting
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule

_SCHEMAS = "BundleMatrixSharedSchemasLegal"
SHARED_COUNT = Rule(
    "cooperative.shared-operands",
    "A TMATMUL's B.IOS are sources: B with its scale, or A and B with theirs. TGEMV has none.",
    "TileMatrixSharedSourceCountLegal",
)
MASK = Rule(
    "cooperative.mask",
    "With a Shared operand, every binding has mask 1111.",
    "BundleTMATMULCooperativeMasksLegal",
)
DIMENSION = Rule(
    "cooperative.dimension",
    "With a Shared operand, M counts the rows of all PEs, up to 128. N and K are powers of two.",
    "BundleTMATMULDimensionsLegal",
)
SHARED_SHAPE = Rule(
    "cooperative.shared-shape",
    "A Shared operand holds its matrix with no spare physical column, so its load's LB2 equals its "
    "LB0. A view holds no more than the matrix.",
    _SCHEMAS,
)
TRANSPOSE = Rule("fpatr.transpose", "Only a Shared matrix can be transposed.", _SCHEMAS)


def header_checks(of: Terms) -> Checks:
    m, n, k = of.all_rows.called("LB0 (M)"), of.n.called("LB1 (N)"), of.k.called("LB2 (K)")
    why = "a power of two, since TransA makes it the physical columns of A"
    dividing = [
        [
            tested(MASK, _on_all, each, voids=header.MASKS)
            for each in (header.SHARED_MASKS, header.TILE_MASKS)
        ],
        one_of(DIMENSION, m, range(1, MOST_ROWS + 1)),
        when(
            ~terms.ANY_EXTENT,
            [tested(DIMENSION, _power_of_two, each, "a power of two") for each in (n, k)],
        ),
        when(
            setting("trans_a") & of.a_shared & ~terms.EXACT_SHARED,
            tested(DIMENSION, _power_of_two, m, why),
        ),
    ]
    counted = header.SHARED_BINDINGS, of.a.roles, of.b.roles, of.form.vector
    return [
        when(
            of.b_shared,
            tested(SHARED_COUNT, _counted, *counted),
            when(not of.form.vector, dividing),
        ),
        when(~of.a_shared, _untransposed(of.a.matrix, "A")),
        when(~of.b_shared, _untransposed(of.b.matrix, "B")),
    ]


def _counted(
    bound: Sequence[SharedBinding], left: tuple[str, ...], right: tuple[str, ...], vector: bool
) -> None:
    for each in bound:
        expect(not each.size_code, "a source", "a destination", f"S{each.shared_id}")
    choices = [] if vector else [right, left + right]
    expected = tuple(f"{len(roles)} ({', '.join(roles)})" for roles in choices) or "none"
    expect(len(bound) in map(len, choices), expected, len(bound))


def _on_all(masks: Sequence[int]) -> None:
    for mask in masks:
        expect(mask == ALL_PES, "1111", f"{mask:04b}")


def _power_of_two(value: int, expected: str) -> None:
    expect(value.bit_count() == 1, expected, value)


def _untransposed(matrix: Role, side: str) -> Check:
    """The bit is a fact of its own, so that the linter still trusts the rest of B.FPATR."""
    bit = setting(f"trans_{side.lower()}")
    clear = Root(f"Trans{side}", Reads.header, lambda call: not call[bit])
    return tested(TRANSPOSE, expect, clear, f"a Shared {side}", "Local", voids=matrix.parts)


def shared_sources(of: Terms) -> Checks:
    """BundleMatrixSharedSchemasLegal. A's lines are rows and B's columns, unless transposed."""
    return [
        when(of.a_shared, _side(of, of.a, of.all_rows, ~setting("trans_a"))),
        when(of.b_shared, _side(of, of.b, of.n, terms.B_IN_ROWS)),
    ]


def _side(of: Terms, side: SideTerms, lines: Fact[int], in_rows: Fact[bool]) -> Checks:
    def stored(
        tile: Role, data_type: Fact[DataType], depth: Fact[int], in_rows: Fact[bool]
    ) -> Checks:
        rows, columns = choose(in_rows, lines, depth), choose(in_rows, depth, lines)
        needed = header.shape(rows, columns)
        exactly = tile.is_view | terms.EXACT_SHARED
        axes = [
            equal(SHARED_SHAPE, tile.valid_columns, columns, "{} valid columns"),
            when(exactly, equal(SHARED_SHAPE, tile.valid_rows, rows, "{} valid rows")),
            when(~exactly, at_least(SHARED_SHAPE, tile.valid_rows, rows)),
        ]
        return [
            rules.row_major(tile),
            equal(rules.DATA_TYPE, tile.data_type, data_type),
            tested(
                SHARED_SHAPE, _holds, tile.valid_shape, needed, exactly, implies=tuple(flat(axes))
            ),
            when(
                ~terms.EXACT_SHARED,
                equal(SHARED_SHAPE, tile.columns, columns, "{} physical columns"),
            ),
        ]

    scales = stored(side.scales, side.scale_type, side.groups(of.k), in_rows | ~terms.SCALES_TURN)
    matrix = stored(side.matrix, side.data_type, of.k, in_rows)
    return [matrix, when(of.form.mx, when(side.scale, scales))]


def _holds(valid: Shape, needed: Shape, exactly: bool) -> None:
    enough = valid.rows >= needed.rows and valid.columns == needed.columns
    expect(valid == needed if exactly else enough, f"{needed} valid", valid)
