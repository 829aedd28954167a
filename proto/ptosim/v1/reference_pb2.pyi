from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AssembleRequest(_message.Message):
    __slots__ = ("assembly", "dialect", "isa")
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    DIALECT_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    assembly: str
    dialect: str
    isa: str
    def __init__(self, assembly: _Optional[str] = ..., dialect: _Optional[str] = ..., isa: _Optional[str] = ...) -> None: ...

class MachineCode(_message.Message):
    __slots__ = ("commands",)
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    commands: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, commands: _Optional[_Iterable[str]] = ...) -> None: ...

class DisassembleRequest(_message.Message):
    __slots__ = ("commands", "code", "dialect", "isa")
    COMMANDS_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    DIALECT_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    commands: _containers.RepeatedScalarFieldContainer[str]
    code: bytes
    dialect: str
    isa: str
    def __init__(self, commands: _Optional[_Iterable[str]] = ..., code: _Optional[bytes] = ..., dialect: _Optional[str] = ..., isa: _Optional[str] = ...) -> None: ...

class Listing(_message.Message):
    __slots__ = ("assembly",)
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    assembly: str
    def __init__(self, assembly: _Optional[str] = ...) -> None: ...

class OperandInfo(_message.Message):
    __slots__ = ("name", "role")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    name: str
    role: str
    def __init__(self, name: _Optional[str] = ..., role: _Optional[str] = ...) -> None: ...

class OperationInfo(_message.Message):
    __slots__ = ("name", "family", "selector", "engine", "summary", "operands", "data_types", "layouts", "attributes", "rules", "basis", "gaps")
    NAME_FIELD_NUMBER: _ClassVar[int]
    FAMILY_FIELD_NUMBER: _ClassVar[int]
    SELECTOR_FIELD_NUMBER: _ClassVar[int]
    ENGINE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    OPERANDS_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPES_FIELD_NUMBER: _ClassVar[int]
    LAYOUTS_FIELD_NUMBER: _ClassVar[int]
    ATTRIBUTES_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    name: str
    family: str
    selector: int
    engine: str
    summary: str
    operands: _containers.RepeatedCompositeFieldContainer[OperandInfo]
    data_types: _containers.RepeatedScalarFieldContainer[str]
    layouts: _containers.RepeatedScalarFieldContainer[str]
    attributes: _containers.RepeatedScalarFieldContainer[str]
    rules: _containers.RepeatedScalarFieldContainer[str]
    basis: str
    gaps: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., family: _Optional[str] = ..., selector: _Optional[int] = ..., engine: _Optional[str] = ..., summary: _Optional[str] = ..., operands: _Optional[_Iterable[_Union[OperandInfo, _Mapping]]] = ..., data_types: _Optional[_Iterable[str]] = ..., layouts: _Optional[_Iterable[str]] = ..., attributes: _Optional[_Iterable[str]] = ..., rules: _Optional[_Iterable[str]] = ..., basis: _Optional[str] = ..., gaps: _Optional[_Iterable[str]] = ...) -> None: ...

class OperationList(_message.Message):
    __slots__ = ("isa", "operations")
    ISA_FIELD_NUMBER: _ClassVar[int]
    OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    isa: str
    operations: _containers.RepeatedCompositeFieldContainer[OperationInfo]
    def __init__(self, isa: _Optional[str] = ..., operations: _Optional[_Iterable[_Union[OperationInfo, _Mapping]]] = ...) -> None: ...

class GetRuleRequest(_message.Message):
    __slots__ = ("id", "isa")
    ID_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    id: str
    isa: str
    def __init__(self, id: _Optional[str] = ..., isa: _Optional[str] = ...) -> None: ...

class RuleInfo(_message.Message):
    __slots__ = ("id", "code", "sentence", "specification", "example")
    ID_FIELD_NUMBER: _ClassVar[int]
    CODE_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    SPECIFICATION_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    id: str
    code: str
    sentence: str
    specification: str
    example: str
    def __init__(self, id: _Optional[str] = ..., code: _Optional[str] = ..., sentence: _Optional[str] = ..., specification: _Optional[str] = ..., example: _Optional[str] = ...) -> None: ...

class RuleList(_message.Message):
    __slots__ = ("rules",)
    RULES_FIELD_NUMBER: _ClassVar[int]
    rules: _containers.RepeatedCompositeFieldContainer[RuleInfo]
    def __init__(self, rules: _Optional[_Iterable[_Union[RuleInfo, _Mapping]]] = ...) -> None: ...

class GetWarningRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class WarningKindInfo(_message.Message):
    __slots__ = ("id", "sentence", "details", "example")
    ID_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    DETAILS_FIELD_NUMBER: _ClassVar[int]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    id: str
    sentence: str
    details: str
    example: str
    def __init__(self, id: _Optional[str] = ..., sentence: _Optional[str] = ..., details: _Optional[str] = ..., example: _Optional[str] = ...) -> None: ...

class WarningKindList(_message.Message):
    __slots__ = ("warnings",)
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    warnings: _containers.RepeatedCompositeFieldContainer[WarningKindInfo]
    def __init__(self, warnings: _Optional[_Iterable[_Union[WarningKindInfo, _Mapping]]] = ...) -> None: ...

class GetRevisionRequest(_message.Message):
    __slots__ = ("isa", "since")
    ISA_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    isa: str
    since: str
    def __init__(self, isa: _Optional[str] = ..., since: _Optional[str] = ...) -> None: ...

class ChangeInfo(_message.Message):
    __slots__ = ("id", "isa", "sentence", "remedy", "silent", "basis", "source", "touches")
    ID_FIELD_NUMBER: _ClassVar[int]
    ISA_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    REMEDY_FIELD_NUMBER: _ClassVar[int]
    SILENT_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TOUCHES_FIELD_NUMBER: _ClassVar[int]
    id: str
    isa: str
    sentence: str
    remedy: str
    silent: bool
    basis: str
    source: str
    touches: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., isa: _Optional[str] = ..., sentence: _Optional[str] = ..., remedy: _Optional[str] = ..., silent: _Optional[bool] = ..., basis: _Optional[str] = ..., source: _Optional[str] = ..., touches: _Optional[_Iterable[str]] = ...) -> None: ...

class RevisionInfo(_message.Message):
    __slots__ = ("isa", "changes", "operations", "rules")
    ISA_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    OPERATIONS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    isa: str
    changes: _containers.RepeatedCompositeFieldContainer[ChangeInfo]
    operations: _containers.RepeatedCompositeFieldContainer[OperationInfo]
    rules: _containers.RepeatedCompositeFieldContainer[RuleInfo]
    def __init__(self, isa: _Optional[str] = ..., changes: _Optional[_Iterable[_Union[ChangeInfo, _Mapping]]] = ..., operations: _Optional[_Iterable[_Union[OperationInfo, _Mapping]]] = ..., rules: _Optional[_Iterable[_Union[RuleInfo, _Mapping]]] = ...) -> None: ...

class RevisionList(_message.Message):
    __slots__ = ("revisions", "unimplemented")
    REVISIONS_FIELD_NUMBER: _ClassVar[int]
    UNIMPLEMENTED_FIELD_NUMBER: _ClassVar[int]
    revisions: _containers.RepeatedScalarFieldContainer[str]
    unimplemented: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, revisions: _Optional[_Iterable[str]] = ..., unimplemented: _Optional[_Iterable[str]] = ...) -> None: ...
