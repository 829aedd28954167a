"""Where the memory that two runs leave differs. A symbol's bytes are compared wherever it lies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.diagnose.diff.flow import Flow
from ptosim.engine.diagnose.diff.writers import NOBODY
from ptosim.engine.pace import paced
from ptosim.engine.run.image import Image
from ptosim.engine.state.memory import Addresses
from ptosim.engine.state.pages import PAGE_BYTES


class Differing(NamedTuple):
    """Of the bytes that one run has stored."""

    address: int
    counterpart: int
    """The first of them, in this run and in the other."""
    writers: set[int]
    final: bool
    """No bundle loaded them afterwards, as one would if they were only scratch."""


def differing(own: Flow, other: Flow, only: Sequence[range]) -> Differing | None:
    """With `only`, just those addresses count. Without, scratch of one run alone does not."""
    memories = [each.end.machine.state.memory for each in (own, other)]
    moves, found = _Moves(own.image, other.image), dict[bool, Differing]()
    for number, page in paced(sorted(own.writers.pages.items()), 16):
        offsets = np.flatnonzero(page.writers != NOBODY)
        addresses = offsets.astype(np.uint64) + number * PAGE_BYTES
        counterparts, loaded = moves.of(addresses), page.loaded[offsets]
        ours, theirs = (
            memory.gather(each, np.dtype(np.uint8))
            for memory, each in zip(memories, (addresses, counterparts), strict=True)
        )
        counts = _within(addresses, only) if only else ~loaded | other.writers.wrote(counterparts)
        for final in True, False:
            if (lanes := np.flatnonzero((ours != theirs) & counts & (loaded != final))).size:
                first = Differing(
                    int(addresses[lanes[0]]), int(counterparts[lanes[0]]), set(), final
                )
                found.setdefault(final, first).writers.update(page.writers[offsets[lanes]].tolist())
    return found.get(True) or found.get(False)


def _within(addresses: Addresses, spans: Sequence[range]) -> NDArray[np.bool_]:
    inside = np.zeros(len(addresses), bool)
    for each in spans:
        inside |= (each.start <= addresses) & (addresses < each.stop)
    return inside


class _Moves:
    """From the addresses of one build to those of another."""

    def __init__(self, own: Image | None, other: Image | None) -> None:
        ours, theirs = (each.symbols if each else {} for each in (own, other))
        moved = sorted(
            (each.address, each.size, (theirs[name].address - each.address) % (1 << 64))
            for name, each in ours.items()
            if each.size and each.kind != "absolute" and name in theirs
        )
        self.starts, self.sizes, self.distances = np.array([(0, 0, 0), *moved], np.uint64).T

    def of(self, addresses: Addresses) -> Addresses:
        at = self.starts.searchsorted(addresses, "right") - 1
        moved: Addresses = self.distances[at] * (addresses - self.starts[at] < self.sizes[at])
        return addresses + moved
