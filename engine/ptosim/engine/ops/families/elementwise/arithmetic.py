"""Arithmetic on one, two or three tiles, or on a tile and a scalar, and TEXPANDS."""

from functools import partial
from typing import Any

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks, Unmet, check, refused, when
from ptosim.engine.bundle.header import PAD, SCALAR0, bundled
from ptosim.engine.bundle.operation import Effect, Operation
from ptosim.engine.bundle.roles import DESTINATION, LEFT, RIGHT, SOURCE, SOURCE_TYPE, Role, role
from ptosim.engine.bundle.run import Kernel, Operand
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.families.elementwise import functions, operands
from ptosim.engine.ops.families.elementwise.functions import FLOATS, INTEGERS, Binary, Function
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

ADDEND = role("addend")

elementwise = partial(
    operands.padding_operation,
    engine="VEC",
    layouts=(Layout.RowMajor, Layout.CUBE_M16, Layout.CUBE_M32),
)


def _closed(*grouping: str, scalars: bool = False) -> Checks:
    """A schema that looks at no source, so a bad one is found only after allocation."""
    return [operands.closed(*grouping, scalars=scalars), schema.SUPPORTED_TYPE]


def _alike(first: Role, *others: Role) -> Checks:
    """TileElementwiseShapeAndTypeMatch, of these sources and the destination."""
    tiles = first, *others, DESTINATION
    return [
        rules.allocated(*tiles),
        rules.layout(first),
        rules.typed_as(first, DESTINATION.data_type),
        rules.alike(*tiles),
        when(~first.is_cube, rules.legal(*tiles)),
        rules.defined(first, *others),
    ]


def _on_tiles(function: Function, *, flags: bool = True) -> Effect:
    def effect(call: Call, destination: Operand, *sources: Operand) -> Kernel:
        readers, data_type = map(payload.elements, sources), destination.data_type
        kernel = operands.applying(call, destination, function, data_type, *readers, flags=flags)
        return payload.storing(destination, kernel)

    return effect


_DIVISOR = [
    when(
        RIGHT.data_type.map(operands.is_integer) & RIGHT.is_cube,
        refused(CUBE_DIVISOR, RIGHT.layout, Layout.RowMajor),
    ),
    operands.nonzero_divisor(RIGHT),
]


@check(SCALAR_DIVISOR, SCALAR0, SOURCE_TYPE, conditions=(SOURCE_TYPE.map(operands.is_integer),))
def _scalar_divisor(word: int, data_type: DataType) -> None:
    if not word & data_type.ones:
        raise Unmet(f"a nonzero {data_type}", hex(word))


def _with_tile(binary: Binary, selector: int, elements: Checks) -> Operation:
    bitwise = binary.types is INTEGERS  # these have no closed schema
    return elementwise(
        f"T{binary.name}",
        selector,
        takes=(LEFT, RIGHT),
        gives=[results.inherited(LEFT) if bitwise else results.ordinary()],
        types=binary.types,
        engine="SFU" if binary.divides else "VEC",
        summary=binary.sentence.format("its match in a second tile"),
        header=schema.STANDARD if bitwise else _closed("ssd", scalars=True),
        operands=[_alike(LEFT, RIGHT), elements],
    )(_on_tiles(binary.function, flags=False))  # ExecuteTileBinary drops them


def _with_scalar(binary: Binary, selector: int) -> Operation:
    @elementwise(
        f"T{binary.name}S",
        selector,
        takes=[SOURCE],
        inputs={"scalar0": "scalar"},
        types=binary.types,
        engine="SFU" if binary.divides else "VEC",
        summary=binary.sentence.format("a scalar"),
        header=_closed("sd", scalars=True),
        sources=lambda: [
            rules.allocated(SOURCE),
            rules.numeric(SOURCE),
            bundled(rules.in_layout(SOURCE, operands.HOME), rules.defined(SOURCE)),
            schema.described(SOURCE),
            rules.encodings(SOURCE),
            operands.scalar_encoding,
            when(binary.divides, _scalar_divisor),
        ],
        operands=_alike(SOURCE),
    )
    def entry(call: Call, destination: Operand, source: Operand) -> Kernel:
        readers = payload.elements(source), operands.scalar(source.data_type)
        return operands.applying(call, destination, binary.function, source.data_type, *readers)

    return entry


