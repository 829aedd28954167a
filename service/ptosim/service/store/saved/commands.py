"""A bundle's header, saved as machine words with the little that a word cannot say."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from attrs import evolve
from pydantic import Field

from ptosim.engine.bundle.bundle import Bundle, extend
from ptosim.engine.isa import commands as isa
from ptosim.engine.isa.registers import PES, Relative, SourceField, TileName
from ptosim.engine.revisions.revision import Revision, opened
from ptosim.schema.fields import Model
from ptosim.service.store.saved import require
from ptosim.service.store.saved.fields import Word

_READINGS = {SourceField: "field", Relative: "relative", int: "absolute"}


class SavedCommand(Model):
    word: Annotated[str, Field(max_length=18)]
    latched: tuple[Word, ...] = ()
    """The value on each PE of the register that the command read."""
    sources: tuple[Literal["field", "relative", "absolute"], ...] = ()
    """How each source of a B.IOT is read. `field` leaves that to the session's `tile_names`."""


def save_header(commands: Sequence[isa.Command], revision: Revision) -> list[dict[str, Any]]:
    return [_save(command, revision) for command in commands]


def _save(command: isa.Command, revision: Revision) -> dict[str, Any]:
    saved: dict[str, Any] = {"word": str(revision.encodings.encode(command))}
    if isinstance(command, isa.Latching):
        saved["latched"] = command.latched
    elif isinstance(command, isa.TileBinding):
        saved["sources"] = [_READINGS[type(name)] for name in command.sources]
    return saved


def load_header(saved: Sequence[SavedCommand], revision: Revision) -> Bundle | None:
    """The bundle is built as a program builds it, so the same rules hold. Raises Trap if not."""
    bundle = None
    for command in (_load(each, revision) for each in saved):
        if bundle is None and isinstance(command, isa.Opening):
            bundle = opened(revision, command)
        else:
            require(isinstance(command, isa.HeaderCommand), "a word does not belong in a header")
            bundle = extend(bundle, command)
    return bundle


def _load(saved: SavedCommand, revision: Revision) -> isa.Command:
    command = revision.encodings.decode_hex(saved.word)
    if isinstance(command, isa.Latching):
        expected = len(PES) if command.register else 0
        require(len(saved.latched) == expected, f"{saved.word} latches {expected} values")
        return evolve(command, latched=saved.latched)
    if isinstance(command, isa.TileBinding):
        require(len(saved.sources) == len(command.sources), f"{saved.word} has other sources")
        return evolve(command, sources=tuple(map(_read, command.sources, saved.sources)))
    return command


def _read(field: Any, reading: str) -> TileName:
    name: TileName = {"field": field, "relative": field.relative, "absolute": field.value}[reading]
    return name
