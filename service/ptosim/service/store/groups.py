"""Where writes go one at a time, those that have had to wait share a transaction and its fsync."""

import threading
from collections import deque
from collections.abc import Callable
from itertools import takewhile
from time import thread_time
from typing import Any, Generic

from ptosim.service.store.database import Connection, Failed, Full, Refused, Result, Work

_SECONDS_AT_ONCE = 0.002
"""Of CPU time. It keeps a group about as short, and its log about as small, as one large write."""


class _Write(Generic[Result]):
    result: Result
    failure: Failed | None = None
    done = False
    taken = False
    """Whether it is too late to give up, since its turn has come or its group has begun."""

    def __init__(self, work: Work[Result], urgent: bool) -> None:
        self.work, self.urgent, self.alone = work, urgent, urgent
        self.wake = threading.Lock()
        """Released once it is done, or is first in the queue."""
        self.wake.acquire()


class Groups:
    """The thread that is first in the queue commits for those behind it.

    If any of them is refused, all is undone, and each then has a transaction of its own.
    """

    def __init__(self, timeout: int) -> None:
        self._timeout = timeout
        self._lock = threading.Lock()
        self._queue: deque[_Write[Any]] = deque()

    def write(
        self, transact: Callable[[Work[Any], bool], Any], work: Work[Result], urgent: bool
    ) -> Result:
        """Returns only once `transact` has committed the work."""
        write = _Write(work, urgent)
        with self._lock:
            self._queue.append(write)
            first = len(self._queue) == 1
        if not first:
            self._wait(write)
        if not write.done:
            try:
                if len(self._queue) > 1 and not write.alone:
                    self._commit_group(transact)
                if not write.done:
                    write.result = transact(work, urgent)
            finally:
                self._pass_on()
        if write.failure:
            raise write.failure
        return write.result

    def _wait(self, write: _Write[Any]) -> None:
        while not write.wake.acquire(timeout=self._timeout):
            with self._lock:
                if not write.taken:
                    self._queue.remove(write)
                    raise Refused("database is locked")

    def _commit_group(self, transact: Callable[[Work[Any], bool], Any]) -> None:
        with self._lock:
            group = list(takewhile(lambda each: not each.alone, self._queue))
            for each in group:
                each.taken = True

        sharing = group  # those whose outcome is the transaction's

        def together(connection: Connection) -> None:
            nonlocal sharing
            sharing, ran = [], []  # until the commit, a failure may be one write's own
            until = thread_time() + _SECONDS_AT_ONCE
            for each in group:
                each.result = each.work(connection)
                ran.append(each)
                if thread_time() > until:
                    break
            sharing = ran

        try:
            transact(together, False)
        except Exception as error:
            for each in group:
                each.alone = True
            if isinstance(error, Failed) and not isinstance(error, Full):  # some may fit alone
                for each in sharing:
                    each.failure, each.done = error, True
        else:
            for each in sharing:
                each.done = True
        finally:
            with self._lock:
                for each in group:
                    each.taken = each.done

    def _pass_on(self) -> None:
        with self._lock:
            self._queue.popleft()
            while self._queue:
                (following := self._queue[0]).taken = True
                following.wake.release()
                if not following.done:
                    break
                self._queue.popleft()
