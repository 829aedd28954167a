from google.protobuf import struct_pb2 as _struct_pb2
from ptosim.v1 import places_pb2 as _places_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CheckRequest(_message.Message):
    __slots__ = ("program", "assembly", "name", "gprs", "allow", "isa", "deny")
    class GprsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PROGRAM_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    GPRS_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    DENY_FIELD_NUMBER: _ClassVar[int]
    program: bytes
    assembly: str
    name: str
    gprs: _containers.ScalarMap[str, str]
    allow: _containers.RepeatedScalarFieldContainer[str]
    isa: str
    deny: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, program: _Optional[bytes] = ..., assembly: _Optional[str] = ..., name: _Optional[str] = ..., gprs: _Optional[_Mapping[str, str]] = ..., allow: _Optional[_Iterable[str]] = ..., isa: _Optional[str] = ..., deny: _Optional[_Iterable[str]] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("line", "severity", "code", "rule", "message", "pc", "symbol", "pe")
    LINE_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    line: int
    severity: str
    code: str
    rule: str
    message: str
    pc: int
    symbol: str
    pe: int
    def __init__(self, line: _Optional[int] = ..., severity: _Optional[str] = ..., code: _Optional[str] = ..., rule: _Optional[str] = ..., message: _Optional[str] = ..., pc: _Optional[int] = ..., symbol: _Optional[str] = ..., pe: _Optional[int] = ...) -> None: ...

class UnreadableLine(_message.Message):
    __slots__ = ("line", "column", "message", "suggestion")
    LINE_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    SUGGESTION_FIELD_NUMBER: _ClassVar[int]
    line: int
    column: int
    message: str
    suggestion: str
    def __init__(self, line: _Optional[int] = ..., column: _Optional[int] = ..., message: _Optional[str] = ..., suggestion: _Optional[str] = ...) -> None: ...

class PeakBytes(_message.Message):
    __slots__ = ("live", "held", "shared")
    LIVE_FIELD_NUMBER: _ClassVar[int]
    HELD_FIELD_NUMBER: _ClassVar[int]
    SHARED_FIELD_NUMBER: _ClassVar[int]
    live: _containers.RepeatedScalarFieldContainer[int]
    held: _containers.RepeatedScalarFieldContainer[int]
    shared: int
    def __init__(self, live: _Optional[_Iterable[int]] = ..., held: _Optional[_Iterable[int]] = ..., shared: _Optional[int] = ...) -> None: ...

class CheckResult(_message.Message):
    __slots__ = ("status", "findings", "legal", "illegal", "not_judged", "peak_bytes", "warnings", "unreadable", "isa")
    STATUS_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_FIELD_NUMBER: _ClassVar[int]
    ILLEGAL_FIELD_NUMBER: _ClassVar[int]
    NOT_JUDGED_FIELD_NUMBER: _ClassVar[int]
    PEAK_BYTES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    UNREADABLE_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    status: int
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    legal: int
    illegal: int
    not_judged: _struct_pb2.Struct
    peak_bytes: PeakBytes
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    unreadable: _containers.RepeatedCompositeFieldContainer[UnreadableLine]
    isa: str
    def __init__(self, status: _Optional[int] = ..., findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., legal: _Optional[int] = ..., illegal: _Optional[int] = ..., not_judged: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., peak_bytes: _Optional[_Union[PeakBytes, _Mapping]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ..., unreadable: _Optional[_Iterable[_Union[UnreadableLine, _Mapping]]] = ..., isa: _Optional[str] = ...) -> None: ...
