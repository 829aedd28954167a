"""`ptosim explain`."""

import textwrap
from pathlib import Path

import click

from ptosim.client.cli.common import Unusable, isa_option, server_options


@click.command("explain")
@click.argument("rule", required=False)
@isa_option
@server_options
def command(rule: str | None, isa: str | None, server: str | None, ca_file: Path | None) -> None:
    """Explain RULE, with a scenario that breaks it. With no RULE, list them all."""
    from ptosim.client import RequestError, connect

    try:
        with connect(server, ca_file=ca_file) as client:
            if rule is None:
                rules = client.rules(isa=isa)
                click.echo("\n".join(f"{each.id}: {each.sentence}" for each in rules))
                return
            found = client.rule(rule, isa=isa)
    except (RequestError, ValueError) as error:
        raise Unusable(str(error).removeprefix("id: ")) from None
    click.echo(f"{found.code}[{found.id}]\n\n{textwrap.fill(found.sentence, 100)}\n")
    click.echo(f"In the specification: {found.specification}")
    if found.example:
        example = textwrap.indent(found.example.rstrip(), "    ")
        click.echo(f"\nThis scenario breaks it:\n\n{example}")
