"""Runs calls for the network front ends: in order on each session, and never long on the loop."""

import asyncio
import logging
import math
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import Any

from ptosim.engine.errors import LimitExceeded
from ptosim.service.lab import metrics
from ptosim.service.lab.access import Policy
from ptosim.service.lab.flight import LargeCalls, Parcel
from ptosim.service.lab.garbage import tidily
from ptosim.service.lab.method import Method
from ptosim.service.lab.queues import THREADS_PER_OWNER, Queues
from ptosim.service.lab.service import Service
from ptosim.service.wire.budget import Lengthy
from ptosim.service.wire.errors import Reason, ServiceError, refusal

INLINE_SECONDS = 0.002
"""How long a call may hold the event loop before it starts again on a thread."""
_INLINE_BYTES, _INLINE_RAW_BYTES = 4 << 10, 1 << 20
_RAM_PER_BYTE, _RAM_PER_RAW_BYTE = 16, 4
"""About what a request takes once it is parsed."""
_LONG_REQUEST_BYTES = 1 << 20
_NOTEWORTHY = Reason.UNAUTHENTICATED, Reason.PERMISSION_DENIED, Reason.QUOTA_EXCEEDED

_log = logging.getLogger("ptosim")


class Scheduler:
    """A hop to a thread costs as much as a small call, so one is first tried on the event loop,
    unless its store would make it wait there.

    Giving up costs nothing but the time spent, since a call changes nothing before its end.
    """

    def __init__(self, service: Service, policy: Policy) -> None:
        self.service, self.policy = service, policy
        self._queues = Queues()
        self._doorkeepers = ThreadPoolExecutor(THREADS_PER_OWNER, "ptosim-tokens")
        self._large_calls = LargeCalls(service.limits)
        self._bytes, self._streams = Counter[str](), Counter[str]()

    async def identify(self, name: str, authorization: str | None) -> str:
        """The owner for whom a call of this name is made. Raises only ServiceError."""
        began, sessions = perf_counter(), self.service.sessions
        try:
            if not (authorization and sessions.reads_wait):
                return self.policy.caller(sessions, authorization)
            return await asyncio.get_running_loop().run_in_executor(
                self._doorkeepers, self.policy.caller, sessions, authorization
            )
        except ServiceError as refused:
            _record(name, None, began, refused)
            raise

    def parcel(self, caller: str) -> Parcel:
        """A front end holds one from a request's first byte until its reply has left."""
        return Parcel(self._bytes, caller, self.service.limits.max_bytes_in_flight)

    @contextmanager
    def stream(self, caller: str) -> Iterator[None]:
        """Count a stream as open. Raises ServiceError."""
        if self._streams[caller] >= (most := self.service.limits.max_streams):
            refused = refusal(LimitExceeded("max_streams", most))
            _record("Stream", caller, perf_counter(), refused)
            raise refused
        self._streams[caller] += 1
        try:
            yield
        finally:
            self._streams[caller] -= 1

    async def run(
        self,
        method: Method[Any, Any],
        parcel: Parcel,
        address: Callable[[], str | None],
        read: Callable[[], object],
        render: Callable[[Any], bytes],
    ) -> bytes:
        """Make a call from the request in a parcel, and add its reply. Raises only ServiceError.

        `read` gives the request's fields and `render` encodes the reply. Either may be slow, so
        they run wherever the call does. `address` gives the session's id, if that is needed sooner.
        """
        began, caller, size, reply = perf_counter(), parcel.owner, parcel.size, None
        queues, most = self._queues, self.service.limits.max_concurrent_calls
        try:
            if (others := queues.in_flight.get(caller, 0)) >= most:
                raise refusal(LimitExceeded("max_concurrent_calls", most))
            if self._suits_loop(method, size) and not (others and queues.busy(caller, address())):
                try:
                    reply = self._apply(method, caller, size, read, render, began + INLINE_SECONDS)
                except Lengthy:
                    reply = None
            if reply is None:
                work = partial(self._apply, method, caller, size, read, render, math.inf)
                work = partial(tidily, work) if size > _LONG_REQUEST_BYTES else work
                reply = await queues.add(parcel, address(), work)
            parcel.add(len(reply), refusable=not method.changes)
        except ServiceError as refused:
            _record(method.name, caller, began, refused)
            raise
        _record(method.name, caller, began, None)
        return reply

    async def drain(self, seconds: float) -> bool:
        """Wait for the calls whose callers have gone, and say whether they ended in time."""
        if not await self._queues.drain(seconds):
            return False
        self._doorkeepers.shutdown()
        return True

    def _suits_loop(self, method: Method[Any, Any], size: int) -> bool:
        sessions = self.service.sessions
        waits = sessions.writes_wait if method.changes else sessions.reads_wait
        small = size <= (_INLINE_RAW_BYTES if method.body == "data" else _INLINE_BYTES)
        return method.quick and small and not waits

    def _apply(
        self,
        method: Method[Any, Any],
        caller: str,
        size: int,
        read: Callable[[], object],
        render: Callable[[Any], bytes],
        hurry_until: float,
    ) -> bytes:
        def request() -> Any:
            meter.expect(size * (_RAM_PER_RAW_BYTE if method.body == "data" else _RAM_PER_BYTE))
            return method.parse(read())

        try:
            with self._large_calls.metered(caller, patient=hurry_until == math.inf) as meter:
                return self.service.answer(method, request, render, caller, hurry_until)
        except ServiceError as error:
            refused = error
        except Lengthy:
            raise
        except Exception:
            _log.exception("%s failed", method.name)
            refused = ServiceError(Reason.INTERNAL, "a bug in ptosim; see the server's log")
        # Its frames hold all that the call built, and would until the next full collection.
        refused.__traceback__ = refused.__context__ = refused.__cause__ = None
        raise refused


def shutting_down() -> ServiceError:
    return ServiceError(Reason.UNAVAILABLE, "the server is shutting down")


def _record(name: str, caller: str | None, began: float, refused: ServiceError | None) -> None:
    seconds, outcome = perf_counter() - began, refused.error.reason if refused else "OK"
    metrics.calls(name, outcome).observe(seconds)
    level = logging.INFO if refused and refused.reason in _NOTEWORTHY else logging.DEBUG
    if _log.isEnabledFor(level):
        fields = {"method": name, "owner": caller, "outcome": outcome, "seconds": round(seconds, 6)}
        if refused and refused.error.limit:
            fields["limit"] = refused.error.limit
        _log.log(level, "call", extra={"fields": fields})
