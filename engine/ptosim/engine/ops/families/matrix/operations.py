"""The twelve operations, and their direct form."""

from itertools import product as combinations

from ptosim.engine.bundle import header
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks, equal, when
from ptosim.engine.bundle.header import direct
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, role
from ptosim.engine.bundle.run import Kernel, Operand
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import operation
from ptosim.engine.ops.families.matrix import bundle, operands, terms
from ptosim.engine.ops.families.matrix.kernel import product_kernel
from ptosim.engine.ops.families.matrix.product import (
    ACCUMULATOR,
    BIAS,
    COLUMN_SCALE,
    ROW_SCALE,
    Form,
    Product,
)
from ptosim.engine.ops.families.matrix.terms import Terms


def _without_header(of: Terms) -> Checks:
    """A and B give the types and the dimensions."""
    a, b = of.a.matrix, of.b.matrix
    return direct(
        rules.allocated(a, b, DESTINATION),
        rules.layout(a, *operands.BLOCK_ROWS),
        rules.layout(b, Layout.CUBE_N8),
        operands.types(of),
        when(of.form.vector, equal(operands.ONE_ROW, a.valid_rows, 1, "{} row")),
    )


def _entry(form: Form) -> Operation:
    suffix, function, ending = {
        None: ("", 0, ""),
        BIAS: ("_BIAS", 1, ", then add a bias to each column"),
        ACCUMULATOR: ("_ACC", 2, ", starting from an accumulator"),
    }[form.addend]
    of, (left, right) = Terms(form), form.matrices
    matrices = (left, ROW_SCALE, right, COLUMN_SCALE) if form.mx else (left, right)
    first = "a row vector" if form.vector else "an M×K matrix"
    scaled = ", with a scale for each group along K of an 8-bit or 4-bit input" if form.mx else ""
    result, *maxima = bundle.destinations(of)

    @operation(
        ("TGEMV" if form.vector else "TMATMUL") + ("_MX" if form.mx else "") + suffix,
        16 * form.vector + 4 * form.mx + function,
        family=Family.CUBE,
        takes=[role(name) for name in form.around(*matrices)],
        gives=[result],
        may_give=maxima,
        dimensions=("M", "N", "K"),
        shaped_by=None,
        attributes="data_type rounding_mode saturating",
        types=form.types,
        layouts=(Layout.CUBE_M16, Layout.CUBE_M32, Layout.CUBE_N8, Layout.RowMajor),
        summary=f"Multiply {first} by a K×N matrix{scaled}{ending}.",
        bindings=bundle.bindings(of),
        header=lambda: bundle.header_checks(of),
        sources=lambda: [
            _without_header(of),
            bundle.PARAMETERS,
            operands.local_sources(of),
            bundle.not_aliased(of),
        ],
        operands=lambda: [
            direct(operands.described(DESTINATION, of.output_type, of.layout, of.m, of.n)),
            when(form.addend == ACCUMULATOR, rules.distinct(DESTINATION, operands.ACCUMULATOR)),
        ],
    )
    def entry(call: Call, *tiles: Operand) -> Kernel:
        product = Product(
            call[of.left],
            call[of.right],
            call[of.rows],
            call[of.n],
            call[of.k],
            call[terms.FIELDS],
            {each.role: each for each in tiles},
            call[terms.SCALES_TURN],
            call[terms.CUBE_SIDES],
        )
        return product_kernel(product, call[header.ROUNDING], call[header.SATURATING])

    return entry


OPERATIONS = [
    _entry(Form(*each))
    for each in combinations((False, True), (False, True), (None, BIAS, ACCUMULATOR))
]
