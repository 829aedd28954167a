"""The header of each PE's open block in fetched code, and its commit."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache, partial
from typing import cast

from attrs import evolve

from ptosim.engine.bundle.bundle import Bundle, extend, is_void
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.meeting import Arrival, Wait, commit_fetched, meeting
from ptosim.engine.bundle.watcher import Watcher
from ptosim.engine.isa.commands import (
    BlockKind,
    BlockStart,
    Command,
    ControlAttributes,
    HeaderCommand,
    Latching,
    Opening,
    Start,
    TraceHint,
)
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import PES, WORD_MASK
from ptosim.engine.replay.repeats import Repeats
from ptosim.engine.revisions.fetching import AFTER_BODY, DIMENSION_REDUCTION, SELECTOR
from ptosim.engine.revisions.revision import Revision, opened
from ptosim.engine.run.patience import UNORDERED
from ptosim.engine.run.process import Process
from ptosim.engine.scalar.barrier import parked
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.notice import Notices
from ptosim.engine.state.scalars import (
    ARRIVED,
    BODY,
    BPC,
    COMMITTED,
    CYCLE,
    GATHERING,
    HEADER,
    KIND,
    LACKS,
    NO_HEADER,
)
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State

Observer = Callable[[Step], None]
ManyObserver = Callable[[Repeats[Step]], None]
"""Is shown the bundles of compiled code, without their runs and positions."""


class Waiting(Exception):
    """No fault: a PE cannot commit yet, and will try the same step again."""


def at_barrier(state: State, pe: int, running: Collection[int]) -> Wait | None:
    """Whom a PE waits for, if it stands at a sync.core."""
    places = parked(state, running)
    missing = tuple(each for each in PES if pe in places and places.get(each) != places[pe])
    notes = {each: " (not running)" for each in PES if each not in running}
    notes |= dict.fromkeys(places, " (at another)")
    named = " and ".join(f"PE{each}{notes.get(each, '')}" for each in missing)
    message = f"PE{pe} waits at sync.core for {named}."
    return Wait(pe, missing, None, message) if missing else None


def require_control(bundle: Bundle) -> None:
    DIMENSION_REDUCTION.require(bundle.may_reduce)


def in_open_bundle(fault: Fault, revision: Revision, bundle: Bundle | None) -> Fault:
    """A BSTART that is itself illegal is no fault of the operation before it."""
    if not bundle:
        return fault
    fault = evolve(fault, bundle=(bundle.start, *bundle.commands))
    if isinstance(bundle.start, Start) and fault.rule is not SELECTOR:
        return evolve(fault, operation=revision.select(bundle.start).name)
    return fault


def successor(revision: Revision, before: Bundle | int, command: Command, value: int) -> Bundle:
    """The header after a command whose register holds `value`.

    A scalar block has none until then, and is given by its kind.
    """
    if isinstance(command, Start | TraceHint):
        return opened(revision, command)
    if isinstance(command, Latching) and command.register:
        command = _latched(command, value)
    if isinstance(before, int):
        before = opened(revision, BlockStart(BlockKind(before).name))
    return extend(before, cast("HeaderCommand", command)) or before


def _site_at(lines: Mapping[int, int], pc: int) -> Site:
    return Site(lines.get(pc & WORD_MASK), pc & WORD_MASK)


class Headers:
    def __init__(
        self,
        revision: Revision,
        bus: Bus,
        process: Process,
        observe: Observer | None,
        notices: Notices,
        watcher: Watcher | None,
    ) -> None:
        self.revision, self.bus, self.process, self.observe = revision, bus, process, observe
        self.watcher = watcher
        self.site_at = partial(_site_at, process.image.lines if process.image else {})
        """No method, since a watcher keeps it, and that cycle would hold the machine's pages."""
        self.bundles, self.scalars = process.headers, bus.state.scalars
        self.notices, self.flags, self.committed = notices, 0, 0

    def begin(self, pe: int, start: Opening) -> None:
        self.bundles[pe], self.scalars[pe].words[HEADER] = opened(self.revision, start), GATHERING

    def extend(self, pe: int, command: HeaderCommand, value: int) -> None:
        registers = self.scalars[pe]
        if not registers.in_block:
            extend(None, command)
        elif not registers.words[LACKS] & BODY:
            AFTER_BODY.require(is_void(command))
        else:
            before = self.bundles.get(pe, registers[KIND])
            self.bundles[pe] = successor(self.revision, before, command, value)
            registers.words[HEADER] = GATHERING

    def control(self, pe: int) -> ControlAttributes:
        return self.bundles[pe].control if pe in self.bundles else ControlAttributes()

    def commit(self, pe: int) -> bool:
        """Says whether B.CATR wants a trap. A fault is blamed on the BSTART, and closes nothing."""
        bundle, words = self.bundles[pe], self.scalars[pe].words
        if words[HEADER] != COMMITTED:
            try:
                require_control(bundle)
                if isinstance(bundle.start, Start):
                    self._meet(pe)
            except Trap as trap:
                words[HEADER] = GATHERING
                blamed = pe if trap.fault.pe is None else trap.fault.pe
                raise Trap(evolve(trap.fault, pe=blamed, pc=self.scalars[blamed][BPC])) from None
        del self.bundles[pe]
        words[HEADER] = NO_HEADER
        return bundle.control.trap_enabled

    def _meet(self, pe: int) -> None:
        """The last PE to arrive commits for its whole group."""
        state, process = self.bus.state, self.process
        patience, pc = process.patience, self.scalars[pe][BPC]
        if pe in patience.excused.get(pc, ()) and self.scalars[pe].words[HEADER] != ARRIVED:
            self.notices.add(*UNORDERED, pe, pc, self.arrival(pe).site.line)
        self.scalars[pe].words[HEADER] = ARRIVED
        while isinstance(group := self.meeting(pe), Wait):
            if not patience.runs_out(group, pc, [each[CYCLE] for each in self.scalars]):
                raise Waiting
        step = commit_fetched(state, {each: self.arrival(each) for each in group}, process.pes)
        for each in group:
            self.scalars[each].words[HEADER] = COMMITTED
        patience.met(group, writing=bool(step.shared_destinations and step.runs))
        self.depart(step.departures, group[0], self.site_at(self.scalars[group[0]][BPC]))
        self._settle(step)

    def meeting(self, pe: int) -> tuple[int, ...] | Wait:
        """For a PE at the end of a tile bundle. Nothing changes."""
        process, running = self.process, self.process.running
        waiting = (k for k in running if k == pe or self.scalars[k].words[HEADER] == ARRIVED)
        arrived = {each: self.arrival(each) for each in waiting}
        excused = process.patience.excused.get(self.scalars[pe][BPC], frozenset())
        excused = excused.union(parked(self.bus.state, running))  # they cannot catch up
        late = pe in process.patience.late
        return meeting(self.bus.state, pe, arrived, running, process.pes, excused, late)

    def depart(self, departures: Iterable[Departure], pe: int, site: Site, count: int = 1) -> None:
        for each in departures:
            self.notices.add(each.id, each.value, pe, site.pc, site.line, count)

    def arrival(self, pe: int) -> Arrival:
        bundle, site = self.bundles[pe], self.site_at(self.scalars[pe][BPC])
        assert isinstance(bundle.start, Start)
        return Arrival(self.revision.select(bundle.start), bundle, site)

    def _settle(self, step: Step) -> None:
        self.bus.refresh()
        for run in step.runs:
            if run.flags:
                self.scalars[run.pe].flags |= run.flags
            for access in run.accesses:
                if access.kind == "store" and self.bus.minds(*access.bounds()):
                    for address, length in access.ranges():
                        self.bus.written(address, length)
        self.flags |= step.flags
        self.committed += 1
        if self.watcher:
            self.watcher.committed(step)
        if self.observe:
            self.observe(step)


@lru_cache(maxsize=4096)
def _latched(command: Latching, value: int) -> HeaderCommand:
    """With one value for every PE, so that equal headers are one Bundle."""
    return evolve(command, latched=(value,) * len(PES))
