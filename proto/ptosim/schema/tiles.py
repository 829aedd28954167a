"""Tiles: their descriptors and their contents.

Contents are in logical row order, whatever the layout, and travel in one of three forms:
- `data`, the fast one: the valid region as little-endian bytes. Four-bit elements go two to a
  byte, the even column low, and each row starts a new byte. A predicate element takes a byte.
- `elements`: rows of raw bits, null where undefined. They may reach into the padding.
- `values`: the valid region as rows of numbers, null where undefined.
In rows, integers beyond 2^53 are strings, and so are "nan", "inf" and "-inf".
"""

from typing import Annotated

from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout, Location, StorageKind
from ptosim.engine.isa.registers import ALL_PES, SHARED_TILES, TILE_REGISTERS, Hand
from ptosim.engine.state.feature_map import FeatureMapLayout
from ptosim.schema.common import ChangeRequest, SessionRequest
from ptosim.schema.fields import (
    AnyTileName,
    Binary,
    Model,
    Number,
    Pe,
    PeMask,
    Unsigned,
    between,
    spelled,
)

DataTypeName = Annotated[str, *spelled(DataType)]
HandName = Annotated[str, *spelled(Hand)]
SharedId = Annotated[int, *between(0, SHARED_TILES - 1)]
Format = Annotated[str, *spelled(("raw", "npy"))]
Extent = Annotated[int, *between(0, 65535)]
Elements = list[list[Unsigned | None]]
Values = list[list[Number | None]]
Positive = Annotated[int, *between(1, 65535)]


class FeatureMap(Model):
    """TileFeatureMapDescriptor: how TIMG2COL reads a tile as an image. Optional fields default to
    1.
    """

    layout: Annotated[str, *spelled(FeatureMapLayout)] = "NC1HWC0"
    """Either "NC1HWC0" (the default) or "NDC1HWC0"."""
    batches: Positive = 1
    depth: Positive = 1
    channel_groups: Positive = 1
    height: Positive
    width: Positive
    channels_per_group: Positive
    logical_channels: Positive
    filter_height: Positive
    filter_width: Positive
    stride_height: Positive = 1
    stride_width: Positive = 1
    dilation_height: Positive = 1
    dilation_width: Positive = 1
    pad_left: Extent = 0
    pad_right: Extent = 0
    pad_top: Extent = 0
    pad_bottom: Extent = 0
    padding: Unsigned = 0
    """The raw bits of every element outside the image."""
    transposed: bool = False


class AllocateTileRequest(ChangeRequest):
    """A new tile. Its contents are at most one of `elements`, `values` and `data`."""

    index: Annotated[int, *between(0, TILE_REGISTERS - 1)] | None = None
    """At most one place: a free register, the lowest free register of a hand ("T", the default,
    "U", "M" or "N"), or a Shared tile.
    """
    hand: HandName | None = None
    shared_id: SharedId | None = None
    data_type: DataTypeName | None = None
    """Needed, unless the tile is a predicate or its contents are a .npy file."""
    valid_rows: Extent | None = None
    """By default the shape of the contents."""
    valid_columns: Extent | None = None
    rows: Extent | None = None
    """By default the smallest physical shape and capacity that hold the valid region."""
    columns: Extent | None = None
    capacity_bytes: Annotated[int, *between(0, (1 << 32) - 1)] | None = None
    layout: Annotated[str, *spelled(Layout)] = "RowMajor"
    """By default "RowMajor"."""
    storage_kind: Annotated[str, *spelled(StorageKind)] = "Numeric"
    """One of "Numeric" (the default), "Predicate" and, from 0.58.6, "PredicateCell"."""
    predicate_basis: Annotated[str, *spelled(DataType)] | None = None
    """For a PredicateCell, the type that was compared."""
    location: Annotated[str, *spelled(Location)] | None = None
    """By default "Matrix" for a CUBE layout, and "Any" for the others."""
    pe_mask: PeMask = ALL_PES
    """All four PEs by default."""
    feature_map: FeatureMap | None = None
    pe: Pe | None = None
    """The one PE that gets the contents. By default they all do."""
    elements: Elements | None = None
    """At most one form of contents. Without any, every element is undefined."""
    values: Values | None = None
    data: Binary | None = None
    format: Format = "raw"
    """What `data` holds: "raw" (the default) or "npy"."""


