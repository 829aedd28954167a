"""An instruction made ready to run: its meaning, and where its operands come from and go to."""

from collections.abc import Callable
from enum import IntEnum

from attrs import frozen

from ptosim.engine.isa.commands import Command
from ptosim.engine.isa.registers import GPR_NAMES, TO_T, TO_U
from ptosim.engine.scalar.words import modified
from ptosim.engine.state.scalars import DISCARD

Meaning = Callable[..., int]
"""Gives an instruction's result from `(left, right)`, or from `(cpu, left, right, op)`.

It makes every check before any change, so a step that is given up can be taken again.
"""

# The destinations that are no slot.
PUSH_T, PUSH_U, NEXT_PC, CONDITION = range(-1, -5, -1)


class Reach(IntEnum):
    """What a meaning may touch. Each includes those before it."""

    operands = 0
    """Just `left` and `right`, which are its only arguments."""
    registers = 1
    status = 2
    """The rounding mode and the flags."""
    memory = 3
    program = 4
    """The PC, the open block or the system, which only fetched code has."""


@frozen(eq=False)
class Op:
    """The same at every address. Sources are slots, and slot 0 reads as zero."""

    meaning: Meaning
    command: Command
    length: int
    """In bytes."""
    reach: int = Reach.program
    needs: int = 0
    """Conditions, as in `state.scalars`."""
    excused: int = 0
    """Those of them that a departure waives."""
    departure: int = 0
    """The bit of the departure by which its word was read, if any."""
    left: int = 0
    right: int = 0
    """This register is modified and shifted, and the immediate is added to it."""
    modifier: int = 0
    shift: int = 0
    immediate: int = 0
    third: int = 0
    fourth: int = 0
    mode: int = 0
    """Whatever else the meaning has to know, such as a size."""
    first: int = DISCARD
    """Of two results, where the meaning itself puts the first."""
    destination: int = DISCARD

    def second(self, right: int) -> int:
        """The second operand that the loop gives the meaning, where `right` is in that register."""
        right = modified(right, self.modifier) if self.modifier else right
        return right << self.shift if self.shift else right + self.immediate


def destination_of(selector: int) -> int:
    if 0 < selector < len(GPR_NAMES):
        return selector
    return {TO_T: PUSH_T, TO_U: PUSH_U}.get(selector, DISCARD)
