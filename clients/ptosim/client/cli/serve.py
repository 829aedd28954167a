"""`ptosim serve`."""

import ssl
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from attrs import fields

from ptosim.client.cli.common import FILE
from ptosim.client.cli.process import importing
from ptosim.service.wire.limits import Limits

if TYPE_CHECKING:
    from ptosim.service.lab.access import Policy
    from ptosim.service.transport.settings import Settings

_Command = Callable[..., None]


def _option(name: str, **settings: Any) -> Callable[[_Command], _Command]:
    """A flag, and the PTOSIM_* variable of the same name."""
    flag, variable = f"--{name.replace('_', '-')}", f"PTOSIM_{name.upper()}"
    return click.option(flag, envvar=variable, show_envvar=True, show_default=True, **settings)


store_option = _option(
    "store",
    metavar="URL",
    help="sqlite:///PATH, postgresql://USER@HOST/DATABASE or memory. "
    "By default, ptosim/store.db in $XDG_STATE_HOME or ~/.local/state.",
)


def _limits(command: _Command) -> _Command:
    for limit in reversed(fields(Limits)):
        settings = {"type": click.IntRange(0, 1 << 62), "metavar": "N", "default": limit.default}
        command = _option(limit.name, help=limit.metadata["help"], **settings)(command)
    return command


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and int(port) < 1 << 16):
        raise ValueError(f"expected HOST:PORT, found {text!r}")
    return host.strip("[]") or "127.0.0.1", int(port)


@click.command("serve")
@_option("http", type=_address, metavar="HOST:PORT", default="127.0.0.1:8080", help="For REST.")
@_option("grpc", type=_address, metavar="HOST:PORT", default="127.0.0.1:50051", help="For gRPC.")
@_option(
    "grace_seconds",
    type=click.IntRange(1),
    metavar="N",
    default=30,
    help="How long calls in flight may take to finish after SIGTERM.",
)
@store_option
@_option(
    "workers", type=click.IntRange(1, 256), metavar="N", default=1, help="Processes that serve."
)
@_option("require_tokens", is_flag=True, help="Need a token even on loopback, as behind a proxy.")
@_option("open", is_flag=True, help="Let anyone who can reach the server use it without a token.")
@_option(
    "allow_host",
    multiple=True,
    metavar="NAME",
    help="Another name that Host may have where no token is needed. May be repeated.",
)
@_option("tls_cert", type=FILE, help="A PEM certificate chain, for both REST and gRPC.")
@_option("tls_key", type=FILE, help="Its PEM key, not encrypted.")
@_option(
    "log_level",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default="info",
    help="debug logs every call.",
)
@_limits
def command(**flags: Any) -> None:
    """Serve the simulator over REST and gRPC. Port 0 takes a free port."""
    with importing():
        from ptosim.service.transport import logs
        from ptosim.service.transport.server import serve
        from ptosim.service.transport.workers import supervise

    def ready(http: str, grpc: str) -> None:
        scheme = "https" if flags["tls_cert"] else "http"
        click.echo(f"ptosim is serving REST at {scheme}://{http} and gRPC at {grpc}")

    logs.configure(flags["log_level"])
    try:
        settings = _settings(flags)
        (serve if settings.workers == 1 else supervise)(settings, ready)
    except OSError as error:
        raise click.ClickException(str(error)) from None


def _settings(flags: dict[str, Any]) -> "Settings":
    from ptosim.service.store import MEMORY, default_url
    from ptosim.service.transport.settings import Settings

    store = flags["store"] or default_url()
    limits = Limits(**{limit.name: flags[limit.name] for limit in fields(Limits)})
    if store == MEMORY and flags["workers"] > 1:
        raise click.UsageError("workers cannot share --store memory; use SQLite or PostgreSQL")
    if sys.platform != "linux" and flags["workers"] > 1:
        raise click.UsageError("--workers needs Linux, which spreads a port's calls among them")
    return Settings(
        tls=_tls(flags["tls_cert"], flags["tls_key"]),
        policy=_policy(flags, store, limits),
        store=store,
        limits=limits,
        **{name: flags[name] for name in ("http", "grpc", "grace_seconds", "log_level", "workers")},
    )


def _tls(certificate: Path | None, key: Path | None) -> tuple[Path, Path] | None:
    if not (certificate and key):
        if certificate or key:
            raise click.UsageError("--tls-cert and --tls-key go together")
        return None
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        cause = f"--tls-cert and --tls-key are not a PEM certificate and its plain key: {error}"
        raise click.UsageError(cause) from None
    return certificate, key


def _policy(flags: dict[str, Any], store: str, limits: Limits) -> "Policy":
    from ptosim.service.lab.access import Policy, host_name, is_loopback
    from ptosim.service.store import MEMORY, open_database, tokens

    exposed = not all(is_loopback(flags[name][0]) for name in ("http", "grpc"))
    hosts = frozenset(map(host_name, flags["allow_host"]))
    if flags["open"] and flags["require_tokens"]:
        raise click.UsageError("--open and --require-tokens contradict each other")
    if flags["open"] or not (exposed or flags["require_tokens"]):
        return Policy(hosts=None if flags["open"] and not hosts else hosts)
    if store == MEMORY:
        raise click.UsageError(
            "--store memory has no tokens: use a durable store, or --open to serve without them"
        )
    if not flags["require_tokens"]:
        with closing(open_database(store, limits.store_timeout_seconds)) as database:
            if not tokens.listed(database):
                raise click.UsageError(
                    "listening beyond loopback needs tokens, and the store has none: run `ptosim "
                    "token create OWNER`, or give --require-tokens to start before that, or --open"
                )
    return Policy(require_tokens=True)
