"""Assembly text, and the reference of operations and rules. None of these needs a session."""

from typing import Annotated

from ptosim.schema.fields import Binary, HexWords, Model, spelled

DialectName = Annotated[str, *spelled(("linx64", "linx64v5", "v5"))]


class AssembleRequest(Model):
    """Assembly text, in either dialect. Both encode alike, so `dialect` changes nothing."""

    assembly: str
    """Either dialect, a listing, or the one-line form."""
    dialect: DialectName = "linx64v5"
    """Both dialects encode alike, so this changes nothing."""


class MachineCode(Model):
    """Hex words, with four digits for each 16 bits."""

    commands: list[str]
    """Hex words, with four digits for each 16 bits."""


class DisassembleRequest(Model):
    """One of `commands` and `code`."""

    commands: HexWords | None = None
    """One of hex words and little-endian machine code."""
    code: Binary | None = None
    dialect: DialectName = "linx64v5"
    """Either "linx64v5" (the default, also "v5") or "linx64"."""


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


class OperationList(Model):
    isa: str
    operations: list[OperationInfo]


class GetRuleRequest(Model):
    id: str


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
