"""What a run does, as values that can be read afterwards."""

from array import array
from collections import Counter
from typing import NamedTuple

from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.watcher import Act, Watcher
from ptosim.engine.isa.registers import GPR_NAMES, T1, U1, WORD_MASK
from ptosim.engine.run.linux import Exit
from ptosim.engine.run.machine import Machine
from ptosim.engine.run.stepping import Stepper, registers
from ptosim.engine.scalar.families.templates import saved_registers
from ptosim.engine.scalar.op import NEXT_PC, PUSH_T, PUSH_U, Op, Reach
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.scalars import DISCARD
from ptosim.engine.state.site import Site

Turns = Counter[tuple[int, Site | None]]
"""How often each PE has been at each bundle."""

NEWEST = {PUSH_T: T1, PUSH_U: U1}
"""Where a temporary lies once it has been pushed."""
_GPRS = len(GPR_NAMES)
_LONGEST_KEPT = 64


class Bundled(NamedTuple):
    """A tile bundle that had an effect. The mappings are by PE."""

    step: Step
    turns: dict[int, int]
    registers: dict[int, "array[int]"]


class Moved(NamedTuple):
    """Bytes that a scalar instruction loaded or stored."""

    act: Act
    address: int
    length: int
    word: int | None
    """They themselves, if they are few."""


class Executed(NamedTuple):
    """An instruction."""

    pe: int
    site: Site
    op: Op
    before: "array[int]"
    after: "array[int]"
    moved: list[Moved]
    end: Trap | Exit | None

    @property
    def frame(self) -> list[int]:
        """The register of each thing `moved`, for a command that saves or restores them."""
        return saved_registers(self.op) if self.moved and self.op.destination == NEXT_PC else []

    def writes(self) -> list[tuple[int, int]]:
        """Each destination and its word, in order. A destination is a GPR, or in NEWEST."""
        if self.end:
            return []
        op, after = self.op, self.after
        named = [x for x in (op.first, op.destination) if 0 < x < DISCARD or x in NEWEST]
        if op.reach == Reach.program and (self.moved or self.before[:_GPRS] != after[:_GPRS]):
            loaded = self.frame if self.moved and self.moved[0].act == "load" else ()
            changed = (n for n in range(_GPRS) if self.before[n] != after[n] or n in loaded)
            named[:0] = [each for each in changed if each not in named]
        slots = (NEWEST[x] + named[n + 1 :].count(x) if x < 0 else x for n, x in enumerate(named))
        return [(each, after[slot] & WORD_MASK) for each, slot in zip(named, slots, strict=True)]


Event = Bundled | Executed


def count_turn(turns: Turns, step: Step) -> dict[int, int]:
    """Count a bundle that has committed. Gives each PE's turn at it."""
    for pe, part in step.parts.items():
        turns[pe, part.site] += 1
    return {pe: turns[pe, part.site] for pe, part in step.parts.items()}


class BundleRecorder(Watcher):
    """It keeps the bundles, and counts their turns."""

    def __init__(self, machine: Machine, turns: Turns) -> None:
        self.state, self.turns = machine.state, turns
        self.events: list[Event] = []

    def committed(self, step: Step) -> None:
        turns = count_turn(self.turns, step)
        if step.runs:
            words = {run.pe: registers(self.state.scalars[run.pe].words) for run in step.runs}
            self.events.append(Bundled(step, turns, words))


class StepRecorder(BundleRecorder, Stepper):
    """It keeps each instruction too."""

    def __init__(self, machine: Machine, turns: Turns) -> None:
        super().__init__(machine, turns)
        self._moved: dict[int, list[Moved]] = {}

    def acted(self, pe: int, site: Site, act: Act, address: int, length: int) -> None:
        if act in ("load", "store"):
            data = self.state.memory.read(address, length) if length <= _LONGEST_KEPT else None
            word = int.from_bytes(data, "little") if data else None
            self._moved.setdefault(pe, []).append(Moved(act, address, length, word))

    def stepped(
        self, pe: int, site: Site, op: Op, before: "array[int]", end: Trap | Exit | None = None
    ) -> None:
        after = registers(self.state.scalars[pe].words)
        if self.events and isinstance(last := self.events[-1], Bundled):
            for run in last.step.runs:  # what the bundle that it committed gave is not its own
                if run.gpr and run.pe == pe:
                    before[run.gpr[0]] = last.registers[pe][run.gpr[0]]
        self.events.append(Executed(pe, site, op, before, after, self._moved.pop(pe, []), end))
