"""Cooperative TMATMUL: B or both matrices are Shared, and the four PEs divide the rows."""

from attrs import evolve

from ptosim.engine.bundle.call import Operand
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import ALL_PES
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.matrix.product import Product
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
    "A Shared operand holds its matrix with no spare physical column, and a view holds no more.",
    _SCHEMAS,
)
TRANSPOSE = Rule("fpatr.transpose", "Only a Shared matrix can be transposed.", _SCHEMAS)

MOST_ROWS = 128


def distributed(header: Header, product: Product) -> Product:
    """The whole product, narrowed to this PE's rows, with its Shared sides marked."""
    fields, left, right = product.fixed_point, product.left, product.right
    count = len(header.bundle.shared_bindings)
    if count:
        _require_header(header, product)
        per_pe = 16 if product.m <= MOST_ROWS // 2 else 32
        product = evolve(
            product,
            left=evolve(left, shared=count > len(right.roles), transposed=fields.trans_a),
            right=evolve(right, shared=True, transposed=fields.trans_b),
            rows=product.rows[header.pe * per_pe :][:per_pe],
        )
    TRANSPOSE.require(product.left.shared or not fields.trans_a, "TransA", "a Shared A", "Local")
    TRANSPOSE.require(product.right.shared or not fields.trans_b, "TransB", "a Shared B", "Local")
    return product


def _require_header(header: Header, product: Product) -> None:
    bundle, right = header.bundle, product.right.roles
    for binding, _ in bundle.shared_destinations:
        SHARED_COUNT.fail(f"S{binding.shared_id}", "a source", "a destination")
    choices = [] if product.form.vector else [right, product.left.roles + right]
    expected = tuple(f"{len(roles)} ({', '.join(roles)})" for roles in choices) or "none"
    count = len(header.shared)
    SHARED_COUNT.require(count in map(len, choices), "B.IOS", expected, count)
    for name, bindings in ("B.IOS", bundle.shared_bindings), ("B.IOT", bundle.tile_bindings):
        for each in bindings:
            MASK.require(each.pe_mask == ALL_PES, name, "1111", f"{each.pe_mask:04b}")
    DIMENSION.require(product.m <= MOST_ROWS, "LB0 (M)", range(1, MOST_ROWS + 1), product.m)
    for name, value in ("LB1 (N)", product.n), ("LB2 (K)", product.k):
        DIMENSION.require(value.bit_count() == 1, name, "a power of two", value)
    if product.fixed_point.trans_a and count > len(right):
        expected = "a power of two, since TransA makes it the physical columns of A"
        DIMENSION.require(product.m.bit_count() == 1, "LB0 (M)", expected, product.m)


def shared_sources(header: Header, product: Product) -> tuple[Operand, ...]:
    """BundleMatrixSharedSchemasLegal. Gives the Shared sources, in their roles."""
    m, n, k = header.dimensions[0] or 1, product.n, product.k
    needed: list[tuple[str, DataType, Shape]] = []
    # A's lines are rows and B's are columns, unless it is transposed. A scale lies the same way.
    for side, lines, in_rows in (
        (product.left, m, not product.left.transposed),
        (product.right, n, product.right.transposed),
    ):
        tiles = [(side.role, side.data_type, k)]
        if scale := side.scale:
            tiles.append((side.scale_role, scale.data_type, product.groups(scale)))
        for role, data_type, depth in tiles if side.shared else ():
            needed.append(
                (role, data_type, Shape(lines, depth) if in_rows else Shape(depth, lines))
            )
    sources = []
    bound = zip(header.shared, header.bundle.shared_sources, needed, strict=True)
    for source, (_, view), (role, data_type, shape) in bound:
        sources.append(source.in_role(role))
        if source.known:
            _require_stored(sources[-1], data_type, shape, exactly=view is not None)
    return tuple(sources)


def _require_stored(source: Operand, data_type: DataType, shape: Shape, exactly: bool) -> None:
    rules.row_major(source)
    rules.data_type(source, data_type)
    rows, columns = valid = source.valid_shape
    holds = valid == shape if exactly else rows >= shape.rows and columns == shape.columns
    SHARED_SHAPE.require(holds, source, f"{shape} valid", valid)
    width = f"{shape.columns} physical columns"
    SHARED_SHAPE.require(source.columns == shape.columns, source, width, source.columns)
