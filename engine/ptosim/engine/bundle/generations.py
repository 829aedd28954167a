"""B.ASSEMBLE's life cycle: INIT opens a generation, writers cover it, and LAST publishes it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from attrs import evolve

from ptosim.engine.bundle import parent_rules
from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.modifiers import latched_offset, traced, tracing
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.isa.commands import Assemble
from ptosim.engine.isa.layouts import CELL_BYTES, Layout
from ptosim.engine.isa.registers import Hand, TileName, pe_bit, size_bytes
from ptosim.engine.state.claim import Claim
from ptosim.engine.state.descriptor import Descriptor, changed
from ptosim.engine.state.fault import FaultCode, Rule, Trap
from ptosim.engine.state.parent import empty_parent, joined
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import Tile, elsewhere, is_elsewhere
from ptosim.engine.state.tile_file import LocalGeneration, TileFile

_STRIPS = Layout.CUBE_M16, Layout.CUBE_M32
_VALIDATE = "ValidateBundleLocalGeneration"
PRODUCER = Rule(
    "assemble.producer",
    "A store, a scatter, a prefetch or MGATHER.CAS takes no Local B.ASSEMBLE.",
    "BundleProducerEffectEligible",
)
HAND_OPEN = Rule(
    "assemble.hand-open",
    "While a hand has a generation open, it takes no plain destination, nor INIT with that mask.",
    _VALIDATE,
    FaultCode.BundleControl,
)
NOT_OPEN = Rule(
    "assemble.not-open",
    "A Local writer without INIT continues a generation that is open in its hand.",
    _VALIDATE,
    FaultCode.BundleControl,
)
MASK = Rule("assemble.mask", "A generation's writers all have one PE mask.", _VALIDATE)
RANGE = Rule(
    "assemble.range",
    "A writer lies within its parent. Offsets count cells of 128 bytes.",
    _VALIDATE,
)
OVERLAP = Rule("assemble.overlap", "No two writers cover the same cell of 128 bytes.", _VALIDATE)
COVERAGE = Rule("assemble.coverage", "At LAST, the writers have covered the parent.", _VALIDATE)


def cover(name: str, covered: int, parent_bytes: int, offset: int, size: int, last: bool) -> int:
    """The cells that are covered once a writer of `size` bytes has joined, one bit to each."""
    total, count = parent_bytes // CELL_BYTES, size // CELL_BYTES
    if offset + count > total:
        fault = RANGE.broken(name, f"cells 0..{total - 1}", range(offset, offset + count))
    elif twice := covered & (cells := (1 << count) - 1 << offset):
        fault = OVERLAP.broken(name, None, f"cell {_lowest(twice)} covered before")
    elif last and (missing := (1 << total) - 1 & ~(covered | cells)):
        fault = COVERAGE.broken(
            name, f"cells 0..{total - 1}", f"cell {_lowest(missing)} not covered"
        )
    else:
        return covered | cells
    sizes = (
        f"This writer's size is {size} bytes, at cell {offset}, and its parent's {parent_bytes}."
    )
    raise Trap(fault.because(sizes if size else None))


def _lowest(cells: int) -> int:
    return (cells & -cells).bit_length() - 1


def require_reversible(operation: Operation, bundle: Bundle) -> None:
    if any(bundle.assembles):
        PRODUCER.require(
            Trait.irreversible not in operation.traits,
            "B.ASSEMBLE",
            f"none in {operation.name}",
            "one",
        )


class Writer(NamedTuple):
    """A Local destination that is part of a parent."""

    key: tuple[Hand, int]
    assemble: Assemble
    offset: int
    covered: int
    """With this writer's cells."""
    named: bool = False
    parent: TileName | None = None
    """If it is `named`, and follows INIT."""

    def leaves_out(self, pe: int, parent_mask: int) -> bool:
        """A writer that names its parent may be for only some of that parent's PEs."""
        mask = self.key[1]
        return self.parent is not None and bool(parent_mask & ~mask) and not mask & pe_bit(pe)


