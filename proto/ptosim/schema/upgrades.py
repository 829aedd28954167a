"""What a later revision of the ISA does to a program."""

from typing import Annotated

from ptosim.engine.state.options import TileLifetime
from ptosim.schema.checks import UnreadableLine
from ptosim.schema.fields import Binary, Isa, Model, Unsigned, spelled
from ptosim.schema.options import Bounds, Departures, Launch
from ptosim.schema.places import WarningInfo
from ptosim.schema.reference import ChangeInfo


class UpgradeRequest(Bounds, Launch):
    """A program with its inputs, as ExecProgram takes them, or else a scenario."""

    scenario: Binary | None = None
    """In place of `program`, a file of one scenario, in YAML or JSON."""
    from_isa: Isa | None = None
    """The revision that it is written for, unless it names one itself. By default "0.58.5"."""
    to_isa: Isa | None = None
    """By default the latest."""
    allow: Departures | None = None
    """For a program, as ExecProgram's."""
    tile_lifetime: Annotated[str, *spelled(TileLifetime)] = "last_use"
    """For a program, as ExecProgram's."""
    run: bool | None = None
    """Whether to run it under both. By default it is run if it has inputs, or data of its own."""


class Breakage(Model):
    """One place, and what becomes of it."""

    kind: str
    """Either "assembly" (it stops assembling), "fault", "silent" (it may give other results),
    "unimplemented" (ptosim cannot say) or "note" (it differs, to no effect that can be seen).
    """
    message: str
    change: str
    """The id of the change behind it."""
    remedy: str
    rule: str | None = None
    """The rule that a fault will name."""
    line: int | None = None
    pc: Unsigned | None = None
    symbol: str | None = None
    command: int | None = None
    """Its position, in code that has neither lines nor addresses."""


class RunComparison(Model):
    """The two runs."""

    outcome: str
    """Either "same", "differs", "skipped" (the older revision cannot run it) or "incomplete" (at a
    limit, or at something that ptosim does not implement).
    """
    message: str
    """The first result that differs, or how both ended, or what kept them from ending."""
    before: str | None = None
    """That result under the older revision."""
    after: str | None = None
    change: str | None = None
    """The id of the change behind it."""
    pe: int | None = None
    line: int | None = None
    pc: Unsigned | None = None
    symbol: str | None = None
    command: int | None = None


class UpgradeResult(Model):
    status: int
    """That of `ptosim upgrade`: 2 if the older revision cannot read a line, else 1 if the runs
    differ or are incomplete, or if there is any finding but a note.
    """
    from_isa: str
    to_isa: str
    findings: list[Breakage]
    """In the program's order."""
    run: RunComparison | None = None
    changes: list[ChangeInfo]
    """Those that the findings and the run name."""
    not_judged: list[Unsigned]
    """The lines, addresses or positions of the other bundles that the linter cannot judge."""
    warnings: list[WarningInfo]
    unreadable: list[UnreadableLine]
    """The lines that the older revision cannot read."""
