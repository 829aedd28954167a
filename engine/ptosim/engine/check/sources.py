"""What one PE knows of a bundle's sources, and what the operation's rules say of them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from operator import is_
from typing import Any, NamedTuple

from attrs import evolve

from ptosim.engine.bundle import last_use, views
from ptosim.engine.bundle.blame import in_views, naming_others
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import PARTS, Call, Known
from ptosim.engine.bundle.compute import ON_PE
from ptosim.engine.bundle.facts import Fact
from ptosim.engine.bundle.header import DIMENSIONS, Input
from ptosim.engine.bundle.modifiers import Modifier, latched_offset, tracing
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.plan import Allowed
from ptosim.engine.bundle.review import Review
from ptosim.engine.check.knowledge import Held, Local, only, parts, whole
from ptosim.engine.check.report import Reason
from ptosim.engine.check.reviews import reviewed
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import Dimension, Subview
from ptosim.engine.isa.layouts import Location
from ptosim.engine.isa.registers import WORD_MASK, pe_bit, size_bytes
from ptosim.engine.state.fault import Fault, Place, Trap

_KEPT_BY_A_VIEW = (
    "data_type",
    "layout",
    "storage_kind",
    "location",
    "pe_mask",
    "contents_defined",
    "predicate_basis",
    "freed",
    "covered",
)


Doubted = frozenset[Fact[Any]]


class Visit(NamedTuple):
    """A PE at the end of a bundle."""

    pe: int
    bundle: Bundle
    """A command whose register was not known has latched nothing."""
    gprs: Mapping[int, int]
    local: Local


class Reading(NamedTuple):
    faults: list[Fault]
    reasons: set[Reason]
    review: Review


def offset_of(modifier: Modifier, pe: int) -> int | None:
    return latched_offset(modifier, pe) if modifier.latched or not modifier.register else None


class _Sources(NamedTuple):
    held: list[Held]
    tiles: list[Known]
    """As the operation gets them: cut by their views."""
    refused: list[tuple[Place, Fault]]
    reasons: set[Reason]


def read(
    operation: Operation,
    arrivals: Iterable[Visit],
    shared: Mapping[int, Held],
    doubted: Doubted,
    allowed: Allowed,
) -> Iterator[tuple[int, Reading]]:
    """By PE. `doubted` are facts to leave unread. Raises Unimplemented in a revision's gap."""
    last: tuple[object, ...] = ()
    for arrival in arrivals:
        pe, bundle, gprs, local = arrival
        if not (last and all(map(is_, last, (bundle, gprs, local)))):
            last, sources = (bundle, gprs, local), _sources(arrival, shared)
            described = tuple(tuple(each.items()) for each in sources.tiles)
            unknown = doubted.union(_unlatched(bundle))
            binding = bundle.scalar_binding
            registers = binding.sources if binding and _reads_gprs(operation) else ()
            inputs = tuple((n, gprs[n]) for n in registers if n in gprs)
        found = reviewed(operation, bundle, pe, described, unknown, inputs, allowed)
        faults = _faults(operation, arrival, sources, unknown, found)
        yield pe, Reading(faults, sources.reasons | _doubts(bundle, sources, unknown, found), found)


def _sources(arrival: Visit, shared: Mapping[int, Held]) -> _Sources:
    bundle = arrival.bundle
    held = [
        *map(arrival.local.held, bundle.sources),
        *(shared.get(n, Held()) for n in bundle.shared_ids[0]),
    ]
    tiles, refused, reasons = [each.tile for each in held], [], set()
    for slot, tile in enumerate(tiles):
        if tile.get("covered"):
            raise Unimplemented(last_use.EARLY_READ)
        try:
            last_use.require_live(_place(bundle, slot), tile.get("freed", False))
        except Trap as trap:
            fault = evolve(trap.fault, cause=f"That was at {held[slot].site}.")
            refused.append((_place(bundle, slot), fault))
            held[slot], tiles[slot] = Held(), {**tile, "freed": False}
    for slot, view, offset in _views(arrival):
        reasons |= {Reason.offset} if offset is None else set()
        place, parent = _place(bundle, slot), tiles[slot]
        tiles[slot] = only(parent, *_KEPT_BY_A_VIEW)
        try:
            with tracing(view, offset or 0):
                tiles[slot] = _narrowed(place, parent, offset, size_bytes(view.size_code))
        except Trap as trap:
            cause = None if offset is None else trap.fault.cause
            refused.append((place, evolve(trap.fault, place=place, cause=cause)))
            tiles[slot] = {}
        if not whole(tiles[slot]):
            reasons.add(Reason.shared_tile if place.shared else Reason.tile)
    return _Sources(held, tiles, refused, reasons)


