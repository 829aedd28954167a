"""An error says where, why, and what was probably meant."""

import pytest

from ptosim.engine.asm import AssemblyError
from tests.asm.tools import read


def error_of(text):
    with pytest.raises(AssemblyError) as caught:
        read(text, "k.s")
    return caught.value


def test_the_report_shows_the_line_with_a_caret():
    assert str(error_of("BSTOP\r\n\tBSTART.SFU\tTPERMUT, U8 // x")) == (
        "k.s:2:13: error: expected a TEPL operation, not 'TPERMUT'; did you mean 'TPERMUTE'?\n"
        "\tBSTART.SFU\tTPERMUT, U8 // x\n"
        "\t          \t^"
    )


@pytest.mark.parametrize(
    ("marked", "message", "suggestion"),
    [
        ("^B.IOTT t#1, mask=1111", "an instruction", "B.IOT"),
        ("^adddi a0, 1, ->a0", "an instruction", "addi"),
        ("^.wrod 1", "a directive", ".word"),
        ("^.rept 4", "expands no macros", None),
        ("BSTART.TEPL TCVT, ^FP61", "a data type", "FP64"),
        ("BSTART.TEPL ^TCVT, DTYPE_NONE", "DataType cannot be absent", None),
        ("BSTART.TEPL ^4, 0, FP32", "Mode is 4; it must be 0..3", None),
        ("B.IOT ^t#17, mask=1111", "t#1 to t#16", "t#16"),
        ("B.IOT t#1, t#2, ^t#3, mask=1111", "at most two", None),
        ("B.IOT t#1, mask=1111, ^lats", "'last'", "last"),
        ("B.IOT mask=1111, last^", "'->' before the end", None),
        ("B.IOT mask=1111, ->t<^128KB>", "128B to 64KB", "64KB"),
        ("B.IOR [a0, a1, a2, ^a3]", "at most 3", None),
        ("B.IOR [a0 ^a1]", "',' or ']'", None),
        ("B.DIM a0, ^131072, ->lb0", "uimm17 is 131072; it must be 0..131071", None),
        ("C.B.DIMI ^010, ->lb0", "a number", None),
        ("C.B.DIMI ^-1, ->lb0", "0..255", None),
        ("B.DATR FP16, ^FP32", "data type is given twice", None),
        ("B.DATR U32, byte2, ^Null", "same two bits", None),
        ("B.DATR ^2, Zero", "Layout is 2", None),
        ("B.FPATR ^6, 0, 0, 0, 0, 0, 0, 0, 0, 0", "PreQuantMode is 6", None),
        ("B.FPATR ^F32F16, 0, 0, 0, 0, 0, 0, 0, 0, 0", "a PreQuantMode", "F322F16"),
        ("TMATMUL <FP16, PostMode=^LeakyRelu>, t#1, t#2, ->t<1KB>", "a ReluMode", "LRelu"),
        ("BSTOP ^now", "the end of the line", None),
        ("C.BSTOP; ^B.IOR [a0]", "one instruction", None),
        ("c.slli ^a0, 1, ->t", "always t#1", "t#1"),
        ("c.movi 1, ->^ra", "RegDst cannot be ra", None),
        ("B.DIM ^a9, 0, ->lb0", "a register", "a7"),
        ("C.B.DIMI ^ROWS, ->lb0", "a symbol that a .equ above gives", None),
        ("addi a0, ^a1, ->a2", "expected a number for uimm12", None),
        ("addi a0, ^-1, ->a2", "0..4095", None),
        ("addi a0, 1 ^/ 0, ->a2", "division by zero", None),
        ("addi a0, (1 + 2^, ->a2", "')'", None),
        ("ldi [sp, ^4], ->a2", "-16384..16376, and a multiple of 8", None),
        ("bxu a0, 0, ^65, ->a2", "1..64", None),
        ("setc.eqi a0, ^4097", "shifted left", None),
        ("sd a0, [a1, a2^]", "write <<3, or use the form with .u", None),
        ("ld [a0, ^a1.neg], ->t", "with .sw, .uw or nothing", None),
        ("^fadd a0, a1, ->a2", "an instruction", "fadd.fd"),
        ("FRET.STK [^s0 ~ s1], sp!, 16", "cannot be s0", None),
        ("C.BSTART.SYS ^COND, 8", "a SYS block cannot be COND", None),
        ("C.BSTART COND^", "a label or a number", None),
        ("C.BSTART COND, ^4096", "4096 bytes away, and the instruction reaches -4096..4094", None),
        ("C.BSTART COND, ^3", "not at a multiple of 2", None),
        ("loop: C.BSTART COND, ^lopo", "lopo is not defined", "loop"),
        ("j ^1f", "1f is not defined", None),
        ("x: x: j ^x", "defined more than once", None),
        ("x: addtpc ^x, ->a0", "pages, not an address", "%tpcrel_hi(x)"),
        ("x: addi a0, ^%tpcrel_lo(x), ->a0", "neither the label of an addtpc", None),
        ("x: lui ^%tprel_hi(x), ->a0", "not %tprel_hi", None),
        ("lui ^1048576, ->a0", "-524288..1048575", None),
        ("TABS <Col=8, FP32>, T#1[base=a0, ^writer=4], ->T<1KB>", "base, offset or size", None),
        ("TCI <Col=8, U32>, Start=^1, ->T<1KB>", "'0'", None),
        ("^ESAVE [a0, a1, a2]", "reserved", None),
        ("  ^.half 0x1e13", "32-bit instruction, but 16 bits", None),
        (".byte ^256", "-128..255", None),
        ("TCVT ^<Row=1>, T#1, ->T<128B>", "need a data type", None),
        ("TCVT <^Rows=1, FP32>, T#1, ->T<128B>", "an attribute", "Row"),
        ("^TCVT <Col=a0, FP32>, T#1, ->T<128B>", "give ValidRow", None),
    ],
)
def test_an_error_points_at_its_cause(marked, message, suggestion):
    error = error_of("\n" + marked.replace("^", ""))
    assert (error.file, error.line, error.column) == ("k.s", 2, marked.index("^") + 1)
    assert message in error.message
    assert error.suggestion == suggestion or not suggestion


