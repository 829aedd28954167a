"""The record of what a run read from memory or wrote to it."""

from typing import Literal, NamedTuple

import numpy as np

from ptosim.engine.isa.datatypes import Bits
from ptosim.engine.state.memory import Addresses

_END = 1 << 64


class Access(NamedTuple):
    """Runs of `length` bytes: `rows` of them, `stride` apart, or one at each of many addresses."""

    kind: Literal["load", "store", "prefetch"]
    address: int | Addresses
    length: int
    rows: int = 1
    stride: int = 0
    data: Bits | None = None
    """What a plain store put there, run after run. An atomic one does not say."""

    def bounds(self) -> tuple[int, int]:
        """A start and an end between which all its bytes lie. This is quick, and may be loose."""
        if isinstance(self.address, int):
            end = self.address + (self.rows - 1) * (self.stride % _END) + self.length
            if end <= _END:
                return self.address, end
        elif self.address.size:
            return int(self.address.min()), int(self.address.max()) + self.length
        return 0, _END

    def starts(self) -> Addresses:
        """The address of each run, in order."""
        return np.ravel(self.address + np.arange(self.rows, dtype=np.uint64) * (self.stride % _END))

    def ranges(self) -> list[tuple[int, int]]:
        """The bytes touched, as (address, length) in rising order, with neighbours merged."""
        if not self.length:
            return []
        spans = [(start, start + self.length) for start in np.unique(self.starts()).tolist()]
        if spans and spans[-1][1] > _END:
            spans.insert(0, (0, spans[-1][1] - _END))
        merged: list[tuple[int, int]] = []
        for start, stop in spans:
            if merged and start <= sum(merged[-1]):
                start = merged.pop()[0]
            merged.append((start, min(stop, _END) - start))
        return merged
