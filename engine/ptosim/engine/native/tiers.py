"""Code that Python runs until it is hot, and that machine code then takes over.

Both tiers give the same bits. The compiler is a process of its own, so no caller waits for it,
shares the GIL with it, or stays for it at exit.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum

from ptosim.engine.native import cache
from ptosim.engine.native.cache import Job

_LOG = logging.getLogger("ptosim.compiler")

WARM_UP_SECONDS = 0.1
"""What Python may spend on a piece of code before its machine code is sought."""
_KERNEL_SECONDS = 0.02
"""The same for a kernel, once any code has been linked. Most of the cost is to load the linker."""


class Tier(Enum):
    auto = "auto"
    python = "python"
    compiled = "compiled"
    """Machine code from the first call, which waits for the compiler if it must."""


def _chosen() -> Tier:
    unless_said = "python" if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0") else "auto"
    name = os.environ.get("PTOSIM_TIER", "").lower() or unless_said
    if name not in Tier.__members__:
        _LOG.warning("PTOSIM_TIER: expected auto, python or compiled, found %r", name)
    return Tier.__members__.get(name, Tier.auto)


current = _chosen()


@contextmanager
def forced(tier: Tier) -> Iterator[None]:
    """Hold the whole process to a tier."""
    global current
    usual, current = current, tier
    try:
        yield
    finally:
        current = usual


class CompilerError(RuntimeError):
    pass


_LONG_JOB, _SHORT_JOBS = threading.Lock(), threading.Lock()
"""There is one compiler for each, so that no kernel waits behind an entry."""
_WAITING: "deque[tuple[Code, Job]]" = deque()
"""Kernels. A compiler takes longer to start than to make one, so it is given all that wait."""


class Code:
    """One function's machine code, from the cache or else from the compiler."""

    def __init__(self, describe: Callable[[], Job], kernel: bool = False) -> None:
        self.address = 0
        self._describe, self._kernel = describe, kernel
        self._spent = 0.0
        self._sought = False
        self._object: bytes | None = None

    def ready(self, seconds: float = 0.0) -> bool:
        """Whether to call `address`. Python has spent `seconds` on it since it last asked."""
        if current is Tier.python:
            return False
        if self.address:
            return True
        self._spent += seconds
        if current is Tier.compiled:
            job = self._describe()
            self._object = cache.read(job.key) or compile_now(job)
        elif not self._sought and self._spent >= self._patience():
            self._sought, job = True, self._describe()
            self._object = cache.read(job.key)
            if not self._object:
                threading.Thread(target=self._compile_later, args=(job,), daemon=True).start()
        if self._object:
            self.address = cache.link(self._object)
        return bool(self.address)

    def _patience(self) -> float:
        return _KERNEL_SECONDS if self._kernel and cache.has_linked() else WARM_UP_SECONDS

    def _compile_later(self, job: Job) -> None:
        waiting = deque() if job.entry else _WAITING
        waiting.append((self, job))
        try:
            with _LONG_JOB if job.entry else _SHORT_JOBS:
                batch = dict(waiting.popleft() for _ in range(len(waiting)))
                for code, made in zip(batch, _compile_apart(*batch.values()), strict=True):
                    code._object = made
        except (CompilerError, OSError) as error:
            _LOG.warning("Some code stays uncompiled, and so slower: %s", error)


def compile_now(job: Job) -> bytes:
    if job.entry:
        return _compile_apart(job)[0]
    from ptosim.engine.native.compiler import compile_job

    return compile_job(job)  # which takes less time than to start a process


def _compile_apart(*jobs: Job) -> list[bytes]:
    """If this process ends first, the compiler goes on, and the next one finds its work."""
    if not jobs:
        return []
    environment = {name: value for name, value in os.environ.items() if "NUMBA_" not in name}
    done = subprocess.run(
        [sys.executable, "-P", "-m", "ptosim.engine.native.compiler"],
        input=pickle.dumps(jobs),
        capture_output=True,
        env=environment
        | {"PYTHONPATH": os.pathsep.join(sys.path), "PTOSIM_CACHE": str(cache.directory())},
        start_new_session=True,
    )
    if done.returncode:
        *details, cause = done.stderr.decode(errors="replace").strip().splitlines() or ["killed"]
        error = CompilerError(cause)
        error.add_note("\n".join(details))
        raise error
    objects: list[bytes] = pickle.loads(done.stdout)
    return objects
