"""Check, compute, commit. Results are staged in runs, so a fault has nothing to undo."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from attrs import evolve

from ptosim.engine.bundle import blame, generations, last_use, shared
from ptosim.engine.bundle.binding import bind
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.cast import Cast
from ptosim.engine.bundle.compute import Failed, compute, require_on_pe
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.part import Agent, Part
from ptosim.engine.bundle.plan import plan_bundle
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import ALL_PES, pe_bit
from ptosim.engine.state.claim import require_room
from ptosim.engine.state.descriptor import changed
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import elsewhere

__all__ = ["Agent", "Step", "commit_cast"]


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
    cast: Cast | None = None
    """Of a bundle that had an effect."""

    @property
    def parts(self) -> Mapping[int, Part]:
        """By PE, those at a bundle that had an effect, even if they did not run."""
        return self.cast.parts if self.cast else {}

    @property
    def targets(self) -> Sequence[shared.Destination]:
        return self.cast.targets if self.cast else ()

    @property
    def meets(self) -> bool:
        """Whether every PE stops for it."""
        return bool(self.shared_sources or self.shared_destinations) or self.operation.collective


def commit_cast(state: State, cast: Cast, bundle: Bundle, at: int = 0) -> Step:
    """`bundle` is that of any PE in the cast.

    Raises Trap at a fault, and Unpublished if the bundle has to stay open.
    """
    operation = cast.operation
    if bundle.pe_mask == 0:
        return Step(operation, [], [], 0, [], at)
    try:
        bind(state, cast, bundle)
        runs = _plan_runs(state, cast)
        if cast.runners and not runs:
            return Step(operation, [], [], 0, [], at, bundle.shared_ids[0], (), cast.unpublished)
        first = cast.acting[runs[0].pe] if runs else next(iter(cast.acting.values()))
        _reserve(state, cast, bundle, runs, first)
        flags = _compute(state, cast, bundle, runs)
        _publish(state, cast, bundle, runs, first)
    except Trap as trap:
        _abandon(state, cast, bundle, trap)
        raise
    departures = runs[0].plan.departures if runs else frozenset()
    read, written = bundle.shared_ids
    sources, made = first.sources, first.destinations
    return Step(operation, sources, made, flags, runs, at, read, written, None, departures, cast)


def _plan_runs(state: State, cast: Cast) -> list[Run]:
    """A run for each PE that has something to do, with the header checks behind it.

    Every bundle comes this way, and before Python 3.12 a comprehension costs a call.
    """
    runs, agent, recorder = [], cast.agent, cast.recorder
    for part in cast.runners:
        pe, descriptors = part.pe, []
        for tile in part.tiles:
            descriptors.append(tile.descriptor)
        actor, allowed = pe if agent == "all" else agent, part.file.options.allow
        plan = plan_bundle(cast.operation, part.bundle, actor, tuple(descriptors), allowed)
        tiles = [*part.tiles, *plan.destinations]
        scalars = (recorder or state).inputs(pe, plan.scalars)
        for slot, copy in plan.copies:
            tiles[slot] = tiles[slot].under(copy)
        run = Run(state, part, plan, tiles, scalars, cast, recorder)
        try:
            if plan.before:
                plan.before(run)
        except Trap as trap:
            raise Trap(_blamed(state, cast, trap.fault, run)) from None
        if plan.unnamed is not None:
            part.unnamed = plan.unnamed
            with suppress(Trap):  # one of its checks says what is missing
                part.sources = [*part.sources, part.file.resolve(plan.unnamed)]
        if not plan.idle:
            part.results = plan.destinations
            runs.append(run)
    return runs


def _spread(cast: Cast, bundle: Bundle, runs: list[Run]) -> None:
    """Give each PE that has no run what stands in for its destinations."""
    working = [run.pe for run in runs]
    for pe, part in cast.acting.items():
        if pe in working:
            continue
        if cast.apart:
            idle = (pe_bit(each.pe) for each in cast.runners if each.pe not in working)
            mask = (bundle.pe_mask or ALL_PES) - sum(idle)
            part.results = [elsewhere(size, mask) for size in part.bundle.sizes]
        else:
            part.results = cast.acting[working[0]].results


def _reserve(state: State, cast: Cast, bundle: Bundle, runs: list[Run], first: Part) -> None:
    """Find registers and room for the destinations."""
    for target in cast.targets:
        target.admit({run.pe: run.tiles[-1].descriptor for run in runs})
    if cast.followers and (
        bundle.last_uses
        or not cast.runners[0].file.can_lead(cast.followers, bundle.hands, bundle.size)
    ):
        cast.part_followers()
    parts = cast.acting.values()
    if len(runs) < len(parts):
        _spread(cast, bundle, runs)
    try:
        for part in parts:
            part.destinations = destinations = []
            for ordinal, hand in enumerate(part.bundle.hands):
                if part.writers and (writer := part.writers[ordinal]):
                    destinations.append(generations.reserve(part, writer, part.results[ordinal]))
                else:
                    destinations.append(part.take(hand, part.results[ordinal]))
    except Trap as trap:
        raise blame.on_pe(trap, part) from None
    if first.file.liveness:
        if cast.agent != "all":
            for part in parts:
                reading = (bundle.pe_mask or ALL_PES) & pe_bit(part.pe)
                if reading and part.file.in_step_with(first.file):
                    part.sources = first.sources
        if runs:
            state.shared.require_past_room(bundle.shared_ids[0])
    require_room(parts)


def _compute(state: State, cast: Cast, bundle: Bundle, runs: list[Run]) -> int:
    try:
        flags = compute(state, runs, cast.agent)
    except Failed as failure:
        raise Trap(_blamed(state, cast, failure.fault, failure.run)) from None
    if len(runs) > 1 and bundle.shared_sources:
        _hold_together(cast, runs)
    for run in runs:
        part = cast.acting[run.pe]
        part.results = run.tiles[len(part.tiles) :]
    if len(runs) < len(cast.acting):
        _spread(cast, bundle, runs)
    return flags


def _hold_together(cast: Cast, runs: list[Run]) -> None:
    """Each PE of a cooperative product allocates alone, but their fragments are one tile."""
    mask = 0
    for run in runs:
        for blank in run.plan.destinations:
            mask |= blank.descriptor.pe_mask
    for run in runs:
        first = len(cast.acting[run.pe].tiles)
        for slot, tile in enumerate(run.tiles[first:], first):
            if tile.descriptor.pe_mask != mask:
                run.tiles[slot] = tile.under(changed(tile.descriptor, pe_mask=mask))


def _publish(state: State, cast: Cast, bundle: Bundle, runs: list[Run], first: Part) -> None:
    """Joining a writer to its parent may still fault, so all of that comes first."""
    parts, followers, joins = cast.acting.values(), cast.followers, None
    for part in parts:
        if part.writers and any(part.writers):
            joins = generations.Joins() if joins is None else joins
            local = part.results[: len(part.destinations)]
            try:
                part.results = joins.parents(part.file, part.writers, part.destinations, local)
            except Trap as trap:
                raise blame.on_pe(trap, part) from None
    if bundle.shared_bindings:
        _publish_shared(state, cast, bundle, runs, first)
    for part in parts:
        file = part.file
        if file.liveness:
            part.settle()
        if part.bundle.last_uses:
            part.spent = last_use.local(file, part.bundle, runs[0].plan.kept if runs else None)
            for register in part.spent:
                file.free(register)
        for ordinal, register in enumerate(part.destinations):
            if part.writers and (writer := part.writers[ordinal]):
                generations.publish(part, writer, register, part.results[ordinal])
            else:
                file.push(register, part.results[ordinal], part.site, followers)
        followers = ()  # they follow the first alone
    for run in runs:
        if run.gpr and run.gpr[0]:
            state.scalars[run.pe][run.gpr[0]] = run.gpr[1]


def _publish_shared(state: State, cast: Cast, bundle: Bundle, runs: list[Run], first: Part) -> None:
    for target in cast.targets:
        target.write({run.pe: run.tiles[-1] for run in runs}, first.site)
    if runs and bundle.shared_sources:
        state.shared.count_reads(bundle.shared_ids[0], first.site)
        for shared_id in last_use.shared(bundle, cast.parts):
            state.shared.free(shared_id)


def _abandon(state: State, cast: Cast, bundle: Bundle, trap: Trap) -> None:
    """Finish wording the fault, and drop the generations that the bundle would have written."""
    if cast.runners:
        pe = cast.runners[0].pe if trap.fault.pe is None else trap.fault.pe
        trap.fault = evolve(trap.fault, pe=pe)
        if part := cast.acting.get(pe):
            trap.fault = blame.in_commit(trap.fault, cast.operation, part)
    for part in cast.acting.values():
        generations.discard(part.file, part.bundle)
    if cast.runners:
        shared.discard(state.shared, bundle)


def _blamed(state: State, cast: Cast, fault: Fault, run: Run) -> Fault:
    if cast.apart and not run.plan.idle:
        # Whatever else is wrong with such a source follows from its not being here.
        try:
            require_on_pe(run)
        except Trap as trap:
            fault = trap.fault
    return blame.in_bundle(fault, state, cast.operation, cast.acting[run.pe])
