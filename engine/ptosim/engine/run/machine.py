"""One session's machine: its state, its open bundle and its last fault."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple, get_args

from attrs import evolve

from ptosim.engine.bundle.binding import Unpublished
from ptosim.engine.bundle.bundle import NOT_OPEN, Bundle, extend
from ptosim.engine.bundle.cast import lockstep_cast
from ptosim.engine.bundle.commit import Agent, commit_cast
from ptosim.engine.bundle.direct import commit_direct
from ptosim.engine.bundle.watcher import Act, Watcher
from ptosim.engine.errors import NeedsAddress, Unimplemented
from ptosim.engine.isa.commands import (
    BlockStart,
    Command,
    HeaderCommand,
    Latching,
    Opening,
    ScalarInstruction,
    Start,
    Stop,
    Transfer,
)
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import PES, Hand
from ptosim.engine.native.host import exact
from ptosim.engine.revisions.revision import Revision, opened
from ptosim.engine.run import dividing, stepping, straight, turns
from ptosim.engine.run.decoding import encoding_fault
from ptosim.engine.run.headers import ManyObserver, Observer, in_open_bundle, require_control
from ptosim.engine.run.image import Image
from ptosim.engine.run.instruction import DirectInstruction
from ptosim.engine.run.launch import place_and_start
from ptosim.engine.run.outcome import Outcome
from ptosim.engine.run.pauses import Pause, Pauses
from ptosim.engine.run.process import Launch, Process
from ptosim.engine.scalar.blocks import POST_COMMIT
from ptosim.engine.state.claim import allocate
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.memory import Memory
from ptosim.engine.state.notice import Notices
from ptosim.engine.state.options import Options
from ptosim.engine.state.scalars import CYCLE, ScalarRegisters
from ptosim.engine.state.shared_file import SharedFile
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.tile_file import TileFile

_HEADER, _LATCHING, _OPENING = (frozenset(get_args(x)) for x in (HeaderCommand, Latching, Opening))


class SharedWait(NamedTuple):
    """A dispatch stopped at `command`, because the open bundle needs this Shared tile published."""

    shared_id: int
    command: int


@lru_cache(maxsize=1024)
def _opened(revision: Revision, start: Opening) -> Bundle:
    if isinstance(start, BlockStart) and start.transfer is not Transfer.FALL:
        raise NeedsAddress(f"{revision.encodings.form_of(start).mnemonic} {start.transfer}")
    return opened(revision, start)


@lru_cache(maxsize=1024)
def _with_values(command: Latching, values: tuple[int, ...]) -> HeaderCommand:
    """One object for each, so that `extend` finds its successors by identity."""
    return evolve(command, latched=values)


class Machine:
    """A fault undoes its own bundle only. A caller that wants all or nothing works on a fork."""

    __slots__ = (
        "bundle",
        "last_fault",
        "notices",
        "options",
        "process",
        "revision",
        "site",
        "state",
        "waiting",
        "watcher",
    )

    def __init__(self, options: Options, revision: Revision, memory_limit: int = 1 << 64) -> None:
        self.options = options
        self.revision = revision
        self.state = State(
            [TileFile(pe, options, revision.pool_bytes) for pe in PES],
            [ScalarRegisters() for _ in PES],
            Memory(options.memory_bytes, memory_limit),
            SharedFile(options, revision.pool_bytes, revision.tile_forms.reserved_parents),
        )
        self.process: Process | None = None
        """The program that has been loaded, or resumed with nothing loaded."""
        self.notices: Notices | None = None
        """The warnings of the latest dispatch, if it had any."""
        self.bundle: Bundle | None = None
        """The one that dispatches share. In fetched code each PE has its own."""
        self.site: Site | None = None
        """Where the latest bundle was opened."""
        self.last_fault: Fault | None = None
        self.waiting: SharedWait | None = None
        self.watcher: Watcher | None = None

    def fork(self) -> "Machine":
        """An independent machine that shares every payload and page with this one."""
        fork = object.__new__(Machine)  # every call forks, and `copy` costs many times as much
        fork.options, fork.revision, fork.state = self.options, self.revision, self.state.fork()
        fork.process, fork.notices = self.process and self.process.fork(), self.notices
        fork.bundle, fork.site, fork.last_fault = self.bundle, self.site, self.last_fault
        fork.waiting, fork.watcher = self.waiting, None
        return fork

    @property
    def image(self) -> Image | None:
        """Of the program that is loaded."""
        return self.process.image if self.process else None

    @property
    def pes(self) -> tuple[int, ...]:
        """Those that a resume runs."""
        return self.process.pes if self.process else (0,)

    @property
    def steps(self) -> int:
        """Those that its PEs have taken since they started."""
        return sum(self.state.scalars[pe][CYCLE] for pe in self.pes)

    @contextmanager
    def watched(self, watcher: Watcher | None) -> Iterator[None]:
        """Let it see every dispatch, direct instruction and resume within."""
        self.watcher = watcher
        try:
            yield
        finally:
            self.watcher = None

    def load(self, image: Image, launch: Launch) -> None:
        """Place a program and start its PEs, in place of any before it."""
        state = self.state.fork()
        self.process = place_and_start(state, image, launch, self.options.allow)
        self.state, self.last_fault = state, None

    def unload(self, scalars: Sequence[ScalarRegisters] = ()) -> None:
        """Clear the program's segments. The PEs keep their values, in `scalars` if given."""
        for segment in self.image.segments if self.image else ():
            self.state.memory.fill(segment.address, segment.size, 0)
        kept = list(scalars) or [ScalarRegisters() for _ in PES]
        for registers, values in zip(kept, self.state.scalars, strict=True):
            registers.take_values(values)
        self.state.scalars, self.process = kept, None

    def resume(
        self,
        max_steps: int,
        stop: int | None = None,
        observe: Observer | None = None,
        pause: Pause = lambda steps: False,
        observe_many: ManyObserver | None = None,
        pauses: Pauses | None = None,
    ) -> Outcome:
        """Fetch and run from the PCs. With nothing loaded, PE0 runs alone and has no host.

        Each PE halts before it fetches at `stop`. Several short runs do what one long one does.
        With `observe` alone, or with `pauses`, every tile bundle runs in Python.
        """
        self.process = self.process or Process(self.options.allow)
        observers = observe, pause, observe_many, self.watcher
        taking = turns.Turns(self.state, self.revision, self.process, stop, *observers, pauses)
        with exact():
            outcome = taking.run(max_steps)
        self.last_fault = outcome.fault
        return outcome

    def allocate(self, tile: Tile, place: int | Hand) -> int:
        """Put a tile in a free register, or in a hand, on every PE. Gives PE0's register.

        Raises Trap if there is no room.
        """
        return allocate(self.state.tiles, tile, place)[0]

    def dispatch(
        self,
        commands: Iterable[Command],
        observe: Observer,
        agent: Agent = 0,
        close: bool = False,
        first: int = 0,
        lines: Sequence[int] = (),
        observe_many: ManyObserver | None = None,
    ) -> Fault | None:
        """Run commands up to the first fault, and show `observe` each tile bundle that commits.

        A bundle that is still open at the end stays so, unless `close` commits it. A matrix
        bundle that has to wait also stops the dispatch, with no fault: see `waiting`.
        Positions are counted from `first`, and `lines` has the line of each in a text.

        With `observe_many`, compiled code may take part of a sequence of commands.
        """
        self.last_fault, self.waiting, self.notices, position = None, None, None, first
        try:
            with exact():
                with dividing.for_python(self, commands, observe_many, agent, first, lines) as rest:
                    for position, command in rest:
                        self._step(command, position, observe, agent, lines)
                if close and self.bundle:
                    if isinstance(commands, Sequence) and commands:
                        position = first + len(commands) - 1
                    self._commit(self.bundle, position, observe, agent)
        except Trap as trap:
            self._handle(evolve(trap.fault, command=position))
        except Unpublished as wait:
            self.waiting = SharedWait(wait.shared_id, position)
        except Unimplemented as error:
            raise type(error)(error.name, position) from None
        return self.last_fault

    def execute(
        self, instruction: DirectInstruction, observe: Observer, agent: Agent = 0
    ) -> Fault | None:
        """Run a direct instruction. An open bundle neither affects it nor is affected."""
        self.last_fault = None
        operation, names = instruction.operation, (instruction.destinations, instruction.sources)
        try:
            inputs = instruction.controls, instruction.scalars
            with exact():
                step = commit_direct(self.state, operation, *names, *inputs, agent)
            if self.watcher:
                self.watcher.committed(step)
            observe(step)
        except Trap as trap:
            self.last_fault = self.revision.stating(evolve(trap.fault, operation=operation.name))
        return self.last_fault

    def _step(
        self, command: Any, position: int, observe: Observer, agent: Agent, lines: Sequence[int]
    ) -> None:
        kind = type(command)  # `match` and `isinstance` take several times as long
        if kind in _HEADER:
            self.bundle = self._extended(command)
        elif kind in _OPENING:
            bundle = _opened(self.revision, command)
            if self.bundle:
                self._commit(self.bundle, position, observe, agent)
            self.bundle = bundle
            self.site = Site(lines[position]) if lines else Site(None, None, position)
        elif kind is Stop:
            bundle = self.bundle or NOT_OPEN.fail("BSTOP", "a BSTART first", "no open bundle")
            self._commit(bundle, position, observe, agent)
        elif kind is ScalarInstruction:
            self._calculate(command, agent, lines[position] if lines else None, position)
        else:
            raise Trap(encoding_fault(command))

    def successor(self, command: Command) -> Bundle | None:
        """The open bundle after a BSTART or a header command. Nothing changes."""
        if isinstance(command, Opening):
            return _opened(self.revision, command)
        assert isinstance(command, HeaderCommand)
        return self._extended(command)

    def _calculate(
        self, command: ScalarInstruction, agent: Agent, line: int | None, position: int
    ) -> None:
        allowed, departed = self.options.allow, partial(self.depart, line)
        op = straight.in_place(self.revision, allowed, command)
        pes, watcher = PES if agent == "all" else [agent], self.watcher
        if not watcher:
            return straight.execute(self.state, op, pes, allowed, departed, None)
        site = Site(line) if line else Site(None, None, position)
        before = [stepping.registers(self.state.scalars[pe].words) for pe in pes]
        straight.execute(self.state, op, pes, allowed, departed, partial(self._tell, site))
        if isinstance(watcher, stepping.Stepper):
            for pe, registers in zip(pes, before, strict=True):
                watcher.stepped(pe, site, op, registers)
        return None

    def _tell(self, site: Site, pe: int, act: Act, address: int, length: int) -> None:
        assert self.watcher
        self.watcher.acted(pe, site, act, address, length)

    def depart(self, line: int | None, pe: int, departure: Departure, count: int = 1) -> None:
        self.notices = self.notices or Notices()
        self.notices.add(departure.id, departure.value, pe, None, line, count)

    def _extended(self, command: Any) -> Bundle | None:
        """The open bundle with a header command, which latches its register's value on each PE."""
        if type(command) in _LATCHING and command.register:
            values = tuple([scalars.gprs[command.register] for scalars in self.state.scalars])
            command = _with_values(command, values)
        return extend(self.bundle, command)

    def _commit(self, bundle: Bundle, position: int, observe: Observer, agent: Agent) -> None:
        require_control(bundle)
        start = bundle.start
        if isinstance(start, Start):
            operation = self.revision.select(start)
            cast = lockstep_cast(self.state, operation, bundle, agent, self.site)
            step = commit_cast(self.state, cast, bundle, position)
            for departure in step.departures:
                self.depart(self.site and self.site.line, step.runs[0].pe, departure)
            if self.watcher:
                self.watcher.committed(step)
            observe(step)
        if bundle.control.trap_enabled:
            POST_COMMIT.fail()
        self.bundle = None

    def _handle(self, fault: Fault) -> None:
        """Act as the trap handler: record the fault with its bundle, and close that bundle."""
        fault = in_open_bundle(fault, self.revision, self.bundle)
        self.last_fault, self.bundle = self.revision.stating(fault), None
