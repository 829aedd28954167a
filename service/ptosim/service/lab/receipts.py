"""`request_id`: a call that has been applied is answered again from its receipt.

Receipts outlive an upgrade, so a field that is added to a reply needs a default.
"""

import zlib
from hashlib import sha256
from typing import Generic

from pydantic_core import to_json

from ptosim.schema.fields import Model
from ptosim.service.lab.context import Context
from ptosim.service.lab.method import Method, Reply, Request
from ptosim.service.store.sessions import Receipt
from ptosim.service.wire.errors import Reason, ServiceError

_LONGEST_PLAIN_REPLY = 2048
_BULKY = {"data", "code", "bundles"}
_MOST_DIGESTS = 4096
_digests: dict[int, tuple[Model, bytes]] = {}
"""By identity, since hashing a record is slow. Each keeps its record, so its id stays taken."""


class Ticket(Generic[Request, Reply]):
    """A request with an id. Ids are each owner's own."""

    def __init__(
        self, method: Method[Request, Reply], request: Request, caller: str, request_id: str
    ) -> None:
        self._method, self._request, self._caller = method, request, caller
        self._key = sha256(f"{caller} {request_id}".encode()).digest()[:16]

    def receipt(self, reply: Reply) -> Receipt:
        text = reply.__pydantic_serializer__.to_json(reply, exclude_defaults=True)
        packed = text if len(text) <= _LONGEST_PLAIN_REPLY else zlib.compress(text, 1)
        return Receipt(self._key, self._caller, self._fingerprint(), packed)

    def earlier_reply(self, call: Context) -> Reply | None:
        if not (receipt := call.sessions.receipt(self._key)):
            return None
        if receipt.fingerprint != self._fingerprint():
            cause = "it has already been used for a different request"
            raise ServiceError(Reason.REQUEST_ID_REUSED, cause, "request_id")
        plain = receipt.reply.startswith(b"{")
        text = receipt.reply if plain else zlib.decompress(receipt.reply)
        return self._method.reply.model_validate_json(text)

    def _fingerprint(self) -> bytes:
        """The same on any transport, and in a release that has added fields."""
        digest = sha256(self._method.key.encode())
        for name, default in self._method.defaults:
            if (value := self._request.__dict__[name]) != default:
                data = _bulky(value) if name in _BULKY else _plain(value)
                digest.update(b"%b %d " % (name.encode(), len(data)))
                digest.update(data)
        return digest.digest()[:16]


def _bulky(value: bytes | list[Model]) -> bytes:
    if isinstance(value, bytes):
        return value
    # A long program repeats a few records, which validation has made the same objects.
    distinct = dict(zip(map(id, value), value, strict=True))
    digests = {key: _digest(record) for key, record in distinct.items()}
    return b"".join(map(digests.__getitem__, map(id, value)))


def _digest(record: Model) -> bytes:
    if not (known := _digests.get(id(record))):
        if len(_digests) >= _MOST_DIGESTS:
            _digests.clear()
        known = _digests[id(record)] = record, sha256(_plain(record)).digest()[:16]
    return known[1]


def _plain(value: object) -> bytes:
    if isinstance(value, Model):
        return repr(_ordered(value.model_dump(exclude_defaults=True))).encode()
    if isinstance(value, dict):
        return repr(_ordered(value)).encode()
    return to_json(value, bytes_mode="base64")


def _ordered(value: object) -> object:
    """Protobuf's maps arrive in any order."""
    if isinstance(value, dict):
        return [(key, _ordered(value[key])) for key in sorted(value)]
    return value
