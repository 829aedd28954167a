"""Labels, expressions, sections and data. Distances follow from the lengths of words."""

import struct

import pytest

from ptosim.engine.asm import AssemblyError
from ptosim.engine.errors import LimitExceeded
from tests.asm.tools import assemble, content, load, memory, read, words

FILLER = "BSTOP|"


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("top: BSTOP|C.BSTART COND, top", "BSTOP|C.BSTART COND, -4"),
        ("C.BSTART DIRECT, out|BSTOP|out:", "C.BSTART DIRECT, 6|BSTOP"),
        ("1: j 1f|  1: j 1b|j 1f|1: j .", "j 4|j 0|j 4|j 0"),
        ("add: face: j add|j face+2", "j 0|j -2"),
        ('"a b": j "a b"', "j 0"),
        ("L.BSTART.STD CALL, f|c.setret f, ->ra|f:", "C.BSTART DIRECT, 4|c.setret 1, ->ra"),
        ("HL.BSTART.STD CALL, f, ra=f|f:", "C.BSTART DIRECT, 6|setret 4, ->ra"),
        ("BSTART.CALL f, g, ->ra|g: BSTOP|f:", "BSTART.CALL 8, 2, ->ra|BSTOP"),
        ("C.BSTOP|lw.pcr [x], ->t|C.BSTOP|x:", "C.BSTOP|lw.pcr [8], ->t|C.BSTOP"),
        (".equ N, 8|W = N * 4|C.B.DIMI W / 2, ->lb0", "C.B.DIMI 16, ->lb0"),
        (".set i, 1|c.movi i, ->t|.set i, i+1|c.movi i, ->t", "c.movi 1, ->t|c.movi 2, ->t"),
        (".set i, 2|j f + i|.set i, 4|f:", "j 6"),
        ("c.movi LATER, ->t|.equ LATER, b - a|a: BSTOP|b:", "c.movi 4, ->t|BSTOP"),
        (".equ R, 4|TABS <Row=R, Col=R*8, FP32>, T#1, ->T<512B>",
         "TABS <Row=4, Col=32, FP32>, T#1, ->T<512B>"),
        (".4byte (22 << 7) ^ (31 << 20) ^ 0x1023", "B.DATR ND2M16, Zero"),
        ("C.BSTART.STD|.p2align 4|C.BSTART.STD", "C.BSTART.STD|C.BSTART.STD"),
    ],
)  # fmt: skip
def test_symbols_stand_for_their_values(text, same_as):
    assert words(text) == words(same_as)


@pytest.mark.parametrize("line", ["c.movi N, ->t", "TABS <Row=N, Col=8, FP32>, T#1, ->T<512B>"])
def test_a_line_takes_nothing_from_an_earlier_text(line):
    for value in "48":
        assert words(f".equ N, {value}|{line}") == words(line.replace("N", value))
    with pytest.raises(AssemblyError, match=r"N is not defined|a symbol that a \.equ above gives"):
        words(line)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1+2*3", 7), ("(1+2)*3", 9), ("10-3-2", 5), ("10 - -3", 13), ("-7/2", -3), ("-7%2", -1),
        ("1+2<<3", 17), ("256>>4", 16), ("~0&0xf0|1", 0xF1), ("2+6&3", 4), ("'a'+1", 98),
        ("'\\n'", 10), ("'#'", 35), ("0b101", 5), ("%hi(0x12fff)", 0x13), ("%lo(0x12fff)", -1),
    ],
)  # fmt: skip
def test_expressions(expression, value):
    image = load(f"BSTOP\n.data\nx: .quad {expression}")
    assert content(image, "x") == struct.pack("<q", value)


@pytest.mark.parametrize(
    ("branch", "fillers", "first"),
    [
        ("C.BSTART COND, out", 1023, "7ff4"),
        ("C.BSTART COND, out", 1024, "00040121"),
        ("BSTART.STD COND, out", 0, "00000121"),
        ("c.setret out, ->ra", 15, "57d6"),
        ("c.setret out, ->ra", 16, "00022507"),
    ],
)
def test_a_branch_to_a_label_grows_until_it_reaches(branch, fillers, first):
    assert words(f"{branch}|{FILLER * fillers}out:").split()[0] == first


def test_growth_that_forces_more_growth_comes_to_rest():
    """Each branch only just reaches, until the next one, which it spans, has grown."""
    links, text = 12, ""
    for n in range(links):
        text += f"C.BSTART DIRECT, to{n}\nto{n - 1}:\n" + "C.BSTOP\n" * (
            2045 + 2 * (n == links - 1)
        )
    program = read(f"{text}to{links - 1}:".replace("to-1", "start"))
    assert list(program.targets.values()) == [program.labels[f"to{n}"] for n in range(links)]


@pytest.mark.parametrize(
    ("low", "offset", "same_as"),
    [
        ("addi t#1, %tpcrel_lo(1b), ->a0", 8, "addtpc 4, ->t|addi t#1, 8, ->a0"),
        ("addi t#1, %tpcrel_lo(x), ->a0", 2048, "addtpc 5, ->t|subi t#1, 2048, ->a0"),
        ("ldi [t#1, %tpcrel_lo(x)], ->a0", 4092, "addtpc 5, ->t|ldi.u [t#1, -4], ->a0"),
        ("sbi a0, [t#1, %tpcrel_lo(1b)]", 3, "addtpc 4, ->t|sbi a0, [t#1, 3]"),
    ],
)
def test_an_address_in_two_parts(low, offset, same_as):
    text = f"1: addtpc %tpcrel_hi(x), ->t|{low}|.data|.zero {offset}|x:"
    assert words(text) == words(same_as)


