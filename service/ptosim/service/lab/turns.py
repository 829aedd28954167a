"""A call that has lost a race for a session reserves the next turn, or a busy replica would beat it
every time. The reservation is short and is renewed, so a replica that dies holds no one up."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from ptosim.service.store.sessions import Sessions
from ptosim.service.wire.errors import ServiceError

LEASE_SECONDS = 3.0
_POLL_SECONDS = 0.002


@contextmanager
def turn(sessions: Sessions, session_id: str, tick: Callable[[], None]) -> Iterator[int]:
    """Wait for the turn, and give the claimant that may commit in it."""
    claimant, over = secrets.randbits(62) + 1, threading.Event()

    def hold(until: float) -> None:
        with suppress(ServiceError):  # the turn then lapses, which is safe
            sessions.move_claim(session_id, claimant, until)

    def renew() -> None:
        while not over.wait(LEASE_SECONDS / 3):
            hold(time.time() + LEASE_SECONDS)

    while not sessions.claim(session_id, claimant, time.time() + LEASE_SECONDS):
        tick()
        time.sleep(_POLL_SECONDS)
    (renewer := threading.Thread(target=renew, daemon=True)).start()
    try:
        yield claimant
    finally:
        over.set()
        renewer.join()
        hold(0)
