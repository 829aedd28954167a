"""The sessions that are in RAM. All of them are in the store too, so any may be dropped."""

import threading
from collections import OrderedDict

from ptosim.service.store.sessions import Session


class Cache:
    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._lock = threading.Lock()
        self._entries: OrderedDict[str, tuple[Session, int]] = OrderedDict()
        self._bytes = 0

    def get(self, session_id: str) -> Session | None:
        with self._lock:
            if entry := self._entries.get(session_id):
                self._entries.move_to_end(session_id)
        return entry[0] if entry else None

    def put(self, session: Session, size: int) -> None:
        with self._lock:
            self._drop(session.id)
            if size <= self._budget:
                self._entries[session.id] = session, size
                self._bytes += size
            while self._bytes > self._budget:
                self._drop(next(iter(self._entries)))

    def drop(self, session_id: str) -> None:
        with self._lock:
            self._drop(session_id)

    def usage(self) -> tuple[int, int]:
        return len(self._entries), self._bytes

    def _drop(self, session_id: str) -> None:
        if entry := self._entries.pop(session_id, None):
            self._bytes -= entry[1]
