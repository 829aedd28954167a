"""Files to images: ELF executables, objects, listings and assembly."""

from ptosim.engine.asm import Dialect, list_code
from ptosim.engine.asm.layout import TEXT_START
from ptosim.engine.errors import LimitExceeded
from ptosim.engine.loader.elf import MAGIC, Elf, unusable
from ptosim.engine.loader.executables import code_of, load_executable
from ptosim.engine.loader.objects import load_object
from ptosim.engine.loader.texts import load_text
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image

__all__ = ["is_elf", "listing", "load"]

MAX_FILE_BYTES = 256 << 20


def is_elf(data: bytes) -> bool:
    return data.startswith(MAGIC)


def load(data: bytes, name: str, revision: Revision, origin: int = TEXT_START) -> Image:
    """The program in a file. Assembly is laid out from `origin`.

    Raises InvalidInput, AssemblyError or LimitExceeded.
    """
    if len(data) > MAX_FILE_BYTES:
        raise LimitExceeded("file_bytes", MAX_FILE_BYTES)
    if is_elf(data):
        elf = Elf(data)
        loader = load_object if elf.header.e_type == "ET_REL" else load_executable
        image = loader(elf, name, revision)
    elif b"\0" in data:
        raise unusable("this is neither an ELF file nor text in UTF-8")
    else:
        image = load_text(data.decode("utf-8-sig", errors="replace"), name, revision, origin)
    if not image.holds(image.entry):
        raise unusable(f"the entry, {image.entry:#x}, lies in none of the file's segments")
    return image


def listing(data: bytes, name: str, revision: Revision, dialect: Dialect = Dialect.v5) -> str:
    """The code of an ELF file as text, with its symbols. An object is linked first."""
    image, elf = load(data, name, revision), Elf(data)
    linked = [segment for segment in image.segments if segment.executable]
    code = code_of(elf) if elf.header.e_type == "ET_EXEC" else []
    return "".join(f"{line}\n" for line in list_code(code or linked, image, revision, dialect))
