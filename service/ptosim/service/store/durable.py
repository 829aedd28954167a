"""Sessions in a database, with the recent ones cached. Every call first asks what is latest."""

import logging
import re
import time
from contextlib import suppress
from functools import partial

from ptosim.service.store import tokens, versions
from ptosim.service.store.cache import Cache
from ptosim.service.store.collector import Collector
from ptosim.service.store.database import Connection, Database, Failed, Row, Unavailable
from ptosim.service.store.migrations import MIGRATIONS
from ptosim.service.store.saved import Damaged
from ptosim.service.store.sessions import Conflict, Receipt, Session
from ptosim.service.store.versions import COLUMNS
from ptosim.service.wire.errors import Reason, ServiceError
from ptosim.service.wire.limits import Limits

_ID = re.compile("[0-9a-f]{32}")
_MIGRATED = "another release of ptosim has changed the store's format"
_log = logging.getLogger("ptosim")


class DurableSessions:
    def __init__(self, database: Database, limits: Limits) -> None:
        self.database, self._limits = database, limits
        self._cache = Cache(limits.cache_bytes)
        self._collector = Collector(database)
        self.reads_wait, self.writes_wait = database.REMOTE, True
        self._unsound: str | None = None
        """Why the store may not be used although it answers, as of the latest probe."""

    def find(self, session_id: str, caller: str) -> Session | None:
        if not (row := self._latest(session_id, caller)):
            return None
        return self._cached(row) or self.database.snapshot(
            partial(self._load, session_id, caller, self._cache.get(session_id))
        )

    def at_hand(self, session_id: str, caller: str) -> Session | None:
        row = self._latest(session_id, caller)
        return self._cached(row) if row else None

    def _latest(self, session_id: str, caller: str) -> Row | None:
        self._require_sound()
        if not _ID.fullmatch(session_id):
            return None
        statement = (
            "SELECT id, owner, idle_seconds, expires, readers, version FROM sessions WHERE id = ?"
        )
        if not (rows := self.database.read(statement, session_id)):
            self._cache.drop(session_id)
        return rows[0] if rows and versions.visible(rows[0], caller) else None

    def _cached(self, row: Row) -> Session | None:
        session_id, _, _, expires, _, version = row
        cached = self._cache.get(session_id)
        if not (cached and cached.stored.version == version):
            return None
        return cached if cached.expires == expires else cached._replace(expires=expires)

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

    def touch(self, session: Session) -> None:
        statement = "UPDATE sessions SET expires = ? WHERE id = ? AND idle_seconds = ?"
        parameters = session.expires, session.id, session.idle_seconds
        with suppress(Unavailable, Conflict):  # a full disk is no reason to refuse a read
            self.database.write(lambda connection: connection.run(statement, *parameters))

    def commit(self, old: Session | None, new: Session | None, receipt: Receipt | None) -> None:
        self._require_sound()
        write = versions.Write(old, new) if new else None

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
        self.database.write(apply, urgent=not new)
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

    def receipt(self, key: bytes) -> Receipt | None:
        statement = "SELECT id, fingerprint, reply FROM receipts WHERE id = ?"
        rows = self.database.read(statement, key)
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

    def owner_of(self, token: str) -> str | None:
        return tokens.owner_of(self.database, token)

    def expire(self, before: float) -> bool:
        self._require_sound()
        expired = self._collector.expire(before)
        for session_id in expired:
            self._cache.drop(session_id)
        return bool(expired)

    def collect(self) -> None:
        self._require_sound()
        self._collector.forget_receipts(time.time() - self._limits.request_id_seconds)
        self._collector.free_payloads()

    def probe(self) -> None:
        try:
            self.database.verify()
        except Failed as failure:
            self._unsound = str(failure)
        else:
            ((found,),) = self.database.read("SELECT version FROM ptosim_format")
            self._unsound = None if found == len(MIGRATIONS) else _MIGRATED
        self._require_sound()

    def writable(self) -> bool:
        return self.database.writable

    def resident(self) -> tuple[int, int]:
        return self._cache.usage()

    def close(self) -> None:
        self.database.close()

    def _require_sound(self) -> None:
        if cause := self._unsound:
            raise Unavailable(Failed(cause))
