"""Where a debugger wants a run to pause. All PEs pause together, so their turns stay the same."""

from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from attrs import frozen

from ptosim.engine.bundle.commit import Step
from ptosim.engine.isa.commands import Opening, ScalarInstruction
from ptosim.engine.pace import paced
from ptosim.engine.run.code import Code
from ptosim.engine.run.headers import Observer
from ptosim.engine.scalar.op import Op
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.scalars import BLOCKS, BODY, BPC, CYCLE, TAKEN, TARGET, ScalarRegisters

Pause = Callable[[int], bool]
"""Is told the steps so far, now and then, and says whether the run should end for now."""

Unit = Literal["instruction", "block", "bundle"]
_COUNTERS = {"instruction": CYCLE, "block": BLOCKS}


class Goal(NamedTuple):
    """A PE is to run, start or commit so many more of these, or else to end."""

    pe: int
    unit: Unit
    number: int


@frozen
class Pauses:
    breakpoints: Collection[int] = ()
    goal: Goal | None = None


class Paused(Exception):
    """No fault: the step that was about to be taken is left for the next run."""


class Lookout:
    """Watches one run for its pauses."""

    def __init__(self, pauses: Pauses, code: Code) -> None:
        self._code, self._goal, self._scalars = code, pauses.goal, code.bus.state.scalars
        self._first = [registers.fork() for registers in self._scalars]
        self._bundles = 0
        code.breakpoints = self._breakpoints = self._placed(pauses.breakpoints)

    def _placed(self, breakpoints: Collection[int]) -> dict[int, set[int]]:
        """By the PC at which each takes effect.

        A BSTART first commits the block before it, which may branch away. So a breakpoint on one
        waits until its own block has opened.
        """
        placed: dict[int, set[int]] = {}
        for address in paced(breakpoints):
            op = self._op(address)
            opens = op and isinstance(op.command, Opening)
            placed.setdefault(address + op.length if op and opens else address, set()).add(address)
        return placed

    def _op(self, address: int) -> Op | None:
        try:
            return self._code.decoded(address)[1]
        except Trap:
            return None

    def counting(self, observe: Observer | None) -> Observer:
        def count(step: Step) -> None:
            self._bundles += bool(self._goal and self._goal.pe in step.parts)
            if observe:
                observe(step)

        return count

    def reached(self, pe: int, fetching: bool = False) -> bool:
        """Whether the run pauses for this PE. While it is `fetching`, its count is one ahead."""
        goal, ended = self._goal, pe in self._code.process.endings
        if goal and goal.pe == pe and (ended or self._left(goal, fetching) <= 0):
            return True
        registers = self._scalars[pe]
        pc, moved = registers.pc, registers[CYCLE] - fetching > self._first[pe][CYCLE]
        if ended or not (moved and (addresses := self._breakpoints.get(pc))):
            return False
        if registers.in_block and registers[BPC] in addresses:
            return True
        return pc in addresses and not self._passes_by(registers)

    def _passes_by(self, registers: ScalarRegisters) -> bool:
        """A block command, such as FENTRY, does not run if the block before it branches away."""
        op = self._op(registers.pc)
        command = op and isinstance(op.command, ScalarInstruction) and not op.needs & BODY
        return bool(command and registers[TAKEN] and registers[TARGET] != registers.pc)

    def _left(self, goal: Goal, fetching: bool = False) -> int:
        if goal.unit == "bundle":
            return goal.number - self._bundles
        slot = _COUNTERS[goal.unit]
        done = self._scalars[goal.pe][slot] - self._first[goal.pe][slot]
        return goal.number - done + (fetching and slot == CYCLE)

    def leeway(self, busy: Collection[int]) -> int:
        """The steps that compiled code cannot overshoot. It leaves bundles to Python."""
        process, goal = self._code.process, self._goal
        index, used = divmod(process.clock, process.turn)
        if (pe := process.pes[index]) not in busy:
            return 1
        counted = goal and goal.pe == pe and goal.unit != "bundle"
        return min(process.turn - used, self._left(goal) if goal and counted else process.turn)

    def gate(self, pe: int) -> "Gate":
        return Gate(self, self._code, pe, self._goal.pe if self._goal else pe)


@frozen
class Gate:
    """The code as the interpreter sees it for one turn: any fetch may pause the run."""

    lookout: Lookout
    code: Code
    pe: int
    stepping: int
    """The PE with the goal, whose bundle this one may commit for it."""

    def __getitem__(self, pc: int) -> Op:
        reached = self.lookout.reached
        if reached(self.pe, fetching=True) or (self.stepping != self.pe and reached(self.stepping)):
            raise Paused
        return self.code[pc]
