from ptosim.v1 import places_pb2 as _places_pb2
from ptosim.v1 import programs_pb2 as _programs_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Subject(_message.Message):
    __slots__ = ("scenario", "exec")
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    EXEC_FIELD_NUMBER: _ClassVar[int]
    scenario: bytes
    exec: _programs_pb2.ExecRequest
    def __init__(self, scenario: _Optional[bytes] = ..., exec: _Optional[_Union[_programs_pb2.ExecRequest, _Mapping]] = ...) -> None: ...

class ExplainRunRequest(_message.Message):
    __slots__ = ("scenario", "exec", "address", "data_type", "tile", "gpr", "line", "pc", "turn", "nan", "element", "pe", "turns", "addresses", "full")
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    EXEC_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    TILE_FIELD_NUMBER: _ClassVar[int]
    GPR_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    NAN_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    ADDRESSES_FIELD_NUMBER: _ClassVar[int]
    FULL_FIELD_NUMBER: _ClassVar[int]
    scenario: bytes
    exec: _programs_pb2.ExecRequest
    address: str
    data_type: str
    tile: str
    gpr: str
    line: int
    pc: str
    turn: int
    nan: bool
    element: _containers.RepeatedScalarFieldContainer[int]
    pe: int
    turns: int
    addresses: bool
    full: bool
    def __init__(self, scenario: _Optional[bytes] = ..., exec: _Optional[_Union[_programs_pb2.ExecRequest, _Mapping]] = ..., address: _Optional[str] = ..., data_type: _Optional[str] = ..., tile: _Optional[str] = ..., gpr: _Optional[str] = ..., line: _Optional[int] = ..., pc: _Optional[str] = ..., turn: _Optional[int] = ..., nan: _Optional[bool] = ..., element: _Optional[_Iterable[int]] = ..., pe: _Optional[int] = ..., turns: _Optional[int] = ..., addresses: _Optional[bool] = ..., full: _Optional[bool] = ...) -> None: ...

class ExplainSessionRequest(_message.Message):
    __slots__ = ("session_id", "max_steps", "max_seconds", "stop", "address", "data_type", "tile", "gpr", "line", "pc", "turn", "nan", "element", "pe", "turns", "addresses", "full", "assembly", "agent")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    MAX_STEPS_FIELD_NUMBER: _ClassVar[int]
    MAX_SECONDS_FIELD_NUMBER: _ClassVar[int]
    STOP_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    TILE_FIELD_NUMBER: _ClassVar[int]
    GPR_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    NAN_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    ADDRESSES_FIELD_NUMBER: _ClassVar[int]
    FULL_FIELD_NUMBER: _ClassVar[int]
    ASSEMBLY_FIELD_NUMBER: _ClassVar[int]
    AGENT_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    max_steps: int
    max_seconds: int
    stop: str
    address: str
    data_type: str
    tile: str
    gpr: str
    line: int
    pc: str
    turn: int
    nan: bool
    element: _containers.RepeatedScalarFieldContainer[int]
    pe: int
    turns: int
    addresses: bool
    full: bool
    assembly: str
    agent: str
    def __init__(self, session_id: _Optional[str] = ..., max_steps: _Optional[int] = ..., max_seconds: _Optional[int] = ..., stop: _Optional[str] = ..., address: _Optional[str] = ..., data_type: _Optional[str] = ..., tile: _Optional[str] = ..., gpr: _Optional[str] = ..., line: _Optional[int] = ..., pc: _Optional[str] = ..., turn: _Optional[int] = ..., nan: _Optional[bool] = ..., element: _Optional[_Iterable[int]] = ..., pe: _Optional[int] = ..., turns: _Optional[int] = ..., addresses: _Optional[bool] = ..., full: _Optional[bool] = ..., assembly: _Optional[str] = ..., agent: _Optional[str] = ...) -> None: ...

