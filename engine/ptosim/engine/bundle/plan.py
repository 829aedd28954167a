"""Plans: all that a header and its operands' descriptors decide, worked out once.

A plan never depends on payloads, GPRs or free capacity. The checks that do are kept in it as
guards, in the specification's order. So is a refusal, which must wait for the guards before it.
"""

from functools import lru_cache

from attrs import Factory, astuple, define

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import COPIES, DESTINATIONS, SOURCES, Call
from ptosim.engine.bundle.checks import Phase
from ptosim.engine.bundle.facts import Absent, Lacking
from ptosim.engine.bundle.header import GPRS, PE, Controls
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.bundle.verdicts import Guard, applies, verdict
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import ALL_PES, TileName
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Fault, Trap
from ptosim.engine.state.tile import Tile

Allowed = frozenset[Departure]


@define
class Stage:
    """What is left of some phases' checks."""

    guards: list[Guard] = Factory(list)
    refusal: Fault | None = None
    """The first check that the plan itself found broken. No later one was made."""

    def __call__(self, run: Run) -> None:
        for guard in self.guards:
            guard(run)
        if self.refusal:
            raise Trap(self.refusal)


@define
class Plan:
    """Nothing changes one once it has been given out."""

    before: Stage | None = None
    """What a run must pass before its destinations are allocated, if anything."""
    after: Stage | None = None
    idle: bool = False
    """The header is legal, and leaves this PE nothing Local to read, allocate or compute."""
    scalars: tuple[tuple[str, int, int], ...] = ()
    """Each operand that a bundle takes from B.IOR: its name, its GPR, and a constant to add."""
    copies: tuple[tuple[int, Descriptor], ...] = ()
    """By slot, the descriptor under which the operation sees a Local view's elements."""
    operands: tuple[Operand, ...] = ()
    """By slot."""
    holders: int = 0
    """The mask of the PEs that hold all of them."""
    destinations: tuple[Tile, ...] = ()
    """The new tiles, still blank: the Local ones, then the Shared."""
    kept: int | None = None
    unnamed: TileName | None = None
    """These two are as in Bindings."""
    kernel: Kernel | None = None
    """None where a stage refuses, or the PE is idle."""
    departures: Allowed = frozenset()
    """Those without which it would have been refused."""
    personal: bool = False
    """It has read which PE it is for. Otherwise that of PE0 serves all that have its header."""


@lru_cache(maxsize=2048)
def plan_bundle(
    operation: Operation,
    bundle: Bundle,
    pe: int,
    sources: tuple[Descriptor, ...],
    allowed: Allowed,
) -> Plan:
    """`sources` are the Local ones and then the Shared, each narrowed by its view."""
    if pe and bundle.plain and bundle.uniform:
        first = plan_bundle(operation, bundle, 0, sources, allowed)
        if not first.personal:
            return first
    call, plan, stage = Call(operation, pe, bundle, sources), Plan(), Stage()
    if _passes(call, Phase.header, stage, plan, allowed):
        plan.idle = not call[operation.bindings.takes_part]
    for phase in Phase.sources, Phase.allocation:
        if not (stage.refusal or plan.idle):
            _passes(call, phase, stage, plan, allowed)
    plan.before = _unless_empty(stage)
    if stage.guards or not (stage.refusal or plan.idle):
        plan.scalars = tuple((name, *call.scalar(name)) for name in call[GPRS])
        plan.copies = tuple(call[COPIES].items())
    if stage.refusal:
        bound = zip(call[SOURCES], sources, strict=True)
        plan.operands = tuple(Operand.made(at, *astuple(each, recurse=False)) for at, each in bound)
    elif not plan.idle:
        _finish(call, plan, allowed, Phase.operands)
        plan.kept, plan.unnamed = call[operation.bindings.kept], call[operation.bindings.unnamed]
        new = plan.operands[len(sources) :]
        plan.destinations = tuple(Tile.blank(each.descriptor) for each in new)
    plan.personal = call.has_read(PE)
    return plan


@lru_cache(maxsize=2048)
def plan_direct(
    operation: Operation, controls: Controls, pe: int, tiles: tuple[Descriptor, ...]
) -> Plan:
    """`tiles` are the sources and then the destinations, which exist already."""
    if pe and not (first := plan_direct(operation, controls, 0, tiles)).personal:
        return first
    call, plan = Call(operation, pe, controls, tiles), Plan()
    _finish(call, plan, frozenset(), Phase.sources, Phase.operands)
    plan.personal = call.has_read(PE)
    return plan


@lru_cache(maxsize=2048)
def screen(
    operation: Operation,
    bundle: Bundle,
    pe: int,
    shared: tuple[Descriptor, ...] | None,
    allowed: Allowed,
) -> bool:
    """The header phase alone, for a bundle whose Local sources have yet to be found.

    `shared` is None if its Shared ones have too. Raises Trap, or says whether the PE may take part.
    """
    unread = len(bundle.sources) + (len(bundle.shared_sources) if shared is None else 0)
    call = Call(operation, pe, bundle, [*[{}] * unread, *(shared or ())])
    for check in operation.checks[Phase.header]:
        try:
            excused = check.departure in allowed
            fault = applies(check, call) and not excused and verdict(check, call)
        except Lacking:
            continue
        if fault:
            raise Trap(fault)
    return call.get(operation.bindings.takes_part) is not False


def _finish(call: Call, plan: Plan, allowed: Allowed, *phases: Phase) -> None:
    sources = [call[role(place.role).operand] for place in call[SOURCES]]
    destinations = [call[role(place.role).operand] for place in call[DESTINATIONS]]
    plan.operands, plan.holders, stage = (*sources, *destinations), ALL_PES, Stage()
    for each in plan.operands:
        plan.holders &= each.holders
    if all(_passes(call, phase, stage, plan, allowed) for phase in phases):
        plan.kernel = call.operation.effect(call, *destinations, *sources)
    plan.after = _unless_empty(stage)


def _passes(call: Call, phase: Phase, stage: Stage, plan: Plan, allowed: Allowed) -> bool:
    """Make a phase's checks up to the first that is broken, and keep those that must wait."""
    for check in call.operation.checks[phase]:
        if check.conditions and not applies(check, call):
            continue
        if check.live:
            try:
                stage.guards.append(Guard(check, call))
            except Absent:
                continue
        elif fault := verdict(check, call):
            if check.departure not in allowed:
                stage.refusal = fault
                return False
            plan.departures |= allowed & {check.departure}
    return True


def _unless_empty(stage: Stage) -> Stage | None:
    return stage if stage.guards or stage.refusal else None
