"""Where a scenario runs. It is plain data, with the contents of its files as bytes."""

import base64
import io
import json
import math
import secrets
from time import perf_counter
from typing import Protocol

from ptosim.client.client import Client
from ptosim.client.errors import RequestError
from ptosim.schema.runs import ScenarioResult
from ptosim.service.lab.context import Context
from ptosim.service.scenarios.runs import run_one
from ptosim.service.store.memory import MemorySessions
from ptosim.service.store.sessions import LOCAL
from ptosim.service.wire.errors import ServiceError
from ptosim.service.wire.limits import Limits

_PIECE = 3 << 20


class Runner(Protocol):
    def __call__(self, scenario: object, trace: bool, record: bool) -> ScenarioResult:
        """Raises RequestError."""


def here(scenario: object, trace: bool, record: bool) -> ScenarioResult:
    """Its files never become text, which would take many times their size."""
    limits = Limits()
    call = Context(limits, MemorySessions(limits), math.inf, perf_counter(), LOCAL)
    try:
        return run_one(call, scenario, trace, record)
    except ServiceError as refused:
        raise RequestError(refused.error) from None


def on_server(client: Client, scenario: object, trace: bool, record: bool) -> ScenarioResult:
    return client.run_scenarios(_as_json([scenario]), trace=trace, record=record).scenarios[0]


def _as_json(value: object) -> bytes:
    """With bytes in base64, written in pieces so that there is only ever one copy of it."""
    files, mark, text = list[bytes](), secrets.token_hex(16), io.BytesIO()

    def set_aside(data: bytes) -> str:
        files.append(data)
        return mark

    around = json.dumps(value, default=set_aside).split(mark)
    for before, data in zip(around, [*files, b""], strict=True):
        text.write(before.encode())
        for start in range(0, len(data), _PIECE):
            text.write(base64.b64encode(data[start : start + _PIECE]))
    return text.getvalue()
