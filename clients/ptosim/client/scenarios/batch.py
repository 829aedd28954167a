"""Running many files, in this process or in several, with their outcomes in order."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from ptosim import client
from ptosim.client.outcome import Outcome
from ptosim.client.processes import in_processes
from ptosim.client.scenarios import goldens, outcomes, runners
from ptosim.client.scenarios.outcomes import Job
from ptosim.service.scenarios.runs import with_isa


class Settings(NamedTuple):
    server: str | None
    ca_file: Path | None
    trace: bool
    update: bool
    deny: tuple[str, ...]
    isa: str | None


def run_files(files: list[Path], settings: Settings, processes: int) -> Iterator[Outcome]:
    if settings.update:  # in one process, since two files may record into one
        yield from _update(files, settings)
        return
    if processes == 1:
        for file in files:
            yield from _run_file(file, settings, 0, 1)
        return
    # With few files, each is cut into parts, so that no process stands idle.
    parts = -(-4 * processes // len(files))
    work = [(file, part) for file in files for part in range(parts)]
    chunk = max(1, len(work) // (32 * processes))
    for done in in_processes(partial(_run_part, settings, parts), work, processes, chunk):
        yield from done


@cache
def _runner(settings: Settings) -> runners.Runner:
    run: runners.Runner = runners.here
    if settings.server is not None:
        run = partial(runners.on_server, client.connect(settings.server, ca_file=settings.ca_file))
    return lambda scenario, trace, record, deny: run(
        with_isa(scenario, settings.isa), trace, record, deny
    )


def _run_part(settings: Settings, parts: int, work: tuple[Path, int]) -> list[Outcome]:
    return list(_run_file(work[0], settings, work[1], parts))


def _run_file(file: Path, settings: Settings, part: int, parts: int) -> Iterator[Outcome]:
    jobs = outcomes.jobs_of(file)
    if isinstance(jobs, Outcome):
        if part == 0:
            yield jobs
    else:
        for job in jobs[part * len(jobs) // parts : (part + 1) * len(jobs) // parts]:
            yield outcomes.run(_runner(settings), job, settings.trace, deny=settings.deny)


def _update(files: list[Path], settings: Settings) -> Iterator[Outcome]:
    run = partial(outcomes.run, _runner(settings), trace=settings.trace, deny=settings.deny)
    updater = goldens.Updater(files, partial(run, record=True))
    for file in files:
        jobs = outcomes.jobs_of(file)
        yield from [jobs] if isinstance(jobs, Outcome) else _updated(file, jobs, run, updater)


def _updated(
    file: Path, jobs: list[Job], run: Callable[..., Outcome], updater: "goldens.Updater"
) -> list[Outcome]:
    """A scenario counts as updated only once its new text has passed."""
    before = [run(job, record=True) for job in jobs]
    failed = [pair for pair in zip(jobs, before, strict=True) if pair[1].status == "failed"]
    if not failed:
        return before
    try:
        updater.record(file, failed)
    except (ValueError, OSError) as error:
        failed[0][1].report.append(f"{file}: error: {error}")
        return before
    again = outcomes.jobs_of(file)
    after = [again] if isinstance(again, Outcome) else list(map(run, again))
    for old, new in zip(before, after, strict=False):
        if (old.status, new.status) == ("failed", "passed"):
            new.status, new.report = "updated", old.report
    return after
