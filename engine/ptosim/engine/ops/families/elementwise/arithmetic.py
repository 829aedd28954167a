"""Arithmetic on one, two or three tiles, or on a tile and a scalar, and TEXPANDS."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run, Scope
from ptosim.engine.bundle.destination import open_schema, shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.bundle.operation import Prepare, Schema
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.families.elementwise import functions, operands
from ptosim.engine.ops.families.elementwise.functions import FLOATS, INTEGERS, Binary, Function
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Rule

CUBE_DIVISOR = Rule(
    "elementwise.cube-divisor",
    "An integer divisor is not a CUBE tile, whatever it holds.",
    "TilePayloadNonzero",
)
SCALAR_DIVISOR = Rule(
    "scalar.zero-divisor",
    "An integer divisor is not zero in the low bits that the tile's type takes from the GPR.",
    "TileOperandsLegal_ExecuteTileScalar",
)

elementwise = partial(
    operands.padding_operation,
    engine="VEC",
    layouts=(Layout.RowMajor, Layout.CUBE_M16, Layout.CUBE_M32),
)


def _closed(*grouping: str, zero_scalars: bool = False) -> Schema:
    """A schema that looks at no source, so a bad one is found only after allocation."""

    def bundle(header: Header) -> list[Descriptor]:
        operands.closed_schema(header, *grouping, zero_scalars=zero_scalars)
        schema.data_type(header)
        return [shaped(header, *schema.dimensions(header))]

    return bundle


def _require_alike(call: Call) -> None:
    """TileElementwiseShapeAndTypeMatch throughout, on defined sources that the operation takes."""
    first, *others = tiles = call.sources + call.destinations
    rules.allocated(*tiles)
    rules.layout(first, *call.operation.layouts)
    rules.data_type(first, *call.operation.types)
    rules.alike(first, *others)
    if not first.layout.is_cube:
        rules.legal(*tiles)
    rules.defined(call, *call.sources)


def _on_tiles(call: Call, function: Function, *, flags: bool = True) -> Kernel:
    (destination,) = call.destinations
    readers = map(payload.elements, call.sources)
    kernel = operands.applying(call, function, destination.data_type, *readers, flags=flags)
    return payload.storing(destination, kernel)


def _require_divisor(call: Call, _: Operand, divisor: Operand) -> None:
    if divisor.data_type.is_integer:
        CUBE_DIVISOR.require(not divisor.layout.is_cube, divisor, Layout.RowMajor, divisor.layout)
    operands.require_divisor(call, divisor)


def _require_scalar_divisor(scope: Scope, data_type: DataType) -> None:
    def check(run: Run) -> None:
        if not (word := run.scalars["scalar0"]) & data_type.ones:
            SCALAR_DIVISOR.fail("scalar0", f"a nonzero {data_type}", hex(word))

    if data_type.is_integer:
        scope.defer(check, once=SCALAR_DIVISOR)


def _with_tile(binary: Binary, selector: int, require: Callable[..., None] | None) -> None:
    @elementwise(
        f"T{binary.name}",
        selector,
        sources="left right",
        types=binary.types,
        bundle=open_schema if binary.types is INTEGERS else _closed("ssd", zero_scalars=True),
        engine="SFU" if binary.divides else "VEC",
        summary=binary.sentence.format("its match in a second tile"),
    )
    def prepare(call: Call, _: Operand, left: Operand, right: Operand) -> Kernel:
        _require_alike(call)
        if require:
            require(call, left, right)
        return _on_tiles(call, binary.function, flags=False)  # ExecuteTileBinary drops them


def _with_scalar(binary: Binary, selector: int) -> None:
    require = _require_scalar_divisor if binary.divides else None

    def bundle(header: Header) -> list[Descriptor]:
        operands.closed_schema(header, "sd")
        data_type = schema.data_type(header)
        operands.require_described(header, *header.sources)
        operands.require_scalar_encoding(header, data_type)
        if require:
            require(header, data_type)
        return [shaped(header, *schema.dimensions(header))]

    @elementwise(
        f"T{binary.name}S",
        selector,
        sources="source",
        inputs={"scalar0": "scalar"},
        types=binary.types,
        bundle=bundle,
        engine="SFU" if binary.divides else "VEC",
        summary=binary.sentence.format("a scalar"),
    )
    def prepare(call: Call, _: Operand, source: Operand) -> Kernel:
        data_type = source.data_type
        _require_alike(call)
        rules.numeric(source)
        rules.encodings(call, source)
        operands.require_scalar_encoding(call, data_type)
        if require:
            require(call, data_type)
        readers = payload.elements(source), operands.scalar(data_type)
        return operands.applying(call, binary.function, data_type, *readers)


def _binary(binary: Binary, selector: int, require: Callable[..., None] | None = None) -> None:
    """Define both forms. `require` is what the form with two tiles asks of their elements."""
    _with_tile(binary, selector, require)
    _with_scalar(binary, selector + 0x020)


_binary(functions.ADD, 0x000)
_binary(functions.SUB, 0x001)
_binary(functions.MUL, 0x002)
_binary(functions.DIV, 0x003, _require_divisor)
_binary(functions.REM, 0x004, _require_divisor)
_binary(functions.AND, 0x006)
_binary(functions.OR, 0x007)
_binary(functions.XOR, 0x008)
_binary(functions.SHL, 0x009)
_binary(functions.SHR, 0x00A)
_binary(functions.MAX, 0x00B, rules.encodings)
_binary(functions.MIN, 0x00C, rules.encodings)


def _unary(function: Function) -> Prepare:
    def prepare(call: Call, _: Operand, source: Operand) -> Kernel:
        _require_alike(call)
        rules.encodings(call, source)
        return _on_tiles(call, function)

    return prepare


_vec = partial(elementwise, sources="source", bundle=_closed("sd", zero_scalars=True))
_sfu = partial(elementwise, sources="source", bundle=open_schema, types=FLOATS, engine="SFU")

_vec("TABS", 0x00F, summary="Give each element's magnitude.")(_unary(functions.absolute))
_vec("TNOT", 0x010, summary="Invert every bit.", types=INTEGERS)(
    _unary(functions.bitwise(np.invert))
)
_vec("TNEG", 0x011, summary="Negate each element.")(_unary(functions.negate))
_sfu("TEXP", 0x012, summary="Raise e to the power of each element.")(_unary(numerics.exp))
_sfu("TLOG", 0x013, summary="Give each element's natural logarithm.")(_unary(numerics.log))
_sfu("TRECIP", 0x014, summary="Divide one by each element.")(_unary(numerics.reciprocal))
_sfu("TSQRT", 0x015, summary="Give each element's square root.")(_unary(numerics.sqrt))
_sfu("TRSQRT", 0x016, summary="Divide one by each element's square root.")(_unary(numerics.rsqrt))
_vec("TRELU", 0x017, summary="Replace each negative element by zero.")(_unary(numerics.rectify))


@elementwise("TFMA", 0x01C, sources="left right addend", bundle=_closed("ss", "sd"))
def tfma(call: Call, _: Operand, *sources: Operand) -> Kernel:
    """Multiply two tiles element by element and add a third, with one rounding."""
    _require_alike(call)
    rules.encodings(call, *sources)
    return _on_tiles(call, numerics.fused_multiply_add)


@elementwise(
    "TEXPANDS",
    0x03B,
    sources="",
    inputs={"scalar0": "scalar"},
    layouts=(Layout.RowMajor,),
    bundle=_closed("d"),
)
def texpands(call: Call, destination: Operand) -> Kernel:
    """Fill a tile with the low bits of a scalar."""
    rules.allocated(destination)
    rules.supported(call, destination)
    data_type, shape, pad = destination.data_type, destination.valid_shape, call.controls.pad

    def kernel(run: Run) -> None:
        bits = run.scalars["scalar0"] & data_type.ones
        run.write(destination, np.full(shape, bits, data_type.carrier), pad)

    return kernel