class TileInfo(Model):
    """The specification's TileInfo, with the tile's place and, on request, its contents."""

    index: int | None = None
    """A Local tile has `index`, and a Shared one `shared_id`."""
    shared_id: int | None = None
    name: str | None = None
    """What it is called now: "t#1" or "S3". A tile that B.ASSEMBLE is still building has no name.
    """
    published: bool | None = None
    """For a Shared tile, whether bundles may read it yet."""
    storage_kind: str
    predicate_basis: str | None = None
    """For a PredicateCell, the type that was compared."""
    capacity_bytes: int
    rows: int
    columns: int
    valid_rows: int
    valid_columns: int
    data_type: str
    layout: str
    location: str
    contents_defined: bool
    cube_k_repeat: int
    cube_n_repeat: int
    cube_cell_count: int
    cube_storage_bytes: int
    cube_cell_rows: int
    """The shape of one CUBE cell, in elements. Zero in the other layouts."""
    cube_cell_columns: int
    element_bits: int
    """The width of an element: that of its type, or 1 in a predicate."""
    pe_mask: int
    feature_map: FeatureMap | None = None
    elements: Elements | None = None
    values: Values | None = None
    data: Binary | None = None
    """Undefined elements read as zero here."""
    defined: Binary | None = None
    """Comes with `data` if any element is undefined: a byte for each, 1 where it is defined."""


class ListTilesRequest(SessionRequest):
    pe: Pe = 0
    """Whose descriptors to show."""


class TileList(Model):
    """The allocated tiles, and how much of each pool they take."""

    tiles: list[TileInfo]
    shared_tiles: list[TileInfo]
    pool_bytes: int
    """The capacity of each PE's pool, and of the Shared pool."""
    used_bytes: list[int]
    """By PE."""
    shared_used_bytes: int


class ReleaseTileRequest(ChangeRequest):
    index: AnyTileName
    """Here and below: "32", "t#1", or "S3" for a Shared tile."""
    pe: Pe | None = None
    """The one PE that gives up its tile. By default they all do."""


class GetTileRequest(SessionRequest):
    index: AnyTileName
    pe: Pe = 0
    elements: bool = False
    """The forms of contents to include."""
    values: bool = False
    data: bool = False


class ReadTileDataRequest(SessionRequest):
    index: AnyTileName
    pe: Pe = 0
    format: Format = "raw"
    """Either "raw" (the default) or "npy"."""


class WriteTileDataRequest(ChangeRequest):
    index: AnyTileName
    pe: Pe | None = None
    """The one PE whose contents change. By default they all do."""
    format: Format = "raw"
    """Either "raw" (the default) or "npy"."""
    data: Binary


class DecodeArrayRequest(Model):
    """Bytes, such as those of memory, or a .npy file of any rank."""

    contents: Binary
    format: Format = "raw"
    """Either "raw" (the default) or "npy"."""
    data_type: DataTypeName | None = None
    """By default the file's. Its numbers are rounded to any other, as for a tile."""
    columns: Annotated[int, *between(1, (1 << 32) - 1)] | None = None
    """By default the file's last dimension, or one row of raw bytes."""
    elements: bool = False
    """The forms to give. The first two hold at most 1,048,576 elements."""
    values: bool = False
    data: bool = False


class DecodedArray(Model):
    """A matrix, in the forms of a tile's contents."""

    data_type: str
    element_bits: int
    rows: int
    columns: int
    elements: Elements | None = None
    values: Values | None = None
    data: Binary | None = None
