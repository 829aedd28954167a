"""`ptosim inline`."""

from pathlib import Path
from typing import BinaryIO

import click

from ptosim.client.cli.common import FILE, Unusable
from ptosim.client.cli.process import importing


@click.command("inline")
@click.argument("file", type=FILE)
@click.option("--output", "-o", type=click.File("wb", lazy=True), default="-", help="Write here.")
def command(file: Path, output: BinaryIO) -> None:
    """Print FILE's scenarios as JSON, with the contents of each file that they name.

    The result needs no other file, so curl can post it to /v1/runs.
    """
    with importing():
        from ptosim.client.scenarios.files import self_contained
        from ptosim.service.wire.reports import one_line

    try:
        text = self_contained(file)
        output.writelines([text, b"\n"])
    except (ValueError, OSError, click.FileError) as error:
        raise Unusable(one_line(str(error))) from None
