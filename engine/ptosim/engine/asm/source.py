"""A text as it is being read: its sections, its symbols, and what waits for their addresses."""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.layout import MAX_IMAGE_BYTES, Fragment, Section, SectionPlace, Tail, Zeros
from ptosim.engine.asm.symbols import Equation, Scope, Symbols
from ptosim.engine.asm.tokens import Tokens
from ptosim.engine.errors import LimitExceeded
from ptosim.engine.isa.commands import Command
from ptosim.engine.isa.words import Word
from ptosim.engine.pace import paced, tick

_BITS = attrgetter("bits")


class Statement(NamedTuple):
    """What a line comes to. Raw code and data have only `code`."""

    commands: tuple[Command, ...]
    words: tuple[Word, ...]
    code: bytes
    elastic: bool = False
    """Whether its first word may be longer if its target is further."""


Parser = Callable[[Tokens], Statement]


class Piece(NamedTuple):
    """Commands that lie end to end with no label between them, or else raw code."""

    address: int
    line: int
    """The first."""
    commands: Sequence[Command]
    words: Sequence[Word]
    lines: Sequence[int]
    """Of each command."""
    raw: bytes
    size: int


class _Start(NamedTuple):
    """Where a piece begins."""

    line: int
    fragment: Fragment
    offset: int
    position: int
    """Among the commands of all runs."""
    alone: "Statement | _Waiting | None"
    """What the piece is, unless it is a run: the commands up to the next piece's position."""


class Label(NamedTuple):
    name: str
    section: Section
    place: SectionPlace
    after: SectionPlace
    """The end of what comes before it."""
    piece: int
    """The number of the next."""


class Misplaced(Refusal):
    """Data among the commands, which only a program that is loaded can have."""


class _Waiting(Tail):
    """A statement that is read again once the symbols that it names have addresses."""

    def __init__(self, text: str, parse: Parser, scope: Scope, statement: Statement) -> None:
        self.text, self.parse, self.scope, self.statement = text, parse, scope, statement
        self.size, self.current = len(statement.code), False

    def read(self) -> None:
        if not self.current:
            self.statement, self.current = self.parse(Tokens(self.text, self.scope)), True

    def move(self, address: int) -> None:
        self.current = False
        self.scope.symbols.moved()

    def grow(self, longest: bool) -> bool:
        if not self.statement.elastic:
            return False
        tick()
        self.scope.least_bits = 64 if longest else self.statement.words[0].bits
        try:
            self.read()
        except Refusal:  # it is reported if it lasts
            return False
        before, self.size = self.size, len(self.statement.code)
        return self.size > before

    def content(self) -> bytes:
        return self.statement.code


