"""The schema of a matrix bundle, whose operands depend on its types and on B.FPATR."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import schema, views
from ptosim.engine.bundle.call import Operand, Run
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.commands import FixedPointAttributes
from ptosim.engine.isa.datatypes import Bits, Mask
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.isa.registers import GPR_NAMES, Hand, Relative, pe_bit
from ptosim.engine.ops.families.matrix import cooperative, fixed_point, operands
from ptosim.engine.ops.families.matrix.product import (
    ACCUMULATOR,
    BIAS,
    C_SCALE,
    GROUP_MAX_OUT,
    QUANT_GPR,
    SLOPE_GPR,
    BundleControls,
    Form,
    Product,
    sides,
)
from ptosim.engine.state.descriptor import Descriptor, Shape, cube_tile, ordinary_tile
from ptosim.engine.state.fault import FaultCode, Rule, Trap
from ptosim.engine.state.options import TileNames

FPATR_MISSING = Rule(
    "fpatr.missing",
    "A matrix bundle has a B.FPATR, even if all its fields are zero.",
    "ExecuteBundleTMATMULOperation",
    FaultCode.BundleControl,
)
HAND_ALIAS = Rule(
    "matrix.hand-alias",
    "The register number of C or CScale is not the number of a destination's hand: T is 0, N is 3.",
    "BundleMatrixAccumulatorDestinationIndicesDistinct",
)
GROUP_COUNT = Rule(
    "fpatr.group-count",
    "GroupMaxOut has a column for each group and none to spare, so the groups are a power of two.",
    "ResolveBundleTMATMULCubeDestinationGroup",
    FaultCode.TileAllocation,
)


def matrix_bundle(form: Form, header: Header) -> list[Descriptor]:
    """ExecuteBundleTMATMULOperation, up to allocation."""
    mask, header.pe_mask = header.pe_mask, 0  # no PE touches a Local tile until the header passes
    product = _product(form, header)
    header.gprs = [QUANT_GPR] * (product.mode.parameter == "scalar")
    header.gprs += [SLOPE_GPR] * (product.fixed_point.relu_mode == fixed_point.SCALAR_RELU)
    schema.complete(header, schema.UNIT_BINDINGS, product.destination_roles, product.local_roles)
    schema.attributes(header)
    shared = cooperative.shared_sources(header, product)
    if not product.rows:
        return []
    header.pe_mask = pe_bit(header.pe) if shared else mask
    header.inputs = _local_sources(header, product) + shared
    product = evolve(product, sources=header.inputs)
    _scalar_parameters(header, product)
    layout = operands.local_sources(header, product, header.sizes[0])
    if accumulator := product.get(ACCUMULATOR):
        _not_aliased(header, accumulator, header.bundle.hands[:1])
    if c_scale := product.get(C_SCALE):
        _not_aliased(header, c_scale, header.bundle.hands)
    controls = header.controls
    header.controls = BundleControls(
        rounding=controls.rounding, saturating=controls.saturating, product=product
    )
    return _destinations(product, layout, header.sizes)


def _product(form: Form, header: Header) -> Product:
    fields = header.bundle.only(FixedPointAttributes) or FPATR_MISSING.fail(
        "B.FPATR", "one", "none"
    )
    left, right = sides(form, header.data_type, header.effective_type)
    operands.types(form, ("BSTART", left.data_type), ("B.DATR data_type", right.data_type))
    for index, value in enumerate(header.dimensions):
        schema.DIMENSION.require(value != 0, f"LB{index} ({'MNK'[index]})", range(1, 65536), 0)
    m, n, k = (value or 1 for value in header.dimensions)
    operands.ONE_ROW.require(m == 1 or not form.vector, "LB0 (M)", 1, m)
    product = cooperative.distributed(header, Product(form, left, right, range(m), n, k, fields))
    if fields.c_scale_en and product.rows:
        operands.c_scale_allowed(product)
    return product


def _local_sources(header: Header, product: Product) -> tuple[Operand, ...]:
    bound = zip(header.sources, product.local_roles, strict=True)
    sources = [source.in_role(role) for source, role in bound]
    return tuple(views.row_major(header, each) if each.role == BIAS else each for each in sources)


def _scalar_parameters(header: Header, product: Product) -> None:
    """BundleOperationGPRBindingValuesLegal. Without a B.IOR they are zero, and go unchecked."""
    mode, binding = product.mode, header.scalar_binding

    def require(name: str, rule: Rule, legal: Callable[[Bits], Mask], expected: str) -> None:
        if binding and name in header.gprs:
            slot = header.gprs.index(name)
            operand = f"B.IOR source {slot} ({GPR_NAMES[binding.sources[slot]]})"

            def check(run: Run) -> None:
                if not legal(np.array(run.scalars[name], np.uint64)):
                    rule.fail(operand, expected, hex(run.scalars[name]))

            header.defer(check)

    require(QUANT_GPR, fixed_point.QUANT_WORD, mode.legal_words, mode.word_format)
    require(SLOPE_GPR, fixed_point.RELU_WORD, fixed_point.legal_slopes, fixed_point.SLOPE_FORMAT)


def _not_aliased(header: Header, source: Operand, hands: tuple[Hand, ...]) -> None:
    """A relative name is exempt: which register it stands for is no choice of the program's."""
    name = header.bundle.sources[source.slot]
    if isinstance(name, Relative):
        return
    number = name if isinstance(name, int) else name.value

    def check(run: Run) -> None:
        if (
            isinstance(name, int)
            or run.state.tiles[run.pe].options.tile_names is TileNames.absolute
        ):
            HAND_ALIAS.fail(
                source, "another register or hand", f"a destination in hand {Hand(number)}"
            )

    if any(hand.value == number for hand in hands):
        header.defer(check)


def _destinations(product: Product, layout: Layout, sizes: list[int]) -> list[Descriptor]:
    """ResolveBundleTMATMULCubeDestinationGroup."""
    tiles = []
    for ordinal, (role, size) in enumerate(zip(product.destination_roles, sizes, strict=True)):
        with _blaming(f"destination{ordinal} ({role})" if ordinal else "destination0"):
            if not ordinal:
                tile = cube_tile(product.output_type, layout, size, Shape(product.m, product.n))
            else:
                columns = _group_count(product) if role == GROUP_MAX_OUT else 1
                valid = Shape(product.m, columns)
                tile = ordinary_tile(
                    product.accumulator_type, Layout.RowMajor, size, valid, columns
                )
        tiles.append(tile)
    return tiles


def _group_count(product: Product) -> int:
    width = fixed_point.GROUP_COLUMNS[product.fixed_point.group_n_code]
    count = -(-product.n // width)
    found = f"{count} groups of {width} in N = {product.n}"
    GROUP_COUNT.require(count.bit_count() == 1, "columns", "a power of two", found)
    return count


@contextmanager
def _blaming(destination: str) -> Iterator[None]:
    """With three destinations, a fault must say which of them is meant."""
    try:
        yield
    except Trap as trap:
        raise Trap(evolve(trap.fault, operand=f"{destination} {trap.fault.operand}")) from None
