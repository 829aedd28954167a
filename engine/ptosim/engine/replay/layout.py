"""The records that Python and compiled code share. Every field is an int64, or several."""

import numpy as np

from ptosim.engine.isa.registers import HAND_SIZE, PES, TILE_REGISTERS

PE_COUNT, HANDS = len(PES), TILE_REGISTERS // HAND_SIZE
MOST_SOURCES, MOST_DESTINATIONS, MOST_SHARED = 8, 4, 4
"""Of a bundle that can be replayed."""

SHARED, SHARED_GENERATIONS, FILES = range(PE_COUNT, PE_COUNT + 3)
"""These files follow the PEs' own."""

KEY_WORDS = 2 + PE_COUNT * (1 + MOST_SOURCES + MOST_DESTINATIONS) + 2 * MOST_SHARED
REGISTER_SLOTS, RESULT_SLOTS, SLOTS = KEY_WORDS, KEY_WORDS + PE_COUNT, 2 * KEY_WORDS
"""A slot holds an address: of the payload that a word of the key describes, of a PE's GPRs, or of
a result."""

LOG_SIZE, LOG_PLACES = 1 << 15, 1 << 12
WAIT = 1 << PE_COUNT
"""In place of the bits of the PEs that commit."""

# What a key asks for, which its first word says. They are also what a miss wants, as are the rest.
NOTHING, HEADER, MEETING, TAPE, PAGES, MANY_PAGES, TILES, BREATH = range(8)
TOGETHER, APART = PE_COUNT, PE_COUNT + 1
"""A `manner` is one of these, or the one PE that runs for all."""
KERNEL, SCATTERED, GPR, LOAD, STORE = range(5)
"""The kinds of pass. The `words` of a GPR are the addresses of the register and its new value."""


def _fields(plain: str, **counted: int) -> np.dtype[np.void]:
    fields = [(name, np.int64, ()) for name in plain.split()]
    return np.dtype(fields + [(name, np.int64, (count,)) for name, count in counted.items()])


BLOCK = _fields("users order next", _padding=5)
"""It stands before each payload in the arena. The payload has room for 2 ** order bytes."""

FILE = _fields(
    "used clock load newest peak needed changed live made freed",  # the last four are bits
    **dict.fromkeys(["kinds", "payloads", "charges", "sites"], TILE_REGISTERS),
    ages=HANDS,  # four bits for each name, with the newest lowest
    named=HANDS,
    open=HANDS,  # the register of the hand's generation, or -1
    # Liveness, as a list that is linked by register. `peak` is the newest's, and each other peak
    # follows from how far it rises above the older one's, so that a read changes just two words.
    **dict.fromkeys(["older", "newer", "born", "touched"], TILE_REGISTERS),
    **dict.fromkeys(["rises", "peak_clocks", "peak_sites"], TILE_REGISTERS),
    # The bundle in hand.
    sources=MOST_SOURCES,
    taken=MOST_SOURCES + MOST_DESTINATIONS,
)

TEXT_WORDS = 4

NODE = _fields(
    "length commands "
    "plain tile local playable answer source_count hand_count shared_count shared_reads",
    text=TEXT_WORDS,
    text_mask=TEXT_WORDS,
    names=MOST_SOURCES,  # a register, or TILE_REGISTERS more than a relative name's value
    hands=MOST_DESTINATIONS,
    shared_ids=MOST_SHARED,  # the sources come first
)
"""A header, as far as it has been gathered. It is `plain` if its B.CATR can cause no trap.
`answer` is the one that last gave a tape for it. If it has a `length`, then so many bytes of `text`
make it, whatever the registers hold: a BSTART and that many further `commands`."""

PASS = _fields("kind function words barred wanted kept pe")
"""Of the flags that a kernel returns, none may be `barred`, and one must be `wanted` if any is.
`kept` has a byte for each PE. `pe` is that of a transfer."""

TRANSFER = _fields("data address stride rows width size left top")
"""The `words` of a load or a store. `address` and `stride` point at their values."""

SCATTERING = _fields("data addresses room active count size event bench action pe")
"""The `words` of a gather or a scatter. `active` is 0 if every lane is. `event` is the kind that a
watcher is told of. The last three are set for each call."""

PATCH = _fields("word slot offset")
PIN = _fields("slot offset value")
CLAIM = _fields("pe reads asked views count", hands=MOST_SOURCES + MOST_DESTINATIONS)
RESULT = _fields("file place taken named kind charge slot site")
"""`place` is a hand or a Shared id. `taken` counts into a claim, and is -1 for an open parent."""
FREED, PARENT = -2, -3
"""As `taken`, for a source that has had its last use, and a parent that a later writer names. Then
`place` counts into the names."""

TAPE_PARTS = {
    "pins": PIN,
    "claims": CLAIM,
    "orders": np.dtype(np.int64),
    "patches": PATCH,
    "passes": PASS,
    "results": RESULT,
}
PLAYBACK = _fields(
    "number next cost flags first sources reads_shared writes_shared departs meets ignores",
    **dict.fromkeys(TAPE_PARTS, 2),
)
"""Each part is an address and a count. `next` is another for the same key, or 0. `first` is the PE
that a Step speaks for."""

ENTRY = _fields("what sources site departs times")
"""The log has the number of one for each bundle. `what` is a tape's number, the flags and the
destinations, in which a register is a byte. `site` is 0 unless the tape `departs`."""

BENCH = _fields(
    "address commit watch files table arena arena_start arena_end "
    "log logged logging entries distinct latest "  # `latest` has an entry's number for each hash
    "readable writable memory_bytes pool_bytes explicit last_use "  # of the session
    "loaded fuel flags bundles "
    "manner group raised wrote_shared "  # of the bundle in hand; `raised` has a byte for each PE
    "miss length hash page storing",  # of the latest miss
    key=KEY_WORDS,
    places=KEY_WORDS,
    slots=SLOTS,
    free=32,  # by order
    nodes=PE_COUNT,
    sites=PE_COUNT,
)
"""`places` has, for each word of the key that is a kind, its file and its register, or else -1.
After a miss of MANY_PAGES, `page` is the address of a count and of that many pages' numbers."""
