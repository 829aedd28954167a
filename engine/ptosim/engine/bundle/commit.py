"""Check, compute, commit. Results are staged in runs, so a fault has nothing to undo."""

from collections.abc import Mapping, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from typing import NamedTuple

from attrs import evolve

from ptosim.engine.bundle import generations
from ptosim.engine.bundle.binding import Agent, Bound, bind, participants
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import Controls, Kernel, Run
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.plan import Plan, Planner, plan_bundle, plan_operation
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.registers import PES, pe_bit
from ptosim.engine.state.fault import Fault, Rule, Trap
from ptosim.engine.state.state import State
from ptosim.engine.state.tile_file import Fragments

__all__ = ["Agent", "Step", "commit_bundle", "commit_instruction"]

_Work = list[tuple[Plan, Run]]
_DESCRIPTOR, _RUN = attrgetter("descriptor"), itemgetter(1)

ON_PE = Rule(
    "operand.not-on-pe",
    "When all PEs run a bundle, each PE in its mask holds the sources.",
    "ConfigureTileForMask",
)


class Step(NamedTuple):
    """What one bundle, or one direct instruction, did."""

    operation: Operation
    sources: list[int]
    """Local registers. A view stands here as its parent."""
    destinations: list[int]
    flags: int
    runs: list[Run]
    """One for each PE that ran."""
    command: int = 0
    """The position in its dispatch of the command that committed it."""
    shared_sources: tuple[int, ...] = ()
    shared_destinations: tuple[int, ...] = ()
    unpublished: int | None = None
    """The Shared source for want of which a TSTORE or a TMOV had no effect."""


def commit_bundle(
    state: State,
    operation: Operation,
    bundle: Bundle,
    agent: Agent,
    at: int,
    planner: Planner = plan_bundle,
) -> Step:
    """Raises Trap at a fault, and Unpublished if the bundle has to stay open."""
    if bundle.pe_mask == 0:
        return Step(operation, [], [], 0, [], at)
    bound = None
    try:
        bound = bind(state, operation, bundle, agent)
        work = _plan_runs(planner, operation, bundle, bound, agent)
        if not work:
            return Step(operation, [], [], 0, [], at, bundle.shared_ids[0], (), bound.unpublished)
        destinations, flags = _execute(state, bundle, bound, work, agent)
    except Trap as trap:
        generations.discard(state, bundle)
        if bound and trap.fault.register in set(bound.registers) - set(bound.sources):
            raise Trap(_on_parent(trap.fault, bound, operation)) from None
        raise
    runs = list(map(_RUN, work))
    return Step(operation, bound.sources, destinations, flags, runs, at, *bundle.shared_ids)


def _on_parent(fault: Fault, bound: Bound, operation: Operation) -> Fault:
    """A view's register is no concern of the program's: name its parent, and say what was seen."""
    parent = bound.sources[bound.registers.index(fault.register or 0)]
    seen = "its B.SUBVIEW" if operation.family is Family.CUBE else "its B.SUBVIEW's RowMajor copy"
    return evolve(fault, register=parent, actual=fault.actual and f"{fault.actual} in {seen}")


def _plan_runs(
    planner: Planner, operation: Operation, bundle: Bundle, bound: Bound, agent: Agent
) -> _Work:
    """A run for each PE that has something to do, with the header checks behind it.

    Every bundle comes this way, and before Python 3.12 a comprehension costs a call.
    """
    state, work = bound.state, []
    for pe in bound.pes:
        held = []
        for register in bound.registers:
            held.append(state.tiles.registers[register][pe])
        if bound.beyond:
            held += bound.beyond[pe]
        descriptors = tuple(map(_DESCRIPTOR, held))
        plan = planner(operation, bundle, pe if agent == "all" else agent, descriptors)
        scalars = {}
        for name, register, constant in plan.scalars:
            scalars[name] = state.scalars[pe].gprs[register] + constant
        held += plan.destinations
        run = Run(state, pe, held, bound.registers, scalars)
        if plan.header_checks:
            _perform(plan.header_checks, plan, run)
        if not plan.idle:
            work.append((plan, run))
    return work


