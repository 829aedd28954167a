"""Several server processes on the same two ports, over one store."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from attrs import evolve
from prometheus_client.multiprocess import mark_process_dead

from ptosim.service.lab.metrics import SHARED_DIRECTORY
from ptosim.service.transport.settings import Address, Settings, joined

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 4.0
_log = logging.getLogger("ptosim")


class _Stop(BaseException):
    pass


def supervise(settings: Settings, ready: Callable[[str, str], None]) -> None:
    """Keep the workers running until SIGTERM or SIGINT, then let them finish their calls."""
    with ExitStack() as stack:
        os.environ[SHARED_DIRECTORY] = stack.enter_context(tempfile.TemporaryDirectory())
        http, grpc = (_reserve(stack, address) for address in (settings.http, settings.grpc))
        crew = _Crew(evolve(settings, http=http, grpc=grpc))
        _on_signals(_stop)
        try:
            while len(crew.listening) < settings.workers:
                if problem := crew.tend():  # it is likely a wrong flag, which no retry will mend
                    raise OSError(f"a worker could not start: {problem}")
            ready(joined(*http), joined(*grpc))
            while True:
                if problem := crew.tend():
                    _log.error("a worker could not start", extra={"fields": {"cause": problem}})
        except _Stop:
            pass
        finally:
            _on_signals(signal.SIG_IGN)
            crew.dismiss()


class _Crew:
    def __init__(self, settings: Settings) -> None:
        self.listening: list[BaseProcess] = []
        self._starting: dict[Any, BaseProcess] = {}
        """By the pipe on which each will report."""
        self._settings, self._pause, self._not_before = settings, _FIRST_PAUSE, 0.0

    def tend(self) -> str | None:
        """Start what is missing, and wait for one event. Gives the cause if a start failed."""
        pause = self._not_before - time.monotonic()
        try:
            while pause <= 0 and len(self._workers()) < self._settings.workers:
                self._start()
        except OSError as error:
            return self._failed(str(error))
        running = {worker.sentinel: worker for worker in self.listening}
        for event in wait([*running, *self._starting], pause if pause > 0 else None)[:1]:
            if event not in running:
                return self._hear(event)
            self._bury(running[event])
            self.listening.remove(running[event])
        return None

    def dismiss(self) -> None:
        for worker in self._workers():
            worker.terminate()
        for worker in self._workers():
            worker.join()

    def _workers(self) -> list[BaseProcess]:
        return [*self.listening, *self._starting.values()]

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")  # gRPC does not survive a fork
        report, sender = context.Pipe(duplex=False)
        with sender:
            worker = context.Process(target=_work, args=(self._settings, sender))
            worker.start()
        self._starting[report] = worker

    def _hear(self, report: Any) -> str | None:
        try:
            problem = report.recv()
        except EOFError:
            problem = "it ended"
        report.close()
        if problem is None:
            self.listening.append(self._starting.pop(report))
            self._pause = _FIRST_PAUSE
            return None
        killed = self._bury(self._starting[report]) < 0
        del self._starting[report]
        return None if killed else self._failed(problem)

    def _bury(self, worker: BaseProcess) -> int:
        worker.join()
        mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
        _log.error("worker ended", extra={"fields": {"status": worker.exitcode}})
        return worker.exitcode or 0

    def _failed(self, problem: str) -> str:
        self._not_before = time.monotonic() + self._pause
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        return problem


def _on_signals(handler: Callable[..., None] | signal.Handlers) -> None:
    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, handler)


def _stop(*_: object) -> None:
    _on_signals(signal.SIG_IGN)
    raise _Stop


def _reserve(stack: ExitStack, address: Address) -> Address:
    """Hold a port for the workers. It is first bound alone, or we might join another server."""
    family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
    with socket.create_server(address, family=family) as alone:
        address = address[0], alone.getsockname()[1]
    holder = stack.enter_context(socket.socket(family))
    for option in socket.SO_REUSEADDR, socket.SO_REUSEPORT:
        holder.setsockopt(socket.SOL_SOCKET, option, 1)
    holder.bind(address)
    return address


def _work(settings: Settings, report: Connection) -> None:
    from ptosim.service.transport.server import serve

    try:
        serve(settings, lambda http, grpc: report.send(None))
    except OSError as error:
        report.send(str(error))
        sys.exit(1)
