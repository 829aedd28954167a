"""What one call may spend."""

import math
from time import perf_counter

from ptosim.engine.errors import LimitExceeded
from ptosim.service.wire.limits import Limits


class Lengthy(Exception):
    """A call that was tried on the event loop needs a thread. It has changed nothing yet."""


class Budget:
    __slots__ = "_until", "limits", "patient"

    def __init__(self, limits: Limits, hurry_until: float, began: float) -> None:
        """The times are readings of `perf_counter`."""
        self.limits = limits
        self.patient = hurry_until == math.inf
        allowed = limits.max_dispatch_seconds or math.inf
        self._until = began + allowed if self.patient else hurry_until

    def tick(self) -> None:
        """Called between pieces of work whose sum may be long."""
        if perf_counter() > self._until:
            self.foresee(lengthy=True)
            raise LimitExceeded("max_dispatch_seconds", self.limits.max_dispatch_seconds)

    def foresee(self, lengthy: bool) -> None:
        """Called before one piece of work that may be long."""
        if lengthy and not self.patient:
            raise Lengthy
