"""The loop that runs one PE's instructions."""

import operator
from collections.abc import Callable
from typing import Any

from ptosim.engine.scalar.cpu import Cpu, depart, put
from ptosim.engine.scalar.op import CONDITION, NEXT_PC, Op
from ptosim.engine.scalar.placement import admit
from ptosim.engine.scalar.words import HIGHEST, LOWEST, modified
from ptosim.engine.state.scalars import BODY, CONDITION_UNSET, CYCLE, LACKS, PC, TAKEN


def interpreter(
    fetch: Callable[[Any, int], Op], calculate: Callable[..., int], perform: Callable[..., int]
) -> Callable[[Any, Any, int], None]:
    """The tiers differ in how they find an Op and call its meaning, and in nothing else here."""

    def run(cpu: Cpu, code: Any, steps: int) -> None:
        """Take these steps. What cuts them short is raised, with the PC at that instruction."""
        r = cpu.r
        pc, cycle = r[PC], r[CYCLE]
        last = cycle + steps
        while cycle < last:
            r[CYCLE] = cycle = cycle + 1
            op = fetch(code, pc)
            lacking = op.needs & r[LACKS]
            if lacking:
                r[LACKS] ^= lacking & BODY
                if lacking != BODY:
                    admit(cpu, op)
            if op.departure:
                depart(cpu, op.departure)

            right = r[op.right]
            if op.modifier:
                right = modified(right, op.modifier)
            right = (right << op.shift) + op.immediate
            if op.reach:
                value = perform(op.meaning, cpu, r[op.left], right, op)
            else:
                value = calculate(op.meaning, r[op.left], right)

            destination = op.destination
            pc += op.length
            if destination >= 0 and LOWEST <= value <= HIGHEST:
                r[destination] = value
            elif destination == NEXT_PC:
                pc, cycle = value, r[CYCLE]  # a compiled BSTART may have taken its whole header
            elif destination == CONDITION:
                r[TAKEN] = value
                r[LACKS] |= CONDITION_UNSET
            else:
                put(cpu, destination, value)
            r[PC] = pc

    return run


run = interpreter(operator.getitem, operator.call, operator.call)
