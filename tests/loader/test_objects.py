"""Linking. Expected words are worked out from each relocation's definition."""

import io
from itertools import accumulate

import pytest
from elftools.elf.elffile import ELFFile

from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.words import split
from ptosim.engine.loader import load
from ptosim.engine.revisions import DEFAULT
from tests.loader.elves import COMMON, DATA, FUNC, OBJECT, WEAK, Section, an_object, code, elf
from tests.programs import program

LONG_DIRECT, LONG_COND = "000020010000000f", "000030010000000f"


def loaded(data):
    return load(data, "k.o", DEFAULT)


def content(image, name):
    address, size, _ = image.symbols[name]
    segment = next(each for each in image.segments if address in each.span)
    return segment.data[address - segment.address :][:size]


def test_every_address_is_filled_in():
    image = loaded(an_object())
    main, helper, table = (image.symbols[name].address for name in ("main", "helper", "table"))
    assert (main, helper, table) == (0x10000, 0x1001E, 0x14000)
    assert content(image, "main") == code(
        "00f2 5356"  # the call and its return address, shortened
        " 00004f87 004c1115"  # 0x4000 on from 0x10004, less 4: the addi is now subi
        " 00004f87 ffcc3129"  # 0x4000 on from 0x1000c, less 4
        " 00004f87 d98170d9"  # 0x4000 on from 0x10014, and 0xec
        " 0800"
    )
    assert content(image, "table") == code(f"{helper + 2:016x} {helper - main:016x}")
    assert (image.symbols["heap"].address, b"", 64 << 30, False) in image.segments


@pytest.mark.parametrize(
    ("start", "gap", "relaxed", "words"),
    [
        (LONG_COND, 4092, True, "7ff4"),
        (LONG_COND, 4094, True, "000400a1"),
        (LONG_DIRECT, 0, False, "0042 0006 0006 0006"),
        ("000041010000000f", 0, True, "00012101"),  # an FP call is a DIRECT block
    ],
)
def test_a_long_branch_takes_the_shortest_form_that_reaches(start, gap, relaxed, words):
    text = Section(".text", code(start) + bytes(gap) + code("0800"))
    relocations = [(0, 33, 1, 0)] + [(0, 7, 0, 0)] * relaxed
    image = loaded(elf([text], [("out", 1, 8 + gap, 2, FUNC)], {1: relocations}))
    assert image.segments[0].data.startswith(code(words))


def test_what_the_object_lacks_stops_it_only_when_needed():
    text = Section(".text", code(f"{LONG_DIRECT} 00000f87 00000f87"))
    symbols = [("puts", 0, 0, 0, FUNC), ("table", 0, 0, 0, OBJECT), ("maybe", 0, 0, 0, WEAK)]
    relocations = [(0, 33, 1, 0), (0, 7, 0, 0), (8, 2, 2, 0), (12, 2, 3, 0)]
    image = loaded(elf([text], symbols, {1: relocations}))
    assert "does not define puts, table:" in image.warnings[0].message
    called = 0x10000 + 2 * (split(image.segments[0].data)[0].value >> 4)
    assert "needs puts" in image.foreign[called]
    assert "needs table" in image.foreign[0x10002]
    assert 0x10006 not in image.foreign


def test_a_common_symbol_gets_room():
    image = loaded(elf([Section(".text", code("0800"))], [("buffer", COMMON, 64, 100, OBJECT)]))
    assert image.symbols["buffer"][:2] == (0x14000, 100)


@pytest.mark.parametrize(
    ("section", "relocation", "cause"),
    [
        (1, (0, 15, 1, 0), "relocation 15 at .text.0x0 .* only linx64v5 objects"),
        (2, (0, 10, 1, 0), "relocation 10 at .data.0x0"),
        (1, (0, 2, 1, 0), "not at an instruction that takes it"),
        (1, (0, 8, 1, 1 << 20), "it must be -2048..2047"),
        (1, (0, 8, 9, 0), "its symbol is not in the table"),
        (2, (6, 5, 1, 0), "outside its section"),
        (2, (0, 5, 2, 0), "needs lacking, which it does not define"),
    ],
)
def test_a_relocation_that_cannot_be_applied(section, relocation, cause):
    sections = [Section(".text", code("0002 0800")), Section(".data", bytes(8), DATA)]
    symbols = [("f", 1, 0, 4, FUNC), ("lacking", 0, 0, 0, OBJECT)]
    with pytest.raises(InvalidInput, match=cause):
        loaded(elf(sections, symbols, {section: [relocation]}))


def signed(value, bits):
    return value - (value >> bits - 1 << bits)


def low_part(word):
    if word & 0x7F == 0x15:  # addi or subi
        return -(word >> 20) if word & 0x1000 else word >> 20
    is_store = word & 0x7F == 0x59
    return signed(word >> 25 | word & 0xF80 if is_store else word >> 20, 12)


def by_name(image, address):
    """A symbol and an offset, which do not depend on where the sections were put."""
    spans = {
        name: range(each.address, each.address + each.size) for name, each in image.symbols.items()
    }
    return [(name, address - span.start) for name, span in spans.items() if address in span]


def portable(image, relocations):
    """The words of `main`, with what each relocation filled in given by name."""
    address, words, page = image.symbols["main"].address, [], 0
    for (value, bits), kind in zip(split(content(image, "main")), relocations, strict=True):
        if kind == 2:
            page, value = address + (signed(value >> 12, 20) << 12), value & 0xFFF
        elif kind in (3, 10, 11):
            value = by_name(image, page + low_part(value))
            assert value
        elif kind == "call":
            value &= 0xF
        words.append(value)
        address += bits // 8
    return words


def test_a_real_object_links_as_the_toolchain_linked_it():
    data = program("group_token.o").read_bytes()
    file = ELFFile(io.BytesIO(data))
    table, kinds = file.get_section_by_name(".symtab"), {}
    for each in file.get_section_by_name(".rela.text.main").iter_relocations():
        calls = table.get_symbol(each["r_info_sym"]).name == "memset"
        kinds.setdefault(each["r_offset"], "call" if calls else each["r_info_type"])
    sizes = [word.bits // 8 for word in split(file.get_section_by_name(".text.main").data())]
    relocations = [kinds.get(offset) for offset in accumulate([0, *sizes[:-1]])]
    theirs = loaded(program("group_token.elf").read_bytes())
    assert portable(loaded(data), relocations) == portable(theirs, relocations)
