"""Tile descriptors, and the shapes that a capacity can hold."""

from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from attrs import evolve, frozen

from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.isa.layouts import CELL_BYTES, Layout, Location, StorageKind
from ptosim.engine.isa.registers import ALL_PES, PES, pe_bit
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.feature_map import FeatureMap

MAX_EXTENT = 65535

COLUMNS = Rule(
    "allocation.columns",
    "A tile's physical columns (LB2) are a power of two, and no fewer than its valid ones (LB0).",
    "TileDescriptorShapeLegal",
    FaultCode.TileAllocation,
)
SIZE = Rule(
    "allocation.size",
    "A tile's size holds its valid rows at their physical width, in at most 65535 whole rows.",
    "TileDescriptorShapeLegal",
    FaultCode.TileAllocation,
)
CUBE_SHAPE = Rule(
    "allocation.cube-shape",
    "A CUBE tile is not empty, has a type narrower than 64 bits, and in CUBE_M16 at most 16 rows.",
    "TileCubeDescriptorShapeLegal",
    FaultCode.TileAllocation,
)


class Shape(NamedTuple):
    rows: int
    columns: int

    def __str__(self) -> str:
        return f"{self.rows}×{self.columns}"


@frozen
class TileForms:
    """Which tiles a revision has, beyond those of the first."""

    predicate_cells: bool = False
    spare_cube_columns: bool = False
    """A CUBE_M16 or CUBE_M32 tile may have more cells than its valid columns need."""
    most_m32_rows: int = MAX_EXTENT // 32 * 32
    wide_m32: bool = False
    """CUBE_M32 holds 64-bit elements, a column in two cells."""
    wide_n8: bool = False
    """CUBE_N8 holds U64."""
    named_parents: bool = False
    """B.ASSEMBLE's parent has its name from INIT on, and later writers give it."""
    reserved_parents: bool = False
    """An open Shared parent takes room."""
    scale_types: bool = False
    """E6M2 and RCPE6M2."""
    odd_widths: tuple[DataType, ...] = ()
    """The types whose physical columns need be no power of two. A row of theirs is whole bytes."""

    def hold(self, layout: Layout, data_type: DataType) -> bool:
        if layout is Layout.CUBE_N8 and data_type is DataType.U64:
            return self.wide_n8
        return data_type.bits < 64 or (layout is Layout.CUBE_M32 and self.wide_m32)


FIRST_FORMS = TileForms()
ODD_WIDTHS = data_types("FP32 FP16 BF16 E2M1X2 E1M2X2")
ANY_FORM = TileForms(
    predicate_cells=True,
    spare_cube_columns=True,
    wide_m32=True,
    wide_n8=True,
    scale_types=True,
    odd_widths=ODD_WIDTHS,
)


