"""The watcher that gives warnings."""

import mmap
from array import array
from collections.abc import Callable, Iterable, Sequence
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.ignored import ignored
from ptosim.engine.bundle.run import Run
from ptosim.engine.bundle.watcher import Act, Watcher
from ptosim.engine.diagnose import catalog, layout, marks
from ptosim.engine.diagnose.findings import Findings
from ptosim.engine.diagnose.judge import judge
from ptosim.engine.diagnose.ranges import Ranges
from ptosim.engine.diagnose.territory import Territory, objects, own_memory
from ptosim.engine.isa.registers import SHARED_TILES, SP, signed
from ptosim.engine.native import pointers
from ptosim.engine.run.machine import Machine
from ptosim.engine.state import events
from ptosim.engine.state.access import Access
from ptosim.engine.state.notice import Notice, Notices
from ptosim.engine.state.scalars import CYCLE
from ptosim.engine.state.site import Site

ARENA_BYTES = 1 << 30
"""The most that is kept about memory."""
_LONGEST_MARKED = 1 << 20
"""A longer MSET, MCOPY or read counts as given, and so costs the shadow nothing."""


def _reserved(before_arena: int) -> mmap.mmap:
    try:
        return mmap.mmap(-1, before_arena + ARENA_BYTES, access=mmap.ACCESS_COPY)
    except OSError:  # as under `ulimit -v`
        return mmap.mmap(-1, before_arena + ARENA_BYTES // 8, access=mmap.ACCESS_COPY)


class Warner(Watcher):
    """For one run of a machine as it now stands, on these PEs. They are `in_step` in a dispatch."""

    def __init__(
        self, machine: Machine, territory: Territory, pes: Sequence[int], in_step: bool
    ) -> None:
        self._machine, self._pes, self._notices = machine, pes, Notices()
        self._site_at: Callable[[int], Site] = lambda pc: Site(None, pc)
        self._sites: dict[int, Site] = {}
        self._words: dict[Site, int] = {}
        self._spent = 0.0
        self._long_stores: dict[range, int] = {}
        image, own = machine.image, list(own_memory(machine))
        self._given, named = Ranges([*own, *territory.given]), objects(image, territory)
        self._permitted = None
        if territory.outputs is not None:
            self._permitted = Ranges([*own, *territory.given, *territory.outputs])
        self._objects = Ranges(named.values(), apart=True)

        sites = 8 * layout.SHADOW_WORDS
        arena = sites + (8 * layout.SITE_WORDS << layout.SITE_BITS)
        self._mapping = np.frombuffer(_reserved(arena), np.uint8)
        self._address = start = pointers.address_of(self._mapping)
        self._shadow = shadow = pointers.words(start)
        shadow[layout.SITES] = shadow[layout.NEXT_SITE] = start + sites
        shadow[layout.ARENA] = shadow[layout.FREE] = start + arena
        shadow[layout.END] = start + len(self._mapping)
        shadow[layout.COMPILED] = bool(image and (image.listed or not image.lines))
        shadow[layout.PARTIAL] = bool(image and image.listed)
        shadow[layout.IN_STEP], shadow[layout.RACING] = in_step, len(pes) > 1
        shadow[layout.OBJECTS] = self._objects.address
        self._registers = [each.words for each in machine.state.scalars]
        for pe, registers in enumerate(self._registers):
            shadow[layout.REGISTERS + pe] = registers.buffer_info()[0]
            shadow[layout.STACK_TOPS + pe] = registers[SP] & layout.ADDRESS_MASK
            shadow[layout.LOADED + pe] = -1
        self._give(())
        self._named = named

    @property
    def _findings(self) -> Findings:
        """Not kept, since a cycle would hold the machine's pages until a full collection."""
        return Findings(self._shadow, self._site_of, self._named)

    def port(self, seconds: float, site_at: Callable[[int], Site]) -> int:
        self._site_at = site_at
        if not judge.code.ready(seconds):
            return 0
        self._shadow[events.FUNCTION] = judge.code.address
        return self._address

    def acted(self, pe: int, site: Site, act: Act, address: int, length: int) -> None:
        shadow = self._shadow
        shadow[events.ADDRESS], shadow[events.LENGTH] = address, length
        shadow[events.STEP] = self._registers[pe][CYCLE]
        if act == "load":
            self._tell(events.LOAD, pe, site)
        elif act == "signal":
            self._tell(events.MEETING, pe, site)
        elif act == "map":
            self._give([range(address, address + length)])
        elif length > _LONGEST_MARKED:
            shadow[events.DATA], start = 0, address & layout.ADDRESS_MASK
            self._tell(events.STORE, pe, site)
            self._long_stores[range(start, start + length)] = shadow[layout.LAST_MARK]
            self._given.add([range(address, address + length)])
            self._give(())
        else:
            data = array("B", self._machine.state.memory.read(address, length))
            shadow[events.DATA] = data.buffer_info()[0]
            self._tell(events.STORE, pe, site)

    def committed(self, step: Step) -> None:
        sites = {pe: part.site or Site() for pe, part in step.parts.items()}
        if step.meets:
            self._tell(events.MEETING, 0, Site())
        atomic = False
        for run in step.runs:
            for access in run.accesses:
                atomic |= self._access(run, sites.get(run.pe, Site()), access)
        for pe, text in ignored(step).items():
            self._notices.add_at(catalog.IGNORED.id, text, pe, sites[pe])
        for pe, part in step.parts.items():
            # An open generation is no result yet, and an atomic has done its work in memory.
            made = [each for each in part.destinations if part.file.name_of(each) and not atomic]
            self._use(events.LOCAL_TILES, pe, sites[pe], part.sources, made)
        if step.meets and step.runs:
            shared, pe = self._machine.state.shared, step.runs[0].pe
            made = [each for each in step.shared_destinations if each not in shared.generations]
            self._use(events.SHARED_TILES, pe, sites.get(pe, Site()), step.shared_sources, made)
        if step.meets:
            self._tell(events.MEETING, 0, Site())

    def read_by_host(self, pe: int, registers: Iterable[int]) -> None:
        """A Shared tile stands as the complement of its id."""
        places = list(registers)
        self._use(events.LOCAL_TILES, pe, Site(), [each for each in places if each >= 0])
        self._use(events.SHARED_TILES, pe, Site(), [~each for each in places if each < 0])

    def keep_tiles(self) -> None:
        """Every tile that still has a register counts as read."""
        for file in self._machine.state.tiles:
            held = (n for n, tile in enumerate(file.registers) if tile.descriptor.allocated)
            self.read_by_host(file.pe, held)
        self.read_by_host(0, (~each for each in range(SHARED_TILES)))

    def notices(self, finished: bool, failed: bool = False) -> list[Notice]:
        """Call it once. Only a run that has `finished` can have left a result unread.

        If its results are known to be wrong, even one unread result of a loop is suspect.
        """
        self._findings.add_accesses(self._notices)
        if not self.complete:
            self._notices.add_at(catalog.UNWATCHED.id, catalog.UNWATCHED.sentence, None, Site())
        elif finished:
            self._findings.add_unread(self._notices, self._pes, tolerant=not failed)
        return sorted(self._notices, key=lambda each: each.line or each.pc or each.command or 0)

    @property
    def complete(self) -> bool:
        """Whether it has had room for all that it was told."""
        return not self._shadow[layout.FULL]

    def storers(self, addresses: NDArray[np.uint64], size: int) -> NDArray[np.int64]:
        """For each element, a number that `storer` explains, or -1 if nothing stored to it."""
        first = (addresses & layout.ADDRESS_MASK).astype(np.int64)
        latest = np.max([marks.marks_at(self._shadow, first + n) for n in range(size)], axis=0)
        for span, mark in self._long_stores.items():
            inside = (span.start < first + size) & (first < span.stop)
            latest = np.maximum(latest, inside * mark)
        return np.where(latest, latest & (1 << layout.MARK_TIME) - 1 & ~layout.UPDATED, -1)

    def storer(self, number: int) -> tuple[int, Site]:
        """The PE, and its instruction or bundle."""
        return self._findings.storer(number)

    def _access(self, run: Run, site: Site, access: Access) -> bool:
        """Says whether it is an atomic store."""
        shadow, data = self._shadow, access.data
        if isinstance(access.address, int):
            shadow[events.ADDRESS], shadow[events.LANES] = access.address, 0
            shadow[events.ROWS], shadow[events.STRIDE] = access.rows, access.stride
        else:
            lanes = np.ascontiguousarray(access.address)
            shadow[events.ADDRESS], shadow[events.LANES] = 0, pointers.address_of(lanes)
            shadow[events.ROWS], shadow[events.STRIDE] = lanes.size, 0
        shadow[events.LENGTH] = access.length
        atomic = access.kind == "store" and data is None
        if access.kind == "prefetch" or not (shadow[events.ROWS] and access.length):
            return atomic
        if access.kind == "load":
            self._tell(events.TILE_LOAD, run.pe, site)
            return False
        if data is None:
            data = run.memory.gather(lanes.ravel(), np.dtype(f"u{access.length}"))
        data = np.ascontiguousarray(data)
        shadow[events.DATA] = pointers.address_of(data)
        self._tell(events.UPDATE if atomic else events.TILE_STORE, run.pe, site)
        return atomic

    def _use(
        self, kind: int, pe: int, site: Site, read: Iterable[int], made: Iterable[int] = ()
    ) -> None:
        self._shadow[events.READ], self._shadow[events.MADE] = _bits(read), _bits(made)
        self._tell(kind, pe, site)

    def _give(self, spans: Sequence[range]) -> None:
        for place, known in (layout.GIVEN, self._given), (layout.PERMITTED, self._permitted):
            if known is not None:
                if spans:
                    known.add(spans)
                self._shadow[place] = known.address

    def _tell(self, kind: int, pe: int, site: Site) -> None:
        shadow = self._shadow
        shadow[events.KIND], shadow[events.PE], shadow[events.SITE] = kind, pe, self._word(site)
        if judge.code.ready(self._spent):
            judge(self._address)
        else:
            start = perf_counter()
            judge.function(self._address)
            self._spent = perf_counter() - start

    def _word(self, site: Site) -> int:
        """An address, as compiled code gives it. For any other site, its words are even."""
        if (word := self._words.get(site)) is None:
            word = 2 * len(self._words) + 1 if site.pc is None else signed(site.pc)
            self._words[site], self._sites[word] = word, site
        return word

    def _site_of(self, word: int) -> Site:
        return self._sites[word] if word in self._sites else self._site_at(word)


def _bits(places: Iterable[int]) -> int:
    bits = 0
    for place in places:
        bits |= 1 << place
    return bits
