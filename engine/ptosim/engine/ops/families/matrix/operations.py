"""The twelve operations, and their direct form."""

from functools import partial
from itertools import product as combinations

from ptosim.engine.bundle.call import Call, Kernel, Operand
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.matrix import operands
from ptosim.engine.ops.families.matrix.bundle import matrix_bundle
from ptosim.engine.ops.families.matrix.kernel import product_kernel
from ptosim.engine.ops.families.matrix.product import (
    ACCUMULATOR,
    BIAS,
    COLUMN_SCALE,
    ROW_SCALE,
    BundleControls,
    Form,
    Product,
    sides,
)
from ptosim.engine.ops.registry import operation


def _prepare(form: Form, call: Call, *_: Operand) -> Kernel:
    if isinstance(call.controls, BundleControls):
        return product_kernel(call, call.controls.product)
    return product_kernel(call, _direct(form, call))


def _direct(form: Form, call: Call) -> Product:
    """With no header, A and B give the types and the dimensions."""
    a, b = (source for source in call.sources if source.role in form.matrices)
    (destination,) = call.destinations
    rules.allocated(a, b, destination)
    rules.layout(a, *operands.BLOCK_ROWS)
    rules.layout(b, Layout.CUBE_N8)
    operands.types(form, (a, a.data_type), (b, b.data_type))
    m, k = a.valid_shape
    operands.ONE_ROW.require(m == 1 or not form.vector, a, "1 row", m)
    left, right = sides(form, a.data_type, b.data_type)
    product = Product(form, left, right, range(m), b.valid_columns, k, sources=call.sources)
    layout = operands.local_sources(call, product, destination.capacity_bytes)
    operands.described(destination, product.output_type, layout, m, product.n)
    if accumulator := product.get(ACCUMULATOR):
        rules.distinct(call, destination, accumulator)
    return product


def _define(form: Form) -> None:
    suffix, function, ending = {
        None: ("", 0, ""),
        BIAS: ("_BIAS", 1, ", then add a bias to each column"),
        ACCUMULATOR: ("_ACC", 2, ", starting from an accumulator"),
    }[form.addend]
    left, right = form.matrices
    matrices = (left, ROW_SCALE, right, COLUMN_SCALE) if form.mx else (left, right)
    first = "a row vector" if form.vector else "an M×K matrix"
    scaled = ", with a scale for each group along K of an 8-bit or 4-bit input" * form.mx
    operation(
        ("TGEMV" if form.vector else "TMATMUL") + "_MX" * form.mx + suffix,
        16 * form.vector + 4 * form.mx + function,
        family=Family.CUBE,
        bundle=partial(matrix_bundle, form),
        sources=" ".join(form.around(*matrices)),
        attributes="data_type rounding_mode saturating",
        types=form.types,
        layouts=(Layout.CUBE_M16, Layout.CUBE_M32, Layout.CUBE_N8, Layout.RowMajor),
        summary=f"Multiply {first} by a K×N matrix{scaled}{ending}.",
    )(partial(_prepare, form))


for _variant in combinations((False, True), (False, True), (None, BIAS, ACCUMULATOR)):
    _define(Form(*_variant))
