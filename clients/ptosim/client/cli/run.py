"""`ptosim run`."""

import sys
from pathlib import Path
from time import perf_counter

import click

from ptosim.client.cli.common import (
    MARKS,
    Unusable,
    deny_option,
    isa_option,
    jobs_option,
    report_options,
    server_options,
)
from ptosim.client.cli.process import importing


@click.command("run")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@server_options
@report_options
@click.option("--update", is_flag=True, help="Record what happened as the expectations.")
@click.option("--trace", is_flag=True, help="List each bundle, with its operands and results.")
@deny_option
@isa_option
@jobs_option
def command(
    paths: tuple[Path, ...],
    server: str | None,
    ca_file: Path | None,
    junit: Path | None,
    json: Path | None,
    update: bool,
    trace: bool,
    deny: tuple[str, ...],
    isa: str | None,
    jobs: int,
) -> None:
    """Run scenario files, and those in folders.

    The exit status is 0 if all pass, 1 if any fails, and 2 if any cannot be run.
    """
    with importing():
        from ptosim.client.errors import RequestError
        from ptosim.client.programs import outputs
        from ptosim.client.scenarios import batch, files, summaries
        from ptosim.service.wire.reports import one_line, printable

    def show(text: str) -> None:
        click.echo(text, err=outputs.STDOUT in (junit, json))

    start, outcomes = perf_counter(), []
    try:
        settings = batch.Settings(server, ca_file, trace, update, deny, isa)
        for outcome in batch.run_files(files.find(paths), settings, jobs):
            outcomes.append(outcome)
            mark, colour = MARKS[outcome.status]
            show(f"{click.style(mark, colour)} {one_line(outcome.file)}: {outcome.name}")
            bundles = outcome.result.trace if outcome.result else ()
            for text in (
                *(each.trace.text for each in bundles if each.trace),
                *outcome.report,
            ):
                show("  " + printable(text).replace("\n", "\n  "))
    except (RequestError, FileNotFoundError, ValueError) as error:
        raise Unusable(one_line(str(error))) from None
    show(f"{summaries.counts(outcomes)} in {perf_counter() - start:.2f} s")
    try:
        for file, render in (junit, summaries.as_junit), (json, summaries.as_json):
            if file:
                outputs.save(file, render(outcomes).encode())
    except OSError as error:
        raise Unusable(f"cannot write a report: {error}") from None
    sys.exit(summaries.exit_status(outcomes))
