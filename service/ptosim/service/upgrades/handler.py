"""The call."""

from contextlib import suppress
from typing import Any

from ptosim.engine import loader, revisions
from ptosim.engine.errors import InvalidInput, LimitExceeded
from ptosim.engine.pace import paced
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image, symbol_at
from ptosim.engine.state.site import Site
from ptosim.engine.upgrade.blame import blame
from ptosim.engine.upgrade.readings import Reading
from ptosim.engine.upgrade.survey import Breakage, Survey, survey
from ptosim.engine.upgrade.symptoms import Kind
from ptosim.schema import upgrades
from ptosim.schema.upgrades import RunComparison, UpgradeRequest, UpgradeResult
from ptosim.service.handlers.reference import change_info
from ptosim.service.lab.context import Context
from ptosim.service.upgrades.cases import Case, case_of
from ptosim.service.upgrades.runs import Parting, Runs
from ptosim.service.wire.findings import unreadable_lines
from ptosim.service.wire.views import warnings_info


def upgrade_program(call: Context, request: UpgradeRequest) -> UpgradeResult:
    """List what a later revision breaks in a program or a scenario, and run it under both."""
    call.foresee(lengthy=True)
    new = revisions.named(request.to_isa or revisions.NAMES[-1])
    case = case_of(call, request)
    if revisions.NAMES.index(new.name) < revisions.NAMES.index(case.revision.name):
        raise InvalidInput("to_isa", f"{new.name} is older than {case.revision.name}")
    found = _survey(case, new, "assembly" if request.program is None else "program")
    image, breakages = (found.before.image, found.breakages) if found else (None, [])
    unreadable = found.before.report.unreadable if found else ()
    doubted = found.not_judged if found else []
    asked = case.has_inputs if request.run is None else request.run
    run, blamed = None, None
    if asked or (request.run is None and found and _is_whole(found.before)):
        run, blamed = _compare(call, case._replace(has_inputs=asked), new, breakages, image)
    steps = {each.step for each in breakages} | {blamed}
    broken = any(each.kind is not Kind.note for each in breakages)
    parted = bool(run and run.outcome in ("differs", "incomplete"))
    notices = loader.overruled(request.from_isa, case.revision) + (image.warnings if image else ())
    return UpgradeResult(
        status=2 if unreadable else int(broken or parted),
        from_isa=case.revision.name,
        to_isa=new.name,
        findings=[_finding(each, case, image) for each in paced(breakages)],
        run=run,
        changes=[change_info(each) for each in new.history(case.revision) if each in steps],
        not_judged=[(each.line or each.pc or 0) - case.as_words for each in doubted],
        warnings=warnings_info(image, notices),
        unreadable=unreadable_lines(unreadable),
    )


def _survey(case: Case, new: Revision, field: str) -> Survey | None:
    try:
        return survey(case.subject, case.revision, new) if case.subject else None
    except InvalidInput as error:
        raise InvalidInput(field, error.cause) from None


def _is_whole(reading: Reading) -> bool:
    """It brings its own data, and a place to start."""
    labels = reading.program.labels.keys()
    return bool(reading.image or (reading.program.has_data and labels & {"_start", "main"}))


def _compare(
    call: Context, case: Case, new: Revision, breakages: list[Breakage], image: Image | None
) -> tuple[RunComparison, Revision | None]:
    """With the step of the change that is to blame."""
    try:
        runs = Runs(call, case)
        if case.has_inputs and runs.before.refusal:
            raise runs.before.refusal
        if not runs.before.machine:
            message = f"Under {case.revision.name} it {runs.before.text}."
            return RunComparison(outcome="skipped", message=message), None
        if (ending := runs.ending(new)).unknown:
            message = f"Under {new.name} it {ending.text}."
            return RunComparison(outcome="incomplete", message=message), None
        parting = runs.parting(new, ending)
    except LimitExceeded as error:
        return RunComparison(outcome="incomplete", message=f"A run reached {error.limit}."), None
    if not parting:
        message = f"Under both it {runs.before.text}, with the same results."
        return RunComparison(outcome="same", message=message), None
    step = _cause(parting, case, new, breakages)
    what, before, after = parting.contrast
    return RunComparison(
        outcome="differs",
        message=f"The first result to differ is {what}.",
        before=before,
        after=after,
        change=step.changes[-1].id if step else None,
        pe=parting.pe,
        **_place(parting.site, image),
    ), step


def _cause(
    parting: Parting, case: Case, new: Revision, breakages: list[Breakage]
) -> Revision | None:
    """More runs are needed only where the findings leave it in doubt."""
    site = parting.site
    here = [x for x in breakages if x.site in (Site(site.line), Site(pc=site.pc))]
    if len(steps := {each.step for each in here if each.kind is not Kind.note}) == 1:
        return steps.pop()
    with suppress(LimitExceeded):
        return blame(case.revision, new, parting.shows)
    return None


def _finding(breakage: Breakage, case: Case, image: Image | None) -> upgrades.Breakage:
    site, change = breakage.site, breakage.step.changes[-1]
    return upgrades.Breakage(
        kind=breakage.kind.name,
        message=breakage.message,
        change=change.id,
        remedy=change.remedy,
        rule=breakage.rule,
        **_place(Site(command=site.line - 1) if case.as_words and site.line else site, image),
    )


def _place(site: Site, image: Image | None) -> dict[str, Any]:
    return {**site._asdict(), "symbol": symbol_at(image, site.pc)}
