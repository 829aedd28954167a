"""Which revision reads a file, and what is said of one that it cannot read."""

import json
from contextlib import suppress

import pytest

from ptosim.engine import asm, loader, revisions
from ptosim.engine.isa.layouts import DataLayout
from tests.check.tools import executable
from tests.loader import elves
from tests.whole.command import ptosim, scratch  # noqa: F401

LATER = "TLOAD <Row=1, Col=2, U32>, [a0], ->t<128B>\nTEXPDIF <FP32>, t#1, t#1, ->t<128B>\n"


def noted(release, digits, text="C.BSTOP"):
    return executable(text, elves.note(release, digits.ljust(64, "0")))


@pytest.mark.parametrize(
    ("release", "digits", "asked", "chosen"),
    [
        ("0.58.5", "f1d27469", "0.59.0", "0.58.5"),
        ("0.58.5", "c4a0188f", None, "0.58.5"),
        ("0.58.5", "bc0718ee", None, "0.58.6"),
        ("0.58.5", "bc0718ee", "0.58.5", "0.58.5"),
        ("0.58.7", "4effea27", "0.58.7", "0.59.0"),
        ("0.58.7", "12345678", None, "0.58.7"),
        ("0.58.1", "12345678", "0.58.6", "0.58.6"),
        ("0.58.1", "12345678", None, "0.58.5"),
    ],
)
def test_the_hash_then_the_release_then_the_flag(release, digits, asked, chosen):
    assert loader.choose(noted(release, digits), asked, revisions.DEFAULT).name == chosen


@pytest.mark.parametrize("command", ["exec", "check"])
def test_a_note_that_overrules_the_flag_says_so(command):
    file = noted("0.59.0", "4effea27", "C.BSTART.STD\nc.movi 0, ->a0\naddi zero, 94, ->x1\nacrc 1")
    output = ptosim(command, "k.elf", "--isa", "0.58.6", k_elf=file).output
    assert "for 0.59.0, so 0.58.6 is not used" in output
    assert "under 0.59.0" in output


@pytest.mark.parametrize("command", ["exec", "check", "disasm", "upgrade"])
def test_0_59_1_is_refused_by_name(command):
    result = ptosim(command, "k.elf", status=2, k_elf=noted("0.59.0", "d90c8817"))
    assert "0.59.1" in result.output


@pytest.mark.parametrize(
    ("text", "isa", "advice"),
    [
        (LATER, "0.58.5", "newer revision of the ISA than 0.58.5: 0.58.7 or 0.59.0 would read"),
        ("BSTART.SFU TSORT, FP32", "0.59.0", "older revision of the ISA than 0.59.0: 0.58.5 would"),
        (LATER + "BSTART.SFU TSORT, FP32", "0.58.5", "but not the whole file"),
        ("BSTART.TLSU TSTORE.ATOMIC, U32", "0.59.0", "0.59.1"),
    ],
)
def test_a_foreign_spelling_names_who_would_read_it(text, isa, advice):
    assert advice in ptosim("asm", "k.s", "--isa", isa, status=2, k_s=text).output


def test_a_foreign_word_names_who_would_read_it():
    words = asm.assemble("C.BSTART.STD\nsb.add [a0], a1\nC.BSTOP", revisions.named("0.59.0"))
    file = elves.executable(" ".join(str(each)[2:] for each in words))
    assert "0.59.0 would read the file" in ptosim("exec", "k.elf", status=1, k_elf=file).output


def test_a_scenario_that_names_a_revision_keeps_it():
    scenario = {
        "assembly": "BSTART.SFU TSORT, FP32",
        "expect": {"fault": {"code": "BundleControl"}},
    }
    ptosim("run", "s.json", "--isa", "0.58.6", status=2, s_json=json.dumps(scenario))
    named = json.dumps(scenario | {"options": {"isa": "0.58.5"}})
    ptosim("run", "s.json", "--isa", "0.58.6", s_json=named)


@pytest.mark.parametrize("isa", revisions.NAMES)
def test_a_layout_with_no_code_is_an_error_of_the_text(isa):
    for layout in DataLayout:
        for text in f"TMOV <FP32, {layout}>, t#1, ->t<128B>", f"B.DATR {layout}, FP32":
            with suppress(asm.AssemblyError):
                asm.assemble(text, revisions.named(isa))


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        (
            "TABS <Row=1, Col=8, FP32>, t#1.reuse[base=a0, offset=4, size=2], ->u<1>",
            "BSTART.VEC TABS, FP32|C.B.DIMI 8, ->lb0|C.B.DIMI 1, ->lb1|C.B.DIMI 8, ->lb2|"
            "B.IOT t#1.reuse, mask=1111, last, ->u<128B>|B.SUBVIEW 0, a0, 4, 2",
        ),
        (
            "TABS <ValidRow=1, ValidCol=8, Col=1, FP32>, t#1, ->u<1KB>[assemble=init, writer=1]",
            "BSTART.VEC TABS, FP32|C.B.DIMI 8, ->lb0|C.B.DIMI 1, ->lb1|"
            "B.IOT t#1, mask=1111, last, ->u<1KB>|B.ASSEMBLE 1, 0, zero, 0, 1",
        ),
        (
            "TLOAD <Row=16, U32, ND2M32, Zero>, [base=a5, stride=a4], ->T<4KB>",
            "BSTART.TLOAD U32|B.DATR ND2M32, Zero|C.B.DIMI 32, ->lb0|C.B.DIMI 16, ->lb1|"
            "B.IOT mask=1111, last, ->t<4KB>|B.IOR [a5, a4]",
        ),
    ],
)
def test_later_one_line_forms(line, commands):
    one, many = (
        asm.assemble(each.replace("|", "\n"), revisions.named("0.59.0"))
        for each in (line, commands)
    )
    assert one == many
