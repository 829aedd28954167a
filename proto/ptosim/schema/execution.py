"""Running programs, and what comes of it.

Flags are five bits, from bit 0: invalid, divide by zero, overflow, underflow, inexact.
"""

import marshal
from typing import Annotated, Any

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from ptosim.engine.isa.controls import Axis
from ptosim.schema.bundles import Bundle
from ptosim.schema.common import ChangeRequest, SessionRequest
from ptosim.schema.fields import (
    Agent,
    Binary,
    HexWords,
    Model,
    Pe,
    Signed,
    TileName,
    Unsigned,
    between,
    spelled,
)
from ptosim.schema.options import Watching
from ptosim.schema.places import CodeLine, Place, WarningInfo
from ptosim.schema.tiles import TileInfo

_LARGEST_COUNT = (1 << 32) - 1
_MOST_REMEMBERED, _LARGEST_REMEMBERED = 4096, 2048
_remembered: dict[bytes, Bundle] = {}


def _validate_once(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """Programs repeat their bundles, and recognizing one costs far less than validating it."""
    try:
        key = marshal.dumps(value, 2) if type(value) is dict else None
    except ValueError:  # it holds models, not plain data
        key = None
    if key is None or len(key) > _LARGEST_REMEMBERED:
        return validate(value)
    if (bundle := _remembered.get(key)) is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        bundle = _remembered[key] = validate(value)
    return bundle


class Instruction(Model):
    """The direct form: an operation on tiles that the caller allocated, its destinations too."""

    op: Annotated[str, Field(max_length=64, examples=["TSORT"])]
    operands: dict[str, Any] = Field(default_factory=dict, max_length=64)
    """By the names that ListOperations gives: {"destination0": 1, "source0": "t#2", "flag0": true}.
    """


class CommitBundleRequest(Watching, ChangeRequest):
    """How to run."""

    pe: Agent = 0
    """Who runs it. One PE, "0" (the default) to "3", reads its own GPRs and tiles, and its results
    stand for every PE. With "all", each PE in a bundle's mask runs it on its own.
    """
    check_only: bool = False
    """Run it, answer, and keep nothing."""
    trace: bool = False
    """Give each bundle's operands, scalars and effects."""
    origins: bool = False
    """Trace, and also give the origins of results that only move data."""


class DispatchRequest(CommitBundleRequest):
    """A program, as exactly one of `bundles`, `commands`, `code`, `assembly` and `instruction`."""

    bundles: list[Annotated[Bundle, WrapValidator(_validate_once)]] | None = None
    """Binding records, each of which is committed."""
    commands: HexWords | None = None
    """Hex words, with four digits for each 16 bits. A bundle that they leave open stays open."""
    code: Binary | None = None
    """The same as little-endian machine code."""
    assembly: str | None = None
    """Text, whose end commits the bundle that it leaves open."""
    instruction: Instruction | None = None
    first_command: Annotated[int, *between(0, _LARGEST_COUNT)] = 0
    """To step through a program, send it with `max_bundles`, then again and again with the last
    reply's `next_command` as `first_command`. The steps together do just what one dispatch does.
    """
    max_bundles: Annotated[int, *between(1, _LARGEST_COUNT)] | None = None
    """Pause once this many tile bundles have committed."""


class Fault(Model):
    """A broken rule, with what is needed to mend the program."""

    code: str
    """The specification's fault class: "TileLegality", "TileAllocation", "BundleControl" and so on.
    """
    rule: str
    """A stable id, which GetRule explains."""
    message: str
    operation: str | None = None
    operand: str | None = None
    expected: str | None = None
    actual: str | None = None
    tile: int | None = None
    """The tile register that `operand` stood for."""
    tile_name: str | None = None
    """What the program calls that tile, such as "t#1"."""
    tile_line: int | None = None
    """The line of the bundle that made it, in the text that the bundle came from."""
    tile_pc: Unsigned | None = None
    """That bundle's address, in fetched code."""
    element: list[int] | None = None
    """The row and column of the first offending element."""
    address: Unsigned | None = None
    pe: int | None = None
    command: int | None = None
    """The position of the command that raised it, among those that the program became."""
    bundle_index: int | None = None
    """In the reply to `bundles`, the position of the record."""
    line: int | None = None
    """In the reply to `assembly`, the command's line; for a bundle that failed to commit, its
    BSTART's.
    """
    bundle: Bundle | None = None
    """The bundle that was open, which is now closed."""
    pc: Unsigned | None = None
    """In fetched code, the instruction's address. `line` is then its line, if the file is text."""
    symbol: str | None = None
    """The same place, as in "main+0x1c"."""
    block: list[CodeLine] | None = None
    """The block that holds `pc`."""
    calls: list[Place] | None = None
    """The calls that led there, the innermost first."""


class TracedOperand(Model):
    """A source as it was read, or a destination as it was written."""

    name: str
    """Such as "source0", "destination1", or "S3" for a Shared tile."""
    role: str
    tile: TileInfo


class MemoryAccess(Model):
    """A range of memory that was loaded, stored or prefetched."""

    kind: str
    """Either "load", "store" or "prefetch"."""
    address: Unsigned
    length: Unsigned


class Origins(Model):
    """Where the first destination's valid region came from. Each list has rows × columns × parts
    entries, in that order.
    """

    rows: int
    columns: int
    parts: int
    """1 where elements move whole, else the bytes of an element, low first."""
    source: list[Signed]
    """The ordinal of a source, or -1 for a part that is filled with zero."""
    row: list[Signed]
    """The element of that source."""
    column: list[Signed]


class TracedRun(Model):
    """What one PE did."""

    pe: int
    sources: list[TracedOperand]
    destinations: list[TracedOperand]
    scalars: dict[str, Unsigned]
    """The operands that came from GPRs."""
    flags: int
    accesses: list[MemoryAccess]
    origins: Origins | None = None


class Trace(Model):
    """Where a bundle stands in its program, and what each PE did."""

    command: int
    """The position of the command that committed the bundle."""
    line: int | None = None
    """In assembly, the line of its BSTART."""
    pc: Unsigned | None = None
    """In fetched code, the address of its BSTART. `command` is then 0."""
    steps: Unsigned | None = None
    """In fetched code, the steps of all PEs so far."""
    runs: list[TracedRun]
    text: str = ""
    """All of it in one line, with each result's range, as `ptosim trace` prints it."""


class BundleResult(Model):
    """A tile bundle that committed."""

    operation: str
    sources: tuple[int, ...]
    """The Local registers that its names resolved to."""
    destinations: tuple[int, ...]
    flags: int
    shared_sources: tuple[int, ...] = ()
    shared_destinations: tuple[int, ...] = ()
    unpublished: int | None = None
    """The Shared source for want of which a TSTORE or a TMOV had no effect."""
    trace: Trace | None = None


class Wait(Model):
    """A matrix bundle needs a Shared tile that is not published yet. That is no fault: the bundle
    stays open, and the rest of the program does not run. Its place is given as a fault's is.
    """

    shared_id: int
    command: int
    bundle_index: int | None = None
    line: int | None = None


class DispatchResult(Model):
    """The bundles that committed, the union of their flags, and the fault that stopped the rest."""

    fault: Fault | None = None
    """What stopped the program, if anything did: at most one of these three."""
    waiting: Wait | None = None
    next_command: int | None = None
    """Where to go on from, if `max_bundles` paused it. The next bundle may already be open."""
    flags: int
    """The union of the bundles' flags."""
    bundles: list[BundleResult]
    """The bundles that committed, in order."""
    warnings: list[WarningInfo] = []


class BindBundleRequest(ChangeRequest):
    bundle: Bundle


class BundleState(Model):
    """The open bundle, or the fault that binding it met."""

    bundle: Bundle | None = None
    """The open bundle, if there is one."""
    fault: Fault | None = None
    """From BindBundle, the fault that a header command raised."""


class FaultState(Model):
    """The last fault. It stays until the next dispatch, or until it is cleared."""

    fault: Fault | None = None
    """It stays until the next dispatch, or until it is cleared."""


CHECKS = {
    "nonzero": ("tile",),
    "broadcast_nonzero": ("axis", "source", "broadcast"),
    "index_within": ("tile", "extent"),
    "byte_offset_within": ("offsets", "source"),
}
"""The arguments of each payload predicate."""


class QueryRequest(SessionRequest):
    """A payload predicate, with its arguments."""

    check: Annotated[str, *spelled(tuple(CHECKS))]
    """One of these, with its arguments:
      nonzero: tile
      broadcast_nonzero: axis, source, broadcast
      index_within: tile, extent
      byte_offset_within: offsets, source
    """
    tile: TileName | None = None
    source: TileName | None = None
    broadcast: TileName | None = None
    offsets: TileName | None = None
    axis: Annotated[str, *spelled(Axis)] | None = None
    """Either "Row" or "Column"."""
    extent: Unsigned | None = None
    pe: Pe = 0


class QueryResult(Model):
    """The answer. Where it is false, `cause` gives the rule and the first offending element."""

    answer: bool
    cause: Fault | None = None
    """Why it is false: the rule, and the first offending element."""

    def __bool__(self) -> bool:
        return self.answer
