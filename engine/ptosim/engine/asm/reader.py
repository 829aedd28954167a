"""One reader for source in either dialect and for the listings of llvm-mc and llvm-objdump."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ptosim.engine.asm.directives import Sections
from ptosim.engine.asm.errors import AssemblyError, Refusal, UnsupportedInstruction
from ptosim.engine.asm.forms import decode
from ptosim.engine.asm.listings import Line, dissect
from ptosim.engine.asm.printer import format_command
from ptosim.engine.asm.program import Program
from ptosim.engine.asm.statements import Statement, parse_statement
from ptosim.engine.isa.commands import (
    Command,
    Illegal,
    ScalarInstruction,
    SharedBinding,
    Start,
    TileBinding,
    Unsupported,
)
from ptosim.engine.isa.words import Word, length_bits, split

_LINE_END = re.compile(r"\r\n?|\n")
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")  # as in a CI log
_ADDRESS = re.compile(r"(?:0x)?[0-9a-f]{1,16}", re.IGNORECASE)
_LONGEST_STATEMENT = 1 << 16
_CACHED_STATEMENTS = 1 << 14


def read(text: str, file: str = "<input>") -> Program:
    """The commands in a text. Raises AssemblyError at the first line that it cannot read."""
    plain = _COLOUR.sub("", text.removeprefix("\ufeff").replace("\u00a0", " "))
    return _Reader(file, _LINE_END.split(plain)).read()


def assemble(text: str, file: str = "<input>") -> list[Word]:
    """The words of a text. Raises UnsupportedInstruction for one that ptosim cannot encode."""
    program = read(text, file)
    if None in program.words:
        position = program.words.index(None)
        number = program.lines[position]
        line = program.source[number - 1]
        message = f"{format_command(program.commands[position])} is not implemented"
        raise UnsupportedInstruction(file, number, dissect(line).offset + 1, line, message, None)
    return [*filter(None, program.words)]


class _Reader:
    def __init__(self, file: str, source: list[str]) -> None:
        self.file, self.source = file, source
        self.commands: list[Command] = []
        self.lines: list[int] = []
        self.words: list[Word | None] = []
        self.labels: dict[str, int] = {}
        self.addresses: dict[int, int] = {}
        self.targets: dict[int, str | None] = {}
        self.sections = Sections()
        self.parse = lru_cache(_CACHED_STATEMENTS)(parse_statement)  # kernels repeat a few lines
        self.pending = b""  # the first bytes of an instruction that directives are spelling out
        self.pending_line = 0

    def read(self) -> Program:
        for number, line in self._logical_lines():
            try:
                self._read_line(number, line)
            except Refusal as refusal:
                raise self._error(number, refusal, line.offset) from None
        self._require_whole_instruction()
        targets = {position: self._resolve(name) for position, name in self.targets.items()}
        commands, lines, source = tuple(self.commands), tuple(self.lines), tuple(self.source)
        return Program(self.file, commands, lines, source, tuple(self.words), self.labels, targets)

    def _logical_lines(self) -> Iterable[tuple[int, Line]]:
        """The lines, with code that spills below a folded bundle joined to it."""
        number, held, code = 0, Line(), bytearray()
        for index, text in enumerate(self.source, 1):
            try:
                line = dissect(text)
                if line.code and not line.statement and line.address is None:
                    if not code:
                        raise Refusal(0, "code with no instruction", f".word 0x{text.split()[0]}")
                    code += line.code
                    continue
            except Refusal as refusal:
                raise self._error(index, refusal) from None
            if line.statement or line.labels or line.code:
                yield number, held._replace(code=bytes(code)) if code != held.code else held
                number, held, code = index, line, bytearray(line.code)
        yield number, held._replace(code=bytes(code))

    def _read_line(self, number: int, line: Line) -> None:
        text, _, labels, address, code = line
        if self.sections.in_code:
            if len(text) > _LONGEST_STATEMENT:
                raise Refusal(0, f"a statement may have at most {_LONGEST_STATEMENT} characters")
            for label in labels:
                self.labels[label] = len(self.commands)
            if address is not None:
                self.addresses[address] = len(self.commands)
        if text.startswith("."):
            self._add_bytes(number, self.sections.read(text))
        elif not text or (code and text.lower() == "<unknown>"):
            self._add_bytes(number, code)
        else:
            self._require_whole_instruction()
            self._add_statement(number, self.parse(text, address is not None), code)

    def _add_statement(self, number: int, statement: Statement, code: bytes) -> None:
        commands, words, target = statement
        if target:
            self.targets[len(self.commands)] = target
        if not words:
            if len(code) not in (0, 2, 4, 6, 8):
                raise Refusal(0, f"no instruction has {len(code)} bytes of code")
            word = Word(int.from_bytes(code, "little"), 8 * len(code)) if code else None
            self._add(number, commands[0], word)
            return
        if code and code != b"".join(map(bytes, words)):
            commands, words, _ = _reconcile(statement, code)
        self.commands += commands
        self.words += words
        self.lines += [number] * len(words)

    def _add_bytes(self, number: int, code: bytes) -> None:
        code, offset = self.pending + code, 0
        while offset < len(code) and (end := offset + length_bits(code[offset]) // 8) <= len(code):
            (word,) = split(code[offset:end])
            self._add(self.pending_line if self.pending else number, decode(word), word)
            offset, self.pending = end, b""
        if not self.pending:
            self.pending_line = number
        self.pending = code[offset:]

    def _add(self, number: int, command: Command, word: Word | None) -> None:
        if isinstance(command, Unsupported) and command.branches:
            self.targets.setdefault(len(self.commands), None)
        self.commands.append(command)
        self.words.append(word)
        self.lines.append(number)

    def _require_whole_instruction(self) -> None:
        if self.pending:
            bits, given = length_bits(self.pending[0]), 8 * len(self.pending)
            refusal = Refusal(
                0, f"this begins a {bits}-bit instruction, but {given} bits are given"
            )
            offset = dissect(self.source[self.pending_line - 1]).offset
            raise self._error(self.pending_line, refusal, offset)

    def _resolve(self, target: str | None) -> int | None:
        if target in self.labels:
            return self.labels[target]
        is_address = target and _ADDRESS.fullmatch(target)
        return self.addresses.get(int(target, 16)) if target and is_address else None

    def _error(self, number: int, refusal: Refusal, offset: int = 0) -> AssemblyError:
        column, text = offset + refusal.offset + 1, self.source[number - 1]
        return AssemblyError(self.file, number, column, text, refusal.message, refusal.suggestion)


def _reconcile(statement: Statement, code: bytes) -> Statement:
    """What a line means whose code is not quite the encoding of its text."""
    try:
        words = tuple(split(code))
    except ValueError as error:
        raise Refusal(0, str(error)) from None
    commands, decoded = statement.commands, tuple(map(decode, words))
    # A folded bundle leaves out defaults and the order of commands; its code has them.
    if decoded == commands or (len(commands) > 1 and _gist(decoded) == _gist(commands)):
        return Statement(decoded, words)
    if decoded == tuple(map(_as_published, commands)):
        return statement
    given, meant = (" ".join(map(str, each[:8])) for each in (words, statement.words))
    reading = f" ({format_command(decoded[0])})" if len(decoded) == 1 else ""
    raise Refusal(
        0,
        f"the code is {given}{reading}, but this text encodes as {meant}: "
        "the listing is from another revision of the ISA than 0.58.5",
    )


def _gist(commands: Sequence[Command]) -> tuple[object, ...]:
    """A bundle's operation and tiles."""
    tiles = [command for command in commands if isinstance(command, TileBinding)]
    return (
        [command for command in commands if isinstance(command, Start | Illegal)],
        [command for command in commands if isinstance(command, SharedBinding)],
        [source for binding in tiles for source in binding.sources],
        [(binding.hand, binding.size_code) for binding in tiles if binding.hand],
    )


def _as_published(command: Command) -> Command:
    """Published v5 listings number SrcRType one higher than the specification: 0 is no modifier."""
    if not isinstance(command, ScalarInstruction):
        return command
    fields = ((name, (v + 1) % 4 if name == "SrcRType" else v) for name, v in command.fields)
    return ScalarInstruction(command.mnemonic, tuple(fields))
