"""The base of every model, and the kinds of field that they share."""

import base64
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple, cast, get_args

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetPydanticSchema,
    WithJsonSchema,
)
from pydantic_core import CoreSchema, core_schema

from ptosim.engine import numerics, revisions
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.named import Named
from ptosim.engine.isa.registers import GPR_NAMES, SHARED_TILES, TILE_REGISTERS, WORD_MASK, Relative
from ptosim.schema.bounds import bound

EXACT_IN_JSON = 1 << 53
"""JavaScript and protobuf's Value hold numbers as doubles, so larger integers travel as text."""


class Wire(NamedTuple):
    """Field metadata: an integer's type in protobuf, where that is not uint32."""

    type: str


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        bound(handler.resolve_ref_schema(schema := handler(source)))
        return schema


def fields_at(title: str, path: Iterable[int | str]) -> list[str]:
    """The fields of the record at a path in a model, which Pydantic's errors know by its title."""
    model = next((each for each in _kinds_of(Model) if each.__name__ == title), None)
    for step in path:
        if model and step in model.model_fields:
            model = _model_in(model.model_fields[step].annotation)
    fields = model.model_fields if model else {}
    return [field.alias or name for name, field in fields.items() if name != "session_id"]


def _kinds_of(model: type[Model]) -> Iterator[type[Model]]:
    yield model
    for each in model.__subclasses__():
        yield from _kinds_of(each)


def _model_in(annotation: object) -> type[Model] | None:
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def to_integer(value: object) -> int:
    if type(value) is int:
        return value
    if isinstance(value, np.integer):
        return int(value)
    if isinstance(value, float) and value.is_integer():
        if abs(value) > EXACT_IN_JSON:
            raise ValueError(f"{value} may have been rounded; give it as a string")
        return int(value)
    if isinstance(value, str) and len(value) <= 80:
        try:
            return int(value, 10 if value.isdigit() else 0)
        except ValueError:
            pass
    raise ValueError(f'expected an integer such as 16 or "0x10", found {value!r:.40}')


def portable(value: object) -> object:
    """A number as JSON can carry it: as text if it is huge, infinite or NaN."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return str(value) if isinstance(value, int) and abs(value) > EXACT_IN_JSON else value


def _within(value: object, low: int, high: int) -> int:
    number = to_integer(value)
    if not low <= number <= high:
        raise ValueError(f"expected {low}..{high}, found {number!r:.40}")
    return number


class _Reading:
    """As PlainValidator with WithJsonSchema, which are several times as slow to build and dump."""

    def __init__(self, read: Callable[[Any], object], published: dict[str, Any]) -> None:
        self._read, self._published = read, published

    def __get_pydantic_core_schema__(self, *_: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self._read)

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, Any]:
        return self._published.copy()


def _read_as(read: Callable[[Any], object], *schemas: dict[str, Any]) -> Any:
    """Field metadata: `read` validates, and the published schema is any of `schemas`."""
    return (_Reading(read, schemas[0] if len(schemas) == 1 else {"anyOf": list(schemas)}),)


def _range(low: int, high: int) -> dict[str, Any]:
    return {"type": "integer", "minimum": low, "maximum": high}


def _text(pattern: str) -> dict[str, Any]:
    return {"type": "string", "pattern": f"^({pattern})$"}


def any_case(pattern: str) -> str:
    """JSON Schema's patterns have no flag for it."""
    return re.sub("[a-zA-Z]", lambda letter: f"[{letter[0].upper()}{letter[0].lower()}]", pattern)


_INTEGER = "[-+]?([0-9][0-9_]*|0[xXoObB][0-9a-fA-F_]+)"
_INTEGER_TEXT = _text(_INTEGER)
_REAL = f"[-+]?(([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?|{any_case('nan|inf|infinity')})"


def between(low: int, high: int) -> Any:
    """An integer in a range, as a number or as text."""
    return _read_as(lambda value: _within(value, low, high), _range(low, high), _INTEGER_TEXT)


