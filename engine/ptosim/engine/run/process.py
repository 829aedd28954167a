"""A program in progress: all that a machine keeps of it besides registers, tiles and memory."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from attrs import Factory, define, evolve, frozen

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import PES
from ptosim.engine.run.files import Files
from ptosim.engine.run.image import Image
from ptosim.engine.run.patience import Patience

TURN = 1000
"""The steps that a PE takes before the next one's turn."""

STACKS = 0x40_0080_0000
"""Where gfrun has them. Stacks grow down from here, and mappings up."""
RETURN_ADDRESS = STACKS + 0x1000
"""What ra holds at the start. A PE that goes there has returned."""
MAPPINGS = STACKS + 0x2000


@frozen
class Launch:
    """How a program is to start."""

    pes: tuple[int, ...] = tuple(PES)
    call: str | None = None
    """A function to run in place of the entry."""
    bare: bool = False
    """Set only the PCs, and give no stack and no host."""
    strict: bool = False
    """Leave out the departures that the file implies."""
    gprs: Mapping[int, int] = Factory(dict)
    """For every PE, by register number."""
    files: Mapping[str, bytes] = Factory(dict)
    arguments: tuple[str, ...] = ()
    turn: int = TURN
    max_output_bytes: int = 1 << 24
    max_file_bytes: int = 1 << 28


class Ending(NamedTuple):
    how: Literal["exited", "returned"]
    status: int | None = None


@define
class Host:
    """What the system calls work on."""

    files: Files
    program_break: int
    next_mapping: int
    threaded: bool
    """The C library's start-up runs on PE0 alone, so that an exit_group ends every PE."""
    max_output_bytes: int
    """For one run."""


@define
class Process:
    allowed: frozenset[Departure]
    pes: tuple[int, ...] = (0,)
    image: Image | None = None
    host: Host | None = None
    endings: dict[int, Ending] = Factory(dict)
    """By PE."""
    headers: dict[int, Bundle] = Factory(dict)
    """By PE, that of its open block. A scalar block has none until a header command comes."""
    turn: int = TURN
    clock: int = 0
    """How far the round of turns has come, in steps: a turn that is cut short counts in full."""
    patience: Patience = Factory(Patience)

    def fork(self) -> "Process":
        host = self.host and evolve(self.host, files=self.host.files.fork())
        endings, headers, patience = self.endings.copy(), self.headers.copy(), self.patience.fork()
        return evolve(self, host=host, endings=endings, headers=headers, patience=patience)

    @property
    def running(self) -> list[int]:
        return [pe for pe in self.pes if pe not in self.endings]
