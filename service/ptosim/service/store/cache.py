"""The sessions that are in RAM. All of them are in the store too, so any may be dropped."""

import threading
from collections import OrderedDict

from ptosim.service.store.sessions import Session
from ptosim.service.store.versions import Stored

# What Python's objects take beside the bytes that are saved. These are tracemalloc's figures,
# with room for what the allocator wastes as sessions come and go.
_SESSION_RAM, _PART_RAM = 24 << 10, 1024
_LIVE_TILE_RAM, _LINE_RAM, _SYMBOL_RAM = 256, 112, 288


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

    def put(self, session: Session) -> None:
        size = _ram(session.stored)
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


def _ram(stored: Stored) -> int:
    """What a session takes if it shares nothing with another."""
    parts, state = stored.parts, stored.machine.state
    size = _SESSION_RAM + parts.size + _PART_RAM * len(parts.entries)
    if state.shared.liveness:  # then every pool has one
        pools = state.shared.liveness, *(file.liveness for file in state.tiles)
        size += _LIVE_TILE_RAM * sum(len(pool.spans) for pool in pools if pool)
    if image := stored.machine.image:
        size += _LINE_RAM * (len(image.lines) + len(image.foreign))
        size += _SYMBOL_RAM * len(image.symbols) + sum(len(each.data) for each in image.segments)
    return size
