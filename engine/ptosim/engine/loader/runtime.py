"""What a linker would take from the C library, for a program that was never linked."""

from collections.abc import Container

from ptosim.engine.asm.layout import SectionPlace
from ptosim.engine.asm.reader import Reader
from ptosim.engine.revisions.revision import Revision

_START = """
    C.BSTOP                     // the end of a text is where it stops, so this starts further on
_start:
    C.BSTART.STD DIRECT, main
    c.setret 1f, ->ra
1:  C.BSTART.SYS
    addi zero, 93, ->x1         // exit, for either convention
    addi zero, 93, ->a7
    acrc 1
    C.BSTOP
"""
_TEMPLATES = {"memset": "MSET", "memcpy": "MCOPY"}
"""Compilers call these although the source does not."""


def runtime(revision: Revision, main: SectionPlace | None, wanted: Container[str] = ()) -> Reader:
    """A `_start` that exits with the result of `main`, if there is one, and what is `wanted`."""
    text = _START if main else ""
    for name, template in _TEMPLATES.items():
        if name in wanted:
            text += (
                f"{name}: {template} [a0, a1, a2]\nC.BSTART.STD RET\nc.setc.tgt ra\nC.BSTART.STD\n"
            )
    reader = Reader(text, revision, "<runtime>", whole=True)
    if main:
        reader.source.symbols.defined["main"] = main
    return reader