def _binary(binary: Binary, selector: int, elements: Checks = ()) -> list[Operation]:
    """Both forms. `elements` is what the form with two tiles asks of theirs."""
    return [_with_tile(binary, selector, elements), _with_scalar(binary, selector + 0x020)]


_unary = partial(elementwise, takes=[SOURCE], operands=[_alike(SOURCE), rules.encodings(SOURCE)])


def _vec(name: str, selector: int, function: Function, summary: str, **more: Any) -> Operation:
    entry = _unary(name, selector, summary=summary, header=_closed("sd", scalars=True), **more)
    return entry(_on_tiles(function))


def _sfu(name: str, selector: int, function: Function, summary: str) -> Operation:
    return _unary(
        name,
        selector,
        gives=[results.inherited(SOURCE)],
        types=FLOATS,
        engine="SFU",
        summary=summary,
        header=schema.STANDARD,
    )(_on_tiles(function))


tfma = elementwise(
    "TFMA",
    0x01C,
    takes=(LEFT, RIGHT, ADDEND),
    summary="Multiply two tiles element by element and add a third, with one rounding.",
    header=_closed("ss", "sd"),
    operands=[_alike(LEFT, RIGHT, ADDEND), rules.encodings(LEFT, RIGHT, ADDEND)],
)(_on_tiles(numerics.fused_multiply_add))


@elementwise(
    "TEXPANDS",
    0x03B,
    takes=(),
    inputs={"scalar0": "scalar"},
    layouts=[Layout.RowMajor],
    header=_closed("d", scalars=True),
    operands=[rules.allocated(DESTINATION), rules.supported(DESTINATION)],
)
def texpands(call: Call, destination: Operand) -> Kernel:
    """Fill a tile with the low bits of a scalar."""
    read, shape, pad = operands.scalar(destination.data_type), destination.valid_shape, call[PAD]
    return lineage.having(
        lambda run: run.write(destination, np.broadcast_to(read(run), shape).copy(), pad),
        lineage.by_element(destination.data_type),
    )


OPERATIONS = [
    *_binary(functions.ADD, 0x000),
    *_binary(functions.SUB, 0x001),
    *_binary(functions.MUL, 0x002),
    *_binary(functions.DIV, 0x003, _DIVISOR),
    *_binary(functions.REM, 0x004, _DIVISOR),
    *_binary(functions.AND, 0x006),
    *_binary(functions.OR, 0x007),
    *_binary(functions.XOR, 0x008),
    *_binary(functions.SHL, 0x009),
    *_binary(functions.SHR, 0x00A),
    *_binary(functions.MAX, 0x00B, rules.encodings(LEFT, RIGHT)),
    *_binary(functions.MIN, 0x00C, rules.encodings(LEFT, RIGHT)),
    _vec("TABS", 0x00F, functions.absolute, "Give each element's magnitude."),
    _vec("TNOT", 0x010, functions.bitwise(np.invert), "Invert every bit.", types=INTEGERS),
    _vec("TNEG", 0x011, functions.negate, "Negate each element."),
    _sfu("TEXP", 0x012, numerics.exp, "Raise e to the power of each element."),
    _sfu("TLOG", 0x013, numerics.log, "Give each element's natural logarithm."),
    _sfu("TRECIP", 0x014, numerics.reciprocal, "Divide one by each element."),
    _sfu("TSQRT", 0x015, numerics.sqrt, "Give each element's square root."),
    _sfu("TRSQRT", 0x016, numerics.rsqrt, "Divide one by each element's square root."),
    _vec("TRELU", 0x017, numerics.rectify, "Replace each negative element by zero."),
    tfma,
    texpands,
]
