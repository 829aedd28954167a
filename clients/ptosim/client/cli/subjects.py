"""What `why`, `diff` and `trace` share: a scenario or a program, and where to run it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from attrs import evolve

from ptosim.client import diagnosis
from ptosim.client.cli.common import REPORT, Command, Unusable, server_options
from ptosim.client.cli.launching import launch_options
from ptosim.client.client import Client, connect
from ptosim.client.errors import RequestError
from ptosim.client.programs import batch, outputs, tracing
from ptosim.client.scenarios import files
from ptosim.client.transports.local import LocalTransport, local_limits
from ptosim.schema.diagnosis import Chain, DiffResult, TracePage
from ptosim.service.scenarios.runs import with_isa
from ptosim.service.wire.reports import printable

json_option = click.option(
    "--json",
    type=REPORT,
    help="Write the answer as JSON too; - for standard output, in place of the text.",
)
_FLAGS = {"gprs": "gpr", "loads": "load", "files": "file", "arguments": "arg"}
_FILLED_BY = {
    **{name: f"--{flag}" for name, flag in _FLAGS.items()},
    **{name: f"--{name}" for name in ("line", "pc", "turn", "turns", "call", "stop", "against")},
    **{f"{name}s": f"--{name}" for name in ("symbol", "line", "output")},
    "memory": "--load",
    "data_type": "--type",
    "commits": "--commits",
    "allow": "--allow",
}


def subject_options(command: Command) -> Command:
    help = "Of a file of several, the one with this name or number. By default, the first to fail."
    chosen = click.option("--scenario", metavar="NAME", help=help)
    return chosen(launch_options(server_options(command)))


class Subjects:
    """From the flags of `subject_options`."""

    def __init__(
        self, scenario: str | None, server: str | None, ca_file: Path | None, **flags: Any
    ) -> None:
        self._chosen, self._server, self._flags = scenario, server, flags
        limits = local_limits(flags["max_seconds"])
        if flags["max_seconds"]:
            limits = evolve(limits, max_dispatch_seconds=flags["max_seconds"])
        local = None if server else Client(LocalTransport(limits))
        self.client = local or connect(server, ca_file=ca_file)

    def of(self, path: Path) -> tuple[diagnosis.Subject, dict[str, Any]]:
        """With its options, as the client takes them."""
        if not diagnosis.is_scenario(path):
            settings = batch.Settings.of(
                **self._flags, server=None, ca_file=None, dumps=(), commit_trace=None
            )
            return path, settings.options | settings.given(path, kept=dict(settings.files))
        for name, value in self._flags.items():
            if value and name not in ("max_seconds", "isa"):
                flag = _FLAGS.get(name, name).replace("_", "-")
                raise ValueError(f"--{flag} is for a program; a scenario says itself how it runs")
        return self._scenario(path), {}

    def _scenario(self, path: Path) -> dict[str, Any]:
        found: list[Any] = [with_isa(x, self._flags["isa"]) for x in files.scenarios_in(path)]
        if not (found and all(isinstance(each, dict) for each in found)):
            raise ValueError(f"{path}: a scenario has keys, such as given, assembly and expect")
        if self._chosen is not None:
            numbered = enumerate(found, 1)
            found = [x for n, x in numbered if self._chosen in (str(n), str(x.get("name")))][:1]
        elif len(found) > 1:
            results = self.client.run_scenarios(files.as_json(found)).scenarios
            found = [x for x, result in zip(found, results, strict=True) if not result.passed][:1]
        if not found:
            lacking = "several that all pass" if self._chosen is None else f"no {self._chosen!r}"
            raise ValueError(f"{path} has {lacking}; name one with --scenario")
        return dict(found[0])

    def trace(self, path: Path, **filters: Any) -> Iterator[TracePage]:
        subject, options = self.of(path)
        return tracing.pages(self.client if self._server else None, subject, options | filters)


@contextmanager
def reporting() -> Iterator[None]:
    """Input that cannot be used ends the command with status 2."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Unusable(printable(f"{error.filename}: {error.strerror}")) from None
    except RequestError as error:
        raise Unusable(printable(_in_flags(error))) from None
    except ValueError as error:
        raise Unusable(printable(str(error))) from None


def _in_flags(error: RequestError) -> str:
    """A field that a flag has filled goes by that flag. A scenario's own keeps its name."""
    if not (field := error.detail.field):
        return str(error)
    side, name = re.findall(r"^(?:([ab])\.)?(?:exec\.)?(\w*)", field)[0]
    cause = str(error).removeprefix(f"{field}: ")
    if not (error.detail.line or name in ("address", "tile", "gpr", "element")):
        cause = f"{_FILLED_BY.get(name) or field.removeprefix(f'{side}.')}: {cause}"
    return f"{side.upper()}: {cause}" if side else cause


def show(answer: Chain | DiffResult, json: Path | None) -> None:
    if json:
        outputs.save(json, answer.model_dump_json(indent=2).encode() + b"\n")
    if json != outputs.STDOUT:
        click.echo(answer.text)
