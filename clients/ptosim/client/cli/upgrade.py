"""`ptosim upgrade`."""

import sys
from pathlib import Path
from typing import Any

import click

from ptosim.client.cli.common import (
    Unusable,
    known_revision,
    report_options,
    server_options,
)
from ptosim.client.cli.launching import input_options
from ptosim.client.cli.process import importing

_REVISION: dict[str, Any] = {"metavar": "REVISION", "callback": known_revision}


@click.command("upgrade")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=Path)
@click.option(
    "--from", "from_isa", **_REVISION, help="What a file is for, if it does not say: 0.58.5."
)
@click.option("--to", "to_isa", **_REVISION, help="By default the latest, 0.59.0.")
@click.option(
    "--run/--no-run", default=None, help="Run both, or not. By default, what has inputs or data."
)
@input_options
@report_options
@server_options
def command(paths: tuple[Path, ...], json: Path | None, junit: Path | None, **flags: Any) -> None:
    """List what a later revision of the ISA breaks, with the change behind it and the remedy.

    FILE is an ELF file, a listing, assembly, a scenario file or a folder of scenario files. What
    has inputs is also run under both revisions. The flags for inputs are those of `ptosim exec`,
    and a scenario has its own.

    The exit status is 0 if nothing breaks, 2 if any input cannot be used, and otherwise 1.
    """
    with importing():
        from ptosim.client import upgrades
        from ptosim.client.errors import RequestError
        from ptosim.client.junit import as_junit
        from ptosim.client.programs import batch, outputs
        from ptosim.service.wire.reports import printable

    if json == junit == outputs.STDOUT:
        raise click.UsageError("--json and --junit cannot both take standard output")
    settings, reports = batch.Settings.of(dumps=(), commit_trace=None, **flags), []
    try:
        outputs.discard(filter(None, [json, junit]), settings.inputs(paths))
        for report in upgrades.reports(paths, settings):
            reports.append(report)
            click.echo(printable("\n".join(report.lines())), err=outputs.STDOUT in (json, junit))
        if json:
            outputs.save(json, upgrades.as_json(reports).encode())
        if junit:
            outputs.save(junit, as_junit([x for each in reports for x in each.cases()]).encode())
    except (RequestError, OSError, ValueError) as error:
        raise Unusable(str(error)) from None
    sys.exit(max(each.status for each in reports))
