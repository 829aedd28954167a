"""Everything that `ptosim serve` is told."""

from pathlib import Path

from attrs import frozen

from ptosim.service.lab.access import Policy
from ptosim.service.wire.limits import Limits

Address = tuple[str, int]


@frozen(kw_only=True)
class Settings:
    http: Address
    grpc: Address
    store: str
    policy: Policy
    limits: Limits
    tls: tuple[Path, Path] | None
    """The certificate chain and its key."""
    grace_seconds: int
    log_level: str
    workers: int


def joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
