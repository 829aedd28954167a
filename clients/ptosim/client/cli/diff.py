"""`ptosim diff`."""

import sys
from pathlib import Path
from typing import Any

import click

from ptosim.client import diagnosis
from ptosim.client.cli.common import FILE
from ptosim.client.cli.subjects import Subjects, json_option, reporting, show, subject_options


@click.command("diff")
@click.argument("a", type=FILE)
@click.argument("b", type=FILE, required=False)
@click.option("--against", type=FILE, metavar="TRACE", help="A commit trace, in place of B.")
@click.option(
    "--pe", type=click.IntRange(0, 3), default=0, help="Whose trace that is, if not PE0's."
)
@click.option(
    "--output",
    "outputs",
    multiple=True,
    metavar="WHERE",
    help="Count only this memory as output: a symbol, or ADDRESS:SIZE.",
)
@json_option
@subject_options
def command(
    a: Path,
    b: Path | None,
    against: Path | None,
    pe: int,
    outputs: tuple[str, ...],
    json: Path | None,
    **flags: Any,
) -> None:
    """Run two builds on the same inputs, and give the first bundle whose result differs.

    A and B are two scenarios or two programs. If only A is a scenario, B takes the place of its
    program. The exit status is 0 if they agree, 1 if they differ, and 2 if any input is unusable.
    """
    if bool(b) == bool(against):
        raise click.UsageError("give B or --against, and only one of them")
    with reporting():
        subjects = Subjects(**flags)
        first, options = subjects.of(a)
        second = b if b is None or not diagnosis.is_scenario(b) else subjects.of(b)[0]
        result = subjects.client.diff(
            first, second, against=against, outputs=outputs, pe=pe, **options
        )
        show(result, json)
    sys.exit(0 if result.same else 1)
