"""A trace for a command, here or from a server."""

from collections.abc import Iterator, Mapping
from typing import Any

from attrs import evolve

from ptosim.client.client import Client
from ptosim.client.contexts import local_call
from ptosim.client.diagnosis import Subject, trace_fields
from ptosim.client.errors import RequestError
from ptosim.client.transports.local import local_limits
from ptosim.engine.pace import Pacing
from ptosim.schema.diagnosis import TracePage
from ptosim.service import methods
from ptosim.service.diagnosis import trace
from ptosim.service.wire.errors import REFUSALS, ServiceError, refusal


def pages(
    server: Client | None, subject: Subject, options: Mapping[str, Any]
) -> Iterator[TracePage]:
    """Here one run gives every page, and takes as long as it likes unless `max_seconds` is set."""
    if server:
        yield from server.trace_pages(subject, **options)
        return
    limits = evolve(local_limits(), max_dispatch_seconds=options.get("max_seconds") or 0)
    call = local_call(limits)
    try:
        request = methods.TRACE_RUN.parse(trace_fields(subject, options) | {"page_size": 1})
        with Pacing(call):
            yield from trace.pages(call, request)
    except (*REFUSALS, ServiceError) as error:
        raise RequestError(refusal(error).error) from None
