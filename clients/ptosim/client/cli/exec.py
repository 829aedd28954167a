"""`ptosim exec`."""

import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from ptosim.client.cli.common import (
    MARKS,
    Unusable,
    deny_option,
    jobs_option,
    report_options,
    server_options,
)
from ptosim.client.cli.launching import launch_options, pairs
from ptosim.client.cli.process import importing


@click.command("exec")
@click.argument("programs", metavar="FILE...", nargs=-1, required=True, type=Path)
@launch_options
@pairs("--dump", "dumps", "WHERE=FILE", "Afterwards, save a symbol's bytes, or ADDRESS:SIZE.")
@click.option("--warnings", is_flag=True, help="Also warn of bugs that raise no fault.")
@deny_option
@click.option("--commit-trace", metavar="FILE", help="Write each instruction, as QEMU does.")
@report_options
@jobs_option
@server_options
def command(
    programs: tuple[Path, ...], json: Path | None, junit: Path | None, jobs: int, **flags: Any
) -> None:
    """Run whole programs: ELF files, objdump listings or assembly.

    What they print goes to standard output, and how they ended to standard error. In the FILE of
    --load, --dump, --file and --commit-trace, {name} stands for each program's name less its
    suffix.

    The exit status is 0 if each exits with 0 or returns, 2 if any input cannot be used, and
    otherwise 1.
    """
    with importing():
        from ptosim.client.errors import RequestError
        from ptosim.client.programs import batch, outputs, summaries
        from ptosim.client.programs.progress import Progress
        from ptosim.client.scenarios.summaries import as_junit, counts, exit_status
        from ptosim.service.wire.reports import printable

    start, runs, settings = perf_counter(), [], batch.Settings.of(**flags)
    reports = [each for each in (json, junit) if each]
    try:
        outputs.discard(
            [*reports, *batch.dump_files(programs, settings)], settings.inputs(programs)
        )
        with Progress(programs) as progress:
            for run in batch.run_programs(programs, settings, jobs):
                runs.append(run)
                with progress.advance():
                    if outputs.STDOUT not in reports:
                        click.echo(run.stdout, nl=False)
                        if sys.stdout.isatty() and run.stdout[-1:] not in (b"", b"\n"):
                            click.echo()
                    mark, colour = MARKS[run.outcome.status]
                    text = printable("\n".join(run.outcome.report)).replace("\n", "\n  ")
                    click.echo(f"{click.style(mark, colour)} {text}", err=True)
        outcomes = [run.outcome for run in runs]
        if len(runs) > 1:
            click.echo(f"{counts(outcomes)} in {perf_counter() - start:.2f} s", err=True)
        if json:
            outputs.save(json, summaries.as_json(runs).encode())
        if junit:
            outputs.save(junit, as_junit(outcomes).encode())
    except (RequestError, OSError, ValueError) as error:
        raise Unusable(str(error)) from None
    sys.exit(exit_status(outcomes))
