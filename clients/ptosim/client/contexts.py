"""Calling a handler without a service or a transport."""

import math
from time import perf_counter

from ptosim.service.lab.context import Context
from ptosim.service.store.memory import MemorySessions
from ptosim.service.store.sessions import LOCAL
from ptosim.service.wire.limits import Limits


def local_call(limits: Limits) -> Context:
    """For a handler that is called here and now, with no service around it."""
    return Context(limits, MemorySessions(limits), math.inf, perf_counter(), LOCAL)
