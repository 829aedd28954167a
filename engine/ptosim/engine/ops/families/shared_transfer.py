"""The forms of TLOAD, TSTORE and TMOV that bind a Shared tile. Each PE in the mask runs them."""

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.bundle import MASKS_AGREE
from ptosim.engine.bundle.call import Kernel, Operand, Run
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.bundle.shared import quarters
from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.isa.layouts import Location
from ptosim.engine.isa.registers import PES, WORD_MASK, size_bytes
from ptosim.engine.ops import rules
from ptosim.engine.ops.addressing import Rectangle
from ptosim.engine.state.descriptor import Descriptor, Shape, ordinary_tile
from ptosim.engine.state.fault import Rule, Trap
from ptosim.engine.state.raw import row_bytes
from ptosim.engine.state.tile import Tile

_UNIT = "ExecuteBundleSharedTLSUOperation"
BINDING = Rule(
    "shared.binding",
    "A Shared move has one B.IOS: a destination for TLOAD, a source for TSTORE, either for TMOV.",
    _UNIT,
)
SIZE = Rule("shared.move-size", "TMOV's Local and Shared tiles have one size.", _UNIT)
SHAPE = Rule(
    "shared.shape",
    "A Shared tile has a power of two of columns, and its size holds its valid rows at that width.",
    "TLOADShared",
)
READ = Rule(
    "shared.read-shape",
    "A reader asks for a Shared tile's physical columns, and for no more than its valid region.",
    "SharedTileReadSchemaLegal",
)
VIEW = Rule(
    "shared.move-shape",
    "TMOV asks for just its view's shape. A dimension that it leaves out is the whole tile's.",
    "BundleSharedTMOVDestinationSchemaLegal",
)

_DIMENSIONS = "valid_columns", "valid_rows", "columns"


def standard(header: Header) -> None:
    """What comes first in all three."""
    count = len(header.bundle.shared_bindings)
    BINDING.require(count == 1, "B.IOS", "one", count)
    schema.scalar_slots(header, schema.BINDINGS.scalars)
    schema.attributes(header)


def load(header: Header) -> list[Descriptor]:
    BINDING.require(not header.shared, "B.IOS", "a destination", "a source")
    _no_local_tiles(header)
    for index, value in enumerate(header.dimensions):
        schema.DIMENSION.require(value, f"LB{index}", range(1, 65536), value or "none")
    valid, columns = schema.dimensions(header)
    (binding,) = header.bundle.shared_bindings
    header.defaults["scalar0"] = row_bytes(columns, header.data_type)
    with SHAPE.instead(f"S{binding.shared_id}"):
        size = size_bytes(binding.size_code)
        return [ordinary_tile(header.data_type, header.layout, size, valid, columns)]


def store(header: Header) -> list[Descriptor]:
    BINDING.require(header.shared, "B.IOS", "a source", "a destination")
    _no_local_tiles(header)
    if _waits(header):
        return []
    (source,) = header.shared
    if not _is_view(header):
        for index, value in enumerate(header.dimensions):
            schema.DIMENSION.require(value != 0, f"LB{index}", range(1, 65536), value)
        source = _read(header, source)
    header.inputs = (source,)
    lb2 = header.dimensions[2]
    header.defaults["scalar0"] = row_bytes(source.columns if lb2 is None else lb2, header.data_type)
    return []


def move(header: Header) -> list[Descriptor]:
    if header.shared and _waits(header):
        return []
    (binding,) = header.bundle.shared_bindings
    schema.grouping(header, "d" if header.shared else "s")
    (local,) = header.bindings
    schema.UNIT_BINDINGS.last.require(local.last, "B.IOT", "`last`", "none")
    masks = f"mask {binding.pe_mask:04b}", f"{local.pe_mask:04b}"
    MASKS_AGREE.require(local.pe_mask == binding.pe_mask, "B.IOT", *masks)
    (source,) = header.sources + header.shared
    rules.readable(header, source)
    rules.numeric(source)
    size = size_bytes(binding.size_code or local.size_code)
    SIZE.require(source.capacity_bytes == size, source, f"{size} bytes", source.capacity_bytes)
    if not header.shared:
        return [evolve(source.descriptor, location=Location.Any, feature_map=None)]
    if _is_view(header):
        _require_view_shape(header, source)
    source = _read(header, source)
    header.inputs = (source,)
    return [shaped(header, source.valid_shape, source.columns)]


