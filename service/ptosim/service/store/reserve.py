"""Room that is kept back on an SQLite store's disk, since even a deletion has to be written.

It is a file beside the database, which is removed when a deletion finds the disk full. Until there
is room to make it again the database may not grow, so other writes use only what has been freed.
"""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

_BYTES = 16 << 20
"""Twice the log, all of which may have to be added to the database before it can start over."""
_BYTES_TO_OPEN = 1 << 20
_UNLIMITED = 1 << 44


class Reserve:
    def __init__(self, database: Path) -> None:
        self._path, self._folder = f"{database}-reserve", database.parent
        disk = shutil.disk_usage(self._folder)
        self._largest_file = _largest_file()
        self._bytes = min(_BYTES, disk.total // 8, self._largest_file)
        if disk.free < _BYTES_TO_OPEN:  # even a read needs the log's index on the disk
            self.release()

    def most_bytes(self, urgent: bool) -> int:
        """How large the database may grow in the next write."""
        may_grow = urgent or os.access(self._path, os.F_OK) or self._make()
        return self._largest_file if may_grow else 0

    def release(self) -> None:
        with suppress(OSError):
            os.unlink(self._path)

    def _make(self) -> bool:
        try:
            if shutil.disk_usage(self._folder).free < 2 * self._bytes:
                return False
            with open(self._path, "wb") as file:
                if sys.platform == "linux":
                    os.posix_fallocate(file.fileno(), 0, self._bytes)
                else:
                    file.write(bytes(self._bytes))
        except OSError:
            self.release()
            return False
        return True


def _largest_file() -> int:
    """`ulimit -f`. A log whose pages lay beyond it could never be emptied into the database."""
    if sys.platform == "win32":
        return _UNLIMITED
    import resource

    limit = resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    return _UNLIMITED if limit == resource.RLIM_INFINITY else min(limit, _UNLIMITED)
