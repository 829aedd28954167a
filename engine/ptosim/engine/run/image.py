"""A program as the machine takes it, whatever kind of file it came from."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from attrs import Factory, frozen

from ptosim.engine.isa.departures import Departure
from ptosim.engine.state.notice import Notice


class Segment(NamedTuple):
    address: int
    data: bytes
    size: int
    """No less than the data's length. The rest is zeros, which cost nothing."""
    executable: bool = False

    @property
    def span(self) -> range:
        return range(self.address, self.address + self.size)


class Symbol(NamedTuple):
    address: int
    size: int = 0
    kind: Literal["function", "object", "label", "absolute"] = "label"


class CodePlace(NamedTuple):
    """An address as the program's author knows it."""

    pc: int
    symbol: str | None = None
    offset: int = 0
    line: int | None = None

    @property
    def name(self) -> str | None:
        """As in `y+0x40`."""
        return f"{self.symbol}+{self.offset:#x}" if self.offset else self.symbol

    def __str__(self) -> str:
        return f"{self.pc:#x} <{self.name}>" if self.symbol else f"{self.pc:#x}"


@frozen(eq=False, slots=False)
class Image:
    name: str
    segments: tuple[Segment, ...]
    entry: int
    symbols: Mapping[str, Symbol] = Factory(dict)
    lines: Mapping[int, int] = Factory(dict)
    """For a text, the line of the instruction at each address."""
    end: int | None = None
    """For a text, the address after its last instruction. A PE that gets there is done."""
    implied: frozenset[Departure] = frozenset()
    """How the file's words are to be read."""
    foreign: Mapping[int, str] = Factory(dict)
    """The addresses of words from another revision, each with a sentence that says so."""
    program_headers: tuple[int, int] | None = None
    """An ELF file's, by address and count. The C library finds its thread-local data there."""
    warnings: tuple[Notice, ...] = ()
    listed: bool = False
    """It is from a listing, which shows the code but not where the data lies."""

    def holds(self, address: int) -> bool:
        return any(address in segment.span for segment in self.segments)

    def place(self, pc: int) -> CodePlace:
        """An address with its line, and the nearest symbol before it in its segment."""
        line, before = self.lines.get(pc), bisect_right(self._landmarks, pc, key=lambda x: x[0])
        if before:
            address, _, name = self._landmarks[before - 1]
            if any(address in each.span and pc in each.span for each in self.segments):
                return CodePlace(pc, name, pc - address, line)
        return CodePlace(pc, line=line)

    @cached_property
    def _landmarks(self) -> list[tuple[int, bool, str]]:
        """In order of address, where a function outranks a label. Local labels say too little."""
        return sorted(
            (symbol.address, symbol.kind == "function", name)
            for name, symbol in self.symbols.items()
            if symbol.kind != "absolute" and not (name.startswith(".L") or name.isdigit())
        )


def symbol_at(image: Image | None, address: int | None) -> str | None:
    return image.place(address).name if image and address is not None else None
