"""The REST front end. Each route is a bare ASGI endpoint, so a request is validated only once."""

import re
from asyncio import CancelledError
from codecs import BOM_UTF8
from functools import cache, lru_cache, partial
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qsl

from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from ptosim.engine.errors import LimitExceeded
from ptosim.schema.common import Data
from ptosim.schema.fields import Model
from ptosim.service import inspector
from ptosim.service.lab import metrics
from ptosim.service.lab.flight import SMALL_MESSAGE_BYTES, Parcel
from ptosim.service.lab.method import Method
from ptosim.service.lab.scheduler import Scheduler, shutting_down
from ptosim.service.lab.upkeep import Upkeep
from ptosim.service.methods import METHODS
from ptosim.service.transport.openapi import openapi
from ptosim.service.wire.census import admit_json
from ptosim.service.wire.errors import Reason, ServiceError, refusal
from ptosim.service.wire.limits import Limits

_JSON_OBJECT = re.compile(rb"(\xef\xbb\xbf)?\s*({|\Z)")
"""curl labels a file and JSON alike, so the body itself has to say which it is."""

_Headers = dict[bytes, bytes]


class Rest:
    """The ASGI application. FastAPI's layers would add half to a small call, so it gets only the
    requests that are no method's."""

    def __init__(self, scheduler: Scheduler, upkeep: Upkeep) -> None:
        self._check_site = lru_cache(maxsize=64)(scheduler.policy.check_site)
        self._endpoints: dict[str, list[_Endpoint]] = {}
        for method in METHODS:
            self._endpoints.setdefault(method.verb, []).append(_Endpoint(scheduler, method))
        self._endpoints["HEAD"] = self._endpoints["GET"]
        self.pages = FastAPIOffline(
            redoc_url=None,
            title="ptosim",
            redirect_slashes=False,
            telemetry={"tracing": False, "metrics": False, "logs": False},
            exception_handlers={404: self._no_route, 405: self._no_route},
            swagger_ui_parameters={"validatorUrl": None},  # it would be fetched from the internet
        )
        self.pages.openapi = cache(partial(openapi, version("ptosim")))  # type: ignore[method-assign]
        self.pages.router.routes[:0] = [
            Route("/healthz", _healthz),
            Route("/readyz", partial(_readyz, upkeep)),
            Route("/metrics", _metrics),
            *inspector.routes(),
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, path = dict(scope["headers"]), scope["path"]
        try:
            self._check_site(_text(headers, b"host") or "", _text(headers, b"origin"))
        except ServiceError as refused:
            return await _refusal(refused)(scope, receive, send)
        for endpoint in self._endpoints.get(scope["method"], ()):
            if match := endpoint.path.fullmatch(path):
                scope["path_params"] = match.groupdict()
                return await endpoint.answer(scope, headers, receive, send)
        return await self.pages(scope, receive, send)

    async def _no_route(self, request: Request, _: HTTPException) -> Response:
        path = request.scope["path"]
        cause = f"no route for {request.method} {path}"
        verbs = {
            verb
            for verb, endpoints in self._endpoints.items()
            if any(each.path.fullmatch(path) for each in endpoints)
        }
        for route in self.pages.routes:
            if isinstance(route, Route) and route.path_regex.match(path):
                verbs.update(route.methods or ())
        if not verbs:
            return _refusal(ServiceError(Reason.ROUTE_NOT_FOUND, cause))
        allowed = ", ".join(sorted(verbs))
        refused = ServiceError(Reason.METHOD_NOT_ALLOWED, f"{cause}; that path takes {allowed}")
        return _refusal(refused, {"allow": allowed})


class _Endpoint:
    def __init__(self, scheduler: Scheduler, method: Method[Any, Any]) -> None:
        self._scheduler, self._method, self._limits = scheduler, method, scheduler.service.limits
        self.path = re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/:]+)", method.path))
        """A field stops at a colon, which begins a verb."""
        raw = method.reply is Data
        self._render = _raw if raw else _json
        self._media_type = b"application/octet-stream" if raw else b"application/json"

    async def answer(self, scope: Scope, given: _Headers, receive: Receive, send: Send) -> None:
        scheduler, method = self._scheduler, self._method
        try:
            # Before the body, so that no stranger can have one held in RAM.
            caller = await scheduler.identify(method.name, _text(given, b"authorization"))
        except (ServiceError, CancelledError) as error:
            return await _refuse(send, error)
        with scheduler.parcel(caller) as parcel:
            try:
                body = await self._body(given, receive, parcel) if method.body else b""
                if body is None:
                    return None
                request_id = _text(given, b"idempotency-key")
                read = partial(_fields, self._limits, method, scope, body, request_id)
                address = partial(scope["path_params"].get, "session_id")
                reply = await scheduler.run(method, parcel, address, read, self._render)
            except (ServiceError, CancelledError) as error:
                return await _refuse(send, error)
            return await _respond(send, 200, self._media_type, reply)

    async def _body(self, given: _Headers, receive: Receive, parcel: Parcel) -> bytes | None:
        """None if the client hung up. One that is too long is refused as soon as that is known."""
        limit, chunks, size = self._limits.max_body_bytes, [], 0
        declared = int(given.get(b"content-length", 0))
        while size <= limit and declared <= limit:
            event = await receive()
            if event["type"] == "http.disconnect":
                return None
            chunks.append(chunk := event["body"])
            size += len(chunk)
            parcel.add(len(chunk))
            if size <= limit and not event["more_body"]:
                if size < declared:
                    cause = f"Content-Length is {declared}, but {size} bytes came"
                    raise ServiceError(Reason.INVALID_ARGUMENT, cause, "body")
                return b"".join(chunks)
        raise refusal(LimitExceeded("max_body_bytes", limit))


