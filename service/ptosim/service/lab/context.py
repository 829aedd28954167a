"""What a handler works with."""

import secrets
import time

from ptosim.engine.run.machine import Machine
from ptosim.service.store.sessions import Session, Sessions, expiry
from ptosim.service.wire.budget import Budget
from ptosim.service.wire.limits import Limits


class Context(Budget):
    """One call's context. Only a method on a session has `session` and `machine`.

    A handler stores nothing itself. What it leaves here is stored if it returns.
    """

    __slots__ = "caller", "created", "deleted", "keep", "machine", "session", "sessions"

    session: Session
    machine: Machine
    """For a method that writes, a fork. It becomes the session's if the handler returns."""

    def __init__(
        self, limits: Limits, sessions: Sessions, hurry_until: float, began: float, caller: str
    ) -> None:
        super().__init__(limits, hurry_until, began)
        self.sessions, self.caller = sessions, caller
        self.keep = True
        """A handler clears this to drop its fork."""
        self.deleted = False
        self.created: Session | None = None

    def create(
        self,
        machine: Machine,
        idle_seconds: int | None = None,
        name: str = "",
        source: Session | None = None,
    ) -> Session:
        """A new session of the caller's. It shares what is stored of its `source`."""
        idle = self.limits.idle_seconds if idle_seconds is None else idle_seconds
        stored = source.stored if source else None
        self.created = Session(
            secrets.token_hex(16),
            self.caller,
            machine,
            idle,
            expiry(idle),
            stored=stored,
            name=name,
            created=time.time(),
        )
        return self.created
