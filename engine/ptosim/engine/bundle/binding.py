"""Finds a bundle's operands in the state: names, views, Shared tiles and open generations."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Literal

from attrs import define, evolve

from ptosim.engine.bundle import generations, shared
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.modifiers import latched_offset
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.plan import Plan, plan_bundle
from ptosim.engine.bundle.views import local_view
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.registers import ALL_PES, HAND_SIZE, PES, PES_OF, Hand, size_bytes
from ptosim.engine.state.fault import FaultCode, Trap
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import NO_TILE, Tile

Agent = int | Literal["all"]
"""Who runs a program. One PE does so as the specification's model does: it reads its own GPRs
and tiles whatever the mask, and its result stands for every PE. With "all", each PE in a bundle's
mask runs it on its own GPRs and tiles, and they commit together. A move to or from a Shared tile
is always the work of the PEs in its mask."""


class Unpublished(Exception):
    """No fault: a matrix bundle has to wait for this Shared tile, and has changed nothing."""

    def __init__(self, shared_id: int) -> None:
        self.shared_id = shared_id


@define
class Bound:
    state: State
    """As the bundle sees it, with each Local view in a register of its own."""
    pes: Sequence[int]
    sources: list[int]
    registers: list[int]
    """Where each Local source is to be read, which differs for a view."""
    beyond: Mapping[int, list[Tile]] | None = None
    """By PE, the sources that are in no register."""
    writers: list[generations.Writer | None] | None = None
    targets: Sequence[shared.Destination] = ()
    unpublished: int | None = None


def participants(agent: Agent, mask: int | None) -> Sequence[int]:
    return PES_OF[mask or ALL_PES] if agent == "all" else (agent,)


def bind(state: State, operation: Operation, bundle: Bundle, agent: Agent) -> Bound:
    """What ExecuteBundleTileOperation does before it turns to the operation's own schema."""
    tiles, pes = state.tiles, participants(agent, bundle.pe_mask)
    if bundle.plain and not tiles.generations:
        try:
            sources = list(map(tiles.resolve, bundle.sources))
            return Bound(state, pes, sources, sources)
        except Trap:
            pass  # below, the same fault takes its turn among the others

    generations.require_reversible(operation, bundle)
    shared.require_assembly(bundle)
    matrix, unpublished = operation.family is Family.CUBE, shared.unpublished(state.shared, bundle)
    working, beyond = pes, None
    if matrix and bundle.shared_bindings:
        if unpublished is not None:
            raise Unpublished(unpublished)
        beyond = _read_shared(state, operation, bundle, pes[0])
        working = [pe for pe in pes if not _bare(operation, bundle, pe, beyond[pe]).idle]
        if not working:
            unread = [NO_TILE] * len(bundle.sources)
            return Bound(state, pes, [], [], {pe: unread + beyond[pe] for pe in pes})

    with _after_header(operation, bundle, pes[0]) if matrix else nullcontext():
        sources = list(map(tiles.resolve, bundle.sources))
        viewers = PES if operation.name == "GMOV" else working  # a peer may be outside the mask
        seen, registers = _borrow_views(state, bundle, sources, viewers, alone=bool(beyond))
        writers = generations.local_writers(tiles, bundle, working)
        targets = [
            shared.Destination(state.shared, binding, assemble, working)
            for binding, assemble in bundle.shared_destinations
        ]
    if bundle.shared_bindings and not matrix:
        beyond = _read_shared(state, operation, bundle, pes[0])
        pes = participants("all", bundle.pe_mask)
    return Bound(seen, pes, sources, registers, beyond, writers, targets, unpublished)


def _read_shared(
    state: State, operation: Operation, bundle: Bundle, pe: int
) -> dict[int, list[Tile]]:
    """The Shared sources by PE. A view must be legal on each PE in the mask, whoever runs."""
    members = participants("all", bundle.pe_mask)
    with _after_header(operation, bundle, pe):
        read = {member: shared.read_sources(state, bundle, member) for member in members}
    return {each: read.get(each, read[members[0]]) for each in PES}


def _borrow_views(
    state: State, bundle: Bundle, sources: list[int], pes: Sequence[int], *, alone: bool
) -> tuple[State, list[int]]:
    """A view takes room wherever its parent does, but in a cooperative product on `pes` `alone`."""
    if not bundle.views:
        return state, sources
    tiles, registers = state.tiles.fork(), sources[:]
    for ordinal, view in bundle.views.items():
        parent, size, views = sources[ordinal], size_bytes(view.size_code), {}
        try:
            for pe in pes:
                tile, offset = state.tiles.registers[parent][pe], latched_offset(view, pe)
                views[pe] = local_view(f"source{ordinal}", tile, offset, size)
        except Trap as trap:
            raise Trap(evolve(trap.fault, register=parent, pe=pe)) from None
        fragments = tuple(views.get(pe, NO_TILE if alone else views[pes[0]]) for pe in PES)
        registers[ordinal] = tiles.borrow(Hand(parent // HAND_SIZE), fragments)
    return evolve(state, tiles=tiles), registers


def _bare(operation: Operation, bundle: Bundle, pe: int, read: list[Tile]) -> Plan:
    """The plan as far as it can be made without the Local sources."""
    tiles = [NO_TILE] * len(bundle.sources) + read
    return plan_bundle(operation, bundle, pe, tuple(tile.descriptor for tile in tiles))


@contextmanager
def _after_header(operation: Operation, bundle: Bundle, pe: int) -> Iterator[None]:
    """For work that the specification does once the header's structure has passed."""
    try:
        yield
    except Trap:
        plan = _bare(operation, bundle, pe, [NO_TILE] * len(bundle.shared_sources))
        before_any_source = plan.idle and not bundle.shared_sources
        if plan.refusal and (
            before_any_source or plan.refusal.rule.code is FaultCode.BundleControl
        ):
            raise Trap(plan.refusal) from None
        raise
