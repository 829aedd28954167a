from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Place(_message.Message):
    __slots__ = ("pc", "symbol", "line")
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    pc: int
    symbol: str
    line: int
    def __init__(self, pc: _Optional[int] = ..., symbol: _Optional[str] = ..., line: _Optional[int] = ...) -> None: ...

class CodeLine(_message.Message):
    __slots__ = ("pc", "text")
    PC_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    pc: int
    text: str
    def __init__(self, pc: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class Piece(_message.Message):
    __slots__ = ("address", "data")
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    DATA_FIELD_NUMBER: _ClassVar[int]
    address: str
    data: bytes
    def __init__(self, address: _Optional[str] = ..., data: _Optional[bytes] = ...) -> None: ...

class WarningInfo(_message.Message):
    __slots__ = ("id", "message", "line", "pc", "symbol", "pe", "count", "command")
    ID_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    PC_FIELD_NUMBER: _ClassVar[int]
    SYMBOL_FIELD_NUMBER: _ClassVar[int]
    PE_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    COMMAND_FIELD_NUMBER: _ClassVar[int]
    id: str
    message: str
    line: int
    pc: int
    symbol: str
    pe: int
    count: int
    command: int
    def __init__(self, id: _Optional[str] = ..., message: _Optional[str] = ..., line: _Optional[int] = ..., pc: _Optional[int] = ..., symbol: _Optional[str] = ..., pe: _Optional[int] = ..., count: _Optional[int] = ..., command: _Optional[int] = ...) -> None: ...
