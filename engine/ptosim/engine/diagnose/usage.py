"""Which results are read. To read one of a bundle's results is to read them all."""

from typing import Any

import ptosim.engine.scalar.native  # noqa: F401, for the compiled forms of `words`
from ptosim.engine.diagnose import records
from ptosim.engine.diagnose.layout import MAKERS, READS, RESULTS, SIBLINGS, UNREAD
from ptosim.engine.isa.registers import TILE_REGISTERS
from ptosim.engine.native.entries import inline
from ptosim.engine.native.pointers import words
from ptosim.engine.scalar.words import bit_length, wrap
from ptosim.engine.state.events import MADE, READ


@inline
def use(shadow: Any, file: int) -> None:
    first, unread, made = file * TILE_REGISTERS, shadow[UNREAD + file], shadow[MADE]
    while unread & shadow[READ]:
        place = first + bit_length(unread & shadow[READ]) - 1
        words(shadow[MAKERS + place])[READS + file] += 1
        unread &= ~shadow[SIBLINGS + place]
    shadow[UNREAD + file] = unread | made
    if not made:
        return
    site, left = records.site(shadow), made
    words(site)[RESULTS + file] += 1
    while left:
        register = bit_length(left) - 1
        others = shadow[SIBLINGS + first + register] & ~made
        while others:
            other = bit_length(others) - 1
            shadow[SIBLINGS + first + other] &= ~made
            others ^= wrap(1 << other)
        shadow[MAKERS + first + register], shadow[SIBLINGS + first + register] = site, made
        left ^= wrap(1 << register)
