"""What a machine is made with, by a session or by a scenario. It is no message of its own."""

from typing import Annotated

from ptosim.engine.state.options import TileLifetime, TileNames
from ptosim.schema.fields import AddressSpace, Model, spelled


class SessionOptions(Model):
    """A session's options."""

    tile_names: Annotated[str, *spelled(TileNames)] = "relative"
    """How a B.IOT source field is read: "relative" (the default) or "absolute"."""
    tile_lifetime: Annotated[str, *spelled(TileLifetime)] = "explicit"
    """Whether a full hand refuses a new tile, "explicit" (the default), or frees its oldest,
    "recycle".
    """
    memory_bytes: AddressSpace = None
    """The size of the address space. Without it, all 64 bits."""
