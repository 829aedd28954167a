"""How two readings of one program differ. Nothing here knows any change."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from ptosim.engine.asm import format_command
from ptosim.engine.bundle.call import Known
from ptosim.engine.check import Reason, Verdict
from ptosim.engine.isa.commands import (
    Command,
    Illegal,
    ScalarInstruction,
    SharedBinding,
    TileBinding,
    keeping,
)
from ptosim.engine.pace import paced
from ptosim.engine.revisions.fetching import THIS_REVISION
from ptosim.engine.state.site import Site
from ptosim.engine.upgrade.readings import Reading

_VISIBLE = "data_type", "layout", "valid_rows", "valid_columns"
"""The parts of a descriptor that decide a program's results."""


class Kind(StrEnum):
    """The name is public; the value says it in words."""

    assembly = "stops assembling"
    fault = "will fault"
    silent = "may silently differ"
    unimplemented = "is not implemented in ptosim"
    note = "note"
    """It differs, to no effect that can be seen."""


class Symptom(NamedTuple):
    site: Site
    kind: Kind
    rule: str | None = None


Symptoms = Iterator[tuple[Symptom, str]]
"""Each with a sentence."""


def symptoms(old: Reading, new: Reading) -> dict[Symptom, str]:
    known = dict(_troubles(old))
    found = {each: text for each, text in _troubles(new) if each not in known}
    return found | dict(_other_results(old, new)) | dict(_other_commands(old, new))


def _troubles(reading: Reading) -> Symptoms:
    for error in reading.report.unreadable:
        yield Symptom(Site(error.line), Kind.assembly), error.message
    for finding in reversed(reading.report.findings):  # so that the first of a rule is kept
        if finding.severity == "error":
            yield Symptom(finding.site, Kind.fault, finding.rule.id), finding.message
    revision = reading.program.revision
    for verdict in reading.report.bundles:
        if verdict.reason is Reason.unimplemented:
            cases = ", or ".join(revision.gaps(verdict.operation or ""))
            yield Symptom(verdict.site, Kind.unimplemented), f"{verdict.operation} {cases}".strip()
    foreign = reading.image.foreign if reading.image else {}
    for site, (command, *_) in paced(reading.commands.items()):
        if site.pc in foreign:
            cause = command.reason if isinstance(command, Illegal) else "it selects no operation"
            text = f"This word is no instruction in {revision.name}: {cause}."
            yield Symptom(site, Kind.fault, THIS_REVISION.id), text
        elif isinstance(command, ScalarInstruction) and revision.gaps(command.mnemonic):
            yield Symptom(site, Kind.unimplemented), command.mnemonic


def _other_commands(old: Reading, new: Reading) -> Symptoms:
    """The same word, or the same text, is another command."""
    for site, after in paced(new.commands.items()):
        before = old.commands.get(site, after)
        if before == after or any(isinstance(each, Illegal) for each in before + after):
            continue
        if list(map(keeping, after)) == before:
            freed, bundle = [x for each in after for x in _freed(each)], old.bundles.get(site)
            if needed := [x for x in freed if not bundle or x in bundle.outliving]:
                names = " and ".join(dict.fromkeys(needed))
                yield Symptom(site, Kind.silent), f"It frees {names}, which may be read again."
            else:
                yield Symptom(site, Kind.note), "It frees only tiles that are not read again."
        elif len(before) == len(after) == 1:
            was = format_command(before[0], old.program.revision)
            now = format_command(after[0], new.program.revision)
            yield Symptom(site, Kind.silent), f"This was `{was}`, and is now `{now}`."


def _freed(command: Command) -> list[str]:
    if isinstance(command, TileBinding):
        return [str(each) for n, each in enumerate(command.sources) if command.last_use >> n & 1]
    if isinstance(command, SharedBinding) and command.last_use:
        return [f"S{command.shared_id}"]
    return []


def _other_results(old: Reading, new: Reading) -> Symptoms:
    """From sources that are alike, a legal bundle makes a tile of another kind or shape."""
    for site, after in paced(new.verdicts.items()):
        if (before := old.verdicts.get(site)) and (text := _other_result(before, after)):
            yield Symptom(site, Kind.silent), text


def _other_result(before: Verdict, after: Verdict) -> str | None:
    if before.illegal or after.illegal:
        return None
    for was, now in zip(before.reviews, after.reviews, strict=False):
        assert was.call and now.call
        if not any(map(_difference, was.call.tiles, now.call.tiles)):
            for text in filter(None, map(_difference, was.results, now.results)):
                return f"{after.operation}'s result had {text}."
    return None


def _difference(before: Known, after: Known) -> str | None:
    parts = (x for x in _VISIBLE if x in before and x in after and before[x] != after[x])
    return next((f"{x} {before[x]}, and now has {after[x]}" for x in parts), None)
