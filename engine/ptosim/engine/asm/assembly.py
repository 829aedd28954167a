"""A text as commands, for dispatching, linting and assembling."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate, count, islice, pairwise

from attrs import Factory, evolve, frozen

from ptosim.engine.asm.errors import AssemblyError, Refusal
from ptosim.engine.asm.layout import arrange, read_only, segments
from ptosim.engine.asm.reader import Reader
from ptosim.engine.asm.source import Piece
from ptosim.engine.isa.commands import BlockStart, Command, ScalarInstruction, Transfer
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.words import Word, length_bits
from ptosim.engine.pace import paced, require, tick
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Segment

_MARKER = re.compile(r"\.L(?:tmp|pcrel_hi)\d+")
"""LLVM's names for a place that a relocation or a debug record refers to."""


@frozen
class Assembly:
    """Commands, with where each came from. A position is an index into `commands`.

    Compilers leave a bundle open until the next BSTART, so the last one may be open at the end.
    """

    file: str
    revision: Revision
    commands: tuple[Command, ...]
    lines: tuple[int, ...]
    """The line of each command, from 1. A one-line bundle gives several commands one line.

    Code that was decoded from an image has none.
    """
    source: tuple[str, ...]
    """The text, line by line."""
    words: tuple[Word, ...]
    addresses: tuple[int, ...]
    """As a listing gives them. Other text is laid out from 0x10000, with no padding in its code."""
    labels: Mapping[str, int]
    """The position of the command after each label or symbol."""
    targets: Mapping[int, int | None]
    """For each command that branches or sets a return address, the position that it names.

    None where that is outside the text, or is not known.
    """
    straight: bool
    """Whether the commands can run one after another with no addresses, and nothing loaded."""
    unresolved: frozenset[int]
    """In a fragment, the commands that name a symbol which it lacks. That operand reads as 0.

    An Illegal among them stands for a line of a listing whose word is not known.
    """
    errors: tuple[AssemblyError, ...] = ()
    """In a fragment, the lines that cannot be read."""
    unreadable: Mapping[int, str] = Factory(dict)
    """The statements of those that are code, by the position of the command that stands in."""
    constants: tuple[Segment, ...] = ()
    """A fragment's read-only data."""
    symbols: Mapping[str, int] = Factory(dict)
    """A fragment's labels and constants, with their values."""
    has_data: bool = False
    """A fragment has a section of data."""
    implied: frozenset[Departure] = frozenset()
    """In a fragment, the departures by which a listing's code has been read."""

    @property
    def functions(self) -> dict[str, int]:
        """The labels that are not local."""
        return {n: p for n, p in self.labels.items() if not (n.startswith(".L") or n.isdigit())}

    @property
    def entries(self) -> frozenset[int]:
        """Each position that control may reach other than from the command before it."""
        named = (target for target in self.targets.values() if target is not None)
        labelled = (p for n, p in self.labels.items() if not _MARKER.fullmatch(n))
        return frozenset([*labelled, *named])


def read(
    text: str,
    revision: Revision,
    file: str = "<input>",
    fragment: bool = False,
    advising: bool = True,
) -> Assembly:
    """The commands in a text. Raises AssemblyError at the first line that it cannot read.

    A `fragment` may name symbols that it does not define, and keeps such lines in `errors`.
    """
    reader = Reader(text, revision, file, whole=False, fragment=fragment, advising=advising)
    assembly, stray = _read(reader, revision)
    strays = [stray] if stray and assembly.straight else []
    if fragment:
        sections = reader.source.sections
        return evolve(
            assembly,
            errors=tuple(sorted(reader.errors + strays, key=lambda each: each.line)),
            constants=read_only(sections) if reader.data_is_whole else (),
            symbols=reader.source.symbols.values(),
            has_data=any(each.data for each in segments(sections) if not each.executable),
            implied=reader.column.restore(),
        )
    if strays:
        raise strays[0]
    return assembly


def assemble(text: str, revision: Revision, file: str = "<input>") -> list[Word]:
    """The words of a text's code, end to end."""
    gathered = _Commands(Reader(text, revision, file, whole=False), revision)
    if gathered.stray:
        raise gathered.stray
    return gathered.words


