"""`ptosim disasm`."""

import re
from typing import BinaryIO

import click

from ptosim.client.cli.common import Unusable, isa_option, revision_of
from ptosim.client.cli.process import importing


@click.command("disasm")
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--binary", "-b", is_flag=True, help="FILE is little-endian machine code.")
@click.option(
    "--dialect",
    type=click.Choice(["linx64v5", "v5", "linx64"], case_sensitive=False),
    default="linx64v5",
    show_default=True,
)
@isa_option
def command(file: BinaryIO, binary: bool, dialect: str, isa: str | None) -> None:
    """Print an ELF file's code, or hex words as `ptosim asm` gives them, as assembly.

    FILE defaults to standard input.
    """
    with importing():
        from ptosim.client.scenarios.files import assembly_text
        from ptosim.engine import asm, loader
        from ptosim.engine.errors import InvalidInput, LimitExceeded, Unimplemented
        from ptosim.engine.isa.words import Word, split

    data, name, words = file.read(), getattr(file, "name", "<stdin>"), []
    if loader.is_elf(data) and not binary:
        try:
            revision = revision_of(isa, data)
            click.echo(loader.listing(data, name, revision, asm.Dialect[dialect]), nl=False)
        except InvalidInput as error:
            raise Unusable(f"{name}: {error.cause}") from None
        except (LimitExceeded, Unimplemented) as error:
            raise Unusable(f"{name}: {error}") from None
        return
    if binary:
        try:
            words = split(data)
        except ValueError as error:
            raise Unusable(f"{name}: {error}") from None
    else:
        for number, line in enumerate(assembly_text(data).splitlines(), 1):
            try:
                words += map(Word.parse, re.split("#|//", line)[0].replace(",", " ").split())
            except ValueError as error:
                raise Unusable(f"{name}:{number}: {error}; machine code needs --binary") from None
    click.echo(asm.disassemble(words, revision_of(isa), asm.Dialect[dialect]), nl=False)
