"""Repeats a call that met no server or no store. Its `request_id` makes that safe."""

import math
import random
import secrets
import time

from ptosim.client.errors import NoAnswer, RequestError
from ptosim.client.transports import Transport
from ptosim.service.lab.method import Method, Reply, Request

_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 1.0
_FIRST_CONTACT_SECONDS = 0.5
"""Until a server has answered once, the URL is more likely wrong than the server restarting."""
_REMEMBERED_SECONDS = 600
"""Within the time for which a server, by default, remembers a `request_id`."""


class Retrying:
    def __init__(self, transport: Transport, seconds: float, timeout: float | None) -> None:
        self._transport, self._seconds, self._timeout = transport, seconds, timeout or math.inf
        self._answered = False

    def call(self, method: Method[Request, Reply], request: Request) -> Reply:
        if self._seconds and "request_id" in request.__dict__:
            request = request.model_copy(update={"request_id": secrets.token_hex(16)})
        first_sent, first_failed, pause = time.monotonic(), math.inf, _FIRST_PAUSE
        while True:
            sent = time.monotonic()
            try:
                reply = self._transport.call(method, request)
            except RequestError as error:
                self._answered |= not isinstance(error, NoAnswer)
                first_failed = min(first_failed, now := time.monotonic())
                allowed = min(self._seconds, math.inf if self._answered else _FIRST_CONTACT_SECONDS)
                until = min(first_failed + allowed, first_sent + _REMEMBERED_SECONDS)
                if error.reason != "UNAVAILABLE" or now >= until or now - sent >= self._timeout:
                    raise
                time.sleep(min(random.uniform(pause / 2, pause), until - now))
                pause = min(2 * pause, _LONGEST_PAUSE)
            else:
                self._answered = True
                return reply

    def close(self) -> None:
        self._transport.close()
