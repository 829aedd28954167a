"""What an operation works with: descriptors while it is planned, and payloads while it runs."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn, Protocol

import numpy as np
from attrs import asdict, define, evolve, field, fields, frozen
from numpy.typing import NDArray

from ptosim.engine.isa.controls import Comparison, Pad, Rounding
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import DataLayout, Location
from ptosim.engine.state.access import Access
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import Tile, padded
from ptosim.engine.state.unknown import NotKnown

if TYPE_CHECKING:
    from ptosim.engine.bundle.operation import Operation


@frozen(kw_only=True, slots=False)
class Operand(Descriptor):
    """A tile operand's descriptor, with its place among the operands."""

    name: str
    role: str
    slot: int
    shared: bool = False
    known: ClassVar[bool] = True

    @classmethod
    def of(
        cls, descriptor: Descriptor | None, name: str, role: str, slot: int, shared: bool = False
    ) -> Operand:
        if descriptor is None:
            return UnknownOperand(name=name, role=role, slot=slot, shared=shared)
        own = asdict(descriptor, recurse=False)
        return cls(**own, name=name, role=role, slot=slot, shared=shared)

    def __str__(self) -> str:
        return self.name if self.name.startswith(self.role) else f"{self.name} ({self.role})"

    def in_role(self, role: str) -> Operand:
        descriptor = self.descriptor if self.known else None
        return Operand.of(descriptor, self.name, role, self.slot, self.shared)

    def at(self, location: Location) -> Operand:
        """This destination, for an operation that sets its result's location."""
        return evolve(self, location=location)

    @property
    def descriptor(self) -> Descriptor:
        return Descriptor(**{each.name: getattr(self, each.name) for each in fields(Descriptor)})

    @cached_property
    def written(self) -> Descriptor:
        """The descriptor of this destination once its valid region has been written."""
        return evolve(self.descriptor, contents_defined=True)


class UnknownOperand(Operand):
    """A source whose descriptor a linter does not know. A plan that reads it is given up."""

    known = False
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, **place: object) -> None:
        for name, value in place.items():
            object.__setattr__(self, name, value)

    def __getattr__(self, name: str) -> NoReturn:
        raise NotKnown


def known(*operands: Operand) -> list[Operand]:
    """Those on which a rule can be checked. To pass over the others lets the plan go on."""
    return [operand for operand in operands if operand.known]


@frozen(cache_hash=True)
class Controls:
    """The TileInstructionOperands that are neither tiles nor GPRs, then the bundle's attributes."""

    natural0: int = 0
    natural1: int = 0
    positive0: int = 1
    positive1: int = 1
    positive2: int = 1
    sort_width: int = 32
    selected_byte: int = 0
    comparison: Comparison = Comparison.EQ
    rounding: Rounding | None = None
    saturating: bool = False
    pad: Pad = Pad.Null
    data_type: DataType | None = None
    """The BSTART's type, for an operation that has no tile to take one from."""
    data_layout: DataLayout = DataLayout.NORM
    canonicalize: bool = False


class Origins(NamedTuple):
    """Where a result came from. The arrays broadcast to rows × columns × parts of an element."""

    source: NDArray[np.integer[Any]]
    """The ordinal of a source, or -1 for a part that is filled with zero."""
    row: NDArray[np.integer[Any]]
    column: NDArray[np.integer[Any]]


class Peer(Protocol):
    """A PE that stands at the same bundle or instruction."""

    @property
    def tiles(self) -> Sequence[Tile]:
        """Its sources, if it runs or the operation is collective. A view is still CUBE here."""

    @property
    def gprs(self) -> Sequence[int] | None:
        """The registers that its own B.IOR names."""


class Run:
    """One PE's execution of a plan. Results wait here until the bundle commits."""

    __slots__ = (
        "accesses",
        "flags",
        "memory",
        "origins",
        "pe",
        "peers",
        "registers",
        "scalars",
        "state",
        "tiles",
    )

    def __init__(
        self,
        state: State,
        pe: int,
        tiles: list[Tile],
        registers: Sequence[int],
        scalars: Mapping[str, int],
        peers: Mapping[int, Peer],
    ) -> None:
        self.state = state
        """For reading only."""
        self.pe = pe
        self.tiles = tiles
        """By slot: the Local sources, the Shared ones, then the destinations."""
        self.registers = registers
        """By slot. A Shared tile has no register, and stands here as the complement of its id."""
        self.scalars = scalars
        """The operands that come from GPRs, as unsigned 64-bit words."""
        self.peers = peers
        """By PE, with this one. The state of any other PE is that of another time."""
        self.memory = state.memory
        self.accesses: tuple[Access, ...] = ()
        """What the kernel loaded and stored, in order."""
        self.flags = 0
        self.origins: Callable[[], Origins] | None = None
        """Set by kernels that only move data, and called only if someone asks."""

    def __getitem__(self, operand: Operand) -> Tile:
        return self.tiles[operand.slot]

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


@define
class Scope:
    """Planning in progress. A rule on descriptors is checked at once, and any other is deferred."""

    operation: Operation
    pe: int
    checks: dict[Hashable, Kernel] = field(init=False, factory=dict)

    def defer(self, check: Kernel, once: Hashable = None) -> None:
        """Check this on every run, in its turn: it reads payloads, GPRs or register numbers.

        A schema and its operation often make the same check. Under one `once`, only the first runs.
        """
        self.checks.setdefault(once or check, check)


@define
class Call(Scope):
    controls: Controls
    destinations: tuple[Operand, ...]
    sources: tuple[Operand, ...]
