"""The forms in which a program arrives, each made into the engine's commands."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from ptosim.engine import asm, loader
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.commands import Command, Opening, Stop
from ptosim.engine.isa.controls import Comparison, Rounding
from ptosim.engine.isa.words import Word, split
from ptosim.engine.pace import paced
from ptosim.engine.replay.repeats import Repeats
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.instruction import DirectInstruction
from ptosim.engine.run.splitting import numbered
from ptosim.schema import execution
from ptosim.schema.bundles import Bundle, BundleDataAttributes
from ptosim.schema.fields import Model, to_integer, to_tile_name
from ptosim.schema.options import Source
from ptosim.service.wire.budget import Budget
from ptosim.service.wire.records import commands_of, tile_name

_Parsed = TypeVar("_Parsed")

STOP = Stop()


class Submission(NamedTuple):
    commands: Sequence[Command]
    lines: Sequence[int] = ()
    """For text, the line of each command."""
    ends: Sequence[int] = ()
    """For records, the position after each one's commands."""
    whole: bool = False
    """Whether its end commits the bundle that it leaves open."""
    straight: bool = True
    """False for text that has to be fetched from memory, since it needs addresses."""

    def bundle_index(self, position: int) -> int | None:
        return bisect_right(self.ends, position) if self.ends else None

    def line(self, position: int) -> int | None:
        return self.lines[position] if self.lines else None

    def opening_line(self, position: int, closing: bool) -> int | None:
        """The line of the BSTART whose bundle a command commits, or the text's end does."""
        for at in range(position if closing else position - 1, -1, -1) if self.lines else ():
            if isinstance(self.commands[at], Opening):
                return self.lines[at]
        return self.line(position)


def one_of(request: Model, *fields: str, required: bool = True) -> str | None:
    """Which of these fields a request gives."""
    values = request.__dict__
    given = [field for field in fields if values[field] is not None]
    if len(given) > 1 or (required and not given):
        found = " and ".join(given) or "none"
        field = given[-1] if given else fields[0]
        raise InvalidInput(field, f"expected one of {', '.join(fields)}; found {found}")
    return given[0] if given else None


def file_of(request: Source) -> bytes:
    one_of(request, "program", "assembly")
    return request.program or (request.assembly or "").encode(errors="replace")


@contextmanager
def reading(request: Source) -> Iterator[None]:
    """The engine calls it `file`. A refusal names the field that the request gave it in."""
    try:
        yield
    except InvalidInput as error:
        form = "assembly" if request.program is None else "program"
        raise InvalidInput(form if error.field == "file" else error.field, error.cause) from None


def revision_for(request: Source, asked: str | None) -> Revision:
    try:
        return loader.choose(request.program or b"", asked, DEFAULT)
    except InvalidInput as error:
        raise InvalidInput("program", error.cause) from None


def submission_of(
    budget: Budget, revision: Revision, request: execution.DispatchRequest
) -> Submission:
    one_of(request, "bundles", "commands", "code", "assembly", "instruction")
    if request.commands is not None:
        return Submission(parse_words(budget, request.commands, revision.encodings.decode_hex))
    if request.code is not None:
        return Submission(_from_code(budget, revision, request.code))
    if request.assembly is not None:
        text = asm.read(request.assembly, revision)
        budget.limits.require("max_commands", len(text.commands))
        return Submission(
            text.commands, lines=text.lines, whole=bool(text.commands), straight=text.straight
        )
    return _from_records(budget, revision, request.bundles or ())


def parse_words(budget: Budget, words: list[str], parse: Callable[[str], _Parsed]) -> list[_Parsed]:
    budget.limits.require("max_commands", len(words))
    parsed: list[_Parsed] = []
    try:
        parsed.extend(map(parse, paced(words)))
    except ValueError as error:
        raise InvalidInput(f"commands[{len(parsed)}]", str(error)) from None
    return parsed


def split_code(budget: Budget, code: bytes) -> list[Word]:
    try:
        words = split(code)
    except ValueError as error:
        raise InvalidInput("code", str(error)) from None
    budget.limits.require("max_commands", len(words))
    return words


def _from_code(budget: Budget, revision: Revision, code: bytes) -> Sequence[Command]:
    decode = revision.encodings.decode
    budget.limits.require("max_commands", len(code) // 8)
    if words := numbered(code):
        budget.limits.require("max_commands", len(words.order))
        return Repeats(list(map(decode, paced(words.distinct))), words.order)
    return list(map(decode, paced(split_code(budget, code))))


def header_of(revision: Revision, record: Bundle, field: str) -> tuple[Command, ...]:
    try:
        return commands_of(revision, record)
    except InvalidInput as error:
        raise InvalidInput(f"{field}.{error.field}", error.cause) from None


def _from_records(budget: Budget, revision: Revision, records: Sequence[Bundle]) -> Submission:
    budget.limits.require("max_commands", 2 * len(records))
    commands: list[Command] = []
    ends = []
    known: dict[int, tuple[Command, ...]] = {}  # by identity, since hashing a record is slow
    for number, record in enumerate(paced(records)):
        if id(record) not in known:
            header = header_of(revision, record, f"bundles[{number}]")
            known[id(record)] = (*header, STOP)
        commands += known[id(record)]
        ends.append(len(commands))
    budget.limits.require("max_commands", len(commands))
    return Submission(commands, ends=ends)


def instruction_of(revision: Revision, given: execution.Instruction) -> DirectInstruction:
    try:
        operation = revision.find(given.op)
        operands = {
            name: _operand(name, value) if name in operation.operands else value
            for name, value in given.operands.items()
        }
        return DirectInstruction.of(revision, given.op, operands)
    except InvalidInput as error:
        raise InvalidInput(f"instruction.{error.field}", error.cause) from None


def _operand(name: str, value: Any) -> object:
    try:
        if name.startswith(("source", "destination")):
            return tile_name(to_tile_name(value))
        if name == "comparison":
            return Comparison.parse(str(value))
        if name == "numeric_control":
            return _numeric_control(value)
        return int(value) if isinstance(value, bool) else to_integer(value)
    except ValueError as error:
        raise InvalidInput(f"operands.{name}", str(error)) from None


def _numeric_control(value: object) -> tuple[Rounding | None, bool]:
    expected = 'expected an object such as {"rounding_mode": "RTZ", "saturating": true}'
    try:
        record = BundleDataAttributes.model_validate(value)
    except ValidationError:
        raise ValueError(expected) from None
    if record.model_fields_set - {"rounding_mode", "saturating"}:
        raise ValueError(expected)
    return Rounding[record.rounding_mode] if record.rounding_mode else None, record.saturating
