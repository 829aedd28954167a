"""Constants followed through scalar instructions, by running those whose sources are known."""

from collections.abc import Container, Mapping

from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.registers import QUEUE_DEPTH, RA, SOURCE_NAMES, SP, T1, U1, WORD_MASK, signed
from ptosim.engine.scalar.op import PUSH_T, PUSH_U, Op, Reach
from ptosim.engine.scalar.words import modified

_ALSO_WRITTEN: dict[str, Container[int]] = {
    "FENTRY": [SP],
    **dict.fromkeys(["FEXIT", "FRET.RA", "FRET.STK"], range(T1)),
    **dict.fromkeys(["c.setret", "setret", "hl.setret"], (RA,)),
}
"""The registers that an instruction writes without naming them as destinations."""


def fold(op: Op, known: Mapping[int, int], resolved: bool) -> dict[int, int]:
    """The constants after an instruction, by source selector."""
    assert isinstance(op.command, ScalarInstruction)
    if written := _ALSO_WRITTEN.get(op.command.mnemonic):
        known = {selector: value for selector, value in known.items() if selector not in written}
    values, result = {0: 0, **known}, None
    if resolved and op.reach == Reach.operands and op.left in values and op.right in values:
        right = signed(values[op.right])
        right = (modified(right, op.modifier) if op.modifier else right) << op.shift
        result = op.meaning(signed(values[op.left]), right + op.immediate) & WORD_MASK
    return _put(_put(known, op.first, None), op.destination, result)


def _put(known: Mapping[int, int], destination: int, value: int | None) -> dict[int, int]:
    after = dict(known)
    if destination in (PUSH_T, PUSH_U):
        destination = T1 if destination == PUSH_T else U1
        queue = range(destination, destination + QUEUE_DEPTH)
        after = {k + (k in queue): v for k, v in known.items() if k != queue[-1]}
    after.pop(destination, None)
    if value is not None and 0 < destination < len(SOURCE_NAMES):
        after[destination] = value
    return after
