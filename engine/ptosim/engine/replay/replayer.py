"""One run's use of a bench: who has the tiles, and what is learnt from a miss."""

import logging
from collections.abc import Callable, Iterator

from ptosim.engine.bundle.commit import Step
from ptosim.engine.native import tiers
from ptosim.engine.native.tables import Table
from ptosim.engine.native.tiers import Tier
from ptosim.engine.replay import layout, player, scattered
from ptosim.engine.replay.bench import Bench
from ptosim.engine.replay.mirror import Mirror
from ptosim.engine.replay.paging import Pager
from ptosim.engine.replay.repeats import Repeats
from ptosim.engine.replay.tapes import Caster, Tape, Uncompiled, tape_of
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State

_LOG = logging.getLogger("ptosim.replay")

_FUEL = 1 << 26
"""What tapes may cost before Python is given a chance to end the run: tens of milliseconds."""
_WORTH_LOADING = 32
"""So many bundles pay for moving the tiles to compiled code and back."""
_LONGEST_REST = 255
_MOST_TAPES = 64
"""For one key. Each is for some values of the GPRs, or for one way through a test of payloads."""
_LONGEST_BACKOFF = 256


class Replayer:
    """While the tiles are `loaded`, those in the state may be out of date."""

    def __init__(self, revision: Revision, state: State, site_at: Callable[[int], Site]) -> None:
        self.state = state
        self.bench = Bench.borrow(revision, self.state.tiles[0].options)
        self.fields = fields = self.bench.fields
        for name in "loaded", "logged", "distinct", "logging", "watch", "flags", "bundles", "miss":
            fields[name] = 0
        fields["commit"] = player.commit.code.address
        for pe, registers in enumerate(self.state.scalars):
            fields["slots"][layout.REGISTER_SLOTS + pe] = registers.words.buffer_info()[0]
        self._mirror = Mirror(self.bench, site_at)
        self.site, self.site_of = self._mirror.word_of, self._mirror.site_of
        self._rest = self._resting = self._bundles_at_load = 0

    def reach(self, bus: Bus, readable: Table, writable: Table) -> None:
        """Use the pages that this Bus hands out."""
        self.pager, self._tables = Pager(bus, writable), (readable, writable)
        self.fields["readable"], self.fields["writable"] = readable.address, writable.address

    def close(self) -> int:
        """Gives the count of bundles that were replayed."""
        self.surrender()
        bundles = int(self.fields["bundles"])
        self.bench.give_back()
        return bundles

    def refuel(self) -> bool:
        """Before compiled code runs, with an empty log. Says whether every node is now void."""
        self.fields["fuel"] = _FUEL
        if full := self.bench.full:
            self.surrender()
            self.bench.forget()
        if not self.fields["loaded"]:
            self._mirror.clear()
        return full

    def take_miss(self) -> int:
        miss, self.fields["miss"] = int(self.fields["miss"]), layout.NOTHING
        return layout.BREATH if miss and self.bench.full else miss

    def supply(self, miss: int) -> bool:
        """Give compiled code the tiles or the page that it lacks, if that can be done."""
        if miss == layout.TILES:
            return not self.rests(True) and self._load()
        page, storing = int(self.fields["page"]), bool(self.fields["storing"])
        if miss == layout.MANY_PAGES:
            return self.pager.supply_all(scattered.missed_pages(page), storing)
        return miss == layout.PAGES and self.pager.supply(page, storing)

    def rests(self, counted: bool) -> bool:
        """Where Python has had to take many of the bundles, it keeps the tiles for a while."""
        resting = self._resting > 0 and tiers.current is Tier.auto
        self._resting -= resting and counted
        return resting

    def _load(self) -> bool:
        fields = self.fields
        fields["arena"], fields["free"] = fields["arena_start"], 0
        fields["loaded"], self._bundles_at_load = self._mirror.load(self.state), fields["bundles"]
        return bool(fields["loaded"])

    def update(self) -> None:
        """Let Python read the tiles."""
        if self.fields["loaded"]:
            self._mirror.unload(self.state)

    def surrender(self) -> None:
        """Let Python change them."""
        if self.fields["loaded"]:
            self.update()
            paid = self.fields["bundles"] - self._bundles_at_load >= _WORTH_LOADING
            self._rest = self._resting = 0 if paid else min(2 * self._rest + 1, _LONGEST_REST)
            self.fields["loaded"] = False

    def record(self, caster: Caster) -> bool:
        """Make the tape that was missed, or say that Python must take the bundle."""
        bench, key = self.bench, int(self.fields["hash"])
        failures, forced = bench.failed(key), tiers.current is Tier.compiled
        if key in bench.awaited:
            due = all(code.ready() for code in bench.awaited[key])
        else:  # a failure may be that of this one time
            due = failures % _LONGEST_BACKOFF == 0 or failures.bit_count() == 1
        if not (due or forced) or bench.variants[key] == _MOST_TAPES:
            return False
        self.update()
        bench.awaited.pop(key, None)
        places = self.fields["places"][: self.fields["length"]].tolist()
        try:
            bench.add(tape_of(self.state, caster, places, bench.kinds, bench.heap, bench.scratch))
        except tiers.CompilerError:
            raise
        except Uncompiled as lack:
            bench.awaited[key] = lack.args
            return False
        except Exception:  # a fault, or any of the ways in which NumPy code can refuse a stand-in
            _LOG.debug("Python keeps this bundle", exc_info=True)
            return False
        return True

    def steps(self) -> Repeats[Step]:
        """Those in the log."""
        entries = self.bench.entries[: self.fields["distinct"]]
        keys = zip(entries["what"].tolist(), entries["sources"].tolist(), strict=True)
        order = self.bench.log[: self.fields["logged"]].copy()
        return Repeats(list(map(self.bench.steps.__getitem__, keys)), order)

    def departures(self) -> Iterator[tuple[Tape, Site | None, int]]:
        """How often each tape that needs one was played at each site. This empties the log."""
        entries = self.bench.entries[: self.fields["distinct"]]
        self.fields["logged"] = self.fields["distinct"] = 0
        for what, _, site, _, times in entries[entries["departs"] != 0].tolist():
            yield self.bench.tapes[what >> 40], self.site_of(site), times
