"""TCVT, TQUANT and TDEQUANT: elements from one type to another."""

from functools import partial

from ptosim.engine import numerics
from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Controls, Kernel, Operand, Run, Scope
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.controls import Rounding
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.isa.layouts import DataLayout, Layout, Location
from ptosim.engine.isa.registers import signed
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.registry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.descriptor import Descriptor, cube_tile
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


def _require_convertible(scope: Scope, controls: Controls, source: Operand, to: DataType) -> None:
    cube, conversion = source.layout.is_cube, controls.data_layout
    (rules.allocated if cube else rules.legal)(source)
    rules.layout(source, *scope.operation.layouts)
    rules.defined(scope, source)
    rules.encodings(scope, source)
    scale_from_other = to is DataType.E8M0 and source.data_type not in data_types("FP16 BF16 FP32")
    pair = f"{source.data_type} to {to}"
    TYPE_PAIR.require(not (scale_from_other or (cube and to.bits == 64)), source, None, pair)
    matrix = source.location is Location.Matrix
    expected = matrix and not cube
    CANONICALIZE.require(
        controls.canonicalize == expected, "B.DATR canonicalize", expected, not expected
    )
    if matrix:
        CONVERSION.require(conversion is DataLayout.NORM, "B.DATR data_layout", "NORM", conversion)
    if not cube:
        starts = f"{conversion.source}, for {conversion}"
        CONVERSION.require(source.layout is conversion.source, source, starts, source.layout)


def _convert_bundle(header: Header) -> list[Descriptor]:
    schema.standard(header)
    schema.grouping(header, "sd")
    schema.scalar_binding(header, present=False)
    valid, columns = schema.dimensions(header)
    (source,) = header.sources
    _require_convertible(header, header.controls, source, header.effective_type)
    schema.source_type(header, source)
    if not source.layout.is_cube:
        return [shaped(header, valid, columns)]
    schema.no_dimensions(header, 2)
    schema.SOURCE_SHAPE.require(source.valid_shape == valid, source, valid, source.valid_shape)
    return [cube_tile(header.effective_type, source.layout, header.sizes[0], valid)]


@operation(
    "TCVT",
    0x01B,
    engine="VEC",
    sources="source",
    inputs={"numeric_control": "rounding_and_saturation"},
    attributes="pad_value saturating canonicalize data_type rounding_mode data_layout",
    types=tuple(DataType),
    layouts=(*ORDINARY_LAYOUTS, Layout.CUBE_M16, Layout.CUBE_M32),
    bundle=_convert_bundle,
)
def tcvt(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Convert each element to the destination's type, and the tile to B.DATR's layout."""
    controls, types = call.controls, (source.data_type, destination.data_type)
    rules.allocated(destination)
    _require_convertible(call, controls, source, destination.data_type)
    rules.same_valid_shape(source, destination)
    if source.layout.is_cube:
        rules.same_layout(source, destination)
    else:
        rules.legal(destination)
        rules.layout(destination, controls.data_layout.destination)
        same = destination.shape == source.shape
        rules.SAME_PHYSICAL_SHAPE.require(same, destination, source.shape, destination.shape)
        destination = destination.at(Location.Any)
    truncates = source.data_type.is_floating and destination.data_type.is_integer
    rounding = controls.rounding or (Rounding.RTZ if truncates else Rounding.RNE)
    read = payload.elements(source)

    def kernel(run: Run) -> None:
        bits, run.flags = numerics.convert(*types, read(run), rounding, controls.saturating)
        run.write(destination, bits, controls.pad)

    return payload.storing(destination, kernel)


def _require_affine(scope: Scope, quantised: DataType) -> None:
    points = quantised.integers

    def check(run: Run) -> None:
        bits, point = _affine(run)
        MULTIPLIER.require(
            0 < bits < FP32_INFINITY, "scalar0 (multiplier)", "0x1..0x7f7fffff", hex(bits)
        )
        ZERO_POINT.require(point in points, "scalar1 (zero_point)", points, point)

    scope.defer(check, once=MULTIPLIER)


def _affine(run: Run) -> tuple[int, int]:
    return run.scalars["scalar0"] & 0xFFFF_FFFF, signed(run.scalars["scalar1"])


def _affine_bundle(results: tuple[DataType, ...], header: Header) -> list[Descriptor]:
    header.defaults["scalar0"] = FP32_ONE
    schema.standard(header)
    schema.grouping(header, "sd")
    source_type, result_type = schema.data_type(header), header.attributes.data_type
    schema.DATA_TYPE.require(result_type in results, "B.DATR", results, result_type or "none")
    _require_affine(header, source_type if source_type.is_integer else header.effective_type)
    (source,) = header.sources
    rules.readable(header, source)
    rules.row_major(source)
    schema.source_type(header, source)
    schema.source_shape(header, source)
    return [shaped(header, source.valid_shape, source.columns)]


def _require_affine_operands(call: Call, results: tuple[DataType, ...]) -> Operand:
    (destination,), (source,) = call.destinations, call.sources
    rules.legal(destination)
    rules.readable(call, source)
    rules.supported(call, source)
    rules.numeric(destination)
    rules.row_major(destination)
    rules.data_type(destination, *results)
    rules.same_valid_shape(source, destination)
    rules.not_empty(source)
    _require_affine(call, (source if source.data_type.is_integer else destination).data_type)
    return destination.at(Location.Any)


affine_operation = partial(
    operation,
    sources="source",
    inputs={"scalar0": "multiplier", "scalar1": "zero_point", "numeric_control": "rounding"},
)


@affine_operation(
    "TQUANT",
    0x06A,
    attributes="saturating data_type rounding_mode",
    types=[DataType.FP32],
    bundle=partial(_affine_bundle, BYTES),
)
def tquant(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Round `source × multiplier + zero_point` once, to S8 or U8, wrapping or saturating."""
    destination = _require_affine_operands(call, BYTES)
    control = call.controls.rounding, call.controls.saturating

    def kernel(run: Run) -> None:
        operands = destination.data_type, run[source].valid, *_affine(run)
        bits, run.flags = numerics.quantise(*operands, *control)
        run.write(destination, bits)

    return kernel


@affine_operation(
    "TDEQUANT",
    0x06B,
    attributes="data_type rounding_mode",
    types=BYTES,
    bundle=partial(_affine_bundle, (DataType.FP32,)),
)
def tdequant(call: Call, destination: Operand, source: Operand) -> Kernel:
    """Round `(source − zero_point) × multiplier` once, from S8 or U8 to FP32."""
    destination = _require_affine_operands(call, (DataType.FP32,))
    schema.ATTRIBUTE.require(not call.controls.saturating, "saturating", False, True)

    def kernel(run: Run) -> None:
        operands = source.data_type, run[source].valid, *_affine(run)
        bits, run.flags = numerics.dequantise(*operands, call.controls.rounding)
        run.write(destination, bits)

    return kernel
