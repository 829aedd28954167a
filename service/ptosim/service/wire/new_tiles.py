"""The tiles that requests describe, and their contents."""

from typing import Any

from attrs import evolve
from numpy.typing import NDArray

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout, Location, StorageKind
from ptosim.engine.state.allocation import LARGEST_LOCAL_TILE, describe
from ptosim.engine.state.descriptor import MAX_EXTENT, Descriptor, Shape, TileForms
from ptosim.engine.state.feature_map import FeatureMap, FeatureMapLayout
from ptosim.engine.state.shared_file import LARGEST_SHARED_TILE
from ptosim.engine.state.tile import Tile
from ptosim.schema.tiles import (
    AllocateTileRequest,
)
from ptosim.service.wire import contents, npy
from ptosim.service.wire.programs import one_of


def overwritten(tile: Tile, data: bytes, array: NDArray[Any] | None) -> Tile:
    descriptor = tile.descriptor
    if not descriptor.contents_defined:
        descriptor = evolve(descriptor, contents_defined=True)
    if array is None:
        return tile.with_valid(descriptor, contents.bits_of_data(descriptor, data))
    return tile.with_valid(descriptor, contents.bits_of_array(descriptor, array))


def new_tile(request: AllocateTileRequest, forms: TileForms) -> Tile:
    form = one_of(request, "elements", "values", "data", required=False)
    array = None
    if request.data is not None and request.format == "npy":
        array = npy.read(request.data)
    descriptor = _descriptor(
        request, _data_type(request, array), _valid(request, form, array), forms
    )
    if request.elements is not None:
        return contents.from_elements(descriptor, request.elements)
    if request.values is not None:
        return contents.from_values(descriptor, request.values)
    blank = Tile.blank(descriptor)
    return blank if request.data is None else overwritten(blank, request.data, array)


def _data_type(request: AllocateTileRequest, array: NDArray[Any] | None) -> DataType:
    if request.data_type:
        return DataType[request.data_type]
    if request.storage_kind != "Numeric":
        return DataType.U8
    if array is not None and (data_type := contents.type_of(array)):
        return data_type
    raise InvalidInput("data_type", "a tile needs one, such as FP32")


def _valid(request: AllocateTileRequest, form: str | None, array: NDArray[Any] | None) -> Shape:
    """The valid shape: as given, else that of the contents, else the physical one."""
    rows, columns = request.valid_rows, request.valid_columns
    if rows is not None and columns is not None:
        return Shape(rows, columns)
    implied: tuple[int | None, ...] = request.rows, request.columns
    if array is not None:
        implied = array.shape
    elif form in ("elements", "values"):
        implied = contents.shape_of(form, getattr(request, form))
    rows = implied[0] if rows is None else rows
    columns = implied[1] if columns is None else columns
    if rows is None or columns is None:
        field = "valid_rows" if rows is None else "valid_columns"
        raise InvalidInput(field, "a tile needs a valid shape, or contents that have one")
    if max(rows, columns) > MAX_EXTENT:
        raise InvalidInput(str(form), f"a tile has at most {MAX_EXTENT} rows or columns")
    return Shape(rows, columns)


def _descriptor(
    request: AllocateTileRequest, data_type: DataType, valid: Shape, forms: TileForms
) -> Descriptor:
    image = None
    if given := request.feature_map:
        layout = FeatureMapLayout[given.layout]
        image = FeatureMap(layout=layout, **given.model_dump(exclude={"layout"}))
    return describe(
        data_type,
        valid,
        layout=Layout[request.layout],
        storage_kind=StorageKind[request.storage_kind],
        location=Location[request.location] if request.location else None,
        capacity_bytes=request.capacity_bytes,
        rows=request.rows,
        columns=request.columns,
        pe_mask=request.pe_mask,
        feature_map=image,
        predicate_basis=DataType[request.predicate_basis] if request.predicate_basis else None,
        forms=forms,
        largest=LARGEST_LOCAL_TILE if request.shared_id is None else LARGEST_SHARED_TILE,
    )
