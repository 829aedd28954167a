"""A source that is not marked for reuse is freed when its bundle succeeds."""

from collections.abc import Collection, Sequence

from attrs import evolve

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.registers import ALL_PES, PES_OF, pe_bit
from ptosim.engine.state.fault import Place, Rule, Trap
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.tile_file import TileFile

FREED = Rule(
    "source.freed",
    "A tile cannot be read after its last use. Mark each earlier read with `.reuse`.",
    "RequireBundleTileSourcePayloads",
)
EARLY_READ = "a read of a parent before its LAST"


def require_live(name: str | Place, freed: bool, made: Site | None = None) -> None:
    if freed:
        raise Trap(
            evolve(FREED.broken(name, "a live tile", "one that has had its last use"), made=made)
        )


def require_readable(name: str, tile: Tile, made: Site | None) -> None:
    require_live(name, tile.descriptor.freed, made)
    if tile.descriptor.covered:
        raise Unimplemented(EARLY_READ)


def local(file: TileFile, bundle: Bundle, exempt: int | None) -> dict[int, int]:
    """The registers to free, each with the ordinal of a source that names it.

    A PE outside the mask keeps its fragment, unless it only has a name for what others hold.
    """
    try:
        registers: Sequence[int] = list(map(file.resolve, bundle.sources))
    except Trap:
        return {}  # it reads nothing, and need not have the names
    kept = {each for n, each in enumerate(registers) if n == exempt or n not in bundle.last_uses}
    mask = bundle.pe_mask or ALL_PES
    return {
        register: ordinal
        for ordinal, register in enumerate(registers)
        if register not in kept
        and (tile := file.registers[register].descriptor).allocated
        and (mask & pe_bit(file.pe) or not tile.pe_mask & ~mask)
    }


def shared(bundle: Bundle, present: Collection[int]) -> list[int]:
    """The Shared tiles to free, which takes every PE of the mask."""
    return [
        binding.shared_id
        for binding, _ in bundle.shared_sources
        if binding.last_use and all(pe in present for pe in PES_OF[binding.pe_mask])
    ]