def require_turn(
    opened: Collection[tuple[Hand, int]], hand: Hand, mask: int, assemble: Assemble | None
) -> None:
    """A destination suits the generations that are open, which are given by hand and mask."""
    name, masks = f"hand {hand}", tuple(f"{each:04b}" for other, each in opened if other is hand)
    if not assemble:
        HAND_OPEN.require(not masks, name, "B.ASSEMBLE", "none")
    elif assemble.init:
        HAND_OPEN.require((hand, mask) not in opened, name, "LAST first", "INIT")
    elif (hand, mask) not in opened:
        MASK.require(not masks, name, masks, f"{mask:04b}")
        NOT_OPEN.fail(name, "INIT first", "no open generation")


def local_writers(file: TileFile, bundle: Bundle, writing: bool) -> list[Writer | None]:
    """ValidateBundleLocalGeneration. Gives None for each plain destination.

    A PE that is not `writing` only follows the life cycle, since its offsets mean nothing.
    """
    if not (file.generations or any(bundle.assembles)):
        return [None] * len(bundle.hands)
    if bundle.named_parents:
        return [_named_writer(file, bundle, n, writing) for n in range(len(bundle.hands))]
    for hand, assemble in zip(bundle.hands, bundle.assembles, strict=True):
        if file.generations and not assemble:
            require_turn(file.generations, hand, bundle.pe_mask or 0, None)
    writers: list[Writer | None] = []
    for hand, size, assemble in zip(bundle.hands, bundle.sizes, bundle.assembles, strict=True):
        if not assemble:
            writers.append(None)
            continue
        key, name = (hand, bundle.pe_mask or 0), f"hand {hand}"
        sibling = next((each for each in reversed(writers) if each and each.key == key), None)
        require_turn(file.generations, *key, assemble)
        if assemble.init:
            HAND_OPEN.require(not sibling, name, "LAST first", "INIT")
            parent_bytes, covered = size_bytes(assemble.size_code), 0
        else:
            generation = file.generations[key]
            parent_bytes = file.registers[generation.register].descriptor.capacity_bytes
            covered = (sibling or generation).covered
        offset = latched_offset(assemble, file.pe)
        if writing:
            with tracing(assemble, offset):
                covered = cover(name, covered, parent_bytes, offset, size, assemble.last)
        writers.append(Writer(key, assemble, offset, covered))
    return writers


def _named_writer(file: TileFile, bundle: Bundle, ordinal: int, writing: bool) -> Writer | None:
    if not (assemble := bundle.assembles[ordinal]):
        return None
    key, covered = (bundle.hands[ordinal], bundle.pe_mask or 0), 0
    if bundle.parent is None:
        name, parent_bytes = f"hand {key[0]}", size_bytes(assemble.size_code)
    else:
        name, parent = file.spelled(bundle.parent), file.registers[file.resolve(bundle.parent)]
        parent_bytes, covered = parent.descriptor.capacity_bytes, parent.descriptor.covered or 0
        if parent.descriptor.pe_mask & pe_bit(file.pe) and not is_elsewhere(parent):
            require_open(name, covered, file.sites[file.resolve(bundle.parent)])
    offset = latched_offset(assemble, file.pe)
    if writing:
        with tracing(assemble, offset):
            covered = cover(name, covered, parent_bytes, offset, bundle.sizes[ordinal], False)
    return Writer(key, assemble, offset, covered, True, bundle.parent)


def require_open(name: str, covered: int | None, made: Site | None) -> None:
    if not covered:
        fault = parent_rules.OPEN_PARENT.broken(name, "an open parent", "a finished tile")
        raise Trap(evolve(fault, made=made))


def reserve(claim: Claim, writer: Writer, blank: Tile) -> int:
    """A writer's register. INIT allocates the whole parent, and later writers nothing."""
    if writer.assemble.init:
        return claim.take(writer.key[0], _opened(writer, blank))
    if writer.parent is not None:
        return claim.file.resolve(writer.parent)
    return claim.file.generations[writer.key].register


def _opened(writer: Writer, tile: Tile) -> Tile:
    return empty_parent(tile.descriptor, size_bytes(writer.assemble.size_code))


