"""`ptosim gfrun`: for the scripts that were written around gfrun."""

import sys
from pathlib import Path
from typing import Any

import click

from ptosim.client import results
from ptosim.client.cli.common import Assignment, Integer, isa_option, revision_of
from ptosim.client.client import Client
from ptosim.client.errors import RequestError
from ptosim.client.programs import batch, outputs
from ptosim.client.session import Session
from ptosim.client.transports.local import LocalTransport, local_limits
from ptosim.engine.errors import LimitExceeded, Unimplemented
from ptosim.service.wire.reports import printable

_THREADS = "softcore.multiThreadNum"
_SLICE = 2_000_000
"""Steps between two looks at what the program has printed."""


def _pes(context: click.Context, option: click.Parameter, settings: Any) -> int:
    values = dict(settings)
    for key in values.keys() - {_THREADS}:
        click.echo(printable(f"ptosim: the setting {key} is ignored"), err=True)
    return int(click.IntRange(1, 4).convert(values.get(_THREADS, 4), option, context))


def _dump(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    if len(parts := text.split(":", 2)) < 3 or not all(parts):
        raise click.BadParameter(f"expected {option.metavar}, found {text!r}")
    return *(Integer().convert(each, option, context) for each in parts[:2]), Path(parts[2])


@click.command("gfrun")
@click.option("-f", "program", required=True, type=Path, metavar="ELF", help="The program.")
@click.option(
    "-s", "pes", type=Assignment(), multiple=True, callback=_pes, metavar="KEY=VALUE",
    help=f"{_THREADS} is the number of PEs: 4 by default.",
)  # fmt: skip
@click.option("-t", "trace", default=0, metavar="LEVEL", help="Above 0, list each instruction.")
@click.option("-c", "-m", "blocks", type=Integer(), metavar="N", help="Give up after N blocks.")
@click.option("-X", "start", metavar="ADDRESS", help="Start here, in place of the entry.")
@click.option("-r", "--stop_pc", "stop", metavar="ADDRESS", help="End here.")
@click.option(
    "--dump-memory", "dump", callback=_dump, metavar="ADDRESS:SIZE:FILE", help="Save memory."
)
@click.option("--dump-force", is_flag=True, expose_value=False, help="It always overwrites.")
@click.option(
    "--file", "files", type=Assignment(), multiple=True, metavar="NAME=FILE",
    help="Let the program open FILE as NAME. Unlike gfrun's, it sees no other file.",
)  # fmt: skip
@isa_option
def command(
    program: Path,
    pes: int,
    start: str | None,
    dump: tuple[int, int, Path] | None,
    files: batch.Pairs,
    isa: str | None,
    **bounds: Any,
) -> None:
    """Run a program with gfrun's flags, and end with gfrun's lines.

    As with gfrun, the exit status is 0 if the program ends, whatever R2 holds. It is 1 after a
    fault, a deadlock or -c, and 2 if the input cannot be used.
    """
    paths = {name: Path(file) for name, file in files}
    try:
        outputs.discard([dump[2]] if dump else [], [program, *paths.values()])
        client = Client(LocalTransport(local_limits()))
        isa = revision_of(isa, program.read_bytes()).name
        session = client.create_session(tile_lifetime="last_use", allow=["toolchain"], isa=isa)
        given = {name: batch.read_given(path) for name, path in paths.items()}
        session.load(program, pes=pes, files=given)
        if start:
            for pe in range(pes):
                session.write_scalars(pe=pe, pc=start)
        click.echo(f"Starting from {session.read_scalars().pc:#x}")
        result = _run(session, **bounds)
        if dump:
            outputs.save(dump[2], session.read_memory(*dump[:2]).tobytes())
        for name, data in session.written_files().items():
            if name in paths:
                outputs.save(paths[name], data)
    except (RequestError, OSError, ValueError, LimitExceeded, Unimplemented) as error:
        click.echo(printable(batch.refusal_text(program, error)), err=True)
        sys.exit(2)
    sys.exit(_conclude(session, result))


def _run(
    session: Session, trace: int, blocks: int | None, stop: str | None
) -> results.ProgramResult:
    result = session.resume(max_steps=0, stop=stop)
    while result.limit in ("max_steps", "max_dispatch_seconds"):
        # A step starts at most one block, so this many steps cannot overshoot.
        left = _SLICE if blocks is None else blocks - sum(each.blocks for each in result.pes)
        if left <= 0:
            break
        before, steps = result, 1 if trace else min(left, _SLICE)
        result = session.resume(max_steps=steps, stop=stop)
        for old, new in zip(before.pes, result.pes, strict=True) if trace else ():
            if new.steps > old.steps:
                click.echo(f"Thread:{old.pe} {old.pc:#x}: {old.instruction}")
        click.echo(result.output, nl=False)
    return result


def _conclude(session: Session, result: results.ProgramResult) -> int:
    click.echo()
    # gfrun does not count the block in which a PE exits.
    blocks = [max(0, each.blocks - (each.state == "exited")) for each in result.pes]
    for each, count in zip(result.pes, blocks, strict=True):
        click.echo(f"Thread:{each.pe}Total Block number = {count}")
        click.echo(f"Thread:{each.pe}Total Inst number = {each.steps}")
    click.echo(f"\nTotal Block number = {sum(blocks)}")
    click.echo(f"Total Inst number = {sum(each.steps for each in result.pes)}")
    if result.outcome in ("fault", "deadlock", "limit"):
        if result.limit == "max_steps":
            click.echo("number of executions reaches the upper bound")
        else:
            click.echo(printable(str(result)), err=True)
        return 1
    # Scripts match gfrun's own spelling. A failure on any PE, or at the finisher, must not read 0.
    r2 = session.read_gprs()["a0"] or result.exit_status or 0
    click.echo(f"Suaccelss to Reach the End of Benchmark! R2 = {r2:x}")
    return 0
