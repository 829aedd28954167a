"""Scalar instructions in a dispatch, whose commands have no addresses."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from attrs import evolve

from ptosim.engine.errors import NeedsAddress
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.departures import Departure
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.decoding import op_of
from ptosim.engine.scalar import loop
from ptosim.engine.scalar.bus import Bus, Teller
from ptosim.engine.scalar.causes import with_operands
from ptosim.engine.scalar.cpu import Cpu
from ptosim.engine.scalar.op import Op
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.scalars import PC, T_VALUES, U_VALUES
from ptosim.engine.state.state import State


@lru_cache(maxsize=4096)
def in_place(revision: Revision, allowed: frozenset[Departure], command: ScalarInstruction) -> Op:
    """An Op that neither moves the PC nor minds a block. Raises NeedsAddress if it must."""
    if not revision.instructions[command.mnemonic].straight:
        raise NeedsAddress(command.mnemonic)
    op = op_of(revision, allowed, command, 0)
    return evolve(op, length=0, needs=op.needs & (T_VALUES | U_VALUES))


def execute(
    state: State,
    op: Op,
    pes: Sequence[int],
    allowed: frozenset[Departure],
    departed: Callable[[int, Departure], None],
    teller: Teller | None,
) -> None:
    """Run it on each of these PEs in turn, or if one of them faults, on none."""
    before = None
    if len(pes) > 1:
        before = [each.fork() for each in state.scalars], state.memory.fork(), state.queues.copy()
    bus = Bus(state, teller)
    for pe in pes:
        cpu = Cpu(pe, bus, allowed, departed)
        try:
            loop.run(cpu, {cpu.r[PC]: op}, 1)
        except Trap as trap:
            fault = with_operands(evolve(trap.fault, pe=pe), op, cpu.r)
            if before:
                state.scalars, state.memory, state.queues = before
            raise Trap(fault) from None
