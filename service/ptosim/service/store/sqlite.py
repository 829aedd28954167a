"""SQLite. A process writes through one connection, and each thread reads through one of its own."""

import os
import sqlite3
import threading
import time
from contextlib import suppress
from pathlib import Path

from ptosim.service.store import BadStore
from ptosim.service.store.database import (
    Connection,
    Database,
    Failed,
    Full,
    Refused,
    Result,
    Row,
    Work,
    commit,
)
from ptosim.service.store.files import Files
from ptosim.service.store.groups import Groups
from ptosim.service.store.reserve import Reserve
from ptosim.service.store.sessions import Conflict

_POLL_SECONDS = 0.0005
_SETTINGS = (
    "synchronous = FULL",
    "foreign_keys = ON",
    "journal_size_limit = 8000000",
    "cache_size = -256",  # KiB. Each connection would keep 2 MB beside the budget of `cache_bytes`
)
_NO_ROOM = sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE
"""The second is what a disk quota or a limit on the size of files gives."""


class Sqlite(Database):
    TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"
    REMOTE = False

    def __init__(self, path: Path, timeout: int) -> None:
        super().__init__()
        if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
            raise BadStore(
                f"the store needs SQLite 3.35, and this Python has {sqlite3.sqlite_version}; "
                "use another Python, PostgreSQL or --store memory"
            )
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                os.close(os.open(path, os.O_CREAT, 0o600))
            self._path = path.resolve()
            self._reserve = Reserve(self._path)
        except OSError as error:
            raise BadStore(f"cannot open the store: {error}; see --store") from None
        self._timeout = timeout
        self._files: Files | None = None
        self._readers = threading.local()
        self._writer: _Connection | None = None
        self._groups = Groups(timeout)
        self._page_bytes = self._most_pages = 0

    def prepare(self) -> None:
        """The writer stays open from here on, so SQLite never replaces any of its three files."""
        self._writer = _Connection(self._path, self._timeout)
        self._writer.run("PRAGMA journal_mode = WAL")
        self._writer.run(self.TABLES)  # a first read makes the log
        ((self._page_bytes,),) = self._writer.run("PRAGMA page_size")
        self._files = Files(self._path)

    def lock_tables(self, connection: Connection) -> None:
        """Any write has the whole database to itself."""

    def verify(self) -> None:
        if self._files:
            self._files.verify()

    def keep_reserve(self) -> None:
        """Each write sees to that, since it has to know whether the database may grow."""

    def reclaim(self) -> None:
        """A deleted row's pages are free at once."""

    def close(self) -> None:
        self._readers, self._writer = threading.local(), None

    def _read(self, statement: str, parameters: Row) -> list[Row]:
        return self._reader().run(statement, *parameters)

    def _snapshot(self, work: Work[Result]) -> Result:
        (reader := self._reader()).run("BEGIN")
        try:
            return work(reader)
        finally:
            reader.roll_back()

    def _write(self, work: Work[Result], urgent: bool) -> Result:
        """Threads queue here, since SQLite's own lock wakes no one when it comes free."""
        return self._groups.write(self._write_in_turn, work, urgent)

    def _write_in_turn(self, work: Work[Result], urgent: bool) -> Result:
        if not (writer := self._writer):
            raise Refused("the store has been closed")
        try:
            return self._transact(writer, work, urgent)
        except Full:
            if urgent:
                self._reserve.release()
            writer.run("PRAGMA wal_checkpoint")  # so that the log starts over in the room it has
            return self._transact(writer, work, urgent)

    def _transact(self, writer: "_Connection", work: Work[Result], urgent: bool) -> Result:
        writer.run("BEGIN IMMEDIATE")
        try:
            # A file that goes after this look might as well have gone just after the commit.
            if self._files:
                self._files.verify_if_changed()
            # SQLite takes a count below the present size to mean the present size.
            most = max(1, self._reserve.most_bytes(urgent) // self._page_bytes)
            if most != self._most_pages:
                writer.run(f"PRAGMA max_page_count = {most}")
                self._most_pages = most
            result = work(writer)
            commit(writer)
        finally:
            writer.roll_back()
        return result

    def _reader(self) -> "_Connection":
        reader: _Connection | None = getattr(self._readers, "connection", None)
        if not reader:
            self.verify()
            reader = self._readers.connection = _Connection(self._path, self._timeout)
        return reader


class _Connection:
    """It closes once no thread holds it."""

    def __init__(self, path: Path, timeout: int) -> None:
        uri, self._timeout = f"{path.as_uri()}?mode=rw", timeout
        try:
            self._raw = sqlite3.connect(
                uri, timeout=0, isolation_level=None, check_same_thread=False, uri=True
            )
        except sqlite3.Error as error:
            raise Failed(str(error)) from None
        for setting in _SETTINGS:
            self.run(f"PRAGMA {setting}")

    def __del__(self) -> None:
        with suppress(AttributeError):  # if it never opened
            self._raw.close()

    def run(self, statement: str, *parameters: object) -> list[Row]:
        """SQLite's own wait backs off to 100 ms, and would miss the gaps that writers leave."""
        deadline = 0.0
        while True:
            try:
                return self._raw.execute(statement, parameters).fetchall()
            except sqlite3.IntegrityError:
                raise Conflict from None
            except sqlite3.Error as error:
                code = getattr(error, "sqlite_errorcode", 0)
                if code & 0xFF != sqlite3.SQLITE_BUSY:
                    raise (Full if code in _NO_ROOM else Failed)(str(error)) from None
                deadline = deadline or time.monotonic() + self._timeout
                if time.monotonic() > deadline:
                    raise Refused(str(error)) from None
            time.sleep(_POLL_SECONDS)

    def changes(self, statement: str, *parameters: object) -> bool:
        """RETURNING would build a temporary table."""
        before = self._raw.total_changes
        self.run(statement, *parameters)
        return self._raw.total_changes != before

    def roll_back(self) -> None:
        """Undo whatever has not been committed."""
        if self._raw.in_transaction:
            self.run("ROLLBACK")
