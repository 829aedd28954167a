"""A service of the client's own, in this process."""

from ptosim.service.lab.method import Method, Reply, Request
from ptosim.service.lab.service import Service
from ptosim.service.wire.limits import Limits


class LocalTransport:
    def __init__(self) -> None:
        # A notebook may sit for hours, and its sessions end with it.
        self._service = Service(Limits(idle_seconds=0))

    def call(self, method: Method[Request, Reply], request: Request) -> Reply:
        return self._service.call(method, request)

    def close(self) -> None:
        pass
