"""Descriptors for tiles that the host allocates, with defaults for what it leaves out."""

from collections.abc import Mapping

from attrs import evolve

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import SCALE_TYPES, DataType
from ptosim.engine.isa.layouts import CELL_BYTES, Layout, Location, StorageKind
from ptosim.engine.isa.registers import ALL_PES, LOCAL_SIZE_CODES, size_bytes
from ptosim.engine.state.descriptor import (
    FIRST_FORMS,
    Descriptor,
    Shape,
    TileForms,
    block_shape,
    cube_shape,
    cube_tile,
    is_odd,
    ordinary_tile,
    power_of_two_above,
    predicate_tile,
    storage_bytes,
    stored_columns,
)
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.feature_map import FeatureMap

LARGEST_LOCAL_TILE = size_bytes(LOCAL_SIZE_CODES[-1])


def describe(
    data_type: DataType,
    valid: Shape,
    *,
    layout: Layout = Layout.RowMajor,
    storage_kind: StorageKind = StorageKind.Numeric,
    location: Location | None = None,
    capacity_bytes: int | None = None,
    rows: int | None = None,
    columns: int | None = None,
    pe_mask: int = ALL_PES,
    feature_map: FeatureMap | None = None,
    predicate_basis: DataType | None = None,
    largest: int = LARGEST_LOCAL_TILE,
    forms: TileForms = FIRST_FORMS,
) -> Descriptor:
    """The smallest descriptor that holds `valid` and agrees with all that is given."""
    if not 0 < pe_mask <= ALL_PES:
        raise InvalidInput("pe_mask", f"expected 1..15, found {pe_mask}")
    if data_type in SCALE_TYPES and not forms.scale_types:
        raise InvalidInput("data_type", f"the session's revision has no {data_type}")
    _require_cell(storage_kind, data_type, layout, predicate_basis, forms)
    try:
        shape = _least_shape(data_type, layout, valid, rows, columns, forms)
        if capacity_bytes is None:
            needed = power_of_two_above(_needed_bytes(shape, data_type, forms))
            if (capacity_bytes := max(CELL_BYTES, needed)) > largest:
                cause = f"{shape} of {data_type} needs {needed} bytes; a tile has at most {largest}"
                raise InvalidInput("capacity_bytes", cause)
        if capacity_bytes % CELL_BYTES or not 0 < capacity_bytes <= largest:
            expected = f"a multiple of {CELL_BYTES} up to {largest}"
            raise InvalidInput("capacity_bytes", f"expected {expected}, found {capacity_bytes}")
        if storage_kind is StorageKind.Predicate:
            descriptor = predicate_tile(capacity_bytes, valid, shape)
        elif layout.is_cube:
            descriptor = cube_tile(data_type, layout, capacity_bytes, valid, shape)
        else:
            columns = shape.columns
            descriptor = ordinary_tile(data_type, layout, capacity_bytes, valid, columns, forms)
            if rows and is_odd(columns):  # such a tile need not have all the rows that fit
                descriptor = evolve(descriptor, rows=min(rows, descriptor.rows))
    except Trap as trap:
        fault = trap.fault
        cause = f"expected {fault.expected}, found {fault.actual}"
        raise InvalidInput(str(fault.operand), cause) from None
    given: dict[str, object] = {"data_type": data_type, "layout": layout, "rows": rows}
    _require_agreement(descriptor, given | {"location": location} if layout.is_cube else given)
    location = location or descriptor.location
    descriptor = evolve(descriptor, storage_kind=storage_kind, predicate_basis=predicate_basis)
    return evolve(descriptor, pe_mask=pe_mask, location=location, feature_map=feature_map)


def _needed_bytes(shape: Shape, data_type: DataType, forms: TileForms) -> int:
    width = stored_columns(shape.columns, data_type, forms)
    return storage_bytes(Shape(shape.rows, width), data_type.bits)


def _require_cell(
    kind: StorageKind, data_type: DataType, layout: Layout, basis: DataType | None, forms: TileForms
) -> None:
    if kind is not StorageKind.PredicateCell:
        if basis:
            raise InvalidInput("predicate_basis", "only a PredicateCell has one")
    elif not forms.predicate_cells:
        raise InvalidInput("storage_kind", "the session's revision has no PredicateCell")
    elif data_type is not DataType.U8 or layout not in (Layout.CUBE_M16, Layout.CUBE_M32):
        raise InvalidInput("storage_kind", "a PredicateCell is U8, in CUBE_M16 or CUBE_M32")
    elif not basis:
        raise InvalidInput("predicate_basis", "a PredicateCell needs the type that was compared")


def _least_shape(
    data_type: DataType,
    layout: Layout,
    valid: Shape,
    rows: int | None,
    columns: int | None,
    forms: TileForms,
) -> Shape:
    if layout.is_cube:
        least = cube_shape(layout, data_type, valid, forms)
        if not (columns and forms.spare_cube_columns) or layout is Layout.CUBE_N8:
            return least
        return cube_shape(layout, data_type, Shape(valid.rows, max(columns, valid.columns)))
    block = block_shape(layout, data_type)
    shape = Shape(
        max(valid.rows, block.rows) if rows is None else rows,
        power_of_two_above(max(valid.columns, block.columns)) if columns is None else columns,
    )
    for field, physical, needed in zip(Shape._fields, shape, valid, strict=True):
        if physical < max(needed, 1):
            raise InvalidInput(field, f"expected at least {max(needed, 1)}, found {physical}")
    return shape


def _require_agreement(descriptor: Descriptor, given: Mapping[str, object]) -> None:
    for field, value in given.items():
        derived = getattr(descriptor, field)
        if value is not None and value != derived:
            raise InvalidInput(field, f"the rest of the descriptor makes it {derived}, not {value}")
