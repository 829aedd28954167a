"""Texts and ELF files that cost most to read, and programs that cost most to run."""

import numpy as np

from ptosim.service.wire.limits import Limits
from tests.extremes.requests import BYTES, RECORDS, numbered, repeated
from tests.loader import elves
from tests.run.running import call

COMMANDS = Limits().max_commands
ENCODED = BYTES * 3 // 4
"""What fits as base64."""
NEGATE = b"TNEG <FP32, Row=128, Col=128>, t#1, ->t<64KB>\n"
SORT = b"TSORT <FP32>, t#1, ->u<64KB>, ->m<64KB>\n"

TEXTS = {
    "blank lines": lambda: repeated(b"\n", 4 * RECORDS),
    "comments": lambda: numbered(b"#%x\n", size=BYTES * 7 // 8),
    "one line": lambda: b"addi " + repeated(b"a0,"),
    "one expression": lambda: b"addi a0, %b1, ->a0" % repeated(b"1+"),
    "statements on one line": lambda: repeated(b"BSTOP;"),
    "labels": lambda: numbered(b"l%x:\n", RECORDS * 23 // 100) + b"BSTOP",
    "too many commands": lambda: repeated(b"BSTOP\n", size=BYTES * 6 // 7),
    "scalars": lambda: numbered(b"hl.lui %d, ->a0\n", COMMANDS),
    "bundles": lambda: repeated(NEGATE, COMMANDS // 8),
    "long expressions": lambda: numbered(b"addi a0, %b%%d, ->a0\n" % repeated(b"0+", 30_000)),
    "data": lambda: b".data\n" + repeated(b".byte %b1\n" % repeated(b"1,", 500_000)),
    "raw code": lambda: repeated(b".quad %b0\n" % repeated(b"0,", 30_000)),
    "branches": lambda: repeated(b"BSTART.STD DIRECT, a\n", RECORDS // 9) + b"a: BSTOP",
    "undefined symbols": lambda: numbered(b"BSTART.STD DIRECT, s%x\n", RECORDS // 9),
    "padding": lambda: b"BSTOP\n.data\n" + repeated(b".byte 1\n.align 4\n", RECORDS // 2),
    "much data": lambda: b"BSTOP\n.data\n" + repeated(b".fill 0x3f00000, 1, 1\n", 4),
    "little text for much data": lambda: b".data\n" + b".zero 0x7000000\n" * 1000,
}


def _executable(code, symbols=()):
    return elves.elf([elves.Section(".text", code, address=0x10000)], symbols, entry=0x10000)


def foreign_words(count):
    return _executable((np.arange(count, dtype="<u4") << 7 | 0x13).tobytes())


def _object():
    data = elves.Section(".data", bytes(1_600_000), elves.DATA)
    symbols = [(f"s{n}", 2, 8 * n, 8, elves.OBJECT) for n in range(99_000)]
    quads = [(8 * n, 5, 1 + n % len(symbols), 0) for n in range(199_000)]
    return elves.elf([elves.Section(".text", bytes(2)), data], symbols, {2: quads})


FILES = {
    "ELF code": lambda: _executable(repeated(b"\0\x08", size=ENCODED)),
    "ELF foreign words": lambda: foreign_words(COMMANDS),
    "ELF relocations": _object,
}


def _endless(work, first=""):
    return f'{first}hl.lui 4096, ->s1\nagain:\n{work}j again\n.data\nname: .asciz "out"\n'


_WRITE, _OPENAT, _HERE, _CREATE = 64, 56, -100, 0o102
RUNS = {
    "a loop": _endless(""),
    "printing": _endless(call(_WRITE, 1, "name", "s1")),
    "a file": _endless(
        call(_WRITE, "s0", "name", "s1"), call(_OPENAT, _HERE, "name", _CREATE, keep="s0")
    ),
    "every page": _endless("lui 4, ->t\nadd s1, t#1, ->s1\nsdi s1, [s1, 0]\n"),
    "a fill": _endless("c.movi 1, ->a0\nslli s1, 15, ->a1\nMSET [a1, a0, a1]\n"),
    "a fill of zeros": _endless("slli s1, 20, ->a1\nMSET [a1, zero, a1]\n"),
    "tiles": _endless("TEXPANDS <FP32, Row=8, Col=8>, [zero], ->t<256B>\nC.BSTART.STD\n"),
}
