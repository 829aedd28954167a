"""`ptosim check`: lint listings."""

import json
from collections.abc import Iterator

import click

from ptosim.client.scenarios.files import assembly_text
from ptosim.engine.asm import AssemblyError, read
from ptosim.engine.check import Report, check
from ptosim.engine.revisions import DEFAULT
from ptosim.service.wire.findings import check_result

_LINES_SHOWN = 5


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead of text.")
@click.pass_context
def command(context: click.Context, files: tuple[str, ...], as_json: bool) -> None:
    """Find the bundles of a listing that are illegal whatever the data.

    FILE is assembly or a disassembly, and - is standard input. The exit status is 1 if there is
    an error, and 2 if a file cannot be read or does not assemble.
    """
    status, documents = 0, []
    for file in files:
        name = "<stdin>" if file == "-" else click.format_filename(file)
        try:
            with click.open_file(file, "rb") as stream:
                program = read(assembly_text(stream.read()), DEFAULT, name, fragment=True)
        except OSError as error:
            status, text = 2, f"{name}: error: {error.strerror}"
            document = {"unusable": {"message": error.strerror}}
        except AssemblyError as error:
            status, text = 2, str(error)
            fields = "line", "column", "message", "suggestion"
            document = {"unusable": {field: getattr(error, field) for field in fields}}
        else:
            report = check(program)
            status = max(status, int(any(each.severity == "error" for each in report.findings)))
            text, document = "\n".join(_lines(report)), check_result(report).model_dump()
        documents.append({"file": name, **document})
        if not as_json:
            click.echo(text)
    if as_json:
        click.echo(json.dumps({"files": documents}, indent=2))
    context.exit(status)


def _lines(report: Report) -> Iterator[str]:
    file, peak = report.file, report.peak
    for each in report.findings:
        yield f"{file}:{each.line}: {each.severity}[{each.rule.id}]: {each.message}"
    skipped = sum(map(len, report.not_judged.values()))
    total = report.legal + report.illegal + skipped
    counts = f"{report.legal} legal, {report.illegal} illegal, {skipped} not judged"
    yield f"{file}: {total} bundle{'s' * (total != 1)}: {counts}"
    for reason, lines in report.not_judged.items():
        shown = ", ".join(map(str, lines[:_LINES_SHOWN])) + ", ..." * (len(lines) > _LINES_SHOWN)
        yield f"  {len(lines)} not judged: {reason} (line{'s' * (len(lines) > 1)} {shown})"
    if total:
        yield f"  peak KiB on PE0 to PE3: live {_kib(*peak.live)}; held {_kib(*peak.held)}"
        yield f"  peak KiB of the Shared pool: {_kib(peak.shared)}"


def _kib(*sizes: int) -> str:
    return " ".join(f"{size / 1024:.10g}" for size in sizes)