async def _respond(send: Send, status: int, media_type: bytes, body: bytes) -> None:
    headers = [
        (b"content-type", media_type),
        (b"content-length", b"%d" % len(body)),
        (b"x-content-type-options", b"nosniff"),
    ]
    if status == 401:
        headers.append((b"www-authenticate", b"Bearer"))
    counted = len(body) > SMALL_MESSAGE_BYTES
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": counted})
    if counted:
        await send({"type": "http.response.body"})  # which waits for a caller who is slow to read


async def _refuse(send: Send, error: ServiceError | CancelledError) -> None:
    """Uvicorn cancels a call that outlasts the grace, and would answer it with a 500."""
    refused = error if isinstance(error, ServiceError) else shutting_down()
    await _respond(send, refused.reason.http_status, b"application/json", _json(refused.error))


def _fields(
    limits: Limits, method: Method[Any, Any], scope: Scope, body: bytes, request_id: str | None
) -> dict[str, Any]:
    """A request's fields, from its body, its path, its query string and Idempotency-Key."""
    fields: dict[str, Any] = {}
    if method.body == "data":
        fields = {"data": body}
    elif method.file and not _JSON_OBJECT.match(body):
        fields = {method.file: body}
    elif method.body:
        admit_json(limits, body)
        fields = _object(body) if method.body == "*" else {method.body: _object(body)}
    given = scope["path_params"].items()
    if query := scope["query_string"]:
        given = [*given, *parse_qsl(query.decode(errors="replace"), keep_blank_values=True)]
    if request_id and method.changes:
        given = [*given, ("request_id", request_id)]
    for name, value in given:
        if name in fields:
            raise ServiceError(Reason.INVALID_ARGUMENT, "it is given twice", name)
        fields[name] = value
    return fields


def _text(headers: _Headers, name: bytes) -> str | None:
    return headers[name].decode("latin-1") if name in headers else None


def _object(body: bytes) -> dict[str, Any]:
    try:
        value = from_json(body.removeprefix(BOM_UTF8) or b"{}")
    except ValueError as error:
        raise ServiceError(Reason.INVALID_ARGUMENT, f"invalid JSON: {error}", "body") from None
    if not isinstance(value, dict):
        raise ServiceError(Reason.INVALID_ARGUMENT, "expected a JSON object", "body")
    return value


def _json(reply: Model) -> bytes:
    return reply.__pydantic_serializer__.to_json(reply)


def _raw(reply: Any) -> bytes:
    data: bytes = reply.data
    return data


async def _healthz(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


async def _readyz(upkeep: Upkeep, request: Request) -> Response:
    if await upkeep.trouble() is None:
        return JSONResponse({"status": "ok"})
    return _refusal(ServiceError(Reason.UNAVAILABLE, "the store is unavailable"))


async def _metrics(request: Request) -> Response:
    return Response(metrics.exposition(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _refusal(refused: ServiceError, headers: dict[str, str] | None = None) -> Response:
    return Response(_json(refused.error), refused.reason.http_status, headers, "application/json")
