"""What surrounds an instruction on its line: an address, code, labels and comments."""

import re
from collections.abc import Container
from typing import NamedTuple

from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.tokens import QUOTED

_GROUPS = r"(?:[ \t]*+(?:[0-9a-f]{2}){1,8}+(?!\S))++"
_NOISE = re.compile(r"\s*+(?:[#;]|//|$|\.\.\.\s*$|disassembly of section\s)", re.I)
_BANNER = re.compile(r":\s++(?:file\s++format\s|R_LINX)", re.I)  # or a relocation
_SPACED_COMMENT = re.compile(r"\s(?://|#)")
_SYMBOL = re.compile(r"\s*+([0-9a-f]{1,16})\s++<(.*)>:\s*$", re.I)
_ADDRESS = re.compile(rf"\s*+([0-9a-f]{{1,16}}+):(?=\s++\S)({_GROUPS})?", re.I | re.A)
_LABEL_LIKE = re.compile(r".{1,3}|[a-f]+[0-9]?", re.I)
_SPILLED_CODE = re.compile(rf"{_GROUPS}\s*$", re.I | re.A)
_DATA_DUMP = re.compile(r"((?: [0-9a-f]{2}){1,8}+)  (.*)", re.I | re.A)
_LABEL = re.compile(r'\s*+(?:([\w.$@]++)|"([^"]*+)")\s*+:')
_COMMENT = re.compile(r"//|;|#(?:(?<![A-Za-z]#)|(?![0-9]))")
_QUOTED = re.compile(QUOTED)
# Strings, other comments and dumps of data are matched too, since they may hold a `/*`.
_BLOCK_COMMENT = re.compile(
    rf"/\*(?s:.*?)(?:(?P<closed>\*/)|\Z)|{QUOTED}"
    rf"|(?:{_COMMENT.pattern}|^ *+[0-9a-f]{{4,}}: \w\w ).*",
    re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")  # as in a CI log
_ENCODING = re.compile(r"encoding:\s*+\[((?:\s*+0x[0-9a-f]{2}\s*+,?)++)\]", re.I)
_FIRST_WORD = re.compile(r"\s*+([\w.]*)")


class Line(NamedTuple):
    statement: str = ""
    offset: int = 0
    """Where the statement begins."""
    labels: tuple[str, ...] = ()
    address: int | None = None
    code: bytes = b""
    """From objdump's code column or llvm-mc's comment, in memory order."""
    data: bytes = b""
    """What objdump shows of an object."""


def lines_of(text: str) -> list[str]:
    """With spaces in place of each comment between `/*` and `*/`, which may span lines."""
    plain = text.removeprefix("\ufeff").replace("\u00a0", " ")
    plain = _COLOUR.sub("", plain) if "\x1b" in plain else plain
    plain = plain.replace("\r\n", "\n").replace("\r", "\n")
    return (_BLOCK_COMMENT.sub(_without_comment, plain) if "*/" in plain else plain).split("\n")


def _without_comment(match: re.Match[str]) -> str:
    return re.sub(".", " ", match[0]) if match["closed"] else match[0]


def says_nothing(text: str) -> bool:
    """Whether a line is only a comment, a blank or a heading."""
    return bool(_NOISE.match(text))


def dissect(text: str, listed: bool = False, mnemonics: Container[str] = ()) -> Line:
    """`1:` and `face:` are labels, unless the text has shown that it is `listed`."""
    if _NOISE.match(text):
        return Line()
    start, address, code, labels = 0, None, b"", []
    if ":" in text:
        if (match := _BANNER.search(text)) and not _SPACED_COMMENT.search(text, 0, match.start()):
            return Line()
        if match := _ADDRESS.match(text):
            if data := _data(text, match.end(1) + 1):
                return Line(address=int(match[1], 16), data=data)
            code = _bytes(match[2] or "")
            if code or listed or not _LABEL_LIKE.fullmatch(match[1]):
                start, address = match.end(), int(match[1], 16)
        elif match := _SYMBOL.match(text):
            return Line(labels=(match[2],), address=int(match[1], 16))
        while match := _LABEL.match(text, start):
            labels.append(match[1] or match[2] or "")
            start = match.end()
    elif _SPILLED_CODE.match(text):
        return Line(code=_bytes(text))
    statement = text[start:]
    quotes = '"' in statement or "'" in statement
    if comment := _COMMENT.search(_QUOTED.sub(_blanked, statement) if quotes else statement):
        statement = statement[: comment.start()]
        end = start + comment.end()
        if comment[0] == ";":
            _refuse_second_instruction(text, end, mnemonics)
        if match := _ENCODING.search(text, end):
            code = bytes.fromhex("".join(re.findall("0x(..)", match[1].lower())))
    stripped = statement.lstrip()
    offset = start + len(statement) - len(stripped)
    return Line(stripped.rstrip(), offset, tuple(labels), address, code)


def _blanked(quoted: re.Match[str]) -> str:
    return " " * len(quoted[0])


def _data(text: str, offset: int) -> bytes:
    """objdump shows an object in a code section as bytes, then the same bytes as characters."""
    if not (match := _DATA_DUMP.match(text, offset)):
        return b""
    data = bytes.fromhex(match[1])
    shown = "".join(chr(byte) if 32 <= byte < 127 else "." for byte in data)
    return data if match[2].strip() == shown.strip() else b""


def _bytes(groups: str) -> bytes:
    """Each group is a little-endian number: one byte in linx64, a word or part of one in v5."""
    return bytes.fromhex("".join(groups.split()[::-1]))[::-1]


def _refuse_second_instruction(text: str, offset: int, mnemonics: Container[str]) -> None:
    """A semicolon begins a remark here, but separates instructions in other assemblers."""
    match = _FIRST_WORD.match(text, offset)
    if match and (word := match[1].lower()) in mnemonics:
        is_plain_word = word.isalpha() and word != "bstop"
        if not is_plain_word or "->" in text[offset:] or "#" in text[offset:]:
            raise Refusal(match.start(1), "a line holds one instruction; ';' begins a remark")
