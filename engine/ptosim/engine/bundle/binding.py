"""Finds a bundle's operands in the state: names, views, Shared tiles and open generations."""

from collections.abc import Sequence

from attrs import evolve

from ptosim.engine.bundle import generations, shared, shared_rows
from ptosim.engine.bundle.blame import in_bundle, on_pe, on_source
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.cast import Cast
from ptosim.engine.bundle.modifiers import latched_offset, traced
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.bundle.part import Part, participants
from ptosim.engine.bundle.plan import screen
from ptosim.engine.bundle.views import local_view
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.registers import HAND_SIZE, Hand, size_bytes, value_of
from ptosim.engine.state.claim import require_room
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import NO_TILE, Tile


class Unpublished(Exception):
    """No fault: a bundle has to wait for this Shared tile, and has changed nothing."""

    def __init__(self, shared_id: int) -> None:
        self.shared_id = shared_id


def bind(state: State, cast: Cast, bundle: Bundle) -> None:
    """What ExecuteBundleTileOperation does before it turns to the operation's own schema."""
    operation, working = cast.operation, cast.runners
    if bundle.plain and not operation.collective and _resolve_plain(working):
        return

    local = any(part.bundle.tile_bindings for part in cast.acting.values())
    try:
        for part in cast.parts.values() if local else ():
            generations.require_reversible(operation, part.bundle)
    except Trap as trap:
        raise on_pe(trap, part) from None
    shared.require_assembly(bundle)
    cast.unpublished = shared.unpublished(state.shared, bundle)
    matrix = operation.family is Family.CUBE
    cooperative, read = matrix and bool(bundle.shared_bindings), {}
    if cast.unpublished is not None and (matrix or Trait.waits in operation.traits):
        raise Unpublished(cast.unpublished)
    if cooperative:
        read = _read_shared(state, cast, bundle)
        for part in cast.runners:
            part.tiles = [NO_TILE] * len(part.bundle.sources)
        working = [part for part in working if _screen(state, cast, part, read[part.pe])]
    elif matrix and working:
        _screen(state, cast, working[0])
    elif bundle.shared_bindings and not operation.bindings.by_rows(bundle):
        cast.runners = cast.among(participants("all", bundle.pe_mask))

    if working or not cooperative:
        if local:
            _bind_local(cast, working, cooperative)
        cast.targets = _targets(state, operation, working)
    if bundle.shared_sources and cast.runners:
        read = read or _read_shared(state, cast, bundle, working[0])
        for part in cast.runners:
            part.tiles = [*part.tiles, *read[part.pe]]


def _resolve_plain(runners: Sequence[Part]) -> bool:
    """The short way, for whole Local tiles. A fault has to take its turn among the others."""
    try:
        for part in runners:
            if part.file.generations:
                return False
            part.resolve()
    except Trap:
        return False
    return bool(runners)


def _bind_local(cast: Cast, working: Sequence[Part], cooperative: bool) -> None:
    """`working` are the PEs whose own registers give the offsets. The others follow the first."""
    everyone = list(cast.parts.values())
    viewers = everyone if cast.operation.collective else working  # a peer may be outside the mask
    try:
        for part in dict.fromkeys([*viewers, *(() if cooperative else cast.runners)]):
            part.resolve()
    except Trap as trap:
        raise on_pe(trap, part) from None
    _borrow_views(everyone, viewers, followed=not (cast.apart or cooperative))
    for part in dict.fromkeys([*working, *everyone]):
        works = part in working
        try:
            part.writers = generations.local_writers(part.file, part.bundle, works)
        except Trap as trap:
            raise on_pe(trap, part) from None
        if not (cast.apart or works):
            part.writers = working[0].writers
        if works and part.bundle.parent is not None:
            part.sources = [*part.sources, part.file.resolve(part.bundle.parent)]  # it stays live


def _borrow_views(everyone: Sequence[Part], viewers: Sequence[Part], followed: bool) -> None:
    """A view takes a register on every PE, so that their numbers stay in step."""
    for ordinal in sorted({ordinal for part in everyone for ordinal in part.bundle.views}):
        views = {part: _view(part, ordinal) for part in viewers if ordinal in part.bundle.views}
        for part in everyone:
            if ordinal in part.bundle.views:
                hand = Hand(value_of(part.bundle.sources[ordinal]) // HAND_SIZE)
                view = views.get(part) or (views[viewers[0]] if followed else NO_TILE)
                try:
                    register = part.borrow(hand, view)
                except Trap as trap:
                    raise on_pe(trap, part) from None
                if part.sources:
                    part.narrow(ordinal, register, view)
        require_room(everyone)


def _view(part: Part, ordinal: int) -> Tile:
    view = part.bundle.views[ordinal]
    offset, size = latched_offset(view, part.pe), size_bytes(view.size_code)
    try:
        return local_view(f"source{ordinal}", part.tiles[ordinal], offset, size)
    except Trap as trap:
        fault = evolve(traced(trap.fault, view, offset), pe=part.pe)
        raise Trap(on_source(fault, part, ordinal)) from None


def _targets(
    state: State, operation: Operation, working: Sequence[Part]
) -> list[shared.Destination]:
    targets: list[shared.Destination] = []
    for bound in zip(*(part.bundle.shared_destinations for part in working), strict=True):
        offsets = {
            part.pe: latched_offset(assemble, part.pe)
            for part, (_, assemble) in zip(working, bound, strict=True)
            if assemble
        }
        binding, assemble = bound[0]
        if assemble and operation.bindings.by_rows(working[0].bundle):
            targets.append(shared_rows.Destination(state.shared, binding, assemble))
        else:
            own = Trait.own_ranges in operation.traits
            targets.append(shared.Destination(state.shared, binding, assemble, offsets, own))
    return targets


def _read_shared(
    state: State, cast: Cast, bundle: Bundle, first: Part | None = None
) -> dict[int, list[Tile]]:
    """The Shared sources by PE. A view must be legal on each PE in the mask, whoever runs."""
    read = {}
    if bundle.shared_sources:
        _screen(state, cast, first or cast.runners[0])
    try:
        for part in cast.among(participants("all", bundle.pe_mask)):
            read[part.pe] = shared.read_sources(state, part.bundle, part.pe)
    except Trap as trap:
        raise on_pe(trap, part) from None
    return dict.fromkeys(cast.parts, next(iter(read.values()))) | read


def _screen(state: State, cast: Cast, part: Part, read: Sequence[Tile] | None = None) -> bool:
    """Check the header, and the Shared sources once they are `read`. Has the PE work to do?"""
    shared = None if read is None else tuple(tile.descriptor for tile in read)
    try:
        return screen(cast.operation, part.bundle, part.pe, shared, part.file.options.allow)
    except Trap as trap:
        raise Trap(in_bundle(trap.fault, state, cast.operation, part)) from None