class Joins(dict[tuple[Tile | None, Tile, int], Tile]):
    """Parents with a writer joined. PEs that hold the same tiles get the same result."""

    def parents(
        self,
        file: TileFile,
        writers: Sequence[Writer | None],
        registers: Sequence[int],
        results: Sequence[Tile],
    ) -> list[Tile]:
        """What each destination's register is to hold. Joining may still fault."""
        staged: dict[int, Tile] = {}
        for writer, register, tile in zip(writers, registers, results, strict=True):
            if writer:
                held = staged.get(register, file.registers[register])
                try:
                    if writer.leaves_out(file.pe, held.descriptor.pe_mask):
                        tile = held
                    else:
                        tile = self._joined(writer, None if writer.assemble.init else held, tile)
                    if writer.assemble.last and tile.descriptor.covered:
                        tile = self._closed(writer, tile, file.pe)
                except Trap as trap:
                    raise Trap(traced(trap.fault, writer.assemble, writer.offset)) from None
            staged[register] = tile
        return [staged[register] for register in registers]

    def _joined(self, writer: Writer, held: Tile | None, tile: Tile) -> Tile:
        if is_elsewhere(tile):
            return held or elsewhere(size_bytes(writer.assemble.size_code), tile.descriptor.pe_mask)
        if (key := (held, tile, writer.offset)) not in self:
            parent = held or _opened(writer, tile)
            name = f"hand {writer.key[0]}"
            old, part = parent.descriptor, tile.descriptor
            if writer.parent is not None and old.pe_mask & writer.key[1] == part.pe_mask:
                tile = tile.under(changed(part, pe_mask=old.pe_mask))
            whole = joined(name, parent, tile, writer.offset)
            if writer.named:
                covered = counted(name, old, part, writer.offset)
                whole = whole.under(changed(whole.descriptor, covered=covered))
            self[key] = whole
        return self[key]

    def _closed(self, writer: Writer, parent: Tile, pe: int) -> Tile:
        if parent.descriptor.pe_mask & pe_bit(pe):
            require_covered(f"hand {writer.key[0]}", parent.descriptor)
        if (key := (None, parent, -1)) not in self:
            self[key] = parent.under(changed(parent.descriptor, covered=None))
        return self[key]


def counted(name: str, old: Descriptor, part: Descriptor, offset: int) -> int:
    """The cells of a named parent that are covered once a writer has joined it."""
    own = part.capacity_bytes // CELL_BYTES
    covered = (old.covered or 0) | (1 << own) - 1 << offset
    if part.layout in _STRIPS:
        require = parent_rules.CUBE_WRITER.require
        require(part.cube_cell_count == own, name, f"{own} cells", part.cube_cell_count)
        if old.covered:
            rows = f"{old.valid_rows} valid rows"
            require(part.valid_rows == old.valid_rows, name, rows, part.valid_rows)
            inner = old if offset + own == covered.bit_length() else part
            spare = inner.columns - inner.valid_columns
            require(not spare, name, "no spare column within the parent", spare)
    return covered


def require_covered(name: str, parent: Descriptor) -> None:
    """Of a named parent at its LAST. In CUBE_M16 and CUBE_M32 it need not be filled."""
    covered = parent.covered or 0
    cells = (
        covered.bit_length() if parent.layout in _STRIPS else parent.capacity_bytes // CELL_BYTES
    )
    cover(name, covered, cells * CELL_BYTES, 0, 0, True)


def publish(claim: Claim, writer: Writer, register: int, parent: Tile) -> None:
    if writer.parent is not None:
        claim.file.write(register, parent)
    elif writer.assemble.last or writer.named:
        claim.file.generations.pop(writer.key, None)
        claim.file.push(register, parent, claim.site)
    else:
        claim.file.hold(writer.key, LocalGeneration(register, writer.covered), parent, claim.site)


def discard(file: TileFile, bundle: Bundle) -> None:
    """After a fault, drop the open generations that the bundle would have written."""
    for hand, assemble in zip(bundle.hands, bundle.assembles, strict=True):
        if assemble and (generation := file.generations.get((hand, bundle.pe_mask or 0))):
            file.release(generation.register)
