"""Directives: sections, data, alignment and symbols. The rest mean nothing here."""

import math
import re
import struct
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from functools import partial

from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.expressions import SYMBOL, evaluate, number, string
from ptosim.engine.asm.layout import MAX_ALIGNMENT, Zeros
from ptosim.engine.asm.source import Misplaced, Source, Statement
from ptosim.engine.asm.symbols import Equation
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.isa.forms import Field

_INTEGER_BYTES = {
    ".byte": 1, ".half": 2, ".short": 2, ".hword": 2, ".2byte": 2, ".word": 4, ".long": 4,
    ".int": 4, ".4byte": 4, ".dword": 8, ".quad": 8, ".8byte": 8,
}  # fmt: skip
_FLOAT_FORMATS = {".float16": "<e", ".float": "<f", ".single": "<f", ".double": "<d"}
_IGNORED = (
    ".globl", ".global", ".local", ".weak", ".hidden", ".protected", ".internal", ".extern",
    ".file", ".loc", ".ident", ".option", ".attribute", ".addrsig", ".addrsig_sym",
)  # fmt: skip
_SECTION = re.compile(r'\S++\s++"?([^\s,"]++)"?\s*+(?:,\s*+"(\w*+)")?')
_NOT_LOADED = (".debug", ".note", ".comment")
_LONGEST_FILL = 1 << 26
_COUNT, _BYTE = Field("a count", values=range(1 << 44)), Field("a byte", values=range(-128, 256))
_WIDTH = Field("a size", values=range(1, 9))
_POWER = Field("a power of two", values=range(MAX_ALIGNMENT.bit_length()))
_BOUNDARY = Field("an alignment", values=[1 << power for power in _POWER.codes])


def _section(source: Source, tokens: Tokens) -> None:
    if not (match := _SECTION.match(tokens.text)):
        raise tokens.unexpected("the name of a section")
    name, flags = match[1], match[2] and match[2].lower()
    executable = name.lower().startswith(".text") or "x" in (flags or "")
    loaded = not name.lower().startswith(_NOT_LOADED) if flags is None else "a" in flags
    source.enter(name, executable, loaded or executable)
    tokens.skip_rest()


def _standard_section(name: str, source: Source, tokens: Tokens) -> None:
    source.enter(name, name == ".text", loaded=True)
    tokens.skip_rest()


def _packed(value: int, size: int) -> bytes:
    return (value % (1 << 8 * size)).to_bytes(size, "little")


def _integer_list(name: str, tokens: Tokens) -> Statement:
    size, data = _INTEGER_BYTES[name], bytearray()
    legal = range(-1 << 8 * size - 1, 1 << 8 * size)
    tokens.take()
    for _ in tokens.items():
        at = tokens.at
        if (value := evaluate(tokens) or 0) not in legal:
            message = f"a {name} is {value}; it must be {legal[0]}..{legal[-1]}"
            raise tokens.refusal(message, at=at)
        data += _packed(value, size)
    if not data:
        raise tokens.refusal(f"expected a number after {name}")
    return Statement((), (), bytes(data))


def _integers(name: str, source: Source, tokens: Tokens) -> None:
    source.add(tokens.text, partial(_integer_list, name), tokens.scope)
    tokens.skip_rest()


def _floats(layout: str, source: Source, tokens: Tokens) -> None:
    offset = len(tokens.text) - len(tokens.rest())
    for item in tokens.text[offset:].split(","):
        try:
            source.add_data(struct.pack(layout, _rounded(item.strip(), layout)))
        except (ValueError, OverflowError, InvalidOperation):
            at = offset + len(item) - len(item.lstrip())
            message = f"expected a number that this format holds, not {item.strip()[:40]!r}"
            raise Refusal(at, message) from None
        offset += len(item) + 1
    tokens.skip_rest()


def _rounded(text: str, layout: str) -> float:
    """For a narrower format, to odd, so that rounding again gives the nearest value."""
    if "x" in text.lower():
        return float.fromhex(text) if "p" in text.lower() else float(text)
    near, exact = float(text), Decimal(text)
    if math.isinf(near) and exact.is_finite():
        raise OverflowError
    is_odd = struct.pack("<d", near)[0] & 1
    if layout == "<d" or is_odd or not math.isfinite(near) or exact == Decimal(near):
        return near
    return math.nextafter(near, math.inf if exact > Decimal(near) else -math.inf)


def _strings(end: bytes, source: Source, tokens: Tokens) -> None:
    for _ in tokens.items():
        source.add_data(string(tokens) + end)


def _repeat(source: Source, tokens: Tokens, count: int, unit: bytes) -> None:
    if not any(unit):
        source.add_zeros(count * len(unit))
    elif count * len(unit) > _LONGEST_FILL:
        raise tokens.refusal(f"this may fill at most {_LONGEST_FILL} bytes with other than 0", at=1)
    else:
        source.add_data(unit * count)


