"""B.ASSEMBLE's life cycle: INIT opens a generation, writers cover it, and LAST publishes it."""

from collections.abc import Sequence
from typing import NamedTuple

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.modifiers import latched_offset
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.isa.commands import Assemble
from ptosim.engine.isa.layouts import CELL_BYTES
from ptosim.engine.isa.registers import PES, Hand, size_bytes
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.parent import empty_parent, joined
from ptosim.engine.state.state import State
from ptosim.engine.state.tile_file import Fragments, LocalGeneration, TileFile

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

_IRREVERSIBLE = {"TSTORE", "TSCATTER", "TPREFETCH", "MSCATTER", "MSCATTER_MASK", "MGATHER_CAS"}


def cover(name: str, covered: int, parent_bytes: int, offset: int, size: int, last: bool) -> int:
    """The cells that are covered once a writer of `size` bytes has joined, one bit to each."""
    total, count = parent_bytes // CELL_BYTES, size // CELL_BYTES
    parent = f"cells 0..{total - 1}"
    RANGE.require(offset + count <= total, name, parent, range(offset, offset + count))
    cells = (1 << count) - 1 << offset
    if twice := covered & cells:
        OVERLAP.fail(name, None, f"cell {_lowest(twice)} covered before")
    if last and (missing := (1 << total) - 1 & ~(covered | cells)):
        COVERAGE.fail(name, parent, f"cell {_lowest(missing)} not covered")
    return covered | cells


def _lowest(cells: int) -> int:
    return (cells & -cells).bit_length() - 1


def require_reversible(operation: Operation, bundle: Bundle) -> None:
    if any(bundle.assembles):
        PRODUCER.require(
            operation.name not in _IRREVERSIBLE, "B.ASSEMBLE", f"none in {operation.name}", "one"
        )


class Writer(NamedTuple):
    """A Local destination that is part of a parent."""

    key: tuple[Hand, int]
    assemble: Assemble
    offsets: tuple[int, ...]
    covered: tuple[int, ...]
    """By PE, with this writer's cells."""


def local_writers(tiles: TileFile, bundle: Bundle, pes: Sequence[int]) -> list[Writer | None]:
    """ValidateBundleLocalGeneration. Gives None for each plain destination."""
    open_hands = {hand for hand, _ in tiles.generations}
    for hand, assemble in zip(bundle.hands, bundle.assembles, strict=True):
        if not assemble:
            HAND_OPEN.require(hand not in open_hands, f"hand {hand}", "B.ASSEMBLE", "none")
    writers: list[Writer | None] = []
    for hand, size, assemble in zip(bundle.hands, bundle.sizes, bundle.assembles, strict=True):
        if not assemble:
            writers.append(None)
            continue
        key, name = (hand, bundle.pe_mask or 0), f"hand {hand}"
        sibling = next((each for each in reversed(writers) if each and each.key == key), None)
        generation = tiles.generations.get(key)
        if assemble.init:
            HAND_OPEN.require(not (generation or sibling), name, "LAST first", "INIT")
            parent_bytes, before = size_bytes(assemble.size_code), (0,) * len(PES)
        elif generation:
            parent_bytes = tiles.registers[generation.register][0].descriptor.capacity_bytes
            before = (sibling or generation).covered
        else:
            masks = tuple(f"{mask:04b}" for other, mask in tiles.generations if other is hand)
            MASK.require(not masks, name, masks, f"{key[1]:04b}")
            NOT_OPEN.fail(name, "INIT first", "no open generation")
        # A PE that does not run repeats one that does, as its fragments do.
        actors = [pe if pe in pes else pes[0] for pe in PES]
        offsets = tuple(latched_offset(assemble, pe) for pe in actors)
        covered = tuple(
            cover(name, before[pe], parent_bytes, offset, size, assemble.last)
            for pe, offset in zip(actors, offsets, strict=True)
        )
        writers.append(Writer(key, assemble, offsets, covered))
    return writers


def reserve(
    tiles: TileFile, bundle: Bundle, writers: list[Writer | None], blanks: list[Fragments]
) -> list[int]:
    """Each destination's register. INIT allocates the whole parent, and later writers nothing."""
    hands, new = [], []
    for hand, writer, fragments in zip(bundle.hands, writers, blanks, strict=True):
        if not writer or writer.assemble.init:
            hands.append(hand)
            new.append(_opened(writer, fragments) if writer else fragments)
    taken = iter(tiles.reserve(hands, new))
    return [
        tiles.generations[each.key].register if each and not each.assemble.init else next(taken)
        for each in writers
    ]


def _opened(writer: Writer, fragments: Fragments) -> Fragments:
    size = size_bytes(writer.assemble.size_code)
    parents = {tile: empty_parent(tile.descriptor, size) for tile in dict.fromkeys(fragments)}
    return tuple(parents[tile] for tile in fragments)


def publish(
    tiles: TileFile, writers: list[Writer | None], registers: list[int], results: list[Fragments]
) -> None:
    """Commit the destinations in order. Joining may still fault, so all of it comes first."""
    staged: dict[int, Fragments] = {}
    for writer, register, fragments in zip(writers, registers, results, strict=True):
        if writer:
            held = staged.get(register, tiles.registers[register])
            parents = _opened(writer, fragments) if writer.assemble.init else held
            parts = list(zip(parents, fragments, writer.offsets, strict=True))
            whole = {part: joined(f"hand {writer.key[0]}", *part) for part in dict.fromkeys(parts)}
            fragments = tuple(whole[part] for part in parts)
        staged[register] = fragments
    for writer, register in zip(writers, registers, strict=True):
        if writer and not writer.assemble.last:
            tiles.hold(writer.key, LocalGeneration(register, writer.covered), staged[register])
        else:
            if writer:
                tiles.generations.pop(writer.key, None)
            tiles.push(register, staged[register])


def discard(state: State, bundle: Bundle) -> None:
    """After a fault, drop the open generations that the bundle would have written."""
    for hand, assemble in zip(bundle.hands, bundle.assembles, strict=True):
        if assemble and (generation := state.tiles.generations.get((hand, bundle.pe_mask or 0))):
            state.tiles.release(generation.register)
    for binding, assemble in bundle.shared_destinations:
        if assemble:
            state.shared.generations.pop(binding.shared_id, None)
