"""`ptosim explain`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ptosim.client.cli.common import Unusable, isa_option, server_options
from ptosim.client.cli.process import importing

if TYPE_CHECKING:
    from ptosim.client import Client


@click.command("explain")
@click.argument("rule", required=False)
@click.option("--warnings", is_flag=True, help="With no RULE, list the warnings.")
@isa_option
@server_options
def command(
    rule: str | None, warnings: bool, isa: str | None, server: str | None, ca_file: Path | None
) -> None:
    """Explain RULE, or a warning, with a scenario that shows it. With no RULE, list the rules."""
    with importing():
        from ptosim.client import RequestError, connect
        from ptosim.engine.diagnose.catalog import WARNINGS

    try:
        with connect(server, ca_file=ca_file) as client:
            if rule is None:
                listed = client.warnings() if warnings else client.rules(isa=isa)
                click.echo("\n".join(f"{each.id}: {each.sentence}" for each in listed))
            elif warnings or rule.lower() in WARNINGS:
                click.echo("\n\n".join(_warning(client, rule)))
            else:
                click.echo("\n\n".join(_rule(client, rule, isa)))
    except (RequestError, ValueError) as error:
        raise Unusable(str(error).removeprefix("id: ")) from None


def _rule(client: "Client", name: str, isa: str | None) -> Iterator[str]:
    found = client.rule(name, isa=isa)
    yield f"{found.code}[{found.id}]"
    yield textwrap.fill(found.sentence, 100)
    yield f"In the specification: {found.specification}"
    yield from _example("This scenario breaks it:", found.example)


def _warning(client: "Client", name: str) -> Iterator[str]:
    found = client.warning(name)
    yield f"warning[{found.id}]"
    yield from (textwrap.fill(each, 100) for each in (found.sentence, found.details) if each)
    yield from _example("This scenario gives it:", found.example)


def _example(heading: str, scenario: str | None) -> list[str]:
    return [heading, textwrap.indent(scenario.rstrip(), "    ")] if scenario else []
