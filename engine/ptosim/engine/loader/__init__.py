"""Files to images: ELF executables, objects, listings and assembly."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from ptosim.engine.asm import Dialect, list_code, read
from ptosim.engine.asm.layout import TEXT_START, read_only
from ptosim.engine.imports import defer
from ptosim.engine.loader.files import is_elf, require_size, text_of, unusable
from ptosim.engine.loader.notes import overruled, release_of
from ptosim.engine.loader.texts import load_text
from ptosim.engine.pace import require
from ptosim.engine.revisions.catalog import NAMES, named
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image, Segment

if TYPE_CHECKING:
    from ptosim.engine.loader import elf, executables, objects

defer(__name__, "elf", "executables", "objects")

_RECORDS_PER_LINE = 4

__all__ = [
    "choose",
    "dissect",
    "is_elf",
    "listing",
    "load",
    "load_fragment",
    "overruled",
    "text_of",
]


def choose(data: bytes, asked: str | None, default: Revision) -> Revision:
    """That of an ELF file's note, else the one `asked` for, else the default.

    Raises Unimplemented if the note names one that is not served.
    """
    require_size(data)
    note = elf.Elf(data).note if is_elf(data) else None
    if note and (release := release_of(note, asked)) in NAMES:
        return named(release)
    return named(asked) if asked else default


def load(data: bytes, name: str, revision: Revision, origin: int = TEXT_START) -> Image:
    """The program in a file. Assembly is laid out from `origin`.

    Raises InvalidInput, AssemblyError or LimitExceeded.
    """
    if is_elf(data):
        return dissect(data, name, revision).image
    return _entered(load_text(text_of(data), name, revision, origin))


def load_fragment(data: bytes, name: str, revision: Revision, origin: int) -> Image:
    """As `load`, but code that needs no addresses lies end to end, whichever a listing gives it."""
    text = None if is_elf(data) else read(text_of(data), revision, name)
    if not (text and text.straight and text.words):
        return load(data, name, revision, origin)
    code = b"".join(map(bytes, text.words))
    addresses = accumulate((word.bits // 8 for word in text.words), initial=origin)
    lines = zip(addresses, text.lines, strict=False)
    segment = Segment(origin, code, len(code), True)
    return Image(name, (segment,), origin, lines=dict(lines), end=segment.span.stop)


class Dissection(NamedTuple):
    image: Image
    code: Sequence[Segment]
    constants: Sequence[Segment]
    """What the file marks as read-only."""


def dissect(data: bytes, name: str, revision: Revision) -> Dissection:
    """An ELF file's program, and which of its bytes are what. An object is linked first."""
    require_size(data)
    file = elf.Elf(data)
    if file.header.e_type == "ET_REL":
        image, sections = objects.link_object(file, name, revision)
        code, constants = [], [*read_only(sections)]
    else:
        image = executables.load_executable(file, name, revision)
        code, constants = executables.code_of(file), executables.constants_of(file)
    linked = [segment for segment in image.segments if segment.executable]
    return Dissection(_entered(image), code or linked, constants)


def listing(data: bytes, name: str, revision: Revision, dialect: Dialect = Dialect.v5) -> str:
    """The code of an ELF file as text, with its symbols."""
    image, code, _ = dissect(data, name, revision)
    lines = []
    for line in list_code(code, image, revision, dialect):
        lines.append(f"{line}\n")
        require("max_records", _RECORDS_PER_LINE * len(lines))
    return "".join(lines)


def _entered(image: Image) -> Image:
    if not image.holds(image.entry):
        raise unusable(f"the entry, {image.entry:#x}, lies in none of the file's segments")
    return image
