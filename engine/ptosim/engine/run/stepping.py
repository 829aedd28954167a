"""Watching each instruction of a run, which then stays in Python."""

from array import array
from collections.abc import Callable, Sequence

from ptosim.engine.bundle.watcher import Watcher
from ptosim.engine.run.code import Code
from ptosim.engine.run.linux import Exit
from ptosim.engine.scalar import loop
from ptosim.engine.scalar.cpu import Cpu
from ptosim.engine.scalar.op import Op
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.scalars import PC
from ptosim.engine.state.site import Site


class Stepper(Watcher):
    def stepped(
        self, pe: int, site: Site, op: Op, before: "array[int]", end: Trap | Exit | None = None
    ) -> None:
        """Any instruction that was fetched, or a scalar one in a dispatch, after all that it did.

        `before` has the PE's registers and PC as it found them. With an `end` it gave no result.
        """


def registers(words: Sequence[int]) -> "array[int]":
    return array("q", words[: PC + 1])


class _Fetching:
    """Code that remembers what was fetched from it."""

    def __init__(self, code: Code) -> None:
        self.code, self.op = code, list[Op]()

    def __getitem__(self, pc: int) -> Op:
        self.op.append(self.code[pc])
        return self.op[-1]


def run(stepper: Stepper, site_at: Callable[[int], Site], cpu: Cpu, code: Code, steps: int) -> None:
    """As `loop.run`."""
    fetching = _Fetching(code)
    for _ in range(steps):
        before = registers(cpu.r)
        try:
            loop.run(cpu, fetching, 1)
        except (Trap, Exit) as end:
            if fetching.op:
                stepper.stepped(cpu.pe, site_at(before[PC]), fetching.op.pop(), before, end)
            raise
        stepper.stepped(cpu.pe, site_at(before[PC]), fetching.op.pop(), before)
