"""A service of the client's own, in this process."""

import os

from attrs import evolve, fields_dict

from ptosim.service.lab.method import Method, Reply, Request
from ptosim.service.lab.service import Service
from ptosim.service.wire.limits import Limits


def local_limits(seconds: int | None = None) -> Limits:
    """For a command that runs programs here: roomier than a server's, and set as a server's are."""
    given = {"max_body_bytes": 1 << 30, "max_file_bytes": 1 << 30, "max_memory_bytes": 2 << 30}
    given["max_records"] = 16 << 20
    for name in fields_dict(Limits):
        if text := os.environ.get(variable := f"PTOSIM_{name.upper()}"):
            if not text.isdecimal():
                raise ValueError(f"{variable}: expected a whole number, found {text!r}")
            given[name] = int(text)
    if seconds:  # the run has a limit of its own
        given["max_dispatch_seconds"] = 0
    return Limits(**given)


class LocalTransport:
    def __init__(self, limits: Limits | None = None) -> None:
        # A notebook may sit for hours, and its sessions end with it.
        self._service = Service(evolve(limits or Limits(), idle_seconds=0))

    def call(self, method: Method[Request, Reply], request: Request) -> Reply:
        return self._service.call(method, request)

    def close(self) -> None:
        pass
