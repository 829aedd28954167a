"""Where a value lies, and whether part of a run may have put it there."""

from collections.abc import Callable
from enum import IntEnum

from attrs import define

from ptosim.engine.diagnose.history.events import Bundled
from ptosim.engine.diagnose.history.history import Checkpoint
from ptosim.engine.diagnose.why.links import Element
from ptosim.engine.isa.registers import T1, WORD_MASK
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.memory import Memory
from ptosim.engine.state.pages import PAGE_BYTES
from ptosim.engine.state.site import Site


class Written(IntEnum):
    no = 0
    unchanged = 1
    """Only with the value that it had, if at all."""
    perhaps = 2


@define
class InTile:
    pe: int | None
    """None for a Shared tile."""
    number: int
    element: Element
    view: Callable[[Descriptor, Element], Element] | None = None
    """From the element of a view to that of the whole tile, which has this descriptor."""
    building: bool = False
    """The last writer of the Shared tile has been passed, and another wrote this element."""

    def written(self, first: Checkpoint, last: Checkpoint) -> Written:
        return Written.no if self._held(first) is self._held(last) else Written.perhaps

    def _held(self, point: Checkpoint) -> object:
        state = point.machine.state
        if self.pe is not None:
            return state.tiles[self.pe].registers[self.number]
        if self.building:
            return state.shared.generations.get(self.number) or object()
        return state.shared.tiles.get(self.number)


@define
class InMemory:
    nibbles: list[int]
    """Twice each byte's address, and one more for its high half. Stores strike theirs out."""

    @classmethod
    def of(cls, address: int, bits: int, index: int = 0) -> "InMemory":
        first = 2 * address + index * bits // 4
        return cls([each & 2 * WORD_MASK + 1 for each in range(first, first + bits // 4)])

    @property
    def address(self) -> int:
        return self.nibbles[0] // 2

    def bits(self, memory: Memory) -> int:
        halves = (memory.read(each // 2, 1)[0] >> 4 * (each % 2) & 15 for each in self.nibbles)
        return sum(half << 4 * number for number, half in enumerate(halves))

    def written(self, first: Checkpoint, last: Checkpoint) -> Written:
        tables, found = [each.machine.state.memory.pages for each in (first, last)], Written.no
        for nibble in self.nibbles:
            number, offset = divmod(nibble // 2, PAGE_BYTES)
            old, new = (each.read(number) for each in tables)
            if old[offset] != new[offset]:
                return Written.perhaps
            found = found if old is new else Written.unchanged
        return found


@define
class InRegister:
    pe: int
    slot: int
    """A temporary's changes with each push."""

    def written(self, first: Checkpoint, last: Checkpoint) -> Written:
        old, new = (each.machine.state.scalars[self.pe].words for each in (first, last))
        changed = self.slot >= T1 or old[self.slot] != new[self.slot]
        return Written.perhaps if changed else Written.unchanged


@define
class InTurn:
    """The result of one run of a bundle. That of a store is what it stored."""

    pe: int
    site: Site | None
    turn: int
    element: Element
    ordinal: int = 0

    def is_in(self, event: Bundled) -> bool:
        return event.turns.get(self.pe) == self.turn and event.step.parts[self.pe].site == self.site

    def written(self, first: Checkpoint, last: Checkpoint) -> Written:
        within = first.turns[self.pe, self.site] < self.turn <= last.turns[self.pe, self.site]
        return Written.perhaps if within else Written.no


ValuePlace = InTile | InMemory | InRegister | InTurn
