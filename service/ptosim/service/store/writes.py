"""A new version of a session, into its rows.

A small change is one transaction. A large one first stores its payloads as a *draft*, in many short
ones, so that others can write in between. Its last transaction then only names them as its parts.
"""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import chain, islice
from zlib import crc32

from ptosim.service.store import history, owners
from ptosim.service.store.database import Connection, Database, Unavailable, Work, insert, marks
from ptosim.service.store.saved.head import save_head
from ptosim.service.store.saved.parts import changed_parts
from ptosim.service.store.sessions import Conflict, Session, charge
from ptosim.service.store.versions import Parts, Stored
from ptosim.service.wire.limits import Limits

_BYTES_AT_ONCE, _PARTS_AT_ONCE = 2 << 20, 500
_REPLACING = "ON CONFLICT (session_id, name) DO UPDATE SET digest = excluded.digest"
_PUT_PARTS = f"INSERT INTO parts VALUES {{}} {_REPLACING}"

_Batch = list[tuple[str, bytes, bytes | None]]
"""Names and digests, each with its payload unless that is a part of the session's source."""


class Write:
    """If a payload is collected under it, the foreign key makes that a Conflict."""

    def __init__(
        self, database: Database, limits: Limits, old: Session | None, new: Session
    ) -> None:
        self._database, self._limits, self._old, self._new = database, limits, old, new
        self._base: Stored | None = new.stored
        self._parts = self._base.parts if self._base else Parts()
        self._version, self._charge = secrets.randbits(63), charge(new.machine)
        self._growth: int = self._charge - (old.stored.charge if old else 0)
        self._put: list[str] = []
        self._gone: list[str] = []

    @property
    def frees(self) -> bool:
        return self._growth < 0 and not self._put

    def store(self, tick: Callable[[], None], also: Work[None]) -> Session:
        """`also` is done in the transaction that makes the version."""
        batches = self._batches()
        first = list(islice(batches, 2))
        if len(first) == 1:
            return self._commit(also, partial(self._put_batch, first[0]))
        self._require_room()
        try:
            for batch in chain(first, batches):
                tick()
                self._database.write_aside(partial(self._draft, batch))
            return self._commit(also, self._adopt_draft)
        finally:
            with suppress(Unavailable, Conflict):  # the collector removes a draft that is left
                self._database.write_aside(self._drop_draft, urgent=True)

    def _batches(self) -> Iterator[_Batch]:
        """At least one. Each is encoded only when its turn comes."""
        batch: _Batch = []
        size = 0
        for name, digest, data in self._changes():
            if size >= _BYTES_AT_ONCE or len(batch) == _PARTS_AT_ONCE:
                yield batch
                batch, size = [], 0
            batch.append((name, digest, data))
            size += len(data or b"")
            self._put.append(name)
        yield batch

    def _changes(self) -> Iterator[tuple[str, bytes, bytes | None]]:
        base, written = self._base, set()
        for name, data in changed_parts(self._new.machine, base.machine if base else None):
            if data is None:
                self._parts = self._parts.drop(name)
                self._gone.append(name)
            else:
                self._parts = self._parts.put(name, digest := sha256(data).digest(), len(data))
                written.add(name)
                yield name, digest, data
        if not self._old:  # a fork has its source's parts
            entries = self._parts.entries.items()
            yield from (
                (name, digest, None) for name, (digest, _) in entries if name not in written
            )

    def _commit(self, also: Work[None], put_parts: Work[None]) -> Session:
        old, new, head, past = self._old, self._new, save_head(self._new.machine), ""
        if old and not old.damage:
            past = history.extended(old.stored.history, old.stored.version, self._put + self._gone)
        settings = new.idle_seconds, new.expires, " ".join(new.readers), new.name
        values = *settings, self._version, self._charge, past, crc32(head), head

        def apply(connection: Connection) -> None:
            also(connection)
            if old:
                self._update(connection, old, values)
            else:
                connection.run(
                    "INSERT INTO sessions (id, owner, created, idle_seconds, expires, readers,"
                    f" name, version, charge, history, checksum, head) VALUES {marks(12)}",
                    *(new.id, new.owner, new.created, *values),
                )
            put_parts(connection)
            # Last, since all of an owner's sessions meet at this row.
            if self._growth or not old:
                self._require(*owners.account(connection, new.owner, int(not old), self._growth))

        self._database.write(apply, urgent=self.frees)
        stored = Stored(self._version, new.machine, self._parts, self._charge, past)
        return new._replace(stored=stored)

    def _update(self, connection: Connection, old: Session, values: tuple[object, ...]) -> None:
        if not connection.changes(
            "UPDATE sessions SET idle_seconds = ?, expires = ?, readers = ?, name = ?, version = ?,"
            " charge = ?, history = ?, checksum = ?, head = ?, damaged = 0, claim = 0, claimant = 0"
            " WHERE id = ? AND version = ? AND (claimant = ? OR claim < ?)",
            *(*values, old.id, old.stored.version, old.claimant, time.time()),
        ):
            raise Conflict
        statement = "DELETE FROM parts WHERE session_id = ?"
        if old.damage:  # its parts were never loaded
            connection.run(statement, old.id)
        for start in range(0, len(self._gone), _PARTS_AT_ONCE):
            names = self._gone[start : start + _PARTS_AT_ONCE]
            connection.run(f"{statement} AND name IN {marks(len(names))}", old.id, *names)

    def _put_batch(self, batch: _Batch, connection: Connection) -> None:
        _put_payloads(connection, batch)
        rows = [(self._new.id, name, digest) for name, digest, _ in batch]
        insert(connection, _PUT_PARTS, rows)

    def _draft(self, batch: _Batch, connection: Connection) -> None:
        _put_payloads(connection, batch)
        rows = [(self._version, name, digest, time.time()) for name, digest, _ in batch]
        insert(connection, "INSERT INTO drafts VALUES {}", rows)

    def _adopt_draft(self, connection: Connection) -> None:
        draft = "FROM drafts WHERE version = ?"
        connection.run(
            f"INSERT INTO parts SELECT ?, name, digest {draft} {_REPLACING}",
            *(self._new.id, self._version),
        )
        if connection.run(f"SELECT count(*) {draft}", self._version) != [(len(self._put),)]:
            raise Conflict  # it took so long that the collector thought it abandoned

    def _drop_draft(self, connection: Connection) -> None:
        connection.run("DELETE FROM drafts WHERE version = ?", self._version)

    def _require_room(self) -> None:
        """Before a draft is stored, so that a call which is bound to be refused fills no disk."""
        count, total = owners.totals(self._database, self._new.owner)
        self._require(count + 1, total + self._growth)

    def _require(self, count: int, total: int) -> None:
        self._limits.require("max_sessions", 0 if self._old else count)
        self._limits.require("max_owner_bytes", total if self._growth > 0 else 0)


def _put_payloads(connection: Connection, batch: _Batch) -> None:
    """A payload that differs from these has been damaged, and so is mended for all who share it."""
    payloads = {digest: data for _, digest, data in batch if data is not None}
    insert(
        connection,
        "INSERT INTO payloads VALUES {} ON CONFLICT (digest)"
        " DO UPDATE SET data = excluded.data WHERE payloads.data <> excluded.data",
        sorted(payloads.items()),  # so that none deadlock
    )
