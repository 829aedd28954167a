"""`ptosim asm`."""

import sys
from typing import BinaryIO

import click

from ptosim.client.cli.common import isa_option, revision_of
from ptosim.client.cli.process import importing


@click.command("asm")
@click.argument("file", type=click.File("rb"), default="-")
@click.option(
    "--output",
    "-o",
    type=click.File("wb", lazy=True),
    help="Write little-endian machine code here, in place of printing words.",
)
@isa_option
def command(file: BinaryIO, output: BinaryIO | None, isa: str | None) -> None:
    """Print the words of a text's code, one to a line. FILE defaults to standard input."""
    with importing():
        from ptosim.client.scenarios.files import assembly_text
        from ptosim.engine import asm
        from ptosim.engine.errors import LimitExceeded

    try:
        words = asm.assemble(
            assembly_text(file.read()), revision_of(isa), getattr(file, "name", "<stdin>")
        )
    except (asm.AssemblyError, LimitExceeded) as error:
        click.echo(error, err=True)
        sys.exit(2)
    if output:
        output.write(b"".join(map(bytes, words)))
    else:
        click.echo("".join(f"{word}\n" for word in words), nl=False)
