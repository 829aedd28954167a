"""Text to words and back. Expected words are worked out from the ISA's field positions."""

import pytest

from ptosim.engine.asm import Dialect
from ptosim.engine.isa.commands import Illegal, TileBinding
from ptosim.engine.isa.words import Word
from tests.asm.tools import assemble, decode, disassemble, words
from tests.conformance import cases
from tests.shared import records


def test_text_assembles_to_the_toolchains_bytes():
    for pair in records("assembly/pairs.jsonl"):
        for text in (pair["text"], pair["text"].lower(), pair["text"].upper()):
            assert b"".join(map(bytes, assemble(text))).hex() == pair["bytes"], text


@pytest.mark.parametrize("dialect", Dialect)
def test_every_conformance_word_survives_disassembly(dialect):
    found = {w for name in cases.FILES for c in cases.load(name) for w in c.get("commands", ())}
    program = [Word.parse(text) for text in sorted(found)]
    text = disassemble(program, dialect)
    assert assemble(text) == program
    for word, line in zip(program, text.splitlines(), strict=True):
        command = decode(word)
        idle_hand = isinstance(command, TileBinding) and not command.hand and word.value & 0x180
        assert line.startswith(".") == bool(isinstance(command, Illegal) or idle_hand), line


@pytest.mark.parametrize(
    ("word", "linx64", "v5"),
    [
        ("20019181", "BSTART.VEC TADD, FP16", "BSTART.TEPL TADD, FP16"),
        ("3f519181", "BSTART.SFU TPERMUTE, E4M3", "BSTART.TEPL TPERMUTE, e4m3"),
        ("0e519181", "BSTART.TEPL 3, 5, FP32", "BSTART.TEPL 101, FP32"),
        ("c8611181", "BSTART.MGATHER.MASK U32", "BSTART.TLSU MGATHER.MASK, U32"),
        ("f8211181", "BSTART.TMOV DTYPE_NONE", "BSTART.TLSU TMOV, DTYPE_NONE"),
        ("09631181", "BSTART.TGEMVMX.ACC FP32", "BSTART.CUBE TGEMVMX.ACC, FP32"),
        ("30011181", "BSTART.TLOAD HiF8", "BSTART.TLSU TLOAD, HiF8"),
        ("70011181", "BSTART.TLOAD HiF4X2", "BSTART.TLSU TLOAD, HiF4x2"),
        ("1a4010a3", "B.DATR ND2DN, FP16, Null, canonicalize", "B.DATR ND2DN.canon, FP16, Null"),
        ("00310013", "B.IOR [a0, a1]", "B.IOR [a0, a1], []"),
        ("19f01c23", "B.DATR M322ND, DTYPE_NONE, Null", "B.DATR M322ND.normal, Null"),
        ("18101023", "B.DATR NORM, FP32, Null", "B.DATR FP32, byte0, Null"),
        ("41f01023", "B.DATR NORM, DTYPE_NONE, Zero, cmode2, rmode0",
         "B.DATR Zero, LT, RNONE, nosat"),
        ("1c411023", "B.DATR NORM, FP16, Null, cmode0, rmode2, sat",
         "B.DATR FP16, byte0, Null, RTZ, sat"),
        ("00000213", "B.IOR [], ->a2", None),
        ("00038023", "B.CATR atomic, aqrl", None),
        ("00008023", "B.CATR rl", None),
        ("00000023", "B.CATR", None),
        ("04078033", "B.HINT BR.likely, TEMP.hot, 64", None),
        ("00009033", "B.HINT TRACE.end", None),
        ("fff11fc3", "B.DIM a0, 131071, ->lb1", None),
        ("80718153", "B.SUBVIEW 1, a1, 7, 2", None),
        ("0800", "C.BSTART.STD", None),
        ("00001101", "BSTART.FP", None),
        ("0000", "C.BSTOP", None),
        ("000000010000000f", "L.BSTOP", None),
        ("11810185", "add a0, t#1.sw<<2, ->a1", None),
        ("06310205", "add a0, a1, ->a2", None),
        ("08000495", "addi zero, 128, ->a7", None),
        ("fff2ff97", "lui -209, ->t", None),
        ("00da7f15", "slli x0, 13, ->u", None),
        ("ffd6", "c.movi -1, ->t", None),
        ("1146", "c.movr a3, ->a0", None),
        ("10ec", "c.slli t#1, 3, ->t", None),
        ("00085f93", ".word 0x00085f93  # B.IOT t#1, mask=1111, last",
         ".word 0x00085f93  // B.IOT t#1, mask=1111, last"),
        ("0232", "C.BSTART DIRECT, 70", "C.BSTART.STD DIRECT, 70"),
        ("ffffffa1", "BSTART COND, -2", "BSTART.STD COND, -2"),
        ("00023101", "BSTART.FP COND, 8", None),
        ("3000", "C.BSTART.STD ICALL", None),
        ("50960042", "BSTART.CALL 8, 4, ->ra", None),
        ("50566001", "BSTART.ICALL 2, ->ra", None),
        ("220c5feb", "fcvtz.fs2sd t#1, ->t", None),
        ("02076feb", "scvtf.sw2fd s3, ->t", None),
        ("fea50fc1", "FENTRY [ra ~ ra], sp!, 32760", None),
        ("00012139", "lw.pcr [8], ->a0", None),
        ("80010175", "setc.eqi a0, -8192", None),
    ],
)  # fmt: skip
def test_each_dialect_prints_and_reads_its_own_spelling(word, linx64, v5):
    for dialect, text in {"linx64": linx64, "v5": v5 or linx64}.items():
        assert disassemble([Word.parse(word)], Dialect.parse(dialect)) == text + "\n"
        assert words(text) == word


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("BSTART.TEPL 0, 0, FP16", "BSTART.VEC TADD, FP16"),
        ("BSTART.TEPL 0x75, 25", "BSTART.SFU TPERMUTE, U32"),
        ("BSTART.CUBE TMATMUL_MX_ACC, e4m3", "BSTART.TMATMULMX.ACC E4M3"),
        ("C.BSTART.STD FALL", "C.BSTART.STD"),
        ("lui 524288, ->t", "lui -524288, ->t"),
        ("lui 0xfffff, ->t", "lui -1, ->t"),
        ("B.IOR [r2,r23],[]", "B.IOR [a0, x3, zero]"),
        ("B.IOR [a0], a2", "B.IOR [a0], ->a2"),
        ("B.IOR [s8], [a2]", "B.IOR [r19], ->a2"),
        ("B.IOR ->a2", "B.IOR [], ->a2"),
        ("B.DATR Layout21, S8, Zero", "B.DATR ND2M32.normal, s8, ZERO"),
        ("B.DATR normal, Max", "B.DATR NORM, DTYPE_NONE, Max"),
        ("B.DATR Min", "B.DATR NORM, DTYPE_NONE, Min"),
        ("B.DATR FP16, RTO, sat", "B.DATR NORM, FP16, Null, cmode0, rmode6, sat"),
        ("B.DATR Zero, GE, RNE, nosat", "B.DATR NORM, DTYPE_NONE, Zero, cmode5, rmode1"),
        ("B.DATR 21, Zero", "B.DATR ND2M32, DTYPE_NONE, Zero"),
        ("B.DATR 1, 4, Zero", "B.DATR ND2DN, FP16, Zero"),
        ("B.DATR 1, byte0, Null", "B.DATR NORM, FP32, Null"),
        ("B.DATR 31, RNONE, NOSAT", "B.DATR NORM, DTYPE_NONE, Null"),
        ("B.DATR U32, byte2", "B.DATR NORM, U32, Min"),
        ("B.DIM 8, ->lb0", "B.DIM zero, 8, ->lb0"),
        ("B.DIM a0, ->lb0", "B.DIM a0, 0, ->lb0"),
        ("hl.lis 0x80001004, ->a0", "hl.lis -2147479548, ->a0"),
        ("jr a0", "jr a0, 0"),
        ("hl.qmt.s sp, ->t", "hl.qmt.s sp, zero, ->t"),
        ("bstart.std call 8", "BSTART DIRECT, 8"),
        ("C.BSTART.AUX", "C.BSTART.SYS"),
        ("B.CATR aq, rl", "B.CATR aqrl"),
        ("B.IOT T#1 , mask = 1111 ,last ->T< 1024B >", "B.IOT t#1, mask=1111, last, ->t<1KB>"),
        ("B.DIM\u00a0zero, 0x10, ->LB0", "B.DIM zero, 16, ->lb0"),
        (".byte 0x13, 0x1e\n.byte 0, 0, 0x3c, 0x90", "B.IOS S0, mask=1111\nC.B.DIMI 64, ->lb2"),
        (".word 0x903c0800", "C.BSTART.STD\nC.B.DIMI 64, ->lb2"),
    ],
)
def test_other_spellings_give_the_same_words(text, same_as):
    assert words(text) == words(same_as)


