"""A bundle's Shared operands: what each PE reads, and how a result reaches its Sn."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.generations import MASK, cover
from ptosim.engine.bundle.last_use import require_readable
from ptosim.engine.bundle.modifiers import traced
from ptosim.engine.bundle.views import shared_view
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import Assemble, SharedBinding
from ptosim.engine.isa.registers import PES, PES_OF, WORD_MASK, size_bytes
from ptosim.engine.state.descriptor import Descriptor, Shape, changed
from ptosim.engine.state.fault import Rule, Trap
from ptosim.engine.state.parent import empty_parent, in_writer, joined
from ptosim.engine.state.shared_file import SharedFile, SharedGeneration, SharedTile
from ptosim.engine.state.site import Site
from ptosim.engine.state.state import State
from ptosim.engine.state.storage import logical
from ptosim.engine.state.tile import NO_TILE, Tile

_UPDATE, _VALIDATE = "SharedTileUpdateCompatible", "ValidateBundleSharedGeneration"
STANDALONE = Rule(
    "shared.needs-assemble",
    "A Shared destination has one PE in its mask, or a B.ASSEMBLE.",
    "BundleSharedDestinationAssemblyPolicyLegal",
)
SAME_DESCRIPTOR = Rule(
    "shared.descriptor-changed",
    "A plain write keeps a Shared tile's descriptor. Only B.ASSEMBLE replaces it.",
    _UPDATE,
)
PRODUCERS = Rule(
    "shared.not-a-producer",
    "A plain write stays within the mask that made the Shared tile.",
    _UPDATE,
)
LIFE_CYCLE = Rule(
    "assemble.shared-order",
    "A Shared tile takes INIT while no generation is open, and other writers while one is.",
    _VALIDATE,
)
PES_AGREE = Rule(
    "assemble.pes-disagree",
    "The PEs of a Shared writer agree in its offset and its descriptor.",
    _VALIDATE,
)
EMPTY_WRITER = Rule(
    "assemble.empty-writer",
    "A Shared writer has a valid element.",
    "CommitBundleSharedGenerationCandidateRange",
)

_DESCRIPTOR = {
    **{each: (each,) for each in ("capacity_bytes", "data_type", "layout")},
    "shape": ("rows", "columns"),
    "valid_shape": ("valid_rows", "valid_columns"),
    "location": ("location",),
}


def require_assembly(bundle: Bundle) -> None:
    for binding, assemble in bundle.shared_destinations:
        if not assemble and len(PES_OF[binding.pe_mask]) > 1:
            STANDALONE.fail(f"S{binding.shared_id}", "one PE", f"mask {binding.pe_mask:04b}")


def unpublished(shared: SharedFile, bundle: Bundle) -> int | None:
    """The first Shared source that the bundle has to wait for."""
    return next((each for each in bundle.shared_ids[0] if not shared.published(each)), None)


def read_sources(state: State, bundle: Bundle, pe: int) -> list[Tile]:
    """What one PE sees of each Shared source. An unpublished one reads as a free register."""
    tiles = []
    for binding, view in bundle.shared_sources:
        tile = NO_TILE
        if state.shared.published(binding.shared_id):
            held = state.shared.tiles[binding.shared_id]
            require_readable(f"S{binding.shared_id}", held.tile, held.site)
            tile = _readable(held.tile)
            if view:
                # Unlike the other modifiers, this one reads its GPR when the bundle commits.
                offset = state.scalars[pe].gprs[view.register] + view.immediate & WORD_MASK
                name = f"S{binding.shared_id} on PE{pe}"
                try:
                    tile = shared_view(name, tile, offset, size_bytes(view.size_code))
                except Trap as trap:
                    raise Trap(traced(evolve(trap.fault, made=held.site), view, offset)) from None
        tiles.append(tile)
    return tiles


def _readable(tile: Tile) -> Tile:
    """What no writer defined has no portable value, yet may be read. It reads as zero."""
    if tile.defined is None:
        return tile
    return Tile(changed(tile.descriptor, contents_defined=True), tile.bits)


def require_turn(name: str, opened: int | None, mask: int, assemble: Assemble) -> None:
    """A writer suits the generation that is open, which is given by its mask."""
    finding = ("LAST first", "INIT") if opened else ("INIT first", "no open generation")
    LIFE_CYCLE.require(assemble.init != bool(opened), name, *finding)
    if opened:
        MASK.require(opened == mask, name, f"{opened:04b}", f"{mask:04b}")


def require_one_offset(name: str, assemble: Assemble, offsets: Mapping[int, int]) -> None:
    """They are by PE, and each is held to the first."""
    (first, wanted), *others = offsets.items()
    for pe, offset in others:
        if offset != wanted:
            fault = PES_AGREE.broken(name, f"offset {wanted}, as on PE{first}", offset)
            raise Trap(traced(evolve(fault, pe=pe), assemble, offset))


def require_one_descriptor(name: str, writers: Mapping[int, Mapping[str, Any]]) -> None:
    """Likewise, as far as their fields are given."""
    (first, wanted), *others = writers.items()
    for pe, descriptor in others:
        try:
            require_same(PES_AGREE, name, wanted, descriptor)
        except Trap as trap:
            expected = f"{trap.fault.expected}, as on PE{first}"
            raise Trap(evolve(trap.fault, expected=expected, pe=pe)) from None


def in_turn(assemble: Assemble, count: int) -> list[Assemble]:
    """One B.ASSEMBLE of several PEs that each have their own range, as one for each."""
    if count == 1:
        return [assemble]
    if not assemble.init:
        raise Unimplemented("a later Shared writer on several PEs (change shared-own-ranges)")
    ends = (assemble.last and n == count - 1 for n in range(count))
    return [evolve(assemble, init=not n, last=last) for n, last in enumerate(ends)]


def require_elements(name: str, valid: Shape, pe: int | None = None) -> None:
    if not all(valid):
        raise Trap(evolve(EMPTY_WRITER.broken(name, "1×1 or more", valid), pe=pe))


def require_same(
    rule: Rule, name: str, first: Mapping[str, Any], second: Mapping[str, Any]
) -> None:
    """Of the fields of two descriptors, as far as both are given."""
    for label, parts in _DESCRIPTOR.items():
        for part in parts:
            if part in first and part in second and first[part] != second[part]:
                both = [each for each in parts if each in first and each in second]
                wanted, found = ("×".join(str(x[each]) for each in both) for x in (first, second))
                rule.fail(name, f"{label if len(both) == len(parts) else both[0]} {wanted}", found)


def require_unchanged(name: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """What a plain write owes to the tile that it replaces, as far as their fields are given."""
    if (mask := old.get("pe_mask")) is not None and new.get("pe_mask", 0) & ~mask:
        PRODUCERS.fail(name, f"a PE of {mask:04b}", f"{new['pe_mask']:04b}")
    require_same(SAME_DESCRIPTOR, name, old, new)


@lru_cache(maxsize=256)
def _require_replaceable(name: str, old: Descriptor, new: Descriptor) -> None:
    """A loop writes the same kind of tile again and again, so what has passed is remembered."""
    require_unchanged(name, vars(old), vars(new))


class Destination:
    """A write to a Shared tile. Each step checks what the specification checks at that point."""

    whole: Descriptor
    """The tile, or its parent, once it has been written."""

    def __init__(
        self,
        shared: SharedFile,
        binding: SharedBinding,
        assemble: Assemble | None,
        offsets: Mapping[int, int],
        own_ranges: bool,
    ) -> None:
        """ValidateBundleSharedGeneration, with the offset as each writing PE has it."""
        self.shared, self.binding, self.assemble = shared, binding, assemble
        self.name = name = f"S{binding.shared_id}"
        self.generation = generation = shared.generations.get(binding.shared_id)
        self.apart = own_ranges and len(offsets) > 1
        if not assemble:
            return
        opened = generation.parent.descriptor.pe_mask if generation else None
        require_turn(name, opened, binding.pe_mask, assemble)
        if generation:
            self.parent_bytes = generation.parent.descriptor.capacity_bytes
            covered = generation.covered
        else:
            self.parent_bytes, covered = size_bytes(assemble.size_code), 0
        if not self.apart:
            require_one_offset(name, assemble, offsets)
        self.offsets = [*offsets.values()][: None if self.apart else 1]
        size, steps = size_bytes(binding.size_code), in_turn(assemble, len(self.offsets))
        for (pe, offset), step in zip(offsets.items(), steps, strict=False):
            try:
                covered = cover(name, covered, self.parent_bytes, offset, size, step.last)
            except Trap as trap:
                fault = evolve(trap.fault, pe=pe) if self.apart else trap.fault
                raise Trap(traced(fault, assemble, offset)) from None
        self.covered = covered

    def admit(self, descriptors: Mapping[int, Descriptor]) -> None:
        """SharedTileUpdateCompatible, for the descriptor that each PE is about to write."""
        (first, new), *others = descriptors.items()
        old = self.shared.occupant(self.binding.shared_id)
        for pe, other in others:
            if self.apart:
                require_elements(self.name, other.valid_shape, pe)
            elif other != new:
                require_one_descriptor(self.name, {first: vars(new), pe: vars(other)})
        if self.assemble:
            require_elements(self.name, new.valid_shape)
        elif old:
            try:
                _require_replaceable(self.name, old.tile.descriptor, new)
            except Trap as trap:
                raise Trap(evolve(trap.fault, made=old.site)) from None
        whole = self.assemble and (self.assemble.last or self.shared.reserves)
        size = self.parent_bytes if whole else new.capacity_bytes
        self.shared.require_room(self.binding.shared_id, size)

    def write(self, results: Mapping[int, Tile], site: Site | None) -> None:
        """Commit the result of each PE that ran."""
        shared, shared_id = self.shared, self.binding.shared_id
        tile, *_ = writers = [*results.values()] if self.apart else [_by_quarters(results)]
        if self.assemble:
            opened = self.generation
            tile = opened.parent if opened else empty_parent(tile.descriptor, self.parent_bytes)
            for pe, writer, offset in zip(results, writers, self.offsets, strict=False):
                try:
                    tile = joined(self.name, tile, writer, offset)
                except Trap as trap:
                    raise Trap(evolve(trap.fault, pe=pe)) from None
        self.whole = tile.descriptor
        if self.assemble:
            if not self.assemble.last:
                shared.generations[shared_id] = SharedGeneration(tile, self.covered)
                return
            shared.generations.pop(shared_id, None)
        elif old := shared.occupant(shared_id):
            tile = tile.under(changed(tile.descriptor, pe_mask=old.tile.descriptor.pe_mask))
        shared.put(shared_id, SharedTile(tile, published=True, site=site))

    def author(
        self, results: Mapping[int, Tile], element: tuple[int, int]
    ) -> tuple[int, tuple[int, int]] | None:
        """Once these are written: whose gave an element of the `whole`, and which of its own."""
        for number, (pe, tile) in enumerate(results.items()):
            own: tuple[int, int] | None = element
            if self.assemble:
                offset = self.offsets[number if self.apart else 0]
                own = in_writer(self.whole, tile.descriptor, offset, *element)
            if own:
                quarter = pe if self.apart or len(results) == 1 else quarters(tile.descriptor)[own]
                return int(quarter) if quarter in results else pe, own
        return None


def discard(shared: SharedFile, bundle: Bundle) -> None:
    """After a fault, drop the open generation that the bundle would have written."""
    for binding, assemble in bundle.shared_destinations:
        if assemble:
            shared.generations.pop(binding.shared_id, None)


def quarters(descriptor: Descriptor) -> NDArray[np.int8]:
    """SharedTileElementRegion: the quarter of the tile's storage that holds each element."""
    count = descriptor.rows * descriptor.columns
    return logical(descriptor, np.repeat(np.array(PES, np.int8), count // len(PES)))


def _by_quarters(results: Mapping[int, Tile]) -> Tile:
    """Quarter i is PE i's. The first PE stands in for those outside the mask."""
    (_, first), *others = results.items()
    if not others:
        return first
    bits, defined = first.physical()
    owner = quarters(first.descriptor)
    for pe, tile in others:
        theirs, (new_bits, new_defined) = owner == pe, tile.physical()
        bits, defined = np.where(theirs, new_bits, bits), np.where(theirs, new_defined, defined)
    return Tile.holding(first.descriptor, bits, defined)
