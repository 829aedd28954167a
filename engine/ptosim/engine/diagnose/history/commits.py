"""An instruction as a record of QEMU's commit trace, `LINX_COMMIT_TRACE`."""

from array import array
from typing import NamedTuple

from ptosim.engine.diagnose.history.events import Executed, Moved, StepRecorder, Turns
from ptosim.engine.isa.registers import TO_T, TO_U, WORD_MASK
from ptosim.engine.run.linux import Exit
from ptosim.engine.run.machine import Machine
from ptosim.engine.scalar.families.agu import ACCESSES
from ptosim.engine.scalar.op import PUSH_T, PUSH_U, Op
from ptosim.engine.scalar.words import extend, ones
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.memory import Memory
from ptosim.engine.state.scalars import PC
from ptosim.engine.state.site import Site

_SELECTORS = {PUSH_T: TO_T, PUSH_U: TO_U}


class Commit(NamedTuple):
    """Of several results or accesses it has the last. A tile bundle's do not show."""

    pc: int
    insn: int
    len: int
    wb_valid: int
    wb_rd: int
    wb_data: int
    mem_valid: int
    mem_is_store: int
    mem_addr: int
    mem_wdata: int
    mem_rdata: int
    mem_size: int
    trap_valid: int
    trap_cause: int
    next_pc: int


class CommitRecorder(StepRecorder):
    """For code that is fetched."""

    def __init__(self, machine: Machine, turns: Turns) -> None:
        super().__init__(machine, turns)
        self._machine, self.commits = machine, list[tuple[int, Executed, Commit]]()
        """Each with the count of the steps before it."""

    def stepped(
        self, pe: int, site: Site, op: Op, before: "array[int]", end: Trap | Exit | None = None
    ) -> None:
        super().stepped(pe, site, op, before, end)
        if op.length and isinstance(event := self.events[-1], Executed):  # a text's end is no word
            commit = commit_of(event, self.state.memory)
            self.commits.append((self._machine.steps - 1, event, commit))


def commit_of(event: Executed, memory: Memory) -> Commit:
    """`memory` still holds the instruction."""
    op, pc, results = event.op, event.before[PC] & WORD_MASK, written(event)
    length, trapped = op.length & WORD_MASK, isinstance(event.end, Trap)
    result = (1, *results[-1]) if results else (0, 0, 0)
    access = 0, 0, 0, 0, 0, 0
    for act, address, size, word in accesses(event)[-1:]:
        if word is not None and size <= 8 and act == "store":
            access = 1, 1, address, word, 0, size
        elif word is not None and size <= 8:
            loaded = extend(word, 8 * size) & WORD_MASK if op.mode < 0 else word
            access = 1, 0, address, 0, loaded, size
    following = pc + length if event.end and not trapped else event.after[PC] & WORD_MASK
    instruction = int.from_bytes(memory.read(pc, length), "little")
    return Commit(pc, instruction, length, *result, *access, int(trapped), 0, following)


def written(event: Executed) -> list[tuple[int, int]]:
    """Each destination's selector, and its word."""
    return [(_SELECTORS.get(place, place), word) for place, word in event.writes()]


def accesses(event: Executed) -> list[Moved]:
    """With one of a device, of which no watcher is told."""
    op, before, access = event.op, event.before, ACCESSES.get(event.op.meaning)
    if event.moved or not access or isinstance(event.end, Trap):
        return event.moved
    offset = op.second(before[op.right])
    address, size = access.address(before[op.left], offset) & WORD_MASK, abs(op.mode)
    word = before[op.third] if access.stores else next((x for _, x in event.writes()), 0)
    return [
        Moved(
            "store" if access.stores else "load", address, size, word & ones(8 * size) & WORD_MASK
        )
    ]
