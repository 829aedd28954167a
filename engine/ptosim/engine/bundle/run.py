"""What an effect works with: operands while it is planned, and payloads while it runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, cast

import numpy as np
from attrs import evolve, fields, frozen
from numpy.typing import NDArray

from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import Bits, Mask
from ptosim.engine.isa.layouts import Location
from ptosim.engine.isa.registers import ALL_PES
from ptosim.engine.state.access import Access
from ptosim.engine.state.descriptor import Descriptor, changed
from ptosim.engine.state.fault import Place
from ptosim.engine.state.memory import Addresses
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import Tile, padded

if TYPE_CHECKING:
    from ptosim.engine.bundle.plan import Plan

_FIELDS = attrgetter(*(each.name for each in fields(Descriptor)))


@frozen(slots=False)
class Operand(Descriptor, Place):
    """A tile operand's descriptor, with its place among the operands."""

    @classmethod
    def made(cls, place: Place, *parts: Any) -> Operand:
        return cls(*parts, **vars(place))

    def at(self, location: Location) -> Operand:
        """This destination, for an operation that sets its result's location."""
        return evolve(self, location=location)

    @property
    def holders(self) -> int:
        """The mask of the PEs that may have it for an operand."""
        return self.pe_mask if self.allocated and not self.shared else ALL_PES

    @cached_property
    def descriptor(self) -> Descriptor:
        return Descriptor(*_FIELDS(self))

    @cached_property
    def written(self) -> Descriptor:
        """The descriptor of this destination once its valid region has been written."""
        return changed(self.descriptor, contents_defined=True)


class Origins(NamedTuple):
    """Where a result came from. The arrays broadcast to rows × columns × parts of an element."""

    source: NDArray[np.integer[Any]]
    """The ordinal of a source, or -1 for a part that is filled with zero."""
    row: NDArray[np.integer[Any]]
    column: NDArray[np.integer[Any]]


class Peer(Protocol):
    """A PE that stands at the same bundle or instruction."""

    pe: int

    @property
    def tiles(self) -> Sequence[Tile]:
        """Its sources, if it runs or the operation is collective. A view is still CUBE here."""

    @property
    def gprs(self) -> Sequence[int] | None:
        """The registers that its own B.IOR names."""

    @property
    def places(self) -> Sequence[int]:
        """Each operand's register, by slot. A Shared tile stands as the complement of its id."""


class Company(Protocol):
    @property
    def parts(self) -> Mapping[int, Peer]:
        """By PE. Few operations ask, so it may be worked out only then."""


@frozen
class Transfer:
    """Rows of memory, at the address and the stride that a bundle's B.IOR gives."""

    rows: int
    width: int
    size: int
    """Of an element. All three of these are in bytes."""
    left: int = 0
    top: int = 0
    """The rows that lie before the first."""


class Recorder(Protocol):
    """It stands between a bundle and the GPRs and memory, so that the bundle can be replayed.

    To look at a GPR ties the replay to its value. A word, an address and a stride tie it to none.
    """

    def inputs(self, pe: int, sources: Sequence[tuple[str, int, int]]) -> Mapping[str, int]: ...

    def word(self, scalars: Mapping[str, int], name: str) -> Bits: ...

    def gpr(self, pe: int, register: int) -> Bits: ...

    def load(self, scalars: Mapping[str, int], transfer: Transfer) -> Bits: ...

    def store(self, scalars: Mapping[str, int], transfer: Transfer, data: Bits) -> None: ...

    def gather(self, pe: int, addresses: Addresses, active: Mask | None, into: Bits) -> Bits:
        """`into` has what the inactive lanes are to be."""

    def scatter(
        self, pe: int, addresses: Addresses, active: Mask | None, data: Bits, atomic: bool
    ) -> None: ...


class Run:
    """One PE's execution of a plan. Results wait here until the bundle commits."""

    __slots__ = (
        "accesses",
        "active",
        "company",
        "flags",
        "gpr",
        "keeps_stores",
        "memory",
        "origins",
        "part",
        "pe",
        "plan",
        "recorder",
        "scalars",
        "state",
        "tiles",
    )

    def __init__(
        self,
        state: State,
        part: Peer,
        plan: Plan,
        tiles: list[Tile],
        scalars: Mapping[str, int],
        company: Company,
        recorder: Recorder | None = None,
    ) -> None:
        self.state = state
        """For reading only."""
        self.part = part
        self.pe = part.pe
        self.plan = plan
        self.tiles = tiles
        """By slot: the Local sources, the Shared ones, then the destinations."""
        self.scalars = scalars
        """The operands that come from GPRs, as unsigned 64-bit words."""
        self.company = company
        self.recorder = recorder
        self.memory = state.memory
        self.accesses: tuple[Access, ...] = ()
        """What the kernel loaded and stored, in order."""
        self.active: Mask | None = None
        """The elements that an execution mask selects, once a check has read it."""
        self.keeps_stores = False
        """Set by a kernel that faults, if what it put in memory or a direct result is to stay."""
        self.flags = 0
        self.gpr: tuple[int, int] | None = None
        """A result that goes to a GPR: its number, and the word."""
        self.origins: Callable[[], Origins] | None = None
        """Set by kernels that only move data, and called only if someone asks."""

    @property
    def registers(self) -> Sequence[int]:
        return self.part.places

    @property
    def peers(self) -> Mapping[int, Peer]:
        """By PE, with this one. The state of any other PE is that of another time."""
        return self.company.parts

    def __getitem__(self, operand: Operand) -> Tile:
        return self.tiles[operand.slot]

    def word(self, name: str) -> Bits:
        """An operand from a GPR, as a 1×1 tile of U64."""
        if self.recorder:
            return self.recorder.word(self.scalars, name)
        return np.array(self.scalars.get(name, 0), np.uint64, ndmin=2)

    def register(self, number: int) -> Bits:
        """The same for a GPR that is no operand."""
        if self.recorder:
            return self.recorder.gpr(self.pe, number)
        return np.array(self.state.scalars[self.pe].gprs[number], np.uint64, ndmin=2)

    def give(self, number: int, word: Bits) -> None:
        """Stage a result that goes to a GPR. A recorder has it as a stand-in."""
        self.gpr = number, cast("int", word) if self.recorder else int(word.item())

    def write(self, destination: Operand, valid: Bits, pad: Pad = Pad.Null) -> None:
        """Stage a result: its valid region, which nobody may change afterwards, and its padding."""
        self.tiles[destination.slot] = padded(destination.written, valid, pad)

    def write_over(self, destination: Operand, valid: Bits, old: Tile) -> None:
        """Stage a result that keeps the padding of `old`."""
        self.tiles[destination.slot] = old.with_valid(destination.written, valid)

    def copy(self, destination: Operand, tile: Tile) -> None:
        """Stage the contents of a defined tile of the same shape, padding and all."""
        self.tiles[destination.slot] = Tile(destination.written, tile.bits, tile.defined)


Kernel = Callable[[Run], None]
