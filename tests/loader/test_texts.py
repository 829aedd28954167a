"""Assembly and listings as whole programs, and images as listings."""

import re

import pytest

from ptosim.engine import loader
from ptosim.engine.asm import block_around
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.departures import Departure
from ptosim.engine.revisions import DEFAULT
from tests.asm.tools import content, load, memory, read
from tests.loader.elves import FUNC, an_object, code, executable
from tests.programs import program

OLD_ADD, NEW_ADD = "00310205 add a0, a1, ->a2", "06310205 add a0, a1, ->a2"
OLD_BFI = "103e 2fcd 018c hl.bfi t#1, t#1, 4, 4, ->t"


def listed(*lines):
    return load("".join(f"{0x1000 + 0x10 * n:x}: {line}\n" for n, line in enumerate(lines)))


def without_code(listing):
    return re.sub(r"(?m)^( *[0-9a-f]+:)(?: [0-9a-f]{4,8})+ +", r"\1 ", listing)


def test_the_entry_is_start_else_a_call_of_main_else_the_first_instruction():
    assert load("BSTOP\n_start: BSTOP\nmain: BSTOP").entry == 0x10004
    plain = load("BSTOP\nBSTOP", origin=0x7F000000)
    assert (plain.entry, plain.end, plain.lines) == (
        0x7F000000,
        0x7F000008,
        {0x7F000000: 1, 0x7F000004: 2},
    )
    called = load("BSTOP\nmain: BSTOP")
    assert called.entry > called.end
    assert block_around(lambda *span: memory(called, *span), called.entry, DEFAULT, called)[
        0
    ].text == ("C.BSTART.STD DIRECT, 0x10004 <main>")


@pytest.mark.parametrize(
    ("lines", "implied", "first"),
    [
        ([OLD_ADD], {Departure.modifiers}, "00310205"),
        ([NEW_ADD], set(), "06310205"),
        ([OLD_ADD, NEW_ADD], set(), "06310205"),
        ([OLD_ADD, "add a0, a1, ->a2"], set(), "06310205"),
        ([OLD_BFI, NEW_ADD], {Departure.bfi}, "018c2fcd103e"),
        (["102e 224d 0031 hl.bfi a0, a1, 2, 4, ->a2"], set(), "0031224d102e"),
    ],
)
def test_in_a_listing_the_text_decides_the_departures(lines, implied, first):
    image = listed(*lines)
    assert (image.implied, image.segments[0].data) == (implied, code(first))


def test_a_line_of_another_revision_stops_only_a_run_that_gets_there():
    image = listed("0800 C.BSTART.STD", "000fe813 B.IOT mask=1111, last, ->t<1KB>", "B.TEXT 0x10")
    assert "this text encodes as 0x000a6e13" in image.foreign[0x1010]
    assert "older revision" in image.foreign[0x1020]
    assert [(each.id, each.line, each.count) for each in image.warnings] == [
        ("load.other-revision", 2, 2)
    ]


def test_an_object_in_a_listing_is_loaded():
    image = load("1000: 0000 C.BSTOP\n0000000000002000 <one>:\n2000: 00 00 80 3f     ...?")
    assert content(image, "one") == code("3f800000")


def test_a_folded_bundle_that_comes_out_shorter_runs_on_into_the_next():
    image = load("1000: TABS <FP32>, T#1, ->T<128B>\n100c: BSTOP")
    assert memory(image, 0x1008, 8) == code("0800 0800 00000001")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "holds no instruction"),
        (b"MZ\x90\0\3\0", "neither an ELF file nor text"),
        (b"0000 <f>:\n0: 0800 C.BSTART.STD\n0000 <g>:\n0: 0000 C.BSTOP", "load the object"),
    ],
)
def test_what_is_no_program(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        loader.load(data, "k", DEFAULT)


def test_an_elf_file_lists_with_symbols_targets_and_its_own_modifiers():
    symbols = [("_start", 1, 0x10000, 8, FUNC)]
    data = executable("0004 00310205 0012 fff0", symbols=symbols, machine=0x105)
    assert loader.listing(data, "k", DEFAULT).splitlines() == [
        "",
        "0000000000010000 <_start>:",
        "   10000: 0004         C.BSTART.STD COND, 0x10000 <_start>",
        "   10002: 00310205     add a0, a1, ->a2",
        "   10006: 0012         C.BSTART.STD DIRECT, 0x10008 <_start+0x8>",
        "   10008: fff0         <unknown>  // this file seems to be from another revision of the "
        "ISA than 0.58.5",
    ]


def test_the_listing_of_an_object_loads_as_the_same_code():
    linked = loader.load(an_object(), "k.o", DEFAULT)
    again = load(loader.listing(an_object(), "k.o", DEFAULT))
    assert memory(again, 0x10000, 0x100) == memory(linked, 0x10000, 0x100)
    assert again.entry == linked.entry


@pytest.mark.parametrize(
    ("line", "lines"), [(2, [1, 2, 3]), (1, [1, 2, 3]), (5, [4, 5, 6]), (7, [7]), (8, [8])]
)
def test_the_block_around_an_address(line, lines):
    image = load(
        "C.BSTART.STD\nhl.lis 1, ->a0\nc.movi 1, ->t\nBSTART.TLOAD FP32\nC.B.DIMI 1, ->lb0\nBSTOP\n"
        "c.movi 2, ->t\nC.BSTART.STD"
    )
    pc = next(address for address, number in image.lines.items() if number == line)
    block = block_around(lambda *span: memory(image, *span), pc, DEFAULT, image)
    assert [image.lines[each.address] for each in block] == lines


@pytest.mark.parametrize("name", ["group_token", "group_token_vec_mt"])
def test_a_real_listing_is_its_executables_code(name):
    data, text = program(f"{name}.elf").read_bytes(), program(f"{name}.diss").read_text()
    real, image = loader.load(data, name, DEFAULT), load(text)
    span = real.segments[1].address, real.segments[1].size
    assert memory(image, *span) == memory(real, *span)
    assert (image.entry, image.foreign.keys()) == (real.entry, real.foreign.keys())
    assert image.implied == {Departure.modifiers}


def test_a_real_listing_means_the_same_without_its_code_and_as_we_print_it():
    text = program("group_token.diss").read_text()
    ours = loader.listing(program("group_token.elf").read_bytes(), "k", DEFAULT)
    assert read(text).commands == read(without_code(text)).commands == read(ours).commands
    assert len(read(text).commands) == 306


@pytest.mark.full
def test_every_older_listing_is_called_so():
    for path in program("older").glob("*.elf.diss"):
        assert "revision" in load(path.read_text()).warnings[0].message, path
