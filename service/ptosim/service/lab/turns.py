"""A call that has lost a race for a session reserves the next turn, or a busy replica would beat it
every time. The reservation is short and is renewed, so a replica that dies holds no one up."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ptosim.service.store.sessions import Sessions
from ptosim.service.wire.errors import ServiceError

LEASE_SECONDS = 3.0
_POLL_SECONDS = 0.002


class Turn:
    def __init__(self, sessions: Sessions, session_id: str) -> None:
        self._sessions, self._session_id = sessions, session_id
        self.claimant = secrets.randbits(62) + 1
        """Who may commit in it."""
        self._over = threading.Event()
        self._renewer: threading.Thread | None = None

    def take(self, tick: Callable[[], None]) -> None:
        """Wait for it. One that is still held is first given up."""
        self.close()
        while not self._sessions.claim(self._session_id, self.claimant, _lease()):
            tick()
            time.sleep(_POLL_SECONDS)
        self._over.clear()
        self._renewer = threading.Thread(target=self._renew, daemon=True)
        self._renewer.start()

    def close(self) -> None:
        if self._renewer:
            self._over.set()
            self._renewer.join()
            self._renewer = None
            self._hold(0)

    def _renew(self) -> None:
        while not self._over.wait(LEASE_SECONDS / 3):
            self._hold(_lease())

    def _hold(self, until: float) -> None:
        with suppress(ServiceError):  # the turn then lapses, which is safe
            self._sessions.move_claim(self._session_id, self.claimant, until)


def _lease() -> float:
    return time.time() + LEASE_SECONDS
