"""Frees rows that nothing needs, in short transactions. Replicas may all do so at once."""

import threading
import time
from contextlib import suppress
from functools import partial

from ptosim.service.store import owners
from ptosim.service.store.database import Connection, Database, marks
from ptosim.service.store.sessions import Conflict

_SCANNED_AT_ONCE, _DELETED_AT_ONCE = 5000, 128
_SECONDS_AT_ONCE = 2
_DRAFT_SECONDS = 600
_UNUSED = " AND ".join(
    f"NOT EXISTS (SELECT 1 FROM {table} WHERE {table}.digest = payloads.digest)"
    for table in ("parts", "drafts")
)


class Collector:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.wanted = True
        """Whether this process may have orphaned a payload since its latest scan began."""
        self._scanned: bytes | None = None
        """The last digest that a scan in progress has reached."""
        self._scanning = threading.Lock()

    def expire(self, before: float) -> list[str]:
        expired, deleted = "expires > 0 AND expires < ?", []
        for (found,) in self._database.read(f"SELECT id FROM sessions WHERE {expired}", before):
            work = partial(_expire, f"id = ? AND {expired}", found, before)
            with suppress(Conflict):
                if self._database.write(work, urgent=True):
                    deleted.append(found)
                    self.wanted = True
        return deleted

    def forget_receipts(self, before: float) -> None:
        rows = self._database.read("SELECT id FROM receipts WHERE made < ? LIMIT 200000", before)
        self._delete("DELETE FROM receipts WHERE id IN {}", [key for (key,) in rows])

    def drop_drafts(self) -> None:
        """Those of a process that died as it stored a large change."""
        statement = "SELECT version FROM drafts GROUP BY version HAVING max(made) < ?"
        for (version,) in self._database.read(statement, time.time() - _DRAFT_SECONDS):
            self._delete("DELETE FROM drafts WHERE version IN {}", [version])
            self.wanted = True

    def free_payloads(self) -> None:
        """A writer that takes up a payload meanwhile wins or loses by the foreign key."""
        with self._scanning:
            self._scan()

    def _scan(self) -> None:
        if self._scanned is None and self.wanted:
            self._scanned, self.wanted = b"", False
        until = time.monotonic() + _SECONDS_AT_ONCE
        while self._scanned is not None and time.monotonic() < until:
            rows = self._database.read(
                f"SELECT digest, {_UNUSED} FROM payloads WHERE digest > ? ORDER BY digest LIMIT ?",
                *(self._scanned, _SCANNED_AT_ONCE),
            )
            orphans = [digest for digest, unused in rows if unused]
            self._delete(f"DELETE FROM payloads WHERE digest IN {{}} AND {_UNUSED}", orphans)
            self._scanned = rows[-1][0] if len(rows) == _SCANNED_AT_ONCE else None

    def _delete(self, statement: str, keys: list[object]) -> None:
        for start in range(0, len(keys), _DELETED_AT_ONCE):
            batch = keys[start : start + _DELETED_AT_ONCE]
            try:
                self._database.write_aside(partial(_run, statement, batch), urgent=True)
            except Conflict:
                self.wanted = True


def _expire(condition: str, session_id: str, before: float, connection: Connection) -> bool:
    return owners.delete_session(connection, condition, session_id, before)


def _run(statement: str, keys: list[object], connection: Connection) -> None:
    connection.run(statement.format(marks(len(keys))), *keys)
