"""Executables: what is loaded, and what is said of a file that cannot be."""

import struct

import pytest

from ptosim.engine.check import check_file
from ptosim.engine.errors import InvalidInput, LimitExceeded
from ptosim.engine.isa.departures import Departure
from ptosim.engine.loader import load
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.image import Segment, Symbol
from tests.loader.elves import ABSOLUTE, DATA, FUNC, OBJECT, Section, code, executable, note
from tests.programs import program


def loaded(data):
    return load(data, "k.elf", DEFAULT)


def with_field(offset, layout, value):
    data = bytearray(executable())
    struct.pack_into(layout, data, offset, value)
    return bytes(data)


def test_segments_entry_and_symbols():
    heap = Section(".heap", b"\x07", DATA, 0x72000000, 64 << 30)
    symbols = [
        ("_start", 1, 0x10000, 4, FUNC),
        ("heap", 2, 0x72000000, 8, OBJECT),
        ("size", ABSOLUTE, 4, 0, OBJECT),
        ("missing", 0, 0, 0, FUNC),
    ]
    image = loaded(executable("0800 0000", heap, symbols=symbols))
    assert image.segments == (
        Segment(0x10000, code("0800 0000"), 4, True),
        Segment(0x72000000, b"\x07", 64 << 30, False),
    )
    assert image.symbols == {
        "_start": Symbol(0x10000, 4, "function"),
        "heap": Symbol(0x72000000, 8, "object"),
        "size": Symbol(4, 0, "absolute"),
    }
    assert (image.entry, image.implied, image.warnings) == (0x10000, frozenset(), ())


def test_the_early_machine_number_implies_its_departures():
    assert loaded(executable(machine=0x105)).implied >= {Departure.modifiers, Departure.bfi}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (executable()[:40], "truncated: the header ends at byte 64, but the file has 40"),
        (executable()[:-1], "truncated: the table of sections"),
        (with_field(64 + 32, "<Q", 9999), "truncated: segment 0"),
        (executable(machine=62), r"another machine, X86_64 \(e_machine 0x3e\)"),
        (with_field(4, "B", 1), "not 64-bit"),
        (with_field(5, "B", 2), "not little-endian"),
        (with_field(16, "<H", 3), "ET_DYN"),
        (with_field(24, "<Q", 8), "the entry, 0x8, lies in none"),
        (with_field(64, "<I", 3), "linked dynamically"),
        (with_field(64, "<I", 4), "no segment"),
        (with_field(64 + 40, "<Q", 2), "more bytes in the file than in memory"),
        (with_field(64 + 16, "<Q", 2**64 - 2), "beyond the addresses"),
        (executable("0800", note("0.58.5")._replace(data=bytes(32))), "note .* is damaged"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(InvalidInput, match=cause):
        loaded(data)


@pytest.mark.parametrize(("offset", "limit"), [(56, "elf_segments"), (60, "elf_sections")])
def test_too_many_of_a_kind_is_refused_before_any_is_read(offset, limit):
    with pytest.raises(LimitExceeded, match=limit):
        loaded(with_field(offset, "<H", 60_000))


def test_too_many_symbols():
    data = bytearray(executable())
    struct.pack_into("<Q", data, len(data) - 3 * 64 + 32, 24 * 100_001)
    with pytest.raises(LimitExceeded, match="elf_symbols = 100000"):
        loaded(bytes(data))


@pytest.mark.parametrize(
    ("release", "encodings", "named"),
    [("0.58.5", "f1d27469", None), ("0.58.5", "a757f2e5", "0.58.6"), ("0.58.7", "1234", "0.58.7")],
)
def test_the_note_names_the_revision_and_its_hash_is_trusted_first(release, encodings, named):
    image = loaded(executable("0800 0fe19181 0000", note(release, encodings)))  # TGPR2T
    if named:
        assert list(image.foreign) == [0x10002]
        assert f"revision {named}" in image.foreign[0x10002]
        assert [(each.id, each.pc) for each in image.warnings] == [("load.other-revision", 0x10002)]
    else:
        assert (image.foreign, image.warnings) == ({}, ())


def test_old_bindings_are_all_foreign_even_those_that_read_as_legal():
    old, new = "08011181 000c6013 08111181 00085e13", "08011181 0009ee13 08111181 00085e13"
    image = loaded(executable(old, machine=0x105))
    assert sorted(image.foreign) == [0x10004, 0x1000C]
    assert "older revision" in image.warnings[0].message
    assert not loaded(executable(new, machine=0x105)).foreign


def test_real_executables():
    sound = loaded(program("group_token.elf").read_bytes())
    assert (sound.entry, sound.warnings) == (0x112A4, ())
    assert sound.symbols["_ZZ4mainE9topkIndex"] == Symbol(0x13688, 32768, "object")
    older = loaded(program("group_token_vec_mt.elf").read_bytes())
    assert sorted(older.foreign) == [0x114FE, 0x115D2, 0x11788]


@pytest.mark.full
def test_every_older_executable_is_called_so():
    for path in program("older").glob("*.elf"):
        if warnings := loaded(path.read_bytes()).warnings:
            assert "older revision" in warnings[0].message, path
        else:
            assert not check_file(path.read_bytes(), path.name, DEFAULT).bundles, path
