"""TCVT, TQUANT and TDEQUANT: elements from one type to another."""

from collections.abc import Callable
from typing import Any

from ptosim.engine import numerics
from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import (
    Checks,
    Unmet,
    check,
    equal,
    equal_shapes,
    expect,
    one_of,
    tested,
    when,
)
from ptosim.engine.bundle.facts import Fact, choose, fact
from ptosim.engine.bundle.header import BUNDLED, LB2, PAD, SCALAR0, SCALAR1, direct
from ptosim.engine.bundle.operation import Bindings, Effect, Operation
from ptosim.engine.bundle.roles import DESTINATION, SOURCE, SOURCE_TYPE
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import FIRST_TYPES, DataType, data_types
from ptosim.engine.isa.layouts import DataLayout, Layout, Location
from ptosim.engine.isa.registers import signed
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.descriptor import TileForms
from ptosim.engine.state.fault import Rule

TYPE_PAIR = Rule(
    "tcvt.type-pair",
    "Only FP16, BF16 and FP32 convert to E8M0, and a CUBE tile to no 64-bit type.",
    "HardwareTCVTTypePairSupported",
)
CANONICALIZE = Rule(
    "tcvt.canonicalize",
    "Canonicalize is set just when the source is an ordinary tile of location Matrix.",
    "TileOperandsLegal_TCVT",
)
CONVERSION = Rule(
    "tcvt.data-layout",
    "B.DATR converts from the source's layout, and is NORM for a source of location Matrix.",
    "TileOperandsLegal_TCVT",
)
MULTIPLIER = Rule(
    "quantization.multiplier",
    "The multiplier is the bits of a positive, finite FP32 number.",
    "TileQuantizationScaleLegal",
)
ZERO_POINT = Rule(
    "quantization.zero-point",
    "The zero point is a value of the integer type, extended to 64 bits.",
    "TileQuantizationZeroPointLegal",
)

BYTES = data_types("S8 U8")
FP32_ONE, FP32_INFINITY = 0x3F80_0000, 0x7F80_0000

IN_MATRIX = SOURCE.location.equals(Location.Matrix).called("source")
"""A revision whose tiles have no location makes this mean a CUBE tile."""


@check(TYPE_PAIR, SOURCE.data_type, DESTINATION.data_type, SOURCE.layout, header.TILE_FORMS)
def _convertible(source: DataType, to: DataType, layout: Layout, forms: TileForms) -> None:
    scale_from_other = to is DataType.E8M0 and source not in data_types("FP16 BF16 FP32")
    held = not layout.is_cube or forms.hold(layout, to)
    expect(held and not scale_from_other, None, f"{source} to {to}")


@check(CONVERSION, SOURCE.layout, header.CONVERSION, conditions=(~SOURCE.is_cube,))
def _converted_from(layout: Layout, conversion: DataLayout) -> None:
    expect(layout is conversion.source, f"{conversion.source}, for {conversion}", layout)


_CANONICALIZE = choose(BUNDLED, header.ATTRIBUTES["canonicalize"], False)


