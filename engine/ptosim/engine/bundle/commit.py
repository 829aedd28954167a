"""Check, compute, commit. Results are staged in runs, so a fault has nothing to undo."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from attrs import evolve

from ptosim.engine.bundle import blame, generations, header, last_use, shared
from ptosim.engine.bundle.binding import Cast, bind
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.compute import Work, compute, require_on_pe
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.part import Agent, Part
from ptosim.engine.bundle.plan import Plan, plan_bundle
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import ALL_PES, pe_bit
from ptosim.engine.state import parent
from ptosim.engine.state.claim import require_room
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import elsewhere

__all__ = ["Agent", "Step", "commit_bundle", "commit_cast", "lockstep_cast"]

_DESCRIPTOR = attrgetter("descriptor")
_UNLIKE_WRITERS = shared.SAME_DESCRIPTOR, parent.WRITERS_AGREE
_DESCRIBING = *header.DIMENSIONS, header.DATA_TYPE


class Step(NamedTuple):
    """What one bundle, or one direct instruction, did."""

    operation: Operation
    sources: Sequence[int]
    """Local registers, as the first PE that ran has them. A view stands here as its parent."""
    destinations: Sequence[int]
    flags: int
    runs: list[Run]
    """One for each PE that ran."""
    command: int = 0
    """The position in its dispatch of the command that committed it."""
    shared_sources: tuple[int, ...] = ()
    shared_destinations: tuple[int, ...] = ()
    unpublished: int | None = None
    """The Shared source for want of which a TSTORE or a TMOV had no effect."""
    departures: frozenset[Departure] = frozenset()
    """Those without which it would have been a fault."""
    parts: Mapping[int, Part] = {}
    """By PE, those at a bundle that had an effect, even if they did not run."""
    targets: Sequence[shared.Destination] = ()

    @property
    def meets(self) -> bool:
        """Whether every PE stops for it."""
        return bool(self.shared_sources or self.shared_destinations) or self.operation.collective


def commit_bundle(
    state: State,
    operation: Operation,
    bundle: Bundle,
    agent: Agent,
    at: int,
    site: Site | None = None,
) -> Step:
    """One bundle for all four PEs, which stay in step.

    Raises Trap at a fault, and Unpublished if the bundle has to stay open.
    """
    return commit_cast(state, lockstep_cast(state, operation, bundle, agent, site), bundle, at)


def lockstep_cast(
    state: State, operation: Operation, bundle: Bundle, agent: Agent, site: Site | None = None
) -> Cast:
    parts = {}
    for file in state.tiles:
        parts[file.pe] = Part(file, bundle, site)
    return Cast(operation, parts, agent)


def commit_cast(state: State, cast: Cast, bundle: Bundle, at: int = 0) -> Step:
    """`bundle` is that of any PE in the cast."""
    if bundle.pe_mask == 0:
        return Step(cast.operation, [], [], 0, [], at)
    try:
        bind(state, cast, bundle)
        work = _plan_runs(state, cast)
        if cast.runners and not work:
            return Step(
                cast.operation, [], [], 0, [], at, bundle.shared_ids[0], (), cast.unpublished
            )
        first = cast.parts[work[0][1].pe] if work else next(iter(cast.parts.values()))
        _spread(cast, bundle, work)
        _reserve(state, cast, bundle, work, first)
        flags = _compute(state, cast, bundle, work)
        _spread(cast, bundle, work)
        _publish(state, cast, bundle, work, first)
    except Trap as trap:
        if trap.fault.pe is None and len(cast.runners) == 1:
            trap.fault = evolve(trap.fault, pe=cast.runners[0].pe)
        if trap.fault.rule in _UNLIKE_WRITERS and cast.runners:
            blamed = cast.runners[0] if trap.fault.pe is None else cast.parts[trap.fault.pe]
            trap.fault = blame.with_cause(trap.fault, state, cast.operation, blamed, _DESCRIBING)
        for part in cast.parts.values():
            generations.discard(part.file, part.bundle)
        if cast.runners:
            shared.discard(state.shared, bundle)
        raise
    runs = [run for _, run in work]
    for run in runs:
        if run.gpr and run.gpr[0]:
            state.scalars[run.pe][run.gpr[0]] = run.gpr[1]
    sources, destinations = first.sources, first.destinations
    done = cast.operation, sources, destinations, flags, runs, at, *bundle.shared_ids
    departures = work[0][0].departures if work else frozenset()
    return Step(*done, None, departures, cast.parts, cast.targets)


def _plan_runs(state: State, cast: Cast) -> Work:
    """A run for each PE that has something to do, with the header checks behind it.

    Every bundle comes this way, and before Python 3.12 a comprehension costs a call.
    """
    work, agent = [], cast.agent
    for part in cast.runners:
        pe, descriptors = part.pe, tuple(map(_DESCRIPTOR, part.tiles))
        actor = pe if agent == "all" else agent
        plan = plan_bundle(cast.operation, part.bundle, actor, descriptors, part.file.options.allow)
        scalars = (cast.recorder or state).inputs(pe, plan.scalars)
        run = Run(state, pe, [*part.tiles, *plan.destinations], part.registers, scalars, cast.parts)
        run.recorder = cast.recorder
        for slot, copy in plan.copies:
            run.tiles[slot] = run.tiles[slot].under(copy)
        try:
            if plan.before:
                plan.before(run)
        except Trap as trap:
            raise Trap(_blamed(state, cast, trap.fault, plan, run)) from None
        if plan.unnamed is not None:
            part.unnamed = plan.unnamed
            with suppress(Trap):  # one of its checks says what is missing
                part.sources = [*part.sources, part.file.resolve(plan.unnamed)]
        if not plan.idle:
            work.append((plan, run))
    return work


def _spread(cast: Cast, bundle: Bundle, work: Work) -> None:
    """Give each PE its destinations as they now stand: its own, or what stands in for them."""
    parts = cast.parts
    if len(work) < len(parts):
        if cast.apart:
            idle = {part.pe for part in cast.runners}.difference(run.pe for _, run in work)
            mask = (bundle.pe_mask or ALL_PES) - sum(map(pe_bit, idle))
            for part in parts.values():
                part.results = [elsewhere(size, mask) for size in part.bundle.sizes]
        else:
            run = work[0][1]
            results = run.tiles[len(parts[run.pe].tiles) :]
            for part in parts.values():
                part.results = results
    for _, run in work:
        part = parts[run.pe]
        part.results = run.tiles[len(part.tiles) :]


def _reserve(state: State, cast: Cast, bundle: Bundle, work: Work, first: Part) -> None:
    """Find registers and room for the destinations."""
    for target in cast.targets:
        target.admit([run.tiles[-1].descriptor for _, run in work])
    parts = cast.parts.values()
    try:
        for part in parts:
            part.destinations = destinations = []
            for ordinal, hand in enumerate(part.bundle.hands):
                if part.writers and (writer := part.writers[ordinal]):
                    destinations.append(generations.reserve(part, writer, part.results[ordinal]))
                else:
                    destinations.append(part.take(hand, part.results[ordinal]))
    except Trap as trap:
        raise Trap(evolve(trap.fault, pe=part.pe)) from None
    if first.file.liveness:
        if cast.agent != "all":
            for part in parts:
                reading = (bundle.pe_mask or ALL_PES) & pe_bit(part.pe)
                if reading and part.file.in_step_with(first.file):
                    part.sources = first.sources
        if work:
            state.shared.require_past_room(bundle.shared_ids[0])
    require_room(parts)


def _compute(state: State, cast: Cast, bundle: Bundle, work: Work) -> int:
    shared_sources, shared_destinations = bundle.shared_ids
    for _, run in work:
        part = cast.parts[run.pe]
        if bundle.shared_bindings:
            before, after = ([~n for n in each] for each in (shared_sources, shared_destinations))
            run.registers = [*part.registers, *before, *part.destinations, *after]
        else:
            run.registers = [*part.registers, *part.destinations]
    flags = compute(state, work, cast.agent, lambda *failure: _blamed(state, cast, *failure))
    if shared_sources and len(work) > 1:
        _hold_together(cast, work)
    return flags


def _hold_together(cast: Cast, work: Work) -> None:
    """Each PE of a cooperative product allocates alone, but their fragments are one tile."""
    mask = 0
    for plan, _ in work:
        for blank in plan.destinations:
            mask |= blank.descriptor.pe_mask
    for _, run in work:
        first = len(cast.parts[run.pe].tiles)
        for slot, tile in enumerate(run.tiles[first:], first):
            if tile.descriptor.pe_mask != mask:
                run.tiles[slot] = tile.under(evolve(tile.descriptor, pe_mask=mask))


def _publish(state: State, cast: Cast, bundle: Bundle, work: Work, first: Part) -> None:
    """Joining a writer to its parent may still fault, so all of that comes first."""
    parts, joins = cast.parts.values(), None
    for part in parts:
        if part.writers and any(part.writers):
            joins = generations.Joins() if joins is None else joins
            with blame.blaming(part):
                local = part.results[: len(part.destinations)]
                part.results = joins.parents(part.file, part.writers, part.destinations, local)
    for target in cast.targets:
        target.write({run.pe: run.tiles[-1] for _, run in work}, first.site)
    if work and bundle.shared_sources:
        state.shared.count_reads(bundle.shared_ids[0], first.site)
        for shared_id in last_use.shared(bundle, cast.parts):
            state.shared.free(shared_id)
    for part in parts:
        file = part.file
        if file.liveness:
            part.settle()
        if part.bundle.last_uses:
            part.spent = last_use.local(file, part.bundle, work[0][0].kept if work else None)
            for register in part.spent:
                file.free(register)
        for ordinal, register in enumerate(part.destinations):
            if part.writers and (writer := part.writers[ordinal]):
                generations.publish(part, writer, register, part.results[ordinal])
            else:
                file.push(register, part.results[ordinal], part.site)


def _blamed(state: State, cast: Cast, fault: Fault, plan: Plan, run: Run) -> Fault:
    part = cast.parts[run.pe]
    if cast.apart and not plan.idle:
        # Whatever else is wrong with such a source follows from its not being here.
        try:
            require_on_pe(plan, run)
        except Trap as trap:
            fault = trap.fault
    return blame.in_bundle(fault, state, cast.operation, part)
