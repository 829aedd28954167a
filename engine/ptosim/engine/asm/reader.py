"""One reader for source in either dialect and for the listings of llvm-mc and llvm-objdump."""

import re
from functools import cache, partial

from ptosim.engine import pace
from ptosim.engine.asm import directives
from ptosim.engine.asm.code_column import CodeColumn
from ptosim.engine.asm.errors import AssemblyError, Refusal
from ptosim.engine.asm.layout import EMPTY_BLOCK, NO_OPERATION
from ptosim.engine.asm.listings import Line, dissect, lines_of, says_nothing
from ptosim.engine.asm.revisions import other_revision
from ptosim.engine.asm.source import Misplaced, Source, Statement
from ptosim.engine.asm.statements import syntax_of
from ptosim.engine.asm.symbols import Scope, Unresolved
from ptosim.engine.asm.tokens import Tokens
from ptosim.engine.revisions.catalog import elsewhere
from ptosim.engine.revisions.revision import Revision

_ASSIGNMENT = re.compile(r"[\w.$]++\s*+=")
_LONGEST_STATEMENT, _LONGEST_LINE = 1 << 16, 1 << 20
_QUICK_LINE, _LINES_PER_RECORD = 256, 4
_CACHED_STATEMENTS = 1 << 14
_LONGEST_SLACK = 64
_MOST_ERRORS = 10_000
_UNKNOWN = Statement((), (), b"\xf0\xff")
"""Stands for an instruction that a listing shows no code for. It is no instruction itself."""


