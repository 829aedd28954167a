"""The watcher that only counts turns, and so lets a run go on in compiled code."""

from collections.abc import Callable

import numpy as np

from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.watcher import Watcher
from ptosim.engine.diagnose.history.events import Turns
from ptosim.engine.isa.registers import PES
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry
from ptosim.engine.state.events import EVENT_WORDS, FUNCTION, KIND, LOCAL_TILES, PE, SITE
from ptosim.engine.state.site import Site

_END, _LOG = EVENT_WORDS, EVENT_WORDS + 1


@Entry
def note(port: int) -> int:
    """Add a bundle's PE and site to the log, which follows the event."""
    words = pointers.words(port)
    if words[KIND] == LOCAL_TILES:
        end = words[_END]
        words[end], words[end + 1], words[_END] = words[PE], words[SITE], end + 2
    return 0


class Tally(Watcher):
    """For one leg of at most `steps`. Each could commit a bundle on every PE."""

    def __init__(self, turns: Turns, steps: int) -> None:
        self._turns, self._words = turns, np.empty(_LOG + 2 * len(PES) * (steps + 1), np.int64)
        self._words[_END] = _LOG
        self._site_at: Callable[[int], Site] = Site

    def committed(self, step: Step) -> None:
        for pe, part in step.parts.items():
            self._turns[pe, part.site] += 1

    def port(self, seconds: float, site_at: Callable[[int], Site]) -> int:
        if not note.code.ready(seconds):
            return 0
        self._site_at, self._words[FUNCTION] = site_at, note.code.address
        return pointers.address_of(self._words)

    def close(self) -> None:
        pes, sites = self._words[_LOG : self._words[_END]].reshape(-1, 2).T
        for pe in PES:
            found, counts = np.unique(sites[pes == pe], return_counts=True)
            for word, count in zip(found.tolist(), counts.tolist(), strict=True):
                self._turns[pe, self._site_at(word)] += count
