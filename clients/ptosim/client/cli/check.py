"""`ptosim check`: lint programs."""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import click
from pydantic import ValidationError

from ptosim.client.cli.common import REPORT, Assignment, Unusable, isa_option
from ptosim.client.cli.process import collect_seldom
from ptosim.client.findings import cases_of, lines_of
from ptosim.client.junit import Case, as_junit
from ptosim.client.programs import outputs
from ptosim.engine.asm import AssemblyError
from ptosim.engine.errors import InvalidInput, LimitExceeded, Unimplemented
from ptosim.schema.checks import CheckRequest
from ptosim.service.wire.errors import refusal
from ptosim.service.wire.findings import check_result, report_on, unreadable_lines
from ptosim.service.wire.reports import one_line, printable


class _Checked(NamedTuple):
    text: str
    document: dict[str, Any]
    cases: list[Case]


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--gpr",
    "gprs",
    type=Assignment(),
    multiple=True,
    metavar="NAME=VALUE",
    help="What a register holds where the file starts, and in each function that it does not "
    "call: a number, a float or a symbol.",
)
@click.option("--allow", multiple=True, metavar="NAME", help="Permit a departure, or `toolchain`.")
@isa_option
@click.option(
    "--deny",
    type=click.Choice(["not-judged"], case_sensitive=False),
    multiple=True,
    help="Fail if a bundle is not judged, or a file has no bundle.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document instead of text.")
@click.option(
    "--junit",
    type=REPORT,
    help="Write a JUnit XML report; - prints it instead of text.",
)
def command(files: tuple[str, ...], as_json: bool, junit: Path | None, **flags: Any) -> None:
    """Find the bundles of a program that are illegal whatever the data.

    FILE is an ELF file, a listing or assembly, and - is standard input. The exit status is 1 if
    there is an error, and 2 if a file or one of its lines cannot be read.
    """
    if as_json and junit == outputs.STDOUT:
        raise click.UsageError("--json and --junit - cannot both take standard output")
    collect_seldom()
    results = []
    try:
        outputs.discard([junit] if junit else [], map(Path, files))
        options = _options(**flags)
        for file in files:
            results.append(_check(file, options))
            if not (as_json or junit == outputs.STDOUT):
                click.echo(printable(results[-1].text))
        if junit:
            outputs.save(junit, as_junit([x for each in results for x in each.cases]).encode())
    except OSError as error:
        raise Unusable(str(error)) from None
    if as_json:
        click.echo(json.dumps({"files": [each.document for each in results]}, indent=2))
    sys.exit(max(each.document["status"] for each in results))


def _options(
    gprs: tuple[tuple[str, str], ...],
    allow: tuple[str, ...],
    isa: str | None,
    deny: tuple[str, ...],
) -> CheckRequest:
    given = {"gprs": dict(gprs), "allow": ",".join(allow), "isa": isa, "deny": list(deny)}
    try:
        return CheckRequest.model_validate({name: each for name, each in given.items() if each})
    except ValidationError as error:
        raise Unusable(str(refusal(error))) from None


def _check(file: str, options: CheckRequest) -> _Checked:
    name = "<stdin>" if file == "-" else one_line(click.format_filename(file))
    try:
        with click.open_file(file, "rb") as stream:
            report = report_on(stream.read(), name, options)
    except AssemblyError as error:
        return _unusable(name, str(error), unreadable_lines([error])[0].model_dump())
    except (OSError, InvalidInput, LimitExceeded, Unimplemented) as error:
        message = getattr(error, "strerror", None) or getattr(error, "cause", str(error))
        return _unusable(name, f"{name}: error: {message}", {"message": message})
    result, deny = check_result(report, options), bool(options.deny)
    document = {"file": name, **result.model_dump(exclude_none=True)}
    if result.unreadable:
        document["unusable"] = result.unreadable[0].model_dump()
    return _Checked("\n".join(lines_of(report, deny)), document, cases_of(report, deny))


def _unusable(name: str, text: str, details: dict[str, Any]) -> _Checked:
    case = Case(name, "check", details.get("line"), 0, "error", text)
    return _Checked(text, {"file": name, "status": 2, "unusable": details}, [case])