def _execute(
    state: State, bundle: Bundle, bound: Bound, work: _Work, agent: Agent
) -> tuple[list[int], int]:
    """Allocate, compute and commit. Gives the Local destinations' registers, and the flags."""
    shared_sources, shared_destinations = bundle.shared_ids
    first, writers = len(bound.registers) + len(shared_sources), bound.writers
    blanks = _results(work, first)
    for target in bound.targets:
        fragments = blanks.pop()
        target.admit([fragments[run.pe].descriptor for _, run in work])
    if writers:
        destinations = generations.reserve(bound.state.tiles, bundle, writers, blanks)
    else:
        destinations = bound.state.tiles.reserve(bundle.hands, blanks)
    registers = bound.registers + destinations
    if bound.beyond:
        registers[len(bound.registers) : len(bound.registers)] = [~n for n in shared_sources]
        registers += [~n for n in shared_destinations]
    flags = _compute(state, work, registers, agent)
    if shared_sources and len(work) > 1:
        _hold_together(work, first)
    results = _results(work, first)
    for target in bound.targets:
        fragments = results.pop()
        target.write({run.pe: fragments[run.pe] for _, run in work})
    if writers:
        generations.publish(state.tiles, writers, destinations, results)
    else:
        for ordinal, register in enumerate(destinations):
            state.tiles.push(register, results[ordinal])
    return destinations, flags


def commit_instruction(
    state: State,
    operation: Operation,
    destinations: list[int],
    sources: list[int],
    controls: Controls,
    scalars: Mapping[str, int],
    agent: Agent,
) -> Step:
    """The direct form, whose destinations exist already."""
    tiles, registers, count = state.tiles, sources + destinations, len(sources)
    mask = None
    if registers:
        fragments = tiles.registers[(destinations + sources)[0]]
        mask = sum(fragments[pe].descriptor.pe_mask & pe_bit(pe) for pe in PES)
    work = []
    for pe in participants(agent, mask):
        held = [tiles.registers[register][pe] for register in registers]
        descriptors = tuple([tile.descriptor for tile in held])
        plan = plan_operation(operation, controls, pe, descriptors[count:], descriptors[:count])
        work.append((plan, Run(state, pe, held, registers, scalars)))
    flags = _compute(state, work, registers, agent)
    for register, fragments in zip(destinations, _results(work, count), strict=True):
        tiles.write(register, fragments)
    return Step(operation, sources, destinations, flags, [run for _, run in work])


def _compute(state: State, work: _Work, registers: list[int], agent: Agent) -> int:
    """Run the kernels. Each checks all its addresses before it stores, but a later PE may fault."""
    memory = state.memory.fork() if len(work) > 1 else state.memory
    flags = 0
    for plan, run in work:
        run.registers, run.memory = registers, memory
        if agent == "all":
            _perform([partial(_require_on_pe, plan)], plan, run)
        if plan.operand_checks:
            _perform(plan.operand_checks, plan, run)
        assert plan.kernel
        _perform((plan.kernel,), plan, run)
        flags |= run.flags
    state.memory = memory
    return flags


def _require_on_pe(plan: Plan, run: Run) -> None:
    for operand in plan.operands:
        held = operand.shared or not operand.allocated or operand.pe_mask & pe_bit(run.pe)
        ON_PE.require(held, operand, f"a mask with PE{run.pe}", f"{operand.pe_mask:04b}")


def _perform(work: Sequence[Kernel], plan: Plan, run: Run) -> None:
    try:
        for each in work:
            each(run)
    except Trap as trap:
        # Only the run knows the PE, and the register that an operand stood for.
        name, registers = str(trap.fault.operand).split(" (")[0], dict(enumerate(run.registers))
        slots = [each.slot for each in plan.operands if each.name == name and not each.shared]
        register = registers.get(slots[0]) if slots else None
        raise Trap(evolve(trap.fault, register=register, pe=run.pe)) from None


def _hold_together(work: _Work, first: int) -> None:
    """Each PE of a cooperative product allocates alone, but their fragments are one tile."""
    mask = sum(pe_bit(run.pe) for _, run in work)
    for _, run in work:
        for slot, tile in enumerate(run.tiles[first:], first):
            if tile.descriptor.pe_mask != mask:
                run.tiles[slot] = tile.under(evolve(tile.descriptor, pe_mask=mask))


def _results(work: _Work, first: int) -> list[Fragments]:
    """Each destination's tile on each PE."""
    tiles = work[0][1].tiles[first:]
    if len(work) == 1:
        return [(tile, tile, tile, tile) for tile in tiles]
    by_pe = [tiles] * len(PES)
    for _, run in work:
        by_pe[run.pe] = run.tiles[first:]
    return list(zip(*by_pe, strict=True))
