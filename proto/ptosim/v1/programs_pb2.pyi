from google.protobuf import struct_pb2 as _struct_pb2
from ptosim.v1 import execution_pb2 as _execution_pb2
from ptosim.v1 import places_pb2 as _places_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LoadRequest(_message.Message):
    __slots__ = ("session_id", "pes", "call", "arguments", "strict", "program", "assembly", "name", "gprs", "memory", "files", "pe", "with_code", "request_id")
    class GprsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    PES_FIELD_NUMBER: _ClassVar[int]
    CALL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    PROGRAM_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    GPRS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    WITH_CODE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    pes: int
    call: str
    arguments: _containers.RepeatedScalarFieldContainer[str]
    strict: bool
    program: bytes
    assembly: str
    name: str
    gprs: _containers.ScalarMap[str, str]
    memory: _containers.RepeatedCompositeFieldContainer[_places_pb2.Piece]
    files: _containers.ScalarMap[str, bytes]
    pe: str
    with_code: bool
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., pes: _Optional[int] = ..., call: _Optional[str] = ..., arguments: _Optional[_Iterable[str]] = ..., strict: _Optional[bool] = ..., program: _Optional[bytes] = ..., assembly: _Optional[str] = ..., name: _Optional[str] = ..., gprs: _Optional[_Mapping[str, str]] = ..., memory: _Optional[_Iterable[_Union[_places_pb2.Piece, _Mapping]]] = ..., files: _Optional[_Mapping[str, bytes]] = ..., pe: _Optional[str] = ..., with_code: _Optional[bool] = ..., request_id: _Optional[str] = ...) -> None: ...

class SymbolInfo(_message.Message):
    __slots__ = ("name", "address", "size")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    name: str
    address: int
    size: int
    def __init__(self, name: _Optional[str] = ..., address: _Optional[int] = ..., size: _Optional[int] = ...) -> None: ...

class ProgramCode(_message.Message):
    __slots__ = ("listing", "addresses", "lines")
    LISTING_FIELD_NUMBER: _ClassVar[int]
    ADDRESSES_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    listing: str
    addresses: _containers.RepeatedScalarFieldContainer[int]
    lines: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, listing: _Optional[str] = ..., addresses: _Optional[_Iterable[int]] = ..., lines: _Optional[_Iterable[int]] = ...) -> None: ...