def test_a_low_part_may_come_before_its_high_part():
    text = "addi a0, %tpcrel_lo(1f), ->a0|1: addtpc %tpcrel_hi(x), ->a0|.data|.zero 12|x:"
    assert words(text) == words("addi a0, 8, ->a0|addtpc 4, ->a0")


@pytest.mark.parametrize(
    ("directive", "data"),
    [
        (".byte 1, -1, 255", b"\x01\xff\xff"),
        (".half 0x1234\n.word 1\n.quad x", struct.pack("<HIQ", 0x1234, 1, 0x14000)),
        (".float 1, -2.5e-1, inf", struct.pack("<3f", 1, -0.25, float("inf"))),
        (".double 0.1, 0x1p-2", struct.pack("<2d", 0.1, 0.25)),
        (".float16 1.5", b"\x00\x3e"),
        (".float 1.00000005960464477539062500001", struct.pack("<I", 0x3F800001)),  # past a tie
        ('.ascii "A;b#", "//"  // remark', b"A;b#//"),
        (r'.asciz "\t\"\\\x41\101é"', '\t"\\AAé\0'.encode()),
        (".zero 3\n.space 2, 7", b"\0\0\0\x07\x07"),
        (".fill 2, 2, 0x102", b"\x02\x01\x02\x01"),
        (".byte 1\n.p2align 2\n.byte 2\n.balign 2, 9\n.byte 3", b"\x01\0\0\0\x02\x09\x03"),
    ],
)
def test_data(directive, data):
    assert content(load(f"BSTOP\n.data\nx: {directive}\n.align 6\nnext:"), "x") == data


def test_sections_are_gathered_and_code_comes_first():
    image = load(
        """
        .section .rodata, "a", @progbits
        table: .word 7, 8
        .section .text.later, "ax"
        later: BSTOP
        .section .debug_info
        .uleb128 missing
        .bss
        heap: .zero 64 << 30
        .comm shared, 24, 64
        .text
        C.BSTOP
        .p2align 3
        .type _start, @function
        _start: C.BSTART.STD
        .size _start, . - _start
        .section .rodata
        alias:
        more: .byte 1
        .equ SIZE, more - table
        """
    )
    assert image.symbols == {
        "_start": (0x10008, 2, "function"),
        "later": (0x1000A, 4, "label"),
        "table": (0x14000, 8, "object"),
        "alias": (0x14008, 1, "object"),
        "more": (0x14008, 1, "object"),
        "heap": (0x14040, 64 << 30, "object"),
        "shared": (0x14040 + (64 << 30), 24, "object"),
        "SIZE": (8, 0, "absolute"),
    }
    assert memory(image, 0x10000, 10) == bytes.fromhex("0000 0008 0008 0008 0008")
    assert (image.entry, image.lines[0x10008]) == (0x10008, 15)
    assert sum(len(segment.data) for segment in image.segments) < 100


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x: BSTOP\nx: BSTOP", "2:1: error: x is defined more than once"),
        ("x: BSTOP\n.equ x, 1", "defined already"),
        (".data\nBSTOP", "cannot run in .data"),
        ("BSTOP\n.data\n.quad missing", "3:7: error: missing is not defined"),
        ("BSTOP\n.data\n.float 1e99", "a number that this format holds"),
        ('BSTOP\n.data\n.ascii "open', "between double quotes"),
        ('BSTOP\n.data\n.incbin "/etc/hostname"', "--load"),
        ("BSTOP\n.data\n.fill 1 << 30, 1, 1", "at most"),
        (".equ a, b\n.equ b, a\nj a", "depends on itself"),
        ("addi a0, " + "(" * 100, "nest at most"),
    ],
)
def test_what_a_whole_program_cannot_have(text, cause):
    with pytest.raises(AssemblyError, match=cause):
        load(text)


@pytest.mark.full
def test_the_bytes_of_an_image_are_limited():
    with pytest.raises(LimitExceeded, match="image_bytes"):
        load("BSTOP\n.data\n" + ".fill 1 << 26, 1, 1\n" * 5)


@pytest.mark.parametrize(
    ("text", "straight"),
    [
        ("x: addi a0, 1, ->a0\nldi [a0, 0], ->t\n.data\n.quad x", True),
        ("c.movi N, ->t\n.equ N, 1", True),
        ("C.BSTART.STD RET", False),
        ("addtpc 0, ->t", False),
        ("lui %hi(x), ->t\n.data\nx:", False),
        ("BSTOP\n.float 1", False),
    ],
)
def test_text_is_straight_unless_it_needs_addresses(text, straight):
    assert read(text).straight == straight


def test_words_alone_cannot_carry_data():
    with pytest.raises(AssemblyError, match="belongs in a data section"):
        assemble("BSTOP\n.float 1")
