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

_NOT_MARKS = bytes(set(range(256)) - set(b'"[{}:'))
_FREE_KEYS = 64
_VARINT, _DELIMITED, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}
_DEEPEST = 100
"""Protobuf's parser refuses what is deeper."""


def admit_json(limits: Limits, text: bytes) -> None:
    """Its records are its objects and lists, and each key past an object's first few."""
    if len(text) <= limits.max_records or sum(map(text.count, b"[{:")) <= limits.max_records:
        return
    plain = text.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_MARKS)
    marks = np.frombuffer(plain, np.uint8)
    quotes = marks == ord('"')
    marks = marks[~(np.logical_xor.accumulate(quotes) | quotes)]
    opens, keys = marks == ord("{"), marks == ord(":")
    records = int(np.count_nonzero(opens | (marks == ord("["))))
    limits.require("max_records", records)
    # Sorted by depth, each object's keys come straight after its brace.
    depth = np.cumsum(opens.view(np.int8) - (marks == ord("}")), dtype=np.int16)[opens | keys]
    starts = np.flatnonzero(opens[opens | keys][np.argsort(depth, kind="stable")])
    surplus = np.diff(starts, append=len(depth)) - 1 - _FREE_KEYS
    limits.require("max_records", records + int(surplus.clip(0).sum()))


def admit_message(limits: Limits, kind: type["Message"], data: bytes) -> None:
    """Its records are the messages inside it, and the strings and numbers in its lists."""
    if len(data) > 2 * limits.max_records:
        records = filter(None, paced(_fields(kind.DESCRIPTOR, data)))
        limits.require("max_records", sum(islice(records, limits.max_records + 1)))


def _fields(kind: Any, data: bytes) -> Iterator[int]:
    """How many records each field is, at any depth. What is malformed is left to the parser."""
    at, end = 0, len(data)
    above: list[tuple[Any, int]] = []
    while at < len(data) and len(above) <= _DEEPEST:
        if at >= end:
            kind, end = above.pop()
            continue
        tag, at = _varint(data, at)
        field, count = kind.fields_by_number.get(tag >> 3 & 0x1FFFFFFF), 1
        if tag & 7 == _DELIMITED:
            size, at = _varint(data, at)
            if field and field.message_type:
                above.append((kind, end))
                kind, end = field.message_type, at + size
            else:
                if field and field.is_packed:  # each number ends with a byte below 128
                    count = int(np.count_nonzero(np.frombuffer(data[at : at + size], "u1") < 128))
                at += size
        elif tag & 7 == _VARINT:
            _, at = _varint(data, at)
        else:
            at += _FIXED_BYTES.get(tag & 7, 0)
        yield count if field and (field.message_type or field.is_repeated) else 0


def _varint(data: bytes, at: int) -> tuple[int, int]:
    if at < len(data) and data[at] < 128:
        return data[at], at + 1
    value = 0
    for place, byte in enumerate(data[at : at + 10]):
        value |= (byte & 127) << 7 * place
        if byte < 128:
            return value, at + place + 1
    return 0, len(data)
