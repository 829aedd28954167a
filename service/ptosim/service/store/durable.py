"""Sessions in a database, with the recent ones cached. Every call first asks what is latest."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import starmap

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.meter import METER
from ptosim.service.store import history, owners, tokens, versions
from ptosim.service.store.cache import Cache
from ptosim.service.store.collector import Collector
from ptosim.service.store.database import Connection, Database, Failed, Unavailable, Work
from ptosim.service.store.migrations import MIGRATIONS
from ptosim.service.store.receipts import Receipts
from ptosim.service.store.saved import Damaged
from ptosim.service.store.sessions import LOCAL, Conflict, Receipt, Session
from ptosim.service.store.versions import BRIEF, COLUMNS, Record
from ptosim.service.store.writes import Write
from ptosim.service.wire.errors import Reason, ServiceError
from ptosim.service.wire.limits import Limits

_ID = re.compile("[0-9a-f]{32}")
_LATEST = f"SELECT {BRIEF} FROM sessions WHERE id = ?"
_MIGRATED = "another release of ptosim has changed the store's format"
_log = logging.getLogger("ptosim")


class DurableSessions:
    def __init__(self, database: Database, limits: Limits) -> None:
        self.database, self._limits = database, limits
        self._cache = Cache(limits.cache_bytes)
        self._collector, self._receipts = Collector(database), Receipts(database, limits)
        self.reads_wait, self.writes_wait = database.REMOTE, True
        self._unsound: str | None = None
        """Why the store may not be used although it answers, as of the latest probe."""

    def find(self, session_id: str, caller: str) -> Session | None:
        if not (record := self._latest(session_id, caller)):
            return None
        return self._cached(record) or self._load(record, caller)

    def at_hand(self, session_id: str, caller: str) -> Session | None:
        record = self._latest(session_id, caller)
        return self._cached(record) if record else None

    def touch(self, session: Session) -> None:
        statement = "UPDATE sessions SET expires = ? WHERE id = ? AND idle_seconds = ?"
        self._try(statement, session.expires, session.id, session.idle_seconds)

    def commit(
        self,
        old: Session | None,
        new: Session | None,
        receipt: Receipt | None,
        tick: Callable[[], None],
    ) -> None:
        """If the outcome is unknown the cache keeps the old version, and the next call sees."""
        self._require_sound()
        frees = True
        try:
            if new:
                write = Write(self.database, self._limits, old, new)
                self._cache.put(self._receipts.keep(receipt, partial(write.store, tick)))
                frees = write.frees
            elif old:
                self._delete(old, receipt)
                self._cache.drop(old.id)
        finally:
            self._collector.wanted = True
        if frees and not self.database.writable:  # the caller's next write is waiting for the room
            with suppress(Unavailable):
                self._collector.free_payloads()
            self.database.reclaim()

    def claim(self, session_id: str, claimant: int, until: float) -> bool:
        held = "SELECT 1 FROM sessions WHERE id = ? AND claim >= ?"
        take = "UPDATE sessions SET claimant = ?, claim = ? WHERE id = ? AND claim < ?"

        def apply(connection: Connection) -> bool:
            now = time.time()
            taken = connection.changes(take, claimant, until, session_id, now)
            return taken or not connection.run(held, session_id, now)

        return not self.database.read(held, session_id, time.time()) and self.database.write(apply)

    def move_claim(self, session_id: str, claimant: int, until: float) -> None:
        ours = "WHERE id = ? AND claimant = ?"
        if self.database.read(f"SELECT 1 FROM sessions {ours}", session_id, claimant):
            self._try(f"UPDATE sessions SET claim = ? {ours}", until, session_id, claimant)

    def receipt(self, key: bytes) -> Receipt | None:
        return self._receipts.find(key)

    def page(self, caller: str, after: str, size: int) -> list[Session]:
        if after and not _ID.fullmatch(after):
            raise ServiceError(Reason.INVALID_ARGUMENT, "no page gave this token", "page_token")
        rows = self.database.read(
            f"SELECT {COLUMNS} FROM sessions WHERE id > ? AND (expires = 0 OR expires >= ?)"
            " AND (owner = ? OR ' ' || readers || ' ' LIKE ? ESCAPE '!') ORDER BY id LIMIT ?",
            *(after, time.time(), caller, f"% {caller.replace('_', '!_')} %", size),
        )
        # One that was damaged is loaded again, since it may have been mended.
        return [
            (record.damaged and self.find(record.id, caller)) or versions.outline(record)
            for record in starmap(Record, rows)
        ]

    def owner_of(self, token: str) -> str | None:
        return tokens.owner_of(self.database, token)

    def has_owner(self, name: str) -> bool:
        return name == LOCAL or tokens.has_any(self.database, name)

    def expire(self, before: float) -> bool:
        self._require_sound()
        expired = self._collector.expire(before)
        for session_id in expired:
            self._cache.drop(session_id)
        return bool(expired)

    def collect(self) -> None:
        self._require_sound()
        self._collector.forget_receipts(time.time() - self._limits.request_id_seconds)
        self._receipts.recount()
        self._collector.drop_drafts()
        self._collector.free_payloads()
        self.database.keep_reserve()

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

    def _latest(self, session_id: str, caller: str) -> Record | None:
        self._require_sound()
        if not _ID.fullmatch(session_id):
            return None
        rows = self.database.read(_LATEST, session_id)
        if not rows:
            self._cache.drop(session_id)
        return record if rows and (record := Record(*rows[0])).visible_to(caller) else None

    def _cached(self, record: Record) -> Session | None:
        cached = self._cache.get(record.id)
        if not (cached and cached.stored.version == record.version):
            return None
        return (
            cached if cached.expires == record.expires else cached._replace(expires=record.expires)
        )

    def _load(self, brief: Record, caller: str) -> Session | None:
        session_id, limit = brief.id, self._limits.max_memory_bytes
        cached = self._cache.get(session_id)
        if not cached or history.since(brief.history, cached.stored.version) is None:
            METER.get().expect(brief.charge)  # now, so that no wait for room holds a connection

        def read(connection: Connection) -> tuple[Record, Session] | None:
            rows = connection.run(f"SELECT {COLUMNS} FROM sessions WHERE id = ?", session_id)
            if not (rows and (record := Record(*rows[0])).visible_to(caller)):
                return None
            try:
                return record, versions.read(connection, record, cached and cached.stored, limit)
            except Damaged as error:
                return record, versions.outline(record, str(error))

        if not (found := self.database.snapshot(read)):
            return None
        record, session = found
        if not session.damage:
            self._cache.put(session)
        elif not record.damaged:
            _log.error("session is damaged", extra={"fields": {"session_id": session_id}})
        if (damaged := int(bool(session.damage))) != record.damaged:
            self._try("UPDATE sessions SET damaged = ? WHERE id = ?", damaged, session_id)
        return session

    def _delete(self, session: Session, receipt: Receipt | None) -> None:
        """A deletion makes room, so where there is none it goes without its receipt."""

        def apply(also: Work[None], connection: Connection) -> None:
            latest = "id = ? AND version = ?", session.id, session.stored.version
            if not owners.delete_session(connection, *latest):
                raise Conflict
            also(connection)

        try:
            write = partial(self.database.write, urgent=True)
            self._receipts.keep(receipt, lambda also: write(partial(apply, also)))
        except (Unavailable, LimitExceeded) as error:
            if not receipt or (isinstance(error, Unavailable) and not error.full):
                raise
            self._delete(session, None)

    def _try(self, statement: str, *parameters: object) -> None:
        with suppress(Unavailable, Conflict):  # a full disk is no reason to refuse a read
            self.database.write(lambda connection: connection.run(statement, *parameters))

    def _require_sound(self) -> None:
        if cause := self._unsound:
            raise Unavailable(Failed(cause))
