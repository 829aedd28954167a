"""What a server does between calls: it watches the store, and sweeps it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from ptosim.service.lab import metrics
from ptosim.service.lab.service import Service
from ptosim.service.store.database import Unavailable

_PROBE_SECONDS, _SWEEP_SECONDS = 1, 10
_log = logging.getLogger("ptosim")


class Upkeep:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._probe: asyncio.Task[str | None] | None = None

    async def trouble(self) -> str | None:
        """Why the store cannot be read now. All who ask share one probe, and none waits long."""
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(asyncio.to_thread(self._cause))
        done, _ = await asyncio.wait([self._probe], timeout=2 * _PROBE_SECONDS)
        return done.pop().result() if done else "it is slow to answer"

    async def run(self, report: Callable[[bool], Awaitable[None]]) -> None:
        await asyncio.gather(self._watch(report), self._sweep())

    async def _watch(self, report: Callable[[bool], Awaitable[None]]) -> None:
        was_ready = True
        while True:
            cause = await self.trouble()
            if (ready := cause is None) != was_ready:
                event = "store is ready" if ready else "store is not ready"
                _log.warning(event, extra={"fields": {} if ready else {"cause": cause}})
                await report(was_ready := ready)
            sessions, size = self._service.sessions.resident()
            metrics.STORE_READY.set(ready)
            metrics.STORE_WRITABLE.set(self._service.sessions.writable())
            metrics.RESIDENT_SESSIONS.set(sessions)
            metrics.RESIDENT_BYTES.set(size)
            await asyncio.sleep(_PROBE_SECONDS)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            try:
                await asyncio.to_thread(self._service.sweep)
            except Unavailable:
                pass  # the watch reports it
            except Exception:
                _log.exception("sweep failed")

    def _cause(self) -> str | None:
        try:
            self._service.sessions.probe()
        except Unavailable as error:
            return error.cause
        return None