def _read(reader: Reader, revision: Revision) -> tuple[Assembly, AssemblyError | None]:
    """With the first thing in a code section that is no instruction, and may be data."""
    source, gathered = reader.source, _Commands(reader, revision)
    commands, addresses, starts = gathered.commands, gathered.addresses(), gathered.starts
    unresolved = frozenset(
        p for piece in gathered.lacking for p in range(*starts[piece : piece + 2])
    )
    moving = _needing_addresses(commands, revision)
    positions = {gathered.end: len(commands)} | dict(zip(addresses if moving else (), count()))
    targets = {
        position: None if position in unresolved else positions.get(target)
        for position in paced(moving)
        if (target := reader.syntax.target(commands[position], addresses[position])) is not None
    }
    straight = not (moving or reader.misplaced or source.names_places)
    labels = {each.name: starts[each.piece] for each in source.labels if each.section.executable}
    assembly = Assembly(
        reader.file,
        revision,
        tuple(commands),
        tuple(gathered.lines),
        tuple(reader.text),
        tuple(gathered.words),
        tuple(addresses),
        labels,
        targets,
        straight,
        unresolved,
        unreadable={starts[piece]: text for piece, text in reader.unreadable.items()},
    )
    return assembly, gathered.stray


def _needing_addresses(commands: list[Command], revision: Revision) -> list[int]:
    placed = _placed(revision)
    return [
        position
        for position, each in enumerate(paced(commands))
        if (type(each) is ScalarInstruction and each.mnemonic in placed)
        or (type(each) is BlockStart and each.transfer is not Transfer.FALL)
    ]


@lru_cache(16)
def _placed(revision: Revision) -> frozenset[str]:
    return frozenset(name for name, each in revision.instructions.items() if not each.straight)


class _Commands:
    """Gathers the pieces of a text. Raw code may spell an instruction out over several lines."""

    def __init__(self, reader: Reader, revision: Revision) -> None:
        self.reader, self.decode = reader, revision.encodings.decode
        self.commands: list[Command] = []
        self.words: list[Word] = []
        self.lines: list[int] = []
        self.end = -1
        self._leaps: dict[int, int] = {}
        """By position, the address of each command that does not follow the one before."""
        self.stray = reader.misplaced
        self._begun, self._begun_line = b"", 0
        arrange(reader.source.sections)
        self.lacking = reader.resolve()
        self.starts = [*map(self._add, reader.source.pieces()), self._end_raw_code()]
        """The position of each piece's first command, and then the end."""

    def _add(self, piece: Piece) -> int:
        address, line, commands, words, lines, raw, size = piece
        if self._begun and commands:
            self._end_raw_code()
        position = len(self.commands)
        if address != self.end and not self._begun:
            self._leaps[position] = address
        self.end = address + size
        if commands:
            self.commands += commands
            self.words += words
            self.lines += lines
        else:
            self._add_raw_code(line, raw)
        return position

    def addresses(self) -> list[int]:
        found: list[int] = []
        for first, stop in pairwise([*self._leaps, len(self.words)]):
            sizes = [word.bits >> 3 for word in self.words[first:stop]]
            found += islice(accumulate(sizes, initial=self._leaps[first]), len(sizes))
        return found

    def _add_raw_code(self, line: int, code: bytes) -> None:
        first, code, offset = self._begun_line if self._begun else line, self._begun + code, 0
        while offset < len(code) and (end := offset + length_bits(code[offset]) // 8) <= len(code):
            word = Word(int.from_bytes(code[offset:end], "little"), 8 * (end - offset))
            self.commands.append(self.decode(word))
            self.words.append(word)
            self.lines.append(first)
            first, offset = line, end
        self._begun, self._begun_line = code[offset:], first
        require("max_commands", len(self.commands))
        if offset > 256:
            tick()

    def _end_raw_code(self) -> int:
        if self._begun and not self.stray:
            bits, given = length_bits(self._begun[0]), 8 * len(self._begun)
            message = f"this begins a {bits}-bit instruction, but {given} bits are given"
            self.stray = self.reader.error(self._begun_line, Refusal(0, message))
        if self._begun:
            self._leaps[len(self.commands)], self._begun = self.end, b""
        return len(self.commands)
