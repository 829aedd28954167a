"""`--update`: recording what happened, in a scenario's text and in the files that it expects."""

import base64
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ptosim.client.outcome import Outcome
from ptosim.client.scenarios import files, outcomes, update
from ptosim.client.scenarios.outcomes import Job
from ptosim.service.scenarios import documents


class Updater:
    """For one command, which runs these files. `run` gives an outcome with what it recorded."""

    def __init__(self, running: Sequence[Path], run: Callable[[Job], Outcome]) -> None:
        self._running, self._run = {each.resolve(): each for each in running}, run

    def record(self, file: Path, failed: list[tuple[Job, Outcome]]) -> None:
        """Rewrite the expectations that were not met. Raises ValueError before it changes any."""
        changes = [each for job, outcome in failed for each in _changes(job, outcome)]
        goldens = {
            path: (data, job)
            for job, outcome in failed
            for path, data in _wishes(job, outcome)
            if data is not None
        }
        text = documents.decode(file.read_bytes())
        for document in documents.load(text):
            for _, path in _named(file, document.value, "given"):
                if path.resolve() in goldens:
                    raise ValueError(f"--update will not overwrite {path}, which is also given")
        for path, (data, job) in goldens.items():
            self._require_agreement(path, data, job)
        if changes:
            text = update.updated(text, changes)
            documents.load(text)
            file.write_bytes(text.encode())
        for path, (data, _) in goldens.items():
            path.write_bytes(data)

    def _require_agreement(self, golden: Path, data: bytes, writer: Job) -> None:
        """A scenario that this command does not run has a say only if the file now suits it."""
        for file, shown in self._users.get(golden, ()):
            for job in _jobs(file):
                if golden not in (x.resolve() for _, x in _named(file, job.document.value)):
                    continue
                outcome, running = self._run(job), file.resolve() in self._running
                wishes = [wish for path, wish in _wishes(job, outcome) if path == golden]
                if None in wishes or (running and set(wishes) - {data}):
                    rival = f"{outcome.name!r} in {file}"
                    if (file, job.number) == (writer.file, writer.number):
                        rival = "another of this scenario's expectations"
                    raise ValueError(
                        f"--update will not overwrite {shown}: {rival} wants other contents in "
                        "it. Give each a file of its own"
                    )

    @cached_property
    def _users(self) -> dict[Path, list[tuple[Path, Path]]]:
        """By expected file, the scenario files that name it, among these and their neighbours."""
        known = dict(self._running)
        for folder in {each.parent for each in self._running.values()}:
            beside = (each for each in sorted(folder.iterdir()) if files.is_listed(each, folder))
            known = {each.resolve(): each for each in beside if each.is_file()} | known
        users: dict[Path, list[tuple[Path, Path]]] = {}
        for file in known.values():
            named = (path for job in _jobs(file) for _, path in _named(file, job.document.value))
            for golden, shown in {each.resolve(): each for each in named}.items():
                users.setdefault(golden, []).append((file, shown))
        return users


def _jobs(file: Path) -> list[Job]:
    return jobs if isinstance(jobs := outcomes.jobs_of(file), list) else []


def _named(file: Path, scenario: Any, part: str = "expect") -> Iterator[tuple[str, Path]]:
    """Each entry that names a file, as in `expect.memory[0]`, with that file."""
    for field, entry in files.arrays(scenario, part):
        yield field.rpartition(".")[0], file.parent / files.file_of(entry)


def _wishes(job: Job, outcome: Outcome) -> Iterator[tuple[Path, bytes | None]]:
    """What a scenario would have in each file that it expects. None is what the file has now."""
    failures = outcome.result.failures if outcome.result else None
    if failures is None:
        return
    judged = not any(each.field == "expect" for each in failures)
    for entry, path in _named(job.file, job.document.value):
        own = {x.field: x.recorded for x in failures if x.field.startswith(entry)}
        if recorded := own.get(f"{entry}.data"):
            yield path.resolve(), base64.b64decode(json.loads(recorded))
        elif judged and not own:
            yield path.resolve(), None


def _changes(job: Job, outcome: Outcome) -> Iterator[update.Change]:
    """Those to the scenario's own text."""
    in_files = {f"{entry}.data" for entry, _ in _named(job.file, job.document.value)}
    for failure in outcome.result.failures if outcome.result else ():
        if failure.recorded is not None and failure.field not in in_files:
            path, value = documents.path_of(failure.field), json.loads(failure.recorded)
            yield update.Change(job.number, path, value)
