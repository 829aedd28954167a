"""The encodings that LLVM's LinxV5 tests expect, under the revision that they are for."""

import re

from ptosim.engine import asm, revisions
from ptosim.engine.isa.commands import Illegal
from tests.programs import program

LATEST = revisions.named("0.59.0")
STATEMENT = re.compile(r"^(?!#|//)(\S.*)\n(?:#|//) (?:ENC|CHECK)[\w-]*: (.*)", re.MULTILINE)


def agrees(text, expected):
    """Text with the bytes that it must give, or raw code with how its disassembly must begin."""
    read = asm.read(text, LATEST, fragment=True)
    if read.errors:
        return False
    if found := re.search(r"encoding: \[(.*)\]", expected):
        wanted = bytes(int(each, 16) for each in found[1].split(","))
        printed = (asm.disassemble(read.words, LATEST, each) for each in asm.Dialect)
        again = (asm.assemble(each, LATEST) for each in printed if not each.startswith("."))
        return [b"".join(map(bytes, each)) for each in (read.words, *again)] == [wanted] * 3
    (command,) = read.commands
    shown = "<unknown>" if isinstance(command, Illegal) else asm.format_command(command, LATEST)
    return shown.startswith(expected)


def test_every_check_of_bytes_agrees():
    checks = [
        each
        for file in program("LinxV5").glob("*.s")
        for each in STATEMENT.findall(file.read_text())
    ]
    assert checks
    assert [each for each in checks if not agrees(*each)] == []
