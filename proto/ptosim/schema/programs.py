"""Whole programs: an ELF file, a listing or assembly, loaded into memory and fetched from there.

Wherever an address or a register's value is given, so may a symbol: "0x100", "table", "table+8".
"""

from typing import Annotated

from pydantic import Field

from ptosim.engine.state.options import TileLifetime
from ptosim.schema.common import ChangeRequest
from ptosim.schema.execution import BundleResult, Fault
from ptosim.schema.fields import (
    Address,
    Agent,
    Binary,
    Isa,
    Model,
    Pe,
    Unsigned,
    between,
    from_commas,
    spelled,
)
from ptosim.schema.options import (
    Bounds,
    Denials,
    Departures,
    Launch,
    Name,
    SessionOptions,
    Watching,
)
from ptosim.schema.places import Place, WarningInfo

OUTCOMES = "exited", "returned", "stopped", "fault", "limit", "deadlock"


class LoadRequest(Launch, ChangeRequest):
    """A program, in place of any that was loaded. Tiles and other memory stay as they are."""

    pe: Agent | None = None
    """In place of `pes` and `call`, start it as a dispatch with this `pe` would: out of the way of
    the session's data, with the session's registers, and with no stack or host services.
    """
    with_code: bool = False
    """Give the `code` in the reply."""


class SymbolInfo(Model):
    name: str
    address: Unsigned
    size: Unsigned


class ProgramCode(Model):
    """Where each instruction stands in the program's text."""

    listing: str | None = None
    """For an ELF file, its disassembly, which then counts as its text."""
    addresses: list[Unsigned]
    lines: list[int]
    """The line of each of those, from 1."""


class LoadResult(Model):
    entry: Unsigned
    symbols: list[SymbolInfo]
    warnings: list[WarningInfo]
    code: ProgramCode | None = None


class ResumeRequest(Watching, Bounds, ChangeRequest):
    """With nothing loaded, PE0 runs alone from its PC, with no host services."""

    breakpoints: Annotated[list[Address], Field(max_length=4096)] = []
    """Pause all PEs when one comes to any of these. At a BSTART, that is once its block has opened.
    """
    step: Annotated[str, *spelled(("instruction", "block", "bundle"))] | None = None
    """Pause all PEs once `pe` has ended, or has run `count` of these: "instruction", "block" (when
    it opens) or "bundle" (when it commits).
    """
    count: Unsigned = 1
    pe: Pe = 0
    recent: Annotated[int, *between(0, 100)] = 0
    """List up to this many of each PE's last bundles."""
    pool_use: bool = False
    """Tell how full each pool was, from bundle to bundle."""


class PeInfo(Place):
    """Where a PE that was started now stands. One that waits stands at its bundle's BSTART."""

    pe: int
    state: str
    """Either "running", "waiting", "stopped", "exited" or "returned"."""
    instruction: str | None = None
    """What it would run next, disassembled."""
    waits_for: str | None = None
    """A sentence, if it is waiting."""
    exit_status: int | None = None
    steps: Unsigned
    """Since the program was loaded."""
    blocks: Unsigned
    """How many it has started since then."""


class ProgramResult(Model):
    """Why a run ended or paused, and what it did on the way."""

    outcome: str
    """Either "exited", "returned", "stopped", "fault", "limit" or "deadlock"."""
    exit_status: int | None = None
    limit: str | None = None
    """Which limit was reached, such as "max_steps"."""
    steps: Unsigned
    """In this call."""
    stdout: str
    """What the program printed in this call."""
    stdout_data: Binary | None = None
    """The same as bytes, only if they are not UTF-8."""
    fault: Fault | None = None
    warnings: list[WarningInfo]
    """Those of this call."""
    pes: list[PeInfo]
    isa: str
    """The revision that it ran under."""


class RecentBundles(Model):
    """One PE's last tile bundles of a call, with its own registers. Each trace has only that PE's
    run, with no `accesses`. The newest results have their `origins`.
    """

    pe: int
    bundles: list[BundleResult]


class PoolSample(Place):
    """A pool at one bundle."""

    steps: Unsigned
    """Of all PEs since the program was loaded, once that bundle has committed."""
    used_bytes: int


class PoolUse(Model):
    """Under "last_use", a tile counts until the last read that this call has seen."""

    pe: int | None = None
    """Absent for the Shared pool."""
    samples: list[PoolSample]
    """Each bundle, or of more than 500 the fullest in each of 500 stretches."""


class ResumeResult(ProgramResult):
    recent: list[RecentBundles] = []
    pool_use: list[PoolUse] = []


class FileList(Model):
    files: dict[str, Binary]
    """The files that the program has written, by name."""


class ExecRequest(Watching, Bounds, Launch, SessionOptions):
    """A whole run, on a throw-away session."""

    tile_lifetime: Annotated[str, *spelled(TileLifetime)] = "last_use"
    """As a session's, but "last_use" by default."""
    allow: Departures | None = None  # type: ignore[assignment]
    """As a session's, but "toolchain" by default."""
    isa: Isa | None = None  # type: ignore[assignment]
    """As a session's, unless an ELF file's note names a revision."""
    dump: Annotated[list[Name], Field(max_length=4096), from_commas] = []
    """Memory to give back: each a symbol, or "WHERE:SIZE"."""
    deny: Denials = []
    """Warnings that should fail the run: ids, groups such as "memory", or "all". It turns
    `warnings` on.
    """


class ExecResult(ProgramResult):
    gprs: list[dict[str, Unsigned]]
    """Each started PE's registers, by name."""
    dumps: dict[str, Binary]
    """By the request's own words for them."""
    files: dict[str, Binary]
    """The files that the program wrote, by name."""
    denied: list[str] = []
    """The ids of its warnings that `deny` names. With any, the run has failed."""
