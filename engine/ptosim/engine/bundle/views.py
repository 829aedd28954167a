"""B.SUBVIEW: the part of a Local or a Shared tile that an operation sees."""

from functools import lru_cache

import numpy as np
from attrs import evolve

from ptosim.engine.bundle.operation import View
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.layouts import CELL_BYTES, Layout, Location
from ptosim.engine.state.descriptor import (
    Descriptor,
    Shape,
    block_shape,
    cube_shape,
    is_odd,
    ordinary_tile,
    power_of_two_above,
    storage_bytes,
)
from ptosim.engine.state.fault import Place, Rule
from ptosim.engine.state.storage import logical, stored, whole_blocks
from ptosim.engine.state.tile import Tile

_LOCAL, _SHARED = "BundleCubeSubviewDescriptorOf", "BundleSharedSubviewLegal"
PARENT = Rule("view.parent", "A Local view's parent is a CUBE tile of location Matrix.", _LOCAL)
OFFSET = Rule(
    "view.offset",
    "A Local view starts inside its parent's valid region. Offsets count cells of 128 bytes.",
    _LOCAL,
)
CELLS = Rule(
    "view.size",
    "A CUBE_M32 view has all its parent's valid rows, and its size holds the cells that they need.",
    _LOCAL,
)
ROW_MAJOR = Rule(
    "view.row-major-shape",
    "Outside a matrix operand, a view is a RowMajor tile, LB2 wide, that fits in its own cells.",
    "MaterializeBundleSubview",
)
SHARED_RANGE = Rule(
    "view.shared-range",
    "A Shared view lies within its tile. Offsets count cells of 128 bytes.",
    _SHARED,
)
SHARED_SHAPE = Rule(
    "view.shared-shape",
    "A Shared view is part of one row or is whole rows, in whole fractals if it is ZN or NZ.",
    _SHARED,
)


def local_view(name: str, parent: Tile, offset: int, size: int) -> Tile:
    descriptor, region = local_part(name, parent.descriptor, offset, size)
    if descriptor.contents_defined:
        return Tile(descriptor, parent.valid[region])
    return Tile.holding(descriptor, parent.valid[region], parent.valid_defined[region])


def require_parent(name: str, layout: Layout, location: Location) -> None:
    legal = layout.is_cube and location is Location.Matrix
    PARENT.require(legal, name, None, f"{layout} of location {location}")


