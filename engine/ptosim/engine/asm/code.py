"""The instructions in a program's memory, listed as objdump lists them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from ptosim.engine.asm.assembly import Assembly
from ptosim.engine.asm.printer import UNOFFICIAL, format_command
from ptosim.engine.asm.spellings import Dialect
from ptosim.engine.asm.statements import syntax_of
from ptosim.engine.isa.commands import Command, Illegal, Opening, Stop
from ptosim.engine.isa.words import Word, length_bits
from ptosim.engine.pace import paced, require
from ptosim.engine.revisions.departures import as_meant
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image, Segment, Symbol

_LINES_EACH_WAY = 16
_FURTHEST_BACK = 1 << 18
_LONGEST_WORD = 8


class ListedLine(NamedTuple):
    address: int
    word: Word
    text: str

    def __str__(self) -> str:
        return f"{self.address:8x}: {str(self.word)[2:]:<12} {self.text}"


def words_in(code: Iterable[Segment], symbols: Mapping[str, Symbol]) -> Iterator[tuple[int, Word]]:
    """Each instruction with its address. Objects that lie among them are passed over."""
    return paced(_words_in(code, symbols))


def _words_in(code: Iterable[Segment], symbols: Mapping[str, Symbol]) -> Iterator[tuple[int, Word]]:
    objects = {each.address: each.size for each in symbols.values() if each.kind == "object"}
    for address, data, *_ in code:
        offset = 0
        while offset < len(data):
            if size := objects.get(address + offset):
                offset += size + size % 2
                continue
            bits = length_bits(data[offset])
            end = offset + bits // 8
            if end <= len(data):
                yield address + offset, Word(int.from_bytes(data[offset:end], "little"), bits)
            offset = end


class _Lister:
    def __init__(self, revision: Revision, image: Image | None, dialect: Dialect) -> None:
        self.revision, self.image, self.dialect = revision, image, dialect
        self.reading = UNOFFICIAL | image.implied if image else UNOFFICIAL
        symbols = image.symbols.items() if image else ()
        self.names = {s.address: name for name, s in symbols if s.kind != "absolute"}
        self.names |= {s.address: name for name, s in symbols if s.kind == "function"}

    def command(self, word: Word) -> Command:
        return as_meant(self.revision.encodings.decode(word), self.revision, self.reading)

    def line(self, address: int, word: Word) -> ListedLine:
        command = self.command(word)
        if self.image and address in self.image.foreign:
            return ListedLine(address, word, f"<unknown>  // {self.image.foreign[address]}")
        if isinstance(command, Illegal):
            return ListedLine(address, word, f"<unknown>  // {command.reason}")
        text = format_command(command, self.revision, self.dialect, address)
        target = syntax_of(self.revision).target(command, address)
        if target in self.names:
            text += f" <{self.names[target]}>"
        elif target is not None and self.image and (place := self.image.place(target)).symbol:
            text += f" <{place.symbol}+{place.offset:#x}>"
        return ListedLine(address, word, text)


def list_code(
    code: Iterable[Segment], image: Image, revision: Revision, dialect: Dialect = Dialect.v5
) -> Iterator[str]:
    """The lines of a listing, with symbols and targets. The reader takes them back."""
    lister = _Lister(revision, image, dialect)
    for address, word in words_in(code, image.symbols):
        if address in lister.names:
            yield ""
            yield f"{address:016x} <{lister.names[address]}>:"
        yield str(lister.line(address, word))


def decode_image(
    image: Image, code: Iterable[Segment], constants: Iterable[Segment], revision: Revision
) -> Assembly:
    """An image's code as commands. Its foreign words count as unresolved."""
    addresses, words = [], []
    for address, word in words_in(code, image.symbols):
        addresses.append(address)
        words.append(word)
        require("max_commands", len(words))
    commands = tuple(map(revision.encodings.decode, paced(words)))
    positions, syntax = {address: n for n, address in enumerate(addresses)}, syntax_of(revision)
    unresolved = frozenset(positions[each] for each in image.foreign if each in positions)
    targets = {}
    for position, command in enumerate(paced(commands)):
        if (target := syntax.target(command, addresses[position])) is not None:
            targets[position] = None if position in unresolved else positions.get(target)
    places = {name: x.address for name, x in image.symbols.items() if x.kind != "absolute"}
    labels = {
        name: positions[at] for name, at in {"": image.entry, **places}.items() if at in positions
    }
    return Assembly(
        image.name,
        revision,
        commands,
        lines=(),
        source=(),
        words=tuple(words),
        addresses=tuple(addresses),
        labels=labels,
        targets=targets,
        straight=False,
        unresolved=unresolved,
        constants=tuple(constants),
    )


def block_around(
    read: Callable[[int, int], bytes], pc: int, revision: Revision, image: Image | None = None
) -> list[ListedLine]:
    """The block that holds `pc`, or the part of a long one that is near it.

    `read` gives the bytes at an address, and may give fewer than it is asked for.
    """
    lister = _Lister(revision, image, Dialect.v5)

    def opens(word: Word) -> bool:
        return isinstance(lister.command(word), Opening)

    def words(start: int, size: int) -> Iterator[tuple[int, Word]]:
        return words_in([Segment(start, read(start, size), size)], {})

    # Code cannot be read backwards, so this reads up from a place where an instruction begins.
    start = _start_before(pc, image) if image else pc
    before: deque[tuple[int, Word]] = deque(maxlen=_LINES_EACH_WAY)
    reached = start
    for address, word in words(start, pc - start):
        if opens(word):
            before.clear()
        before.append((address, word))
        if isinstance(lister.command(word), Stop):
            before.clear()
        reached = address + word.bits // 8
    block: list[tuple[int, Word]] = []
    for address, word in islice(words(pc, _LINES_EACH_WAY * _LONGEST_WORD), _LINES_EACH_WAY):
        if block and (opens(word) or address == (image and image.end)):
            break
        block.append((address, word))
        if isinstance(lister.command(word), Stop):
            break
    if reached == pc and not (block and opens(block[0][1])):
        block[:0] = before
    return [lister.line(*each) for each in block]


def _start_before(pc: int, image: Image) -> int:
    starts = [each.address for each in image.segments if pc in each.span]
    starts += [each.address for each in image.symbols.values() if each.kind == "function"]
    starts += [address for address in image.lines if address < pc - _LINES_EACH_WAY * _LONGEST_WORD]
    return max((each for each in starts if 0 <= pc - each <= _FURTHEST_BACK), default=pc)
