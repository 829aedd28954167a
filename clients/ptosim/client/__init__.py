"""The Python client: one API in-process, over HTTP and over gRPC.

The names in `__all__` are the public, stable surface. Each is imported when it is first used, so
that `ptosim --help` does not wait for NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ptosim.engine.imports import defer, uncollected

if TYPE_CHECKING:
    from ptosim.client.client import Client, connect
    from ptosim.client.errors import RequestError
    from ptosim.client.program import Operand, Program, TileType
    from ptosim.client.results import ExecResult, Fault, FaultError, ProgramResult, Result, Tile
    from ptosim.client.session import Session

__all__ = [
    "Client",
    "ExecResult",
    "Fault",
    "FaultError",
    "Operand",
    "Program",
    "ProgramResult",
    "RequestError",
    "Result",
    "Session",
    "Tile",
    "TileType",
    "connect",
]

defer(__name__, "display", "junit")

_MODULES = "errors", "results", "program", "session", "client"


def __getattr__(name: str) -> object:
    for module in _MODULES if name in __all__ else ():
        with uncollected():
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
