"""When Python's collector of cycles may run. A full collection stops every caller."""

import gc
import sys
import threading
from collections.abc import Callable

_BLOCKS_WORTH_COLLECTING = 500_000
_USUAL = gc.get_threshold()
_NO_FULL_COLLECTION = *_USUAL[:2], 1 << 30

_lock = threading.Lock()
_long_calls = 0


def tidily(work: Callable[[], bytes]) -> bytes:
    """Do the work of a long request, and collect once at its end.

    While its millions of objects live, a full collection takes seconds and frees nothing.
    Afterwards a long program is a web of cycles, which could lie uncollected beside the next one.
    """
    before = sys.getallocatedblocks()
    _count(+1)
    try:
        return work()
    finally:
        _count(-1)
        if sys.getallocatedblocks() - before > _BLOCKS_WORTH_COLLECTING:
            gc.collect()


def _count(change: int) -> None:
    global _long_calls
    with _lock:
        _long_calls += change
        gc.set_threshold(*(_NO_FULL_COLLECTION if _long_calls else _USUAL))
