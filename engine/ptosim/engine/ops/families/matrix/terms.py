"""The facts of a matrix product. A bundle's header gives them, and otherwise A and B do."""

from operator import attrgetter
from typing import Any

from attrs import evolve

from ptosim.engine.bundle import header
from ptosim.engine.bundle.facts import Fact, Root, choose, computed, derived, fact
from ptosim.engine.bundle.header import BUNDLED, LB0, LB1, LB2
from ptosim.engine.bundle.roles import DESTINATION, role
from ptosim.engine.isa.commands import FixedPointAttributes
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops.families.matrix import fixed_point, product
from ptosim.engine.ops.families.matrix.product import Form, Scale, Side, accumulator_type

MOST_ROWS = 128
"""Of a cooperative product."""

_NO_MORE = "only the MX forms take scales, and B.FPATR asks for no further source"
_NO_FIELDS = FixedPointAttributes()
FIELDS = choose(BUNDLED, header.FIXED_POINT | _NO_FIELDS, _NO_FIELDS)
MODE = FIELDS.map(lambda fields: fixed_point.MODES[fields.pre_quant_mode])
SHARED_COUNT: Fact[int] = choose(BUNDLED, header.SHARED_BINDINGS.map(len), 0)


def setting(name: str) -> Fact[Any]:
    """One field of B.FPATR."""
    return derived(getattr, FIELDS, name)


B_IN_ROWS = setting("trans_b").map(bool)
"""B is stored N×K."""
EXACT_SHARED = Root("the revision", None, lambda call: False)
"""A Shared operand has just the valid shape that is read, and may have spare physical columns."""
ANY_EXTENT = Root("the revision", None, lambda call: False)
"""With a Shared operand, N and K need not be powers of two."""
SCALES_TURN = Root("the revision", None, lambda call: True)
"""A Shared scale is transposed with its matrix. Otherwise each of its rows scales one line."""
CUBE_SIDES = Root("the revision", None, lambda call: False)
"""The bias, the vector parameters and the maxima are CUBE tiles, and the maxima are those of D."""


class SideTerms:
    """Of A or of B, with its scale."""

    def __init__(self, name: str, scale_name: str, named_type: Fact[DataType], mx: bool) -> None:
        self.matrix, self.scales = role(name), role(scale_name)
        self.data_type = choose(BUNDLED, named_type, self.matrix.data_type)
        side = derived(Side, name, scale_name, self.data_type, mx)
        self.local = side.because(side.map(_why_scales))
        """As it would be if it were not Shared."""
        self.roles = self.local.map(attrgetter("roles")) if mx else fact((name,))
        """Without scales, the linter knows these even if the type is wrong."""
        self.scale: Fact[Scale | None] = self.local.map(attrgetter("scale"))
        self.scale_type: Fact[DataType] = derived(getattr, self.scale, "data_type")

    def groups(self, k: Fact[int]) -> Fact[int]:
        return derived(Scale.groups, self.scale, k)


class Terms:
    def __init__(self, form: Form) -> None:
        self.form, (left, right) = form, form.matrices
        self.a = a = SideTerms(left, product.ROW_SCALE, header.DATA_TYPE, form.mx)
        self.b = b = SideTerms(right, product.COLUMN_SCALE, header.EFFECTIVE_TYPE, form.mx)
        self.a_shared = derived(_shares_a, SHARED_COUNT, b.roles)
        self.b_shared = SHARED_COUNT.map(bool)
        self.left = derived(_placed, a.local, self.a_shared, setting("trans_a"))
        self.right = derived(_placed, b.local, self.b_shared, B_IN_ROWS)

        self.all_rows = choose(BUNDLED, LB0 | 1, a.matrix.valid_rows)
        self.n = choose(BUNDLED, LB1 | 1, b.matrix.valid_columns)
        self.k = choose(BUNDLED, LB2 | 1, a.matrix.valid_columns)
        share = derived(rows_of, self.all_rows, header.PE)
        share = share.because(derived(_sharing, self.all_rows, header.PE))
        self.rows = choose(self.b_shared, share, self.all_rows.map(range))
        """Those of the whole product that this PE computes."""
        self.m = self.rows.map(len)
        self.has_rows = choose(self.b_shared & header.PE, self.m.map(bool), True)

        self.accumulator_type = a.data_type.map(accumulator_type)
        self.output_type = MODE.map(attrgetter("output")) | self.accumulator_type
        if form.addend == product.ACCUMULATOR:
            without_a = role(product.ACCUMULATOR).layout
        else:
            without_a = self.m.map(_least_layout)
        self.layout = choose(self.a_shared, without_a, a.matrix.layout)
        """BundleMatrixCooperativeMLayout: that of A, C and D."""
        self.maxima_type = choose(CUBE_SIDES, self.output_type, self.accumulator_type)

        sides = derived(_sides, a.roles, self.a_shared, b.roles, self.b_shared)
        counted = form, sides, FIELDS
        self.local_roles = derived(_local_roles, *counted).because(derived(_why_sources, *counted))
        self.source_roles = derived(_source_roles, self.local_roles, sides)