def spelled(names: type[Named] | tuple[str, ...]) -> Any:
    """One of some names, in any letter case. It is kept as the specification spells it."""
    known = {name.lower(): name for name in map(str, names)}

    def read(value: object) -> str:
        if isinstance(value, str) and (name := known.get(value.lower())):
            return name
        raise ValueError(f"expected one of {', '.join(known.values())}, found {value!r:.40}")

    return _read_as(read, {"type": "string", "enum": list(known.values())})


def _revision(value: object) -> str:
    """One that is published but not implemented passes, to be refused by name."""
    if value in (*revisions.NAMES, *revisions.UNIMPLEMENTED):
        return str(value)
    raise ValueError(f"expected one of {', '.join(revisions.NAMES)}, found {value!r:.40}")


Isa = Annotated[str, *_read_as(_revision, {"type": "string", "enum": list(revisions.NAMES)})]


def _word(value: object) -> int:
    return _within(value, -(1 << 63), WORD_MASK) & WORD_MASK


def _number(value: object) -> int | float:
    if isinstance(value, float):
        return value
    if isinstance(value, int):
        return _within(int(value), -(1 << 63), WORD_MASK)
    if isinstance(value, str):
        if re.fullmatch(r"[-+]?(\d+|0[xXbB]\w+)", value):
            return _within(value, -(1 << 63), WORD_MASK)
        with suppress(ValueError):
            return float(value)
    raise ValueError(f"expected a number, found {value!r:.40}")


def _mask(value: object) -> int:
    binary = isinstance(value, str) and re.fullmatch("[01]{4}", value)
    return _within(f"0b{value}" if binary else value, 0, 15)


def _gpr(value: object) -> str:
    if isinstance(value, str) and value.lower() in GPR_NAMES:
        return value.lower()
    try:
        return GPR_NAMES[_within(value, 0, len(GPR_NAMES) - 1)]
    except ValueError:
        expected = "0..23, zero, sp, a0..a7, ra, s0..s8 or x0..x3"
        raise ValueError(f"expected a register: {expected}; found {value!r:.40}") from None


def to_tile_name(value: object) -> int | str:
    if isinstance(value, str) and not value[:1].isdigit():
        return str(Relative.parse(value[:40]))
    return _within(value, 0, TILE_REGISTERS - 1)


def _any_tile_name(value: object) -> int | str:
    if isinstance(value, str) and value[:1] in ("s", "S"):
        return f"S{_within(value[1:], 0, SHARED_TILES - 1)}"
    return to_tile_name(value)


def _symbol(value: object) -> str | None:
    named = isinstance(value, str) and len(value) <= 1024 and not re.match(r"\s*[-+]?\d", value)
    return str(value).strip() if named else None


def to_address(value: object) -> int | str:
    return _symbol(value) or _within(value, 0, WORD_MASK)


def _float_bits(value: object) -> int | None:
    """Of `BF16:0.5`, or of `0.5` as FP32. JSON's 2.0 is the integer 2, as in every other field."""
    text = repr(value) if isinstance(value, float) and not value.is_integer() else value
    if not isinstance(text, str) or len(text) > 80 or re.fullmatch(_INTEGER, text.strip()):
        return None
    if not (parts := re.fullmatch(rf"(?:(\w+):)? *({_REAL})", text.strip())):
        return None
    name = (parts[1] or "FP32").lower()
    floats = {each.name.lower(): each for each in DataType if each.is_floating}
    if name not in floats:
        raise ValueError(f"expected a type such as FP32, FP16 or BF16, found {parts[1]!r}")
    bits, flags = numerics.encode(floats[name], np.array([[float(parts[2])]]))
    if flags & (numerics.OVERFLOW | numerics.INVALID):
        raise ValueError(f"{parts[2]} is outside the range of {floats[name]}")
    return int(bits[0, 0])


