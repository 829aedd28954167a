"""What one call may spend."""

import math
from time import perf_counter

from ptosim.engine.errors import LimitExceeded
from ptosim.service.wire.limits import Limits

_GRACE_SECONDS = 5


class Lengthy(Exception):
    """A call that was tried on the event loop needs a thread. It has changed nothing yet."""


class Budget:
    __slots__ = "_deadline", "_until", "limits", "patient"

    def __init__(self, limits: Limits, hurry_until: float, began: float) -> None:
        """The times are readings of `perf_counter`."""
        self.limits = limits
        self.patient = hurry_until == math.inf
        allowed = limits.max_dispatch_seconds or math.inf
        self._deadline = began + allowed
        self._until = self._deadline if self.patient else hurry_until

    def tick(self) -> None:
        """Called between pieces of work whose sum may be long."""
        if perf_counter() > self._until:
            self.foresee(lengthy=True)
            raise LimitExceeded("max_dispatch_seconds", self.limits.max_dispatch_seconds)

    def take_deadline(self) -> float:
        """For long work that ends by itself at this time. It then has a while to report."""
        self.foresee(lengthy=True)
        self._until = self._deadline + _GRACE_SECONDS
        return self._deadline

    def end_grace(self) -> None:
        """For a call that goes on from such work to more."""
        self._until = min(self._until, self._deadline)

    def require(self, limit: str, amount: int) -> None:
        self.limits.require(limit, amount)

    def foresee(self, lengthy: bool) -> None:
        """Called before one piece of work that may be long."""
        if lengthy and not self.patient:
            raise Lengthy
