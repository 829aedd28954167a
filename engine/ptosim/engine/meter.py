"""Lets whoever asked for work see the RAM that it takes, before it is taken.

A server sets `METER` for a call, to one that may wait or raise. Elsewhere it does nothing.
"""

from contextvars import ContextVar


class Meter:
    def page(self, number: int) -> None:
        """A page of memory is about to be made or copied."""

    def expect(self, size: int) -> None:
        """So many other bytes are about to be needed."""


METER = ContextVar("meter", default=Meter())  # noqa: B039 (it has no state)