@operation(
    "TCVT",
    0x01B,
    engine="VEC",
    takes=[SOURCE],
    gives=[
        results.either(
            SOURCE.is_cube,
            results.cube(header.EFFECTIVE_TYPE, SOURCE.layout, header.VALID),
            results.ordinary(),
        )
    ],
    inputs={"numeric_control": "rounding_and_saturation"},
    attributes="pad_value saturating canonicalize data_type rounding_mode data_layout",
    types=FIRST_TYPES,
    layouts=(*ORDINARY_LAYOUTS, Layout.CUBE_M16, Layout.CUBE_M32),
    header=[
        schema.STANDARD,
        schema.grouping("sd"),
        schema.scalar_binding(present=False),
        schema.DIMENSIONED,
    ],
    sources=[
        rules.allocated(DESTINATION, SOURCE),
        when(~SOURCE.is_cube, rules.legal(SOURCE)),
        rules.layout(SOURCE),
        rules.defined(SOURCE),
        rules.encodings(SOURCE),
        _convertible,
        equal(
            CANONICALIZE, _CANONICALIZE.called("B.DATR canonicalize"), IN_MATRIX & ~SOURCE.is_cube
        ),
        when(IN_MATRIX, equal(CONVERSION, header.CONVERSION, DataLayout.NORM)),
        _converted_from,
        schema.source_type(SOURCE),
        when(SOURCE.is_cube, schema.left_out(LB2), schema.source_valid_shape(SOURCE)),
    ],
    operands=[
        rules.same_valid_shape(SOURCE, DESTINATION),
        when(SOURCE.is_cube, rules.same_layout(SOURCE, DESTINATION)),
        when(
            ~SOURCE.is_cube,
            rules.legal(DESTINATION),
            direct(rules.row_major(DESTINATION)),
            equal_shapes(rules.SAME_PHYSICAL_SHAPE, DESTINATION.shape, SOURCE.shape)._replace(
                implies=(rules.as_many_elements(SOURCE, DESTINATION),)
            ),
        ),
    ],
)
def tcvt(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Convert each element to the destination's type, and the tile to B.DATR's layout."""
    return converting(call, destination, source, call.operation.numeric(numerics.convert))


def converting(
    call: Call, destination: Operand, source: Operand, convert: Callable[..., numerics.Flagged]
) -> Kernel:
    if not source.layout.is_cube:
        destination = destination.at(Location.Any)
    types, read = (source.data_type, destination.data_type), payload.elements(source)
    truncates = source.data_type.is_floating and destination.data_type.is_integer
    rounding = call[header.ROUNDING] or (Rounding.RTZ if truncates else Rounding.RNE)
    saturating, pad = call[header.SATURATING], call[PAD]

    def kernel(run: Run) -> None:
        bits, run.flags = convert(*types, read(run), rounding, saturating)
        run.write(destination, bits, pad)

    return payload.storing(destination, lineage.having(kernel, lineage.by_element()))


@check(MULTIPLIER, SCALAR0)
def _multiplier(word: int) -> None:
    if not 0 < (bits := word & 0xFFFF_FFFF) < FP32_INFINITY:
        raise Unmet("0x1..0x7f7fffff", hex(bits), "scalar0 (multiplier)")


def _zero_point(word: int, quantised: DataType) -> None:
    points, point = quantised.integers, signed(word)
    expect(point in points, points, point, "scalar1 (zero_point)")


def _affine(run: Run) -> tuple[int, int]:
    return run.scalars["scalar0"] & 0xFFFF_FFFF, signed(run.scalars["scalar1"])


def _affine_operation(
    name: str,
    selector: int,
    quantised: Fact[DataType],
    result_types: tuple[DataType, ...],
    operands: Checks = (),
    **more: Any,
) -> Callable[[Effect], Operation]:
    """`quantised` is the type of the integers."""
    named = header.ATTRIBUTES["data_type"].called("B.DATR")
    return operation(
        name,
        selector,
        takes=[SOURCE],
        gives=[results.ordinary(DESTINATION, SOURCE.valid_shape, SOURCE.columns)],
        inputs={"scalar0": "multiplier", "scalar1": "zero_point", "numeric_control": "rounding"},
        bindings=Bindings(defaults={"scalar0": fact(FP32_ONE)}),
        header=[
            schema.STANDARD,
            schema.grouping("sd"),
            schema.SUPPORTED_TYPE,
            one_of(schema.DATA_TYPE, named, result_types),
            schema.DIMENSIONED,
        ],
        sources=[
            rules.allocated(DESTINATION),
            rules.readable(SOURCE),
            rules.row_major(SOURCE),
            schema.described(SOURCE),
            rules.data_type(SOURCE),
            rules.data_type(DESTINATION, *result_types),
            _multiplier,
            tested(ZERO_POINT, _zero_point, SCALAR1, quantised),
        ],
        operands=[
            rules.legal(DESTINATION),
            rules.numeric(SOURCE, DESTINATION),
            rules.row_major(DESTINATION),
            rules.same_valid_shape(SOURCE, DESTINATION),
            rules.not_empty(SOURCE),
            operands,
        ],
        **more,
    )


@_affine_operation(
    "TQUANT",
    0x06A,
    DESTINATION.data_type,
    BYTES,
    types=[DataType.FP32],
    attributes="saturating data_type rounding_mode",
)
def tquant(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Round `source × multiplier + zero_point` once, to S8 or U8, wrapping or saturating."""
    destination = destination.at(Location.Any)
    control = call[header.ROUNDING], call[header.SATURATING]
    quantise = call.operation.numeric(numerics.quantise)

    def kernel(run: Run) -> None:
        operands = destination.data_type, run[source].valid, *_affine(run)
        bits, run.flags = quantise(*operands, *control)
        run.write(destination, bits)

    return lineage.having(kernel, lineage.by_element(DataType.FP32))


@_affine_operation(
    "TDEQUANT",
    0x06B,
    SOURCE_TYPE,
    (DataType.FP32,),
    types=BYTES,
    attributes="data_type rounding_mode",
    operands=direct(equal(schema.ATTRIBUTE, header.SATURATING, False)),
)
def tdequant(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Round `(source − zero_point) × multiplier` once, from S8 or U8 to FP32."""
    destination, rounding = destination.at(Location.Any), call[header.ROUNDING]
    dequantise = call.operation.numeric(numerics.dequantise)

    def kernel(run: Run) -> None:
        operands = source.data_type, run[source].valid, *_affine(run)
        bits, run.flags = dequantise(*operands, rounding)
        run.write(destination, bits)

    return lineage.having(kernel, lineage.by_element(DataType.FP32))


OPERATIONS = [tcvt, tquant, tdequant]
