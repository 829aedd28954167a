"""Where a bundle stands in its program, so that a message can say what made a tile."""

from typing import NamedTuple


class Site(NamedTuple):
    """Of a BSTART. Text has lines, fetched code has addresses, and other code only positions."""

    line: int | None = None
    pc: int | None = None
    command: int | None = None

    def __str__(self) -> str:
        if self.line is not None:
            return f"line {self.line}"
        return f"command {self.command}" if self.pc is None else f"{self.pc:#x}"
