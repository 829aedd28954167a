"""Linked ELF files."""

from collections.abc import Callable, Iterable
from typing import Literal

from elftools.elf.constants import P_FLAGS, SH_FLAGS

from ptosim.engine.asm.code import words_in
from ptosim.engine.asm.layout import MAX_IMAGE_BYTES
from ptosim.engine.errors import LimitExceeded
from ptosim.engine.isa.departures import Departure
from ptosim.engine.loader.elf import EARLY_MACHINE, Elf, Record, is_code, is_loaded
from ptosim.engine.loader.files import unusable
from ptosim.engine.loader.foreign import survey
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image, Segment, Symbol

_KINDS: dict[str, Literal["function", "object", "label"]] = {
    "STT_FUNC": "function",
    "STT_OBJECT": "object",
    "STT_NOTYPE": "label",
}


def load_executable(elf: Elf, name: str, revision: Revision) -> Image:
    if any(each.p_type in ("PT_INTERP", "PT_DYNAMIC") for each in elf.segments):
        raise unusable("this ELF file is linked dynamically; link it with -static")
    segments = _segments(elf)
    symbols = symbol_table(elf, lambda _, each: Symbol(each.st_value, each.st_size))
    foreign, warnings = survey(elf, words_in(code_of(elf), symbols), revision)
    return Image(
        name,
        segments,
        elf.header.e_entry,
        symbols,
        implied=implied(elf),
        foreign=foreign,
        program_headers=_program_headers(elf),
        warnings=tuple(warnings),
    )


def implied(elf: Elf) -> frozenset[Departure]:
    early = elf.machine == EARLY_MACHINE
    return frozenset([Departure.modifiers, Departure.bfi] if early else [])


def symbol_table(elf: Elf, locate: Callable[[int, Record], Symbol | None]) -> dict[str, Symbol]:
    """Of symbols with one name the last is kept, and ELF puts the global ones last."""
    symbols = {}
    for index, (name, each) in enumerate(elf.symbols):
        kind = _KINDS.get(each.st_info.type)
        if name and kind and each.st_shndx != "SHN_UNDEF" and (symbol := locate(index, each)):
            symbols[name] = symbol._replace(kind="absolute" if each.st_shndx == "SHN_ABS" else kind)
    return symbols


def code_of(elf: Elf) -> list[Segment]:
    """Sections tell code from constants, which a segment may hold together."""
    code = [each for each in elf.sections if is_code(each) and is_loaded(each)]
    require_room(each.sh_size for each in code if each.sh_type != "SHT_NOBITS")
    return [Segment(each.sh_addr, elf.content(each), each.sh_size, True) for each in code]


def constants_of(elf: Elf) -> list[Segment]:
    fixed = [x for x in elf.sections if is_loaded(x) and not x.sh_flags & SH_FLAGS.SHF_WRITE]
    require_room(each.sh_size for each in fixed if each.sh_type != "SHT_NOBITS")
    return [Segment(each.sh_addr, elf.content(each), each.sh_size) for each in fixed]


def _segments(elf: Elf) -> tuple[Segment, ...]:
    loaded = {n: s for n, s in enumerate(elf.segments) if s.p_type == "PT_LOAD" and s.p_memsz}
    if not loaded:
        raise unusable("this ELF file has no segment to load")
    segments, total = [], 0
    for number, each in loaded.items():
        data = elf.cut(f"segment {number}", each.p_offset, each.p_filesz)
        require_room([total := total + len(data)])
        if each.p_filesz > each.p_memsz:
            raise unusable(f"segment {number} has more bytes in the file than in memory")
        if each.p_vaddr + each.p_memsz >= 1 << 63:
            raise unusable(f"segment {number} lies beyond the addresses that ptosim loads, 2**63")
        segments.append(
            Segment(each.p_vaddr, data, each.p_memsz, bool(each.p_flags & P_FLAGS.PF_X))
        )
    return tuple(segments)


def require_room(sizes: Iterable[int]) -> None:
    """Many segments may name the same bytes of the file."""
    if sum(sizes) > MAX_IMAGE_BYTES:
        raise LimitExceeded("image_bytes", MAX_IMAGE_BYTES)


def _program_headers(elf: Elf) -> tuple[int, int] | None:
    offset = elf.header.e_phoff
    for each in elf.segments:
        if each.p_type == "PT_LOAD" and 0 <= offset - each.p_offset < each.p_filesz:
            return each.p_vaddr + offset - each.p_offset, len(elf.segments)
    return None
