"""Whether an SQLite store's files still have their names.

SQLite would go on committing to a file that has no name, until it closed it.
"""

import os
import time
from pathlib import Path

from ptosim.service.store.database import Failed

_SETTLED_NANOSECONDS = 50_000_000
"""Several ticks of the clock that stamps files. Two changes in one tick get the same stamp."""


class Files:
    def __init__(self, database: Path) -> None:
        names = [f"{database}{suffix}" for suffix in ("", "-wal", "-shm")]
        self._identities = {name: _identity(name) for name in names}
        self._folder = str(database.parent)
        self._sound_at: tuple[int, int, int] | None = None
        """The folder's stamp when the files were last found in it."""

    def verify(self) -> None:
        for name, identity in self._identities.items():
            if _identity(name) != identity:
                raise Failed(f"{name} has been deleted or replaced; restart the server")

    def verify_if_changed(self) -> None:
        """No name can change unless the folder does. A look at the log would make the next commit a
        third slower, since Linux then gives the file a new time, which has to be synced too."""
        now = time.time_ns()
        try:
            folder = os.stat(self._folder)
        except OSError:
            return self.verify()
        changed = folder.st_ctime_ns
        if (stamp := (folder.st_dev, folder.st_ino, changed)) != self._sound_at:
            self.verify()
            # Some file systems stamp only whole seconds.
            if changed % 10**9 and now - changed > _SETTLED_NANOSECONDS:
                self._sound_at = stamp
        return None


def _identity(name: str) -> tuple[int, int] | None:
    try:
        found = os.stat(name)
    except OSError:
        return None
    return found.st_dev, found.st_ino
