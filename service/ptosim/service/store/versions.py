"""One version of a session, from its rows. `writes.py` goes the other way."""

import time
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import NamedTuple
from zlib import crc32

from immutables import Map

from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.options import Options
from ptosim.service.store import history
from ptosim.service.store.database import Connection, Row, marks
from ptosim.service.store.saved import Damaged, Part, require
from ptosim.service.store.saved.head import Head
from ptosim.service.store.saved.parts import load, load_head
from ptosim.service.store.sessions import Damage, Session

BRIEF = "id, owner, idle_seconds, expires, readers, version, charge, history"
COLUMNS = f"{BRIEF}, name, created, damaged, checksum, CAST(head AS BLOB)"

_PARTS_AT_ONCE = 256


class Record(NamedTuple):
    """A row of `sessions`, with all its COLUMNS or only the BRIEF ones."""

    id: str
    owner: str
    idle_seconds: int
    expires: float
    readers: str
    version: int
    """Random, not counted, so that no cache can mistake a restored backup for what it knows."""
    charge: int
    history: str
    name: str = ""
    created: float = 0
    damaged: int = 0
    """1 if the latest attempt to load the session failed."""
    checksum: int | None = None
    """Of the head. Format 1 had none."""
    head: bytes = b""

    def visible_to(self, caller: str) -> bool:
        allowed = caller == self.owner or caller in self.readers.split()
        return allowed and not 0 < self.expires < time.time()


class Parts(NamedTuple):
    """Each part's digest and size. Versions share this map, so none costs a copy of it."""

    entries: Map[str, tuple[bytes, int]] = Map()
    size: int = 0
    """Of them all."""

    def put(self, name: str, digest: bytes, size: int) -> "Parts":
        before = self.entries[name][1] if name in self.entries else 0
        return Parts(self.entries.set(name, (digest, size)), self.size + size - before)

    def drop(self, name: str) -> "Parts":
        return Parts(self.entries.delete(name), self.size - self.entries[name][1])


class Stored(NamedTuple):
    version: int
    machine: Machine
    parts: Parts
    charge: int
    history: str


def outline(record: Record, cause: str | None = None) -> Session:
    """The session with only its machine's options. `cause` is what is wrong with its parts."""
    try:
        machine, damage = _head(record).new_machine(), Damage(cause) if cause else None
    except Damaged as error:
        machine, damage = Machine(Options(), DEFAULT), Damage(str(error), options_lost=True)
    return _session(record, machine, Parts())._replace(damage=damage)


def read(
    connection: Connection, record: Record, known: Stored | None, memory_limit: int
) -> Session:
    """Fetch only the parts in which the session differs from the version that is `known`."""
    head, differences = _head(record), _differences(connection, record, known)
    if any(not digest and name.startswith("memory/") for name, digest in differences.items()):
        known, differences = None, _differences(connection, record, None)
    parts = known.parts if known else Parts()

    def fetched() -> Iterator[Part]:
        nonlocal parts
        for name in [name for name, digest in differences.items() if not digest]:
            parts = parts.drop(name)
            yield name, None
        wanted = sorted((name, digest) for name, digest in differences.items() if digest)
        for start in range(0, len(wanted), _PARTS_AT_ONCE):
            batch = wanted[start : start + _PARTS_AT_ONCE]
            payloads = _payloads(connection, [digest for _, digest in batch])
            for name, digest in batch:
                data = payloads.get(digest, b"")
                require(sha256(data).digest() == digest, f"{name}: its bytes have changed")
                parts = parts.put(name, digest, len(data))
                yield name, data

    machine = load(head, fetched(), memory_limit, known.machine if known else None)
    return _session(record, machine, parts)


def _head(record: Record) -> Head:
    require(record.checksum in (None, crc32(record.head)), "head: its bytes have changed")
    return load_head(record.head)


def _session(record: Record, machine: Machine, parts: Parts) -> Session:
    stored = Stored(record.version, machine, parts, record.charge, record.history)
    settings = record.idle_seconds, record.expires, tuple(record.readers.split())
    return Session(
        record.id,
        record.owner,
        machine,
        *settings,
        stored,
        name=record.name,
        created=record.created,
    )


def _differences(
    connection: Connection, record: Record, known: Stored | None
) -> Mapping[str, bytes | None]:
    """The digest of each part that differs, or None for one that is gone."""
    statement = "SELECT name, digest FROM parts WHERE session_id = ?"
    before = known.parts.entries if known else Parts().entries
    names = history.since(record.history, known.version) if known else None
    rows: list[Row] = []
    if names is None:
        rows = connection.run(statement, record.id)
        names = {*before, *(name for name, _ in rows)}
    elif names:
        rows = connection.run(f"{statement} AND name IN {marks(len(names))}", record.id, *names)
    now = dict[str, bytes](rows)
    return {name: now.get(name) for name in names if now.get(name) != before.get(name, [None])[0]}


def _payloads(connection: Connection, digests: list[bytes]) -> dict[bytes, bytes]:
    statement = "SELECT digest, CAST(data AS BLOB) FROM payloads WHERE digest IN "
    return dict[bytes, bytes](connection.run(statement + marks(len(digests)), *digests))