def _space(source: Source, tokens: Tokens) -> None:
    count = number(tokens, _COUNT)
    _repeat(source, tokens, count, _packed(number(tokens, _BYTE) if tokens.accept(",") else 0, 1))


def _fill(source: Source, tokens: Tokens) -> None:
    count = number(tokens, _COUNT)
    size = number(tokens, _WIDTH) if tokens.accept(",") else 1
    values = Field("the value", values=range(-1 << 8 * size - 1, 1 << 8 * size))
    value = number(tokens, values) if tokens.accept(",") else 0
    _repeat(source, tokens, count, _packed(value, size))


def _align(in_bytes: bool, source: Source, tokens: Tokens) -> None:
    boundary = number(tokens, _BOUNDARY) if in_bytes else 1 << number(tokens, _POWER)
    has_filler = tokens.accept(",") and tokens.next != ","
    filler = _packed(number(tokens, _BYTE), 1) if has_filler else b""
    source.align(boundary, filler, number(tokens, _COUNT) if tokens.accept(",") else None)


def _name(tokens: Tokens) -> str:
    if not SYMBOL.fullmatch(tokens.next) or tokens.next == ".":
        raise tokens.unexpected("a symbol")
    return tokens.take_as_written().strip('"')


def _expression(tokens: Tokens) -> int | Equation:
    if not tokens.accept("="):
        tokens.expect(",")
    text, value = tokens.rest(), evaluate(tokens)
    return Equation(text, tokens.scope) if value is None or tokens.scope.placed else value


def assign(source: Source, tokens: Tokens) -> None:
    """`name, value` or `name = value`."""
    name = _name(tokens)
    value, symbols = _expression(tokens), source.symbols
    if not isinstance(symbols.defined.get(name, 0), int):
        raise tokens.refusal(f"{name} is defined already, and not as a constant", at=0)
    symbols.defined[name] = value
    tokens.finish()


def _size(source: Source, tokens: Tokens) -> None:
    name = _name(tokens)
    source.sizes[name] = _expression(tokens)


def _type(source: Source, tokens: Tokens) -> None:
    name = _name(tokens)
    source.functions[name] = "func" in tokens.rest().lower()
    tokens.skip_rest()


def _common(source: Source, tokens: Tokens) -> None:
    name, section = _name(tokens), source.section_named(".bss")
    tokens.expect(",")
    source.sizes[name] = size = number(tokens, _COUNT)
    section.align(number(tokens, _BOUNDARY) if tokens.accept(",") else 8)
    source.label(name, tokens.scope.line, section)
    section.add_tail(Zeros(size))


def _unsupported(source: Source, tokens: Tokens) -> None:
    source.require_data_allowed()
    message = (
        "ptosim does not read this directive; `ptosim exec --load` gives a symbol a file's bytes"
    )
    raise Refusal(0, message)


_DIRECTIVES = Vocabulary[Callable[[Source, Tokens], None]](
    "a directive that ptosim reads (it expands no macros)",
    {
        ".section": _section,
        **{
            name: partial(_standard_section, name) for name in (".text", ".data", ".bss", ".rodata")
        },
        **{name: partial(_integers, name) for name in _INTEGER_BYTES},
        **{name: partial(_floats, layout) for name, layout in _FLOAT_FORMATS.items()},
        ".ascii": partial(_strings, b""),
        **dict.fromkeys([".asciz", ".string"], partial(_strings, b"\0")),
        **dict.fromkeys([".zero", ".space", ".skip"], _space),
        ".fill": _fill,
        **dict.fromkeys([".align", ".p2align"], partial(_align, False)),
        ".balign": partial(_align, True),
        **dict.fromkeys([".equ", ".set"], assign),
        **dict.fromkeys([".comm", ".lcomm"], _common),
        ".size": _size,
        ".type": _type,
        **dict.fromkeys([".incbin", ".uleb128", ".sleb128"], _unsupported),
        **dict.fromkeys(_IGNORED, lambda _, tokens: tokens.skip_rest()),
    },
)
_CHANGE_SECTION = (".section", ".text", ".data", ".bss", ".rodata")


def obey(source: Source, tokens: Tokens) -> None:
    name = tokens.next
    if name.startswith(".cfi_"):
        return
    action = tokens.word(_DIRECTIVES)
    if not source.loaded and name not in _CHANGE_SECTION:
        return
    try:
        action(source, tokens)
        tokens.finish()
    except Refusal as refusal:
        # Where only the commands are wanted, so is only a fault in them.
        if (
            source.whole
            or isinstance(refusal, Misplaced)
            or (source.in_code and name in _INTEGER_BYTES)
        ):
            raise
