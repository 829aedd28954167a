"""The calls that wait for a thread, or are on one."""

import asyncio
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ptosim.service.lab import metrics
from ptosim.service.lab.flight import Parcel

THREADS, THREADS_PER_OWNER = 32, 8


class _Call(NamedTuple):
    parcel: Parcel
    queue: str
    work: Callable[[], bytes]
    reply: asyncio.Future[bytes]


class Queues:
    """Calls on one session run in order, and no owner has more than a share of the threads.

    A thread goes straight on to its owner's next call. To be put to sleep and woken by the event
    loop would cost it as much as a small call does.
    """

    def __init__(self) -> None:
        self.in_flight = Counter[str]()
        """By owner. Only the event loop changes it."""
        self._none_in_flight = asyncio.Event()
        self._threads = ThreadPoolExecutor(THREADS, "ptosim")
        self._lock = threading.Lock()
        self._behind: dict[str, deque[_Call]] = {}
        """For each queue that has a call, those behind its first."""
        self._ready = defaultdict[str, deque[_Call]](deque)
        """By owner, the calls that lack only a thread."""
        self._shares = Counter[str]()
        """How many threads each owner has, or has asked the pool for."""
        self._asked = 0

    def busy(self, owner: str, session_id: str | None) -> bool:
        return _queue(owner, session_id) in self._behind

    def add(
        self, parcel: Parcel, session_id: str | None, work: Callable[[], bytes]
    ) -> asyncio.Future[bytes]:
        """The call still runs if its reply is cancelled, as it is when a caller hangs up."""
        queue = _queue(parcel.owner, session_id)
        call = _Call(parcel.__enter__(), queue, work, asyncio.get_running_loop().create_future())
        self.in_flight[owner := parcel.owner] += 1
        metrics.WAITING_CALLS.inc()
        with self._lock:
            if queue in self._behind:
                self._behind[queue].append(call)
                return call.reply
            if queue:
                self._behind[queue] = deque()
            self._ready[owner].append(call)
            if self._shares[owner] == THREADS_PER_OWNER:
                return call.reply
            self._shares[owner] += 1
            self._asked += 1
        self._threads.submit(self._serve, owner)
        return call.reply

    async def drain(self, seconds: float) -> bool:
        """Wait for all calls to end, and say whether they did so in time."""
        self._none_in_flight.clear()
        if self.in_flight:
            try:
                await asyncio.wait_for(self._none_in_flight.wait(), seconds)
            except TimeoutError:
                return False
        self._threads.shutdown()
        return True

    def _serve(self, owner: str) -> None:
        while self._run_next(owner):
            if self._asked > THREADS and self._ready[owner]:  # another owner waits for the pool
                self._threads.submit(self._serve, owner)
                return

    def _run_next(self, owner: str) -> bool:
        with self._lock:
            if not self._ready[owner]:
                self._shares[owner] -= 1
                self._asked -= 1
                return False
            call = self._ready[owner].popleft()
        outcome = _outcome(call.work)
        with self._lock:
            if behind := self._behind.get(call.queue):
                self._ready[owner].append(behind.popleft())
            elif call.queue:
                del self._behind[call.queue]
        call.reply.get_loop().call_soon_threadsafe(self._finish, call, outcome)
        return True

    def _finish(self, call: _Call, outcome: bytes | BaseException) -> None:
        call.parcel.__exit__()
        metrics.WAITING_CALLS.dec()
        self.in_flight[owner := call.parcel.owner] -= 1
        if not self.in_flight[owner]:
            del self.in_flight[owner]
            if not self.in_flight:
                self._none_in_flight.set()
        if call.reply.cancelled():
            return
        if isinstance(outcome, BaseException):
            call.reply.set_exception(outcome)
        else:
            call.reply.set_result(outcome)


def _queue(owner: str, session_id: str | None) -> str:
    """Each caller has a queue of its own, so no one can sense or hold up another's session."""
    return f"{owner} {session_id}" if session_id else ""


def _outcome(work: Callable[[], bytes]) -> bytes | BaseException:
    try:
        return work()
    except BaseException as error:
        return error.with_traceback(None)  # or it would keep the call, in a cycle
