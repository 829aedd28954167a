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
    __slots__ = ("data", "trace", "record")
    DATA_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    trace: bool
    record: bool
    def __init__(self, data: _Optional[bytes] = ..., trace: _Optional[bool] = ..., record: _Optional[bool] = ...) -> None: ...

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

class Failure(_message.Message):
    __slots__ = ("field", "message", "differences", "recorded")
    FIELD_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCES_FIELD_NUMBER: _ClassVar[int]
    RECORDED_FIELD_NUMBER: _ClassVar[int]
    field: str
    message: str
    differences: _containers.RepeatedCompositeFieldContainer[Difference]
    recorded: str
    def __init__(self, field: _Optional[str] = ..., message: _Optional[str] = ..., differences: _Optional[_Iterable[_Union[Difference, _Mapping]]] = ..., recorded: _Optional[str] = ...) -> None: ...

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
