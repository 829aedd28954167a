"""The part that describes a loaded program. Its bytes are in memory, and are not saved twice."""

from typing import Literal

from attrs import asdict
from pydantic_core import to_json

from ptosim.engine.isa.departures import departures
from ptosim.engine.run.image import Image, Segment, Symbol
from ptosim.engine.state.notice import Notice
from ptosim.schema.fields import Model
from ptosim.service.store.saved import require
from ptosim.service.store.saved.fields import Count, DepartureName, Pe, Word


class _Notice(Model):
    id: str
    message: str
    pc: Word | None
    line: Count | None
    pe: Pe | None
    count: Word
    command: Count | None = None


class _Image(Model):
    name: str
    segments: list[tuple[Word, Word, bool]]
    """Each one's address and size, and whether it is executable."""
    entry: Word
    symbols: dict[str, tuple[Word, Word, Literal["function", "object", "label", "absolute"]]]
    lines: dict[Word, Count]
    end: Word | None
    implied: list[DepartureName]
    foreign: dict[Word, Count]
    """Each word's sentence, by its place among `sentences`."""
    sentences: list[str]
    program_headers: tuple[Word, Count] | None
    warnings: list[_Notice]
    listed: bool = False


def save_image(image: Image) -> bytes:
    sentences = {each: n for n, each in enumerate(dict.fromkeys(image.foreign.values()))}
    saved = {
        "name": image.name,
        "segments": [(each.address, each.size, each.executable) for each in image.segments],
        "entry": image.entry,
        "symbols": dict(image.symbols),
        "lines": dict(image.lines),
        "end": image.end,
        "implied": sorted(each.name for each in image.implied),
        "foreign": {address: sentences[each] for address, each in image.foreign.items()},
        "sentences": list(sentences),
        "program_headers": image.program_headers,
        "warnings": [asdict(each) for each in image.warnings],
        "listed": image.listed,
    }
    return to_json(saved)


def load_image(data: bytes) -> Image:
    saved = _Image.model_validate_json(data)
    known = max(saved.foreign.values(), default=-1) < len(saved.sentences)
    require(known, "a foreign word has no sentence")
    return Image(
        saved.name,
        tuple(Segment(address, b"", size, runs) for address, size, runs in saved.segments),
        saved.entry,
        symbols={name: Symbol(*each) for name, each in saved.symbols.items()},
        lines=saved.lines,
        end=saved.end,
        implied=departures(saved.implied),
        foreign={address: saved.sentences[number] for address, number in saved.foreign.items()},
        program_headers=saved.program_headers,
        warnings=tuple(Notice(**each.model_dump()) for each in saved.warnings),
        listed=saved.listed,
    )
