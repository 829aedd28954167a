"""The 64 Shared tiles, which all PEs see, and their pool."""

from collections.abc import Iterable
from typing import NamedTuple

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.isa.registers import SHARED_SIZE_CODES, SHARED_TILES, size_bytes
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.liveness import Liveness
from ptosim.engine.state.options import Options, TileLifetime
from ptosim.engine.state.pool import Holder, Pool
from ptosim.engine.state.site import Site
from ptosim.engine.state.storage import whole_blocks
from ptosim.engine.state.tile import Tile, freed

LARGEST_SHARED_TILE = size_bytes(SHARED_SIZE_CODES[-1])

POOL_FULL = Rule(
    "shared.pool-full",
    "Each Shared tile charges its size once to the Shared pool, and they all fit in it.",
    "SharedTileUpdateCompatible",
)


class SharedTile(NamedTuple):
    tile: Tile
    """Its descriptor's mask has the PEs that may write it. Any PE may read it."""
    published: bool
    site: Site | None = None
    """Where it was made, unless by the host."""


class SharedGeneration(NamedTuple):
    """The tile that B.ASSEMBLE is building, which no reader sees before LAST."""

    parent: Tile
    covered: int
    """One bit for each cell that a writer has covered."""


class SharedFile:
    __slots__ = ("generations", "liveness", "options", "pool_bytes", "reserves", "tiles")

    def __init__(self, options: Options, pool_bytes: int, reserves: bool = False) -> None:
        self.options = options
        self.pool_bytes = pool_bytes
        self.reserves = reserves
        """Where a generation is open, Sn takes its parent's size if that is larger."""
        self.liveness = Liveness() if options.tile_lifetime is TileLifetime.last_use else None
        self.tiles: dict[int, SharedTile] = {}
        self.generations: dict[int, SharedGeneration] = {}

    def fork(self) -> "SharedFile":
        fork = object.__new__(SharedFile)
        fork.options, fork.pool_bytes, fork.reserves = self.options, self.pool_bytes, self.reserves
        fork.liveness = self.liveness and self.liveness.fork()
        fork.tiles, fork.generations = self.tiles.copy(), self.generations.copy()
        return fork

    @property
    def used(self) -> int:
        """The bytes of all tiles, dead ones too."""
        return sum(map(self._charge, self._holders()))

    @property
    def crowded(self) -> bool:
        """The open parents take room, and would not fit beside all the tiles."""
        parents = (each.parent.descriptor.capacity_bytes for each in self.generations.values())
        apart = sum(map(self._size, self.tiles)) + sum(parents)
        return self.reserves and not self.liveness and apart > self.pool_bytes

    @property
    def in_use(self) -> int:
        """The bytes of the pool that are known to be taken."""
        return min(self.liveness.load, self.used) if self.liveness else self.used

    def allocated(self) -> list[int]:
        return sorted(self.tiles)

    def published(self, shared_id: int) -> bool:
        return shared_id in self.tiles and self.tiles[shared_id].published

    def occupant(self, shared_id: int) -> SharedTile | None:
        """What a write finds in its place. A tile that is overwritten has had its last use."""
        return None if self.liveness else self.tiles.get(shared_id)

    def require_room(self, shared_id: int, capacity_bytes: int) -> None:
        """A tile of this size fits in place of what `shared_id` holds."""
        staying = [each for each in self._holders() if each != shared_id and not self.liveness]
        if capacity_bytes + sum(map(self._charge, staying)) > self.pool_bytes:
            self._pool(shared_id).refuse(capacity_bytes, staying)

    def require_past_room(self, shared_ids: Iterable[int]) -> None:
        """These tiles were live until now, and did not overfill the pool."""
        if self.liveness:
            reads = {each: self._size(each) for each in shared_ids}
            if found := self.liveness.overflow(reads, self.pool_bytes):
                self._pool(found.place).refuse_read(self.liveness, reads, found)

    def count_reads(self, shared_ids: Iterable[int], site: Site | None) -> None:
        if self.liveness:
            reads = {each: self._size(each) for each in shared_ids}
            self.liveness.advance(reads, sum(reads.values()), site)

    def allocate(self, shared_id: int, tile: Tile) -> None:
        """The host's new tile, as `write` leaves it. Raises Trap if the pool has no room."""
        descriptor = tile.descriptor
        if shared_id not in range(SHARED_TILES):
            raise InvalidInput("shared_id", f"expected 0..{SHARED_TILES - 1}, found {shared_id}")
        if shared_id in self.tiles:
            raise InvalidInput("shared_id", f"S{shared_id} already holds a tile")
        if descriptor.layout.is_cube:
            raise InvalidInput("layout", f"a Shared tile cannot be {descriptor.layout}")
        if descriptor.storage_kind is not StorageKind.Numeric:
            raise InvalidInput("storage_kind", "a Shared tile cannot be a predicate")
        if not whole_blocks(descriptor):
            raise InvalidInput("layout", f"{descriptor.shape} is not whole fractals")
        self.require_room(shared_id, descriptor.capacity_bytes)
        self.write(shared_id, tile)

    def write(self, shared_id: int, tile: Tile) -> None:
        """The host's new contents, which are published if the whole valid region is defined."""
        self.put(shared_id, SharedTile(tile, tile.descriptor.contents_defined))

    def put(self, shared_id: int, new: SharedTile) -> None:
        self.tiles[shared_id] = new
        if self.liveness:
            self.liveness.forget(shared_id)
            self.liveness.advance({}, self._size(shared_id), new.site)
            self.liveness.add(shared_id, new.site)

    def free(self, shared_id: int) -> None:
        old = self.tiles[shared_id]
        self.tiles[shared_id] = old._replace(tile=freed(old.tile.descriptor))
        if self.liveness:
            self.liveness.forget(shared_id)

    def release(self, shared_id: int) -> None:
        self.tiles.pop(shared_id, None)
        self.generations.pop(shared_id, None)
        if self.liveness:
            self.liveness.forget(shared_id)

    def _size(self, shared_id: int) -> int:
        return self.tiles[shared_id].tile.descriptor.held_bytes

    def _charge(self, shared_id: int) -> int:
        size = self._size(shared_id) if shared_id in self.tiles else 0
        opened = self.reserves and self.generations.get(shared_id)
        return max(size, opened.parent.descriptor.capacity_bytes) if opened else size

    def _holders(self) -> list[int]:
        return list(filter(self._charge, {**self.tiles, **self.generations}))

    def _pool(self, blamed: int) -> Pool:
        sites = {n: each.site for n, each in self.tiles.items()}
        holders = {n: Holder(f"S{n}", self._charge(n), sites.get(n)) for n in self._holders()}
        return Pool(POOL_FULL, f"S{blamed}", self.pool_bytes, holders)
