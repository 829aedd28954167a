"""The rules on a matrix product's types and Local sources."""

from typing import Any

from ptosim.engine.bundle.checks import Checks, Unmet, equal, expect, one_of, tested, when
from ptosim.engine.bundle.facts import Fact, choose, derived
from ptosim.engine.bundle.roles import DESTINATION, Role, role
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import Layout, Location
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.matrix import fixed_point, product
from ptosim.engine.ops.families.matrix.fixed_point import Mode
from ptosim.engine.ops.families.matrix.product import Form, accumulator_type
from ptosim.engine.ops.families.matrix.terms import CUBE_SIDES, MODE, SideTerms, Terms, setting
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.tile import Tile

TYPES = Rule(
    "matrix.types",
    "A and B have types that this form multiplies: both floating, both signed or both unsigned.",
    "TileOrdinaryMatrixInputTypesSameClass",
)
ONE_ROW = Rule("matrix.vector-rows", "In TGEMV, M is 1.", "ExecuteBundleTMATMULOperation")
ROWS = Rule(
    "matrix.rows",
    "A, C and D hold one block of rows: at most 16 in CUBE_M16, and 32 in CUBE_M32.",
    "TileMatrixMLayoutLegal",
)
LOCATION = Rule(
    "matrix.location",
    "A CUBE operand has location Matrix, and a post-processing source has location Any.",
    "TileMatrixAuxiliarySourceSchemaLegal",
)
ACCUMULATOR_SIZE = Rule(
    "matrix.accumulator-size",
    "C has the size of D, unless B.FPATR quantises the result.",
    "TileMatrixLocalCubeAccumulatorSchemaLegal",
)
MODE_TYPE = Rule(
    "fpatr.accumulator-type",
    "A PreQuantMode takes either an FP32 or an S32 accumulator.",
    "BundleFPATRAccumulatorTypeLegal",
)
C_SCALE_FORM = Rule(
    "fpatr.c-scale",
    "CScaleEn is for TMATMUL.ACC and TMATMULMX.ACC with an FP32 accumulator.",
    "TileMatrixFunctionAllowsCScale",
)

_MAXIMA_TYPES = DataType.FP32, DataType.FP16, DataType.BF16
BLOCK_ROWS = {Layout.CUBE_M16: 16, Layout.CUBE_M32: 32}
ACCUMULATOR, BIAS, C_SCALE = map(role, (product.ACCUMULATOR, product.BIAS, product.C_SCALE))
ROW_MAX_IN, QUANT, SLOPES = map(role, (product.ROW_MAX_IN, product.QUANT, product.SLOPES))


def types(of: Terms) -> Checks:
    partners = derived(_partners, of.form, of.a.data_type)
    return [one_of(TYPES, of.a.data_type, of.form.types), one_of(TYPES, of.b.data_type, partners)]


def _partners(form: Form, left: DataType) -> tuple[DataType, ...]:
    return tuple(each for each in form.types if accumulator_type(each) is accumulator_type(left))


def c_scale_allowed(of: Terms) -> Checks:
    result = equal(C_SCALE_FORM, of.accumulator_type.called(ACCUMULATOR.name), DataType.FP32)
    off = equal(C_SCALE_FORM, setting("c_scale_en").called("CScaleEn"), False)
    return when(setting("c_scale_en") & of.has_rows, result if of.form.scales_c else off)


def local_sources(of: Terms) -> Checks:
    m, n, k, result = of.m, of.n, of.k, of.accumulator_type
    accumulates = of.form.addend == ACCUMULATOR.name
    c_scale = _cube(C_SCALE, DataType.U8, Layout.CUBE_M32, m, 1)
    same_size = ACCUMULATOR.capacity_bytes, DESTINATION.capacity_bytes, "{} bytes"
    return [
        when(~of.a_shared, _one_block(of.a.matrix, m)),
        when(
            accumulates,
            when(of.a_shared, _one_block(ACCUMULATOR, m)),
            _cube(ACCUMULATOR, result, of.layout, m, n),
            when(~MODE.map(_output), equal(ACCUMULATOR_SIZE, *same_size)),
        ),
        when(~of.a_shared, _side(of, of.a, of.layout, (m, k), m)),
        when(~of.b_shared, _side(of, of.b, Layout.CUBE_N8, (k, n), n)),
        when(of.form.addend == BIAS.name, _beside(BIAS, result, Layout.CUBE_N8, 1, n)),
        when(of.form.scales_c, when(C_SCALE.is_bound, c_scale)),
        _post_processing(of),
    ]


