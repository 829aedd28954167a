"""Several server processes on the same two ports, over one store."""

import logging
import multiprocessing
import os
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from attrs import evolve
from prometheus_client.multiprocess import mark_process_dead

from ptosim.service.lab.metrics import SHARED_DIRECTORY
from ptosim.service.transport.settings import Address, Settings, joined

_log = logging.getLogger("ptosim")


class _Stop(BaseException):
    pass


def supervise(settings: Settings, ready: Callable[[str, str], None]) -> None:
    """Keep the workers running until SIGTERM or SIGINT, then let them finish their calls."""
    with ExitStack() as stack:
        os.environ[SHARED_DIRECTORY] = stack.enter_context(tempfile.TemporaryDirectory())
        http, grpc = (_reserve(stack, address) for address in (settings.http, settings.grpc))
        settings, workers = evolve(settings, http=http, grpc=grpc), list[BaseProcess]()
        _on_signals(_stop)
        try:
            _start(settings, workers)
            ready(joined(*http), joined(*grpc))
            while True:
                ended = wait([worker.sentinel for worker in workers])
                for worker in [each for each in workers if each.sentinel in ended]:
                    worker.join()
                    workers.remove(worker)
                    mark_process_dead(worker.pid)  # type: ignore[no-untyped-call]
                    _log.error("worker ended", extra={"fields": {"status": worker.exitcode}})
                _start(settings, workers)
        except _Stop:
            pass
        finally:
            _on_signals(signal.SIG_IGN)
            for worker in workers:
                worker.terminate()
            for worker in workers:
                worker.join()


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


def _start(settings: Settings, workers: list[BaseProcess]) -> None:
    """Bring the workers up to their number, and wait until they listen."""
    context, reports = multiprocessing.get_context("spawn"), []  # gRPC does not survive a fork
    while len(workers) < settings.workers:
        report, sender = context.Pipe(duplex=False)
        worker = context.Process(target=_work, args=(settings, sender))
        worker.start()
        workers.append(worker)
        sender.close()
        reports.append(report)
    for report in reports:
        with report:
            try:
                problem = report.recv()
            except EOFError:
                problem = "it ended"
        if problem:
            raise OSError(f"a worker could not start: {problem}")


def _work(settings: Settings, report: Connection) -> None:
    from ptosim.service.transport.server import serve

    try:
        serve(settings, lambda http, grpc: report.send(None))
    except OSError as error:
        report.send(str(error))
