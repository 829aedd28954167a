"""What a shadow has found, in words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ptosim.engine.diagnose import catalog, layout
from ptosim.engine.diagnose.layout import BYTE, BYTES, DETAIL, EVENT, FILES, READS, RESULTS
from ptosim.engine.isa.registers import WORD_MASK
from ptosim.engine.native import pointers
from ptosim.engine.run.image import Symbol
from ptosim.engine.state import events
from ptosim.engine.state.notice import MOST_NOTICES, Notices
from ptosim.engine.state.site import Site

_IDS = {
    layout.UNWRITTEN: catalog.UNWRITTEN_READ.id,
    layout.STRAY: catalog.STRAY_STORE.id,
    layout.OVERLAP: catalog.ROWS_OVERLAP.id,
    layout.RACE: catalog.RACE.id,
}


class Findings:
    def __init__(
        self, shadow: Any, site_at: Callable[[int], Site], objects: Mapping[str, Symbol]
    ) -> None:
        self._shadow, self._site_at, self._objects = shadow, site_at, objects

    def storer(self, mark: int) -> tuple[int, Site]:
        number = mark >> layout.MARK_SITE & (1 << layout.SITE_BITS) - 1
        site = self._shadow[layout.SITES] + 8 * layout.SITE_WORDS * number
        return mark & layout.PE_COUNT - 1, self._site_at(pointers.words(site)[layout.KEY])

    def add_accesses(self, notices: Notices) -> None:
        for finding in list(self._newest_first())[: -MOST_NOTICES - 1 : -1]:
            site, pe = self._site_at(finding[EVENT + events.SITE]), finding[EVENT + events.PE]
            name, message = _IDS[finding[layout.WHAT]], self._message(finding)
            notices.add_at(name, f"PE{pe} {message}.", pe, site, finding[layout.COUNT])

    def add_unread(self, notices: Notices, pes: Sequence[int]) -> None:
        """Of the PEs that ran, although the others' files follow them."""
        start, size = self._shadow[layout.SITES], 8 * layout.SITE_WORDS
        count = (self._shadow[layout.NEXT_SITE] - start) // size
        sites = pointers.array(start, np.int64, count * layout.SITE_WORDS)
        sites = sites.reshape(count, layout.SITE_WORDS)
        made, read = sites[:, RESULTS : RESULTS + FILES], sites[:, READS : READS + FILES]
        unread = ((made > 2 * read) | (made == 0)).all(axis=1) & made.any(axis=1)
        for number in np.flatnonzero(unread)[:MOST_NOTICES].tolist():
            counts = {file: int(made[number, file] - read[number, file]) for file in (*pes, -1)}
            what = "Most of its results are" if read[number].any() else "Its result is"
            pe = next((pe for pe in pes if counts[pe]), pes[0])
            site, total = self._site_at(int(sites[number, layout.KEY])), sum(counts.values())
            notices.add_at(catalog.UNREAD.id, f"{what} never read.", pe, site, total or 1)

    def _newest_first(self) -> Iterator[list[int]]:
        address = self._shadow[layout.NEWEST]
        while address:
            yield (finding := pointers.words(address)[: layout.FINDING_WORDS])
            address = finding[layout.OLDER]

    def _message(self, finding: list[int]) -> str:
        event, what, detail = finding[EVENT:], finding[layout.WHAT], finding[DETAIL]
        access, first, count = _access_text(event), _hex(finding[BYTE]), finding[BYTES]
        some = f"{count:,} bytes, the first at {first}" if count > 1 else f"the byte at {first}"
        if what == layout.UNWRITTEN:
            return f"loads {access}. Nothing gave or wrote {some}"
        if what == layout.OVERLAP:
            length, stride = event[events.LENGTH], abs(event[events.STRIDE])
            return f"stores {access}, so each overwrites {length - stride:,} bytes of the last"
        if what == layout.RACE:
            pe, site = self.storer(detail)
            return (
                f"stores {access}. With nothing to order the two, PE{pe} stored other values "
                f"at {site} to {some}"
            )
        if count:
            return f"stores {access}. No range that is given, expected or scratch holds {some}"
        home, other = self._object_at(detail), self._object_at(finding[BYTE])
        return f"stores {access}, and so runs from {home} into {other} at {first}"

    def _object_at(self, address: int) -> str:
        inside = (
            name
            for name, each in self._objects.items()
            if 0 <= address - (each.address & layout.ADDRESS_MASK) < each.size
        )
        return next(inside)


def _hex(address: int) -> str:
    """The shadow drops an address's top two bits, which are taken to be like the next."""
    return hex((address | ~layout.ADDRESS_MASK if address >> 61 else address) & WORD_MASK)


def _access_text(event: list[int]) -> str:
    rows, length, stride = event[events.ROWS], event[events.LENGTH], event[events.STRIDE]
    size = f"{length:,} byte{'s' * (length > 1)}"
    if event[events.LANES]:
        return f"{rows:,} indexed element{'s' * (rows > 1)} of {size}"
    at = f"at {event[events.ADDRESS] & WORD_MASK:#x}"
    return (
        f"{rows:,} rows of {size} {at} with a stride of {stride:,}" if rows > 1 else f"{size} {at}"
    )
