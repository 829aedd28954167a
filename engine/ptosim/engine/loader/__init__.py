"""Files to images: ELF executables, objects, listings and assembly."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ptosim.engine.asm import Dialect, list_code, read
from ptosim.engine.asm.layout import TEXT_START, read_only
from ptosim.engine.errors import LimitExceeded
from ptosim.engine.loader.elf import MAGIC, Elf, unusable
from ptosim.engine.loader.executables import code_of, constants_of, load_executable
from ptosim.engine.loader.notes import overruled, release_of
from ptosim.engine.loader.objects import link_object
from ptosim.engine.loader.texts import load_text
from ptosim.engine.revisions.catalog import NAMES, named
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image, Segment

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

MAX_FILE_BYTES = 256 << 20


def is_elf(data: bytes) -> bool:
    return data.startswith(MAGIC)


def choose(data: bytes, asked: str | None, default: Revision) -> Revision:
    """That of an ELF file's note, else the one `asked` for, else the default.

    Raises Unimplemented if the note names one that is not served.
    """
    _require_size(data)
    note = Elf(data).note if is_elf(data) else None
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


def text_of(data: bytes) -> str:
    _require_size(data)
    if b"\0" in data:
        raise unusable("this is neither an ELF file nor text in UTF-8")
    return data.decode("utf-8-sig", errors="replace")


class Dissection(NamedTuple):
    image: Image
    code: Sequence[Segment]
    constants: Sequence[Segment]
    """What the file marks as read-only."""


def dissect(data: bytes, name: str, revision: Revision) -> Dissection:
    """An ELF file's program, and which of its bytes are what. An object is linked first."""
    _require_size(data)
    elf = Elf(data)
    if elf.header.e_type == "ET_REL":
        image, sections = link_object(elf, name, revision)
        code, constants = [], [*read_only(sections)]
    else:
        image = load_executable(elf, name, revision)
        code, constants = code_of(elf), constants_of(elf)
    linked = [segment for segment in image.segments if segment.executable]
    return Dissection(_entered(image), code or linked, constants)


def listing(data: bytes, name: str, revision: Revision, dialect: Dialect = Dialect.v5) -> str:
    """The code of an ELF file as text, with its symbols."""
    image, code, _ = dissect(data, name, revision)
    return "".join(f"{line}\n" for line in list_code(code, image, revision, dialect))


def _require_size(data: bytes) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise LimitExceeded("file_bytes", MAX_FILE_BYTES)


def _entered(image: Image) -> Image:
    if not image.holds(image.entry):
        raise unusable(f"the entry, {image.entry:#x}, lies in none of the file's segments")
    return image
