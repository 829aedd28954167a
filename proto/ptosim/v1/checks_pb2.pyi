from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CheckRequest(_message.Message):
    __slots__ = ("program", "assembly", "name")
    PROGRAM_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    program: bytes
    assembly: str
    name: str
    def __init__(self, program: _Optional[bytes] = ..., assembly: _Optional[str] = ..., name: _Optional[str] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("line", "severity", "code", "rule", "message")
    LINE_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    line: int
    severity: str
    code: str
    rule: str
    message: str
    def __init__(self, line: _Optional[int] = ..., severity: _Optional[str] = ..., code: _Optional[str] = ..., rule: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...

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
    __slots__ = ("findings", "legal", "illegal", "not_judged", "peak_bytes")
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_FIELD_NUMBER: _ClassVar[int]
    ILLEGAL_FIELD_NUMBER: _ClassVar[int]
    NOT_JUDGED_FIELD_NUMBER: _ClassVar[int]
    PEAK_BYTES_FIELD_NUMBER: _ClassVar[int]
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    legal: int
    illegal: int
    not_judged: _struct_pb2.Struct
    peak_bytes: PeakBytes
    def __init__(self, findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., legal: _Optional[int] = ..., illegal: _Optional[int] = ..., not_judged: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., peak_bytes: _Optional[_Union[PeakBytes, _Mapping]] = ...) -> None: ...