class Maker(_message.Message):
    __slots__ = ("operation", "pe", "line", "pc", "symbol", "command", "turn", "turns")
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    TURN_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    operation: str
    pe: int
    line: int
    pc: int
    symbol: str
    command: int
    turn: int
    turns: int
    def __init__(self, operation: _Optional[str] = ..., pe: _Optional[int] = ..., line: _Optional[int] = ..., pc: _Optional[int] = ..., symbol: _Optional[str] = ..., command: _Optional[int] = ..., turn: _Optional[int] = ..., turns: _Optional[int] = ...) -> None: ...

class Value(_message.Message):
    __slots__ = ("name", "element", "address", "symbol", "data_type", "value", "bits")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ELEMENT_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    DATA_TYPE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    BITS_FIELD_NUMBER: _ClassVar[int]
    name: str
    element: _containers.RepeatedScalarFieldContainer[int]
    address: int
    symbol: str
    data_type: str
    value: str
    bits: str
    def __init__(self, name: _Optional[str] = ..., element: _Optional[_Iterable[int]] = ..., address: _Optional[int] = ..., symbol: _Optional[str] = ..., data_type: _Optional[str] = ..., value: _Optional[str] = ..., bits: _Optional[str] = ...) -> None: ...

class Spread(_message.Message):
    __slots__ = ("count", "least", "greatest", "sum", "zeros", "nans", "infinities")
    COUNT_FIELD_NUMBER: _ClassVar[int]
    LEAST_FIELD_NUMBER: _ClassVar[int]
    GREATEST_FIELD_NUMBER: _ClassVar[int]
    SUM_FIELD_NUMBER: _ClassVar[int]
    ZEROS_FIELD_NUMBER: _ClassVar[int]
    NANS_FIELD_NUMBER: _ClassVar[int]
    INFINITIES_FIELD_NUMBER: _ClassVar[int]
    count: int
    least: str
    greatest: str
    sum: str
    zeros: int
    nans: int
    infinities: int
    def __init__(self, count: _Optional[int] = ..., least: _Optional[str] = ..., greatest: _Optional[str] = ..., sum: _Optional[str] = ..., zeros: _Optional[int] = ..., nans: _Optional[int] = ..., infinities: _Optional[int] = ...) -> None: ...

class Ingredient(_message.Message):
    __slots__ = ("role", "value", "rows", "columns", "spread", "steers", "origin", "makers", "links", "doubtful")
    ROLE_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    SPREAD_FIELD_NUMBER: _ClassVar[int]
    STEERS_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    MAKERS_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    role: str
    value: Value
    rows: _containers.RepeatedScalarFieldContainer[int]
    columns: _containers.RepeatedScalarFieldContainer[int]
    spread: Spread
    steers: bool
    origin: str
    makers: _containers.RepeatedCompositeFieldContainer[Maker]
    links: _containers.RepeatedScalarFieldContainer[int]
    doubtful: bool
    def __init__(self, role: _Optional[str] = ..., value: _Optional[_Union[Value, _Mapping]] = ..., rows: _Optional[_Iterable[int]] = ..., columns: _Optional[_Iterable[int]] = ..., spread: _Optional[_Union[Spread, _Mapping]] = ..., steers: _Optional[bool] = ..., origin: _Optional[str] = ..., makers: _Optional[_Iterable[_Union[Maker, _Mapping]]] = ..., links: _Optional[_Iterable[int]] = ..., doubtful: _Optional[bool] = ...) -> None: ...

class Link(_message.Message):
    __slots__ = ("maker", "result", "ingredients", "products", "exact", "arose")
    MAKER_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    INGREDIENTS_FIELD_NUMBER: _ClassVar[int]
    PRODUCTS_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    AROSE_FIELD_NUMBER: _ClassVar[int]
    maker: Maker
    result: Value
    ingredients: _containers.RepeatedCompositeFieldContainer[Ingredient]
    products: Spread
    exact: bool
    arose: bool
    def __init__(self, maker: _Optional[_Union[Maker, _Mapping]] = ..., result: _Optional[_Union[Value, _Mapping]] = ..., ingredients: _Optional[_Iterable[_Union[Ingredient, _Mapping]]] = ..., products: _Optional[_Union[Spread, _Mapping]] = ..., exact: _Optional[bool] = ..., arose: _Optional[bool] = ...) -> None: ...

