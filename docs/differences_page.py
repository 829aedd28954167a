"""What differs between any two revisions, from the changes that lie between them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from docs.tables import table
from ptosim.engine.revisions.change import Change
from ptosim.engine.revisions.revision import Revision

INTRODUCTION = """\
# Differences between revisions

This page has a section for each pair of [revisions](revisions.md). [Changes](changes.md) describes
every change, with its remedy, and [`ptosim upgrade`](upgrade.md) finds those that touch your
program. `GET /v1/revisions/{isa}?since=EARLIER` gives the changes of one pair. A change that a
later one takes back on the way is left out."""


def differences_page(revisions: Sequence[Revision]) -> Iterator[str]:
    pairs = {f"{old.name} to {new.name}": (old, new) for old, new in combinations(revisions, 2)}
    yield INTRODUCTION
    yield " · ".join(f"[{name}](#{name.replace('.', '').replace(' ', '-')})" for name in pairs)
    for title, (old, new) in pairs.items():
        changes = {step.changes[-1]: step.name for step in new.changes_since(old)}
        loud = [each for each in changes if not each.silent]
        lists = {
            "Operations that are gone": _beyond(old.operations, new.operations),
            "New operations": _beyond(new.operations, old.operations),
            "Scalar instructions that are gone": _beyond(old.instructions, new.instructions),
            "New scalar instructions": _beyond(new.instructions, old.instructions),
            "Changes that can break a program": [_link(x, changes[x]) for x in loud if x.remedy],
            "Changes that need no remedy": [_link(x, changes[x]) for x in loud if not x.remedy],
        }
        yield f"## {title}"
        yield "\n".join(f"- **{name}:** {', '.join(each)}" for name, each in lists.items() if each)
        rows = ((_link(x, isa), x.sentence) for x, isa in changes.items() if x.silent)
        yield table(("Changes that can silently alter results", "What is different"), rows)


def _beyond(names: Iterable[str], others: Iterable[str]) -> list[str]:
    return sorted({*names} - {*others})


def _link(change: Change, isa: str) -> str:
    return f"[`{change.id}`](changes.md#{isa.replace('.', '')})"
