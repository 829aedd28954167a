"""A tile's part: a line of JSON, then each distinct fragment's bits and definedness."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal

import numpy as np
from attrs import Attribute, asdict
from pydantic import Field

from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout, Location, StorageKind
from ptosim.engine.isa.named import Named
from ptosim.engine.state.descriptor import MAX_EXTENT, Descriptor
from ptosim.engine.state.feature_map import FeatureMap, FeatureMapLayout
from ptosim.engine.state.tile import NO_TILE, Tile
from ptosim.schema.fields import Model, spelled
from ptosim.service.store.saved import require

_LONGEST_LINE = 8192
_Extent = Annotated[int, Field(ge=0, le=MAX_EXTENT)]


class _FeatureMap(Model):
    layout: Annotated[str, *spelled(FeatureMapLayout)]
    batches: int
    depth: int
    channel_groups: int
    height: int
    width: int
    channels_per_group: int
    logical_channels: int
    filter_height: int
    filter_width: int
    stride_height: int
    stride_width: int
    dilation_height: int
    dilation_width: int
    pad_left: int
    pad_right: int
    pad_top: int
    pad_bottom: int
    padding: Annotated[int, Field(ge=0, lt=1 << 64)]
    transposed: bool


class _Fragment(Model):
    data_type: Annotated[str, *spelled(DataType)]
    layout: Annotated[str, *spelled(Layout)]
    capacity_bytes: int
    rows: _Extent
    columns: _Extent
    valid_rows: _Extent
    valid_columns: _Extent
    storage_kind: Annotated[str, *spelled(StorageKind)]
    location: Annotated[str, *spelled(Location)]
    pe_mask: Annotated[int, Field(ge=1, le=15)]
    contents_defined: bool
    feature_map: _FeatureMap | None
    predicate_basis: Annotated[str, *spelled(DataType)] | None = None
    freed: bool = False
    covered: Annotated[int, Field(ge=1, lt=1 << 512)] | None = None
    saved_shape: tuple[_Extent, _Extent]
    """The top left of the physical shape. All beyond it is undefined."""
    defined: Literal["all", "some", "none"]
    """`all` has bits, `some` has bits and then a byte for each element, and `none` has neither."""


class _Line(Model):
    fragments: list[_Fragment]
    by_pe: list[int | None]
    """Which fragment each PE holds in this register, if any. A Shared tile has one entry."""


def save_tiles(tiles: Sequence[Tile]) -> bytes:
    distinct = [tile for tile in dict.fromkeys(tiles) if tile is not NO_TILE]
    forms, payloads = [], []
    for tile in distinct:
        defined = "all" if tile.defined is None else "some" if tile.defined.any() else "none"
        forms.append((tile.descriptor, tile.bits.shape, defined))
        if defined != "none":
            payloads.append(np.asarray(tile.bits, _little_endian(tile.descriptor)).tobytes())
        if tile.defined is not None and defined == "some":
            payloads.append(tile.defined.tobytes())
    by_pe = tuple([None if tile is NO_TILE else distinct.index(tile) for tile in tiles])
    return b"".join([_line(tuple(forms), by_pe), *payloads])


@lru_cache(maxsize=1024)
def _line(forms: tuple[tuple[Descriptor, Any, str], ...], by_pe: tuple[int | None, ...]) -> bytes:
    fragments = [
        asdict(descriptor, filter=_is_saved) | {"saved_shape": shape, "defined": defined}
        for descriptor, shape, defined in forms
    ]
    line = {"fragments": fragments, "by_pe": by_pe}
    return json.dumps(line, separators=(",", ":"), default=_plain).encode() + b"\n"


def _is_saved(field: "Attribute[Any]", value: object) -> bool:
    """With its optional fields, a tile of 1 KiB would not fit three times in a page of SQLite."""
    saved = _Fragment.model_fields.get(field.name)
    return not saved or value is not saved.default


def _plain(value: Named | np.generic) -> object:
    return value.name if isinstance(value, Named) else value.item()


def load_tiles(part: bytes, count: int) -> tuple[Tile, ...]:
    end = part.find(b"\n", 0, _LONGEST_LINE) + 1
    line, rest = _Line.model_validate_json(part[:end]), memoryview(part)[end:]
    require(len(line.by_pe) == count, f"expected {count} entries in by_pe")
    held = set(line.by_pe) - {None}
    require(held and held == set(range(len(line.fragments))), "by_pe does not match fragments")
    tiles = []
    for fragment in line.fragments:
        tile, rest = _load(fragment, rest)
        tiles.append(tile)
    require(not rest, "it has more bytes than its shape holds")
    return tuple(NO_TILE if number is None else tiles[number] for number in line.by_pe)


def _load(saved: _Fragment, data: memoryview) -> tuple[Tile, memoryview]:
    descriptor, shape = _descriptor(saved), saved.saved_shape
    carrier, elements = descriptor.data_type.carrier, shape[0] * shape[1]
    if saved.defined == "none":
        zeros = np.broadcast_to(carrier.type(0), shape)
        return Tile(descriptor, zeros, np.broadcast_to(False, shape)), data
    middle = elements * carrier.itemsize
    end = middle + elements if saved.defined == "some" else middle
    require(end <= len(data), "it has fewer bytes than its shape holds")
    bits = np.frombuffer(data[:middle], _little_endian(descriptor)).reshape(shape).astype(carrier)
    mask = np.frombuffer(data[middle:end], np.uint8) != 0
    defined = mask.reshape(shape) if saved.defined == "some" else None
    return Tile(descriptor, bits, defined), data[end:]


def _descriptor(saved: _Fragment) -> Descriptor:
    image = None
    if given := saved.feature_map:
        layout = FeatureMapLayout[given.layout]
        image = FeatureMap(layout=layout, **given.model_dump(exclude={"layout"}))
    return Descriptor(
        data_type=DataType[saved.data_type],
        layout=Layout[saved.layout],
        capacity_bytes=saved.capacity_bytes,
        rows=saved.rows,
        columns=saved.columns,
        valid_rows=saved.valid_rows,
        valid_columns=saved.valid_columns,
        storage_kind=StorageKind[saved.storage_kind],
        location=Location[saved.location],
        pe_mask=saved.pe_mask,
        contents_defined=saved.contents_defined,
        feature_map=image,
        predicate_basis=DataType[saved.predicate_basis] if saved.predicate_basis else None,
        freed=saved.freed,
        covered=saved.covered,
    )


def _little_endian(descriptor: Descriptor) -> np.dtype[Any]:
    return descriptor.data_type.carrier.newbyteorder("<")