@frozen(cache_hash=True, slots=False)  # with slots, a cached property slows every attribute
class Descriptor:
    """TileInfo without its payload, and with the tile's PE mask."""

    data_type: DataType
    layout: Layout
    capacity_bytes: int
    rows: int
    columns: int
    valid_rows: int
    valid_columns: int
    storage_kind: StorageKind = StorageKind.Numeric
    location: Location = Location.Any
    pe_mask: int = ALL_PES
    contents_defined: bool = False
    feature_map: FeatureMap | None = None
    predicate_basis: DataType | None = None
    """For a predicate cell, the type that was compared."""
    freed: bool = False
    """It has had its last use, and keeps only its name and its descriptor."""
    covered: int | None = None
    """For a named parent before its LAST, one bit for each cell that a writer has covered."""

    @property
    def allocated(self) -> bool:
        return self.capacity_bytes != 0

    @cached_property
    def charges(self) -> tuple[int, ...]:
        """The bytes that a Local tile takes from each PE's pool."""
        return tuple(self.held_bytes if self.pe_mask & pe_bit(pe) else 0 for pe in PES)

    @property
    def held_bytes(self) -> int:
        return 0 if self.freed else self.capacity_bytes

    @property
    def shape(self) -> Shape:
        return Shape(self.rows, self.columns)

    @property
    def valid_shape(self) -> Shape:
        return Shape(self.valid_rows, self.valid_columns)

    @property
    def configured(self) -> bool:
        return configured(self.capacity_bytes, self.shape, self.data_type, self.storage_kind)

    @property
    def cube_k_repeat(self) -> int:
        down, across = self._cell_grid
        return down if self.layout is Layout.CUBE_N8 else across

    @property
    def cube_n_repeat(self) -> int:
        down, across = self._cell_grid
        return across if self.layout is Layout.CUBE_N8 else down

    @property
    def cube_cell_count(self) -> int:
        return self.cube_k_repeat * self.cube_n_repeat * self.cells_per_block

    @property
    def cells_per_block(self) -> int:
        return 2 if self.layout is Layout.CUBE_M32 and self.data_type.bits == 64 else 1

    @property
    def cube_storage_bytes(self) -> int:
        return self.cube_cell_count * CELL_BYTES

    @property
    def cube_cell_rows(self) -> int:
        return block_shape(self.layout, self.data_type).rows if self.layout.is_cube else 0

    @property
    def cube_cell_columns(self) -> int:
        return block_shape(self.layout, self.data_type).columns if self.layout.is_cube else 0

    @property
    def element_bits(self) -> int:
        return 1 if self.storage_kind is StorageKind.Predicate else self.data_type.bits

    @property
    def _cell_grid(self) -> Shape:
        if not self.layout.is_cube:
            return Shape(0, 0)
        cell = block_shape(self.layout, self.data_type)
        return Shape(self.rows // cell.rows, self.columns // cell.columns)


@lru_cache(maxsize=4096)
def _interned(descriptor: Descriptor) -> Descriptor:
    """One object for equal ones, so that a plan is found without comparing their fields."""
    return descriptor


@lru_cache(maxsize=4096, typed=True)
def changed(descriptor: Descriptor, **fields: Any) -> Descriptor:
    """As `evolve`, which takes ten times as long, and which makes a new object each time."""
    return _interned(evolve(descriptor, **fields))


UNALLOCATED = Descriptor(DataType.U8, Layout.RowMajor, 0, 0, 0, 0, 0, pe_mask=0)


def configured(capacity_bytes: int, shape: Shape, data_type: DataType, kind: StorageKind) -> bool:
    """TileDescriptorConfigured. It counts a predicate's elements as bytes, not bits."""
    bits, capacity = shape.rows * shape.columns * data_type.bits, 8 * capacity_bytes
    if kind is StorageKind.Predicate:
        return bits <= capacity
    return 0 < bits == capacity and shape.columns.bit_count() == 1


@cache
def block_shape(layout: Layout, data_type: DataType) -> Shape:
    """The unit in which a layout stores elements: a CUBE cell, or a ZN or NZ fractal."""
    cell = 8 * CELL_BYTES // data_type.bits
    match layout:
        case Layout.CUBE_M16:
            return Shape(16, cell // 16)
        case Layout.CUBE_M32:
            return Shape(32, max(cell // 32, 1))
        case Layout.CUBE_N8:
            return Shape(cell // 8, 8)
        case Layout.ZN | Layout.NZ:
            return Shape(16, 256 // data_type.bits)
    return Shape(1, 1)


def in_whole_cells(columns: int, layout: Layout, data_type: DataType) -> int:
    """So many columns, rounded up in a CUBE layout."""
    width = block_shape(layout, data_type).columns if layout.is_cube else 1
    return columns + -columns % width


def power_of_two_above(value: int) -> int:
    """The smallest power of two that is not less than `value`."""
    return 1 << max(value - 1, 0).bit_length()


def cube_shape(
    layout: Layout, data_type: DataType, valid: Shape, forms: TileForms = ANY_FORM
) -> Shape:
    """The physical shape of a CUBE tile: its valid one, in whole cells."""
    CUBE_SHAPE.require(forms.hold(layout, data_type), "data_type", "at most 32 bits", data_type)
    height, width = block_shape(layout, data_type)
    most = {Layout.CUBE_M16: 16, Layout.CUBE_M32: forms.most_m32_rows}
    rows = range(1, 1 + most.get(layout, MAX_EXTENT // height * height))
    columns = range(1, 1 + MAX_EXTENT // width * width)
    CUBE_SHAPE.require(valid.rows in rows, "valid_rows", rows, valid.rows)
    CUBE_SHAPE.require(valid.columns in columns, "valid_columns", columns, valid.columns)
    return Shape(valid.rows + -valid.rows % height, valid.columns + -valid.columns % width)


def cube_tile(
    data_type: DataType, layout: Layout, capacity_bytes: int, valid: Shape, shape: Shape
) -> Descriptor:
    """ConfigureCubeTile."""
    require_size(capacity_bytes, shape, data_type.bits)
    return Descriptor(data_type, layout, capacity_bytes, *shape, *valid, location=Location.Matrix)


def ordinary_tile(
    data_type: DataType,
    layout: Layout,
    capacity_bytes: int,
    valid: Shape,
    columns: int,
    forms: TileForms = FIRST_FORMS,
) -> Descriptor:
    """ConfigureTile. The physical rows follow from the capacity."""
    require_columns(columns, valid.columns, data_type, forms)
    require_rows(capacity_bytes, valid.rows, columns, data_type, forms)
    rows = whole_rows(capacity_bytes, columns, data_type, forms)
    return Descriptor(data_type, layout, capacity_bytes, rows, columns, *valid)


def is_odd(columns: int) -> bool:
    """The specification's word for a physical width that is no power of two."""
    return columns.bit_count() > 1


def require_columns(
    columns: int, valid_columns: int, data_type: DataType, forms: TileForms
) -> None:
    if data_type in forms.odd_widths:
        widths = range(max(valid_columns, 1), MAX_EXTENT + 1)
        COLUMNS.require(columns in widths, "columns", widths, columns)
    else:
        legal = valid_columns <= columns == power_of_two_above(columns) <= MAX_EXTENT
        COLUMNS.require(legal, "columns", f"a power of two in {valid_columns}..32768", columns)


def require_rows(
    capacity_bytes: int, valid_rows: int, columns: int, data_type: DataType, forms: TileForms
) -> None:
    width = stored_columns(columns, data_type, forms)
    require_size(capacity_bytes, Shape(max(valid_rows, 1), width), data_type.bits)
    rows, spare = divmod(8 * capacity_bytes, width * data_type.bits)
    filled = not spare or is_odd(columns)
    SIZE.require(filled, "capacity_bytes", f"whole rows of {columns} columns", capacity_bytes)
    SIZE.require(rows <= MAX_EXTENT, "capacity_bytes", "at most 65535 rows", f"{rows} rows")


def whole_rows(
    capacity_bytes: int, columns: int, data_type: DataType, forms: TileForms = FIRST_FORMS
) -> int:
    return 8 * capacity_bytes // (stored_columns(columns, data_type, forms) * data_type.bits)


def stored_columns(columns: int, data_type: DataType, forms: TileForms) -> int:
    """Where a four-bit type may have an odd width, a row still takes whole bytes."""
    padded = data_type.bits == 4 and data_type in forms.odd_widths
    return columns + columns % 2 if padded else columns


def predicate_tile(capacity_bytes: int, valid: Shape, shape: Shape) -> Descriptor:
    """ConfigurePredicateTile: one bit to an element."""
    require_size(capacity_bytes, shape, 1)
    kind = StorageKind.Predicate
    return Descriptor(DataType.U8, Layout.RowMajor, capacity_bytes, *shape, *valid, kind)


def storage_bytes(shape: Shape, bits: int) -> int:
    return (shape.rows * shape.columns * bits + 7) // 8


def require_size(capacity_bytes: int, shape: Shape, bits: int) -> None:
    needed = storage_bytes(shape, bits)
    expected = f"at least {needed} bytes for {shape} elements of {bits} bits"
    SIZE.require(needed <= capacity_bytes, "capacity_bytes", expected, capacity_bytes)
