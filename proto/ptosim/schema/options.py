"""Groups of fields that several requests and the scenario file share. None is a message."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from ptosim.engine.diagnose import catalog
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.departures import Departure
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.state.options import TileLifetime, TileNames
from ptosim.schema.fields import (
    Address,
    AddressSpace,
    AnyTileName,
    Binary,
    Gpr,
    Isa,
    Model,
    Pe,
    Unsigned,
    WordOrSymbol,
    between,
    from_commas,
    spelled,
)
from ptosim.schema.places import Piece

_Departure = Annotated[str, *spelled(("toolchain", *map(str, Departure)))]
Departures = Annotated[list[_Departure], Field(max_length=64), from_commas]
WarningName = Annotated[str, *spelled(catalog.NAMES)]
"""A warning's id, the part of it before the dot, or `all`."""
Denials = Annotated[list[WarningName], Field(max_length=64), from_commas]
PeCount = Annotated[int, *between(1, 4)]
Name = Annotated[str, Field(min_length=1, max_length=1024)]
Files = Annotated[dict[Name, Binary], Field(max_length=256)]
Arguments = Annotated[list[Annotated[str, Field(max_length=4096)]], Field(max_length=256)]


def _assignments(value: object) -> object:
    """A query string gives registers as `a0=1,a1=table`."""
    if isinstance(value, str):
        return dict(each.partition("=")[::2] for each in value.split(",", 256))
    return value


from_assignments = BeforeValidator(_assignments)


class SessionOptions(Model):
    """A session's options."""

    tile_names: Annotated[str, *spelled(TileNames)] = "relative"
    """How a B.IOT source field is read: "relative" (the default) or "absolute"."""
    tile_lifetime: Annotated[str, *spelled(TileLifetime)] = "explicit"
    """Whether a full hand refuses a new tile, "explicit" (the default), or frees its oldest,
    "recycle". With "last_use" it also takes room only until its last read.
    """
    memory_bytes: AddressSpace = None
    """The size of the address space. Without it, all 64 bits."""
    isa: Isa = DEFAULT.name
    """The revision of the ISA: "0.58.5" (the default), "0.58.6", "0.58.7" or "0.59.0"."""
    allow: Departures = []
    """Departures from the specification to permit, by name. "toolchain" stands for all that only
    turn a fault into a run. Each use is a warning.
    """


class Start(Model):
    """How a program starts."""

    pes: PeCount | None = None
    """How many PEs start: by default four, or one with `call`."""
    call: Name | None = None
    """Run this function, with a stack and a return address, in place of the entry."""
    arguments: Annotated[Arguments, from_commas] = []
    """What follows the program's name in argv."""
    strict: bool = False
    """Do not allow the departures that the file implies, nor any that is only a default."""


class Source(Model):
    """A program's file."""

    program: Binary | None = None
    """An ELF file, a listing or assembly. Over REST it may be the whole body, in place of JSON."""
    assembly: str | None = None
    """In place of `program`, text."""
    name: Annotated[str, Field(max_length=256)] = "program"
    """For messages, and argv[0]."""


class Launch(Source, Start):
    """A program, and what it starts with."""

    gprs: Annotated[dict[Gpr, WordOrSymbol], from_assignments] = {}
    """Set on every PE that starts."""
    memory: Annotated[list[Piece], Field(max_length=4096)] = []
    """Written once the program is in place. Bytes for a symbol must fit in it."""
    files: Files = {}
    """All that the program can open, by path or else by base name."""


class Watching(Model):
    """Whether to look for bugs that raise no fault."""

    warnings: bool = False
    """Also warn of reads of unwritten memory, stray stores, overlapping rows, races between PEs,
    unread results and ignored headers. It changes no result, but takes longer.
    """


class Bounds(Model):
    """Where a run pauses."""

    max_steps: Unsigned | None = None
    """A step is one fetched instruction, of any PE."""
    max_seconds: Annotated[int, *between(1, (1 << 32) - 1)] | None = None
    """The server's `max_dispatch_seconds` holds too."""
    stop: Address | None = None
    """Pause before fetching from this address."""


class Question(Model):
    """Which value to explain: at most one of `address`, `tile`, `gpr`, `line`, `pc` and `nan`.

    The first three are as the run leaves them. With none, it is a scenario's first wrong element,
    the element that a fault names, or else as with `nan`.
    """

    address: Address | None = None
    data_type: Annotated[str, *spelled(DataType)] | None = None
    """Of the memory there. By default, what a scenario expects, or else what was stored."""
    tile: AnyTileName | None = None
    gpr: Gpr | None = None
    line: Annotated[int, *between(1, (1 << 32) - 1)] | None = None
    """The result of the tile bundle that starts at this line."""
    pc: Address | None = None
    """The same, by the address of its BSTART."""
    turn: Annotated[Unsigned, Field(ge=1)] | None = None
    """Which of that bundle's runs on the PE, from 1. By default, the last."""
    nan: bool = False
    """The first NaN in any bundle's result or, if there is none, the first infinity."""
    element: Annotated[list[Unsigned], Field(max_length=2), from_commas] = []
    """Row and column, by default 0 and 0. In memory, one number counts elements from `address`."""
    pe: Pe | None = None
    """Whose tile, register or bundle. By default PE0's, or the first PE that ran the bundle."""
    turns: Annotated[int, *between(1, 10_000)] = 32
    """How many turns of each line to follow. A NaN or an infinity is followed through any number.
    """
    addresses: bool = False
    """Also follow how addresses, strides and dimensions were worked out."""
    full: bool = False
    """Let the reply's `text` have every link. Without it, a loop's middle turns are left out."""
