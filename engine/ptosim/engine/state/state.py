"""Everything that a bundle can read or change."""

from collections.abc import Mapping, Sequence

from attrs import Factory, define

from ptosim.engine.isa.registers import WORD_MASK
from ptosim.engine.state.memory import Memory
from ptosim.engine.state.queue import Queue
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
    queues: dict[int, Queue] = Factory(dict)
    """By address, as a signed word."""

    def inputs(self, pe: int, sources: Sequence[tuple[str, int, int]]) -> Mapping[str, int]:
        """A PE's operands from GPRs. Each source is a name, a register and a constant to add."""
        values, words = {}, self.scalars[pe].words
        for name, register, constant in sources:
            values[name] = (words[register] & WORD_MASK) + constant
        return values

    def fork(self) -> "State":
        tiles, scalars = [], []
        for file in self.tiles:
            tiles.append(file.fork())
            scalars.append(self.scalars[file.pe].fork())
        return State(tiles, scalars, self.memory.fork(), self.shared.fork(), self.queues.copy())
