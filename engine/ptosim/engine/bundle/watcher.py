"""How a run is watched: `with machine.watched(watcher)`."""

from collections.abc import Callable
from typing import Literal

from ptosim.engine.bundle.commit import Step
from ptosim.engine.state.site import Site

Act = Literal["load", "store", "map", "signal"]
"""To map is to be given memory by the host. A signal is a push or a pop, at a queue's address."""


class Watcher:
    """It is told of each thing just after it has happened, and may read the machine's state."""

    def committed(self, step: Step) -> None:
        """A tile bundle or a direct instruction. `step.parts` has each PE's site and registers."""

    def acted(self, pe: int, site: Site, act: Act, address: int, length: int) -> None:
        """A scalar instruction or a system call. An atomic is a load and then a store."""

    def port(self, seconds: float, site_at: Callable[[int], Site]) -> int:
        """The address of an event (state/events.py), by which compiled code may tell it the same.

        With 0 the run stays in Python. `seconds` have been spent there since it was last asked, and
        `site_at` says what an event's SITE means.
        """
        return 0
