"""How full a pool has been, if each tile takes room only until its last read.

A read proves that a tile has been live ever since it was last touched, so it adds the tile's size
to every bundle in between. Those bundles need not be kept. The last touches of the tiles that can
still be read cut the past into stretches, a read adds to whole stretches, and so the fullest
bundle of each stretch stands for all of it.
"""

from collections.abc import Mapping
from operator import indexOf
from typing import NamedTuple

from ptosim.engine.state.site import Site

Moment = tuple[int, Site | None]
"""A bundle: its number in the pool's own count, and its site."""


class Overflow(NamedTuple):
    """The read of `place` shows that `load` bytes were live at `moment`."""

    place: int
    load: int
    moment: Moment


class Liveness:
    __slots__ = ("clock", "load", "moments", "peaks", "spans")

    def __init__(self) -> None:
        self.clock = 0
        self.load = 0
        """The bytes that the latest bundle needed."""
        self.spans: dict[int, tuple[int, int]] = {}
        """When each tile was made and last touched, by its place, least recently touched first."""
        self.peaks: list[int] = []
        """In that order: the most bytes proved live after that touch, up to the next tile's."""
        self.moments: list[Moment] = []
        """When each of those peaks was reached."""

    def fork(self) -> "Liveness":
        fork = Liveness()
        fork.clock, fork.load, fork.spans = self.clock, self.load, self.spans.copy()
        fork.peaks, fork.moments = self.peaks[:], self.moments[:]
        return fork

    def overflow(self, reads: Mapping[int, int], pool_bytes: int) -> Overflow | None:
        """What reading tiles of these sizes would prove. Nothing changes."""
        if not reads or max(self.peaks) + sum(reads.values()) <= pool_bytes:
            return None
        places, peaks = list(self.spans), self.peaks[:]
        for place, size in reads.items():
            index = places.index(place)
            peaks[index:] = [peak + size for peak in peaks[index:]]
            if (most := max(peaks)) > pool_bytes:
                return Overflow(place, most, self.moments[peaks.index(most)])
        return None

    def advance(self, reads: Mapping[int, int], load: int, site: Site | None) -> None:
        """Count a bundle that reads these tiles, and needs `load` bytes with them."""
        self.clock += 1
        self.load, peaks, spans, now = load, self.peaks, self.spans, (self.clock, site)
        made = {}
        for place, size in reads.items():
            made[place] = spans[place][0], self.clock
            self.forget(place, size)
        if peaks and load > peaks[-1]:
            peaks[-1], self.moments[-1] = load, now
        spans.update(made)
        peaks += [0] * len(made)
        self.moments += [now] * len(made)

    def add(self, place: int, site: Site | None) -> None:
        """The latest bundle has made a tile."""
        self.spans[place] = self.clock, self.clock
        self.peaks.append(0)
        self.moments.append((self.clock, site))

    def forget(self, place: int, live_bytes: int = 0) -> None:
        """Join the stretches around a tile's last touch. It has held `live_bytes` since."""
        if place not in self.spans:
            return
        index, peaks = indexOf(self.spans, place), self.peaks
        for later in range(index, len(peaks)) if live_bytes else ():
            peaks[later] += live_bytes
        del self.spans[place]
        peak, moment = peaks.pop(index), self.moments.pop(index)
        if index and peak > peaks[index - 1]:
            peaks[index - 1], self.moments[index - 1] = peak, moment

    def live_at(self, clock: int, reads: Mapping[int, int]) -> list[int]:
        """The tiles, of those that can still be read, that were live at an earlier bundle."""
        return [
            place
            for place, (born, touched) in self.spans.items()
            if born <= clock and (clock <= touched or place in reads)
        ]
