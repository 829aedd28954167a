"""What `ptosim upgrade` asks of each file, and its report for a console, JSON and JUnit."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeGuard

from ptosim.client.errors import RequestError
from ptosim.client.junit import Case
from ptosim.client.outcome import FATAL, Outcome
from ptosim.client.programs import batch
from ptosim.client.scenarios import files, outcomes
from ptosim.client.scenarios.outcomes import Job
from ptosim.engine.upgrade.symptoms import Kind
from ptosim.schema.upgrades import Breakage, RunComparison, UpgradeResult
from ptosim.service.wire.reports import one_line, warning_lines

_FOR_SCENARIOS = "from_isa", "to_isa", "run"
_FAILED_RUNS = {"differs": "the runs differ", "incomplete": "the runs did not end"}


class Report(NamedTuple):
    """On one program or scenario."""

    file: str
    name: str | None
    """A scenario's."""
    result: UpgradeResult | str
    """Or why it cannot be used."""
    place_of: Callable[[int], str] | None = None
    """Where a line of a scenario's program is."""

    @property
    def status(self) -> int:
        return 2 if isinstance(self.result, str) else self.result.status

    @property
    def title(self) -> str:
        return f"{self.file}: {self.name}" if self.name else self.file

    def lines(self) -> Iterator[str]:
        """The places that one change breaks stand together, above that change."""
        if isinstance(result := self.result, str):
            yield result
            return
        yield from self._unreadable(result)
        yield from (f"{self.file}: {each}" for each in warning_lines(result.warnings))
        for change in result.changes:
            own = [each for each in result.findings if each.change == change.id]
            notes = [each for each in own if each.kind == Kind.note.name]
            yield from (self._worded(each) for each in own if each.kind != Kind.note.name)
            if notes:
                more = f" This is the first of {len(notes)} such places." if len(notes) > 1 else ""
                yield self._worded(notes[0]) + more
            if result.run and result.run.change == change.id:
                yield self._run(result)
            yield from _explained(result, change.id)
        if result.run and not result.run.change:
            yield self._run(result)
        yield f"{self.title}: {result.from_isa} to {result.to_isa}: {_counts(result)}"

    def cases(self) -> list[Case]:
        """One for each problem, or else one that passes."""
        case = partial(Case, self.file)
        if isinstance(result := self.result, str):
            return [case(self.name or "upgrade", None, 0, "error", result)]
        found = [
            case(self.name or "upgrade", None, 0, "error", x) for x in self._unreadable(result)
        ]
        problems: list[tuple[Breakage | RunComparison, str, str]] = [
            (each, each.change, self._worded(each))
            for each in result.findings
            if each.kind != Kind.note.name
        ]
        if _failed(result.run):
            problems.append((result.run, _FAILED_RUNS[result.run.outcome], self._run(result)))
        for each, what, text in problems:
            name = f"{f'{self.name}: ' if self.name else ''}{what} at {self._at(each)}"
            text = "\n".join([text, *_explained(result, each.change)])
            found.append(case(name, None if self.name else each.line, 0, "failure", text))
        return found or [case(self.name or "upgrade")]

    def _unreadable(self, result: UpgradeResult) -> Iterator[str]:
        return (f"{self._line(each.line)}: error: {each.message}" for each in result.unreadable)

    def _worded(self, finding: Breakage) -> str:
        rule = f" ({finding.rule})" if finding.rule else ""
        head = f"{self._at(finding)}: {Kind[finding.kind]}[{finding.change}]"
        return f"{head}: {finding.message}{rule}"

    def _run(self, result: UpgradeResult) -> str:
        run = result.run
        assert run
        if run.outcome != "differs":
            return f"{self.title}: run: {run.message}"
        change = f"[{run.change}]" if run.change else ""
        pe = "" if run.pe is None else f"PE{run.pe}: "
        return (
            f"{self._at(run)}: differs{change}: {pe}{run.message}\n"
            f"  under {result.from_isa}: {run.before}\n  under {result.to_isa}: {run.after}"
        )

    def _line(self, line: int) -> str:
        return self.place_of(line) if self.place_of else f"{self.file}:{line}"

    def _at(self, place: Breakage | RunComparison) -> str:
        if place.line:
            return self._line(place.line)
        if place.pc is not None:
            return f"{self.title}:{place.pc:#x}" + (f" <{place.symbol}>" if place.symbol else "")
        return self.title if place.command is None else f"{self.title}: command {place.command}"


def _failed(run: RunComparison | None) -> TypeGuard[RunComparison]:
    return bool(run and run.outcome in _FAILED_RUNS)


def _explained(result: UpgradeResult, name: str | None) -> Iterator[str]:
    for change in result.changes:
        if change.id == name:
            yield f"  since {change.isa}: {change.sentence}"
            if change.remedy:
                yield f"  remedy: {change.remedy}"


def _counts(result: UpgradeResult) -> str:
    counts = Counter(Kind[each.kind] for each in result.findings)
    parts = [f"{kind}: {counts[kind]}" for kind in Kind if counts[kind] and kind is not Kind.note]
    if _failed(result.run):
        parts.append(_FAILED_RUNS[result.run.outcome])
    if result.unreadable:
        parts.append(f"lines that cannot be read: {len(result.unreadable)}")
    doubted = [f"bundles not judged: {len(result.not_judged)}"] if result.not_judged else []
    return "; ".join((parts or ["no break found"]) + doubted)


def reports(paths: Iterable[Path], settings: batch.Settings) -> Iterator[Report]:
    """Raises RequestError if the server cannot be used at all."""
    for path in paths:
        if not (path.is_dir() or path.suffix.lower() in files.SUFFIXES):
            yield _program(path, settings)
            continue
        for file in files.find([path]):
            if isinstance(jobs := outcomes.jobs_of(file), Outcome):
                yield Report(one_line(str(file)), None, "\n".join(jobs.report))
            else:
                yield from (_scenario(each, settings) for each in jobs)


def _program(path: Path, settings: batch.Settings) -> Report:
    report = partial(Report, one_line(str(path)), None)
    try:
        return report(settings.client.upgrade(path, **settings.options, **settings.given(path, ())))
    except (RequestError, OSError, ValueError) as error:
        if isinstance(error, RequestError) and error.reason in FATAL:
            raise
        return report(batch.refusal_text(path, error))


def _scenario(job: Job, settings: batch.Settings) -> Report:
    report = partial(Report, file := one_line(str(job.file)), job.name)
    options = {name: settings.options[name] for name in _FOR_SCENARIOS}
    try:
        text = files.as_json([files.inlined(job.document.value, job.file.parent)])
        result = settings.client.upgrade(scenario=text, **options)
    except files.BadField as error:
        return report(f"{file}:{job.document.line(error.field) or 1}: error: {error}")
    except RequestError as error:
        if error.reason in FATAL:
            raise
        return report(outcomes.refusal_of(job, error))
    return report(result, partial(outcomes.assembly_place, job))


def as_json(found: Sequence[Report]) -> str:
    documents = [
        {"file": each.file}
        | ({"scenario": each.name} if each.name else {})
        | (
            {"status": 2, "unusable": {"message": each.result}}
            if isinstance(each.result, str)
            else each.result.model_dump(mode="json", exclude_none=True)
        )
        for each in found
    ]
    status = max(each.status for each in found)
    return json.dumps({"status": status, "files": documents}, indent=1) + "\n"
