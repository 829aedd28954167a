"""One session's machine: its state, its open bundle and its last fault."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from attrs import evolve

from ptosim.engine.bundle.binding import Unpublished
from ptosim.engine.bundle.bundle import NOT_OPEN, Bundle, extend
from ptosim.engine.bundle.commit import Agent, Step, commit_bundle
from ptosim.engine.bundle.direct import commit_instruction
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.errors import Unimplemented
from ptosim.engine.instruction import Instruction
from ptosim.engine.isa.commands import (
    Assemble,
    BlockStart,
    Command,
    Dimension,
    Family,
    HeaderCommand,
    Illegal,
    ScalarInstruction,
    Start,
    Stop,
    Subview,
    TraceHint,
    Unsupported,
)
from ptosim.engine.isa.registers import PES, WORD_MASK, Hand
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.revisions.revision import SELECTOR, Revision
from ptosim.engine.scalar.execution import execute as execute_scalar
from ptosim.engine.state.claim import allocate
from ptosim.engine.state.fault import Fault, FaultCode, Rule, Trap
from ptosim.engine.state.memory import Memory
from ptosim.engine.state.options import Options
from ptosim.engine.state.scalars import ScalarRegisters
from ptosim.engine.state.shared_file import SharedFile
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.tile_file import TileFile

ENCODING = Rule(
    "command.encoding",
    "A command matches one of this revision's forms, with every field in range.",
    "ExecuteCommandInstruction",
    FaultCode.IllegalInstruction,
)
DIMENSION_REDUCTION = Rule(
    "catr.dimension-reduction",
    "B.CATR's `dr` stands only in a vector or memory bundle: TEPL or TLSU.",
    "CompleteBundleAt",
    FaultCode.BundleControl,
)
POST_COMMIT = Rule(
    "catr.trap",
    "B.CATR's `trap` asks for a trap once the bundle has committed. Its results stand.",
    "StopBundleAt",
    FaultCode.BundlePostCommit,
)

Observer = Callable[[Step], None]

_OPENING = (Start, BlockStart, TraceHint)
_LATCHING = (Dimension, Subview, Assemble)
_OUTSIDE_BUNDLES = (ScalarInstruction, Unsupported, Illegal)


class Wait(NamedTuple):
    """A dispatch stopped at `command`, because the open bundle needs this Shared tile published."""

    shared_id: int
    command: int


@lru_cache(maxsize=1024)
def _opened(revision: Revision, start: Start | BlockStart | TraceHint) -> Bundle:
    """One object for each start, so that `extend` finds its successors by identity."""
    if isinstance(start, Start):
        revision.select(start)
    return Bundle(start)


class Machine:
    """A fault undoes its own bundle only. A caller that wants all or nothing works on a fork."""

    __slots__ = ("bundle", "last_fault", "options", "revision", "site", "state", "waiting")

    def __init__(
        self, options: Options, memory_limit: int = 1 << 64, revision: Revision = DEFAULT
    ) -> None:
        self.options = options
        self.revision = revision
        self.state = State(
            [TileFile(pe, options, revision.pool_bytes) for pe in PES],
            [ScalarRegisters()] * len(PES),
            Memory(options.memory_bytes, memory_limit),
            SharedFile(options, revision.pool_bytes),
        )
        self.bundle: Bundle | None = None
        self.site: Site | None = None
        """Where the latest bundle was opened."""
        self.last_fault: Fault | None = None
        self.waiting: Wait | None = None

    def fork(self) -> "Machine":
        """An independent machine that shares every payload and page with this one."""
        fork = object.__new__(Machine)  # every call forks, and `copy` costs four times as much
        for name in self.__slots__:
            setattr(fork, name, getattr(self, name))
        fork.state = self.state.fork()
        return fork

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
    ) -> Fault | None:
        """Run commands up to the first fault, and show `observe` each tile bundle that commits.

        A bundle that is still open at the end stays so, unless `close` commits it. A matrix
        bundle that has to wait also stops the dispatch, with no fault: see `waiting`.
        Positions are counted from `first`, and `lines` has the line of each in a text.
        """
        self.last_fault, self.waiting, position = None, None, first
        try:
            with np.errstate(all="ignore"):
                for position, command in enumerate(commands, first):
                    self._step(command, position, observe, agent, lines)
                if close and self.bundle:
                    self._commit(self.bundle, position, observe, agent)
        except Trap as trap:
            self._handle(evolve(trap.fault, command=position))
        except Unpublished as wait:
            self.waiting = Wait(wait.shared_id, position)
        except Unimplemented as error:
            raise Unimplemented(error.name, position) from None
        return self.last_fault

    def execute(
        self, instruction: Instruction, observe: Observer, agent: Agent = 0
    ) -> Fault | None:
        """Run a direct instruction. An open bundle neither affects it nor is affected."""
        self.last_fault = None
        operation, names = instruction.operation, (instruction.destinations, instruction.sources)
        try:
            inputs = instruction.controls, instruction.scalars
            with np.errstate(all="ignore"):
                step = commit_instruction(self.state, operation, *names, *inputs, agent)
            observe(step)
        except Trap as trap:
            self.last_fault = evolve(trap.fault, operation=operation.name)
        return self.last_fault

    def _step(
        self, command: Command, position: int, observe: Observer, agent: Agent, lines: Sequence[int]
    ) -> None:
        # A `match` on classes takes several times as long.
        if isinstance(command, _OPENING):
            opened = _opened(self.revision, command)
            if self.bundle:
                self._commit(self.bundle, position, observe, agent)
            self.bundle = opened
            self.site = Site(lines[position]) if lines else Site(None, None, position)
        elif isinstance(command, _LATCHING):
            latched = self._latched(command) if command.register else command
            self.bundle = extend(self.bundle, latched)
        elif isinstance(command, Stop):
            bundle = self.bundle or NOT_OPEN.fail("BSTOP", "a BSTART first", "no open bundle")
            self._commit(bundle, position, observe, agent)
        elif not isinstance(command, _OUTSIDE_BUNDLES):
            self.bundle = extend(self.bundle, command)
        elif isinstance(command, ScalarInstruction):
            scalars = self.state.scalars
            self.state.scalars = [
                execute_scalar(command, scalars[pe]) if agent in (pe, "all") else scalars[pe]
                for pe in PES
            ]
        elif isinstance(command, Unsupported):
            raise Unimplemented(command.name)
        else:
            ENCODING.fail(f"{command.word:#0{2 + command.bits // 4}x}", None, command.reason)

    def _latched(self, command: Dimension | Subview | Assemble) -> HeaderCommand:
        """The command with its register's value on each PE. A dimension keeps only 16 bits."""
        kept = 0xFFFF if isinstance(command, Dimension) else WORD_MASK
        values = tuple([scalars.gprs[command.register] & kept for scalars in self.state.scalars])
        return evolve(command, latched=values)

    def _commit(self, bundle: Bundle, position: int, observe: Observer, agent: Agent) -> None:
        start, control = bundle.start, bundle.control
        if control.dimension_reduction:
            DIMENSION_REDUCTION.require(
                isinstance(start, Start) and start.family is not Family.CUBE
            )
        if isinstance(start, Start):
            observe(self._operate(self.revision.select(start), bundle, agent, position))
        if control.trap_enabled:
            POST_COMMIT.fail()
        self.bundle = None

    def _operate(self, operation: Operation, bundle: Bundle, agent: Agent, position: int) -> Step:
        """The linter's machine does this without data."""
        return commit_bundle(self.state, operation, bundle, agent, position, self.site)

    def _handle(self, fault: Fault) -> None:
        """Act as the trap handler: record the fault with its bundle, and close that bundle."""
        if bundle := self.bundle:
            fault = evolve(fault, bundle=(bundle.start, *bundle.commands))
            # A BSTART that is itself illegal is no fault of the operation before it.
            if isinstance(bundle.start, Start) and fault.rule is not SELECTOR:
                fault = evolve(fault, operation=self.revision.select(bundle.start).name)
        self.last_fault, self.bundle = fault, None
