"""What a shadow has found, in words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.diagnose import catalog, layout
from ptosim.engine.diagnose.layout import BYTE, BYTES, DETAIL, EVENT, FILES, READS, RESULTS
from ptosim.engine.isa.registers import WORD_MASK
from ptosim.engine.native import pointers
from ptosim.engine.pace import paced
from ptosim.engine.prose import counted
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
        self, shadow: Any, site_at: Callable[[int], Site], objects: Mapping[str, range]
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

    def add_unread(self, notices: Notices, pes: Sequence[int], tolerant: bool) -> None:
        """A sound loop may make one tile too many, and one PE may use what all four computed."""
        for site, (made, read) in self._suspects().items():
            unread = made - read
            excused = read if tolerant else 0
            if not ((unread > excused) | (made == 0)).all():
                continue
            file = next(each for each in (*pes, *range(FILES)) if unread[each])
            message = "Its result is neither read nor expected."
            if read[file]:
                share, verb = f"{unread[file]:,} of its {made[file]:,}", unread[file] > 1
                message = f"{share} results {'are' if verb else 'is'} neither read nor expected."
            count = int(unread[[*pes, layout.SHARED_FILE]].sum()) or 1
            notices.add_at(catalog.UNREAD.id, message, file if file in pes else pes[0], site, count)

    def _suspects(self) -> dict[Site, NDArray[np.int64]]:
        """By file, how many results each site made and how many were read. Empty if all is well."""
        start, size = self._shadow[layout.SITES], layout.SITE_WORDS
        words = (self._shadow[layout.NEXT_SITE] - start) // 8
        records = pointers.array(start, np.int64, words).reshape(-1, size)
        counts = records[:, RESULTS : READS + FILES].reshape(-1, 2, FILES)
        made, read = counts[:, 0], counts[:, 1]
        if not (((made > read) | (made == 0)).all(axis=1) & made.any(axis=1)).any():
            return {}
        # One line of a dispatch may have several records, as with .rept.
        sites = [self._site_at(key) for key in paced(records[:, layout.KEY].tolist())]
        doubtful = np.flatnonzero((made > read).any(axis=1))[: 4 * MOST_NOTICES].tolist()
        totals = {sites[number]: np.zeros((2, FILES), np.int64) for number in doubtful}
        for number, site in enumerate(paced(sites)):
            if site in totals:
                totals[site] += counts[number]
        return totals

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
            text = f"stores {access}, so each overwrites {length - stride:,} bytes of the last"
            if length in (2 * stride, 4 * stride, 8 * stride):
                text += ". A stride counts bytes, not elements"
            return text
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
        spans = self._objects.items()
        return next(
            name for name, x in spans if address - x.start & layout.ADDRESS_MASK < x.stop - x.start
        )


def _hex(address: int) -> str:
    """The shadow drops an address's top two bits, which are taken to be like the next."""
    return hex((address | ~layout.ADDRESS_MASK if address >> 61 else address) & WORD_MASK)


def _access_text(event: list[int]) -> str:
    rows, length, stride = event[events.ROWS], event[events.LENGTH], event[events.STRIDE]
    size = counted(length, "byte")
    if event[events.LANES]:
        return f"{counted(rows, 'indexed element')} of {size}"
    at = f"at {event[events.ADDRESS] & WORD_MASK:#x}"
    return (
        f"{rows:,} rows of {size} {at} with a stride of {stride:,}" if rows > 1 else f"{size} {at}"
    )
