"""Expressions: numbers, symbols, operators, and the modifiers that split an address in two."""

import operator
import re
from collections.abc import Callable

from ptosim.engine.asm.tokens import Tokens, parse_number
from ptosim.engine.isa.forms import Field

SYMBOL = re.compile(r'[a-z_.$][\w.$]*|"[^"\\]+"', re.ASCII)
_LOCAL_LABEL = re.compile(r"[0-9]{1,9}[bf]")
_CLOSED = re.compile(r""""(?:[^"\\]|\\.)*+"|'.+'""")
_ESCAPE = re.compile(rb"\\(?:x([0-9A-Fa-f]{1,2})|([0-7]{1,3})|(.))", re.DOTALL)
_ESCAPED = dict(zip(b"abfnrtv\\\"'", b"\a\b\f\n\r\t\v\\\"'", strict=True))
_DEEPEST = 32
_LARGEST = 1 << 128


def high_part(distance: int) -> int:
    """In units of 4096, rounded so that the low part fits twelve signed bits."""
    return distance + 0x800 >> 12


def low_part(distance: int) -> int:
    return distance - (high_part(distance) << 12)


def _quotient(left: int, right: int) -> int:
    """Toward zero, as in C."""
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


# The precedence is that of the GNU and LLVM assemblers, not C's: `1 + 2 << 3` is 17.
_OPERATORS: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "+": (1, operator.add),
    "-": (1, operator.sub),
    "|": (2, operator.or_),
    "&": (2, operator.and_),
    "^": (2, operator.xor),
    "*": (3, operator.mul),
    "/": (3, _quotient),
    "%": (3, lambda left, right: left - right * _quotient(left, right)),
    "<<": (3, lambda left, right: left << min(right, 256)),
    ">>": (3, operator.rshift),
}


def evaluate(tokens: Tokens, what: str = "a number") -> int | None:
    """The value of the expression ahead, or None if that awaits the layout."""
    tokens.scope.placed = False
    value = tokens.literal()
    return _Parser(tokens, what).binary(1) if value is None else value


def number(tokens: Tokens, field: Field) -> int:
    """A code that is legal in this field, and that does not wait for the layout."""
    at = tokens.at
    if (value := tokens.literal()) is None:
        value = evaluate(tokens, what := f"a number for {field.name}")
        if value is None or tokens.scope.placed:
            raise tokens.refusal(f"expected {what}, or a symbol that a .equ above gives one", at=at)
    try:
        field.check(value)
    except ValueError as error:
        raise tokens.refusal(str(error), at=at) from None
    return value


def string(tokens: Tokens) -> bytes:
    """The bytes of a quoted string or character, with C's escapes."""
    if not _CLOSED.fullmatch(tokens.next):
        raise tokens.unexpected("a string between double quotes")
    at = tokens.at

    def unescape(match: re.Match[bytes]) -> bytes:
        in_hex, in_octal, letter = match.groups()
        if not letter:
            return bytes([int(in_hex, 16) if in_hex else int(in_octal, 8) & 0xFF])
        if letter[0] not in _ESCAPED:
            raise tokens.refusal(f"unknown escape {match[0].decode(errors='replace')}", at=at)
        return bytes([_ESCAPED[letter[0]]])

    return _ESCAPE.sub(unescape, tokens.take_as_written()[1:-1].encode(errors="replace"))


class _Parser:
    def __init__(self, tokens: Tokens, what: str) -> None:
        self.tokens, self.scope, self.what, self.depth = tokens, tokens.scope, what, 0

    def binary(self, loosest: int) -> int | None:
        tokens, left = self.tokens, self.unary()
        while True:
            minus = tokens.next[:1] == "-" and tokens.next != "->"
            level, apply = _OPERATORS.get("-" if minus else tokens.next, (0, operator.add))
            if level < loosest:
                return left
            at = tokens.at
            if not tokens.accept_minus():
                tokens.take()
            right = self.binary(level + 1)
            try:
                left = None if left is None or right is None else apply(left, right)
            except (ZeroDivisionError, ValueError):
                raise tokens.refusal("a division by zero, or a negative shift", at=at) from None
            if left and abs(left) >= _LARGEST:
                raise tokens.refusal("this value has more than 128 bits", at=at)

    def unary(self) -> int | None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise self.tokens.refusal(f"an expression may nest at most {_DEEPEST} deep")
        if self.tokens.accept_minus():
            value = self.unary()
            value = value and -value
        elif self.tokens.accept("~"):
            value = self.unary()
            value = None if value is None else ~value
        else:
            value = self.unary() if self.tokens.accept("+") else self.primary()
        self.depth -= 1
        return value

    def primary(self) -> int | None:
        tokens, at, word = self.tokens, self.tokens.at, self.tokens.next
        if (value := parse_number(word)) is not None:
            tokens.take()
            return value
        if word == "(":
            return self.enclosed()
        if word == "%" and tokens.peek(2) == "(":
            tokens.take()
            modifier = tokens.take()
            return self.scope.modified(modifier, self.enclosed(), tokens, at)
        if word[:1] == "'" and len(word) > 2:
            return int.from_bytes(string(tokens), "little")
        if _LOCAL_LABEL.fullmatch(word):
            return self.scope.value(tokens.take(), tokens, at)
        if SYMBOL.fullmatch(word):
            return self.scope.value(tokens.take_as_written().strip('"'), tokens, at)
        raise tokens.unexpected(self.what)

    def enclosed(self) -> int | None:
        self.tokens.expect("(")
        value = self.binary(1)
        self.tokens.expect(")")
        return value
