"""Whole files, as the tools print them and as people save them."""

import re

import pytest

from ptosim.engine.asm import AssemblyError
from ptosim.engine.isa.commands import BlockStart, Illegal, Transfer
from tests.asm.tools import read, words

PLAIN = "BSTART.TLOAD FP32\nC.B.DIMI 64, ->lb2\nB.IOT mask=1111, last, ->t<512B>\n"

SOURCE = """\
# a comment
\t.text
\t.globl\tmain                 // -- Begin function main
\t.p2align\t1
\t.type\tmain,@function
main:  # @main
\t.cfi_startproc /* a remark, // with "marks */
\tBSTART.TLSU\tTLOAD, FP32 // t#1 is next; a.o: file format elf
/* one that goes on
*/ .LBB0_1: C.B.DIMI\t64, \t->lb2 #no space
\tB.IOT\tmask=1111, last, \t->t<512B> ; and a remark /* never closed
\t.size\tmain, .Lfunc_end0-main
\t.section\t.rodata,"a",@progbits
table:
\t.word\t0x3f800000
\t.incbin\t"weights.bin"
\t.asciz\t"text; with # marks */"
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
     10e: 0232         \tC.BSTART.STD\tDIRECT, 0x154 <elsewhere<int>>
     110: 5056         \tc.setret\t0x112, ->ra <kernel+0x12>
     112: 0010302b     \tacrc 1
     116: 01f01123     \t<unknown>
     11a: 40a53041     \tFRET.STK\t[ra ~ ra], sp!, 256
"""


@pytest.mark.parametrize("text", [LOOP, re.sub(r"(?m)(?<=:) \w+ +\t(?!<)", "\t", LOOP)])
def test_branches_are_commands_with_targets(text):
    program = read(text)
    assert " ".join(str(word)[2:] for word in program.words) == " ".join(
        re.findall(r": (\w+) ", LOOP)
    )
    assert program.commands[1] == BlockStart("", 16, Transfer.COND, 0)
    assert isinstance(program.commands[7], Illegal)
    assert program.addresses[:3] == (0x100, 0x104, 0x106)
    assert program.functions == {"kernel": 0}
    assert program.targets == {1: 1, 4: None, 5: 6}
    assert program.entries == {0, 1, 6}


def test_lines_without_their_addresses_find_their_targets_by_symbol():
    assert words("f:|C.BSTART.STD|C.BSTART.STD COND, 0x7002 <f+0x2>") == "0800 0004"


def test_a_fragment_may_lack_its_symbols():
    text = "C.BSTART COND, out\nlui %hi(table), ->a0\nc.movi 1, ->t\nC.BSTART DIRECT, 0x112ce"
    program = read(text, fragment=True)
    assert program.unresolved == {0, 1, 3}
    assert program.targets == {0: None, 3: None}
    with pytest.raises(AssemblyError, match="out is not defined"):
        read(text)


def test_the_text_of_an_add_wins_over_the_numbering_of_published_listings():
    listed = "1000: 01808085 \tadd\tsp, t#1, \t->sp\n1004: 13810a05 \tadd\ta0, t#1.sw<<2, \t->x0"
    assert words(listed) == "07808085 11810a05"


@pytest.mark.parametrize(
    "line",
    [
        "0000013b ssrget TP, ->a0",  # a spelling that ptosim lacks
        "14318277 csel a0, a1, a1, ->a2",  # another code for the same thing
        "00023001 BSTART.STD COND, 0x1008",  # another form of the same branch
        "00002139 lw.pcr [.rodata+4], ->a0",  # an object's, before it is linked
    ],
)
def test_the_code_is_kept_where_the_text_cannot_give_it(line):
    assert words(f"1000: {line}") == line.split()[0]


@pytest.mark.parametrize("comment", ["// {}", "  # {}", "; {}", "/* {} */"])
def test_only_a_comment_may_pass_the_limit_of_a_line(comment):
    long = "x" * (1 << 20)
    assert words(f"{comment.format(long)}|C.BSTOP") == "0000"
    with pytest.raises(AssemblyError, match="a line may have at most 1048576 characters"):
        words(f"C.BSTOP {long}")


def test_a_repeated_line_keeps_its_place_among_labels_raw_code_and_data():
    text = read("BSTOP\na:\nBSTOP\n.half 0\nBSTOP\n.data\n.byte 7\nBSTOP\nb: BSTOP\nb2: BSTOP")
    assert [word.value for word in text.words] == [1, 1, 0, 1, 1, 1, 1]
    assert text.lines == (1, 3, 4, 5, 8, 9, 10)
    assert [address - 0x10000 for address in text.addresses] == [0, 4, 8, 10, 14, 18, 22]
    assert text.labels == {"a": 1, "b": 5, "b2": 6}
