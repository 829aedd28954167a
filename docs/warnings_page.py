"""The entries in warnings.md."""

from collections.abc import Iterator

from ptosim.engine.diagnose.catalog import WARNINGS, WATCHED, WarningKind
from ptosim.engine.isa.departures import is_departure
from ptosim.service.examples import warning_examples


def warning_entries() -> Iterator[str]:
    yield "## Bugs that raise no fault"
    for kind in WATCHED:
        yield from _entry(kind)
    yield "## Warnings that are always on"
    departures = [each for each in WARNINGS.values() if is_departure(each.id)]
    for kind in WARNINGS.values():
        if kind not in (*WATCHED, *departures):
            yield from _entry(kind)
    yield "### Departures"
    yield (
        "Each use of a [departure from the specification]"
        "(programs.md#departures-from-the-specification) is a warning too: "
        + ", ".join(f"`{each.id}`" for each in departures)
        + "."
    )


def _entry(kind: WarningKind) -> Iterator[str]:
    yield f"### {kind.id}"
    yield from filter(None, (kind.sentence, kind.details))
    if example := warning_examples().get(kind.id):
        yield f"```yaml\n{example}```"
