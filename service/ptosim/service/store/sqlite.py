"""SQLite, which is quick enough to use from the event loop for as long as nothing makes it wait."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from ptosim.service.store import BadStore
from ptosim.service.store.database import Connection, Database, Failed, Refused, Row, Unavailable
from ptosim.service.store.sessions import Conflict
from ptosim.service.wire.budget import Lengthy

_Result = TypeVar("_Result")

_SLOW_WRITE_SECONDS, _POLL_SECONDS = 0.02, 0.0005
_SETTINGS = (
    "synchronous = FULL",
    "foreign_keys = ON",
    "journal_size_limit = 8000000",
    "cache_size = -256",  # KiB. Each connection would keep 2 MB beside the budget of `cache_bytes`
)


class Sqlite(Database):
    BYTES = "BLOB"
    SNAPSHOT = "BEGIN"
    WRITE = "BEGIN IMMEDIATE"
    TABLES = "SELECT name FROM sqlite_master WHERE type = 'table'"

    def __init__(self, path: Path, timeout: int) -> None:
        super().__init__(timeout)
        if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
            raise BadStore(
                f"the store needs SQLite 3.35, and this Python has {sqlite3.sqlite_version}; "
                "use another Python, PostgreSQL or --store memory"
            )
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.exists():
                os.close(os.open(path, os.O_CREAT, 0o600))
        except OSError as error:
            raise BadStore(f"cannot open the store: {error}; see --store") from None
        self._uri = f"{path.absolute().as_uri()}?mode=rw"
        self._writing = threading.Lock()
        self._slow = False

    def connect(self) -> Connection:
        return _Connection(self._uri, self.timeout)

    def prepare(self) -> None:
        self.read("PRAGMA journal_mode = WAL")

    def lock_tables(self, connection: Connection) -> None:
        """Any write has the whole database to itself."""

    def write(self, work: Callable[[Connection], _Result], patient: bool = True) -> _Result:
        """Threads queue here, since SQLite's own lock wakes no one when it comes free."""
        if self._slow and not patient:
            raise Lengthy
        if not self._writing.acquire(timeout=self.timeout if patient else 0):
            raise Unavailable("database is locked") if patient else Lengthy
        began = time.perf_counter()
        try:
            return super().write(work, patient)
        finally:
            self._slow = time.perf_counter() - began > _SLOW_WRITE_SECONDS
            self._writing.release()


class _Connection:
    def __init__(self, uri: str, timeout: int) -> None:
        try:
            self._raw = sqlite3.connect(
                uri, timeout=0, isolation_level=None, check_same_thread=False, uri=True
            )
        except sqlite3.Error as error:
            raise Failed(str(error)) from None
        self._timeout = timeout
        self._settings = list(_SETTINGS)
        """Applied by the first statement, when it is known whether they may wait."""
        self.patient = True

    def run(self, statement: str, *parameters: object) -> list[Row]:
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                while self._settings:
                    self._raw.execute(f"PRAGMA {self._settings[-1]}")
                    self._settings.pop()
                return self._raw.execute(statement, parameters).fetchall()
            except sqlite3.Error as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise _translated(error) from None
            if not self.patient:
                raise Lengthy
            time.sleep(_POLL_SECONDS)

    def run_many(self, statement: str, rows: Sequence[Row]) -> None:
        try:
            self._raw.executemany(statement, rows)
        except sqlite3.Error as error:
            raise _translated(error) from None

    def roll_back(self) -> None:
        if self._raw.in_transaction:
            self.run("ROLLBACK")

    def close(self) -> None:
        self._raw.close()


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _translated(error: sqlite3.Error) -> Exception:
    if isinstance(error, sqlite3.IntegrityError):
        return Conflict()
    refused = _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL)
    return (Refused if refused else Failed)(str(error))