def _word_or_symbol(value: object) -> int | str:
    if (bits := _float_bits(value)) is not None:
        return bits
    return _symbol(value) or _word(value)


def _split(value: object) -> object:
    return [each.strip() for each in value.split(",", 4096)] if isinstance(value, str) else value


def _agent(value: object) -> int | str:
    if isinstance(value, str) and value.lower() == "all":
        return "all"
    try:
        return _within(value, 0, 3)
    except ValueError:
        raise ValueError(f"expected 0..3 or all, found {value!r:.40}") from None


_SPACES = dict.fromkeys(map(ord, " \t\n\r\v\f\xa0"))


def _bytes(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return base64.b64decode(value.translate(_SPACES), validate=True)
    except ValueError as error:
        raise ValueError(f"expected base64: {error}") from None


def _in_json(write: Callable[[Any], object]) -> GetPydanticSchema:
    """As PlainSerializer, which inspects the function anew for each field."""
    writing = core_schema.plain_serializer_function_ser_schema(write, when_used="json")
    return GetPydanticSchema(lambda source, of: cast(Any, {**of(source), "serialization": writing}))


_PORTABLE = _in_json(portable)
_SYMBOL = {"type": "string"}
_WIDE = Wire("uint64")
_GPR_NAME = {"type": "string", "enum": list(GPR_NAMES)}
_REGISTER, _RELATIVE = _range(0, TILE_REGISTERS - 1), f"[tumnTUMN]#([1-9]|1[0-6])|{_INTEGER}"

HexWords = list[Annotated[str, Field(max_length=40, examples=["0x00000001"])]]
Unsigned = Annotated[int, *between(0, WORD_MASK), _PORTABLE, _WIDE]
Signed = Annotated[int, Wire("sint32")]
Word = Annotated[int, *_read_as(_word, {"type": "integer"}, _INTEGER_TEXT), _PORTABLE, _WIDE]
"""64 bits. A negative number stands for its two's complement."""
Address = Annotated[int | str, *_read_as(to_address, _range(0, WORD_MASK), _SYMBOL), _PORTABLE]
"""A number, or a symbol as in `table` or `table+8`."""
WordOrSymbol = Annotated[
    int | str, *_read_as(_word_or_symbol, {"type": "number"}, _SYMBOL), _PORTABLE
]
"""An integer, a symbol, or the bits of a float: `0.5` is FP32, and `BF16:0.5` names its type."""
from_commas = BeforeValidator(_split)
"""Field metadata: a list of names may be one text, as a query string or a scenario has it."""
AddressSpace = Annotated[
    Annotated[int, *between(1, 1 << 64), _PORTABLE, _WIDE] | None,
    AfterValidator(lambda size: None if size == 1 << 64 else size),
]
Number = Annotated[
    int | float, *_read_as(_number, {"type": "number"}, _text(f"{_REAL}|{_INTEGER}")), _PORTABLE
]
Binary = Annotated[
    bytes,
    BeforeValidator(_bytes),
    _in_json(lambda data: base64.b64encode(data).decode()),
    WithJsonSchema({"type": "string", "contentEncoding": "base64"}),
]
Pe = Annotated[int, *between(0, 3)]
Agent = Annotated[
    int | Literal["all"], *_read_as(_agent, _range(0, 3), _text(f"{any_case('all')}|[0-3]"))
]
PeMask = Annotated[int, *_read_as(_mask, _range(0, 15), _INTEGER_TEXT)]
Gpr = Annotated[str, *_read_as(_gpr, _GPR_NAME, _range(0, 23), _INTEGER_TEXT)]
TileName = Annotated[int | str, *_read_as(to_tile_name, _REGISTER, _text(_RELATIVE))]
"""A Local tile, by its register's number or as `t#1`."""
AnyTileName = Annotated[
    int | str, *_read_as(_any_tile_name, _REGISTER, _text(f"{_RELATIVE}|[Ss][0-9]+"))
]
"""A Local tile, or a Shared one as `S3`."""
