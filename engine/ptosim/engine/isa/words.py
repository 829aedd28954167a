"""Machine words, and how code divides into them."""

import re
from typing import NamedTuple

from ptosim.engine.pace import require, tick

_HEX_WORD = re.compile(r"(?:0x)?((?:[0-9a-f]{4}){1,4})", re.IGNORECASE)


class Word(NamedTuple):
    """One encoded instruction of 16, 32, 48 or 64 bits."""

    value: int
    bits: int

    @classmethod
    def parse(cls, text: str) -> "Word":
        """A word from hex, with four digits for each 16 bits."""
        match = _HEX_WORD.fullmatch(text.strip())
        if not match:
            raise ValueError(f"{text[:40]!r} is not a command word: 4, 8, 12 or 16 hex digits")
        return cls(int(match[1], 16), 4 * len(match[1]))

    def __str__(self) -> str:
        return f"0x{self.value:0{self.bits // 4}x}"

    def __bytes__(self) -> bytes:
        return self.value.to_bytes(self.bits // 8, "little")


def length_bits(low_byte: int) -> int:
    """The length of an instruction, which its lowest four bits give."""
    return 16 + 16 * (low_byte & 1) + 32 * (low_byte & 0b1110 == 0b1110)


def split(code: bytes) -> list[Word]:
    """The instructions in little-endian code."""
    words, offset = [], 0
    while offset < len(code):
        bits = length_bits(code[offset])
        end = offset + bits // 8
        if end > len(code):
            raise ValueError(f"the code ends inside the {bits}-bit instruction at byte {offset}")
        words.append(Word(int.from_bytes(code[offset:end], "little"), bits))
        offset = end
        if not len(words) % 4096:
            tick()
            require("max_commands", len(words))
    return words
