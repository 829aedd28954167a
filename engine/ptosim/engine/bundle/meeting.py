"""Who waits for whom when each PE fetches for itself. docs/pes.md gives the reasons.

A Local bundle commits at once. At any other a PE stops until all have stopped, and then one group
that stands at like bundles commits. So the order of such bundles never depends on who came first.
"""

from collections.abc import Collection, Hashable, Mapping
from typing import NamedTuple

from attrs import evolve

from ptosim.engine.bundle import shared
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.cast import Cast, apart_cast, lockstep_cast
from ptosim.engine.bundle.commit import Step, commit_cast
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.part import Part, participants
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.registers import ALL_PES, PES
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State


class Arrival(NamedTuple):
    """A PE at the end of a tile bundle."""

    operation: Operation
    bundle: Bundle
    site: Site

    @property
    def local(self) -> bool:
        """It concerns no other PE."""
        bundle = self.bundle
        return not (bundle.shared_bindings or (self.operation.collective and bundle.pe_mask))

    @property
    def members(self) -> tuple[int, ...]:
        return tuple(participants("all", self.bundle.pe_mask))

    @property
    def quorum(self) -> tuple[int, ...]:
        """The PEs that must commit it together. An illegal mask needs none, and faults at once."""
        bundle, matrix = self.bundle, self.operation.family is Family.CUBE
        if self.operation.collective or (matrix and bundle.pe_mask == ALL_PES):
            return tuple(PES)
        assembled = any(assemble for _, assemble in bundle.shared_destinations)
        alone = matrix or self.operation.bindings.by_rows(bundle)
        return self.members if assembled and not alone else ()

    @property
    def kind(self) -> Hashable:
        """What the PEs of a group agree in. Addresses, registers and Local tiles may differ."""
        bundle = self.bundle
        writers = [a and (a.init, a.last, a.size_code) for _, a in bundle.shared_destinations]
        return bundle.start, bundle.pe_mask, bundle.shared_bindings, tuple(writers)

    def __str__(self) -> str:
        return f"{self.operation.name} at {self.site}"


class Wait(NamedTuple):
    """Why PE `pe` cannot commit: for want of other PEs, or of a Shared tile."""

    pe: int
    pes: tuple[int, ...]
    shared_id: int | None
    message: str
    required: bool = True
    """Whether the ISA asks for it. Otherwise it only keeps the bundles in program order."""


def meeting(
    state: State,
    pe: int,
    arrived: Mapping[int, Arrival],
    running: Collection[int],
    started: Collection[int],
    excused: Collection[int] = (),
    late: bool = False,
) -> tuple[int, ...] | Wait:
    """The PEs that now commit their bundles together, `pe` among them, or what it waits for.

    It waits for the `excused` only where the ISA requires that. It is `late` if others have
    written a Shared tile without it.
    """
    own = arrived[pe]
    if own.local and (len(started) in (1, len(PES)) or _has_worker(own, started)):
        return (pe,)
    scene = _Scene(state, arrived, running, started)
    group = scene.group(pe)
    if wait := scene.obstacle(pe, group, late):
        return wait
    others = [each for each in running if each not in group and each not in excused]
    if moving := tuple(each for each in others if each not in arrived):
        return scene.wait(pe, moving, "to catch up", required=False)
    ready = [each for each in map(scene.group, others) if not scene.obstacle(each[0], each)]
    first = min([group, *ready], key=scene.rank)
    return group if first == group else scene.wait(pe, first, "to go first", required=False)


def commit_fetched(state: State, group: Mapping[int, Arrival], started: Collection[int]) -> Step:
    """Commit what `meeting` has allowed. Raises Trap with the PE that is to blame."""
    pe = min(group)
    try:
        return commit_cast(state, fetched_cast(state, group, started), group[pe].bundle)
    except Trap as trap:
        if trap.fault.pe in group:
            raise
        blamed = next((each for each in group[pe].members if each in group), pe)
        raise Trap(evolve(trap.fault, pe=blamed)) from None


def fetched_cast(state: State, group: Mapping[int, Arrival], started: Collection[int]) -> Cast:
    pe, (operation, bundle, site) = min(group.items())
    if len(started) == 1 and group[pe].local:
        return lockstep_cast(state, operation, bundle, pe, site)
    parts = {k: Part(state.tiles[k], group[k].bundle, group[k].site) for k in sorted(group)}
    return apart_cast(operation, parts, bundle)


def _has_worker(arrival: Arrival, pes: Collection[int]) -> bool:
    return any(each in pes for each in arrival.members)


class _Scene(NamedTuple):
    state: State
    arrived: Mapping[int, Arrival]
    running: Collection[int]
    started: Collection[int]

    def group(self, pe: int) -> tuple[int, ...]:
        """Those at like bundles. PEs outside the mask do not stay for a tile or a late writer."""
        own = self.arrived[pe]
        alike = tuple(
            other
            for other, each in sorted(self.arrived.items())
            if each.bundle is own.bundle or each.kind == own.kind
        )
        if own.operation.collective or not self.obstacle(pe, alike, late=True):
            return alike
        return tuple(each for each in alike if (each in own.members) == (pe in own.members))

    def obstacle(self, pe: int, group: tuple[int, ...], late: bool = False) -> Wait | None:
        """What keeps a group from committing, whoever else may come."""
        own = self.arrived[pe]
        working = _has_worker(own, group)
        if working or own.operation.collective:
            if missing := tuple(each for each in own.quorum if each not in group):
                return self.wait(pe, missing, "to join it")
            if (shared_id := shared.unpublished(self.state.shared, own.bundle)) is not None:
                message = f"PE{pe} waits in {own} for S{shared_id} to be published."
                return Wait(pe, (), shared_id, message)
            return None
        # To pass work that is never done would leave an old tile, or old memory, in place.
        # But if this PE is `late`, the work may have been done without it.
        strict = own.bundle.shared_destinations and not late
        if not _has_worker(own, self.running if strict else self.started):
            return self.wait(pe, own.members, "to do its work")
        return None

    def rank(self, group: tuple[int, ...]) -> tuple[bool, bool, int]:
        """A group with all its mask goes first, and one with none of it last."""
        own = self.arrived[group[0]]
        return not set(own.members) <= set(group), not _has_worker(own, group), group[0]

    def wait(self, pe: int, others: tuple[int, ...], purpose: str, required: bool = True) -> Wait:
        named = " and ".join(f"PE{each}{self._whereabouts(each)}" for each in others)
        message = f"PE{pe} waits in {self.arrived[pe]} for {named} {purpose}."
        return Wait(pe, others, None, message, required)

    def _whereabouts(self, pe: int) -> str:
        if pe in self.arrived:
            return f" (in {self.arrived[pe]})"
        if pe in self.running:
            return ""
        return " (exited)" if pe in self.started else " (not started)"
