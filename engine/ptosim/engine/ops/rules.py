"""The checks on tile operands that many operations share."""

from functools import cache, partial
from itertools import pairwise
from typing import Any

from ptosim.engine import numerics
from ptosim.engine.bundle.checks import (
    Check,
    Checks,
    Unmet,
    equal,
    equal_shapes,
    expect,
    flat,
    one_of,
    tested,
    when,
)
from ptosim.engine.bundle.facts import Fact, derived
from ptosim.engine.bundle.header import LAYOUTS, TILE_FORMS, TYPES, direct, shape
from ptosim.engine.bundle.roles import Role
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import Layout, StorageKind
from ptosim.engine.state.descriptor import Descriptor, Shape, TileForms, block_shape
from ptosim.engine.state.fault import Place, Rule
from ptosim.engine.state.tile import Tile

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
    "These operands have one physical shape: LB2 columns, and as many rows as the size holds.",
    "TileLogicalShapeMatch",
)
DISTINCT = Rule("operands.aliased", "These operands are different tiles.", _OPERANDS)
NONZERO = Rule(
    "payload.zero",
    "No element of an integer divisor, or of a tile queried as one, is zero.",
    "TilePayloadNonzero",
)


@cache
def allocated(*roles: Role) -> Checks:
    return [
        tested(ALLOCATED, expect, x.allocated, "a tile", "a free register", voids=x.parts)
        for x in roles
    ]


@cache
def legal(*roles: Role) -> Checks:
    """TileDescriptorLegal, which no CUBE tile is."""
    return [allocated(*roles), [_legal(each) for each in roles]]


def _legal(role: Role) -> Checks:
    predicate, fractal = role.storage_kind.equals(StorageKind.Predicate), role.layout.map(_fractal)
    room = tested(PREDICATE_SIZE, _byte_each, role.capacity_bytes, role.shape, role.configured)
    return [
        tested(NOT_CUBE, _ordinary, role.layout),
        when(predicate, room),
        when(fractal, tested(FRACTALS, _whole_blocks, role.shape, role.layout, role.data_type)),
    ]


def _fractal(layout: Layout) -> bool:
    return layout in (Layout.ZN, Layout.NZ)


def _ordinary(layout: Layout, name: str | None = None) -> None:
    NOT_CUBE.require(not layout.is_cube, name, "an ordinary layout", layout)


def _byte_each(
    capacity_bytes: int, physical: Shape, configured: bool, name: str | None = None
) -> None:
    size = f"at least {physical.rows * physical.columns} bytes"
    PREDICATE_SIZE.require(configured, name, size, capacity_bytes)


def _whole_blocks(
    physical: Shape, layout: Layout, data_type: DataType, name: str | None = None
) -> None:
    block = block_shape(layout, data_type)
    whole = not (physical.rows % block.rows or physical.columns % block.columns)
    FRACTALS.require(whole, name, f"a multiple of {block}", physical)


@cache
def defined(*sources: Role) -> Checks:
    """The whole valid region is. The descriptor decides, but only the payload can say where."""
    return [when(~x.contents_defined, tested(DEFINED, require_defined, x.tile)) for x in sources]


def require_defined(tile: Tile, name: str | None = None) -> None:
    DEFINED.require_all(tile.valid_defined, name, None, "undefined")
    DEFINED.require(tile.descriptor.contents_defined, name, None, "undefined")


def readable(*sources: Role) -> Checks:
    """TileSourceContentsDefined."""
    return [legal(*sources), defined(*sources)]


def unused_bits(data_type: DataType) -> int:
    return numerics.FORMATS[data_type].must_be_zero


@cache
def encodings(*sources: Role) -> Checks:
    """TileSourceEncodingsValid, for sources that are known to be defined."""
    return [encoded_as(each, each.data_type) for each in sources]


def encoded_as(source: Role, data_type: Fact[DataType]) -> Checks:
    return when(data_type.map(unused_bits), tested(ENCODING, _encoded, source.tile, data_type))


def _encoded(tile: Tile, data_type: DataType) -> None:
    expected = f"{data_type} bits, with {unused_bits(data_type):#x} clear"
    valid = numerics.encoding_valid(data_type, tile.valid)
    ENCODING.require_all(valid, None, expected, tile.valid, hex)


def require_nonzero(bits: Bits, operand: object = None) -> None:
    NONZERO.require_all(bits != 0, operand, "nonzero", bits)


def numeric(*roles: Role) -> Checks:
    return storage_kind(StorageKind.Numeric, *roles)


def storage_kind(kind: Fact[StorageKind] | StorageKind, *roles: Role) -> Checks:
    return [equal(STORAGE, x.storage_kind, kind)._replace(voids=x.parts) for x in roles]


def data_type(role: Role, *types: DataType) -> Check:
    """One of these, or else of the operation's."""
    return one_of(DATA_TYPE, role.data_type, types or TYPES)


def typed_as(role: Role, same: Fact[DataType]) -> Check:
    """`data_type`, of a tile that another check holds to the type `same`."""
    return data_type(role)._replace(implies=(one_of(DATA_TYPE, same, TYPES),))


