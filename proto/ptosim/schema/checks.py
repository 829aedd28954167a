"""The linter: what can be said of a program with no data."""

from typing import Annotated

from pydantic import Field

from ptosim.schema.fields import Gpr, Isa, Model, Unsigned, WordOrSymbol, from_commas, spelled
from ptosim.schema.options import Departures, Source, from_assignments
from ptosim.schema.places import WarningInfo

_Denial = Annotated[str, *spelled(("not-judged",))]


class CheckRequest(Source):
    """An ELF file, a listing or assembly. Text may name symbols that it does not define."""

    gprs: Annotated[dict[Gpr, WordOrSymbol], from_assignments] = {}
    """What registers hold where the file starts, and in each function that it does not call."""
    allow: Departures = []
    """Departures from the specification to permit, as for a session."""
    isa: Isa | None = None
    """The revision of the ISA, unless an ELF file's note names one. By default "0.58.5"."""
    deny: Annotated[list[_Denial], Field(max_length=64), from_commas] = []
    """With "not-judged", a bundle that is not judged fails, and so does a file with no bundle."""


class Finding(Model):
    line: int | None = None
    """In text."""
    severity: str
    """Either "error" or "note"."""
    code: str
    rule: str
    message: str
    pc: Unsigned | None = None
    """In an ELF file."""
    symbol: str | None = None
    """The same place, as in "main+0x1c"."""
    pe: int | None = None
    """The first PE that breaks the rule. The message names them all."""


class UnreadableLine(Model):
    line: int
    column: int
    message: str
    suggestion: str | None = None


class PeakBytes(Model):
    """The most bytes in use at once, counting the tiles that the text is known to make."""

    live: list[Unsigned]
    """By PE: the tiles that are being written, or that a later bundle reads."""
    held: list[Unsigned]
    """By PE: the last sixteen of each hand, which a session that recycles keeps."""
    shared: Unsigned


class CheckResult(Model):
    status: int
    """That of `ptosim check`: 2 if a line cannot be read, else 1 for an error or what is denied."""
    findings: list[Finding]
    legal: int
    """How many bundles are."""
    illegal: int
    not_judged: dict[str, list[Unsigned]]
    """By the reason, the lines of the other bundles, or in an ELF file their addresses."""
    peak_bytes: PeakBytes
    warnings: list[WarningInfo]
    """Each use of a departure that was allowed, and what loading an ELF file has to say."""
    unreadable: list[UnreadableLine]
    isa: str
    """The revision that it was judged by."""
