"""Warnings. The class has another name because Python has a `Warning` of its own."""

from collections import Counter
from collections.abc import Iterator

from attrs import evolve, frozen

from ptosim.engine.state.site import Site

MOST_NOTICES = 10_000


@frozen
class Notice:
    """Something that changes no result but deserves a look, once for each place."""

    id: str
    message: str
    pc: int | None = None
    line: int | None = None
    pe: int | None = None
    """The first PE that met it."""
    count: int = 1
    command: int | None = None
    """The place in a dispatch that has neither lines nor addresses."""


class Notices:
    """Those of one run, in the order in which they arose. Further places are left out."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, Site], Notice] = {}
        self._counts: Counter[tuple[str, Site]] = Counter()

    def add(
        self,
        id: str,
        message: str,
        pe: int | None,
        pc: int | None,
        line: int | None,
        count: int = 1,
    ) -> None:
        self.add_at(id, message, pe, Site(line, pc), count)

    def add_at(self, id: str, message: str, pe: int | None, site: Site, count: int = 1) -> None:
        place = id, site
        if place not in self._first:
            if len(self._first) == MOST_NOTICES:
                return
            self._first[place] = Notice(id, message, site.pc, site.line, pe, 1, site.command)
        self._counts[place] += count

    def __iter__(self) -> Iterator[Notice]:
        return (evolve(each, count=self._counts[place]) for place, each in self._first.items())