class Source:
    """A `whole` program has its data and its padding. Otherwise only the commands matter, and they
    lie end to end in the order of the text, as the words that `assemble` gives do.
    """

    def __init__(self, whole: bool) -> None:
        self.whole, self.symbols = whole, Symbols()
        self.section = self.code = Section(".text", executable=True)
        self.sections = [self.code]
        self.in_code = self.loaded = True
        self._starts: list[_Start] = []
        # Runs share three lists, so that a line leaves the garbage collector next to nothing.
        self._commands: list[Command] = []
        self._words: list[Word] = []
        self._lines: list[int] = []
        self._run: Fragment | None = None
        self._run_end = 0
        """Where a statement must lie to go on with the last piece."""
        self.labels: list[Label] = []
        self.sizes: dict[str, int | Equation] = {}
        self.functions: dict[str, bool] = {}
        """Whether `.type` calls each symbol that it names a function."""
        self._named = {".text": self.code}
        self._waiting: list[tuple[int | None, _Waiting]] = []
        self._data_bytes = self._paddings = self._commands_alone = 0

    @property
    def commands(self) -> int:
        """At least so many have been read."""
        return len(self._commands) + self._commands_alone

    @property
    def next_piece(self) -> int:
        """The number that raw code would have, were it put now."""
        return len(self._starts)

    @property
    def records(self) -> int:
        """What it holds beside commands, in units of about half a kilobyte."""
        names = len(self.labels) + len(self.symbols.defined) + 4 * len(self._waiting)
        return 2 * names + len(self.sizes) + len(self.sections) + self._paddings

    @property
    def names_places(self) -> bool:
        """Whether the code holds an address of something else in the text."""
        return any(piece is not None and each.scope.names_place for piece, each in self._waiting)

    def section_named(self, name: str, executable: bool = False) -> Section:
        if name not in self._named:
            self._named[name] = Section(name, executable)
            self.sections.append(self._named[name])
        return self._named[name]

    def enter(self, name: str, executable: bool, loaded: bool) -> None:
        self.in_code, self.loaded = executable, loaded
        if executable and not self.whole:
            self.section = self.code
        elif loaded:
            self.section = self.section_named(name, executable)
            self.in_code = self.section.executable

    def move_to(self, address: int) -> None:
        """Go on from an address that a listing gives."""
        last = self.section.last
        if self.section.origin is None or address != last.address + len(last.head):
            self.section = self.code = Section(".text", executable=True, origin=address)
            self.sections.append(self.code)
            self.in_code = self.loaded = True

    def label(self, name: str, line: int, section: Section) -> bool:
        """Whether this is the name's only meaning."""
        self.labels.append(Label(name, section, section.here, section.filled, self.next_piece))
        self._run = None
        return self.symbols.label(name, section.here, line)

    def put(self, statement: Statement, line: int) -> None:
        commands, words, code, _ = statement
        fragment = self.section.last
        if self.in_code and commands:
            if fragment is not self._run or len(fragment.head) != self._run_end:
                self._begin(line, None)
                self._run, self._run_end = fragment, len(fragment.head)
            self._commands += commands
            self._words += words
            self._lines += (line,) * len(words)
            self._run_end += len(code)
        elif self.in_code:
            self._begin(line, statement)
            self._commands_alone += len(code) // 8
        fragment.head += code

    def defer(self, text: str, parse: Parser, scope: Scope, statement: Statement) -> None:
        waiting = _Waiting(text, parse, scope, statement)
        self._waiting.append((self.next_piece if self.in_code else None, waiting))
        if self.in_code:
            self._begin(scope.line, waiting)
            self._commands_alone += len(statement.commands) or len(statement.code) // 8
        self.section.add_tail(waiting)

    def _begin(self, line: int, alone: Statement | _Waiting | None) -> None:
        self._starts.append(_Start(line, *self.section.here, len(self._commands), alone))
        self._run = None

    def add(self, text: str, parse: Parser, scope: Scope) -> None:
        statement = parse(Tokens(text, scope))
        if scope.waits:
            self.defer(text, parse, scope, statement)
        else:
            self.put(statement, scope.line)

    def require_data_allowed(self) -> None:
        if self.in_code and not self.whole:
            raise Misplaced(0, "this belongs in a data section; give code as .byte, .half or .word")

    def add_data(self, data: bytes) -> None:
        self.require_data_allowed()
        self._data_bytes += len(data)
        if self._data_bytes > MAX_IMAGE_BYTES:
            raise LimitExceeded("image_bytes", MAX_IMAGE_BYTES)
        self.section.add(data)

    def add_zeros(self, count: int) -> None:
        self.require_data_allowed()
        self._paddings += 1
        self.section.add_tail(Zeros(count))

    def align(self, boundary: int, filler: bytes, most: int | None) -> None:
        if self.whole or not self.in_code:
            self._paddings += 1
            self.section.align(boundary, filler, most)

    def resolve(self) -> Iterator[tuple[int | None, int, Refusal]]:
        """Read what waited for the sections' addresses. Yields each failure's piece and line."""
        self.symbols.moved()
        # A low part needs its high part, wherever in the text that is.
        ordered = sorted(self._waiting, key=lambda x: "_hi" not in x[1].text.lower())
        for piece, waiting in ordered:
            tick()
            try:
                waiting.read()
            except Refusal as refusal:
                yield piece, waiting.scope.line, refusal.with_traceback(None)

    def pieces(self) -> Iterator[Piece]:
        """What lies in code sections, in the order of the text, once all is resolved."""
        stops = [*(each.position for each in self._starts[1:]), len(self._commands)]
        for start, stop in paced(zip(self._starts, stops, strict=False)):
            line, fragment, offset, first, alone = start
            address = fragment.address + offset
            if alone is None:
                run = slice(first, stop)
                size = sum(map(_BITS, words := self._words[run])) // 8
                yield Piece(address, line, self._commands[run], words, self._lines[run], b"", size)
            else:
                commands, own, code, _ = alone.statement if isinstance(alone, _Waiting) else alone
                raw = b"" if commands else code
                yield Piece(address, line, commands, own, (line,) * len(own), raw, len(code))
