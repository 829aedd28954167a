"""Assembly text, and the reference of operations and rules. None of these needs a session."""

from typing import Annotated

from ptosim.engine.revisions import DEFAULT
from ptosim.schema.fields import Binary, HexWords, Isa, Model, spelled

DialectName = Annotated[str, *spelled(("linx64", "linx64v5", "v5"))]


class AssembleRequest(Model):
    """Assembly text, in either dialect. Both encode alike, so `dialect` changes nothing."""

    assembly: str
    """Either dialect, a listing, or the one-line form."""
    dialect: DialectName = "linx64v5"
    """Both dialects encode alike, so this changes nothing."""
    isa: Isa = DEFAULT.name


class MachineCode(Model):
    """Hex words, with four digits for each 16 bits."""

    commands: list[str]
    """Hex words, with four digits for each 16 bits."""


class DisassembleRequest(Model):
    """One of `commands` and `code`."""

    commands: HexWords | None = None
    """Hex words, with four digits for each 16 bits."""
    code: Binary | None = None
    """The same as little-endian machine code."""
    dialect: DialectName = "linx64v5"
    """Either "linx64v5" (the default, also "v5") or "linx64"."""
    isa: Isa = DEFAULT.name


class Listing(Model):
    assembly: str
    """One line for each word."""


class OperandInfo(Model):
    name: str
    """Its key in an Instruction's operands."""
    role: str


class OperationInfo(Model):
    """One operation: its encoding, its operands, and the ids of its own rules.

    A rule that no operation lists can be met by any bundle, or belongs to a query.
    """

    name: str
    family: str
    """The table that `selector` indexes: "TEPL", "TLSU" or "CUBE"."""
    selector: int
    engine: str
    summary: str
    operands: list[OperandInfo]
    data_types: list[str]
    layouts: list[str]
    attributes: list[str]
    """The fields of B.DATR that may be nonzero."""
    rules: list[str]
    """The ids of the rules that it can break."""
    basis: str = ""
    """What ptosim's version rests on: "cases", "asl", "nearby" (the ASL of a nearby date),
    "prose", "carried" (over from the revision before) or "unimplemented".
    """
    gaps: list[str] = []
    """The uses of it that are refused as not implemented."""


class OperationList(Model):
    isa: str
    operations: list[OperationInfo]


class GetRuleRequest(Model):
    id: str
    isa: Isa | None = None
    """Without it, the first revision that has the rule."""


class RuleInfo(Model):
    """One condition of the ISA, with the specification's function that it comes from."""

    id: str
    code: str
    """The fault class."""
    sentence: str
    specification: str
    """The function of the specification that it comes from."""
    example: str | None = None
    """An example that breaks it."""


class RuleList(Model):
    rules: list[RuleInfo]


class GetWarningRequest(Model):
    id: str


class WarningKindInfo(Model):
    """One kind of warning."""

    id: str
    sentence: str
    details: str
    """When it is not given, and what tends to cause it."""
    example: str | None = None
    """A scenario that gives it."""


class WarningKindList(Model):
    warnings: list[WarningKindInfo]


class GetRevisionRequest(Model):
    isa: Isa
    since: Isa | None = None
    """Give only the changes after this revision, less those that others of them take back."""


class ChangeInfo(Model):
    """One thing that a revision does otherwise than the one before it."""

    id: str
    isa: str
    """The revision that made it."""
    sentence: str
    remedy: str
    """What to do to a program that it breaks. Empty if it only adds."""
    silent: bool
    """A program may run on both sides of it, with no fault and other results."""
    basis: str
    """As for an operation."""
    source: str
    """Where in the specification it was learnt."""
    touches: list[str]
    """The operations, commands and scalar instructions that it is about."""


class RevisionInfo(Model):
    """The reference of one revision of the ISA."""

    isa: str
    changes: list[ChangeInfo]
    """All since the first revision, oldest first."""
    operations: list[OperationInfo]
    rules: list[RuleInfo]


class RevisionList(Model):
    revisions: list[str]
    """Oldest first. The first is the default."""
    unimplemented: list[str]
    """Those that are published, and refused by name."""
