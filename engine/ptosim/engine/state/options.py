"""What a session chooses when it is made."""

from attrs import frozen

from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.named import Named


class TileNames(Named):
    """How a B.IOT source field is read."""

    relative = 0
    absolute = 1


class TileLifetime(Named):
    """Whether a full hand refuses a new tile or frees its oldest, and how long tiles take room."""

    explicit = 0
    recycle = 1
    last_use = 2


@frozen
class Options:
    tile_names: TileNames = TileNames.relative
    tile_lifetime: TileLifetime = TileLifetime.explicit
    memory_bytes: int = 1 << 64
    """The size of the address space."""
    allow: frozenset[Departure] = frozenset()
