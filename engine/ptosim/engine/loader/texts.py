"""Assembly and listings as whole programs."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.layout import Section, SectionPlace, arrange, segments
from ptosim.engine.asm.reader import Reader
from ptosim.engine.asm.revisions import OTHER_REVISION
from ptosim.engine.asm.source import Source
from ptosim.engine.asm.symbols import Equation
from ptosim.engine.isa.registers import WORD_MASK
from ptosim.engine.loader.files import unusable
from ptosim.engine.loader.runtime import runtime
from ptosim.engine.pace import paced
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image, Segment, Symbol
from ptosim.engine.state.notice import Notice


def load_text(text: str, name: str, revision: Revision, origin: int) -> Image:
    reader = Reader(text, revision, name, whole=True)
    source = reader.source
    if not source.next_piece:
        raise unusable("this text holds no instruction")
    start, main = (source.symbols.defined.get(each) for each in ("_start", "main"))
    support = runtime(revision, main if start is None and isinstance(main, SectionPlace) else None)
    sections = [*source.sections, *support.source.sections]
    arrange(sections, origin)
    reader.resolve()
    support.resolve()
    implied = reader.column.restore()
    loaded = tuple(segments(sections))
    _require_apart(loaded)
    symbols = dict(symbols_of(reader)) | dict(symbols_of(support))
    lines, end = _lines(source)
    return Image(
        name,
        loaded,
        symbols["_start"].address if "_start" in symbols else next(iter(lines)),
        symbols,
        lines=lines,
        end=end,
        implied=implied,
        foreign={address: reason for address, (_, reason) in reader.refused.items()},
        warnings=tuple(_warnings(reader)),
        listed=reader.listed,
    )


def _lines(source: Source) -> tuple[dict[int, int], int]:
    """By address, in the order of the text, and the address after the last."""
    found, end = {}, 0
    for piece in source.pieces():
        found[piece.address], end = piece.line, piece.address + piece.size
        addresses = accumulate((word.bits >> 3 for word in piece.words), initial=piece.address)
        found.update(paced(zip(addresses, piece.lines, strict=False)))
    return found, end


def _warnings(reader: Reader) -> Iterator[Notice]:
    if refused := reader.refused:
        address, (line, reason) = next(iter(refused.items()))
        message = f"{reason}; ptosim will stop at any of {len(refused)} lines, if it gets there"
        yield Notice(OTHER_REVISION, message, address, line, count=len(refused))


def _require_apart(loaded: tuple[Segment, ...]) -> None:
    for first, second in pairwise(sorted(loaded)):
        if second.address in first.span:
            raise unusable(
                f"this listing has two instructions at {second.address:#x}. If it lists an object, "
                "load the object; if it folds bundles, list it with their code"
            )
    if any(each.span.stop >= 1 << 63 for each in loaded):
        raise unusable("this program lies beyond the addresses that ptosim loads, 2**63")


def symbols_of(reader: Reader) -> Iterator[tuple[str, Symbol]]:
    """A label with no `.size` extends to the next, so that its bytes can be loaded and dumped."""
    source = reader.source
    following: dict[Section, tuple[int, int, int]] = {}
    for name, section, place, after, _ in paced(reversed(source.labels)):
        if name.isdecimal():
            continue
        address = place.address
        next_address, end, size = following.get(section, (-1, section.filled.address, 0))
        if next_address != address:  # else it is another name for the same bytes
            size = end - address
        following[section] = address, after.address, size
        declared = _value(reader, source.sizes[name]) if name in source.sizes else size
        is_function = source.functions.get(name)
        is_object = is_function is False or not section.executable
        symbol = Symbol(address, max(declared, 0), "object" if is_object else "label")
        yield name, symbol._replace(kind="function") if is_function else symbol
    for name, meaning in paced(source.symbols.defined.items()):
        if not isinstance(meaning, SectionPlace):
            yield name, Symbol(_value(reader, meaning) & WORD_MASK, 0, "absolute")


def _value(reader: Reader, meaning: int | Equation) -> int:
    if isinstance(meaning, int):
        return meaning
    try:
        return meaning.value() or 0
    except Refusal as refusal:
        raise reader.error(meaning.scope.line, Refusal(0, refusal.message)) from None
