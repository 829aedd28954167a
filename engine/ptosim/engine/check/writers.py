"""Destinations: the names that they take, and the generations that B.ASSEMBLE builds."""

from functools import lru_cache
from typing import NamedTuple

from attrs import evolve

from ptosim.engine.bundle import generations, shared
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.call import Known
from ptosim.engine.bundle.modifiers import tracing
from ptosim.engine.check.knowledge import (
    Generation,
    Generations,
    Held,
    ResultPlace,
    only,
    parts,
    whole,
)
from ptosim.engine.check.report import Reason
from ptosim.engine.isa.commands import Assemble
from ptosim.engine.isa.registers import Hand, size_bytes
from ptosim.engine.state import parent as parents
from ptosim.engine.state.fault import Fault, Trap

_FROM_INIT = "location", "feature_map", "predicate_basis"


class Target(NamedTuple):
    place: ResultPlace
    size: int
    mask: int
    assemble: Assemble | None
    named: bool = False
    """It is part of a Local parent that has its name from INIT on."""

    @property
    def name(self) -> str:
        return f"hand {self.place}" if isinstance(self.place, Hand) else f"S{self.place}"

    @property
    def publishes(self) -> bool:
        if not self.assemble:
            return True
        return self.assemble.init if self.named else self.assemble.last

    @property
    def takes(self) -> int:
        """The bytes that it asks of the pool."""
        if not self.assemble:
            return self.size
        return (
            size_bytes(self.assemble.size_code)
            if self.assemble.init and self.assemble.size_code
            else 0
        )


class Written(NamedTuple):
    generations: Generations
    tile: Held
    """What takes the name, if the target publishes."""
    reason: Reason | None = None
    fault: Fault | None = None


@lru_cache(maxsize=4096)
def targets(bundle: Bundle) -> list[Target]:
    """The Local ones, then the Shared."""
    mask = bundle.pe_mask or 0
    local = zip(bundle.hands, bundle.sizes, bundle.assembles, strict=True)
    return [
        Target(hand, size, mask, assemble, bool(assemble) and bundle.named_parents)
        for hand, size, assemble in local
    ] + [
        Target(each.shared_id, size_bytes(each.size_code), mask, assemble)
        for each, assemble in bundle.shared_destinations
    ]


def write(known: Generations, target: Target, result: Held, offset: int | None) -> Written:
    try:
        if (known.opened or target.assemble) and _can_tell(known, target):
            _require_turn(known, target)
        if target.assemble:
            return _assembled(known, target, target.assemble, result, offset)
    except Trap as trap:
        return Written(known.unsettled(target.place), Held(site=result.site), fault=trap.fault)
    # It would have faulted if a generation were open.
    if isinstance(target.place, Hand) and target.place not in known.settled:
        known = evolve(known, settled=known.settled | {target.place})
    return Written(known, result)


def write_named(
    known: Generations, name: str, parent: Held, target: Target, result: Held, offset: int | None
) -> Written:
    """Gives the parent as it then stands. INIT has none before."""
    assemble = target.assemble
    assert assemble
    old, new = whole(parent.tile), whole(result.tile)
    if assemble.init:
        old = new and parents.opened(new, target.takes)
        parent = Held(result.tile, result.charge and target.takes, result.site)
    vague = evolve(parent, tile=_lasting(parent.tile, *_FROM_INIT))
    try:
        if not assemble.init and "covered" in parent.tile:
            generations.require_open(name, parent.tile["covered"], parent.site)
        if not (old and new and offset is not None):
            return Written(known, vague, Reason.offset if offset is None else Reason.generation)
        if old.pe_mask & target.mask == new.pe_mask:
            new = evolve(new, pe_mask=old.pe_mask)
        with tracing(assemble, offset):
            generations.cover(
                name, old.covered or 0, old.capacity_bytes, offset, target.size, False
            )
            grown = parents.grown(name, old, new, offset)
            grown = evolve(grown, covered=generations.counted(name, old, new, offset))
            if assemble.last:
                generations.require_covered(name, grown)
                grown = evolve(grown, covered=None)
    except Trap as trap:
        return Written(known, vague, fault=trap.fault)
    return Written(known, evolve(parent, tile={**parts(grown), "contents_defined": True}))


def _lasting(tile: Known, *more: str) -> Known:
    """The parts that a parent has in common with each of its writers, and these."""
    alike = parents.common_fields(tile.get("layout"))
    return only(tile, *alike, "pe_mask", "contents_defined", *more)


def _can_tell(known: Generations, target: Target) -> bool:
    """Whether the generations that are listed decide if it is this target's turn."""
    continues = target.assemble and not target.assemble.init
    return (
        not continues
        or target.place in known.settled
        or (target.place, target.mask) in known.opened
    )


def _require_turn(known: Generations, target: Target) -> None:
    place, masks = target.place, [mask for place, mask in known.opened if place == target.place]
    if isinstance(place, Hand):
        generations.require_turn(
            [(place, each) for each in masks], place, target.mask, target.assemble
        )
    elif target.assemble:
        shared.require_turn(target.name, min(masks, default=None), target.mask, target.assemble)


def _assembled(
    known: Generations, target: Target, assemble: Assemble, result: Held, offset: int | None
) -> Written:
    key, name, writer = (target.place, target.mask), target.name, result.tile
    if assemble.init:
        parent = {**_lasting(writer, *_FROM_INIT), "capacity_bytes": target.takes}
        if descriptor := whole(writer):
            parent = dict(parts(parents.opened(descriptor, target.takes)))
        generation = Generation(Held(parent, result.charge and target.takes, result.site))
    elif key in known.opened:
        generation = known.opened[key]
    else:
        return Written(known, Held(_lasting(writer), result.charge, result.site), Reason.generation)

    (held, covered, exact), tile = generation, generation.parent.tile
    if offset is not None and "capacity_bytes" in tile:
        with tracing(assemble, offset):
            last = assemble.last and exact
            covered = generations.cover(
                name, covered, tile["capacity_bytes"], offset, target.size, last
            )
    parents.require_alike(name, tile, writer)
    old, new = whole(tile), whole(writer)
    if old and new and offset is not None:
        with tracing(assemble, offset):
            tile, reason = parts(parents.grown(name, old, new, offset)), None
    else:
        tile = _lasting(tile, *_FROM_INIT, "capacity_bytes")
        reason = Reason.offset if offset is None else None if assemble.init else Reason.generation

    held = Held(tile, held.charge, result.site)
    opened = {each: other for each, other in known.opened.items() if each != key}
    if not assemble.last:
        opened[key] = Generation(
            held, covered, exact and offset is not None and "capacity_bytes" in tile
        )
    # A hand may have a generation open for each mask, but a Shared tile has only one.
    settled = known.settled if isinstance(target.place, Hand) else known.settled | {target.place}
    return Written(
        Generations(opened, settled), held, reason or (None if exact else Reason.generation)
    )
