"""Both front ends on one event loop, over one set of sessions."""

import asyncio
import contextlib
import ctypes
import logging
import multiprocessing
import os
import platform
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from functools import partial

import uvicorn
from uvicorn.server import HANDLED_SIGNALS

from ptosim.engine.imports import import_deferred
from ptosim.service.lab.scheduler import Scheduler
from ptosim.service.lab.service import Service
from ptosim.service.lab.upkeep import Upkeep
from ptosim.service.transport import logs
from ptosim.service.transport.http import Http
from ptosim.service.transport.rest import Rest
from ptosim.service.transport.rpc import RpcServer
from ptosim.service.transport.settings import Settings, joined

_LAST_REPLY_SECONDS = 0.1
"""For telling the callers whose calls outlast the grace."""
_M_ARENA_MAX = -8
_log = logging.getLogger("ptosim")


class _HttpServer(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn would raise the signal again once it has stopped, and cut gRPC's calls short."""
        yield


def serve(settings: Settings, ready: Callable[[str, str], None]) -> None:
    """Serve until SIGTERM or SIGINT, give calls in flight their grace, and end the process.

    `ready` is told both addresses, with the ports that were chosen in place of 0.
    """
    # The loop needs the interpreter back after each system call, and would wait 5 ms every time
    # while a long dispatch runs on a thread.
    sys.setswitchinterval(0.0005)
    _limit_arenas()
    import_deferred()
    logs.configure(settings.log_level)
    service = Service(settings.limits, settings.store)
    scheduler, upkeep = Scheduler(service, settings.policy), Upkeep(service)
    certificate, key = settings.tls or (None, None)
    config = uvicorn.Config(
        Rest(scheduler, upkeep),
        http=Http,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        access_log=False,
        log_config=None,
        timeout_keep_alive=75,  # longer than a proxy's or a client's, which then closes first
        timeout_graceful_shutdown=settings.grace_seconds,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    host, shared = settings.http[0], settings.workers > 1
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with (
        contextlib.closing(service.sessions),
        socket.create_server(
            settings.http, family=family, backlog=config.backlog, reuse_port=shared
        ) as listener,
        asyncio.Runner(loop_factory=config.get_loop_factory()) as runner,
    ):
        announce = partial(ready, joined(host, listener.getsockname()[1]))
        runner.run(_serve(settings, scheduler, upkeep, _HttpServer(config), listener, announce))


def _limit_arenas() -> None:
    """glibc would give each thread a heap, and each would keep the room of its largest call."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


async def _serve(
    settings: Settings,
    scheduler: Scheduler,
    upkeep: Upkeep,
    http: _HttpServer,
    listener: socket.socket,
    announce: Callable[[str], None],
) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for each in HANDLED_SIGNALS:  # on Windows the loop cannot handle them itself
        signal.signal(each, lambda *_: loop.call_soon_threadsafe(stop.set))
    if supervisor := multiprocessing.parent_process():  # a worker must not outlive it
        loop.add_reader(supervisor.sentinel, stop.set)
    rpc = RpcServer(scheduler, share_port=settings.workers > 1)
    port = await rpc.start(joined(*settings.grpc), settings.tls)
    serving = asyncio.create_task(http.serve([listener]))
    serving.add_done_callback(lambda _: stop.set())
    keeping = asyncio.create_task(upkeep.run(rpc.report))
    announce(joined(settings.grpc[0], port))
    _log.info("serving", extra={"fields": {"require_tokens": settings.policy.require_tokens}})
    await stop.wait()
    _log.info("stopping")
    if supervisor:
        loop.remove_reader(supervisor.sentinel)
    keeping.cancel()
    http.should_exit = True
    until = loop.time() + settings.grace_seconds
    await asyncio.gather(serving, rpc.stop(settings.grace_seconds))
    if await scheduler.drain(max(until - loop.time(), _LAST_REPLY_SECONDS)):
        scheduler.service.sessions.close()
    else:  # a thread cannot be stopped, but a call that has not committed leaves no trace
        _log.warning("calls were cut short")
    os._exit(0)  # in an orderly exit, gRPC would answer its last calls with CANCELLED
