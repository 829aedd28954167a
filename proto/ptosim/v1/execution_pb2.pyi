from google.protobuf import struct_pb2 as _struct_pb2
from ptosim.v1 import bundles_pb2 as _bundles_pb2
from ptosim.v1 import places_pb2 as _places_pb2
from ptosim.v1 import tiles_pb2 as _tiles_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Instruction(_message.Message):
    __slots__ = ("op", "operands")
    OP_FIELD_NUMBER: _ClassVar[int]
    OPERANDS_FIELD_NUMBER: _ClassVar[int]
    op: str
    operands: _struct_pb2.Struct
    def __init__(self, op: _Optional[str] = ..., operands: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class CommitBundleRequest(_message.Message):
    __slots__ = ("session_id", "warnings", "pe", "check_only", "trace", "origins", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    CHECK_ONLY_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    warnings: bool
    pe: str
    check_only: bool
    trace: bool
    origins: bool
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., warnings: _Optional[bool] = ..., pe: _Optional[str] = ..., check_only: _Optional[bool] = ..., trace: _Optional[bool] = ..., origins: _Optional[bool] = ..., request_id: _Optional[str] = ...) -> None: ...

class DispatchRequest(_message.Message):
    __slots__ = ("session_id", "warnings", "pe", "check_only", "trace", "origins", "bundles", "commands", "code", "assembly", "instruction", "first_command", "max_bundles", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    CHECK_ONLY_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    BUNDLES_FIELD_NUMBER: _ClassVar[int]
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    INSTRUCTION_FIELD_NUMBER: _ClassVar[int]
    FIRST_COMMAND_FIELD_NUMBER: _ClassVar[int]
    MAX_BUNDLES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    warnings: bool
    pe: str
    check_only: bool
    trace: bool
    origins: bool
    bundles: _containers.RepeatedCompositeFieldContainer[_bundles_pb2.Bundle]
    commands: _containers.RepeatedScalarFieldContainer[str]
    code: bytes
    assembly: str
    instruction: Instruction
    first_command: int
    max_bundles: int
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., warnings: _Optional[bool] = ..., pe: _Optional[str] = ..., check_only: _Optional[bool] = ..., trace: _Optional[bool] = ..., origins: _Optional[bool] = ..., bundles: _Optional[_Iterable[_Union[_bundles_pb2.Bundle, _Mapping]]] = ..., commands: _Optional[_Iterable[str]] = ..., code: _Optional[bytes] = ..., assembly: _Optional[str] = ..., instruction: _Optional[_Union[Instruction, _Mapping]] = ..., first_command: _Optional[int] = ..., max_bundles: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("code", "rule", "message", "operation", "operand", "expected", "actual", "tile", "tile_name", "tile_line", "tile_pc", "element", "address", "pe", "command", "bundle_index", "line", "bundle", "pc", "symbol", "block", "calls")
    CODE_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    OPERAND_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    ACTUAL_FIELD_NUMBER: _ClassVar[int]
    TILE_FIELD_NUMBER: _ClassVar[int]
    TILE_NAME_FIELD_NUMBER: _ClassVar[int]
    TILE_LINE_FIELD_NUMBER: _ClassVar[int]
    TILE_PC_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    BUNDLE_INDEX_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    BUNDLE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    CALLS_FIELD_NUMBER: _ClassVar[int]
    code: str
    rule: str
    message: str
    operation: str
    operand: str
    expected: str
    actual: str
    tile: int
    tile_name: str
    tile_line: int
    tile_pc: int
    element: _containers.RepeatedScalarFieldContainer[int]
    address: int
    pe: int
    command: int
    bundle_index: int
    line: int
    bundle: _bundles_pb2.Bundle
    pc: int
    symbol: str
    block: _containers.RepeatedCompositeFieldContainer[_places_pb2.CodeLine]
    calls: _containers.RepeatedCompositeFieldContainer[_places_pb2.Place]
    def __init__(self, code: _Optional[str] = ..., rule: _Optional[str] = ..., message: _Optional[str] = ..., operation: _Optional[str] = ..., operand: _Optional[str] = ..., expected: _Optional[str] = ..., actual: _Optional[str] = ..., tile: _Optional[int] = ..., tile_name: _Optional[str] = ..., tile_line: _Optional[int] = ..., tile_pc: _Optional[int] = ..., element: _Optional[_Iterable[int]] = ..., address: _Optional[int] = ..., pe: _Optional[int] = ..., command: _Optional[int] = ..., bundle_index: _Optional[int] = ..., line: _Optional[int] = ..., bundle: _Optional[_Union[_bundles_pb2.Bundle, _Mapping]] = ..., pc: _Optional[int] = ..., symbol: _Optional[str] = ..., block: _Optional[_Iterable[_Union[_places_pb2.CodeLine, _Mapping]]] = ..., calls: _Optional[_Iterable[_Union[_places_pb2.Place, _Mapping]]] = ...) -> None: ...

class TracedOperand(_message.Message):
    __slots__ = ("name", "role", "tile")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    TILE_FIELD_NUMBER: _ClassVar[int]
    name: str
    role: str
    tile: _tiles_pb2.TileInfo
    def __init__(self, name: _Optional[str] = ..., role: _Optional[str] = ..., tile: _Optional[_Union[_tiles_pb2.TileInfo, _Mapping]] = ...) -> None: ...

class MemoryAccess(_message.Message):
    __slots__ = ("kind", "address", "length")
    KIND_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    kind: str
    address: int
    length: int
    def __init__(self, kind: _Optional[str] = ..., address: _Optional[int] = ..., length: _Optional[int] = ...) -> None: ...

class Origins(_message.Message):
    __slots__ = ("rows", "columns", "parts", "source", "row", "column")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    ROW_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    rows: int
    columns: int
    parts: int
    source: _containers.RepeatedScalarFieldContainer[int]
    row: _containers.RepeatedScalarFieldContainer[int]
    column: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, rows: _Optional[int] = ..., columns: _Optional[int] = ..., parts: _Optional[int] = ..., source: _Optional[_Iterable[int]] = ..., row: _Optional[_Iterable[int]] = ..., column: _Optional[_Iterable[int]] = ...) -> None: ...

class TracedRun(_message.Message):
    __slots__ = ("pe", "sources", "destinations", "scalars", "flags", "accesses", "origins")
    class ScalarsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    PE_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    DESTINATIONS_FIELD_NUMBER: _ClassVar[int]
    SCALARS_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    ACCESSES_FIELD_NUMBER: _ClassVar[int]
    ORIGINS_FIELD_NUMBER: _ClassVar[int]
    pe: int
    sources: _containers.RepeatedCompositeFieldContainer[TracedOperand]
    destinations: _containers.RepeatedCompositeFieldContainer[TracedOperand]
    scalars: _containers.ScalarMap[str, int]
    flags: int
    accesses: _containers.RepeatedCompositeFieldContainer[MemoryAccess]
    origins: Origins
    def __init__(self, pe: _Optional[int] = ..., sources: _Optional[_Iterable[_Union[TracedOperand, _Mapping]]] = ..., destinations: _Optional[_Iterable[_Union[TracedOperand, _Mapping]]] = ..., scalars: _Optional[_Mapping[str, int]] = ..., flags: _Optional[int] = ..., accesses: _Optional[_Iterable[_Union[MemoryAccess, _Mapping]]] = ..., origins: _Optional[_Union[Origins, _Mapping]] = ...) -> None: ...

class Trace(_message.Message):
    __slots__ = ("command", "line", "pc", "steps", "runs", "text")
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    command: int
    line: int
    pc: int
    steps: int
    runs: _containers.RepeatedCompositeFieldContainer[TracedRun]
    text: str
    def __init__(self, command: _Optional[int] = ..., line: _Optional[int] = ..., pc: _Optional[int] = ..., steps: _Optional[int] = ..., runs: _Optional[_Iterable[_Union[TracedRun, _Mapping]]] = ..., text: _Optional[str] = ...) -> None: ...

class BundleResult(_message.Message):
    __slots__ = ("operation", "sources", "destinations", "flags", "shared_sources", "shared_destinations", "unpublished", "trace")
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    DESTINATIONS_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    SHARED_SOURCES_FIELD_NUMBER: _ClassVar[int]
    SHARED_DESTINATIONS_FIELD_NUMBER: _ClassVar[int]
    UNPUBLISHED_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    operation: str
    sources: _containers.RepeatedScalarFieldContainer[int]
    destinations: _containers.RepeatedScalarFieldContainer[int]
    flags: int
    shared_sources: _containers.RepeatedScalarFieldContainer[int]
    shared_destinations: _containers.RepeatedScalarFieldContainer[int]
    unpublished: int
    trace: Trace
    def __init__(self, operation: _Optional[str] = ..., sources: _Optional[_Iterable[int]] = ..., destinations: _Optional[_Iterable[int]] = ..., flags: _Optional[int] = ..., shared_sources: _Optional[_Iterable[int]] = ..., shared_destinations: _Optional[_Iterable[int]] = ..., unpublished: _Optional[int] = ..., trace: _Optional[_Union[Trace, _Mapping]] = ...) -> None: ...

class Wait(_message.Message):
    __slots__ = ("shared_id", "command", "bundle_index", "line")
    SHARED_ID_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    BUNDLE_INDEX_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    shared_id: int
    command: int
    bundle_index: int
    line: int
    def __init__(self, shared_id: _Optional[int] = ..., command: _Optional[int] = ..., bundle_index: _Optional[int] = ..., line: _Optional[int] = ...) -> None: ...

class DispatchResult(_message.Message):
    __slots__ = ("fault", "waiting", "next_command", "flags", "bundles", "warnings")
    FAULT_FIELD_NUMBER: _ClassVar[int]
    WAITING_FIELD_NUMBER: _ClassVar[int]
    NEXT_COMMAND_FIELD_NUMBER: _ClassVar[int]
    FLAGS_FIELD_NUMBER: _ClassVar[int]
    BUNDLES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    fault: Fault
    waiting: Wait
    next_command: int
    flags: int
    bundles: _containers.RepeatedCompositeFieldContainer[BundleResult]
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    def __init__(self, fault: _Optional[_Union[Fault, _Mapping]] = ..., waiting: _Optional[_Union[Wait, _Mapping]] = ..., next_command: _Optional[int] = ..., flags: _Optional[int] = ..., bundles: _Optional[_Iterable[_Union[BundleResult, _Mapping]]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ...) -> None: ...

class BindBundleRequest(_message.Message):
    __slots__ = ("session_id", "bundle", "request_id")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    BUNDLE_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    bundle: _bundles_pb2.Bundle
    request_id: str
    def __init__(self, session_id: _Optional[str] = ..., bundle: _Optional[_Union[_bundles_pb2.Bundle, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class BundleState(_message.Message):
    __slots__ = ("bundle", "fault")
    BUNDLE_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    bundle: _bundles_pb2.Bundle
    fault: Fault
    def __init__(self, bundle: _Optional[_Union[_bundles_pb2.Bundle, _Mapping]] = ..., fault: _Optional[_Union[Fault, _Mapping]] = ...) -> None: ...

class FaultState(_message.Message):
    __slots__ = ("fault",)
    FAULT_FIELD_NUMBER: _ClassVar[int]
    fault: Fault
    def __init__(self, fault: _Optional[_Union[Fault, _Mapping]] = ...) -> None: ...

class QueryRequest(_message.Message):
    __slots__ = ("session_id", "check", "tile", "source", "broadcast", "offsets", "axis", "extent", "pe")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    CHECK_FIELD_NUMBER: _ClassVar[int]
    TILE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    BROADCAST_FIELD_NUMBER: _ClassVar[int]
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    AXIS_FIELD_NUMBER: _ClassVar[int]
    EXTENT_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    check: str
    tile: str
    source: str
    broadcast: str
    offsets: str
    axis: str
    extent: int
    pe: int
    def __init__(self, session_id: _Optional[str] = ..., check: _Optional[str] = ..., tile: _Optional[str] = ..., source: _Optional[str] = ..., broadcast: _Optional[str] = ..., offsets: _Optional[str] = ..., axis: _Optional[str] = ..., extent: _Optional[int] = ..., pe: _Optional[int] = ...) -> None: ...

class QueryResult(_message.Message):
    __slots__ = ("answer", "cause")
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    answer: bool
    cause: Fault
    def __init__(self, answer: _Optional[bool] = ..., cause: _Optional[_Union[Fault, _Mapping]] = ...) -> None: ...