class Reader:
    """Reads a text into `source`. Raises AssemblyError at the first line that it cannot read.

    A `fragment` may name symbols that it does not define, and goes on past such a line. So does the
    listing of a `whole` program, since a run may never get there.
    """

    def __init__(
        self,
        text: str,
        revision: Revision,
        file: str,
        whole: bool,
        fragment: bool = False,
        advising: bool = True,
    ) -> None:
        """When `advising`, an error names the other revisions that would read its line."""
        pace.require("max_records", max(map(text.count, "\r\n")) // _LINES_PER_RECORD)
        self.file, self.text, self.fragment = file, lines_of(text), fragment
        self.source, self.syntax = Source(whole), syntax_of(revision)
        self.column = CodeColumn(revision)
        self._advising, self._reads_all = advising, cache(partial(_reads_all, text))
        self._advised: dict[tuple[str, bytes], str | None] = {}
        self.listed = False
        self.refused: dict[int, tuple[int, str]] = {}
        """The line and the reason, by address."""
        self.misplaced: AssemblyError | None = None
        """The first data in a code section, if the text is not read whole."""
        self.errors: list[AssemblyError] = []
        """The lines of a fragment that cannot be read."""
        self.unreadable: dict[int, str] = {}
        """Their statements, by the piece that stands for each."""
        self.data_is_whole = True
        self._known = self.syntax.known
        if len(self._known) > _CACHED_STATEMENTS // 2:
            self._known.clear()
        self._plain: dict[str, Statement] = {}
        """By whole lines, those that hold just a known statement, unless the text is a listing."""
        self._held: tuple[int, Line, bytearray] | None = None
        """A line with code, and what has spilled below it, as the code of a folded bundle does."""
        self._unknown: set[int] = set()
        self._slack = b""
        source, plain = self.source, self._plain
        for number, line in enumerate(self.text, 1):
            if not number % 256 or len(line) > _QUICK_LINE:
                pace.tick()
                self._require_room()
            if (statement := plain.get(line)) and source.in_code and not self._held:
                source.put(statement, number)
            else:
                self._take(number, line)
        self._release()
        self._require_room()

    def resolve(self) -> set[int]:
        """Fill in every operand. Returns the pieces of a fragment that lack one."""
        every = list(self.source.resolve())
        failures = [each for each in every if self.source.whole or each[0] is not None]
        self.data_is_whole &= len(failures) == len(every)
        for piece, line, refusal in sorted(failures, key=lambda failure: failure[1]):
            if not (self.fragment and isinstance(refusal, Unresolved)):
                self._record(self.error(line, refusal))
                self.unreadable[piece or 0] = dissect(self.text[line - 1], self.listed).statement
        return {piece for piece, _, _ in failures if piece is not None} | self._unknown

    def error(self, number: int, refusal: Refusal, in_statement: bool = True) -> AssemblyError:
        text = self.text[number - 1]
        column = refusal.offset + 1 + (dissect(text, self.listed).offset if in_statement else 0)
        return AssemblyError(self.file, number, column, text, refusal.message, refusal.suggestion)

    def _record(self, error: AssemblyError) -> None:
        if not self.fragment or len(self.errors) == _MOST_ERRORS:
            raise (self.errors or [error])[0] from None
        pace.tick()
        self.errors.append(error)

    def _pass_over(self, error: AssemblyError, statement: str) -> None:
        self._record(error)
        self.data_is_whole &= self.source.in_code and not statement.startswith(".")
        if self.source.in_code:
            self.unreadable[self.source.next_piece] = statement
            self.source.put(_UNKNOWN, error.line)

    def _require_room(self) -> None:
        pace.require("max_commands", self.source.commands)
        pace.require("max_records", len(self.text) // _LINES_PER_RECORD + self.source.records)

    def _take(self, number: int, text: str) -> None:
        try:
            if len(text) > _LONGEST_LINE and not says_nothing(text):
                raise Refusal(0, f"a line may have at most {_LONGEST_LINE} characters")
            line = dissect(text, self.listed, self.syntax.mnemonics.values)
            if line.code and not line.statement and line.address is None:
                if not self._held:
                    raise Refusal(0, "code with no instruction", f".word 0x{text.split()[0]}")
                self._held[2].extend(line.code)
                return
        except Refusal as refusal:
            self._release()
            self._pass_over(self.error(number, refusal, in_statement=False), text.strip())
            return
        statement, _, labels, address, code, _ = line
        if not (statement or labels or address is not None):
            return
        self._release()
        if address is not None and not self.listed:
            self.listed = True
            self._plain.clear()
        if code:
            self._held = number, line, bytearray()
            return
        self._try_line(number, line)
        room = _has_room(self._plain, text)
        if room and not (self.listed or labels) and (known := self._known.get(statement)):
            self._plain[text] = known

    def _release(self) -> None:
        if self._held:
            (number, line, spilled), self._held = self._held, None
            self._try_line(number, line._replace(code=line.code + spilled) if spilled else line)

    def _try_line(self, number: int, line: Line) -> None:
        try:
            self._read_line(number, line)
        except Misplaced as refusal:
            self.misplaced = self.misplaced or self.error(number, refusal)
        except Refusal as refusal:
            self._pass_over(self.error(number, refusal), line.statement)

    def _read_line(self, number: int, line: Line) -> None:
        text, _, labels, address, code, data = line
        source = self.source
        if address is not None:
            self._move_to(address)
        for label in labels if source.loaded else ():
            if not source.label(label, number, source.section) and source.whole and not self.listed:
                raise Refusal(-line.offset, f"{label[:200]} is defined more than once")
        if source.in_code and len(text) > _LONGEST_STATEMENT:
            raise Refusal(0, f"a statement may have at most {_LONGEST_STATEMENT} characters")
        if data:
            source.section.add(data)
        elif not text or (code and text.lower() == "<unknown>"):
            if code:
                source.put(Statement((), (), code), number)
        elif "=" in text and _ASSIGNMENT.match(text):
            directives.assign(source, Tokens(text, self._scope(number, address)))
        elif text[0] == ".":
            directives.obey(source, Tokens(text, self._scope(number, address)))
        else:
            self._instruction(number, text, address, code)

    def _scope(self, number: int, address: int | None) -> Scope:
        return Scope(self.source.symbols, self.source.section.here, number, address)

    def _instruction(self, number: int, text: str, address: int | None, code: bytes) -> None:
        source = self.source
        if not source.in_code:
            if source.whole:
                raise Refusal(0, f"an instruction cannot run in {source.section.name}", ".text")
            source.enter(".text", executable=True, loaded=True)
        try:
            if not (statement := self._known.get(text)):
                scope = self._scope(number, address)
                scope.suggests = self._advising
                statement = self.syntax.parse(Tokens(text, scope))
                if scope.waits and not code:
                    source.defer(text, self.syntax.parse, scope, statement)
                    return
                if scope.waits:  # the tool that printed this knew the symbols
                    statement = self.column.trust(code)
                elif not scope.consulted and _has_room(self._known, text):
                    self._known[text] = statement
            if self.listed or code:
                statement = self.column.compare(statement, code, source.section)
        except Refusal as refusal:
            statement = self._despite(refusal, number, text, address, code)
        source.put(statement, number)
        if address is not None and not code:
            if len(statement.words) > 1:
                self._slack = EMPTY_BLOCK
            else:
                self._slack = NO_OPERATION if statement.elastic else b""

    def _despite(
        self, refusal: Refusal, number: int, text: str, address: int | None, code: bytes
    ) -> Statement:
        """What a line of a listing stands for, although its text is refused."""
        if statement := self.column.excuse(refusal, text, code):
            return statement
        advice = self._advice(number, text, address, code)
        strange = not advice and self._is_strange(text, address is not None)
        if code and strange:
            return self.column.trust(code)
        if advice:
            refusal = Refusal(refusal.offset, f"{refusal.message}. This line {advice}")
        if address is not None and self.source.whole:
            self.refused[address] = number, refusal.message
        elif self.fragment and strange:
            self._unknown.add(self.source.next_piece)
        else:
            raise refusal
        return Statement((), (), code) if code else _UNKNOWN

    def _advice(self, number: int, text: str, address: int | None, code: bytes) -> str | None:
        def reads(other: Revision) -> bool:
            scope = self._scope(number, address)
            scope.suggests = False
            try:
                statement = syntax_of(other).parse(Tokens(text, scope))
                CodeColumn(other).compare(statement, code, self.source.section)
            except Refusal:
                return False
            return True

        if self._advising and (text, code) not in self._advised:
            self._advised[text, code] = elsewhere(self.column.revision, reads, self._reads_all)
        return self._advised.get((text, code))

    def _is_strange(self, text: str, printed: bool) -> bool:
        """If a disassembler printed it, a strange scalar mnemonic is no typing error."""
        mnemonic = text.split(None, 1)[0]
        is_new = mnemonic not in self.syntax.mnemonics.values and not other_revision(mnemonic)
        return mnemonic.lower() == "<unknown>" or (printed and mnemonic.islower() and is_new)

    def _move_to(self, address: int) -> None:
        """Without its code, a folded bundle or a long branch may come out shorter than it was."""
        if self._slack:
            gap = address - self.source.section.here.address
            if 0 < gap <= _LONGEST_SLACK and self.source.whole:
                self.source.section.add(self._slack * (gap // 2))
            self._slack = b""
        self.source.move_to(address)


def _has_room(statements: dict[str, Statement], text: str) -> bool:
    return len(statements) < _CACHED_STATEMENTS and len(text) <= _QUICK_LINE


def _reads_all(text: str, revision: Revision) -> bool:
    try:
        return not Reader(text, revision, "", whole=False, fragment=True, advising=False).errors
    except AssemblyError:
        return False
