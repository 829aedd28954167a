"""Small ELF files, packed as the ELF specification lays them out."""

import json
import struct
from typing import NamedTuple

PROGBITS, SYMTAB, STRTAB, RELA, NOTE, NOBITS = 1, 2, 3, 4, 7, 8
CODE, DATA = 6, 3
NOTYPE, OBJECT, FUNC, SECTION, WEAK = 0x10, 0x11, 0x12, 0x03, 0x20
ABSOLUTE, COMMON = 0xFFF1, 0xFFF2


class Section(NamedTuple):
    name: str
    data: bytes
    flags: int = CODE
    address: int = 0
    size: int = 0
    """If more than the data."""
    type: int = PROGBITS
    link: int = 0
    info: int = 0


def note(release, encodings="0" * 64):
    text = json.dumps({"encoding_projection_sha256": encodings, "release": release}).encode()
    return Section(
        ".note.pto.isa", struct.pack("<3I", 4, len(text), 1) + b"PTO\0" + text, 2, type=NOTE
    )


def _strings(names):
    table, offsets = b"\0", {"": 0}
    for name in filter(None, names):
        offsets[name] = len(table)
        table += name.encode() + b"\0"
    return table, offsets


def elf(sections, symbols=(), relocations=None, entry=None, machine=0xE9):
    """An executable if it has an entry, else an object. Sections and symbols count from 1.

    A symbol is (name, section, value, size, info), and a section's relocations are each
    (offset, type, symbol, addend).
    """
    names, at = _strings(each[0] for each in symbols)
    table = bytes(24) + b"".join(
        struct.pack("<IBBHQQ", at[name], info, 0, section, value, size)
        for name, section, value, size, info in symbols
    )
    loaded = [each for each in sections if entry is not None and each.address]
    symtab = len(sections) + 1
    sections = [
        *sections,
        Section(".symtab", table, 0, type=SYMTAB, link=symtab + 1),
        Section(".strtab", names, 0, type=STRTAB),
    ]
    for number, records in (relocations or {}).items():
        data = b"".join(struct.pack("<QIIq", *each) for each in records)
        sections.append(Section(".rela", data, 0, type=RELA, link=symtab, info=number))
    titles, at = _strings([*(each.name for each in sections), ".shstrtab"])
    sections.append(Section(".shstrtab", titles, 0, type=STRTAB))
    offset, segments, headers = 64 + 56 * len(loaded), b"", bytes(64)
    for each in sections:
        size = each.size or len(each.data)
        if each in loaded:
            flags = 5 if each.flags == CODE else 6
            segments += struct.pack(
                "<II6Q", 1, flags, offset, each.address, each.address, len(each.data), size, 1
            )
        headers += struct.pack(
            "<II4QIIQQ", at[each.name], each.type, each.flags, each.address, offset,
            size if each.type == NOBITS else len(each.data), each.link, each.info, 2, 0,
        )  # fmt: skip
        offset += len(each.data)
    header = b"\x7fELF\x02\x01\x01" + bytes(9) + struct.pack(
        "<HHIQQQI6H", 1 if entry is None else 2, machine, 1, entry or 0, 64, offset, 0,
        64, 56, len(loaded), 64, len(sections) + 1, len(sections),
    )  # fmt: skip
    return header + segments + b"".join(each.data for each in sections) + headers


def code(text):
    """Bytes from words in hex."""
    return b"".join(bytes.fromhex(word)[::-1] for word in text.split())


def executable(words="0800 0000", *others, **options):
    sections = [Section(".text", code(words), address=0x10000), *others]
    return elf(sections, entry=0x10000, **options)


def an_object():
    """`main` calls `helper`, and takes the address of `table`, which points back at `helper`."""
    long_call = "000040010000000f"
    main = code(f"{long_call} 00000507 00000f87 000c0115 00000f87 000c3129 00000f87 01817059")
    return elf(
        [
            Section(".text.main", main + code("0800")),
            Section(".text.helper", code("3800 029c")),
            Section(".data", bytes(16), DATA),
            Section(".bss", b"", DATA, size=64 << 30, type=NOBITS),
        ],
        [
            ("main", 1, 0, len(main) + 2, FUNC),
            ("helper", 2, 0, 4, FUNC),
            ("table", 3, 0, 16, OBJECT),
            ("", 1, 0, 0, SECTION),
            *(("", 1, offset, 0, NOTYPE) for offset in (12, 20, 28)),
            ("heap", 4, 0, 64 << 30, OBJECT),
        ],
        {
            1: [
                (0, 33, 2, 0), (0, 7, 0, 0), (8, 22, 4, len(main)), (8, 7, 0, 0),
                (12, 2, 3, 0), (16, 3, 5, 0), (20, 2, 3, 8), (24, 10, 6, 0),
                (28, 2, 3, 0x100), (32, 11, 7, 0),
            ],
            3: [(0, 5, 2, 2), (8, 16, 2, 0), (8, 17, 1, 0)],
        },
    )  # fmt: skip