@pytest.mark.parametrize(
    ("text", "which"),
    [
        ("B.IOT t#1, mask=0011", "an older"),
        ("B.IOT t#1, mask=15", "an older"),
        ("B.IOT t#1, mask=1111, TSize=6", "an older"),
        ("B.IOT mask=1111, last, TSize=6, ->t", "an older"),
        ("B.IOS mask=1111, ->S64<1KB>", "an older"),
        ("B.IOS S255, mask=1111", "an older"),
        ("B.FPATR 0, 0, 0, 0, 0, 0, 0, 0, 0", "an older"),
        ("BSTART.TEPL TTRANS, FP32", "an older"),
        ("BSTART.TMA TLOAD, FP32", "an older"),
        ("B.IOT t#1, last, ->t<4KB>", "an older"),
        ("BSTART.TLOAD INT32", "an older"),
        ("C.B.DIM s1, ->lb0", "an older"),
        ("TLOAD <ValidK=16, FP16, OHWI2NK>, [a0], ->S0<128B>", "a newer"),
        ("B.IOT t#1.reuse, mask=1111", "a newer"),
        ("B.IOS S0.reuse, mask=1111", "a newer"),
        ("B.DATR CUBE_M32, Zero", "a newer"),
        ("B.DATR FP32, byte0, CCTRL.None, RNONE, nosat", "a newer"),
        ("B.DATR NORM, Zero, predinv", "a newer"),
        ("B.IOR [a0], ExecMaskPresent", "a newer"),
        ("BSTART.TEPL TGPR2T, U8", "a newer"),
        ("TLEA <Row=1, U32>, T#1, ->T<128B>", "a newer"),
        ("BSTART.MGATHER.ADD U32", "a newer"),
        ("10: 04085e13 B.IOT t#1, mask=1111, last", "another"),
        ("B.IOT t#1, mask=1111, last // encoding: [0x13,0x5e,0x08,0x04]", "another"),
        ("0: 0f819181 0418de13 TUNPACK <FP32>, T#2, ->T<128B>", "another"),
    ],
)
def test_text_from_another_revision_is_called_so(text, which):
    assert f"{which} revision" in error_of(text).message


def test_a_report_stays_short_and_inert_whatever_the_line():
    report = str(error_of(" " * 5000 + "B.IOR [\x1b[2J" + "x" * 5000))
    assert len(report) < 500
    assert "\x1b" not in report
    shown, caret = report.splitlines()[1:]
    assert shown[caret.index("^") - 1] == "["
