"""The tables of an ELF file, each checked against the file's size and the loader's limits."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from elftools.construct import ConstructError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.structs import ELFStructs

from ptosim.engine.asm.errors import printable
from ptosim.engine.errors import LimitExceeded
from ptosim.engine.loader.files import unusable
from ptosim.engine.loader.notes import Note
from ptosim.engine.pace import paced

MACHINE, EARLY_MACHINE = 0xE9, 0x105
"""v5 wrote the second until September 2026."""

MAX_SEGMENTS = 256
MAX_SECTIONS = 16_384
MAX_SYMBOLS = 100_000
MAX_RELOCATIONS = 200_000

_LONGEST_NAME = 1024
_LONGEST_NOTE = 4096

Record = Any
"""One of pyelftools' structures, with fields as the ELF specification names them."""

STRUCTS: Any = ELFStructs(little_endian=True, elfclass=64)
STRUCTS.create_basic_structs()
STRUCTS.create_advanced_structs()


def is_code(section: Record) -> bool:
    return bool(section.sh_flags & SH_FLAGS.SHF_EXECINSTR)


def is_loaded(section: Record) -> bool:
    return bool(section.sh_flags & SH_FLAGS.SHF_ALLOC)


class Elf:
    """pyelftools' `ELFFile` trusts the sizes in a file, so only its structures are used."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.header = header = self._records("the header", STRUCTS.Elf_Ehdr, 0, 1)[0]
        self.machine = int.from_bytes(data[18:20], "little")
        self._require_our_kind()
        if header.e_phnum > MAX_SEGMENTS:
            raise LimitExceeded("elf_segments", MAX_SEGMENTS)
        if header.e_shnum > MAX_SECTIONS or (header.e_shoff and not header.e_shnum):
            raise LimitExceeded("elf_sections", MAX_SECTIONS)
        self.segments = self._records(
            "the table of segments", STRUCTS.Elf_Phdr, header.e_phoff, header.e_phnum
        )
        self.sections = self._records(
            "the table of sections", STRUCTS.Elf_Shdr, header.e_shoff, header.e_shnum
        )

    def _require_our_kind(self) -> None:
        header, identity = self.header, self.header.e_ident
        if identity.EI_DATA != "ELFDATA2LSB":
            raise unusable("this ELF file is not little-endian, as a PTO program is")
        if self.machine not in (MACHINE, EARLY_MACHINE):
            name = str(header.e_machine)
            known = f"{name.removeprefix('EM_')} " if name.startswith("EM_") else ""
            raise unusable(
                f"this ELF file is for another machine, {known}(e_machine {self.machine:#x}); "
                f"PTO's is {MACHINE:#x} or {EARLY_MACHINE:#x}"
            )
        if identity.EI_CLASS != "ELFCLASS64":
            raise unusable("this ELF file is not 64-bit, as a PTO program is")
        if header.e_type not in ("ET_EXEC", "ET_REL"):
            raise unusable(
                f"this ELF file has type {header.e_type}; give a static executable or an object"
            )
        for count, size, structure in (
            (header.e_phnum, header.e_phentsize, STRUCTS.Elf_Phdr),
            (header.e_shnum, header.e_shentsize, STRUCTS.Elf_Shdr),
        ):
            if count and size != structure.sizeof():
                raise unusable(
                    f"the ELF header is damaged: it gives a table entries of {size} bytes"
                )

    def cut(self, what: str, offset: int, size: int) -> bytes:
        if size and offset + size > len(self.data):
            raise unusable(
                f"the ELF file is truncated: {what} ends at byte {offset + size:,}, "
                f"but the file has {len(self.data):,}"
            )
        return self.data[offset : offset + size]

    def _records(self, what: str, structure: Any, offset: int, count: int) -> list[Record]:
        size = structure.sizeof()
        table = self.cut(what, offset, size * count)
        starts = paced(range(0, len(table), size))
        try:
            return [structure.parse(table[at : at + size]) for at in starts]
        except ConstructError as error:
            raise unusable(f"{what} of the ELF file is damaged: {error}") from None

    def table(self, section: Record, structure: Any) -> list[Record]:
        count = section.sh_size // structure.sizeof()
        return self._records(f"section {self.name(section)}", structure, section.sh_offset, count)

    def section(self, index: int) -> Record:
        if index >= len(self.sections):
            raise unusable(f"the ELF file is damaged: it has no section {index}")
        return self.sections[index]

    def content(self, section: Record) -> bytes:
        size = 0 if section.sh_type == "SHT_NOBITS" else section.sh_size
        return self.cut(f"section {self.name(section)}", section.sh_offset, size)

    def name(self, section: Record) -> str:
        return self._string(self.header.e_shstrndx, section.sh_name)

    def _string(self, table: int, offset: int) -> str:
        strings = self.section(table)
        start, size = strings.sh_offset + offset, min(strings.sh_size - offset, _LONGEST_NAME)
        text = self.cut("a table of names", start, max(size, 0)).partition(b"\0")[0]
        return printable(text.decode(errors="replace"))

    @cached_property
    def symbols(self) -> list[tuple[str, Record]]:
        """In the table's order, since relocations give an index."""
        for section in self.sections:
            if section.sh_type == "SHT_SYMTAB":
                if section.sh_size > MAX_SYMBOLS * STRUCTS.Elf_Sym.sizeof():
                    raise LimitExceeded("elf_symbols", MAX_SYMBOLS)
                records = paced(self.table(section, STRUCTS.Elf_Sym))
                return [(self._string(section.sh_link, each.st_name), each) for each in records]
        return []

    def relocations(self) -> Iterator[tuple[int, list[Record]]]:
        """Those of each section that is loaded, with its index."""
        tables = [
            each
            for each in self.sections
            if each.sh_type == "SHT_RELA" and is_loaded(self.section(each.sh_info))
        ]
        if sum(each.sh_size for each in tables) > MAX_RELOCATIONS * STRUCTS.Elf_Rela.sizeof():
            raise LimitExceeded("elf_relocations", MAX_RELOCATIONS)
        return ((each.sh_info, self.table(each, STRUCTS.Elf_Rela)) for each in tables)

    @cached_property
    def note(self) -> Note | None:
        for section in self.sections:
            if section.sh_type == "SHT_NOTE" and self.name(section) == ".note.pto.isa":
                header = self._records("the note", STRUCTS.Elf_Nhdr, section.sh_offset, 1)[0]
                start = section.sh_offset + STRUCTS.Elf_Nhdr.sizeof() + len(b"PTO\0")
                text = self.cut("the note", start, min(header.n_descsz, _LONGEST_NOTE))
                try:
                    fields = json.loads(text.rstrip(b"\0"))
                    release, encodings = fields["release"], fields["encoding_projection_sha256"]
                except (ValueError, TypeError, KeyError, RecursionError):
                    raise unusable(
                        "the note .note.pto.isa is damaged: it names no release"
                    ) from None
                return Note(printable(str(release)[:20]), str(encodings))
        return None
