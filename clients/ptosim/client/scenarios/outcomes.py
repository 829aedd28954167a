"""Running one file's scenarios, and what each came to."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from ptosim.client.errors import RequestError
from ptosim.client.outcome import FATAL, Outcome
from ptosim.client.scenarios import files
from ptosim.client.scenarios.runners import Runner
from ptosim.engine.isa.departures import is_departure
from ptosim.schema.runs import Difference, ScenarioResult
from ptosim.service.scenarios import documents
from ptosim.service.scenarios.documents import Document, DocumentError
from ptosim.service.wire import reports

_WARNINGS_SHOWN = 5
"""Of each id."""


class Job(NamedTuple):
    """One scenario. It holds only what another process needs, to run it and to report on it."""

    file: Path
    number: int
    document: Document

    @property
    def name(self) -> str:
        name = self.document.value.get("name") if isinstance(self.document.value, dict) else None
        named = name and isinstance(name, str)
        return reports.one_line(str(name)) if named else f"scenario {self.number + 1}"


def jobs_of(file: Path) -> list[Job] | Outcome:
    try:
        found = documents.load(documents.decode(file.read_bytes()))
    except (DocumentError, OSError) as error:
        line, cause = getattr(error, "line", None), getattr(error, "strerror", None) or error
        report = [f"{_place(file, line)}: error: {cause}"]
        return Outcome(str(file), file.stem, line, "unusable", report=report)
    return [Job(file, number, document) for number, document in enumerate(found)]


def run(
    runner: Runner, job: Job, trace: bool = False, record: bool = False, deny: Sequence[str] = ()
) -> Outcome:
    file, document, start = job.file, job.document, perf_counter()
    outcome = Outcome(str(file), job.name, document.line(), "unusable")
    try:
        scenario = files.inlined(document.value, file.parent, record)
        outcome.result = runner(scenario, trace, record, deny)
    except files.BadField as error:
        outcome.report = [f"{_place(file, document.line(error.field))}: error: {error}"]
    except RequestError as error:
        if error.reason in FATAL:
            raise
        outcome.report = [refusal_of(job, error)]
    else:
        outcome.status = "passed" if outcome.result.passed else "failed"
        outcome.report = list(_report(job, outcome.result, _text_of(scenario)))
    outcome.seconds = perf_counter() - start
    return outcome


def _text_of(scenario: dict[str, Any]) -> str | None:
    """Of the program. In an ELF file nothing has a line, so its text is never looked at."""
    program = scenario.get("program")
    return files.assembly_text(program) if isinstance(program, bytes) else scenario.get("assembly")


def _place(file: Path, line: int | None) -> str:
    return reports.one_line(f"{file}:{line}" if line else str(file))


def assembly_place(job: Job, line: int) -> str:
    """Where a line of the program is, in whichever file holds it."""
    if name := job.document.value.get("assembly_file") or job.document.value.get("program_file"):
        return _place(job.file.parent / name, line)
    node = job.document.node(("assembly",))
    literal = node and getattr(node.first, "style", None) == "|"
    return _place(job.file, node and node.first.start_mark.line + 1 + (line if literal else 0))


def refusal_of(job: Job, error: RequestError) -> str:
    detail = error.detail
    if detail.line:
        cause = re.sub(r"^((assembly|program): \S*:\d+:\d+: error|line \d+): ", "", detail.message)
        return f"{assembly_place(job, detail.line)}: error: {cause}"
    return f"{_place(job.file, job.document.line(detail.field or ''))}: error: {error}"


def _report(job: Job, result: ScenarioResult, assembly: str | None) -> Iterator[str]:
    # A file's contents were sent as `data`, which is not the key that the user wrote.
    keys = [key for key, _ in files.arrays(job.document.value, "expect")]
    written = {f"{key.rpartition('.')[0]}.data": key for key in keys}
    for failure in result.failures:
        key = written.get(failure.field, failure.field)
        yield f"{_place(job.file, job.document.line(key))}: {key}: {failure.message}"
        yield from map(_difference, failure.differences)
        if mismatch := failure.mismatch:
            yield from (f"  {line}" for line in mismatch.lines)
            if (author := mismatch.author) and (source := reports.line_of(assembly, author.line)):
                yield f"  {assembly_place(job, author.line or 0)}: {source}"
    yield from _warnings(job, result, assembly)
    if any(each.mismatch for each in result.failures) and "instruction" not in job.document.value:
        which = f" --scenario {job.number + 1}" if job.number else ""
        yield f"see: ptosim why {shlex.quote(_place(job.file, None))}{which}"
    if (fault := result.fault) and result.failures:
        place = assembly_place(job, fault.line) if fault.line else _place(job.file, None)
        yield f"{place}: {reports.fault_text(fault, reports.line_of(assembly, fault.line))}"


def _warnings(job: Job, result: ScenarioResult, assembly: str | None) -> Iterator[str]:
    """Of a scenario that passes, neither those that it expects nor the departures it allows."""
    expect = job.document.value.get("expect") or {}
    if result.passed and expect.get("warnings") is not None:
        return
    departures = [each for each in result.warnings if is_departure(each.id)]
    yield from reports.warning_lines(() if result.passed else departures)
    seen = Counter[str]()
    for each in (each for each in result.warnings if not is_departure(each.id)):
        seen[each.id] += 1
        if seen[each.id] <= _WARNINGS_SHOWN:
            place = assembly_place(job, each.line) if each.line else _place(job.file, None)
            yield f"{place}: {reports.warning_text(each, reports.line_of(assembly, each.line))}"
    for name, count in seen.items():
        if count > _WARNINGS_SHOWN:
            yield f"{name} is given at {count - _WARNINGS_SHOWN:,} more places, which --json lists"


def _difference(each: Difference) -> str:
    address = "" if each.address is None else f" at {each.address:#x}"
    expected, found = (
        f"{value} ({bits})" if bits else value
        for value, bits in ((each.expected, each.expected_bits), (each.actual, each.actual_bits))
    )
    return f"  {each.element}{address}: expected {expected}, found {found}"
