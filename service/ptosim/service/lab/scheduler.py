"""Runs calls for the network front ends: in order on each session, and never long on the loop."""

import asyncio
import logging
import math
from collections import Counter, defaultdict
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
from ptosim.service.lab.service import Service
from ptosim.service.wire.budget import Lengthy
from ptosim.service.wire.errors import Reason, ServiceError, refusal

INLINE_SECONDS = 0.002
"""How long a call may hold the event loop before it starts again on a thread."""
_INLINE_BYTES, _INLINE_RAW_BYTES = 4 << 10, 1 << 20
_THREADS, _THREADS_PER_OWNER = 32, 8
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
        self._threads = ThreadPoolExecutor(_THREADS, "ptosim")
        self._doorkeepers = ThreadPoolExecutor(_THREADS_PER_OWNER, "ptosim-tokens")
        self._pending: set[asyncio.Task[Any]] = set()
        self._latest: dict[str, asyncio.Task[Any]] = {}
        """For each session that has calls waiting or on a thread, the last to arrive."""
        self._in_flight: defaultdict[str, int] = defaultdict(int)
        self._turns = defaultdict[str, asyncio.Semaphore](
            partial(asyncio.Semaphore, _THREADS_PER_OWNER)
        )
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
        session_id: str | None,
        read: Callable[[], object],
        render: Callable[[Any], bytes],
    ) -> bytes:
        """Make a call from the request in a parcel, and add its reply. Raises only ServiceError.

        `read` gives the request's fields and `render` encodes the reply. Either may be slow, so
        they run wherever the call does.
        """
        began, caller, size = perf_counter(), parcel.owner, parcel.size
        work = partial(self._apply, method, caller, size, read, render)
        # Each caller has a queue of its own, so no one can sense or hold up another's session.
        queue = f"{caller} {session_id}" if session_id else ""
        try:
            if self._in_flight[caller] >= (most := self.service.limits.max_concurrent_calls):
                raise refusal(LimitExceeded("max_concurrent_calls", most))
            inline = self._suits_loop(method, size) and queue not in self._latest
            reply = _inline(work) if inline else None
            if reply is None:
                # A caller may hang up, but a thread cannot be stopped, so the call keeps its turn.
                reply = await asyncio.shield(self._enqueue(parcel, queue, partial(work, math.inf)))
            parcel.add(len(reply), refusable=not method.changes)
        except ServiceError as refused:
            _record(method.name, caller, began, refused)
            raise
        _record(method.name, caller, began, None)
        return reply

    async def drain(self, seconds: float) -> bool:
        """Wait for the calls whose callers have gone, and say whether they ended in time."""
        if self._pending and (await asyncio.wait(self._pending, timeout=seconds))[1]:
            return False
        self._threads.shutdown()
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

    def _enqueue(
        self, parcel: Parcel, queue: str, work: Callable[[], bytes]
    ) -> asyncio.Task[bytes]:
        caller = parcel.owner
        task = asyncio.create_task(self._after(self._latest.get(queue), parcel, work))
        self._pending.add(task)
        self._in_flight[caller] += 1
        metrics.WAITING_CALLS.inc()
        if queue:
            self._latest[queue] = task
        task.add_done_callback(partial(self._forget, caller, queue))
        return task

    async def _after(
        self, earlier: asyncio.Task[Any] | None, parcel: Parcel, work: Callable[[], bytes]
    ) -> bytes:
        with parcel:
            if earlier:
                await asyncio.wait([earlier])
            async with self._turns[parcel.owner]:
                work = partial(tidily, work) if parcel.size > _LONG_REQUEST_BYTES else work
                return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    def _forget(self, caller: str, queue: str, task: asyncio.Task[Any]) -> None:
        self._pending.discard(task)
        self._in_flight[caller] -= 1
        metrics.WAITING_CALLS.dec()
        if self._latest.get(queue) is task:
            del self._latest[queue]


def shutting_down() -> ServiceError:
    return ServiceError(Reason.UNAVAILABLE, "the server is shutting down")


def _inline(work: Callable[[float], bytes]) -> bytes | None:
    try:
        return work(perf_counter() + INLINE_SECONDS)
    except Lengthy:
        return None


def _record(name: str, caller: str | None, began: float, refused: ServiceError | None) -> None:
    seconds, outcome = perf_counter() - began, refused.error.reason if refused else "OK"
    metrics.calls(name, outcome).observe(seconds)
    level = logging.INFO if refused and refused.reason in _NOTEWORTHY else logging.DEBUG
    if _log.isEnabledFor(level):
        fields = {"method": name, "owner": caller, "outcome": outcome, "seconds": round(seconds, 6)}
        if refused and refused.error.limit:
            fields["limit"] = refused.error.limit
        _log.log(level, "call", extra={"fields": fields})
