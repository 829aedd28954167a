"""Warnings. The class has another name because Python has a `Warning` of its own."""

from attrs import frozen


@frozen
class Notice:
    """Something that changes no result but deserves a look, once for each place."""

    id: str
    message: str
    pc: int | None = None
    line: int | None = None
    pe: int | None = None
    """The first PE that met it."""
    count: int = 1
