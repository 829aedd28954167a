"""The checks and the kernel that elementwise operations share with reductions and expansions."""

from functools import partial

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run, Scope
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.controls import Axis
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.families.elementwise.functions import NUMBERS, Function
from ptosim.engine.ops.payload import Reader
from ptosim.engine.ops.registry import operation
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule

SCALAR_ENCODING = Rule(
    "scalar.encoding",
    "A scalar is a valid encoding: the bits that the tile's format leaves unused are zero.",
    "TileNumericEncodingValid",
)
LINE_COLUMNS = Rule(
    "operand.line-columns",
    "A tile of one value for each row has one physical column. One of a value for each column "
    "has as many as the full tile.",
    "TileOperandsLegal_*",
)

padding_operation = partial(operation, attributes="pad_value", types=NUMBERS)


def closed_schema(header: Header, *grouping: str, zero_scalars: bool = False) -> None:
    """The bindings and dimensions. Some schemas let a B.IOR of zeros pass, though unread."""
    schema.standard(header)
    schema.grouping(header, *grouping)
    if not (header.gprs or zero_scalars):
        schema.scalar_binding(header, present=False)
    schema.dimensions(header)


def require_plain(*tiles: Operand) -> None:
    """Numeric RowMajor tiles, whose descriptors are legal once they are allocated."""
    rules.allocated(*tiles)
    rules.numeric(*tiles)
    rules.row_major(*tiles)


def require_readable(scope: Scope, *sources: Operand) -> None:
    require_plain(*sources)
    rules.defined(scope, *sources)


def require_described(header: Header, *sources: Operand) -> None:
    """SelectedBundleTileScalarSourceLegal: the sources are as the header describes them."""
    require_readable(header, *sources)
    schema.source_type(header, *sources)
    for source in sources:
        schema.source_shape(header, source)
    rules.encodings(header, *sources)


def line_shape(axis: Axis, valid: Shape, columns: int) -> tuple[Shape, int]:
    """The valid shape and physical columns of one value for each row, or column, of a tile."""
    return (Shape(valid.rows, 1), 1) if axis is Axis.Row else (Shape(1, valid.columns), columns)


def require_line(line: Operand, axis: Axis, valid: Shape, columns: int) -> None:
    valid, columns = line_shape(axis, valid, columns)
    rules.valid_shape(line, *valid)
    if line.known:
        LINE_COLUMNS.require(
            line.columns == columns, line, f"a physical width of {columns}", line.columns
        )


def require_scalar_encoding(scope: Scope, data_type: DataType) -> None:
    unused = numerics.FORMATS[data_type].must_be_zero

    def check(run: Run) -> None:
        if (word := run.scalars["scalar0"]) & unused:
            SCALAR_ENCODING.fail("scalar0", f"{data_type} bits, with {unused:#x} clear", hex(word))

    if unused:
        scope.defer(check, once=SCALAR_ENCODING)


def require_divisor(scope: Scope, divisor: Operand) -> None:
    """No integer is divided by zero."""
    if divisor.known and divisor.data_type.is_integer:
        read = payload.elements(divisor)
        scope.defer(
            lambda run: rules.nonzero(divisor, read(run)), once=(rules.NONZERO, divisor.slot)
        )


def scalar(data_type: DataType) -> Reader:
    """TileRawElementValue: the GPR's low bits, as a 1×1 tile."""
    ones, carrier = data_type.ones, data_type.carrier
    return lambda run: np.array(run.scalars["scalar0"] & ones, carrier, ndmin=2)


def applying(
    call: Call, function: Function, data_type: DataType, *readers: Reader, flags: bool = True
) -> Kernel:
    """The kernel that writes `function` of what the readers give to the only destination."""
    (destination,), pad = call.destinations, call.controls.pad
    if not all(destination.valid_shape):
        nothing = np.zeros(destination.valid_shape, destination.data_type.carrier)
        return lambda run: run.write(destination, nothing, pad)

    def kernel(run: Run) -> None:
        result, run.flags = function(data_type, *[read(run) for read in readers], flags=flags)
        run.write(destination, result, pad)

    return kernel
