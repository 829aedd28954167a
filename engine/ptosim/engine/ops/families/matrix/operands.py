"""The rules on a matrix product's types and Local sources."""

from collections.abc import Callable

from ptosim.engine.bundle.call import Operand, Run, Scope
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import Layout, Location
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.matrix import fixed_point
from ptosim.engine.ops.families.matrix.product import (
    ACCUMULATOR,
    BIAS,
    C_SCALE,
    QUANT,
    ROW_MAX_IN,
    SLOPES,
    Form,
    Product,
    accumulator_type,
)
from ptosim.engine.state.fault import Rule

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

BLOCK_ROWS = {Layout.CUBE_M16: 16, Layout.CUBE_M32: 32}


def types(form: Form, left: tuple[object, DataType], right: tuple[object, DataType]) -> None:
    """Each side is whatever names its type, and that type."""
    TYPES.require(left[1] in form.types, left[0], form.types, left[1])
    kind = accumulator_type(left[1])
    partners = tuple(each for each in form.types if accumulator_type(each) is kind)
    TYPES.require(right[1] in partners, right[0], partners, right[1])


def local_sources(scope: Scope, product: Product, size: int) -> Layout:
    """Check all of them, given the size of D. Gives the layout of D."""
    m, n, result = product.m, product.n, product.accumulator_type
    layout = _row_layout(product)
    if accumulator := product.get(ACCUMULATOR):
        _cube(scope, accumulator, result, layout, m, n)
        kept = product.mode.output or accumulator.capacity_bytes == size
        ACCUMULATOR_SIZE.require(kept, accumulator, f"{size} bytes", accumulator.capacity_bytes)
    for side, side_layout, shape, scale_rows in (
        (product.left, layout, (m, product.k), m),
        (product.right, Layout.CUBE_N8, (product.k, n), n),
    ):
        if not side.shared:
            _cube(scope, product[side.role], side.data_type, side_layout, *shape)
            if scale := side.scale:
                tile, groups = product[side.scale_role], product.groups(scale)
                _cube(scope, tile, scale.data_type, Layout.CUBE_M32, scale_rows, groups)
    if bias := product.get(BIAS):
        _row_major(scope, bias, result, 1, n)
    if c_scale := product.get(C_SCALE):
        _cube(scope, c_scale, DataType.U8, Layout.CUBE_M32, m, 1)
    _post_processing(scope, product)
    return layout


def c_scale_allowed(product: Product) -> None:
    form, result = product.form, product.accumulator_type
    C_SCALE_FORM.require(form.addend == ACCUMULATOR and not form.vector, "CScaleEn", "off", "on")
    C_SCALE_FORM.require(result is DataType.FP32, ACCUMULATOR, DataType.FP32, result)


def described(tile: Operand, data_type: DataType, layout: Layout, rows: int, columns: int) -> None:
    rules.allocated(tile)
    rules.layout(tile, layout)
    rules.data_type(tile, data_type)
    rules.valid_shape(tile, rows, columns)


def _row_layout(product: Product) -> Layout:
    """BundleMatrixCooperativeMLayout."""
    model = product.get(ACCUMULATOR if product.left.shared else product.left.role)
    if model is None:
        return Layout.CUBE_M16 if product.m <= 16 else Layout.CUBE_M32
    rules.allocated(model)
    rules.layout(model, *BLOCK_ROWS)
    most = BLOCK_ROWS[model.layout]
    ROWS.require(product.m <= most, model, f"M of at most {most} in {model.layout}", product.m)
    return model.layout


def _cube(
    scope: Scope, source: Operand, data_type: DataType, layout: Layout, rows: int, columns: int
) -> None:
    if not source.known:
        return
    described(source, data_type, layout, rows, columns)
    LOCATION.require(source.location is Location.Matrix, source, Location.Matrix, source.location)
    rules.defined(scope, source)


def _row_major(scope: Scope, source: Operand, data_type: DataType, rows: int, columns: int) -> None:
    described(source, data_type, Layout.RowMajor, rows, columns)
    rules.readable(scope, source)


def _post_processing(scope: Scope, product: Product) -> None:
    """BundleMatrixPostProcessSourcesLegal."""
    mode, result = product.mode, product.accumulator_type
    needed = f"{mode.accumulator} for {mode.name}"
    MODE_TYPE.require(mode.accumulator in (None, result), ACCUMULATOR, needed, result)
    words = DataType.U64, 1, product.n
    for role, shape in (ROW_MAX_IN, (result, product.m, 1)), (QUANT, words), (SLOPES, words):
        if source := product.get(role):
            _row_major(scope, source, *shape)
            LOCATION.require(source.location is Location.Any, source, Location.Any, source.location)
    if source := product.get(QUANT):
        _words(scope, source, fixed_point.QUANT_WORD, mode.legal_words, mode.word_format)
    if source := product.get(SLOPES):
        _words(
            scope, source, fixed_point.RELU_WORD, fixed_point.legal_slopes, fixed_point.SLOPE_FORMAT
        )


def _words(
    scope: Scope, source: Operand, rule: Rule, legal: Callable[[Bits], Mask], expected: str
) -> None:
    def check(run: Run) -> None:
        words = run[source].valid
        if not (holds := legal(words)).all():
            column = int(holds.argmin())
            rule.fail(source, expected, hex(words[0, column]), element=(0, column))

    scope.defer(check)
