"""`ptosim trace`."""

import sys
from pathlib import Path
from typing import Any

import click

from ptosim.client.cli.common import FILE
from ptosim.client.cli.subjects import Subjects, reporting, subject_options
from ptosim.service.wire.reports import printable


@click.command("trace")
@click.argument("file", type=FILE)
@click.option("--pe", "only", type=click.IntRange(0, 3), multiple=True, help="Only this PE.")
@click.option(
    "--symbol",
    "symbols",
    multiple=True,
    metavar="NAME",
    help="Only this function's or label's code, or the loads and stores of this array.",
)
@click.option("--line", "lines", multiple=True, metavar="N", help="Only this line, or FIRST-LAST.")
@click.option(
    "--commits", is_flag=True, help="List every instruction, as QEMU's commit trace does."
)
@subject_options
def command(
    file: Path,
    only: tuple[int, ...],
    symbols: tuple[str, ...],
    lines: tuple[str, ...],
    commits: bool,
    **flags: Any,
) -> None:
    """List what a scenario or a program does, in a line for each tile bundle.

    The exit status is 0 if the run ends well, 1 if it does not, and 2 if any input cannot be used.
    """
    filters = {
        "only_pes": only,
        "symbols": symbols,
        "lines": ",".join(lines) or (),
        "commits": commits,
    }
    with reporting():
        for page in Subjects(**flags).trace(file, **filters):
            click.echo("".join(f"{line}\n" for line in page.lines), nl=False)
            if page.ending:
                click.echo(printable(page.ending), err=True)
                sys.exit(1)
