"""Gives each process its own connections. Two on one socket would read each other's replies."""

import os
from collections.abc import Callable

from ptosim.client.transports import Transport
from ptosim.service.lab.method import Method, Reply, Request


class PerProcess:
    def __init__(self, connect: Callable[[], Transport]) -> None:
        self._connect = connect
        # A child keeps its parent's, since to close or collect that could end it for the parent.
        self._transports = [(os.getpid(), connect())]

    def call(self, method: Method[Request, Reply], request: Request) -> Reply:
        if self._transports[-1][0] != os.getpid():
            self._transports.append((os.getpid(), self._connect()))
        return self._transports[-1][1].call(method, request)

    def close(self) -> None:
        for process, transport in self._transports:
            if process == os.getpid():
                transport.close()
