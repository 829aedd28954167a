"""Room for what compiled code reads at every bundle. It runs much faster if that lies together."""

import numpy as np

from ptosim.engine.native.pointers import address_of
from ptosim.engine.replay.stand_ins import Values

LINE_BYTES = 64
_CHUNK_BYTES = 1 << 18


def aligned(size: int) -> Values:
    space = np.empty(size + LINE_BYTES, np.uint8)
    return space[-address_of(space) % LINE_BYTES :][:size]


class Heap:
    def __init__(self) -> None:
        self._free = aligned(0)
        self.bytes = 0

    def place(self, values: Values) -> Values:
        """A copy, which keeps its room for as long as it lives."""
        size = values.nbytes + -values.nbytes % 8
        if size > len(self._free):
            self._free = aligned(max(size, _CHUNK_BYTES))
            self.bytes += len(self._free)
        copy = np.ndarray(values.shape, values.dtype, self._free)
        copy[...], self._free = values, self._free[size:]
        return copy
