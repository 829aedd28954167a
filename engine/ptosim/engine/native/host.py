"""The host's floating-point modes, which any library in the process may have changed."""

import ctypes
import struct
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np

_P = ParamSpec("_P")
_Result = TypeVar("_Result")

_PROBES = [*struct.unpack("d", struct.pack("q", 1)), 1.0, 2.0**-60]
"""Not literals, so that the sums below are worked out each time."""


def _is_ieee() -> bool:
    tiny, one, sliver = _PROBES
    return tiny + tiny > 0 and one + sliver == one - sliver


def exact() -> AbstractContextManager[None]:
    """Keep subnormals, round to nearest and warn of nothing, in this thread and for this while.

    To load a library that was built with -ffast-math is enough to lose the first.
    """
    return np.errstate(all="ignore") if _is_ieee() else _reset()


def exactly(function: Callable[_P, _Result]) -> Callable[_P, _Result]:
    """The same function, inside `exact()`."""

    @wraps(function)
    def inside(*arguments: _P.args, **keywords: _P.kwargs) -> _Result:
        with exact():
            return function(*arguments, **keywords)

    return inside


@contextmanager
def _reset() -> Iterator[None]:
    libc, theirs = ctypes.CDLL(None), ctypes.create_string_buffer(512)
    libc.fegetenv(theirs)
    try:
        libc.fesetenv(getattr(libc, "_FE_DFL_ENV", ctypes.c_void_p(-1)))
        if not _is_ieee():
            raise FloatingPointError("the host's floating-point modes cannot be reset")
        with np.errstate(all="ignore"):
            yield
    finally:
        libc.fesetenv(theirs)
