from ptosim.v1 import checks_pb2 as _checks_pb2
from ptosim.v1 import places_pb2 as _places_pb2
from ptosim.v1 import reference_pb2 as _reference_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UpgradeRequest(_message.Message):
    __slots__ = ("pes", "call", "arguments", "strict", "program", "assembly", "name", "gprs", "memory", "files", "max_steps", "max_seconds", "stop", "scenario", "from_isa", "to_isa", "allow", "tile_lifetime", "run")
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
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    FROM_ISA_FIELD_NUMBER: _ClassVar[int]
    TO_ISA_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    TILE_LIFETIME_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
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
    scenario: bytes
    from_isa: str
    to_isa: str
    allow: _containers.RepeatedScalarFieldContainer[str]
    tile_lifetime: str
    run: bool
    def __init__(self, pes: _Optional[int] = ..., call: _Optional[str] = ..., arguments: _Optional[_Iterable[str]] = ..., strict: _Optional[bool] = ..., program: _Optional[bytes] = ..., assembly: _Optional[str] = ..., name: _Optional[str] = ..., gprs: _Optional[_Mapping[str, str]] = ..., memory: _Optional[_Iterable[_Union[_places_pb2.Piece, _Mapping]]] = ..., files: _Optional[_Mapping[str, bytes]] = ..., max_steps: _Optional[int] = ..., max_seconds: _Optional[int] = ..., stop: _Optional[str] = ..., scenario: _Optional[bytes] = ..., from_isa: _Optional[str] = ..., to_isa: _Optional[str] = ..., allow: _Optional[_Iterable[str]] = ..., tile_lifetime: _Optional[str] = ..., run: _Optional[bool] = ...) -> None: ...

class Breakage(_message.Message):
    __slots__ = ("kind", "message", "change", "remedy", "rule", "line", "pc", "symbol", "command")
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    kind: str
    message: str
    change: str
    remedy: str
    rule: str
    line: int
    pc: int
    symbol: str
    command: int
    def __init__(self, kind: _Optional[str] = ..., message: _Optional[str] = ..., change: _Optional[str] = ..., remedy: _Optional[str] = ..., rule: _Optional[str] = ..., line: _Optional[int] = ..., pc: _Optional[int] = ..., symbol: _Optional[str] = ..., command: _Optional[int] = ...) -> None: ...

class RunComparison(_message.Message):
    __slots__ = ("outcome", "message", "before", "after", "change", "pe", "line", "pc", "symbol", "command")
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    outcome: str
    message: str
    before: str
    after: str
    change: str
    pe: int
    line: int
    pc: int
    symbol: str
    command: int
    def __init__(self, outcome: _Optional[str] = ..., message: _Optional[str] = ..., before: _Optional[str] = ..., after: _Optional[str] = ..., change: _Optional[str] = ..., pe: _Optional[int] = ..., line: _Optional[int] = ..., pc: _Optional[int] = ..., symbol: _Optional[str] = ..., command: _Optional[int] = ...) -> None: ...

class UpgradeResult(_message.Message):
    __slots__ = ("status", "from_isa", "to_isa", "findings", "run", "changes", "not_judged", "warnings", "unreadable")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    FROM_ISA_FIELD_NUMBER: _ClassVar[int]
    TO_ISA_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    NOT_JUDGED_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    status: int
    from_isa: str
    to_isa: str
    findings: _containers.RepeatedCompositeFieldContainer[Breakage]
    run: RunComparison
    changes: _containers.RepeatedCompositeFieldContainer[_reference_pb2.ChangeInfo]
    not_judged: _containers.RepeatedScalarFieldContainer[int]
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    unreadable: _containers.RepeatedCompositeFieldContainer[_checks_pb2.UnreadableLine]
    def __init__(self, status: _Optional[int] = ..., from_isa: _Optional[str] = ..., to_isa: _Optional[str] = ..., findings: _Optional[_Iterable[_Union[Breakage, _Mapping]]] = ..., run: _Optional[_Union[RunComparison, _Mapping]] = ..., changes: _Optional[_Iterable[_Union[_reference_pb2.ChangeInfo, _Mapping]]] = ..., not_judged: _Optional[_Iterable[int]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ..., unreadable: _Optional[_Iterable[_Union[_checks_pb2.UnreadableLine, _Mapping]]] = ...) -> None: ...