@pytest.mark.parametrize(
    ("line", "bundle"),
    [
        (
            "TMUL <Row=16, Col=32, FP16>, T#2, U#1, ->M<1KB>",
            "BSTART.VEC TMUL, FP16|C.B.DIMI 32, ->lb0|C.B.DIMI 16, ->lb1|C.B.DIMI 32, ->lb2|"
            "B.IOT t#2, u#1, mask=1111, last, ->m<1KB>",
        ),
        (
            "TADDS <Col=256, ValidCol=a3, S8, PE0_1>, t#1, s8, ->t<1KB>",
            "BSTART.VEC TADDS, S8|B.DIM a3, 0, ->lb0|C.B.DIMI 4, ->lb1|B.DIM zero, 256, ->lb2|"
            "B.IOT t#1, mask=1100, last, ->t<1KB>|B.IOR [s8]",
        ),
        (
            "TLOAD <Row=32, ValidCol=4, FP32, ND2M32, Zero>, [base=a0, stride=a1], ->T<512B>",
            "BSTART.TLOAD FP32|B.DATR ND2M32, Zero|C.B.DIMI 4, ->lb0|C.B.DIMI 32, ->lb1|"
            "B.IOT mask=1111, last, ->t<512B>|B.IOR [a0, a1]",
        ),
        (
            "TLOAD.ND2M16 <LB0: 16, LB1: 8, LB2: 32, FP32, Zero> [a0], ->t<1KB>",
            "BSTART.TLOAD FP32|B.DATR ND2M16, Zero|C.B.DIMI 16, ->lb0|C.B.DIMI 8, ->lb1|"
            "C.B.DIMI 32, ->lb2|B.IOT mask=1111, last, ->t<1KB>|B.IOR [a0]",
        ),
        (
            "TSTORE <ValidRow=2, ValidCol=4, U8>, S1, [stride=a1, base=a0]",
            "BSTART.TSTORE U8|C.B.DIMI 4, ->lb0|C.B.DIMI 2, ->lb1|B.IOS S1, mask=1111|"
            "B.IOR [a0, a1]",
        ),
        (
            "TCVT <Col=32, FP32, FP16, RTZ, sat, Zero>, T#1, ->U<128B>",
            "BSTART.VEC TCVT, FP32|B.DATR FP16, Zero, RTZ, sat|C.B.DIMI 32, ->lb0|"
            "C.B.DIMI 2, ->lb1|C.B.DIMI 32, ->lb2|B.IOT t#1, mask=1111, last, ->u<128B>",
        ),
        (
            "TMATMUL_ACC <M=s2, N=8, K=16, FP16, BF16, TransposeB>, U#1, M#1, s0, ->N<2KB>",
            "BSTART.TMATMUL.ACC FP16|B.DATR BF16, Zero|B.FPATR 0,0,0,0,0,0,0,0,1,0|"
            "B.DIM s2, 0, ->lb0|C.B.DIMI 8, ->lb1|C.B.DIMI 16, ->lb2|B.IOS S0, mask=1111|"
            "B.IOT u#1, m#1, mask=1111, last, ->n<2KB>",
        ),
        (
            "TGEMV <N=16, FP16, GroupMax, GroupNCode=1>, T#1, T#2, ->U<1KB>, ->M<128B>",
            "BSTART.TGEMV FP16|B.FPATR 0,0,1,0,1,0,0,0,0,0|C.B.DIMI 16, ->lb1|"
            "B.IOT t#1, t#2, mask=1111, ->u<1KB>|B.IOT mask=1111, last, ->m<128B>",
        ),
        (
            "TPERMUTE <U8>, T#1, T#2, T#3, ->U<128B>",
            "BSTART.SFU TPERMUTE, U8|B.IOT t#1, t#2, mask=1111|"
            "B.IOT t#3, mask=1111, last, ->u<128B>",
        ),
    ],
)
def test_one_line_stands_for_a_bundle(line, bundle):
    assert words(line) == words(bundle.replace("|", "\n"))


@pytest.mark.parametrize(
    ("names", "codes"),
    [
        (("NoQuant", "NoRelu"), (0, 0)),
        (("F322BF16", "Relu"), (16, 1)),
        (("req8", "LRELU"), (3, 2)),
        (("VQF322B8_PRE", "PRelu"), (23, 3)),
        (("F322F16", "RELU"), (1, 2)),  # the text's own symbol wins
    ],
)
def test_matrix_modes_have_names(names, codes):
    command = ".equ RELU, 2\nB.FPATR {}, {}, 0, 0, 0, 0, 0, 0, 0, 0"
    line = ".equ RELU, 2\nTMATMUL <FP16, PreMode={}, PostMode={}>, t#1, t#2, ->t<1KB>"
    (word,) = assemble(command.format(*names))
    assert word.value == codes[0] << 26 | codes[1] << 23 | 0x2023
    assert words(line.format(*names)) == words(line.format(*codes))