class Chain(_message.Message):
    __slots__ = ("subject", "expected", "links", "notes", "warnings", "text")
    SUBJECT_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    subject: Ingredient
    expected: str
    links: _containers.RepeatedCompositeFieldContainer[Link]
    notes: _containers.RepeatedScalarFieldContainer[str]
    warnings: _containers.RepeatedCompositeFieldContainer[_places_pb2.WarningInfo]
    text: str
    def __init__(self, subject: _Optional[_Union[Ingredient, _Mapping]] = ..., expected: _Optional[str] = ..., links: _Optional[_Iterable[_Union[Link, _Mapping]]] = ..., notes: _Optional[_Iterable[str]] = ..., warnings: _Optional[_Iterable[_Union[_places_pb2.WarningInfo, _Mapping]]] = ..., text: _Optional[str] = ...) -> None: ...

class DiffRunsRequest(_message.Message):
    __slots__ = ("a", "b", "against", "outputs", "pe")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    AGAINST_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    a: Subject
    b: Subject
    against: bytes
    outputs: _containers.RepeatedScalarFieldContainer[str]
    pe: int
    def __init__(self, a: _Optional[_Union[Subject, _Mapping]] = ..., b: _Optional[_Union[Subject, _Mapping]] = ..., against: _Optional[bytes] = ..., outputs: _Optional[_Iterable[str]] = ..., pe: _Optional[int] = ...) -> None: ...

class DiffResult(_message.Message):
    __slots__ = ("same", "cause", "a", "b", "record", "text")
    SAME_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    RECORD_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    same: bool
    cause: str
    a: Link
    b: Link
    record: int
    text: str
    def __init__(self, same: _Optional[bool] = ..., cause: _Optional[str] = ..., a: _Optional[_Union[Link, _Mapping]] = ..., b: _Optional[_Union[Link, _Mapping]] = ..., record: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class TraceRunRequest(_message.Message):
    __slots__ = ("scenario", "exec", "only_pes", "symbols", "lines", "commits", "first_step", "page_size")
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    EXEC_FIELD_NUMBER: _ClassVar[int]
    ONLY_PES_FIELD_NUMBER: _ClassVar[int]
    SYMBOLS_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    COMMITS_FIELD_NUMBER: _ClassVar[int]
    FIRST_STEP_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    scenario: bytes
    exec: _programs_pb2.ExecRequest
    only_pes: _containers.RepeatedScalarFieldContainer[int]
    symbols: _containers.RepeatedScalarFieldContainer[str]
    lines: _containers.RepeatedScalarFieldContainer[str]
    commits: bool
    first_step: int
    page_size: int
    def __init__(self, scenario: _Optional[bytes] = ..., exec: _Optional[_Union[_programs_pb2.ExecRequest, _Mapping]] = ..., only_pes: _Optional[_Iterable[int]] = ..., symbols: _Optional[_Iterable[str]] = ..., lines: _Optional[_Iterable[str]] = ..., commits: _Optional[bool] = ..., first_step: _Optional[int] = ..., page_size: _Optional[int] = ...) -> None: ...

class TracePage(_message.Message):
    __slots__ = ("lines", "next_step", "ending")
    LINES_FIELD_NUMBER: _ClassVar[int]
    NEXT_STEP_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    lines: _containers.RepeatedScalarFieldContainer[str]
    next_step: int
    ending: str
    def __init__(self, lines: _Optional[_Iterable[str]] = ..., next_step: _Optional[int] = ..., ending: _Optional[str] = ...) -> None: ...
