"""The header of each PE's open block in fetched code, and its commit."""

from collections.abc import Callable
from functools import lru_cache

from attrs import evolve

from ptosim.engine.bundle.bundle import Bundle, extend, is_void
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.meeting import Arrival, Wait, commit_fetched, meeting
from ptosim.engine.isa.commands import (
    Assemble,
    BlockKind,
    BlockStart,
    ControlAttributes,
    Dimension,
    Family,
    HeaderCommand,
    Start,
    Subview,
    TraceHint,
)
from ptosim.engine.isa.registers import PES
from ptosim.engine.revisions.fetching import AFTER_BODY, DIMENSION_REDUCTION
from ptosim.engine.revisions.revision import Revision, opened
from ptosim.engine.run.patience import UNORDERED
from ptosim.engine.run.process import Process
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.state.fault import Trap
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

Observer = Callable[[Step], None]


class Waiting(Exception):
    """No fault: a PE cannot commit yet, and will try the same step again."""

    def __init__(self, wait: Wait) -> None:
        self.wait = wait


def require_control(bundle: Bundle) -> None:
    if bundle.control.dimension_reduction:
        start = bundle.start
        DIMENSION_REDUCTION.require(isinstance(start, Start) and start.family is not Family.CUBE)


class Headers:
    def __init__(
        self, revision: Revision, bus: Bus, process: Process, observe: Observer, notices: Notices
    ) -> None:
        self.revision, self.bus, self.process, self.observe = revision, bus, process, observe
        self.bundles, self.scalars = process.headers, bus.state.scalars
        self.notices, self.flags = notices, 0

    def begin(self, pe: int, start: Start | BlockStart | TraceHint) -> None:
        self.bundles[pe], self.scalars[pe].words[HEADER] = opened(self.revision, start), GATHERING

    def extend(self, pe: int, command: HeaderCommand, value: int) -> None:
        registers = self.scalars[pe]
        if not registers.in_block:
            extend(None, command)
        elif not registers.words[LACKS] & BODY:
            AFTER_BODY.require(is_void(command))
        else:
            if isinstance(command, Dimension | Subview | Assemble) and command.register:
                command = _latched(command, value)
            bundle = self.bundles.get(pe) or opened(
                self.revision, BlockStart(BlockKind(registers[KIND]).name)
            )
            self.bundles[pe], registers.words[HEADER] = extend(bundle, command) or bundle, GATHERING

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
            self.notices.add(*UNORDERED, pe, pc, self._arrival(pe).site.line)
        self.scalars[pe].words[HEADER] = ARRIVED
        waiting = (each for each in process.running if self.scalars[each].words[HEADER] == ARRIVED)
        arrived = {each: self._arrival(each) for each in waiting}
        scene, late = (state, pe, arrived, process.running, process.pes), pe in patience.late
        while isinstance(group := meeting(*scene, patience.excused.get(pc, ()), late), Wait):
            if not patience.runs_out(group, pc, [each[CYCLE] for each in self.scalars]):
                raise Waiting(group)
        step = commit_fetched(state, {each: arrived[each] for each in group}, process.pes)
        for each in group:
            self.scalars[each].words[HEADER] = COMMITTED
        patience.met(group, writing=bool(step.shared_destinations and step.runs))
        for departure in step.departures:
            site = arrived[group[0]].site
            self.notices.add(departure.id, departure.value, group[0], site.pc, site.line)
        self._settle(step)

    def _arrival(self, pe: int) -> Arrival:
        bundle, pc, image = self.bundles[pe], self.scalars[pe][BPC], self.process.image
        assert isinstance(bundle.start, Start)
        site = Site(image.lines.get(pc) if image else None, pc)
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
        self.observe(step)


@lru_cache(maxsize=4096)
def _latched(command: Dimension | Subview | Assemble, value: int) -> HeaderCommand:
    """With one value for every PE, so that equal headers are one Bundle."""
    return evolve(command, latched=(value,) * len(PES))
