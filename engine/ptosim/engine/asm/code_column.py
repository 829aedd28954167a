"""Holding the code that a listing shows against its text."""

from collections.abc import Sequence
from operator import not_

from attrs import evolve

from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.layout import Section, SectionPlace
from ptosim.engine.asm.printer import format_command, reread
from ptosim.engine.asm.revisions import other_revision
from ptosim.engine.asm.source import Statement
from ptosim.engine.isa.commands import (
    BlockStart,
    Command,
    Illegal,
    ScalarBinding,
    ScalarInstruction,
    SharedBinding,
    Start,
    TileBinding,
    Transfer,
    keeping,
)
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.words import split
from ptosim.engine.revisions.departures import as_meant, departure_of
from ptosim.engine.revisions.revision import Revision

_RENUMBERING = (Departure.modifiers, Departure.bfi)


class Disagreement(Refusal):
    """The text is readable, but it is not what the code says."""


class CodeColumn:
    """Where the two differ by a departure, the text's meaning is kept, and the code is noted."""

    def __init__(self, revision: Revision) -> None:
        self.revision, self.decode = revision, revision.encodings.decode
        self._departing: dict[Departure, list[tuple[SectionPlace, bytes]]] = {}
        self._conforming: set[Command] = set()

    def trust(self, code: bytes) -> Statement:
        try:
            words = tuple(split(code))
        except ValueError as error:
            raise Disagreement(0, str(error)) from None
        return Statement(tuple(map(self.decode, words)), words, code)

    def compare(self, text: Statement, code: bytes, section: Section) -> Statement:
        """What a line means, that comes next in a section."""
        if not code or code == text.code:
            if departure_of(text.commands[0], self.revision):
                self._conforming.add(text.commands[0])
            return text
        shown = self.trust(code)
        if len(text.commands) == 1 == len(shown.commands):
            for departure in _RENUMBERING:
                if meant := self._meant(text.commands[0], shown.commands[0], departure):
                    self._departing.setdefault(departure, []).append((section.here, code))
                    word = self.revision.encodings.encode(meant)
                    return Statement((meant,), (word,), bytes(word))
        if self._agree(text.commands, shown.commands):
            return shown
        given, wanted = (" ".join(map(str, each.words[:8])) for each in (shown, text))
        if len(shown.words) == 1:
            given += f" ({format_command(shown.commands[0], self.revision)})"
        raise Disagreement(
            0,
            f"the code is {given}, but this text encodes as {wanted}: "
            f"they agree only in another revision of the ISA than {self.revision.name}",
        )

    def _meant(self, text: Command, shown: Command, departure: Departure) -> Command | None:
        if not isinstance(shown, ScalarInstruction):
            return None
        meant = as_meant(shown, self.revision, frozenset([departure]))
        if departure is Departure.bfi is departure_of(shown, self.revision):
            old = dict(shown.fields)  # its text gave a byte offset and a count of bytes
            fields = old | {"immr": old["imms"], "imms": old["immr"] + 1}
            if text == evolve(shown, fields=tuple(fields.items())):
                return meant
        return meant if text == meant != shown else None

    def _agree(self, text: Sequence[Command], shown: Sequence[Command]) -> bool:
        first, other = text[0], shown[0]
        if isinstance(first, BlockStart):
            # A branch has forms of several lengths, some of which only the toolchain knows.
            if isinstance(other, Illegal):
                return first.transfer is not Transfer.FALL
            return isinstance(other, BlockStart) and _branch(first) == _branch(other)
        if len(text) > 1:
            # A folded bundle leaves out defaults and the order of commands; its code has them.
            return _gist(text) == _gist(shown)
        respelt = reread(format_command(other, self.revision), self.revision)
        spellings = other, _without_zeros(other), respelt and respelt.commands[0]
        return len(shown) == 1 and (first in spellings or keeping(first) in spellings)

    def excuse(self, refusal: Refusal, text: str, code: bytes) -> Statement | None:
        """Tools have spellings for scalar instructions that ptosim lacks. Their code will do."""
        mnemonic = text.split(None, 1)[0].lower()
        if not code or isinstance(refusal, Disagreement) or other_revision(mnemonic):
            return None
        statement = self.trust(code)
        command = statement.commands[0]
        if isinstance(command, ScalarInstruction) and mnemonic.startswith(command.mnemonic.lower()):
            self._conforming.add(command)
            return statement
        return None

    def restore(self) -> frozenset[Departure]:
        """Put the listing's own code back, under each departure that all of its lines follow."""
        implied = frozenset(
            departure
            for departure in self._departing
            if all(
                as_meant(each, self.revision, frozenset([departure])) == each
                for each in self._conforming
            )
        )
        for departure in implied:
            for place, code in self._departing[departure]:
                place.write(code)
        return implied


def _branch(start: BlockStart) -> tuple[object, ...]:
    return start.kind or "STD", start.transfer, start.offset


def _without_zeros(command: Command) -> Command:
    """Some tools print `[zero, s5]` as `[s5]`."""
    if not isinstance(command, ScalarBinding):
        return command
    return evolve(command, sources=tuple(sorted(command.sources, key=not_)))


def _gist(commands: Sequence[Command]) -> tuple[object, ...]:
    """A bundle's operation and tiles."""
    tiles = [command for command in commands if isinstance(command, TileBinding)]
    return (
        [command for command in commands if isinstance(command, Start | Illegal)],
        [keeping(command) for command in commands if isinstance(command, SharedBinding)],
        [source for binding in tiles for source in binding.sources],
        [(binding.hand, binding.size_code) for binding in tiles if binding.hand],
    )