def _no_local_tiles(header: Header) -> None:
    schema.GROUPING.require(not header.bindings, "B.IOT", "none", len(header.bindings))


def _waits(header: Header) -> bool:
    """Without its source, the bundle completes and has no effect."""
    if not header.shared[0].allocated:
        header.pe_mask = 0
    return not header.pe_mask


def _is_view(header: Header) -> bool:
    return header.bundle.shared_sources[0][1] is not None


def _read(header: Header, source: Operand) -> Operand:
    """The source with the valid shape that the bundle asks for."""
    lb0, lb1, lb2 = header.dimensions
    valid = Shape(lb1 or source.valid_rows, lb0 or source.valid_columns)
    inside = valid.rows <= source.valid_rows and valid.columns <= source.valid_columns
    READ.require(inside, source, f"{valid} valid or more", source.valid_shape)
    READ.require(lb2 in (None, 0, source.columns), source, f"{lb2} columns", source.columns)
    rules.not_empty(source)
    schema.source_type(header, source)
    rules.layout(source, header.layout)
    narrowed = evolve(source.descriptor, valid_rows=valid.rows, valid_columns=valid.columns)
    return header.reread(source, narrowed)


def _require_view_shape(header: Header, view: Operand) -> None:
    (shared_id,), _ = header.bundle.shared_ids
    dimensions = header.dimensions

    def check(run: Run) -> None:
        whole = run.state.shared.tiles[shared_id].tile.descriptor
        for index, (field, given) in enumerate(zip(_DIMENSIONS, dimensions, strict=True)):
            asked, expected = given or getattr(whole, field), getattr(view, field)
            found = given or f"none, which means {asked}"
            VIEW.require(asked == expected, f"LB{index}", expected, found)

    header.defer(check)


def copy_out(destination: Operand, source: Operand) -> Kernel:
    """TMOVSharedToLocal, which defines every physical element."""

    def kernel(run: Run) -> None:
        tile = run[source]
        bits = tile.bits if tile.bits.shape == source.shape else tile.physical()[0]
        run.copy(destination, Tile(tile.descriptor, bits))

    return kernel


def load_quarters(destination: Operand) -> Kernel:
    """TLOADShared with several PEs: each loads the valid elements in its quarter of the storage."""
    owners = quarters(destination)[: destination.valid_rows, : destination.valid_columns]
    kernels = [_load_part(destination, owners == pe) for pe in PES]
    return lambda run: kernels[run.pe](run)


def _load_part(destination: Operand, own: Mask) -> Kernel:
    rows, columns = np.flatnonzero(own.any(axis=1)), np.flatnonzero(own.any(axis=0))
    if not rows.size:
        return lambda _: None
    # In every layout a quarter is a rectangle. Its rows start at a whole byte.
    data_type, descriptor, top = destination.data_type, destination.descriptor, int(rows[0])
    left = int(columns[0]) // 2 * 2 if data_type.bits == 4 else int(columns[0])
    shape = Shape(len(rows), int(columns[-1]) + 1 - left)
    rectangle = Rectangle(destination, data_type, shape)

    def kernel(run: Run) -> None:
        stride = run.scalars["scalar0"]
        address = run.scalars["address"] + top * stride + row_bytes(left, data_type) & WORD_MASK
        bits = np.zeros(own.shape, data_type.carrier)
        try:
            part = rectangle.load(run, address, stride)
        except Trap as trap:
            row, column = trap.fault.element or (0, 0)
            raise Trap(evolve(trap.fault, element=(top + row, left + column))) from None
        bits[top : top + shape.rows, left : left + shape.columns] = part
        run.tiles[destination.slot] = Tile.holding(descriptor, bits, own)

    return kernel
