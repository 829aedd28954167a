"""What a pool, Local or Shared, says when it is full."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, NoReturn

from ptosim.engine.state.fault import Fault, Rule, Trap
from ptosim.engine.state.liveness import Liveness, Overflow
from ptosim.engine.state.site import Site

_MOST_LISTED = 12


class Holder(NamedTuple):
    name: str
    size: int
    site: Site | None

    def __str__(self) -> str:
        return f"{self.name} ({self.size} bytes{f', made at {self.site}' if self.site else ''})"


class Pool(NamedTuple):
    """A pool as a message sees it."""

    rule: Rule
    name: str
    size: int
    holders: Mapping[int, Holder]
    """By register, or by Shared id."""
    pe: int | None = None

    def refuse(self, asked: int, staying: Iterable[int], advice: str = "") -> NoReturn:
        """There is no room for `asked` bytes beside the tiles in these places."""
        holders = [self.holders[place] for place in staying]
        used = sum(each.size for each in holders)
        cause = f"{asked} bytes are asked for, and {used} are in use: {_listed(holders, used)}."
        self._fail(asked + used, f"{cause} {advice}".strip())

    def refuse_read(self, past: Liveness, reads: Mapping[int, int], found: Overflow) -> NoReturn:
        """A read has proved that the pool was overfull before."""
        clock, site = found.moment
        proving = list(reads)[: list(reads).index(found.place) + 1]
        live = past.live_at(clock, {place: reads[place] for place in proving})
        made = [place for place in live if past.spans[place][0] == clock]
        asked = sum(self.holders[place].size for place in made)
        used = found.load - asked
        listed = _listed([self.holders[place] for place in live if place not in made], used)
        when = f"at {site}" if site else "when the host last needed room"
        amounts = f"{asked} bytes were asked for, and {used}" if asked else f"{used} bytes"
        self._fail(
            found.load,
            f"This read shows that {self.holders[found.place].name} was still live {when}, "
            f"where {amounts} were in use: {listed}.",
        )

    def _fail(self, load: int, cause: str) -> NoReturn:
        expected = f"at most {self.size} bytes in all"
        raise Trap(Fault(self.rule, self.name, expected, str(load), pe=self.pe, cause=cause))


def _listed(holders: Iterable[Holder], total: int) -> str:
    """The largest, by their present names."""
    shown = sorted(holders, key=lambda each: -each.size)[:_MOST_LISTED]
    rest = total - sum(each.size for each in shown)
    others = [f"{rest} bytes in other tiles"] if rest else []
    return ", ".join([*map(str, shown), *others])
