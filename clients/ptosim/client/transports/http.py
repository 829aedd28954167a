"""REST, over a pool of kept-alive connections."""

import os
from collections.abc import Callable
from functools import partial
from http.client import BadStatusLine
from typing import Any
from urllib.parse import quote, unquote, urlencode

import urllib3
from pydantic import ValidationError
from pydantic_core import to_json

from ptosim.client.errors import RequestError, unavailable
from ptosim.client.transports import Endpoint
from ptosim.schema.common import Data, Error
from ptosim.service.lab.method import Method, Reply, Request

_CONNECT_SECONDS = 10
_NOT_HTTP = "it does not speak HTTP/1; for a gRPC port, write grpc://"


class HttpTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._url, self._headers = endpoint.url.rstrip("/"), endpoint.headers
        self._pool = _manager(endpoint.proxy())(
            maxsize=16,
            retries=False,  # which also keeps the token from following a redirect
            timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=endpoint.timeout),
            ca_certs=endpoint.ca_file and os.fspath(endpoint.ca_file),
        )

    def call(self, method: Method[Request, Reply], request: Request) -> Reply:
        target, body = _encode(method, request)
        kind = "application/octet-stream" if method.body == "data" else "application/json"
        headers = self._headers | {"content-type": kind} if method.body else self._headers
        try:
            response = self._pool.request(method.verb, self._url + target, body, headers=headers)
        except urllib3.exceptions.HTTPError as error:
            garbled = any(type(each) is BadStatusLine for each in error.args)
            cause = _NOT_HTTP if garbled else error.__cause__ or error
            raise unavailable(self._url, cause) from error
        try:
            if response.status != 200:
                raise RequestError(Error.model_validate_json(response.data, extra="ignore"))
            if method.reply is Data:
                return method.reply.model_validate({"data": response.data})
            # A newer server may say more than this client knows.
            return method.reply.model_validate_json(response.data, extra="ignore")
        except ValidationError:
            cause = f"HTTP {response.status} {response.reason}, which is not a reply of ptosim's"
            raise unavailable(self._url, cause) from None

    def close(self) -> None:
        self._pool.clear()


def _manager(proxy: str | None) -> Callable[..., urllib3.PoolManager]:
    if not proxy:
        return urllib3.PoolManager
    login = urllib3.util.parse_url(proxy).auth
    headers = urllib3.make_headers(proxy_basic_auth=login and unquote(login))
    return partial(urllib3.ProxyManager, proxy, proxy_headers=headers)


def _encode(method: Method[Request, Any], request: Request) -> tuple[str, bytes | None]:
    """The path with its query, and the body."""
    body: bytes | None = None
    raw = {"data"} if method.body == "data" else None
    fields = request.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude=raw)
    path = method.path.format_map({k: quote(str(fields.pop(k)), "") for k in method.path_fields})
    if raw:
        body = vars(request)["data"]
    elif method.body == "*":
        body, fields = to_json(fields), {}
    elif method.body:
        body = to_json(fields.pop(method.body))
    query = {name: _in_query(value) for name, value in fields.items() if value != []}
    return f"{path}?{urlencode(query)}" if query else path, body


def _in_query(value: object) -> object:
    if isinstance(value, list):
        return ",".join(value)
    return str(value).lower() if isinstance(value, bool) else value