_Roles = tuple[str, ...]
_Sides = tuple[tuple[_Roles, bool], ...]
"""The roles of A and of B, each with whether they are Shared."""


def _sides(left: _Roles, a_shared: bool, right: _Roles, b_shared: bool) -> _Sides:
    return (left, a_shared), (right, b_shared)


def _shares_a(count: int, right: _Roles) -> bool:
    return count > len(right)


def _placed(side: Side, shared: bool, transposed: bool) -> Side:
    return evolve(side, shared=shared, transposed=transposed)


def _rows_each(all_rows: int) -> int:
    return 16 if all_rows <= MOST_ROWS // 2 else 32


def rows_of(all_rows: int, pe: int) -> range:
    """One PE's share of a cooperative product."""
    each = _rows_each(all_rows)
    return range(all_rows)[pe * each :][:each]


def _sharing(all_rows: int, pe: int) -> str:
    each, own = _rows_each(all_rows), len(rows_of(all_rows, pe))
    left_over = f", which leaves PE{pe} {own}" if own != each else ""
    counted = "with a Shared operand, LB0 counts the rows of all four PEs"
    return f"{counted}, and {all_rows} rows give each PE {each} while they last{left_over}"


def _least_layout(rows: int) -> Layout:
    return Layout.CUBE_M16 if rows <= 16 else Layout.CUBE_M32


def _further_sources(fields: FixedPointAttributes) -> dict[str, str]:
    """The roles that B.FPATR adds, each with the field that does so."""
    mode = fixed_point.MODES[fields.pre_quant_mode]
    asked = (
        (product.C_SCALE, "CScaleEn", fields.c_scale_en),
        (product.ROW_MAX_IN, "RowMaxInit", fields.row_max_init),
        (product.QUANT, f"PreQuantMode {mode.name}", mode.parameter == "vector"),
        (product.SLOPES, "ReluMode 3", fields.relu_mode == fixed_point.VECTOR_RELU),
    )
    return {name: field for name, field, wanted in asked if wanted}


def _local_roles(form: Form, sides: _Sides, fields: FixedPointAttributes) -> _Roles:
    local = [name for roles, shared in sides if not shared for name in roles]
    return *form.around(*local), *_further_sources(fields)


def _why_sources(form: Form, sides: _Sides, fields: FixedPointAttributes) -> str:
    reasons = [f"{roles[0]} comes from a B.IOS" for roles, shared in sides if shared]
    reasons += [f"{field} adds {name}" for name, field in _further_sources(fields).items()]
    addend = [f"this form reads the {form.addend} too"] if form.addend else []
    if not (reasons or form.mx):
        reasons = [_NO_MORE]
    return "; ".join(addend + reasons)


def _why_scales(side: Side) -> str | None:
    if scale := side.scale:
        return (
            f"{side.data_type} inputs take one {scale.data_type} scale for each {scale.group} of K"
        )
    return f"{side.data_type} inputs take no scales" if side.mx else None


def _source_roles(local: _Roles, sides: _Sides) -> _Roles:
    return *local, *(name for roles, shared in sides if shared for name in roles)


def _destination_roles(fields: FixedPointAttributes) -> tuple[str, ...]:
    row = [product.ROW_MAX_OUT] if fields.row_max_en else []
    group = [product.GROUP_MAX_OUT] if fields.group_max_en else []
    return DESTINATION.name, *row, *group


def _why_destinations(fields: FixedPointAttributes) -> str:
    row, group = ("on" if each else "off" for each in (fields.row_max_en, fields.group_max_en))
    return f"RowMaxEn is {row} and GroupMaxEn is {group}, and each adds a destination"


DESTINATION_ROLES = FIELDS.map(_destination_roles).because(FIELDS.map(_why_destinations))


@computed(FIELDS, MODE)
def gprs(fields: FixedPointAttributes, mode: fixed_point.Mode) -> tuple[str, ...]:
    quant = [product.QUANT_GPR] if mode.parameter == "scalar" else []
    slope = [product.SLOPE_GPR] if fields.relu_mode == fixed_point.SCALAR_RELU else []
    return *quant, *slope
