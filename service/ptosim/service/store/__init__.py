"""The places where sessions are kept. No database driver is imported before it is needed."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ptosim.service.store.sessions import Sessions
from ptosim.service.wire.limits import Limits

if TYPE_CHECKING:
    from ptosim.service.store.database import Database

MEMORY = "memory"


class BadStore(OSError):
    """A store that cannot be opened. The message never holds a password."""


def default_url() -> str:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return f"sqlite:///{Path(state, 'ptosim', 'store.db')}"


def open_sessions(url: str, limits: Limits) -> Sessions:
    if url == MEMORY:
        from ptosim.service.store.memory import MemorySessions

        return MemorySessions(limits)
    from ptosim.service.store.durable import DurableSessions

    return DurableSessions(open_database(url, limits.store_timeout_seconds), limits)


def open_database(url: str, timeout: int) -> "Database":
    """A database with its tables up to date."""
    from ptosim.service.store.migrations import migrate

    database: Database
    timeout = min(max(timeout, 1), 86_400)
    if url.startswith(("postgresql://", "postgres://")):
        from ptosim.service.store.postgresql import PostgreSql

        database = PostgreSql(url, timeout)
    elif url.startswith("sqlite:///") and url[10:] not in ("", ":memory:"):
        from ptosim.service.store.sqlite import Sqlite

        database = Sqlite(Path(url[10:]).expanduser(), timeout)
    else:
        raise BadStore("a store is sqlite:///PATH, postgresql://USER@HOST/DATABASE or memory")
    migrate(database)
    database.keep_reserve()
    return database