class LoadResult(_message.Message):
    __slots__ = ("entry", "symbols", "warnings", "code")
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    entry: int
    symbols: _containers.RepeatedCompositeFieldContainer[SymbolInfo]
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    code: ProgramCode
    def __init__(self, entry: _Optional[int] = ..., symbols: _Optional[_Iterable[_Union[SymbolInfo, _Mapping]]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ..., code: _Optional[_Union[ProgramCode, _Mapping]] = ...) -> None: ...

class ResumeRequest(_message.Message):
    __slots__ = ("session_id", "max_steps", "max_seconds", "stop", "warnings", "breakpoints", "step", "count", "pe", "recent", "pool_use", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    MAX_STEPS_FIELD_NUMBER: _ClassVar[int]
    MAX_SECONDS_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    BREAKPOINTS_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    RECENT_FIELD_NUMBER: _ClassVar[int]
    POOL_USE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    max_steps: int
    max_seconds: int
    stop: str
    warnings: bool
    breakpoints: _containers.RepeatedScalarFieldContainer[str]
    step: str
    count: int
    pe: int
    recent: int
    pool_use: bool
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., max_steps: _Optional[int] = ..., max_seconds: _Optional[int] = ..., stop: _Optional[str] = ..., warnings: _Optional[bool] = ..., breakpoints: _Optional[_Iterable[str]] = ..., step: _Optional[str] = ..., count: _Optional[int] = ..., pe: _Optional[int] = ..., recent: _Optional[int] = ..., pool_use: _Optional[bool] = ..., request_id: _Optional[str] = ...) -> None: ...

class PeInfo(_message.Message):
    __slots__ = ("pc", "symbol", "line", "pe", "state", "instruction", "waits_for", "exit_status", "steps", "blocks")
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTION_FIELD_NUMBER: _ClassVar[int]
    WAITS_FOR_FIELD_NUMBER: _ClassVar[int]
    EXIT_STATUS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    BLOCKS_FIELD_NUMBER: _ClassVar[int]
    pc: int
    symbol: str
    line: int
    pe: int
    state: str
    instruction: str
    waits_for: str
    exit_status: int
    steps: int
    blocks: int
    def __init__(self, pc: _Optional[int] = ..., symbol: _Optional[str] = ..., line: _Optional[int] = ..., pe: _Optional[int] = ..., state: _Optional[str] = ..., instruction: _Optional[str] = ..., waits_for: _Optional[str] = ..., exit_status: _Optional[int] = ..., steps: _Optional[int] = ..., blocks: _Optional[int] = ...) -> None: ...

class ProgramResult(_message.Message):
    __slots__ = ("outcome", "exit_status", "limit", "steps", "stdout", "stdout_data", "fault", "warnings", "pes", "isa")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    EXIT_STATUS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    STDOUT_FIELD_NUMBER: _ClassVar[int]
    STDOUT_DATA_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    PES_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    outcome: str
    exit_status: int
    limit: str
    steps: int
    stdout: str
    stdout_data: bytes
    fault: _execution_pb2.Fault
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    pes: _containers.RepeatedCompositeFieldContainer[PeInfo]
    isa: str
    def __init__(self, outcome: _Optional[str] = ..., exit_status: _Optional[int] = ..., limit: _Optional[str] = ..., steps: _Optional[int] = ..., stdout: _Optional[str] = ..., stdout_data: _Optional[bytes] = ..., fault: _Optional[_Union[_execution_pb2.Fault, _Mapping]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ..., pes: _Optional[_Iterable[_Union[PeInfo, _Mapping]]] = ..., isa: _Optional[str] = ...) -> None: ...

class RecentBundles(_message.Message):
    __slots__ = ("pe", "bundles")
    PE_FIELD_NUMBER: _ClassVar[int]
    BUNDLES_FIELD_NUMBER: _ClassVar[int]
    pe: int
    bundles: _containers.RepeatedCompositeFieldContainer[_execution_pb2.BundleResult]
    def __init__(self, pe: _Optional[int] = ..., bundles: _Optional[_Iterable[_Union[_execution_pb2.BundleResult, _Mapping]]] = ...) -> None: ...

class PoolSample(_message.Message):
    __slots__ = ("pc", "symbol", "line", "steps", "used_bytes")
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    USED_BYTES_FIELD_NUMBER: _ClassVar[int]
    pc: int
    symbol: str
    line: int
    steps: int
    used_bytes: int
    def __init__(self, pc: _Optional[int] = ..., symbol: _Optional[str] = ..., line: _Optional[int] = ..., steps: _Optional[int] = ..., used_bytes: _Optional[int] = ...) -> None: ...

class PoolUse(_message.Message):
    __slots__ = ("pe", "samples")
    PE_FIELD_NUMBER: _ClassVar[int]
    SAMPLES_FIELD_NUMBER: _ClassVar[int]
    pe: int
    samples: _containers.RepeatedCompositeFieldContainer[PoolSample]
    def __init__(self, pe: _Optional[int] = ..., samples: _Optional[_Iterable[_Union[PoolSample, _Mapping]]] = ...) -> None: ...

class ResumeResult(_message.Message):
    __slots__ = ("outcome", "exit_status", "limit", "steps", "stdout", "stdout_data", "fault", "warnings", "pes", "isa", "recent", "pool_use")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    EXIT_STATUS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    STDOUT_FIELD_NUMBER: _ClassVar[int]
    STDOUT_DATA_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    PES_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    RECENT_FIELD_NUMBER: _ClassVar[int]
    POOL_USE_FIELD_NUMBER: _ClassVar[int]
    outcome: str
    exit_status: int
    limit: str
    steps: int
    stdout: str
    stdout_data: bytes
    fault: _execution_pb2.Fault
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    pes: _containers.RepeatedCompositeFieldContainer[PeInfo]
    isa: str
    recent: _containers.RepeatedCompositeFieldContainer[RecentBundles]
    pool_use: _containers.RepeatedCompositeFieldContainer[PoolUse]
    def __init__(self, outcome: _Optional[str] = ..., exit_status: _Optional[int] = ..., limit: _Optional[str] = ..., steps: _Optional[int] = ..., stdout: _Optional[str] = ..., stdout_data: _Optional[bytes] = ..., fault: _Optional[_Union[_execution_pb2.Fault, _Mapping]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ..., pes: _Optional[_Iterable[_Union[PeInfo, _Mapping]]] = ..., isa: _Optional[str] = ..., recent: _Optional[_Iterable[_Union[RecentBundles, _Mapping]]] = ..., pool_use: _Optional[_Iterable[_Union[PoolUse, _Mapping]]] = ...) -> None: ...

class FileList(_message.Message):
    __slots__ = ("files",)
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    FILES_FIELD_NUMBER: _ClassVar[int]
    files: _containers.ScalarMap[str, bytes]
    def __init__(self, files: _Optional[_Mapping[str, bytes]] = ...) -> None: ...

class ExecRequest(_message.Message):
    __slots__ = ("tile_names", "tile_lifetime", "memory_bytes", "isa", "allow", "pes", "call", "arguments", "strict", "program", "assembly", "name", "gprs", "memory", "files", "max_steps", "max_seconds", "stop", "warnings", "dump", "deny")
    class GprsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    TILE_NAMES_FIELD_NUMBER: _ClassVar[int]
    TILE_LIFETIME_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    PES_FIELD_NUMBER: _ClassVar[int]
    CALL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_FIELD_NUMBER: _ClassVar[int]
    STRICT_FIELD_NUMBER: _ClassVar[int]
    PROGRAM_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    GPRS_FIELD_NUMBER: _ClassVar[int]
    MEMORY_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    MAX_STEPS_FIELD_NUMBER: _ClassVar[int]
    MAX_SECONDS_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    DUMP_FIELD_NUMBER: _ClassVar[int]
    DENY_FIELD_NUMBER: _ClassVar[int]
    tile_names: str
    tile_lifetime: str
    memory_bytes: int
    isa: str
    allow: _containers.RepeatedScalarFieldContainer[str]
    pes: int
    call: str
    arguments: _containers.RepeatedScalarFieldContainer[str]
    strict: bool
    program: bytes
    assembly: str
    name: str
    gprs: _containers.ScalarMap[str, str]
    memory: _containers.RepeatedCompositeFieldContainer[_places_pb2.Piece]
    files: _containers.ScalarMap[str, bytes]
    max_steps: int
    max_seconds: int
    stop: str
    warnings: bool
    dump: _containers.RepeatedScalarFieldContainer[str]
    deny: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, tile_names: _Optional[str] = ..., tile_lifetime: _Optional[str] = ..., memory_bytes: _Optional[int] = ..., isa: _Optional[str] = ..., allow: _Optional[_Iterable[str]] = ..., pes: _Optional[int] = ..., call: _Optional[str] = ..., arguments: _Optional[_Iterable[str]] = ..., strict: _Optional[bool] = ..., program: _Optional[bytes] = ..., assembly: _Optional[str] = ..., name: _Optional[str] = ..., gprs: _Optional[_Mapping[str, str]] = ..., memory: _Optional[_Iterable[_Union[_places_pb2.Piece, _Mapping]]] = ..., files: _Optional[_Mapping[str, bytes]] = ..., max_steps: _Optional[int] = ..., max_seconds: _Optional[int] = ..., stop: _Optional[str] = ..., warnings: _Optional[bool] = ..., dump: _Optional[_Iterable[str]] = ..., deny: _Optional[_Iterable[str]] = ...) -> None: ...

class ExecResult(_message.Message):
    __slots__ = ("outcome", "exit_status", "limit", "steps", "stdout", "stdout_data", "fault", "warnings", "pes", "isa", "gprs", "dumps", "files", "denied")
    class DumpsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    class FilesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    EXIT_STATUS_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    STDOUT_FIELD_NUMBER: _ClassVar[int]
    STDOUT_DATA_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    PES_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    GPRS_FIELD_NUMBER: _ClassVar[int]
    DUMPS_FIELD_NUMBER: _ClassVar[int]
    FILES_FIELD_NUMBER: _ClassVar[int]
    DENIED_FIELD_NUMBER: _ClassVar[int]
    outcome: str
    exit_status: int
    limit: str
    steps: int
    stdout: str
    stdout_data: bytes
    fault: _execution_pb2.Fault
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    pes: _containers.RepeatedCompositeFieldContainer[PeInfo]
    isa: str
    gprs: _containers.RepeatedCompositeFieldContainer[_struct_pb2.Struct]
    dumps: _containers.ScalarMap[str, bytes]
    files: _containers.ScalarMap[str, bytes]
    denied: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, outcome: _Optional[str] = ..., exit_status: _Optional[int] = ..., limit: _Optional[str] = ..., steps: _Optional[int] = ..., stdout: _Optional[str] = ..., stdout_data: _Optional[bytes] = ..., fault: _Optional[_Union[_execution_pb2.Fault, _Mapping]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ..., pes: _Optional[_Iterable[_Union[PeInfo, _Mapping]]] = ..., isa: _Optional[str] = ..., gprs: _Optional[_Iterable[_Union[_struct_pb2.Struct, _Mapping]]] = ..., dumps: _Optional[_Mapping[str, bytes]] = ..., files: _Optional[_Mapping[str, bytes]] = ..., denied: _Optional[_Iterable[str]] = ...) -> None: ...
