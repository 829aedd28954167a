"""Who is calling, and from where a browser may call."""

import ipaddress
import re

from attrs import frozen

from ptosim.service.store.sessions import LOCAL, Sessions
from ptosim.service.wire.errors import Reason, ServiceError

_HOST = re.compile(r"(?:\[(.*)\]|([^:]*))(?::[0-9]*)?")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def host_name(host: str) -> str:
    """Without its port, and in lower case."""
    match = _HOST.fullmatch(host := host.lower())
    return (match[1] or match[2] or "") if match else host


@frozen
class Policy:
    require_tokens: bool = False
    """Otherwise a call without a token acts as the owner `local`."""
    hosts: frozenset[str] | None = frozenset()
    """The names that Host may have besides loopback's; None for any."""

    def caller(self, sessions: Sessions, authorization: str | None) -> str:
        words = authorization.split() if authorization else None
        if not words or words[0].lower() != "bearer":
            if not self.require_tokens:
                return LOCAL
            cause = "this server needs a token, as `Authorization: Bearer TOKEN`"
        elif owner := sessions.owner_of(" ".join(words[1:])):
            return owner
        else:
            cause = "the token is unknown, or has been revoked"
        raise ServiceError(Reason.UNAUTHENTICATED, cause)

    def check_site(self, host: str, origin: str | None) -> None:
        """Where no token is needed, any web page could otherwise call through its visitor."""
        if self.require_tokens:
            return
        host, name = host.lower(), host_name(host)
        if not (self.hosts is None or name in self.hosts or is_loopback(name)):
            cause = f"{host!r:.80} is not this server's name; see --allow-host"
            raise ServiceError(Reason.PERMISSION_DENIED, cause, "Host")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            cause = f"pages from {origin!r:.80} may not call this server"
            raise ServiceError(Reason.PERMISSION_DENIED, cause, "Origin")
