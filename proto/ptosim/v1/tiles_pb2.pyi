from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FeatureMap(_message.Message):
    __slots__ = ("layout", "batches", "depth", "channel_groups", "height", "width", "channels_per_group", "logical_channels", "filter_height", "filter_width", "stride_height", "stride_width", "dilation_height", "dilation_width", "pad_left", "pad_right", "pad_top", "pad_bottom", "padding", "transposed")
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    CHANNEL_GROUPS_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    CHANNELS_PER_GROUP_FIELD_NUMBER: _ClassVar[int]
    LOGICAL_CHANNELS_FIELD_NUMBER: _ClassVar[int]
    FILTER_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FILTER_WIDTH_FIELD_NUMBER: _ClassVar[int]
    STRIDE_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    STRIDE_WIDTH_FIELD_NUMBER: _ClassVar[int]
    DILATION_HEIGHT_FIELD_NUMBER: _ClassVar[int]
    DILATION_WIDTH_FIELD_NUMBER: _ClassVar[int]
    PAD_LEFT_FIELD_NUMBER: _ClassVar[int]
    PAD_RIGHT_FIELD_NUMBER: _ClassVar[int]
    PAD_TOP_FIELD_NUMBER: _ClassVar[int]
    PAD_BOTTOM_FIELD_NUMBER: _ClassVar[int]
    PADDING_FIELD_NUMBER: _ClassVar[int]
    TRANSPOSED_FIELD_NUMBER: _ClassVar[int]
    layout: str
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
    padding: int
    transposed: bool
    def __init__(self, layout: _Optional[str] = ..., batches: _Optional[int] = ..., depth: _Optional[int] = ..., channel_groups: _Optional[int] = ..., height: _Optional[int] = ..., width: _Optional[int] = ..., channels_per_group: _Optional[int] = ..., logical_channels: _Optional[int] = ..., filter_height: _Optional[int] = ..., filter_width: _Optional[int] = ..., stride_height: _Optional[int] = ..., stride_width: _Optional[int] = ..., dilation_height: _Optional[int] = ..., dilation_width: _Optional[int] = ..., pad_left: _Optional[int] = ..., pad_right: _Optional[int] = ..., pad_top: _Optional[int] = ..., pad_bottom: _Optional[int] = ..., padding: _Optional[int] = ..., transposed: _Optional[bool] = ...) -> None: ...

