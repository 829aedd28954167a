"""What SQLite and PostgreSQL have in common: transactions, and the ways in which they fail.

Statements are written once, in the SQL that both speak, with `?` for parameters and BLOB for bytes.
SQLAlchemy Core would triple the CPU time of a call's statements.
"""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, Protocol, TypeVar

from ptosim.service.wire.errors import Reason, ServiceError

Row = tuple[Any, ...]
Result = TypeVar("Result")

_PAUSE_SECONDS = 0.002
_log = logging.getLogger("ptosim")


class Failed(Exception):
    """A driver's error, in words that are fit for the log."""

    uncertain = False
    """Whether a write may have been committed all the same."""


class Refused(Failed):
    """The database answered, and did nothing."""


class Full(Refused):
    """The database has no room."""


class Unavailable(ServiceError):
    def __init__(self, failure: Failed) -> None:
        self.cause = str(failure)
        """For the operator, not for the caller."""
        self.full = isinstance(failure, Full)
        outcome = "nothing changed"
        if failure.uncertain:
            outcome = "the call may have been applied, so repeat it only with the same request_id"
        elif self.full:
            outcome += ". It is full: delete sessions to make room"
        super().__init__(Reason.UNAVAILABLE, f"the store is unavailable; {outcome}")


class Connection(Protocol):
    def run(self, statement: str, *parameters: object) -> list[Row]:
        """Raises Conflict for a broken constraint or a deadlock, and Failed for any other error."""

    def changes(self, statement: str, *parameters: object) -> bool:
        """Run an UPDATE, and say whether any row met its condition."""


Work = Callable[[Connection], Result]
"""The statements of one transaction. It may be run again after a failure that changed nothing."""


class Database(ABC):
    """A driver's methods raise Failed, which the public ones turn into Unavailable."""

    TABLES: str
    """Lists the names of the tables."""
    REMOTE: bool
    """Whether even a read has to wait for another process."""

    def __init__(self) -> None:
        self.writable = True
        """False from a write that fails until one succeeds. Reads may work all the while."""
        self._aside = threading.Lock()

    def read(self, statement: str, *parameters: object) -> list[Row]:
        try:
            return self._read(statement, parameters)
        except Failed as failure:
            raise Unavailable(failure) from None

    def snapshot(self, work: Work[Result]) -> Result:
        """Reads that all see one moment."""
        try:
            return self._snapshot(work)
        except Failed as failure:
            raise Unavailable(failure) from None

    def write(self, work: Work[Result], urgent: bool = False) -> Result:
        """All of `work`, durably, or none of it.

        An `urgent` write, such as one that frees room, may use what is kept back for a full disk.
        """
        try:
            result = self._write(work, urgent)
        except Failed as failure:
            if self.writable:
                _log.error("store cannot be written", extra={"fields": {"cause": str(failure)}})
            self.writable = False
            raise Unavailable(failure) from None
        self.writable |= not urgent
        return result

    def write_aside(self, work: Work[Result], urgent: bool = False) -> Result:
        """One of a long series of writes. They go one at a time, and leave gaps for all others."""
        with self._aside:
            time.sleep(_PAUSE_SECONDS)
            return self.write(work, urgent)

    @abstractmethod
    def prepare(self) -> None:
        """Called once the database is known to be ours to change. Raises Failed."""

    @abstractmethod
    def lock_tables(self, connection: Connection) -> None:
        """Keep other processes from migrating until this transaction ends."""

    @abstractmethod
    def verify(self) -> None:
        """Raise Failed if the database that we hold is no longer the one that its URL names."""

    @abstractmethod
    def keep_reserve(self) -> None:
        """Set room aside for a full disk, unless that is done or there is none to spare."""

    @abstractmethod
    def reclaim(self) -> None:
        """On a full disk, do what can be done to let writes use the room of deleted rows."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _read(self, statement: str, parameters: Row) -> list[Row]: ...

    @abstractmethod
    def _snapshot(self, work: Work[Result]) -> Result: ...

    @abstractmethod
    def _write(self, work: Work[Result], urgent: bool) -> Result: ...


def commit(connection: Connection) -> None:
    """The outcome is unknown if it fails in any way but a refusal."""
    try:
        connection.run("COMMIT")
    except Failed as failure:
        failure.uncertain = not isinstance(failure, Refused)
        raise


def marks(count: int) -> str:
    return f"({','.join('?' * count)})"


def insert(connection: Connection, statement: str, rows: Sequence[Row]) -> None:
    """Put all the rows at `{}`. A statement for each would queue for the interpreter each time."""
    if rows:
        connection.run(_for_rows(statement, len(rows), len(rows[0])), *chain.from_iterable(rows))


@lru_cache(maxsize=64)
def _for_rows(statement: str, count: int, width: int) -> str:
    return statement.format(",".join([marks(width)] * count))
