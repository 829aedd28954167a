"""Assembly text in and out."""

from ptosim.engine.asm.assembly import Assembly, assemble, read
from ptosim.engine.asm.code import ListedLine, block_around, decode_image, list_code
from ptosim.engine.asm.errors import AssemblyError
from ptosim.engine.asm.printer import disassemble, format_command
from ptosim.engine.asm.spellings import Dialect

__all__ = [
    "Assembly",
    "AssemblyError",
    "Dialect",
    "ListedLine",
    "assemble",
    "block_around",
    "decode_image",
    "disassemble",
    "format_command",
    "list_code",
    "read",
]
