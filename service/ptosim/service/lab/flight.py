"""Bounds on the RAM that one process's calls take while they are in flight."""

import math
import threading
from collections import Counter, defaultdict
from contextlib import ExitStack
from functools import partial
from time import perf_counter
from typing import Self

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.meter import METER, Meter
from ptosim.engine.state.pages import PAGE_BYTES
from ptosim.service.wire.budget import Lengthy
from ptosim.service.wire.errors import refusal
from ptosim.service.wire.limits import Limits

_LARGE_BYTES = 16 << 20
SMALL_MESSAGE_BYTES = 64 << 10


class Parcel:
    """A call's request and reply, which count against its owner until its last holder lets go.

    It is for the event loop alone.
    """

    __slots__ = "_counted", "_held", "_holders", "_most", "owner", "size"

    def __init__(self, held: Counter[str], owner: str, most: int) -> None:
        self._held, self.owner, self._most = held, owner, most
        self.size = self._counted = self._holders = 0

    def add(self, size: int, refusable: bool = True) -> None:
        """A call that is alone always fits. A small one does unless the quota is overdrawn."""
        self.size += size
        counted = self.size if self.size > SMALL_MESSAGE_BYTES else 0
        others = self._held[self.owner] - self._counted
        if refusable and others and others + counted > self._most:
            raise refusal(LimitExceeded("max_bytes_in_flight", self._most))
        self._held[self.owner], self._counted = others + counted, counted

    def __enter__(self) -> Self:
        self._holders += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._holders -= 1
        if not self._holders:
            self._held[self.owner] -= self._counted


class LargeCalls:
    """A line of text can write all of a session's memory, so a call's size shows only as it runs.

    One that turns out large waits for a place, of which no owner takes more than half.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits, places = limits, max(1, limits.max_large_calls)
        self._places = threading.Semaphore(places)
        self._shares = defaultdict[str, threading.Semaphore](
            partial(threading.Semaphore, max(1, places // 2))
        )
        self._sharing = threading.Lock()

    def metered(self, owner: str, patient: bool) -> "_CallMeter":
        return _CallMeter(self, owner, patient)

    def admit(self, owner: str, began: float) -> ExitStack:
        """Wait for a place until the call's deadline."""
        until = began + (self._limits.max_dispatch_seconds or math.inf)
        with self._sharing:
            share = self._shares[owner]
        with ExitStack() as place:
            for each in share, self._places:
                if not each.acquire(timeout=min(until - perf_counter(), threading.TIMEOUT_MAX / 2)):
                    raise LimitExceeded("max_large_calls", self._limits.max_large_calls)
                place.callback(each.release)
            return place.pop_all()


class _CallMeter(Meter):
    def __init__(self, calls: LargeCalls, owner: str, patient: bool) -> None:
        self._calls, self._owner, self._patient = calls, owner, patient
        self._began, self._bytes = perf_counter(), 0
        self._pages: set[int] = set()
        self._place: ExitStack | None = None

    def __enter__(self) -> Self:
        self._token = METER.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        METER.reset(self._token)
        if self._place:
            self._place.close()

    def page(self, number: int) -> None:
        """A further copy of a page takes the place of the one before."""
        if not (self._place or number in self._pages):
            self._pages.add(number)
            self.expect(PAGE_BYTES)

    def expect(self, size: int) -> None:
        self._bytes += size
        if self._bytes > _LARGE_BYTES and not self._place:
            if not self._patient:
                raise Lengthy
            self._place = self._calls.admit(self._owner, self._began)
