"""Sessions in a database, with the recent ones cached. Every call first asks what is latest."""

import logging
import re
import time
from contextlib import suppress
from functools import partial

from ptosim.service.store import tokens, versions
from ptosim.service.store.cache import Cache
from ptosim.service.store.collector import Collector
from ptosim.service.store.database import Connection, Database, Unavailable
from ptosim.service.store.migrations import MIGRATIONS
from ptosim.service.store.saved import Damaged
from ptosim.service.store.sessions import Conflict, Receipt, Session
from ptosim.service.store.versions import COLUMNS
from ptosim.service.wire.budget import Lengthy
from ptosim.service.wire.errors import Reason, ServiceError
from ptosim.service.wire.limits import Limits

_ID = re.compile("[0-9a-f]{32}")
_MOST_HURRIED_REPLY = 64 << 10
_log = logging.getLogger("ptosim")


class DurableSessions:
    def __init__(self, database: Database, limits: Limits) -> None:
        self.database, self._limits = database, limits
        self._cache = Cache(limits.cache_bytes)
        self._collector = Collector(database)
        self._outdated = False
        """Whether a newer release has migrated the store while this one ran."""

    def find(self, session_id: str, caller: str, patient: bool) -> Session | None:
        self._require_current()
        if not _ID.fullmatch(session_id):
            return None
        statement = (
            "SELECT id, owner, idle_seconds, expires, readers, version FROM sessions WHERE id = ?"
        )
        rows = self.database.read(statement, session_id, patient=patient)
        if not rows:
            self._cache.drop(session_id)
        if not (rows and versions.visible(rows[0], caller)):
            return None
        cached, expires, version = self._cache.get(session_id), rows[0][3], rows[0][5]
        if cached and cached.stored.version == version:
            return cached if cached.expires == expires else cached._replace(expires=expires)
        if not patient:
            raise Lengthy
        return self.database.snapshot(partial(self._load, session_id, caller, cached))

    def _load(
        self, session_id: str, caller: str, cached: Session | None, connection: Connection
    ) -> Session | None:
        rows = connection.run(f"SELECT {COLUMNS} FROM sessions WHERE id = ?", session_id)
        if not (rows and versions.visible(rows[0], caller)):
            return None
        known, limit = cached.stored if cached else None, self._limits.max_memory_bytes
        try:
            session = versions.read(connection, rows[0], known, limit)
        except Damaged as error:
            _log.error("session is damaged", extra={"fields": {"session_id": session_id}})
            raise ServiceError(Reason.INTERNAL, f"the stored session is damaged: {error}") from None
        self._cache.put(session, session.stored.ram)
        return session

    def touch(self, session: Session, patient: bool) -> None:
        statement = "UPDATE sessions SET expires = ? WHERE id = ? AND idle_seconds = ?"
        parameters = session.expires, session.id, session.idle_seconds
        with suppress(Unavailable, Conflict):  # a full disk is no reason to refuse a read
            self.database.write(lambda connection: connection.run(statement, *parameters), patient)

    def commit(
        self, old: Session | None, new: Session | None, receipt: Receipt | None, patient: bool
    ) -> None:
        self._require_current()
        large = receipt and len(receipt.reply) > _MOST_HURRIED_REPLY
        if (large or not new) and not patient:
            raise Lengthy
        write = versions.Write(old, new, patient) if new else None

        def apply(connection: Connection) -> None:
            if receipt:
                row = receipt.key, time.time(), receipt.fingerprint, receipt.reply
                connection.run("INSERT INTO receipts VALUES (?, ?, ?, ?)", *row)
            if write:
                write.apply(connection, self._limits)
            elif old and not versions.delete(
                connection, "id = ? AND version = ?", old.id, old.stored.version
            ):
                raise Conflict

        # If the outcome is unknown the cache keeps the old version, and the next call finds out.
        self.database.write(apply, patient)
        self._collector.wanted = True
        if write:
            self._cache.put(write.session, write.session.stored.ram)
        elif old:
            self._cache.drop(old.id)

    def claim(self, session_id: str, until: float) -> bool:
        held = "SELECT 1 FROM sessions WHERE id = ? AND claim >= ?"
        take = "UPDATE sessions SET claim = ? WHERE id = ? AND claim < ? RETURNING 1"

        def apply(connection: Connection) -> bool:
            now = time.time()
            taken = connection.run(take, until, session_id, now)
            return bool(taken) or not connection.run(held, session_id, now)

        return not self.database.read(held, session_id, time.time()) and self.database.write(apply)

    def receipt(self, key: bytes, patient: bool) -> Receipt | None:
        statement = "SELECT id, fingerprint, reply FROM receipts WHERE id = ?"
        rows = self.database.read(statement, key, patient=patient)
        return Receipt(*rows[0]) if rows else None

    def page(self, caller: str, after: str, size: int) -> list[Session]:
        if after and not _ID.fullmatch(after):
            raise ServiceError(Reason.INVALID_ARGUMENT, "no page gave this token", "page_token")
        rows = self.database.read(
            f"SELECT {COLUMNS} FROM sessions WHERE id > ? AND (expires = 0 OR expires >= ?)"
            " AND (owner = ? OR ' ' || readers || ' ' LIKE ? ESCAPE '!') ORDER BY id LIMIT ?",
            *(after, time.time(), caller, f"% {caller.replace('_', '!_')} %", size),
        )
        return list(map(versions.outline, rows))

    def owner_of(self, token: str, patient: bool) -> str | None:
        return tokens.owner_of(self.database, token, patient)

    def expire(self, before: float) -> bool:
        self._require_current()
        expired = self._collector.expire(before)
        for session_id in expired:
            self._cache.drop(session_id)
        return bool(expired)

    def collect(self) -> None:
        self._require_current()
        self._collector.forget_receipts(time.time() - self._limits.request_id_seconds)
        self._collector.free_payloads()

    def probe(self) -> None:
        rows = self.database.read("SELECT version FROM ptosim_format")
        self._outdated = rows[0][0] != len(MIGRATIONS)
        self._require_current()
        if self.database.write_failed:
            statement = "UPDATE ptosim_format SET probes = probes + 1"
            self.database.write(lambda connection: connection.run(statement))

    def resident(self) -> tuple[int, int]:
        return self._cache.usage()

    def close(self) -> None:
        self.database.close()

    def _require_current(self) -> None:
        if self._outdated:
            raise Unavailable("another release of ptosim has changed the store's format")
