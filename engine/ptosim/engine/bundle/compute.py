"""The part that bundles and direct instructions share: each PE's last checks, and its kernel."""

from collections.abc import Sequence

from ptosim.engine.bundle.part import Agent
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.registers import pe_bit
from ptosim.engine.state.fault import Fault, Rule, Trap
from ptosim.engine.state.state import State

ON_PE = Rule(
    "operand.not-on-pe",
    "When all PEs run a bundle, each PE in its mask holds the sources.",
    "ConfigureTileForMask",
)


class Failed(Exception):
    """A run has met a fault, which the commit has yet to blame on a PE and a tile."""

    def __init__(self, fault: Fault, run: Run) -> None:
        self.fault, self.run = fault, run


def compute(state: State, runs: Sequence[Run], agent: Agent) -> int:
    """Gives the flags. A kernel checks its addresses before it stores, but a later PE may fault."""
    memory = state.memory.fork() if len(runs) > 1 else state.memory
    flags = 0
    try:
        for run in runs:
            run.memory, plan = memory, run.plan
            if agent == "all" and not plan.holders & pe_bit(run.pe):
                require_on_pe(run)
            if plan.after:
                plan.after(run)
            assert plan.kernel
            plan.kernel(run)
            flags |= run.flags
    except Trap as trap:
        if run.keeps_stores:
            state.memory = memory
        raise Failed(trap.fault, run) from None
    state.memory = memory
    return flags


def require_on_pe(run: Run) -> None:
    bit = pe_bit(run.pe)
    for operand in run.plan.operands:
        if not operand.holders & bit:
            ON_PE.fail(operand, f"a mask with PE{run.pe}", f"{operand.pe_mask:04b}")
