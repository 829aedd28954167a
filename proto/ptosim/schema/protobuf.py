"""The one converter between models and protobuf messages, driven by the messages' descriptors."""

from collections.abc import Callable, Container, Iterable
from functools import cache
from typing import Any, cast

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from google.protobuf.struct_pb2 import ListValue, Struct

from ptosim.engine.pace import paced
from ptosim.schema.fields import Model, portable
from ptosim.schema.messages import MODELS
from ptosim.v1 import simulator_pb2

_Convert = Callable[[Any], Any]
_LIST, _STRUCT = "google.protobuf.ListValue", "google.protobuf.Struct"

_CLASSES: dict[str, type[Message]] = {
    name: GetMessageClass(simulator_pb2.DESCRIPTOR.pool.FindMessageTypeByName(f"ptosim.v1.{name}"))
    for name in MODELS
}


def message_class(model: type[Model]) -> type[Message]:
    """The message of the same name."""
    return _CLASSES[model.__name__]


def outline(whole: type[Message], names: Container[str]) -> type[Message]:
    """A class that parses only one of these fields, its `choice`, and leaves a message as bytes."""
    descriptor = whole.DESCRIPTOR
    file = FileDescriptorProto(name="outline.proto", package="ptosim.v1", syntax="proto3")
    message = file.message_type.add(name=descriptor.name)
    for field in descriptor.fields:
        if field.name in names:
            kind: Any = field.TYPE_BYTES if field.message_type else field.type
            message.field.add(name=field.name, number=field.number, type=kind, oneof_index=0)
    if message.field:
        message.oneof_decl.add(name="choice")
    added = DescriptorPool().AddSerializedFile(file.SerializeToString())
    return GetMessageClass(added.message_types_by_name[descriptor.name])


def to_message(model: Model) -> Message:
    return message_class(type(model))(**to_arguments(model))


def to_arguments(model: Model) -> dict[str, Any]:
    """What a constructor takes for this model's message. It spares a copy inside another."""
    arguments: dict[str, Any] = _writer(message_class(type(model)).DESCRIPTOR)(model)
    return arguments


def to_fields(message: Message) -> dict[str, Any]:
    """A message as the plain data from which its model validates."""
    fields: dict[str, Any] = _reader(message.DESCRIPTOR)(message)
    return fields


@cache
def _writer(descriptor: Descriptor) -> _Convert:
    converters = {field.name: _field_writer(field) for field in descriptor.fields}
    repeated = {field.name for field in descriptor.fields if field.is_repeated}

    def write(model: Model) -> dict[str, Any]:
        arguments = {}
        for name, value in model.__dict__.items():
            if value or not (value is None or name in repeated):
                arguments[name] = convert(value) if (convert := converters[name]) else value
        return arguments

    return write


def _field_writer(field: FieldDescriptor) -> _Convert | None:
    kind = field.message_type
    if kind is None:
        # Tile names, addresses and PEs may be numbers in a model.
        text: _Convert = (lambda values: list(map(str, values))) if field.is_repeated else str
        return text if field.type == field.TYPE_STRING else None
    if kind.GetOptions().map_entry:
        convert = _field_writer(kind.fields_by_name["value"])
        return convert and (lambda values: {key: convert(each) for key, each in values.items()})
    if kind.full_name == _LIST:
        return _rows
    if kind.full_name == _STRUCT:
        return _structs if field.is_repeated else _portable
    write = _writer(kind)
    if not field.is_repeated:
        return write
    build = GetMessageClass(kind)
    return _each(id, lambda model: build(**write(model)), write)


@cache
def _reader(descriptor: Descriptor) -> _Convert:
    converters = {field: (field.name, _field_reader(field)) for field in descriptor.fields}
    # Protobuf does not send a zero. A model's default covers that, unless the field is required.
    model = MODELS[descriptor.name]
    zeros = {
        field.name: _zero(field)
        for field in descriptor.fields
        if not field.has_presence and model.model_fields[field.name].is_required()
    }

    def read(message: Message) -> dict[str, Any]:
        fields = zeros.copy()
        for field, value in message.ListFields():
            name, convert = converters[field]
            fields[name] = convert(value) if convert else value
        return fields

    return read


def _field_reader(field: FieldDescriptor) -> _Convert | None:
    kind = field.message_type
    if kind is None:
        return (lambda values: values[:]) if field.is_repeated else None
    if kind.GetOptions().map_entry:
        return lambda entries: dict(paced(entries.items()))
    if kind.full_name in (_LIST, _STRUCT):
        plain: _Convert = _list if kind.full_name == _LIST else _struct
        return (lambda items: list(map(plain, paced(items)))) if field.is_repeated else plain
    read = _reader(kind)
    return _each(GetMessageClass(kind).SerializeToString, read, read) if field.is_repeated else read


def _each(key: _Convert, convert_once: _Convert, convert: _Convert) -> _Convert:
    """Long programs and their results repeat a few items, so each is converted only once."""

    def each(items: Any) -> list[Any]:
        if len(items) < 8:
            return list(map(convert, items))
        known: dict[object, Any] = {}
        converted = []
        for item in paced(items, 256):
            if (identity := key(item)) not in known:
                known[identity] = convert_once(item)
            converted.append(known[identity])
        return converted

    return each


def _zero(field: FieldDescriptor) -> object:
    if field.message_type and field.message_type.GetOptions().map_entry:
        return {}
    return () if field.is_repeated else field.default_value


def _rows(rows: list[list[Any]]) -> list[ListValue]:
    messages = [ListValue() for _ in rows]
    for message, row in paced(zip(messages, rows, strict=True), 64):
        message.extend(cast(Iterable[Any], map(portable, paced(row))))
    return messages


def _structs(items: list[dict[str, Any]]) -> list[Struct]:
    messages = [Struct() for _ in items]
    for message, item in zip(messages, items, strict=True):
        message.update(cast(dict[str, Any], _portable(item)))
    return messages


def _portable(value: object) -> object:
    if isinstance(value, dict):
        return {key: _portable(item) for key, item in value.items()}
    return portable(value)


def _list(message: Any) -> list[Any]:
    return list(map(_value, paced(message.values)))


def _struct(message: Any) -> dict[str, Any]:
    return {key: _value(value) for key, value in paced(message.fields.items())}


def _value(message: Any) -> Any:
    kind = message.WhichOneof("kind")
    if kind in (None, "null_value"):
        return None
    value = getattr(message, kind)
    if kind == "list_value":
        return _list(value)
    return _struct(value) if kind == "struct_value" else value
