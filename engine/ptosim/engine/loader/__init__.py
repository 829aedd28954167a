"""Files to images: ELF executables, objects, listings and assembly."""

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.loader.elf import MAGIC, Elf, unusable
from ptosim.engine.loader.executables import load_executable
from ptosim.engine.loader.objects import load_object
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image

__all__ = ["is_elf", "load"]

MAX_FILE_BYTES = 256 << 20


def is_elf(data: bytes) -> bool:
    return data.startswith(MAGIC)


def load(data: bytes, name: str, revision: Revision) -> Image:
    """The program in a file. Raises InvalidInput, AssemblyError or LimitExceeded."""
    if len(data) > MAX_FILE_BYTES:
        raise LimitExceeded("file_bytes", MAX_FILE_BYTES)
    if not is_elf(data):
        raise unusable("this is not an ELF file")
    elf = Elf(data)
    loader = load_object if elf.header.e_type == "ET_REL" else load_executable
    image = loader(elf, name, revision)
    if not image.holds(image.entry):
        raise unusable(f"the entry, {image.entry:#x}, lies in none of the file's segments")
    return image
