"""Running programs with the files that the flags name, in this process or in several."""

import io
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, Self

import numpy as np

from ptosim.client.client import Client, connect
from ptosim.client.errors import RequestError
from ptosim.client.outcome import FATAL, Outcome
from ptosim.client.processes import in_processes
from ptosim.client.programs import outputs, tracing
from ptosim.client.results import ExecResult
from ptosim.client.transports.local import LocalTransport, local_limits
from ptosim.service.wire.reports import one_line

Pairs = tuple[tuple[str, str], ...]


class Settings(NamedTuple):
    server: str | None
    ca_file: Path | None
    loads: Pairs
    dumps: Pairs
    files: Pairs
    commit_trace: str | None
    options: dict[str, Any]
    """The rest of what `Client.exec` takes."""

    @classmethod
    def of(cls, gprs: Pairs, allow: tuple[str, ...], **flags: Any) -> Self:
        own = {name: flags.pop(name) for name in cls._fields if name in flags}
        return cls(**own, options=flags | {"gprs": dict(gprs), "allow": ",".join(allow) or None})

    @property
    def client(self) -> Client:
        return _client(self.server, self.ca_file, self.options["max_seconds"])

    def given(self, program: Path, kept: Container[str]) -> dict[str, Any]:
        """The contents of the files. One that is `kept` is the program's to write."""
        return {
            "memory": [(where, _bytes_of(_path(file, program))) for where, file in self.loads],
            "files": {name: read_given(_path(x, program), name in kept) for name, x in self.files},
        }

    def inputs(self, programs: Sequence[Path]) -> Iterator[Path]:
        for program in programs:
            yield program
            yield from (_path(file, program) for _, file in (*self.loads, *self.files))


class Run(NamedTuple):
    outcome: Outcome
    result: ExecResult | None = None
    """Without its dumps and files, which have been saved."""
    saved: tuple[Path, ...] = ()

    @property
    def stdout(self) -> bytes:
        return self.result.output if self.result else b""


def dump_files(programs: Sequence[Path], settings: Settings) -> list[Path]:
    patterns = [*(file for _, file in settings.dumps), *filter(None, [settings.commit_trace])]
    paths = [_path(file, program) for program in programs for file in patterns]
    for path, count in Counter(paths).items():
        if count > 1:
            hint = "; with several programs, put {name} in its name" if len(programs) > 1 else ""
            flag = "--dump" if not settings.commit_trace else "--dump or --commit-trace"
            raise ValueError(f"{flag} would write {path} {count} times{hint}")
    return paths


def run_programs(programs: Sequence[Path], settings: Settings, processes: int) -> Iterator[Run]:
    """The results come in the programs' order."""
    run = partial(_run, settings, len(programs) == 1)
    if min(processes, len(programs)) == 1:
        return map(run, programs)
    return in_processes(run, programs, processes)


@cache
def _client(server: str | None, ca_file: Path | None, seconds: int | None) -> Client:
    if server:
        return connect(server, ca_file=ca_file)
    return Client(LocalTransport(local_limits(seconds)))


def _run(settings: Settings, alone: bool, program: Path) -> Run:
    client = settings.client
    outcome, start = Outcome(str(program), program.name, None, "unusable"), perf_counter()
    files = {name: _path(file, program) for name, file in settings.files}
    # Programs that share a file must all find it as it was.
    kept = {name for name, file in settings.files if alone or "{name}" in file}
    try:
        options = settings.options | settings.given(program, kept)
        result = client.exec(program, dump=[where for where, _ in settings.dumps], **options)
        saving = {_path(file, program): result.dumps[where] for where, file in settings.dumps}
        saving |= {files[name]: result.files[name] for name in kept & result.files.keys()}
        for path, data in saving.items():
            outputs.save(path, data)
        if settings.commit_trace:
            # A run that time cut short is traced as far as it came.
            steps = {"max_steps": result.steps} if result.outcome == "limit" else {}
            traced = options | steps | {"commits": True, "max_seconds": None}
            pages = tracing.pages(client if settings.server else None, program, traced)
            outputs.stream(_path(settings.commit_trace, program), (x.lines for x in pages))
    except (RequestError, OSError, ValueError) as error:
        if isinstance(error, RequestError) and error.reason in FATAL:
            raise
        outcome.report = [refusal_text(program, error)]
        return Run(outcome)
    outcome.seconds = perf_counter() - start
    outcome.line = result.fault.line if result.fault else None
    outcome.status = "passed" if result.passed else "failed"
    outcome.report = [f"{one_line(str(program))}: {result}"]
    for name in result.files:
        fate = f"and saved as {files[name]}" if name in kept else "but no --file keeps it"
        outcome.report.append(one_line(f"{name} was written, {fate}"))
    if absent := [path for path in files.values() if not path.exists()]:
        outcome.report += [f"error: there is no {each}, nor was it written" for each in absent]
        outcome.status = "unusable" if result.passed else "failed"
    return Run(outcome, result.model_copy(update={"dumps": {}, "files": {}}), tuple(saving))


def read_given(path: Path, writable: bool = True) -> bytes:
    """A file that the program is to write need not exist yet."""
    return b"" if writable and not path.exists() else path.read_bytes()


def _path(pattern: str, program: Path) -> Path:
    return Path(pattern.replace("{name}", program.stem))


def _bytes_of(path: Path) -> bytes:
    data = path.read_bytes()
    if path.suffix.lower() != ".npy":
        return data
    try:
        array = np.lib.format.read_array(io.BytesIO(data))
    except ValueError as error:
        raise ValueError(f"{path} is no .npy file of numbers: {error}") from None
    return array.astype(array.dtype.newbyteorder("<")).tobytes()


_FLAGS = {"memory": "--load", "gprs": "--gpr", "files": "--file", "arguments": "--arg"}
_FLAGS |= {"from_isa": "--from", "to_isa": "--to"}


def refusal_text(program: Path, error: Exception) -> str:
    """In the words of the command line, which are not always those of the request."""
    place = one_line(str(program))
    if isinstance(error, OSError):
        other = "" if error.filename == str(program) else f"{error.filename}: "
        return f"{place}: error: {other}{error.strerror}"
    if not (isinstance(error, RequestError) and error.detail.field):
        return f"{place}: error: {error}"
    field = error.detail.field
    cause, name = str(error).removeprefix(f"{field}: "), field.partition(".")[0].partition("[")[0]
    if error.detail.line:
        return place + cause.removeprefix(program.name)
    flag = "" if name == "program" else _FLAGS.get(name, f"--{name.replace('_', '-')}") + ": "
    return f"{place}: error: {flag}{cause}"
