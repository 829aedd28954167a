from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CreateSessionRequest(_message.Message):
    __slots__ = ("tile_names", "tile_lifetime", "memory_bytes", "isa", "allow", "name", "idle_seconds", "request_id")
    TILE_NAMES_FIELD_NUMBER: _ClassVar[int]
    TILE_LIFETIME_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    IDLE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    tile_names: str
    tile_lifetime: str
    memory_bytes: int
    isa: str
    allow: _containers.RepeatedScalarFieldContainer[str]
    name: str
    idle_seconds: int
    request_id: str
    def __init__(self, tile_names: _Optional[str] = ..., tile_lifetime: _Optional[str] = ..., memory_bytes: _Optional[int] = ..., isa: _Optional[str] = ..., allow: _Optional[_Iterable[str]] = ..., name: _Optional[str] = ..., idle_seconds: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class SessionInfo(_message.Message):
    __slots__ = ("session_id", "name", "create_time", "isa", "tile_names", "tile_lifetime", "allow", "memory_bytes", "idle_seconds", "expire_time", "owner", "readers", "read_only", "damage")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    TILE_NAMES_FIELD_NUMBER: _ClassVar[int]
    TILE_LIFETIME_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    IDLE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    EXPIRE_TIME_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    READERS_FIELD_NUMBER: _ClassVar[int]
    READ_ONLY_FIELD_NUMBER: _ClassVar[int]
    DAMAGE_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    name: str
    create_time: str
    isa: str
    tile_names: str
    tile_lifetime: str
    allow: _containers.RepeatedScalarFieldContainer[str]
    memory_bytes: int
    idle_seconds: int
    expire_time: str
    owner: str
    readers: _containers.RepeatedScalarFieldContainer[str]
    read_only: bool
    damage: str
    def __init__(self, session_id: _Optional[str] = ..., name: _Optional[str] = ..., create_time: _Optional[str] = ..., isa: _Optional[str] = ..., tile_names: _Optional[str] = ..., tile_lifetime: _Optional[str] = ..., allow: _Optional[_Iterable[str]] = ..., memory_bytes: _Optional[int] = ..., idle_seconds: _Optional[int] = ..., expire_time: _Optional[str] = ..., owner: _Optional[str] = ..., readers: _Optional[_Iterable[str]] = ..., read_only: _Optional[bool] = ..., damage: _Optional[str] = ...) -> None: ...

class ShareSessionRequest(_message.Message):
    __slots__ = ("session_id", "readers", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    READERS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    readers: _containers.RepeatedScalarFieldContainer[str]
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., readers: _Optional[_Iterable[str]] = ..., request_id: _Optional[str] = ...) -> None: ...

class UpdateSessionRequest(_message.Message):
    __slots__ = ("session_id", "name", "add_readers", "remove_readers", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    ADD_READERS_FIELD_NUMBER: _ClassVar[int]
    REMOVE_READERS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    name: str
    add_readers: _containers.RepeatedScalarFieldContainer[str]
    remove_readers: _containers.RepeatedScalarFieldContainer[str]
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., name: _Optional[str] = ..., add_readers: _Optional[_Iterable[str]] = ..., remove_readers: _Optional[_Iterable[str]] = ..., request_id: _Optional[str] = ...) -> None: ...

class SetExpiryRequest(_message.Message):
    __slots__ = ("session_id", "idle_seconds", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    IDLE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    idle_seconds: int
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., idle_seconds: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class ImportSessionRequest(_message.Message):
    __slots__ = ("data", "request_id")
    DATA_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    request_id: str
    def __init__(self, data: _Optional[bytes] = ..., request_id: _Optional[str] = ...) -> None: ...

class ListSessionsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class SessionList(_message.Message):
    __slots__ = ("sessions", "next_page_token")
    SESSIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    sessions: _containers.RepeatedCompositeFieldContainer[SessionInfo]
    next_page_token: str
    def __init__(self, sessions: _Optional[_Iterable[_Union[SessionInfo, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ReadGprsRequest(_message.Message):
    __slots__ = ("session_id", "pe")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    pe: int
    def __init__(self, session_id: _Optional[str] = ..., pe: _Optional[int] = ...) -> None: ...

class WriteGprsRequest(_message.Message):
    __slots__ = ("session_id", "gprs", "pe", "request_id")
    class GprsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    GPRS_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    gprs: _containers.ScalarMap[str, int]
    pe: int
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., gprs: _Optional[_Mapping[str, int]] = ..., pe: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class Gprs(_message.Message):
    __slots__ = ("gprs",)
    class GprsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    GPRS_FIELD_NUMBER: _ClassVar[int]
    gprs: _containers.ScalarMap[str, int]
    def __init__(self, gprs: _Optional[_Mapping[str, int]] = ...) -> None: ...

class ReadScalarsRequest(_message.Message):
    __slots__ = ("session_id", "pe")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    pe: int
    def __init__(self, session_id: _Optional[str] = ..., pe: _Optional[int] = ...) -> None: ...

class WriteScalarsRequest(_message.Message):
    __slots__ = ("session_id", "pe", "pc", "t", "u", "flags", "rounding", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    T_FIELD_NUMBER: _ClassVar[int]
    U_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    ROUNDING_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    pe: int
    pc: str
    t: _containers.RepeatedScalarFieldContainer[int]
    u: _containers.RepeatedScalarFieldContainer[int]
    flags: int
    rounding: int
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., pe: _Optional[int] = ..., pc: _Optional[str] = ..., t: _Optional[_Iterable[int]] = ..., u: _Optional[_Iterable[int]] = ..., flags: _Optional[int] = ..., rounding: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class Scalars(_message.Message):
    __slots__ = ("pc", "t", "u", "flags", "rounding")
    PC_FIELD_NUMBER: _ClassVar[int]
    T_FIELD_NUMBER: _ClassVar[int]
    U_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    ROUNDING_FIELD_NUMBER: _ClassVar[int]
    pc: int
    t: _containers.RepeatedScalarFieldContainer[int]
    u: _containers.RepeatedScalarFieldContainer[int]
    flags: int
    rounding: int
    def __init__(self, pc: _Optional[int] = ..., t: _Optional[_Iterable[int]] = ..., u: _Optional[_Iterable[int]] = ..., flags: _Optional[int] = ..., rounding: _Optional[int] = ...) -> None: ...

class ReadMemoryRequest(_message.Message):
    __slots__ = ("session_id", "address", "length")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    address: int
    length: int
    def __init__(self, session_id: _Optional[str] = ..., address: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class WriteMemoryRequest(_message.Message):
    __slots__ = ("session_id", "address", "data", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    address: int
    data: bytes
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., address: _Optional[int] = ..., data: _Optional[bytes] = ..., request_id: _Optional[str] = ...) -> None: ...
