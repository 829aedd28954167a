"""Spreading a command's work over several processes."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_working = _interrupted = False


def in_processes(
    work: Callable[[_Item], _Result], items: Iterable[_Item], processes: int, chunk: int = 1
) -> Iterator[_Result]:
    """As `map`. What has not begun is cancelled if the results are not read to their end."""
    from concurrent.futures import ProcessPoolExecutor  # slow to import
    from multiprocessing import get_context

    # A fork need import nothing again, but is safe only on Linux and with no other thread.
    forks = sys.platform == "linux" and threading.active_count() == 1
    pool = ProcessPoolExecutor(processes, get_context("fork" if forks else "spawn"), _start_worker)
    try:
        yield from pool.map(partial(_until_interrupted, work), items, chunksize=chunk)
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _interrupt)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The worker of a command that was killed would wait for ever, and hold its output open."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _interrupt(*_: object) -> None:
    """Between items the worker is talking to the pool, which would hang on half a message."""
    global _interrupted
    _interrupted = True
    if _working:
        raise KeyboardInterrupt


def _until_interrupted(work: Callable[[_Item], _Result], item: _Item) -> _Result:
    """The pool cannot take back the items that it has queued for its workers."""
    global _working
    try:
        _working = True
        if _interrupted:
            raise KeyboardInterrupt
        return work(item)
    finally:
        _working = False
