"""The REST front end. Each route is a bare ASGI endpoint, so a request is validated only once."""

import re
from asyncio import CancelledError
from codecs import BOM_UTF8
from contextlib import ExitStack
from functools import cache, lru_cache, partial
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qsl

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from pydantic_core import from_json
from starlette.convertors import StringConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from ptosim.engine.errors import LimitExceeded
from ptosim.schema.common import Data
from ptosim.schema.fields import Model
from ptosim.service import inspector
from ptosim.service.lab import metrics
from ptosim.service.lab.access import Policy
from ptosim.service.lab.flight import Parcel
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


class _Name(StringConvertor):
    regex = "[^/:]+"  # a colon begins a verb


register_url_convertor("name", _Name())


def create_app(scheduler: Scheduler, upkeep: Upkeep) -> FastAPI:
    app = FastAPIOffline(
        redoc_url=None,
        title="ptosim",
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
        exception_handlers={404: _no_route, 405: _no_route},
        swagger_ui_parameters={"validatorUrl": None},  # it would be fetched from the internet
    )
    app.openapi = cache(partial(openapi, version("ptosim")))  # type: ignore[method-assign]
    routes = [
        Route(each.path.replace("}", ":name}"), _Endpoint(scheduler, each), methods=[each.verb])
        for each in METHODS
    ]
    app.router.routes[:0] = [
        *routes,
        Route("/healthz", _healthz),
        Route("/readyz", partial(_readyz, upkeep)),
        Route("/metrics", _metrics),
        *inspector.routes(),
    ]
    app.add_middleware(_SameSite, scheduler.policy)
    return app


class _SameSite:
    def __init__(self, app: ASGIApp, policy: Policy) -> None:
        self._app, self._check = app, lru_cache(maxsize=64)(policy.check_site)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        try:
            self._check(_text(headers, b"host") or "", _text(headers, b"origin"))
        except ServiceError as refused:
            await _refusal(refused)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


class _Endpoint:
    def __init__(self, scheduler: Scheduler, method: Method[Any, Any]) -> None:
        self._scheduler, self._method = scheduler, method
        raw = method.reply is Data
        self._render = _raw if raw else _json
        self._media_type = b"application/octet-stream" if raw else b"application/json"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with ExitStack() as held:
            await self._answer(scope, receive, send, held)

    async def _answer(self, scope: Scope, receive: Receive, send: Send, held: ExitStack) -> None:
        method, status, media_type = self._method, 200, self._media_type
        given = dict(scope["headers"])
        try:
            # Before the body, so that no stranger can have one held in RAM.
            caller = await self._scheduler.identify(method.name, _text(given, b"authorization"))
            parcel = held.enter_context(self._scheduler.parcel(caller))
            body = await self._body(scope, receive, parcel) if method.body else b""
            if body is None:
                return
            session_id = scope["path_params"].get("session_id")
            limits, request_id = self._scheduler.service.limits, _text(given, b"idempotency-key")
            read = partial(_fields, limits, method, scope, body, request_id)
            reply = await self._scheduler.run(method, parcel, session_id, read, self._render)
        except (ServiceError, CancelledError) as error:
            # Uvicorn cancels a call that outlasts the grace, and would answer it with a 500.
            refused = error if isinstance(error, ServiceError) else shutting_down()
            status, media_type = refused.reason.http_status, b"application/json"
            reply = _json(refused.error)
        headers = [
            (b"content-type", media_type),
            (b"content-length", b"%d" % len(reply)),
            (b"x-content-type-options", b"nosniff"),
        ]
        if status == 401:
            headers.append((b"www-authenticate", b"Bearer"))
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": reply, "more_body": True})
        await send({"type": "http.response.body"})  # which waits for a caller who is slow to read

    async def _body(self, scope: Scope, receive: Receive, parcel: Parcel) -> bytes | None:
        """None if the client hung up. One that is too long is refused as soon as that is known."""
        limit, chunks, size = self._scheduler.service.limits.max_body_bytes, [], 0
        declared = int(dict(scope["headers"]).get(b"content-length", 0))
        while max(size, declared) <= limit:
            event = await receive()
            if event["type"] == "http.disconnect":
                return None
            chunks.append(event["body"])
            size += len(event["body"])
            parcel.add(len(event["body"]))
            if size <= limit and not event["more_body"]:
                if size < declared:
                    cause = f"Content-Length is {declared}, but {size} bytes came"
                    raise ServiceError(Reason.INVALID_ARGUMENT, cause, "body")
                return b"".join(chunks)
        raise refusal(LimitExceeded("max_body_bytes", limit))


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
    if request_id and "request_id" in method.request.model_fields:
        given = [*given, ("request_id", request_id)]
    for name, value in given:
        if name in fields:
            raise ServiceError(Reason.INVALID_ARGUMENT, "it is given twice", name)
        fields[name] = value
    return fields


def _text(headers: dict[bytes, bytes], name: bytes) -> str | None:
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


async def _no_route(request: Request, error: HTTPException) -> Response:
    cause = f"no route for {request.method} {request.scope['path']}"
    # The router's own Allow header knows only the first route on this path.
    routes = [route for route in request.app.routes if isinstance(route, Route)]
    matching = [route for route in routes if route.path_regex.match(request.scope["path"])]
    verbs = ", ".join(sorted({verb for route in matching for verb in route.methods or ()}))
    if error.status_code == 404:
        return _refusal(ServiceError(Reason.ROUTE_NOT_FOUND, cause))
    refused = ServiceError(Reason.METHOD_NOT_ALLOWED, f"{cause}; that path takes {verbs}")
    return _refusal(refused, {"allow": verbs})
