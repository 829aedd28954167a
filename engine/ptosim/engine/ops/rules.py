"""Conditions on operands that many operations share."""

from functools import partial

from ptosim.engine import numerics
from ptosim.engine.bundle.call import Operand, Run, Scope, known
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import Layout, StorageKind
from ptosim.engine.state.descriptor import Shape, block_shape
from ptosim.engine.state.fault import Rule

_OPERANDS = "TileOperandsLegal_*"
ALLOCATED = Rule("operand.unallocated", "An operand is an allocated tile.", "TileDescriptorLegal")
NOT_CUBE = Rule(
    "operand.cube",
    "This operand cannot be a CUBE tile. TSTORE takes one only with a conversion, such as M162ND.",
    "TileGenericIndexingPermitted",
)
FRACTALS = Rule(
    "operand.fractal-shape",
    "A ZN or NZ tile's physical shape is whole fractals, each 16 rows of 32 bytes.",
    "TileLayoutShapeLegal",
)
PREDICATE_SIZE = Rule(
    "operand.predicate-size",
    "A predicate operand has a byte of capacity for each physical element.",
    "TileDescriptorConfigured",
)
DEFINED = Rule(
    "operand.undefined", "A source is defined wherever it is read.", "TileSourceContentsDefined"
)
ENCODING = Rule(
    "operand.encoding",
    "A source holds only valid encodings: the bits that its format leaves unused are zero.",
    "TileSourceEncodingsValid",
)
STORAGE = Rule(
    "operand.storage-kind", "An operand is numeric or a predicate, as its role needs.", _OPERANDS
)
DATA_TYPE = Rule("operand.data-type", "An operand has a data type that its role allows.", _OPERANDS)
LAYOUT = Rule("operand.layout", "An operand has a layout that its role allows.", _OPERANDS)
SHAPE = Rule(
    "operand.valid-shape", "An operand has the valid shape that its role needs.", _OPERANDS
)
NOT_EMPTY = Rule("operand.empty", "This operand's valid region is not empty.", _OPERANDS)
SAME_TYPE = Rule(
    "operands.type-mismatch",
    "These operands have one data type. A bundle's header, not its sources, types its destination.",
    "TileShapeAndTypeMatch",
)
SAME_LAYOUT = Rule(
    "operands.layout-mismatch", "These operands have one layout.", "TileLogicalShapeMatch"
)
SAME_VALID_SHAPE = Rule(
    "operands.valid-shape-mismatch",
    "These operands have one valid shape. A bundle's destination, as a rule, is LB1 × LB0.",
    "TileLogicalShapeMatch",
)
SAME_PHYSICAL_SHAPE = Rule(
    "operands.physical-shape-mismatch",
    "These operands have one physical shape, whose rows follow from the size.",
    "TileLogicalShapeMatch",
)
DISTINCT = Rule("operands.aliased", "These operands are different tiles.", _OPERANDS)
NONZERO = Rule(
    "payload.zero",
    "No element of an integer divisor, or of a tile queried as one, is zero.",
    "TilePayloadNonzero",
)


def allocated(*operands: Operand) -> None:
    for operand in known(*operands):
        ALLOCATED.require(operand.allocated, operand, "a tile", "a free register")


def legal(*operands: Operand) -> None:
    """TileDescriptorLegal, which no CUBE tile is."""
    allocated(*operands)
    for operand in known(*operands):
        NOT_CUBE.require(not operand.layout.is_cube, operand, "an ordinary layout", operand.layout)
        size = f"at least {operand.rows * operand.columns} bytes"
        PREDICATE_SIZE.require(operand.configured, operand, size, operand.capacity_bytes)
        block = block_shape(operand.layout, operand.data_type)
        whole = not (operand.rows % block.rows or operand.columns % block.columns)
        FRACTALS.require(whole, operand, f"a multiple of {block}", operand.shape)


def defined(scope: Scope, *sources: Operand) -> None:
    """The whole valid region is defined."""
    for source in known(*sources):
        if not source.contents_defined:
            # The descriptor decides, but only the payload can say where.
            scope.defer(partial(_require_elements_defined, source))
            DEFINED.fail(source, None, "undefined")


