"""`ptosim token`, which works on the store itself and so needs no token."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click

from ptosim.client.cli.serve import store_option
from ptosim.schema.sessions import to_owner
from ptosim.service.store import MEMORY, default_url, open_database, tokens
from ptosim.service.store.database import Database, Unavailable
from ptosim.service.wire.limits import Limits


@contextmanager
def _opened(store: str | None) -> Iterator[Database]:
    if store == MEMORY:
        raise click.UsageError("tokens need a durable --store, not memory")
    try:
        timeout = Limits().store_timeout_seconds
        with closing(open_database(store or default_url(), timeout)) as database:
            yield database
    except OSError as error:
        raise click.ClickException(str(error)) from None
    except Unavailable as error:
        raise click.ClickException(f"the store is unavailable: {error.cause}") from None


@click.group("token")
def command() -> None:
    """Make, list and revoke the tokens of a store. Running servers see each change at once."""


@command.command()
@click.argument("owner", type=to_owner)
@store_option
def create(owner: str, store: str | None) -> None:
    """Print a new token for OWNER. Only its hash is kept, so it cannot be shown again."""
    with _opened(store) as database:
        click.echo(tokens.create(database, owner))


@command.command("list")
@store_option
def list_tokens(store: str | None) -> None:
    """Print each token's id, its owner and when it was made."""
    with _opened(store) as database:
        for each in tokens.listed(database):
            made = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(each.made))
            click.echo(f"{each.id}\t{each.owner}\t{made}")


@command.command()
@click.argument("token_id", metavar="ID")
@store_option
def revoke(token_id: str, store: str | None) -> None:
    """Revoke a token, given by its ID or in full. Its owner's sessions stay."""
    with _opened(store) as database:
        if not tokens.revoke(database, token_id.strip()):
            raise click.ClickException("there is no such token; see `ptosim token list`")
