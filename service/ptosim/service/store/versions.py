"""One version of a session, to and from its rows."""

import secrets
import time
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from ptosim.engine.run.machine import Machine
from ptosim.service.store.database import Connection, Row
from ptosim.service.store.saved import require
from ptosim.service.store.saved.head import save_head
from ptosim.service.store.saved.parts import Part, changed_parts, load, load_head
from ptosim.service.store.sessions import Conflict, Session, charge
from ptosim.service.wire.limits import Limits

COLUMNS = "id, owner, idle_seconds, expires, readers, version, charge, head"

_PARTS_AT_ONCE = 256
_SESSION_RAM, _PART_RAM = 8192, 1024
"""What Python's objects take beside the bytes that are saved."""


class Stored(NamedTuple):
    version: int
    """Random, not counted, so that no cache can mistake a restored backup for what it knows."""
    machine: Machine
    parts: dict[str, tuple[bytes, int]]
    """Each part's digest and size."""
    charge: int

    @property
    def ram(self) -> int:
        return _SESSION_RAM + sum([size + _PART_RAM for _, size in self.parts.values()])


def visible(row: Row, caller: str) -> bool:
    """For a row that begins as COLUMNS does."""
    _, owner, _, expires, readers, *_ = row
    return (caller == owner or caller in readers.split()) and not 0 < expires < time.time()


def outline(row: Row) -> Session:
    """The session of a row, with only its machine's options."""
    session_id, owner, idle_seconds, expires, readers, _, _, head = row
    machine = load_head(head).new_machine()
    return Session(session_id, owner, machine, idle_seconds, expires, tuple(readers.split()))


def read(connection: Connection, row: Row, known: Stored | None, memory_limit: int) -> Session:
    """Fetch only the parts in which the session differs from the version that is `known`."""
    session_id, owner, idle_seconds, expires, readers, version, charged, head = row
    rows = connection.run("SELECT name, digest FROM parts WHERE session_id = ?", session_id)
    digests = dict[str, bytes](rows)
    if known and any(name.startswith("memory/") for name in known.parts.keys() - digests):
        known = None
    before = known.parts if known else {}
    parts = {name: part for name, part in before.items() if digests.get(name) == part[0]}

    def differences() -> Iterator[Part]:
        yield from ((name, None) for name in before.keys() - digests)
        wanted = sorted(digests.keys() - parts)
        for start in range(0, len(wanted), _PARTS_AT_ONCE):
            names = wanted[start : start + _PARTS_AT_ONCE]
            marks = ",".join("?" * len(names))
            statement = f"SELECT digest, data FROM payloads WHERE digest IN ({marks})"
            payloads = dict[bytes, bytes](
                connection.run(statement, *(digests[name] for name in names))
            )
            for name in names:
                data = payloads.get(digests[name], b"")
                require(sha256(data).digest() == digests[name], f"{name}: its bytes have changed")
                parts[name] = digests[name], len(data)
                yield name, data

    machine = load(load_head(head), differences(), memory_limit, known.machine if known else None)
    stored = Stored(version, machine, parts, charged)
    return Session(
        session_id, owner, machine, idle_seconds, expires, tuple(readers.split()), stored
    )


class Write:
    """A new version, encoded before its transaction begins. A fork's parts are its source's."""

    def __init__(self, old: Session | None, new: Session) -> None:
        base: Stored | None = new.stored
        parts = base.parts.copy() if base else {}
        self._payloads: dict[bytes, bytes] = {}
        changed = []
        for name, data in changed_parts(new.machine, base.machine if base else None):
            if data is None:
                del parts[name]
                changed.append(name)
            elif (part := (sha256(data).digest(), len(data))) != parts.get(name):
                parts[name], self._payloads[part[0]] = part, data
                changed.append(name)
        self._changed = changed if old else list(parts)
        self._before: Stored | None = old.stored if old else None
        self._claim = float(old.claim if old else 0)
        self._head = save_head(new.machine)
        self._after = Stored(secrets.randbits(63), new.machine, parts, charge(new.machine))
        self.session = new._replace(stored=self._after)

    def apply(self, connection: Connection, limits: Limits) -> None:
        session, before, after = self.session, self._before, self._after
        settings = session.idle_seconds, session.expires, " ".join(session.readers)
        values = *settings, after.version, after.charge, self._head
        if not before:
            statement = f"INSERT INTO sessions ({COLUMNS}) VALUES (?,?,?,?,?,?,?,?)"
            connection.run(statement, session.id, session.owner, *values)
        elif not connection.run(
            "UPDATE sessions SET idle_seconds = ?, expires = ?, readers = ?, version = ?,"
            " charge = ?, head = ?, claim = 0"
            " WHERE id = ? AND version = ? AND (claim = ? OR claim < ?) RETURNING 1",
            *(*values, session.id, before.version, self._claim, time.time()),
        ):
            raise Conflict
        self._apply_parts(connection)
        # Last, since all of an owner's sessions meet at this row.
        growth = after.charge - (before.charge if before else 0)
        if growth or not before:
            count, total = account(connection, session.owner, int(not before), growth)
            limits.require("max_sessions", 0 if before else count)
            limits.require("max_owner_bytes", total if growth > 0 else 0)

    def _apply_parts(self, connection: Connection) -> None:
        """If a payload is collected under us, the foreign key makes that a Conflict."""
        session_id, parts = self.session.id, self._after.parts
        for row in sorted(self._payloads.items()):  # so that none deadlock
            connection.run("INSERT INTO payloads VALUES (?, ?) ON CONFLICT DO NOTHING", *row)
        for name in self._changed:
            if name in parts:
                connection.run(
                    "INSERT INTO parts VALUES (?, ?, ?)"
                    " ON CONFLICT (session_id, name) DO UPDATE SET digest = excluded.digest",
                    *(session_id, name, parts[name][0]),
                )
            else:
                connection.run(
                    "DELETE FROM parts WHERE session_id = ? AND name = ?", session_id, name
                )


def delete(connection: Connection, condition: str, *parameters: object) -> bool:
    """Delete the one session that meets a condition, if any does."""
    statement = f"DELETE FROM sessions WHERE {condition} RETURNING owner, charge"
    for owner, charged in (rows := connection.run(statement, *parameters)):
        account(connection, owner, -1, -charged)
    return bool(rows)


def account(connection: Connection, owner: str, sessions: int, charged: int) -> Row:
    """Add to an owner's totals, and give them."""
    return connection.run(
        "INSERT INTO owners VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE SET"
        " sessions = owners.sessions + excluded.sessions, charge = owners.charge + excluded.charge"
        " RETURNING sessions, charge",
        *(owner, sessions, charged),
    )[0]