def described(tile: Role, data_type: object, layout: Any, rows: Any, columns: Any) -> Checks:
    return [
        rules.allocated(tile),
        rules.in_layout(tile, layout),
        equal(rules.DATA_TYPE, tile.data_type, data_type),
        rules.valid_shape(tile, rows, columns),
    ]


def _output(mode: Mode) -> DataType | None:
    return mode.output


def _one_block(model: Role, m: Fact[int]) -> Checks:
    return [
        rules.allocated(model),
        rules.layout(model, *BLOCK_ROWS),
        tested(ROWS, _within_block, model.layout, m),
    ]


def _within_block(layout: Layout, m: int) -> None:
    expect(m <= BLOCK_ROWS[layout], f"M of at most {BLOCK_ROWS[layout]} in {layout}", m)


def _side(
    of: Terms, side: SideTerms, layout: object, shape: tuple[Fact[int], Fact[int]], lines: Fact[int]
) -> Checks:
    scales = _cube(side.scales, side.scale_type, Layout.CUBE_M32, lines, side.groups(of.k))
    return [
        _cube(side.matrix, side.data_type, layout, *shape),
        when(of.form.mx, when(side.scale, scales)),
    ]


def _cube(source: Role, data_type: object, layout: object, rows: object, columns: object) -> Checks:
    return [
        described(source, data_type, layout, rows, columns),
        equal(LOCATION, source.location, Location.Matrix),
        rules.defined(source),
    ]


def _beside(source: Role, data_type: object, cube: Any, rows: object, columns: object) -> Checks:
    layout = choose(CUBE_SIDES, cube, Layout.RowMajor)
    return [described(source, data_type, layout, rows, columns), rules.defined(source)]


def _post_processing(of: Terms) -> Checks:
    """BundleMatrixPostProcessSourcesLegal."""
    result, words = of.accumulator_type, (DataType.U64, Layout.CUBE_N8, 1, of.n)
    earlier = of.maxima_type, of.layout, of.m, 1
    return [
        tested(MODE_TYPE, _mode_takes, result.called(ACCUMULATOR.name), MODE),
        when(
            CUBE_SIDES & (setting("row_max_en") | setting("group_max_en")),
            one_of(rules.DATA_TYPE, of.output_type.called("the maxima"), _MAXIMA_TYPES),
        ),
        [
            when(
                tile.is_bound,
                _beside(tile, *shape),
                when(~CUBE_SIDES, equal(LOCATION, tile.location, Location.Any)),
            )
            for tile, shape in ((ROW_MAX_IN, earlier), (QUANT, words), (SLOPES, words))
        ],
        when(QUANT.is_bound, tested(fixed_point.QUANT_WORD, _quant_words, QUANT.tile, MODE)),
        when(SLOPES.is_bound, tested(fixed_point.RELU_WORD, _slope_words, SLOPES.tile)),
    ]


def _mode_takes(result: DataType, mode: Mode) -> None:
    expect(mode.accumulator in (None, result), f"{mode.accumulator} for {mode.name}", result)


def _quant_words(tile: Tile, mode: Mode) -> None:
    _require_words(tile.valid, mode.legal_words(tile.valid), mode.word_format)


def _slope_words(tile: Tile) -> None:
    _require_words(tile.valid, fixed_point.legal_slopes(tile.valid), fixed_point.SLOPE_FORMAT)


def _require_words(words: Bits, legal: Mask, expected: str) -> None:
    if not legal.all():
        column = int(legal.argmin())
        raise Unmet(expected, hex(words[0, column]), element=(0, column))
