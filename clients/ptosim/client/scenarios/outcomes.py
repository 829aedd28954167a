"""Running one file's scenarios, and what each came to."""

import base64
import json
import re
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any, Literal, NamedTuple

from attrs import define, field

from ptosim.client.errors import RequestError
from ptosim.client.scenarios import files, update
from ptosim.client.scenarios.runners import Runner
from ptosim.schema.runs import Difference, ScenarioResult
from ptosim.service.scenarios import documents
from ptosim.service.scenarios.documents import Document, DocumentError
from ptosim.service.wire import reports

Status = Literal["passed", "updated", "failed", "unusable"]

FATAL = "UNAVAILABLE", "UNAUTHENTICATED", "ROUTE_NOT_FOUND"
"""Refusals that no scenario causes, and that every one would meet."""


@define
class Outcome:
    file: str
    name: str
    line: int | None
    status: Status
    seconds: float = 0
    report: list[str] = field(factory=list)
    """What went wrong, in compiler style."""
    result: ScenarioResult | None = None


class Job(NamedTuple):
    """One scenario. It holds only what another process needs, to run it and to report on it."""

    file: Path
    number: int
    document: Document


def jobs_of(file: Path) -> list[Job] | Outcome:
    try:
        found = documents.load(documents.decode(file.read_bytes()))
    except (DocumentError, OSError) as error:
        line, cause = getattr(error, "line", None), getattr(error, "strerror", None) or error
        report = [f"{_place(file, line)}: error: {cause}"]
        return Outcome(str(file), file.stem, line, "unusable", report=report)
    return [Job(file, number, document) for number, document in enumerate(found)]


def run(runner: Runner, job: Job, trace: bool = False, record: bool = False) -> Outcome:
    file, document, start = job.file, job.document, perf_counter()
    name = document.value.get("name") if isinstance(document.value, dict) else None
    name = name if name and isinstance(name, str) else f"scenario {job.number + 1}"
    outcome = Outcome(str(file), reports.one_line(name), document.line(), "unusable")
    try:
        scenario = files.inlined(document.value, file.parent, record)
        outcome.result = runner(scenario, trace, record)
    except files.Unusable as error:
        outcome.report = [f"{_place(file, document.line(error.field))}: error: {error}"]
    except RequestError as error:
        if error.reason in FATAL:
            raise
        outcome.report = [_refusal(job, error)]
    else:
        outcome.status = "passed" if outcome.result.passed else "failed"
        outcome.report = list(_failures(job, outcome.result, scenario.get("assembly")))
    outcome.seconds = perf_counter() - start
    return outcome


def record(file: Path, failed: list[tuple[Job, Outcome]]) -> None:
    """Rewrite the expectations that a file's scenarios did not meet, where they can be."""
    changes, arrays = [], {}
    for job, outcome in failed:
        for failure in outcome.result.failures if outcome.result else ():
            if failure.recorded is None:
                continue
            path, value = documents.path_of(failure.field), json.loads(failure.recorded)
            contents = path[-1] in ("data", "values")
            if contents and (name := files.file_of(_at(job.document.value, path[:-1]))):
                arrays[file.parent / name] = base64.b64decode(value)
            else:
                changes.append(update.Change(job.number, path, value))
    text = documents.decode(file.read_bytes())
    inputs = {path.resolve() for each in documents.load(text) for path in _inputs(file, each.value)}
    if shared := [path for path in arrays if path.resolve() in inputs]:
        raise ValueError(f"--update will not overwrite {shared[0]}, which is also given")
    if changes:
        text = update.updated(text, changes)
        documents.load(text)
        file.write_bytes(text.encode())
    for target, data in arrays.items():
        target.write_bytes(data)


def _at(value: Any, path: documents.Path) -> Any:
    return _at(value[path[0]], path[1:]) if path else value


def _inputs(file: Path, scenario: Any) -> Iterator[Path]:
    yield from (file.parent / files.file_of(entry) for _, entry in files.arrays(scenario, "given"))


def _place(file: Path, line: int | None) -> str:
    return reports.one_line(f"{file}:{line}" if line else str(file))


def _assembly_place(job: Job, line: int) -> str:
    """Where a line of the program is, in whichever file holds it."""
    if name := job.document.value.get("assembly_file") or job.document.value.get("program_file"):
        return _place(job.file.parent / name, line)
    node = job.document.node(("assembly",))
    literal = node and getattr(node.first, "style", None) == "|"
    return _place(job.file, node and node.first.start_mark.line + 1 + (line if literal else 0))


def _refusal(job: Job, error: RequestError) -> str:
    detail = error.detail
    if detail.line:
        cause = re.sub(r"^((assembly|program): \S*:\d+:\d+: error|line \d+): ", "", detail.message)
        return f"{_assembly_place(job, detail.line)}: error: {cause}"
    return f"{_place(job.file, job.document.line(detail.field or ''))}: error: {error}"


def _failures(job: Job, result: ScenarioResult, assembly: str | None) -> Iterator[str]:
    for failure in result.failures:
        place = _place(job.file, job.document.line(failure.field))
        yield f"{place}: {failure.field}: {failure.message}"
        yield from map(_difference, failure.differences)
    if result.failures:
        yield from reports.warning_lines(result.warnings)
    if (fault := result.fault) and result.failures:
        place = _assembly_place(job, fault.line) if fault.line else _place(job.file, None)
        yield f"{place}: {reports.fault_text(fault, reports.line_of(assembly, fault.line))}"


def _difference(each: Difference) -> str:
    address = "" if each.address is None else f" at {each.address:#x}"
    expected, found = (
        f"{value} ({bits})" if bits else value
        for value, bits in ((each.expected, each.expected_bits), (each.actual, each.actual_bits))
    )
    return f"  {each.element}{address}: expected {expected}, found {found}"
