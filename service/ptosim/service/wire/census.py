"""Counts a request's records before it is parsed.

An empty one is two bytes to send and hundreds to hold, and neither parser can be stopped.
"""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ptosim.engine.pace import paced
from ptosim.service.wire.limits import Limits

if TYPE_CHECKING:
    from google.protobuf.message import Message

_NOT_MARKS = bytes(set(range(256)) - set(b'"[{'))
_VARINT, _DELIMITED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}
_DEEPEST = 100
"""Protobuf's parser refuses what is deeper."""


def admit_json(limits: Limits, text: bytes) -> None:
    """Its records are its objects and lists."""
    if len(text) > limits.max_records and text.count(b"[") + text.count(b"{") > limits.max_records:
        plain = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_MARKS)
        quotes = np.frombuffer(plain, np.uint8) == ord('"')
        quoted = np.logical_xor.accumulate(quotes) | quotes
        limits.require("max_records", len(plain) - int(np.count_nonzero(quoted)))


def admit_message(limits: Limits, kind: type["Message"], data: bytes) -> None:
    """Its records are the messages inside it, and the strings in its lists."""
    if len(data) > 2 * limits.max_records:
        records = filter(None, paced(_fields(kind.DESCRIPTOR, data)))
        limits.require("max_records", sum(islice(records, limits.max_records + 1)))


def _fields(kind: Any, data: bytes) -> Iterator[bool]:
    """Whether each field, at any depth, is a record. What is malformed is left to the parser."""
    at, end = 0, len(data)
    above: list[tuple[Any, int]] = []
    while at < len(data) and len(above) <= _DEEPEST:
        if at >= end:
            kind, end = above.pop()
            continue
        tag, at = _varint(data, at)
        field = None
        if tag & 7 == _DELIMITED:
            size, at = _varint(data, at)
            field = kind.fields_by_number.get(tag >> 3 & 0x1FFFFFFF)
            if field and field.message_type:
                above.append((kind, end))
                kind, end = field.message_type, at + size
            else:
                at += size
        elif tag & 7 == _VARINT:
            _, at = _varint(data, at)
        else:
            at += _FIXED_BYTES.get(tag & 7, 0)
        yield bool(field and (field.message_type or field.is_repeated))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    if at < len(data) and data[at] < 128:
        return data[at], at + 1
    value = 0
    for place, byte in enumerate(data[at : at + 10]):
        value |= (byte & 127) << 7 * place
        if byte < 128:
            return value, at + place + 1
    return 0, len(data)
