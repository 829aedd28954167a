"""PostgreSQL. It is across a network, so it is never used from the event loop."""

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from ptosim.service.store import BadStore
from ptosim.service.store.database import (
    Connection,
    Database,
    Disconnected,
    Refused,
    Row,
    Unreachable,
)
from ptosim.service.store.sessions import Conflict
from ptosim.service.wire.budget import Lengthy

_Result = TypeVar("_Result")

_MALFORMED = "the store's URL is malformed; percent-encode its password"
_MIGRATION_LOCK = int.from_bytes(b"ptosim")
_ROWS_AT_ONCE = 256
"""The time-out applies to each batch, so a large write need not fit in it."""


class PostgreSql(Database):
    BYTES = "BYTEA"
    SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED"
    TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"

    def __init__(self, url: str, timeout: int) -> None:
        super().__init__(timeout)
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:  # its message would quote the URL, password and all
            raise BadStore(_MALFORMED) from None
        # A bare @ or / moves the rest of a password to these, which errors quote.
        if any("@" in str(given.get(key)) for key in ("host", "port", "dbname")):
            raise BadStore(_MALFORMED)
        self._settings = {
            "application_name": "ptosim",
            "connect_timeout": timeout,
            **given,
            "client_encoding": "UTF8",  # or an SQL_ASCII database would give text as bytes
        }

    def connect(self) -> Connection:
        return _Connection(self._settings, self.timeout)

    def prepare(self) -> None:
        """Nothing is set for the whole database."""

    def lock_tables(self, connection: Connection) -> None:
        connection.run("SELECT pg_advisory_xact_lock(?)", _MIGRATION_LOCK)

    def _use(
        self, work: Callable[[Connection], _Result], begin: str | None, patient: bool
    ) -> _Result:
        if not patient:
            raise Lengthy
        return super()._use(work, begin, patient)


class _Bounded(psycopg.Connection[Row]):
    """A server that has frozen enforces no time-out, while its kernel keeps the socket alive."""

    seconds: float

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        return super().wait(gen, interval, timeout or self.seconds)


class _Connection:
    def __init__(self, settings: dict[str, Any], timeout: int) -> None:
        try:
            self._raw = _Bounded.connect(autocommit=True, **settings)
        except psycopg.Error as error:
            raise Unreachable(_first_line(error)) from None
        self._raw.seconds = timeout + 1  # so that a server that works gives up first
        self._cursor = self._raw.cursor(binary=True)
        self.patient = True
        # The second frees the locks of a replica that has frozen or lost its network.
        limits = "statement_timeout", "idle_in_transaction_session_timeout"
        for limit in limits:
            self.run("SELECT set_config(?, ?, false)", limit, f"{timeout}s")

    def run(self, statement: str, *parameters: object) -> list[Row]:
        began = time.monotonic()
        try:
            self._cursor.execute(statement.replace("?", "%s"), parameters)
            return self._cursor.fetchall() if self._cursor.rownumber is not None else []
        except psycopg.Error as error:
            raise self._translated(error, began) from None

    def run_many(self, statement: str, rows: Sequence[Row]) -> None:
        if len(rows) == 1:
            self.run(statement, *rows[0])
            return
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            began, batch = time.monotonic(), rows[start : start + _ROWS_AT_ONCE]
            try:
                self._cursor.executemany(statement.replace("?", "%s"), batch)
            except psycopg.Error as error:
                raise self._translated(error, began) from None

    def roll_back(self) -> None:
        self.run("ROLLBACK")

    def close(self) -> None:
        self._raw.close()

    def _translated(self, error: psycopg.Error, began: float) -> Exception:
        if isinstance(error, psycopg.IntegrityError | psycopg.errors.DeadlockDetected):
            return Conflict()
        if time.monotonic() - began >= self._raw.seconds:
            return Unreachable(f"no answer in {self._raw.seconds} seconds")
        answered = error.sqlstate and not self._raw.closed
        return (Refused if answered else Disconnected)(_first_line(error))


def _first_line(error: psycopg.Error) -> str:
    """Later lines may quote a row."""
    return str(error).partition("\n")[0]
