"""Constants followed through scalar instructions, by running those whose sources are known."""

from collections.abc import Mapping

from ptosim.engine.isa.registers import QUEUE_DEPTH, SOURCE_NAMES, T1, U1, WORD_MASK, signed
from ptosim.engine.scalar.op import PUSH_T, PUSH_U, Op, Reach
from ptosim.engine.scalar.words import modified


def fold(op: Op, known: Mapping[int, int]) -> dict[int, int]:
    """The constants after an instruction, by source selector."""
    if op.reach == Reach.program:
        known = {}
    values, result = {0: 0, **known}, None
    if op.reach == Reach.operands and op.left in values and op.right in values:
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
