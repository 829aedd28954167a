"""Every place in a program that a later revision breaks, with the change behind it."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.facts import Absent, Fact, Lacking
from ptosim.engine.check import Verdict
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.pace import paced
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.site import Site
from ptosim.engine.upgrade.blame import blame
from ptosim.engine.upgrade.readings import Reading, Subject
from ptosim.engine.upgrade.symptoms import Kind, Symptom, symptoms


class Breakage(NamedTuple):
    site: Site
    kind: Kind
    rule: str | None
    message: str
    step: Revision
    """The last of its `changes` is to blame."""


class Survey(NamedTuple):
    before: Reading
    breakages: list[Breakage]
    not_judged: list[Site]
    """The other bundles that the linter cannot judge under the later revision."""


def survey(subject: Subject, old: Revision, new: Revision) -> Survey:
    """Raises InvalidInput, AssemblyError or LimitExceeded if no part of the file can be used."""
    before, after = subject.under(old, advising=True), subject.under(new)

    @cache
    def under(step: Revision) -> dict[Symptom, str]:
        return symptoms(before, after if step is new else subject.under(step))

    def blamed(symptom: Symptom) -> Revision:
        return blame(old, new, lambda step: symptom in under(step))

    found = [Breakage(*each, text, blamed(each)) for each, text in paced(under(new).items())]
    # Where a change makes a bundle fault, it is not silent too.
    told = {(after.bundles[x.site].site, x.step) for x in found if x.site in after.bundles}
    for step in new.changes_since(old):
        for uses in step.changes[-1].silent_uses:
            found += [
                Breakage(site, Kind.silent, None, f"{name} {uses.case}".strip() + ".", step)
                for site, name in _places(uses, before, after)
                if (site, step) not in told
            ]
    broken = {after.bundles[x.site].site for x in found if x.site in after.bundles}
    doubted = [x.site for x in after.report.bundles if x.reason and x.site not in broken]
    return Survey(before, sorted(found, key=lambda x: x.site.line or x.site.pc or 0), doubted)


def _places(uses: Uses, before: Reading, after: Reading) -> Iterator[tuple[Site, str]]:
    for site, verdict in paced(after.verdicts.items()):
        earlier, name = before.verdicts.get(site), verdict.operation or ""
        if earlier and name in uses.names and _may_hold(uses, verdict, earlier):
            yield site, name
    for site, (command, *_) in paced(after.commands.items()):
        if isinstance(command, ScalarInstruction) and command.mnemonic in uses.names:
            yield site, command.mnemonic


def _may_hold(uses: Uses, verdict: Verdict, earlier: Verdict) -> bool:
    """After a fault the linter knows less, so what it knew under the older revision helps out."""
    if not isinstance(uses.condition, Fact):
        return uses.condition
    for each in verdict, earlier:
        answers = [_answer(uses.condition, review.call) for review in each.reviews]
        if any(answers) or (answers and None not in answers):
            return any(answers)
    return True


def _answer(condition: Fact[object], call: Call | None) -> bool | None:
    assert call
    try:
        return bool(call[condition])
    except Absent:
        return False
    except (Lacking, Trap):
        return None
