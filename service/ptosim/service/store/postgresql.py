"""PostgreSQL, directly or through a pooler in transaction mode.

A pooler lends its connections to one client after another, so nothing here outlives a transaction:
there is no prepared statement, and no setting or lock for a whole connection.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolClosed, PoolTimeout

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
from ptosim.service.store.sessions import Conflict

_CONNECTIONS, _POLL_SECONDS = 10, 0.05
_MALFORMED = "the store's URL is malformed; percent-encode its password"
_MIGRATION_LOCK = int.from_bytes(b"ptosim")
_RESERVE = "ptosim_reserve"
"""It is dropped by name, and the search path may lead on to other people's tables."""
_BALLAST = "WITH (fillfactor = 10) AS SELECT generate_series(1, 22 * 256)"
"""2 MiB, at 22 rows to a page."""
_VACUUM = "VACUUM (SKIP_LOCKED) owners, sessions, receipts, drafts, parts, payloads"

# It would repeat, for every call, what the log says once.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


class Unreachable(Failed):
    """The database did not answer."""


class Disconnected(Unreachable):
    """The database closed the connection."""


class PostgreSql(Database):
    TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    REMOTE = True

    def __init__(self, url: str, timeout: int) -> None:
        super().__init__()
        self._timeout = timeout
        # The second frees the locks of a replica that has frozen or lost its network.
        limits = "statement_timeout", "idle_in_transaction_session_timeout"
        self._limits = "".join(f"; SET LOCAL {limit} = '{timeout}s'" for limit in limits)
        self._unreachable: str | None = None
        self._retrying = threading.Lock()
        self._turned_away = 0.0, ""
        """When a new connection last failed, and why."""
        self._pool = ConnectionPool(
            connection_class=_Connection,
            kwargs={
                "application_name": "ptosim",
                "connect_timeout": timeout,
                **_settings(url),
                "client_encoding": "UTF8",  # or an SQL_ASCII database would give text as bytes
                "autocommit": True,
                "prepare_threshold": None,
                "seconds": timeout + 1,  # so that a server that works gives up first
                "on_failure": self._note_failure,
            },
            min_size=1,
            max_size=_CONNECTIONS,
            reconnect_timeout=0,  # the next call tries again, where the pool would back off
            open=True,
        )

    def prepare(self) -> None:
        """Nothing is set for the whole database."""

    def lock_tables(self, connection: Connection) -> None:
        connection.run("SELECT pg_advisory_xact_lock(?)", _MIGRATION_LOCK)

    def verify(self) -> None:
        """A database cannot be dropped while anyone is connected to it."""

    def keep_reserve(self) -> None:
        """SQL cannot ask what a disk has free, so a second table shows that as much is left."""

        def make(connection: Connection) -> None:
            for name in _RESERVE, "spare":
                connection.run(f"CREATE TABLE {name} {_BALLAST}")
            connection.run("DROP TABLE spare")

        allowed = "has_schema_privilege(current_schema(), 'CREATE')"
        with suppress(Failed, Conflict):
            if self._read(f"SELECT 1 WHERE to_regclass('{_RESERVE}') IS NULL AND {allowed}", ()):
                self._transact(make)

    def reclaim(self) -> None:
        """A vacuum needs room for its maps, and autovacuum cannot even start without some."""

        def vacuum(connection: "_Connection") -> None:
            # It runs outside any transaction, so no setting can bound it.
            (timer := threading.Timer(self._timeout / 2, connection.cancel_safe)).start()
            try:
                connection.run(_VACUUM)
            finally:
                timer.cancel()
                timer.join()

        with suppress(Failed, Conflict):
            self._release_reserve()
            self._use(vacuum)

    def close(self) -> None:
        self._pool.close(timeout=0)

    def _read(self, statement: str, parameters: Row) -> list[Row]:
        return self._use(lambda connection: connection.run(statement, *parameters))

    def _snapshot(self, work: Work[Result]) -> Result:
        def transact(connection: Connection) -> Result:
            connection.run(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY{self._limits}")
            return work(connection)

        return self._use(transact)

    def _write(self, work: Work[Result], urgent: bool) -> Result:
        try:
            return self._transact(work)
        except Full:
            if not urgent:
                raise
            self._release_reserve()
            return self._transact(work)

    def _release_reserve(self) -> None:
        with suppress(Refused):  # as it is if another role owns the table, or a backup holds it
            self._transact(lambda connection: connection.run(f"DROP TABLE IF EXISTS {_RESERVE}"))

    def _transact(self, work: Work[Result]) -> Result:
        def transact(connection: Connection) -> Result:
            connection.run(f"BEGIN ISOLATION LEVEL READ COMMITTED{self._limits}")
            result = work(connection)
            commit(connection)
            return result

        return self._use(transact)

    def _use(self, work: Callable[["_Connection"], Result]) -> Result:
        # While the store is out of reach one caller at a time waits for it, and the rest fail fast.
        if (cause := self._unreachable) and not self._retrying.acquire(blocking=False):
            raise Unreachable(cause)
        try:
            return self._lend(work)
        except Disconnected as failure:
            if failure.uncertain:
                raise
            return self._lend(work)  # it may be back from a restart
        finally:
            if cause:
                self._retrying.release()

    def _lend(self, work: Callable[["_Connection"], Result]) -> Result:
        connection = self._borrow()
        self._unreachable = None
        try:
            return work(connection)
        except Unreachable as failure:
            connection.close()
            self._pool.drain()
            if not isinstance(failure, Disconnected):
                self._unreachable = str(failure)
            raise
        finally:
            with suppress(psycopg.Error):  # the pool discards a connection that is left unsound
                connection.rollback()
            self._pool.putconn(connection)

    def _borrow(self) -> "_Connection":
        """The pool would have us wait out the time-out for a server that has already said no."""
        began = time.monotonic()
        while time.monotonic() < began + self._timeout:
            try:
                return self._pool.getconn(_POLL_SECONDS)
            except PoolClosed:
                raise Refused("the store has been closed") from None
            except PoolTimeout:
                when, cause = self._turned_away
                if when >= began:
                    self._unreachable = cause
                    raise Unreachable(cause) from None
        raise Refused(f"no connection came free in {self._timeout} seconds")

    def _note_failure(self, cause: str) -> None:
        self._turned_away = time.monotonic(), cause


class _Connection(psycopg.Connection[Row]):
    _seconds: float

    @classmethod
    def connect(cls, conninfo: str = "", **settings: Any) -> Self:
        seconds = settings.pop("seconds")
        on_failure: Callable[[str], None] = settings.pop("on_failure")
        try:
            connection = super().connect(conninfo, **settings)
        except psycopg.Error as error:
            on_failure(_first_line(error))
            raise
        connection._seconds = seconds
        return connection

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        """A server that has frozen enforces no time-out, and its kernel keeps the socket alive."""
        return super().wait(gen, interval, timeout or self._seconds)

    def run(self, statement: str, *parameters: object) -> list[Row]:
        began, statement = time.monotonic(), statement.replace("?", "%s").replace("BLOB", "BYTEA")
        try:
            # Only the text protocol takes several statements at once, as a BEGIN has.
            cursor = self.execute(statement, parameters, binary=bool(parameters))
            return cursor.fetchall() if cursor.rownumber is not None else []
        except psycopg.Error as error:
            raise self._translated(error, began) from None

    def changes(self, statement: str, *parameters: object) -> bool:
        return bool(self.run(f"{statement} RETURNING 1", *parameters))

    def _translated(self, error: psycopg.Error, began: float) -> Exception:
        if isinstance(error, psycopg.IntegrityError | psycopg.errors.DeadlockDetected):
            return Conflict()
        if time.monotonic() - began >= self._seconds:
            return Unreachable(f"no answer in {self._seconds} seconds")
        # Class 08 is how a pooler says that it has lost the server.
        if self.closed or (error.sqlstate or "08").startswith("08"):
            return Disconnected(_first_line(error))
        return (Full if isinstance(error, psycopg.errors.DiskFull) else Refused)(_first_line(error))


def _settings(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except psycopg.Error:  # its message would quote the URL, password and all
        raise BadStore(_MALFORMED) from None
    # A bare @ or / moves the rest of a password to these, which errors quote.
    if any("@" in str(given.get(key)) for key in ("host", "port", "dbname")):
        raise BadStore(_MALFORMED)
    return given


def _first_line(error: psycopg.Error) -> str:
    """Later lines may quote a row."""
    return str(error).partition("\n")[0]
