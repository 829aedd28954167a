"""What SQLite and PostgreSQL have in common: pooled connections, transactions and failure.

Statements are written once, in the SQL that both speak, with `?` for parameters. SQLAlchemy
Core would triple the CPU time of a call's statements, and a small call may cost only two commits.
"""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from ptosim.service.wire.budget import Lengthy
from ptosim.service.wire.errors import Reason, ServiceError

Row = tuple[Any, ...]
_Result = TypeVar("_Result")

_CONNECTIONS = 10
_log = logging.getLogger("ptosim")


class Failed(Exception):
    """A driver's error, in words that are fit for the log."""


class Refused(Failed):
    """The database answered, and did nothing."""


class Unreachable(Failed):
    """The database did not answer."""


class Disconnected(Unreachable):
    """The database closed the connection."""


class Connection(Protocol):
    """Raises Conflict for a broken constraint or a deadlock, and Failed for any other error."""

    patient: bool

    def run(self, statement: str, *parameters: object) -> list[Row]: ...
    def run_many(self, statement: str, rows: Sequence[Row]) -> None: ...
    def roll_back(self) -> None: ...
    def close(self) -> None: ...


class Unavailable(ServiceError):
    def __init__(self, cause: str, uncertain: bool = False) -> None:
        outcome = (
            "the call may have been applied, so repeat it only with the same request_id"
            if uncertain
            else "nothing changed"
        )
        super().__init__(Reason.UNAVAILABLE, f"the store is unavailable; {outcome}")
        self.cause = cause
        """For the operator, not for the caller."""


class Database(ABC):
    BYTES: str
    """The column type for bytes."""
    SNAPSHOT: str
    """Begins a transaction whose reads all see one moment."""
    WRITE: str
    TABLES: str
    """Lists the names of the tables."""

    def __init__(self, timeout: int) -> None:
        self.timeout = timeout
        self.write_failed = False
        """Whether the latest write failed, as on a full disk, where reads still work."""
        self._unreachable: str | None = None
        self._idle: list[Connection] = []
        self._places = threading.Semaphore(_CONNECTIONS)
        self._retrying = threading.Lock()

    @abstractmethod
    def connect(self) -> Connection: ...

    @abstractmethod
    def prepare(self) -> None:
        """Called once the database is known to be ours to change."""

    @abstractmethod
    def lock_tables(self, connection: Connection) -> None:
        """Keep other processes from migrating until this transaction ends."""

    def read(self, statement: str, *parameters: object, patient: bool = True) -> list[Row]:
        return self._use(lambda connection: connection.run(statement, *parameters), None, patient)

    def snapshot(self, work: Callable[[Connection], _Result], patient: bool = True) -> _Result:
        return self._use(work, self.SNAPSHOT, patient)

    def write(self, work: Callable[[Connection], _Result], patient: bool = True) -> _Result:
        """All of `work`, durably, or none of it."""
        try:
            result = self._use(work, self.WRITE, patient)
        except Unavailable as error:
            if not self.write_failed:
                _log.error("store cannot be written", extra={"fields": {"cause": error.cause}})
            self.write_failed = True
            raise
        self.write_failed = False
        return result

    def close(self) -> None:
        idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    def _use(
        self, work: Callable[[Connection], _Result], begin: str | None, patient: bool
    ) -> _Result:
        # While the store is out of reach one caller at a time waits for it, and the rest fail fast.
        if (cause := self._unreachable) and not self._retrying.acquire(blocking=False):
            raise Unavailable(cause)
        try:
            if not self._places.acquire(timeout=self.timeout if patient else 0):
                raise Unavailable("every connection is in use") if patient else Lengthy
            try:
                return self._transact(work, begin, patient)
            finally:
                self._places.release()
        finally:
            if cause:
                self._retrying.release()

    def _transact(
        self, work: Callable[[Connection], _Result], begin: str | None, patient: bool
    ) -> _Result:
        connection, committing = None, False
        with suppress(IndexError):
            connection = self._idle.pop()
        pooled = connection is not None
        try:
            connection = connection or self.connect()
            connection.patient = patient
            if begin:
                connection.run(begin)
            result = work(connection)
            if begin:
                committing = begin == self.WRITE
                connection.run("COMMIT")
        except Failed as error:
            if connection:
                connection.close()
            if isinstance(error, Unreachable):
                self.close()
            if isinstance(error, Disconnected) and pooled and not committing:
                return self._transact(work, begin, patient)  # it may be back from a restart
            self._unreachable = str(error) if isinstance(error, Unreachable) else None
            raise Unavailable(str(error), committing and not isinstance(error, Refused)) from None
        except BaseException:
            if connection:
                self._roll_back(connection)
            raise
        self._unreachable = None
        self._idle.append(connection)
        return result

    def _roll_back(self, connection: Connection) -> None:
        try:
            connection.roll_back()
        except Failed:
            connection.close()
        else:
            self._idle.append(connection)
