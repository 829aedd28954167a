"""The records in which a run is shadowed. Each is a row of words, and these are their places.

All lie in one mapping, of which the host backs only the pages that are touched. The shadow itself
comes first, then the records of sites, and then an arena for all else.
"""

from ptosim.engine.isa.registers import PES, TILE_REGISTERS
from ptosim.engine.state.events import EVENT_WORDS

PE_COUNT = len(PES)
SHARED_FILE, FILES = PE_COUNT, PE_COUNT + 1
ADDRESS_MASK = (1 << 62) - 1
"""With addresses cut to this, no sum of one and a length can overflow."""

# The shadow begins with its event.
GIVEN, PERMITTED, OBJECTS = range(EVENT_WORDS, EVENT_WORDS + 3)
"""The addresses of sets of ranges. Without the second, a store may go anywhere."""
COMPILED, PARTIAL, IN_STEP, RACING = range(OBJECTS + 1, OBJECTS + 5)
"""Whether the program is a compiler's, whether it has data that we cannot place, and whether its
PEs share one stream of commands, or are several at all."""
SITES, NEXT_SITE, ARENA, FREE, END, FULL = range(RACING + 1, RACING + 7)
NOW, MET = range(FULL + 1, FULL + 3)
"""Time counts stores. MET is when the PEs last all met."""
NEWEST, FIRST_BYTE, RIVAL, LAST_MARK = range(MET + 1, MET + 5)
"""The latest finding, what is known of the one in hand, and the latest store's mark."""
KNOWN = LAST_MARK + 1
"""For each PE and each other, the time of the other's latest store that is ordered before it."""
LOADED = KNOWN + PE_COUNT * PE_COUNT
"""By PE, the address of its latest scalar load."""
REGISTERS, STACK_TOPS, UNREAD = (LOADED + n * PE_COUNT for n in (1, 2, 3))
"""UNREAD has, by file, a bit for each register whose tile is yet to be read."""
MAKERS = UNREAD + FILES
SIBLINGS = MAKERS + FILES * TILE_REGISTERS
"""By file and register: the site that made the tile, and a bit for each tile made with it."""
BUCKETS = 1 << 13
SITE_BUCKETS = SIBLINGS + FILES * TILE_REGISTERS
PAGE_BUCKETS = SITE_BUCKETS + BUCKETS
SHADOW_WORDS = PAGE_BUCKETS + BUCKETS

KEY, NEXT = range(2)
"""Sites and pages begin with these, for their bucket."""

UNWRITTEN, STRAY, OVERLAP, RACE = range(2, 6)
"""A site has the address of each of these findings, or 0."""
RESULTS, READS = RACE + 1, RACE + 1 + FILES
"""By file, how often it made tiles, and how often one of them was read."""
SITE_WORDS = READS + FILES
SITE_BITS = 20

SHIFT, MARKS, COPY, PAGE_WORDS = range(2, 6)
"""A page has a mark for each 2 ** SHIFT bytes, and a copy of what was stored if PEs may race."""

UPDATED, MARK_SITE, MARK_TIME = PE_COUNT, 3, 3 + SITE_BITS
"""A mark is 0, or describes the latest store. From its low bit: the PE, whether that had just
loaded the same address, the number of the site, and the time."""

WHAT, WHERE, OLDER, COUNT, LAST_STEP, BYTES, BYTE, DETAIL, EVENT = range(9)
"""A finding: its kind and site, how many bytes were at fault and the first of them, a race's mark
or the object that a store left, and a copy of the first event."""
FINDING_WORDS = EVENT + EVENT_WORDS
