"""Places in a program that was loaded, and the warnings that are tied to them."""

from ptosim.schema.fields import Address, Binary, Model, Unsigned


class Place(Model):
    """An instruction's address, with what the program's file says of it."""

    pc: Unsigned
    symbol: str | None = None
    """As in "main+0x1c"."""
    line: int | None = None
    """In assembly or a listing, from 1."""


class CodeLine(Model):
    """One instruction, disassembled."""

    pc: Unsigned
    text: str


class Piece(Model):
    """Bytes of memory."""

    address: Address
    data: Binary


class WarningInfo(Model):
    """Something to know, once for each place. It changes no result."""

    id: str
    """Stable. A departure from the specification is "departure.NAME"."""
    message: str
    line: int | None = None
    pc: Unsigned | None = None
    symbol: str | None = None
    pe: int | None = None
    """The first PE that met it."""
    count: Unsigned
    """How often it happened there."""
    command: int | None = None
    """In a dispatch of words or records, the position of its instruction or its BSTART."""
