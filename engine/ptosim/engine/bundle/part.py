"""Who takes part in a bundle, and each PE's part in it."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Literal

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.generations import Writer
from ptosim.engine.bundle.last_use import require_readable
from ptosim.engine.isa.registers import ALL_PES, PES_OF, TileName
from ptosim.engine.state.claim import Claim
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.tile_file import TileFile

Agent = int | Literal["all"]
"""Who runs a program. One PE does so as the specification's model does: it reads its own GPRs
and tiles whatever the mask, and its result stands for every PE. With "all", each PE in a bundle's
mask runs it on its own GPRs and tiles, and they commit together. A move to or from a Shared tile
is always the work of the PEs in its mask."""


def participants(agent: Agent, mask: int | None) -> Sequence[int]:
    return PES_OF[mask or ALL_PES] if agent == "all" else (agent,)


class Part(Claim):
    """One PE at a bundle. Even if it computes nothing, the destinations take names in its file."""

    registers: Sequence[int] = ()
    """Where each Local source is read, which differs from `sources` for a view."""
    tiles: Sequence[Tile] = ()
    """The Local sources and then the Shared, each narrowed by its view."""
    unnamed: TileName | None = None
    """A tile that it reads without binding it. Its register comes last in `sources`."""
    spent: Mapping[int, int] = MappingProxyType({})
    """The registers that it has freed, each with its ordinal among the sources."""
    writers: Sequence[Writer | None] = ()
    destinations: Sequence[int] = ()
    results: Sequence[Tile] = ()
    """The Local destinations and then the Shared: blank at first, and later computed."""

    def __init__(self, file: TileFile, bundle: Bundle, site: Site | None) -> None:
        self.file = file
        self.pe = file.pe
        self.bundle = bundle
        self.site = site

    @property
    def gprs(self) -> Sequence[int] | None:
        return binding.sources if (binding := self.bundle.scalar_binding) else None

    @property
    def places(self) -> Sequence[int]:
        if not self.bundle.shared_bindings:
            return [*self.registers, *self.destinations]
        read, written = ([~n for n in each] for each in self.bundle.shared_ids)
        return [*self.registers, *read, *self.destinations, *written]

    def repeated(self, file: TileFile) -> "Part":
        """For a PE that reads nothing, and has this one's results in the same registers."""
        part = Part(file, self.bundle, self.site)
        part.destinations = list(map(part.take, self.destinations, self.results))
        part.results = self.results
        return part

    def resolve(self) -> None:
        file = self.file
        sources, tiles = [], []
        for name in self.bundle.sources:
            sources.append(register := file.resolve(name))
            tiles.append(file.registers[register])
        self.registers = self.sources = sources
        self.tiles = tiles
        if self.bundle.named_parents:  # no earlier revision has such tiles
            for name, tile in zip(self.bundle.sources, tiles, strict=True):
                if tile.descriptor.freed or tile.descriptor.covered:
                    require_readable(file.spelled(name), tile, file.sites[file.resolve(name)])

    def narrow(self, ordinal: int, register: int, view: Tile) -> None:
        """Read a view in place of a source."""
        registers, tiles = list(self.registers), list(self.tiles)
        registers[ordinal], tiles[ordinal] = register, view
        self.registers, self.tiles = registers, tiles
