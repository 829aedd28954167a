"""What several subcommands share."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ptosim.client.cli.process import importing
from ptosim.engine.prose import did_you_mean

if TYPE_CHECKING:
    from ptosim.engine.revisions.revision import Revision

Command = TypeVar("Command", bound=Callable[..., None])

_INPUT_SUFFIXES = ".elf", ".o", ".s", ".diss", ".yaml", ".yml"


class _Report(click.Path):
    """Where a report goes. One who takes `--json` for a switch must not lose the file after it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(value)
        is_input = path.suffix.lower() in _INPUT_SUFFIXES and path.is_file()
        if is_input and not path.read_bytes().startswith((b"{", b"<")):
            self.fail(f"a report would overwrite {path}; name a new file, or - to print it")
        return super().convert(value, param, ctx)


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
REPORT = _Report(dir_okay=False, allow_dash=True, readable=False, path_type=Path)

MARKS = {
    "passed": ("PASS", "green"),
    "updated": ("UPDATED", "yellow"),
    "failed": ("FAIL", "red"),
    "unusable": ("ERROR", "red"),
}


class Unusable(click.ClickException):
    """Bad input, or a server out of reach."""

    exit_code = 2


def known_revision(_: click.Context, __: click.Parameter, name: str | None) -> str | None:
    if name is None:
        return None
    with importing():
        from ptosim.engine import revisions

    if name in revisions.UNIMPLEMENTED:
        raise click.BadParameter(f"PTO ISA {name} is not implemented")
    if name not in revisions.NAMES:
        raise click.BadParameter(f"expected one of {', '.join(revisions.NAMES)}, found {name!r}")
    return name


isa_option = click.option(
    "--isa",
    metavar="REVISION",
    callback=known_revision,
    help="The revision of the ISA, if the file names none: 0.58.5 (the default), 0.58.6, 0.58.7 "
    "or 0.59.0.",
)


def _known_warnings(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> Any:
    names = tuple(name.strip().lower() for each in given for name in each.split(","))
    for name in names:
        with importing():
            from ptosim.engine.diagnose.catalog import NAMES

        if name not in NAMES:
            raise click.BadParameter(f"there is no warning {name!r}{did_you_mean(name, NAMES)}")
    return names


deny_option = click.option(
    "--deny",
    multiple=True,
    metavar="ID",
    callback=_known_warnings,
    help="Fail on this warning, on a group such as `memory`, or on `all`.",
)


def revision_of(isa: str | None, file: bytes = b"") -> "Revision":
    """Raises InvalidInput, LimitExceeded or Unimplemented, for an ELF file."""
    from ptosim.engine import loader
    from ptosim.engine.revisions import DEFAULT

    revision = loader.choose(file, isa, DEFAULT)
    for each in loader.overruled(isa, revision):
        click.echo(f"warning[{each.id}]: {each.message}", err=True)
    return revision


class Assignment(click.ParamType[tuple[str, str]]):
    name = "assignment"

    def convert(self, value: str, param: Any, ctx: click.Context | None) -> tuple[str, str]:
        left, _, right = value.partition("=")
        if not (left and right):
            self.fail(f"expected {param.metavar}, found {value!r}", param, ctx)
        return left, right


class Integer(click.ParamType[int]):
    name = "integer"

    def convert(self, value: str, param: Any, ctx: click.Context | None) -> int:
        number = -1
        with suppress(ValueError):
            number = int(value, 10 if value.isdigit() else 0)
        if not 0 <= number < 1 << 64:
            self.fail(f"expected a number such as 16 or 0x10, found {value!r}", param, ctx)
        return number


def server_options(command: Command) -> Command:
    server = click.option(
        "--server",
        metavar="URL",
        envvar="PTOSIM_SERVER",
        show_envvar=True,
        help="An http, https, grpc or grpcs URL, in place of this process. A token is read from "
        "PTOSIM_TOKEN.",
    )
    ca_file = click.option(
        "--ca-file",
        type=FILE,
        envvar="PTOSIM_CA_FILE",
        show_envvar=True,
        help="The PEM certificates to trust for the server.",
    )
    return server(ca_file(command))


def report_options(command: Command) -> Command:
    json = click.option("--json", type=REPORT, help="Write a JSON report; - for standard output.")
    junit = click.option(
        "--junit", type=REPORT, help="Write a JUnit XML report; - for standard output."
    )
    return json(junit(command))


jobs_option = click.option(
    "--jobs", "-j", type=click.IntRange(1, 256), default=1, help="Processes to use."
)
