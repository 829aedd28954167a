"""Ways to carry a call. Each reads the table of methods, so a new method needs no change here."""

import os
from contextlib import suppress
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

from ptosim.service.lab.access import is_loopback
from ptosim.service.lab.method import Method, Reply, Request


class Transport(Protocol):
    def call(self, method: Method[Request, Reply], request: Request) -> Reply:
        """Make one attempt. Raises RequestError, or the service's own error in-process."""

    def close(self) -> None: ...


class Endpoint(NamedTuple):
    url: str
    token: str | None
    ca_file: str | os.PathLike[str] | None
    timeout: float | None

    @property
    def headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self.token}"} if self.token else {}

    def proxy(self) -> str | None:
        """The one that the environment names, by the same rule for REST and gRPC."""
        url = urlsplit(self.url)
        if is_loopback(url.hostname or ""):
            return None
        from urllib import request  # slow to import

        proxies = request.getproxies_environment()
        name = "https" if url.scheme in ("https", "grpcs") else "http"
        name = "grpc" if url.scheme.startswith("grpc") and "grpc" in proxies else name
        if name not in proxies or request.proxy_bypass_environment(url.netloc, proxies):  # type: ignore[attr-defined]
            return None
        proxy = proxies[name] if "://" in proxies[name] else f"http://{proxies[name]}"
        if not proxy.startswith("http://"):
            raise ValueError(f"{name}_proxy must be an http:// URL; or list the server in no_proxy")
        return proxy


def remote(endpoint: Endpoint) -> Transport:
    """Each library is imported only for its own scheme, since each is slow to import."""
    if endpoint.token and not (endpoint.token.isascii() and endpoint.token.isprintable()):
        raise ValueError("a token is one line of printable ASCII")
    scheme = None
    with suppress(ValueError):
        parts = urlsplit(endpoint.url)
        scheme = parts.scheme if parts.hostname and parts.port != 0 else None
    if scheme in ("http", "https"):
        from ptosim.client.transports.http import HttpTransport

        return HttpTransport(endpoint)
    if scheme in ("grpc", "grpcs"):
        from ptosim.client.transports.grpc import GrpcTransport

        return GrpcTransport(endpoint)
    expected = "http://, https://, grpc:// or grpcs://, then HOST:PORT"
    raise ValueError(f"a server's URL is {expected}; found {endpoint.url!r}")