class AllocateTileRequest(_message.Message):
    __slots__ = ("session_id", "index", "hand", "shared_id", "data_type", "valid_rows", "valid_columns", "rows", "columns", "capacity_bytes", "layout", "storage_kind", "predicate_basis", "location", "pe_mask", "feature_map", "pe", "elements", "values", "data", "format", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    SHARED_ID_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    VALID_ROWS_FIELD_NUMBER: _ClassVar[int]
    VALID_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_BYTES_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    STORAGE_KIND_FIELD_NUMBER: _ClassVar[int]
    PREDICATE_BASIS_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    PE_MASK_FIELD_NUMBER: _ClassVar[int]
    FEATURE_MAP_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    ELEMENTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    index: int
    hand: str
    shared_id: int
    data_type: str
    valid_rows: int
    valid_columns: int
    rows: int
    columns: int
    capacity_bytes: int
    layout: str
    storage_kind: str
    predicate_basis: str
    location: str
    pe_mask: int
    feature_map: FeatureMap
    pe: int
    elements: _containers.RepeatedCompositeFieldContainer[_struct_pb2.ListValue]
    values: _containers.RepeatedCompositeFieldContainer[_struct_pb2.ListValue]
    data: bytes
    format: str
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., index: _Optional[int] = ..., hand: _Optional[str] = ..., shared_id: _Optional[int] = ..., data_type: _Optional[str] = ..., valid_rows: _Optional[int] = ..., valid_columns: _Optional[int] = ..., rows: _Optional[int] = ..., columns: _Optional[int] = ..., capacity_bytes: _Optional[int] = ..., layout: _Optional[str] = ..., storage_kind: _Optional[str] = ..., predicate_basis: _Optional[str] = ..., location: _Optional[str] = ..., pe_mask: _Optional[int] = ..., feature_map: _Optional[_Union[FeatureMap, _Mapping]] = ..., pe: _Optional[int] = ..., elements: _Optional[_Iterable[_Union[_struct_pb2.ListValue, _Mapping]]] = ..., values: _Optional[_Iterable[_Union[_struct_pb2.ListValue, _Mapping]]] = ..., data: _Optional[bytes] = ..., format: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class TileInfo(_message.Message):
    __slots__ = ("index", "shared_id", "name", "published", "storage_kind", "predicate_basis", "capacity_bytes", "rows", "columns", "valid_rows", "valid_columns", "data_type", "layout", "location", "contents_defined", "cube_k_repeat", "cube_n_repeat", "cube_cell_count", "cube_storage_bytes", "cube_cell_rows", "cube_cell_columns", "element_bits", "pe_mask", "feature_map", "elements", "values", "data", "defined")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    SHARED_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_FIELD_NUMBER: _ClassVar[int]
    STORAGE_KIND_FIELD_NUMBER: _ClassVar[int]
    PREDICATE_BASIS_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_BYTES_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    VALID_ROWS_FIELD_NUMBER: _ClassVar[int]
    VALID_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    LAYOUT_FIELD_NUMBER: _ClassVar[int]
    LOCATION_FIELD_NUMBER: _ClassVar[int]
    CONTENTS_DEFINED_FIELD_NUMBER: _ClassVar[int]
    CUBE_K_REPEAT_FIELD_NUMBER: _ClassVar[int]
    CUBE_N_REPEAT_FIELD_NUMBER: _ClassVar[int]
    CUBE_CELL_COUNT_FIELD_NUMBER: _ClassVar[int]
    CUBE_STORAGE_BYTES_FIELD_NUMBER: _ClassVar[int]
    CUBE_CELL_ROWS_FIELD_NUMBER: _ClassVar[int]
    CUBE_CELL_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_BITS_FIELD_NUMBER: _ClassVar[int]
    PE_MASK_FIELD_NUMBER: _ClassVar[int]
    FEATURE_MAP_FIELD_NUMBER: _ClassVar[int]
    ELEMENTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    DEFINED_FIELD_NUMBER: _ClassVar[int]
    index: int
    shared_id: int
    name: str
    published: bool
    storage_kind: str
    predicate_basis: str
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
    cube_cell_columns: int
    element_bits: int
    pe_mask: int
    feature_map: FeatureMap
    elements: _containers.RepeatedCompositeFieldContainer[_struct_pb2.ListValue]
    values: _containers.RepeatedCompositeFieldContainer[_struct_pb2.ListValue]
    data: bytes
    defined: bytes
    def __init__(self, index: _Optional[int] = ..., shared_id: _Optional[int] = ..., name: _Optional[str] = ..., published: _Optional[bool] = ..., storage_kind: _Optional[str] = ..., predicate_basis: _Optional[str] = ..., capacity_bytes: _Optional[int] = ..., rows: _Optional[int] = ..., columns: _Optional[int] = ..., valid_rows: _Optional[int] = ..., valid_columns: _Optional[int] = ..., data_type: _Optional[str] = ..., layout: _Optional[str] = ..., location: _Optional[str] = ..., contents_defined: _Optional[bool] = ..., cube_k_repeat: _Optional[int] = ..., cube_n_repeat: _Optional[int] = ..., cube_cell_count: _Optional[int] = ..., cube_storage_bytes: _Optional[int] = ..., cube_cell_rows: _Optional[int] = ..., cube_cell_columns: _Optional[int] = ..., element_bits: _Optional[int] = ..., pe_mask: _Optional[int] = ..., feature_map: _Optional[_Union[FeatureMap, _Mapping]] = ..., elements: _Optional[_Iterable[_Union[_struct_pb2.ListValue, _Mapping]]] = ..., values: _Optional[_Iterable[_Union[_struct_pb2.ListValue, _Mapping]]] = ..., data: _Optional[bytes] = ..., defined: _Optional[bytes] = ...) -> None: ...

class ListTilesRequest(_message.Message):
    __slots__ = ("session_id", "pe")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    pe: int
    def __init__(self, session_id: _Optional[str] = ..., pe: _Optional[int] = ...) -> None: ...

class TileList(_message.Message):
    __slots__ = ("tiles", "shared_tiles", "pool_bytes", "used_bytes", "shared_used_bytes")
    TILES_FIELD_NUMBER: _ClassVar[int]
    SHARED_TILES_FIELD_NUMBER: _ClassVar[int]
    POOL_BYTES_FIELD_NUMBER: _ClassVar[int]
    USED_BYTES_FIELD_NUMBER: _ClassVar[int]
    SHARED_USED_BYTES_FIELD_NUMBER: _ClassVar[int]
    tiles: _containers.RepeatedCompositeFieldContainer[TileInfo]
    shared_tiles: _containers.RepeatedCompositeFieldContainer[TileInfo]
    pool_bytes: int
    used_bytes: _containers.RepeatedScalarFieldContainer[int]
    shared_used_bytes: int
    def __init__(self, tiles: _Optional[_Iterable[_Union[TileInfo, _Mapping]]] = ..., shared_tiles: _Optional[_Iterable[_Union[TileInfo, _Mapping]]] = ..., pool_bytes: _Optional[int] = ..., used_bytes: _Optional[_Iterable[int]] = ..., shared_used_bytes: _Optional[int] = ...) -> None: ...

class ReleaseTileRequest(_message.Message):
    __slots__ = ("session_id", "index", "pe", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    index: str
    pe: int
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., index: _Optional[str] = ..., pe: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class GetTileRequest(_message.Message):
    __slots__ = ("session_id", "index", "pe", "elements", "values", "data")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    ELEMENTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    index: str
    pe: int
    elements: bool
    values: bool
    data: bool
    def __init__(self, session_id: _Optional[str] = ..., index: _Optional[str] = ..., pe: _Optional[int] = ..., elements: _Optional[bool] = ..., values: _Optional[bool] = ..., data: _Optional[bool] = ...) -> None: ...

class ReadTileDataRequest(_message.Message):
    __slots__ = ("session_id", "index", "pe", "format")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    index: str
    pe: int
    format: str
    def __init__(self, session_id: _Optional[str] = ..., index: _Optional[str] = ..., pe: _Optional[int] = ..., format: _Optional[str] = ...) -> None: ...

class WriteTileDataRequest(_message.Message):
    __slots__ = ("session_id", "index", "pe", "format", "data", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    index: str
    pe: int
    format: str
    data: bytes
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., index: _Optional[str] = ..., pe: _Optional[int] = ..., format: _Optional[str] = ..., data: _Optional[bytes] = ..., request_id: _Optional[str] = ...) -> None: ...

class DecodeArrayRequest(_message.Message):
    __slots__ = ("contents", "format", "data_type", "columns", "elements", "values", "data")
    CONTENTS_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ELEMENTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    contents: bytes
    format: str
    data_type: str
    columns: int
    elements: bool
    values: bool
    data: bool
    def __init__(self, contents: _Optional[bytes] = ..., format: _Optional[str] = ..., data_type: _Optional[str] = ..., columns: _Optional[int] = ..., elements: _Optional[bool] = ..., values: _Optional[bool] = ..., data: _Optional[bool] = ...) -> None: ...

class DecodedArray(_message.Message):
    __slots__ = ("data_type", "element_bits", "rows", "columns", "elements", "values", "data")
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_BITS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    ELEMENTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    data_type: str
    element_bits: int
    rows: int
    columns: int
    elements: _containers.RepeatedCompositeFieldContainer[_struct_pb2.ListValue]
    values: _containers.RepeatedCompositeFieldContainer[_struct_pb2.ListValue]
    data: bytes
    def __init__(self, data_type: _Optional[str] = ..., element_bits: _Optional[int] = ..., rows: _Optional[int] = ..., columns: _Optional[int] = ..., elements: _Optional[_Iterable[_Union[_struct_pb2.ListValue, _Mapping]]] = ..., values: _Optional[_Iterable[_Union[_struct_pb2.ListValue, _Mapping]]] = ..., data: _Optional[bytes] = ...) -> None: ...