@lru_cache(maxsize=1024)
def local_part(
    name: str, whole: Descriptor, offset: int, size: int
) -> tuple[Descriptor, tuple[slice, slice]]:
    """The cells from `offset` on, as a CUBE tile, and where they lie in the valid region."""
    PARENT.require(whole.allocated, name, None, "a free register")
    require_parent(name, whole.layout, whole.location)
    cell, depth = block_shape(whole.layout, whole.data_type), whole.cube_k_repeat
    pair = whole.cells_per_block
    starts = range(
        0, whole.cube_cell_count if whole.layout is Layout.CUBE_N8 else depth * pair, pair
    )
    OFFSET.require(offset in starts, name, f"{'an even ' * (pair - 1)}cell 0..{starts[-1]}", offset)
    cells = min(size // CELL_BYTES, whole.cube_cell_count - offset)
    CELLS.require(not cells % pair, name, "both cells of a 64-bit column", cells)
    if whole.layout is Layout.CUBE_N8:
        across, down = divmod(offset, depth)
        top, left = down * cell.rows, across * cell.columns
        region = np.s_[top : top + cells * cell.rows, left : left + cell.columns]
    else:
        left, right = (each // pair * cell.columns for each in (offset, offset + cells))
        region = np.s_[0 : whole.valid_rows, left:right]
    valid = Shape(
        len(range(whole.valid_rows)[region[0]]), len(range(whole.valid_columns)[region[1]])
    )
    shape = cube_shape(whole.layout, whole.data_type, valid)
    needed = storage_bytes(shape, whole.data_type.bits)
    CELLS.require(needed <= cells * CELL_BYTES, name, f"{needed // CELL_BYTES} cells", cells)
    descriptor = evolve(
        whole,
        capacity_bytes=needed,
        rows=shape.rows,
        columns=shape.columns,
        valid_rows=valid.rows,
        valid_columns=valid.columns,
        feature_map=None,
    )
    return descriptor, region


def in_local_parent(
    offset: int, size: int, whole: Descriptor, element: tuple[int, int]
) -> tuple[int, int]:
    """Which element of its parent one of a view is."""
    _, (rows, columns) = local_part("", whole, offset, size)
    return rows.start + element[0], columns.start + element[1]


def in_shared_parent(
    offset: int, size: int, whole: Descriptor, element: tuple[int, int]
) -> tuple[int, int]:
    descriptor, span = shared_part("", whole, offset, size)
    numbers = np.arange(whole.rows * whole.columns).reshape(whole.shape)
    return divmod(int(logical(descriptor, stored(whole, numbers)[span])[element]), whole.columns)


def row_major(view: Descriptor, place: Place, kind: View, lb2: int | None) -> Descriptor:
    """The RowMajor copy of a Local view, for a source that cannot be CUBE."""
    valid = view.valid_shape
    if kind is View.column:
        columns = 1
        ROW_MAJOR.require(valid.columns == 1, place, "one column", valid.columns)
    else:
        columns = lb2 if lb2 and lb2 >= valid.columns else power_of_two_above(valid.columns)
    with ROW_MAJOR.instead(place):
        copy = ordinary_tile(view.data_type, Layout.RowMajor, view.capacity_bytes, valid, columns)
    location = Location.Matrix if kind is View.matrix else Location.Any
    defined = view.contents_defined
    return evolve(copy, location=location, pe_mask=view.pe_mask, contents_defined=defined)


def shared_view(name: str, parent: Tile, offset: int, size: int) -> Tile:
    whole = parent.descriptor
    descriptor, span = shared_part(name, whole, offset, size)
    bits = parent.bits if parent.bits.shape == whole.shape else parent.physical()[0]
    return Tile(descriptor, logical(descriptor, stored(whole, bits)[span]))


def require_within(name: str, capacity_bytes: int, offset: int, size: int) -> None:
    inside = offset * CELL_BYTES + size <= capacity_bytes
    SHARED_RANGE.require(inside, name, _bytes(0, capacity_bytes), _bytes(offset, size))


def _bytes(offset: int, size: int) -> str:
    return f"bytes {offset * CELL_BYTES}..{offset * CELL_BYTES + size - 1}"


@lru_cache(maxsize=1024)
def shared_part(name: str, whole: Descriptor, offset: int, size: int) -> tuple[Descriptor, slice]:
    """`size` bytes of a published tile from cell `offset` on, and where they lie in its storage."""
    if is_odd(whole.columns):
        raise Unimplemented("B.SUBVIEW of a Shared tile of odd width (change odd-physical-columns)")
    require_within(name, whole.capacity_bytes, offset, size)
    first, found = offset * CELL_BYTES, _bytes(offset, size)
    start, count = 8 * first // whole.data_type.bits, 8 * size // whole.data_type.bits
    top, left = divmod(start, whole.columns)
    columns = min(count, whole.columns)
    descriptor = evolve(
        whole,
        capacity_bytes=size,
        rows=count // columns,
        columns=columns,
        valid_rows=max(0, min(count // columns, whole.valid_rows - top)),
        valid_columns=max(0, min(columns, whole.valid_columns - left)),
    )
    legal = left + columns <= whole.columns and whole_blocks(descriptor)
    SHARED_SHAPE.require(legal, name, f"rows of {whole.capacity_bytes // whole.rows} bytes", found)
    return descriptor, slice(start, start + count)
