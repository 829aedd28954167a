"""The checks and the kernel that elementwise operations share with reductions and expansions."""

from functools import partial

import numpy as np

from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks, Unmet, check, equal, tested, when
from ptosim.engine.bundle.facts import Fact, Root, fact
from ptosim.engine.bundle.header import PAD, SCALAR0
from ptosim.engine.bundle.roles import SOURCE_TYPE, Role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.controls import Axis
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import operation
from ptosim.engine.ops.families.elementwise.functions import NUMBERS, Function
from ptosim.engine.ops.payload import Reader
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.raw import as_numeric
from ptosim.engine.state.tile import Tile

SCALAR_ENCODING = Rule(
    "scalar.encoding",
    "A scalar is a valid encoding: the bits that the tile's format leaves unused are zero.",
    "TileNumericEncodingValid",
)
LINE_COLUMNS = Rule(
    "operand.line-columns",
    "A tile of one value for each row has one physical column, so a load of one has LB2 = 1. "
    "One of a value for each column has as many as the full tile.",
    "TileOperandsLegal_*",
)

HOME = Root("layout", None, lambda call: Layout.RowMajor)
"""That of all the operands, where the operation takes no other."""

padding_operation = partial(
    operation, gives=[results.ordinary()], attributes="pad_value", types=NUMBERS
)


def closed(*grouping: str, scalars: bool = False) -> Checks:
    """The bindings and dimensions. Some schemas that read no scalar let a B.IOR of zeros pass."""
    no_scalars = when(not scalars, schema.scalar_binding(present=False))
    return [schema.STANDARD, schema.grouping(*grouping), no_scalars, schema.DIMENSIONED]


def plain(*tiles: Role) -> Checks:
    """Numeric tiles of one layout, whose descriptors are legal once they are allocated."""
    return [
        rules.allocated(*tiles),
        rules.numeric(*tiles),
        [rules.in_layout(x, HOME) for x in tiles],
    ]


def readable(*sources: Role) -> Checks:
    return [plain(*sources), rules.defined(*sources)]


def line_shape(axis: Axis, valid: Fact[Shape], columns: Fact[int]) -> tuple[Fact[Shape], Fact[int]]:
    """The valid shape and physical columns of one value for each row, or column, of a tile."""
    rows, valid_columns = valid.parts
    if axis is Axis.Row:
        return header.shape(rows, 1), fact(1)
    return header.shape(1, valid_columns), columns


def line(role: Role, axis: Axis, of: Role) -> Checks:
    valid, columns = line_shape(axis, of.valid_shape, of.columns)
    width = equal(LINE_COLUMNS, role.columns, columns, "a physical width of {}")
    return [rules.valid_shape(role, *valid.parts), width]


@check(SCALAR_ENCODING, SCALAR0, SOURCE_TYPE, conditions=(SOURCE_TYPE.map(rules.unused_bits),))
def scalar_encoding(word: int, data_type: DataType) -> None:
    if word & (unused := rules.unused_bits(data_type)):
        raise Unmet(f"{data_type} bits, with {unused:#x} clear", hex(word))


def is_integer(data_type: DataType) -> bool:
    return data_type.is_integer


def nonzero_divisor(divisor: Role) -> Checks:
    """No integer is divided by zero."""
    return when(divisor.data_type.map(is_integer), tested(rules.NONZERO, _nonzero, divisor.tile))


def _nonzero(divisor: Tile) -> None:
    rules.require_nonzero(as_numeric(divisor).valid)


def scalar(data_type: DataType) -> Reader:
    """TileRawElementValue: the GPR's low bits, as a 1×1 tile."""
    return lambda run: run.word("scalar0").astype(data_type.carrier)


def applying(
    call: Call,
    destination: Operand,
    function: Function,
    data_type: DataType,
    *readers: Reader,
    flags: bool = True,
) -> Kernel:
    """The kernel that writes `function` of what the readers give, element by element."""
    function, pad = call.operation.numeric(function), call[PAD]
    if not all(destination.valid_shape):
        nothing = np.zeros(destination.valid_shape, destination.data_type.carrier)
        return lambda run: run.write(destination, nothing, pad)

    def kernel(run: Run) -> None:
        result, run.flags = function(data_type, *[read(run) for read in readers], flags=flags)
        run.write(destination, result, pad)

    return lineage.having(kernel, lineage.by_element(data_type))
