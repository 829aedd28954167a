"""Registers and room in a PE's tile file, which are claimed and checked before anything changes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NoReturn

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.registers import TILE_REGISTERS, Hand
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.options import TileLifetime, TileNames
from ptosim.engine.state.pool import Holder, Pool
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import NO_TILE, Tile
from ptosim.engine.state.tile_file import TileFile

POOL_FULL = Rule(
    "allocation.pool-full",
    "A tile charges its size to the pool of each PE in its mask, and must fit in all of them.",
    "LocalTileAllocationFitsExcept",
    FaultCode.TileAllocation,
)

_DEAD_TILES = "If some are never read again, tile_lifetime: last_use frees them."


class Claim:
    """What one bundle, or the host, wants of one tile file."""

    sources: Sequence[int] = ()
    """The registers that it reads."""
    taken: tuple[int, ...] = ()
    asked = 0
    freed = 0
    """The bytes of the tiles that it recycles."""
    reads: Mapping[int, int]
    live: int
    """Under `last_use`, from `load`: the size of each tile that it reads, and all that is live."""

    def __init__(self, file: TileFile, site: Site | None = None) -> None:
        self.file = file
        self.site = site

    def take(self, place: Hand | int, tile: Tile) -> int:
        """The register for a new tile."""
        file = self.file
        register = place if isinstance(place, int) else file.next_register(place, self.taken)
        self.taken += (register,)
        self.asked += tile.descriptor.charges[file.pe]
        self.freed += file.registers[register].descriptor.charges[file.pe]
        return register

    def borrow(self, hand: Hand, view: Tile) -> int:
        """The register for a view, which lasts for one bundle."""
        if self.file.options.tile_lifetime is TileLifetime.explicit:
            return self.take(hand, view)
        # Hands that recycle are always full, and a view must not push a tile out.
        self.taken += (TILE_REGISTERS + len(self.taken),)
        self.asked += view.descriptor.charges[self.file.pe]
        return self.taken[-1]

    def load(self) -> int:
        """The bytes that the pool must hold during the bundle, as far as is known by now."""
        file = self.file
        if not file.liveness:
            return file.used + self.asked - self.freed
        self.reads = reads = {}
        for register in self.sources:
            if register in file.liveness.spans:
                reads[register] = file.registers[register].descriptor.capacity_bytes
        self.live = self.asked + sum(reads.values())
        for generation in file.generations.values():
            self.live += file.charge(generation.register)
        return self.live

    def settle(self) -> None:
        """The bundle has found room, and commits. Its destinations are pushed after this."""
        if liveness := self.file.liveness:
            liveness.advance(self.reads, self.live, self.site)

    def require_past_room(self) -> None:
        """The tiles that it reads were live until now, and did not overfill the pool."""
        liveness = self.file.liveness
        if liveness and (found := liveness.overflow(self.reads, self.file.pool_bytes)):
            self._pool().refuse_read(liveness, self.reads, found)

    def refuse(self) -> NoReturn:
        advice = "" if self.file.liveness else _DEAD_TILES
        self._pool().refuse(self.asked, filter(self.file.charge, self._staying()), advice)

    def _staying(self) -> Iterable[int]:
        file = self.file
        if not file.liveness:
            return [register for register in file.allocated() if register not in self.taken]
        return {*self.sources, *[each.register for each in file.generations.values()]}

    def _pool(self) -> Pool:
        file, holders = self.file, {}
        relative = file.options.tile_names is TileNames.relative
        for register in file.allocated():
            name = file.spelled((relative and file.name_of(register)) or register)
            holders[register] = Holder(name, file.charge(register), file.sites[register])
        return Pool(POOL_FULL, f"PE{file.pe}", file.pool_bytes, holders, file.pe)


def require_room(claims: Collection[Claim]) -> None:
    """The claims fit. If several do not, the one that overfills its pool most is blamed."""
    fullest, most = None, 0
    for claim in claims:
        if (load := claim.load()) > claim.file.pool_bytes and load > most:
            fullest, most = claim, load
    if fullest:
        fullest.refuse()
    for claim in claims:
        if claim.file.liveness:
            claim.require_past_room()


def allocate(files: Sequence[TileFile], tile: Tile, place: int | Hand) -> list[int]:
    """The host's new tile, in a hand or a free register. Gives its register on each PE."""
    if isinstance(place, int) and any(file.registers[place] is not NO_TILE for file in files):
        raise InvalidInput("index", f"register {place} already holds a tile")
    hands, size = () if isinstance(place, int) else (place,), tile.descriptor.capacity_bytes
    followers = files[1:] if files[0].can_lead(files[1:], hands, size) else ()
    claims = [Claim(file) for file in files[: len(files) - len(followers)]]
    registers = [claim.take(place, tile) for claim in claims]
    require_room(claims)
    for claim, register in zip(claims, registers, strict=True):
        claim.settle()
        claim.file.push(register, tile, None, followers)
    return registers + registers[:1] * len(followers)
