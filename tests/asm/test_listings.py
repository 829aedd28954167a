"""Whole files, as the tools print them and as people save them."""

import pytest

from ptosim.engine.asm import UnsupportedInstruction, assemble, disassemble, read
from ptosim.engine.isa.commands import EVERY_GPR, Illegal, Unsupported
from ptosim.engine.isa.words import Word

PLAIN = "BSTART.TLOAD FP32\nC.B.DIMI 64, ->lb2\nB.IOT mask=1111, last, ->t<512B>\n"

SOURCE = """\
# a comment
\t.text
\t.globl\tmain                 // -- Begin function main
\t.p2align\t1
\t.type\tmain,@function
main:  # @main
\t.cfi_startproc
\tBSTART.TLSU\tTLOAD, FP32 // t#1 is next; a.o: file format elf

.LBB0_1: C.B.DIMI\t64, \t->lb2 #no space
\tB.IOT\tmask=1111, last, \t->t<512B> ; and a remark
\t.size\tmain, .Lfunc_end0-main
\t.section\t.rodata,"a",@progbits
table:
\t.word\t0x3f800000
\t.incbin\t"weights.bin"
\t.asciz\t"text; with # marks"
"""
SHOW_ENCODING = """\
\t.text
\tBSTART.TLOAD FP32 # encoding: [0x81,0x11,0x01,0x08]
\tC.B.DIMI 64, ->lb2 // encoding: [0x3c,0x90]
\tB.IOT mask=1111, last, ->t<512B> // encoding: [0x13,0xee,0x09,0x00]
"""
OBJDUMP = """
my kernel.elf:\tfile format elf64-unknown

Disassembly of section .text:

0000000000001000 <main>:
; main():
    1000: 08011181     \tBSTART.TLSU\tTLOAD, FP32
    1004: 903c         \tC.B.DIMI\t64, \t->lb2
    1006: 0009ee13     \tB.IOT\tmask=1111, last, \t->t<512B>
\t\t...
"""
OBJDUMP_BYTES = """\
       0: 81 11 01 08  \tBSTART.TLOAD FP32
       4: 3c 90        \t<unknown>
       6:      \tB.IOT mask=1111, last, ->t<512B>
"""
FOLDED = """\
       0: 08011181 903c\tTLOAD <Row=2, Col=64, FP32>, ->T<512B>
          0009ee13
"""


@pytest.mark.parametrize("text", [SOURCE, SHOW_ENCODING, OBJDUMP, OBJDUMP_BYTES, FOLDED])
@pytest.mark.parametrize(
    "save",
    [
        str,
        str.upper,
        str.lower,
        str.rstrip,
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: "\n".join(f"\x1b[0;32m{line}\x1b[0m" for line in text.splitlines()),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \r\r").replace("\t", "  "),
    ],
)
def test_every_kind_of_file_reads_as_its_commands(text, save):
    assert read(save(text)).commands == read(PLAIN).commands


@pytest.mark.parametrize(
    "dump",
    [
        "2000: 00 00 80 3f 00 00 00 00         ...?....",
        "2000: 61 62 20 63 64                  ab cd",
        "2000: 6b 3a 20 3b 61 64 64 23         k: ;add#",
    ],
)
def test_an_object_in_a_code_section_is_passed_over(dump):
    assert read(f"{OBJDUMP}\n0000000000002000 <table>:\n{dump}").commands == read(PLAIN).commands


def test_commands_keep_their_lines():
    assert read(SOURCE).lines == (8, 10, 11)
    assert read(FOLDED).lines == (1, 1, 1)
    assert read("\n.byte 0x13, 0x1e\n.half 0, 0x0800").lines == (2, 3)


LOOP = """\
0000000000000100 <kernel>:
     100: 40a50041     \tFENTRY\t[ra ~ ra], sp!, 256
0000000000000104 <.LBB0_1>:
     104: 0004         \tC.BSTART.STD\tCOND, 0x104 <.LBB0_1>
     106: 0150bb19     \tldi\t[sp, 168], \t->x2
     10a: 2a15b059     \tsdi\ts0, [sp, 168]
     10e: 0232         \tC.BSTART.STD\tDIRECT, 0x900 <elsewhere<int>>
     110: 5056         \tc.setret\t0x112, ->ra <kernel+0x12>
     112: 0010302b     \tacrc 1
     116: 01f01123     \t<unknown>
     11a: 40a53041     \tFRET.STK\t[ra ~ ra], sp!, 256
"""


def test_what_is_not_run_says_what_it_may_do():
    program = read(LOOP)
    assert program.commands[:7] == (
        Unsupported("FENTRY", frozenset({1}), branches=False, commits=True),
        Unsupported("C.BSTART.STD COND", frozenset(), branches=True, commits=True),
        Unsupported("ldi", frozenset({22}), branches=False),
        Unsupported("sdi", frozenset(), branches=False),
        Unsupported("C.BSTART.STD DIRECT", frozenset(), branches=True, commits=True),
        Unsupported("c.setret", frozenset({10}), branches=False),
        Unsupported("acrc", EVERY_GPR, branches=True),
    )
    assert isinstance(program.commands[7], Illegal)
    assert program.functions == {"kernel": 0}
    assert program.targets == {1: 1, 4: None, 5: 6, 6: None, 8: None}
    assert program.entries == {0, 1, 6}


def test_source_names_targets_by_label_and_a_pair_has_two_destinations():
    program = read("top: C.BSTART COND, out\nhl.ldip [sp, 8], ->a0, S1\nj top\nout:\n")
    assert program.targets == {0: 3, 2: 0}
    assert program.commands[1].writes == {2, 12}


def test_what_is_not_run_assembles_only_from_its_code():
    assert [str(word) for word in assemble(LOOP)[:2]] == ["0x40a50041", "0x0004"]
    with pytest.raises(UnsupportedInstruction, match=r"k\.s:2:3: error: sdi is not implemented"):
        assemble("C.BSTART.STD\n  sdi a0, [sp, 136]", "k.s")


def test_an_operand_that_the_linker_fills_in_is_read_but_not_assembled():
    text = "lui %hi(table), ->a0\naddi t#1, %tpcrel_lo(.Ltmp0), ->a1"
    assert [command.writes for command in read(text).commands] == [{2}, {3}]
    with pytest.raises(UnsupportedInstruction, match="lui with a relocation is not implemented"):
        assemble(text)


def test_words_that_are_not_run_are_named():
    text = disassemble(map(Word.parse, ["0150bb19", "029c", "5056", "00000015000e"]))
    assert [line.split("// ")[1] for line in text.splitlines()] == [
        "ldi", "c.setc.tgt", "c.setret", "hl.*",
    ]  # fmt: skip


def test_the_text_of_an_add_wins_over_the_numbering_of_published_listings():
    listed = "1000: 01808085 \tadd\tsp, t#1, \t->sp\n1004: 13810a05 \tadd\ta0, t#1.sw<<2, \t->x0"
    assert [str(word) for word in assemble(listed)] == ["0x07808085", "0x11810a05"]
