"""A queue of the general queue manager, which all PEs share."""

from typing import NamedTuple

MOST_QUEUES = 64


class Queue(NamedTuple):
    capacity: int
    entries: tuple[int, ...] = ()
    """Signed words, head first."""
    suspended: bool = False

    @property
    def room(self) -> int:
        return self.capacity - len(self.entries)
