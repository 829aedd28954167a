"""Requests at the size limit, as each transport carries them.

The malformed ones follow from a method's message. The well-formed ones are in `heavy.py`.
"""

import base64
import json
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, urlencode

from ptosim.schema.protobuf import message_class, to_message
from ptosim.service.wire.limits import Limits

BYTES = Limits().max_body_bytes - 4096
RECORDS = Limits().max_records - 16
NAMES = {"index": "t#1", "id": "tmrgsort.unsorted", "isa": "0.58.5"}
"""For the fields of a path, beside the session's id."""


class Body(NamedTuple):
    """A request less the fields of its path."""

    data: bytes = b""
    query: str = ""
    loaded: str | None = None


def repeated(item, count=BYTES, size=BYTES):
    return item * min(count, size // len(item))


def numbered(pattern, count=BYTES, size=BYTES):
    """Items that all differ, so that no cache of them helps."""
    return b"".join(pattern % n for n in range(min(count, size // len(pattern % size))))


def target(method, session_id, query):
    names = {"session_id": session_id, **NAMES}
    return method.path.format_map({key: quote(name) for key, name in names.items()}) + f"?{query}"


def address(method, session_id):
    """Protobuf joins messages that are laid end to end."""
    names = {"session_id": session_id, **NAMES}
    fields = {name: names[name] for name in method.path_fields}
    return message_class(method.request)(**fields).SerializeToString()


def over_rest(method, make):
    loaded = (fields := make()).pop("loaded", None)
    if method.body == "*":
        text = json.dumps(fields, separators=",:", default=lambda b: base64.b64encode(b).decode())
        return Body(text.encode(), loaded=loaded)
    data = fields.pop(method.body, b"")
    return Body(data if isinstance(data, bytes) else json.dumps(data).encode(), urlencode(fields))


def over_grpc(method, make):
    names, loaded = {"session_id": "", **NAMES}, (fields := make()).pop("loaded", None)
    message = to_message(method.parse({name: names[name] for name in method.path_fields} | fields))
    for name in method.path_fields:
        message.ClearField(name)
    return Body(message.SerializeToString(), loaded=loaded)


def unbounded(descriptor, above=()):
    """The path to each list and map at any depth, and to each text and bytes at the top."""
    for field in descriptor.fields:
        inner = field.message_type
        ours = inner and inner.file.package == "ptosim.v1" and not inner.GetOptions().map_entry
        text = field.type in (field.TYPE_STRING, field.TYPE_BYTES)
        if field.is_repeated or (inner and not ours) or (text and not above):
            yield (*above, field)
        if ours:
            yield from unbounded(inner, (*above, field))


def malformed(method):
    """Each is a name, a transport, and a function that makes the body."""
    yield "unknown fields", "grpc", lambda: Body(repeated(b"\xf8\x7f\x00"))
    yield "unknown parameters", "rest", lambda: Body(b"", numbered(b"k%x&", 6000).decode())
    if method.body and method.body != "data":
        yield "unknown keys", "rest", lambda: Body(_keys())
        yield "empty lists", "rest", lambda: Body(b'{"a":[%b[]]}' % repeated(b"[],"))
        yield "depth", "rest", lambda: Body(repeated(b"[", RECORDS))
    for path in unbounded(message_class(method.request).DESCRIPTOR):
        name, last = ".".join(field.name for field in path), path[-1]
        if name in (*method.path_fields, "request_id"):
            continue
        counts = {"": BYTES} | ({" within max_records": RECORDS} if last.is_repeated else {})
        for label, count in counts.items():
            yield name + label, "grpc", partial(_protobuf, path, count)
            if method.body == "*" or len(path) > 1:
                yield name + label, "rest", partial(_json, path, method.body != "*", count)
        if last.is_repeated and method.body == "*" and len(path) == 1:
            yield f"{name} as text", "rest", partial(_with_commas, name)
        if method.body == name == "data":
            yield name, "rest", lambda: Body(repeated(b"\xff"))


def _keys(count=BYTES):
    return b'{%b"":0}' % numbered(b'"%x":0,', count)


def _with_commas(name):
    return Body(b'{"%b":"%b"}' % (name.encode(), numbered(b"%x,")))


def _is_map(field):
    inner = field.message_type
    return inner and (inner.GetOptions().map_entry or inner.name == "Struct")


def _json(path, skip_first, count):
    last = path[-1]
    if _is_map(last):
        text = _keys(count)
    elif last.is_repeated:
        item = b'""' if last.type == last.TYPE_STRING else b"0"
        if last.message_type:
            item = b"[0]" if last.message_type.name == "ListValue" else b"{}"
        text = b"[%b%b]" % (repeated(item + b",", count), item)
    else:
        text = b'"%b"' % repeated(b"AAAA")
    for field in reversed(path[skip_first:]):
        text = b"[%b]" % text if field.is_repeated and field is not last else text
        text = b'{"%b":%b}' % (field.name.encode(), text)
    return Body(text)


def _protobuf(path, count):
    last = path[-1]
    if _is_map(last):
        tag = _varint((last.number if last.is_repeated else 1) << 3 | 2).replace(b"%", b"%%")
        data = numbered(tag + b"\x08\n\x06%06x", count)
        data = data if last.is_repeated else _field(last, data)
    elif last.is_repeated and (last.message_type or last.type == last.TYPE_STRING):
        data = repeated(_field(last, b""), count)
    else:
        data = _field(last, repeated(b"A", count))
    for field in reversed(path[:-1]):
        data = _field(field, data)
    return Body(data)


def _field(field, data):
    return _varint(field.number << 3 | 2) + _varint(len(data)) + data


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
