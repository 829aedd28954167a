from ptosim.v1 import execution_pb2 as _execution_pb2
from ptosim.v1 import places_pb2 as _places_pb2
from ptosim.v1 import programs_pb2 as _programs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunScenariosRequest(_message.Message):
    __slots__ = ("data", "trace", "isa", "record", "deny")
    DATA_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    DENY_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    trace: bool
    isa: str
    record: bool
    deny: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, data: _Optional[bytes] = ..., trace: _Optional[bool] = ..., isa: _Optional[str] = ..., record: _Optional[bool] = ..., deny: _Optional[_Iterable[str]] = ...) -> None: ...

class Difference(_message.Message):
    __slots__ = ("element", "address", "expected", "expected_bits", "actual", "actual_bits")
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_BITS_FIELD_NUMBER: _ClassVar[int]
    ACTUAL_FIELD_NUMBER: _ClassVar[int]
    ACTUAL_BITS_FIELD_NUMBER: _ClassVar[int]
    element: _containers.RepeatedScalarFieldContainer[int]
    address: int
    expected: str
    expected_bits: str
    actual: str
    actual_bits: str
    def __init__(self, element: _Optional[_Iterable[int]] = ..., address: _Optional[int] = ..., expected: _Optional[str] = ..., expected_bits: _Optional[str] = ..., actual: _Optional[str] = ..., actual_bits: _Optional[str] = ...) -> None: ...

class Pattern(_message.Message):
    __slots__ = ("kind", "count", "message")
    KIND_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    kind: str
    count: int
    message: str
    def __init__(self, kind: _Optional[str] = ..., count: _Optional[int] = ..., message: _Optional[str] = ...) -> None: ...

class LargestError(_message.Message):
    __slots__ = ("element", "size")
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    element: _containers.RepeatedScalarFieldContainer[int]
    size: float
    def __init__(self, element: _Optional[_Iterable[int]] = ..., size: _Optional[float] = ...) -> None: ...

class Author(_message.Message):
    __slots__ = ("element", "pe", "line", "pc", "symbol", "command")
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    element: _containers.RepeatedScalarFieldContainer[int]
    pe: int
    line: int
    pc: int
    symbol: str
    command: int
    def __init__(self, element: _Optional[_Iterable[int]] = ..., pe: _Optional[int] = ..., line: _Optional[int] = ..., pc: _Optional[int] = ..., symbol: _Optional[str] = ..., command: _Optional[int] = ...) -> None: ...

class Mismatch(_message.Message):
    __slots__ = ("count", "rows", "columns", "pes", "patterns", "largest_error", "largest_ulps", "author", "lines")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    PES_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    LARGEST_ERROR_FIELD_NUMBER: _ClassVar[int]
    LARGEST_ULPS_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    count: int
    rows: str
    columns: str
    pes: _containers.RepeatedScalarFieldContainer[int]
    patterns: _containers.RepeatedCompositeFieldContainer[Pattern]
    largest_error: LargestError
    largest_ulps: LargestError
    author: Author
    lines: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, count: _Optional[int] = ..., rows: _Optional[str] = ..., columns: _Optional[str] = ..., pes: _Optional[_Iterable[int]] = ..., patterns: _Optional[_Iterable[_Union[Pattern, _Mapping]]] = ..., largest_error: _Optional[_Union[LargestError, _Mapping]] = ..., largest_ulps: _Optional[_Union[LargestError, _Mapping]] = ..., author: _Optional[_Union[Author, _Mapping]] = ..., lines: _Optional[_Iterable[str]] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("field", "message", "differences", "recorded", "mismatch")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCES_FIELD_NUMBER: _ClassVar[int]
    RECORDED_FIELD_NUMBER: _ClassVar[int]
    MISMATCH_FIELD_NUMBER: _ClassVar[int]
    field: str
    message: str
    differences: _containers.RepeatedCompositeFieldContainer[Difference]
    recorded: str
    mismatch: Mismatch
    def __init__(self, field: _Optional[str] = ..., message: _Optional[str] = ..., differences: _Optional[_Iterable[_Union[Difference, _Mapping]]] = ..., recorded: _Optional[str] = ..., mismatch: _Optional[_Union[Mismatch, _Mapping]] = ...) -> None: ...

class ScenarioResult(_message.Message):
    __slots__ = ("name", "passed", "failures", "fault", "trace", "warnings", "run")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PASSED_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    RUN_FIELD_NUMBER: _ClassVar[int]
    name: str
    passed: bool
    failures: _containers.RepeatedCompositeFieldContainer[Failure]
    fault: _execution_pb2.Fault
    trace: _containers.RepeatedCompositeFieldContainer[_execution_pb2.BundleResult]
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    run: _programs_pb2.ProgramResult
    def __init__(self, name: _Optional[str] = ..., passed: _Optional[bool] = ..., failures: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., fault: _Optional[_Union[_execution_pb2.Fault, _Mapping]] = ..., trace: _Optional[_Iterable[_Union[_execution_pb2.BundleResult, _Mapping]]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ..., run: _Optional[_Union[_programs_pb2.ProgramResult, _Mapping]] = ...) -> None: ...

class RunResult(_message.Message):
    __slots__ = ("passed", "scenarios")
    PASSED_FIELD_NUMBER: _ClassVar[int]
    SCENARIOS_FIELD_NUMBER: _ClassVar[int]
    passed: bool
    scenarios: _containers.RepeatedCompositeFieldContainer[ScenarioResult]
    def __init__(self, passed: _Optional[bool] = ..., scenarios: _Optional[_Iterable[_Union[ScenarioResult, _Mapping]]] = ...) -> None: ...
