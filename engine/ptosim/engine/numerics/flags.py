"""The five exception flags, as bits of a plain int."""

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.isa.datatypes import Bits, Mask
from ptosim.engine.native.kernels import Raised

INVALID = 1
DIVIDE_BY_ZERO = 2
OVERFLOW = 4
UNDERFLOW = 8
INEXACT = 16

Outcome = tuple[Bits, Raised]
"""What a kernel gives: each element's result and flags."""
Flagged = tuple[Bits, int]
"""A result, and the union of the flags that its elements raised."""


def flag_if(condition: Mask, flags: int) -> NDArray[np.int32]:
    """`np.where(condition, flags, 0)`, which takes NumPy several times as long."""
    return condition * np.int32(flags)


def union(flags: Raised) -> int:
    return int(np.bitwise_or.reduce(flags, axis=None))
