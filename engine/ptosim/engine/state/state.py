"""Everything that a bundle can read or change."""

from attrs import define

from ptosim.engine.state.memory import Memory
from ptosim.engine.state.scalars import ScalarRegisters
from ptosim.engine.state.shared_file import SharedFile
from ptosim.engine.state.tile_file import TileFile


@define
class State:
    tiles: list[TileFile]
    """By PE, as are the scalars."""
    scalars: list[ScalarRegisters]
    memory: Memory
    shared: SharedFile

    def fork(self) -> "State":
        tiles = list(map(TileFile.fork, self.tiles))
        return State(tiles, self.scalars[:], self.memory.fork(), self.shared.fork())