def _require_elements_defined(source: Operand, run: Run) -> None:
    DEFINED.require_all(run[source].valid_defined, source, None, "undefined")


def readable(scope: Scope, *sources: Operand) -> None:
    """TileSourceContentsDefined."""
    legal(*sources)
    defined(scope, *sources)


def encodings(scope: Scope, *sources: Operand) -> None:
    """TileSourceEncodingsValid, for sources that are known to be defined."""
    for source in known(*sources):
        if numerics.FORMATS[source.data_type].must_be_zero:
            scope.defer(partial(_require_encodings, source), once=(ENCODING, source.slot))


def _require_encodings(source: Operand, run: Run) -> None:
    bits = run[source].valid
    valid = numerics.encoding_valid(source.data_type, bits)
    unused = numerics.FORMATS[source.data_type].must_be_zero
    expected = f"{source.data_type} bits, with {unused:#x} clear"
    ENCODING.require_all(valid, source, expected, bits, hex)


def nonzero(operand: object, bits: Bits) -> None:
    NONZERO.require_all(bits != 0, operand, "nonzero", bits)


def numeric(*operands: Operand) -> None:
    storage_kind(StorageKind.Numeric, *operands)


def storage_kind(kind: StorageKind, *operands: Operand) -> None:
    for operand in known(*operands):
        STORAGE.require(operand.storage_kind is kind, operand, kind, operand.storage_kind)


def data_type(operand: Operand, *types: DataType) -> None:
    if operand.known:
        DATA_TYPE.require(operand.data_type in types, operand, types, operand.data_type)


def layout(operand: Operand, *layouts: Layout) -> None:
    if operand.known:
        LAYOUT.require(operand.layout in layouts, operand, layouts, operand.layout)


def row_major(*operands: Operand) -> None:
    for operand in known(*operands):
        layout(operand, Layout.RowMajor)


def supported(scope: Scope, *operands: Operand) -> None:
    """Numeric, with one of the types and one of the layouts that the operation lists."""
    numeric(*operands)
    for operand in known(*operands):
        layout(operand, *scope.operation.layouts)
        data_type(operand, *scope.operation.types)


def valid_shape(operand: Operand, rows: int, columns: int) -> None:
    if operand.known:
        shape = Shape(rows, columns)
        SHAPE.require(operand.valid_shape == shape, operand, shape, operand.valid_shape)


def not_empty(*operands: Operand) -> None:
    for operand in known(*operands):
        NOT_EMPTY.require(all(operand.valid_shape), operand, "at least 1×1", operand.valid_shape)


def same_type(first: Operand, *others: Operand) -> None:
    _same(SAME_TYPE, "data_type", first, others)


def same_layout(first: Operand, *others: Operand) -> None:
    _same(SAME_LAYOUT, "layout", first, others)


def same_valid_shape(first: Operand, *others: Operand) -> None:
    _same(SAME_VALID_SHAPE, "valid_shape", first, others)


def same_shape(first: Operand, *others: Operand) -> None:
    """TileLogicalShapeMatch, less its test of the descriptors: layout, valid and physical shape."""
    same_layout(first, *others)
    same_valid_shape(first, *others)
    _same(SAME_PHYSICAL_SHAPE, "shape", first, others)


def alike(first: Operand, *others: Operand) -> None:
    """TileShapeAndTypeMatch, less its test of the descriptors."""
    if first.known:
        storage_kind(first.storage_kind, *others)
    same_type(first, *others)
    same_shape(first, *others)


def _same(rule: Rule, field: str, first: Operand, others: tuple[Operand, ...]) -> None:
    operands = known(first, *others)
    for other in operands[1:]:
        expected, actual = getattr(operands[0], field), getattr(other, field)
        rule.require(actual == expected, other, f"{expected}, as {operands[0]} has", actual)


def distinct(scope: Scope, first: Operand, *others: Operand, rule: Rule = DISTINCT) -> None:
    """`first` is in another register than each of the others."""

    def check(run: Run) -> None:
        for other in others:
            # A new tile may take the register that a source has just been recycled from.
            if run.registers[first.slot] == run.registers[other.slot] and run[first] is run[other]:
                rule.fail(first, f"another tile than {other}", "the same")

    scope.defer(check)
