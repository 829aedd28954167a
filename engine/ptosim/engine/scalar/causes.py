"""A meaning sees only values. Its fault is told here which registers they came from."""

from collections.abc import Sequence

from ptosim.engine.isa.registers import SOURCE_NAMES, WORD_MASK, word_text
from ptosim.engine.prose import listed
from ptosim.engine.scalar import bus
from ptosim.engine.scalar.families import system, templates
from ptosim.engine.scalar.op import Op
from ptosim.engine.state.fault import Fault

ON_OPERANDS = frozenset(
    [bus.ALIGNED, bus.IN_MEMORY, templates.RANGES, system.CANONICAL, system.SPACE, system.ASSERT]
)
"""The rules that an instruction breaks by what its registers hold."""


def _spelled(word: int) -> str:
    """Any but a small number is most likely an address."""
    return hex(word) if word > 0xFF else word_text(word & WORD_MASK)


def with_operands(fault: Fault, op: Op, words: Sequence[int]) -> Fault:
    """`words` are the PE's, which an instruction that faults leaves as they were."""
    slots = dict.fromkeys((op.left, op.right, op.third))
    held = [
        f"{SOURCE_NAMES[slot]} holds {_spelled(words[slot])}"
        for slot in slots
        if 0 < slot < len(SOURCE_NAMES)
    ]
    if not (held and fault.rule in ON_OPERANDS):
        return fault
    return fault.because(f"Of its operands, {listed(held)}.")
