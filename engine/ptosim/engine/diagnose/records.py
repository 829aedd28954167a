"""Finding and making the shadow's records. Once there is no room for one, the shadow is FULL."""

from typing import Any

from ptosim.engine.diagnose import layout
from ptosim.engine.diagnose.layout import BUCKETS, FREE, FULL, KEY, NEXT, NEXT_SITE, SITE_WORDS
from ptosim.engine.native.entries import inline
from ptosim.engine.native.pointers import words
from ptosim.engine.state import events


def allocate(shadow: Any, size: int) -> int:
    """So many zero bytes, or 0."""
    address: int = shadow[FREE]
    if address + size > shadow[layout.END]:
        shadow[FULL] = 1
        return 0
    shadow[FREE] = address + size
    return address


@inline
def _bucket(buckets: int, key: int) -> int:
    return buckets + ((key ^ key >> 13) & BUCKETS - 1)


@inline
def find(shadow: Any, buckets: int, key: int) -> int:
    address: int = shadow[_bucket(buckets, key)]
    while address and words(address)[KEY] != key:
        address = words(address)[NEXT]
    return address


def enter(shadow: Any, buckets: int, key: int, address: int) -> None:
    record = words(address)
    record[KEY], record[NEXT] = key, shadow[_bucket(buckets, key)]
    shadow[_bucket(buckets, key)] = address


@inline
def site(shadow: Any) -> int:
    """That of the event. The last record stands for all that find no room."""
    address = find(shadow, layout.SITE_BUCKETS, shadow[events.SITE])
    if not address:
        address = shadow[NEXT_SITE]
        if address + 8 * SITE_WORDS == shadow[layout.ARENA]:
            shadow[FULL] = 1
        else:
            shadow[NEXT_SITE] = address + 8 * SITE_WORDS
            enter(shadow, layout.SITE_BUCKETS, shadow[events.SITE], address)
    return address


def report(shadow: Any, what: int, size: int, detail: int) -> None:
    """Count a finding of this many bytes at the event's site, and keep the first in full."""
    where = site(shadow)
    address = words(where)[what]
    if not address:
        address = allocate(shadow, 8 * layout.FINDING_WORDS)
        if shadow[FULL]:
            return
        first = words(address)
        first[layout.WHAT], first[layout.WHERE] = what, where
        first[layout.BYTES], first[layout.BYTE] = size, shadow[layout.FIRST_BYTE]
        first[layout.DETAIL], first[layout.OLDER] = detail, shadow[layout.NEWEST]
        for n in range(events.EVENT_WORDS):
            first[layout.EVENT + n] = shadow[n]
        words(where)[what] = shadow[layout.NEWEST] = address
    finding, step = words(address), shadow[events.STEP] * layout.PE_COUNT + shadow[events.PE]
    again = shadow[events.KIND] <= events.STORE and finding[layout.LAST_STEP] == step
    if not (again and finding[layout.COUNT]):
        finding[layout.COUNT] += 1
    finding[layout.LAST_STEP] = step