def layout(role: Role, *layouts: Layout) -> Check:
    """One of these, or else of the operation's."""
    return one_of(LAYOUT, role.layout, layouts or LAYOUTS)


def in_layout(role: Role, wanted: Fact[Layout] | Layout) -> Check:
    return equal(LAYOUT, role.layout, wanted)


def row_major(*roles: Role) -> Checks:
    return [in_layout(each, Layout.RowMajor) for each in roles]


@cache
def supported(*roles: Role) -> Checks:
    """Numeric, with one of the types and one of the layouts that the operation lists."""
    return [numeric(*roles), [[layout(each), data_type(each)] for each in roles]]


def valid_shape(role: Role, rows: Fact[int] | int, columns: Fact[int] | int) -> Check:
    return equal_shapes(SHAPE, role.valid_shape, shape(rows, columns))


def not_empty(*roles: Role) -> Checks:
    return [tested(NOT_EMPTY, _not_empty, each.valid_shape) for each in roles]


def _not_empty(valid: Shape) -> None:
    expect(all(valid), "at least 1×1", valid)


def same_type(*roles: Role) -> Checks:
    return _same(SAME_TYPE, "data_type", roles)


def same_layout(*roles: Role) -> Checks:
    return _same(SAME_LAYOUT, "layout", roles)


def same_valid_shape(*roles: Role) -> Checks:
    return _same(SAME_VALID_SHAPE, "valid_shape", roles)


def same_physical_shape(*roles: Role) -> Checks:
    checks = flat(_same(SAME_PHYSICAL_SHAPE, "shape", roles))
    return [
        each._replace(implies=(*each.implies, as_many_elements(roles[0], other)))
        for each, other in zip(checks, roles[1:], strict=True)
    ]


def as_many_elements(model: Role, other: Role) -> Check:
    """What one physical shape asks of two tiles' sizes, whatever their columns."""
    facts = other.capacity_bytes, other.data_type, model.capacity_bytes, model.data_type
    full = (
        derived(_full, x.layout, x.storage_kind, x.data_type, TILE_FORMS) for x in (model, other)
    )
    return tested(SAME_PHYSICAL_SHAPE, _as_many, *facts, model.place, conditions=tuple(full))


def _full(layout: Layout, kind: StorageKind, data_type: DataType, forms: TileForms) -> bool:
    """Whether such a tile's physical shape always takes all of its size."""
    return kind is StorageKind.Numeric and not (layout.is_cube or data_type in forms.odd_widths)


def _as_many(size: int, own: DataType, model_size: int, theirs: DataType, model: Place) -> None:
    wanted = model_size * own.bits // theirs.bits
    expect(size == wanted, f"{wanted} bytes, for as many elements as {model} has", size)


def same_shape(*roles: Role) -> Checks:
    """TileLogicalShapeMatch, less its test of the descriptors."""
    return [same_layout(*roles), same_valid_shape(*roles), same_physical_shape(*roles)]


@cache
def alike(first: Role, *others: Role) -> Checks:
    """TileShapeAndTypeMatch, less its test of the descriptors."""
    kind = storage_kind(first.storage_kind, *others)
    return [kind, same_type(first, *others), same_shape(first, *others)]


def _same(rule: Rule, part: str, roles: tuple[Role, ...]) -> Checks:
    """Each is held to the first. If the linter does not know that one, it tries the next."""

    same = partial(tested, rule, _as, equates=True)

    def against(model: Role, other: Role, *fallback: Check) -> Check:
        found, wanted = getattr(other, part), getattr(model, part)
        axes = zip(found.parts, wanted.parts, (" rows", " columns"), strict=False)
        pieces = tuple(same(*pair, model.place, unit) for *pair, unit in axes)
        return same(found, wanted, model.place, "", narrower=pieces, implies=fallback)

    first = roles[0]
    return [
        against(first, other, *([] if before is first else [against(before, other)]))
        for before, other in pairwise(roles)
    ]


def _as(found: Any, wanted: Any, model: Place, unit: str) -> None:
    if found != wanted:
        raise Unmet(f"{wanted}{unit}, as {model} has", found)


def different(first: Role, *others: Role, rule: Rule = DISTINCT) -> Checks:
    """`first` is in another register than each of the others."""
    return [tested(rule, _different, first.identity, x.identity, x.place) for x in others]


def distinct(first: Role, *others: Role) -> Checks:
    """`different`, where a bundle needs no test: its destinations are new."""
    return direct(different(first, *others))


def _different(first: object, other: object, place: Place) -> None:
    if first == other:
        raise Unmet(f"another tile than {place}", "the same")


def require_legal(name: str, descriptor: Descriptor) -> None:
    """`legal`, for a tile that is no operation's operand."""
    ALLOCATED.require(descriptor.allocated, name, "a tile", "a free register")
    _ordinary(descriptor.layout, name)
    _byte_each(descriptor.capacity_bytes, descriptor.shape, descriptor.configured, name)
    _whole_blocks(descriptor.shape, descriptor.layout, descriptor.data_type, name)