def _unlatched(bundle: Bundle) -> Iterator[Fact[Any]]:
    dimensions = (each for each in bundle.commands if isinstance(each, Dimension))
    return (DIMENSIONS[each.index] for each in dimensions if each.register and not each.latched)


def _doubts(bundle: Bundle, sources: _Sources, unknown: Doubted, found: Review) -> set[Reason]:
    """What may be to blame for a check that was left out."""
    if found.takes_part is not None and all(check.live for check, _ in found.skipped):
        return set()
    vague = (slot for slot, each in enumerate(sources.tiles) if len(each) < len(PARTS))
    reasons = {Reason.tile if slot < len(bundle.sources) else Reason.shared_tile for slot in vague}
    return reasons | {Reason.dimension} if unknown else reasons


def _faults(
    operation: Operation, arrival: Visit, sources: _Sources, unknown: Doubted, found: Review
) -> list[Fault]:
    (pe, bundle, gprs, _), (held, tiles, refused, _) = arrival, sources
    # A PE with nothing to do binds no Local source.
    faults = [each for at, each in refused if found.takes_part or at.shared]
    if found.faults:
        call = Call(operation, pe, bundle, tiles, unknown, gprs)
        faults += [in_views(each, call) for each in found.faults]
    for slot in range(len(bundle.sources)) if found.takes_part else ():
        if not (mask := held[slot].tile.get("pe_mask", pe_bit(pe))) & pe_bit(pe):
            faults.append(ON_PE.broken(_place(bundle, slot), f"a mask with PE{pe}", f"{mask:04b}"))
    return [_named(each, bundle, held) for each in faults]


def _views(arrival: Visit) -> Iterator[tuple[int, Subview, int | None]]:
    """Each source's slot, its view and that view's offset."""
    pe, bundle, gprs, _ = arrival
    for slot, view in bundle.views.items():
        yield slot, view, offset_of(view, pe)
    for slot, (_, shared_view) in enumerate(bundle.shared_sources, len(bundle.sources)):
        if shared_view:  # it reads its register when the bundle commits
            word = gprs.get(shared_view.register)
            yield (
                slot,
                shared_view,
                None if word is None else word + shared_view.immediate & WORD_MASK,
            )


@lru_cache(maxsize=4096)
def _place(bundle: Bundle, slot: int) -> Place:
    shared = slot >= len(bundle.sources)
    name = f"S{bundle.shared_ids[0][slot - len(bundle.sources)]}" if shared else f"source{slot}"
    return Place(name=name, role="", slot=slot, shared=shared)


def _narrowed(place: Place, parent: Known, offset: int | None, size: int) -> Known:
    if offset is not None and (descriptor := whole(parent)):
        cut = views.shared_part if place.shared else views.local_part
        return parts(cut(place.name, descriptor, offset, size)[0])
    if not place.shared:
        if "layout" in parent and ("location" in parent or not parent["layout"].is_cube):
            views.require_parent(place.name, parent["layout"], parent.get("location", Location.Any))
        return only(parent, *_KEPT_BY_A_VIEW)
    if "capacity_bytes" in parent:  # what does not fit at the start fits nowhere
        views.require_within(place.name, parent["capacity_bytes"], offset or 0, size)
        return {**only(parent, *_KEPT_BY_A_VIEW), "capacity_bytes": size}
    return only(parent, *_KEPT_BY_A_VIEW)


@lru_cache(maxsize=1024)
def _reads_gprs(operation: Operation) -> bool:
    """Most operations judge no address, so bundles that differ only in theirs share a review."""
    reads = (root for _, check in operation.ordered() for root in check.reads)
    return any(isinstance(root, Input) for root in reads)


def _named(fault: Fault, bundle: Bundle, held: list[Held]) -> Fault:
    """With its tiles as the program names them, and where each was made."""
    sources = bundle.sources
    fault = naming_others(fault, len(sources), lambda n: (str(sources[n]), held[n].site))
    if not fault.place:
        return fault
    if (slot := fault.place.slot) >= len(held):
        hands = bundle.hands[slot - len(held) :]
        return evolve(fault, tile=f"hand {hands[0]}") if hands else fault
    name = None if fault.place.shared else str(sources[slot])
    return evolve(fault, tile=name, made=held[slot].site)
