"""The parts of a scalar instruction's syntax, each of which reads and prints itself.

`scalar/entry.py` describes how a syntax is written.
"""

import re
from collections.abc import Mapping
from functools import cache

from ptosim.engine.asm import targets
from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.expressions import evaluate
from ptosim.engine.asm.spellings import GPRS
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.isa.forms import Field
from ptosim.engine.isa.registers import GPR_NAMES, SOURCE_NAMES, TO_T, TO_U

Values = dict[str, int]

_PART = re.compile(r"(?:\{(\w+)\})?\{(\w+):([^}]*)\}|\{([^}]*)\}|(<<\d)|(->|[\w#]+|\S)")
_NUMBER = re.compile(r"(\w+)(?:\*(\d+))?(?:\+(\d+))?")
_SELECTORS = GPRS.values | {name: selector for selector, name in enumerate(SOURCE_NAMES)}
_SOURCES = Vocabulary("a register, t#1 to t#4 or u#1 to u#4", _SELECTORS)
_DESTINATIONS = Vocabulary("a register, t or u", GPRS.values | {"t": TO_T, "u": TO_U})
_ACCESSES = {"r": 1, "w": 2, "rw": 3}
_SAME_REGISTERS = ("ra", "r10"), ("sp", "r1")
_DESTINATION_NAMES = dict(enumerate(GPR_NAMES)) | {TO_T: "t", TO_U: "u"}


class Part:
    """Text that is always the same. Subclasses are the parts that carry fields."""

    def __init__(self, text: str) -> None:
        self.text = text

    def read(self, tokens: Tokens, values: Values) -> None:
        if tokens.accept(self.text):
            return
        if (self.text, tokens.next) in _SAME_REGISTERS:
            tokens.take()
        elif self.text[0].isalpha() and tokens.next:
            raise tokens.refusal(f"this operand is always {self.text}", self.text)
        elif not (self.text == "," and tokens.next == "->"):
            tokens.expect(self.text)

    def show(self, values: Mapping[str, int], pc: int | None) -> str:
        return {",": ", ", "~": " ~ "}.get(self.text, self.text)

    def __str__(self) -> str:
        """For the reference page."""
        return Part.show(self, {}, None)


class _Scale(Part):
    """The shift that a store always gives its index."""

    def read(self, tokens: Tokens, values: Values) -> None:
        at = tokens.at
        if not (tokens.accept("<<") and tokens.accept(self.text[2:])):
            message = f"this index is always scaled: write {self.text}, or use the form with .u"
            raise tokens.refusal(message, at=at)


class _Register(Part):
    def __init__(self, name: str, field: Field) -> None:
        self.text, self.field = name, field
        self.writes = name.startswith("RegDst")
        self.words = _DESTINATIONS if self.writes else _SOURCES

    def read(self, tokens: Tokens, values: Values) -> None:
        values[self.text] = code = tokens.word(self.words)
        if code not in self.field.codes:
            message = f"this instruction's {self.text} cannot be {self.show(values, None)}"
            raise tokens.refusal(message, at=tokens.at - 1)

    def show(self, values: Mapping[str, int], pc: int | None) -> str:
        code = values[self.text]
        return _DESTINATION_NAMES.get(code, "zero") if self.writes else SOURCE_NAMES[code]


class _Modified(Part):
    """A source and its suffix, which are one token."""

    def __init__(self, name: str, modifier: str, suffixes: list[str]) -> None:
        self.text, self.modifier, self.suffixes = name, modifier, suffixes
        self.words = _modified_sources(tuple(suffixes))

    def read(self, tokens: Tokens, values: Values) -> None:
        values[self.text], values[self.modifier] = tokens.word(self.words)

    def show(self, values: Mapping[str, int], pc: int | None) -> str:
        return SOURCE_NAMES[values[self.text]] + self.suffixes[values[self.modifier]]

    def __str__(self) -> str:
        return f"{self.text}{{{'|'.join(filter(None, self.suffixes))}}}"


@cache
def _modified_sources(suffixes: tuple[str, ...]) -> Vocabulary[tuple[int, int]]:
    what = f"{_SOURCES.what}, with {', '.join(filter(None, suffixes))} or nothing"
    codes = {suffix: suffixes.index(suffix) for suffix in suffixes}
    return Vocabulary(
        what,
        {name + s: (selector, codes[s]) for name, selector in _SELECTORS.items() for s in codes},
    )


class Number(Part):
    """Written as `unit` times its code, plus `bias`."""

    def __init__(self, name: str, field: Field, unit: int = 1, bias: int = 0) -> None:
        self.text, self.field, self.unit, self.bias = name, field, unit, bias
        self.what = f"a number for {name}"
        # v5 prints a constant's bits signed, and linx64 unsigned.
        either = field.width in (20, 32) and unit == 1 and not name.startswith("uimm")
        self.written = range(-1 << field.width - 1, 1 << field.width) if either else field.codes

    def read(self, tokens: Tokens, values: Values) -> None:
        at = tokens.at
        value = self._value(tokens)
        code, rest = divmod(value - self.bias, self.unit)
        if rest or code not in self.written:
            raise self._refusal(tokens, at, value)
        if code not in self.field.codes:
            code += 1 << self.field.width if code < 0 else -1 << self.field.width
        values[self.text] = code

    def _value(self, tokens: Tokens) -> int:
        if (value := tokens.literal()) is not None:
            return value
        if tokens.scope.is_register(tokens.next):
            raise tokens.unexpected(self.what)
        value = evaluate(tokens, self.what)
        return self.bias if value is None else value

    def _refusal(self, tokens: Tokens, at: int, value: int) -> Refusal:
        legal = self.written
        if isinstance(legal, range):
            low, high = (legal[end] * self.unit + self.bias for end in (0, -1))
            wanted = f"{low}..{high}"
            if self.unit > 1:
                wanted += f", and a multiple of {self.unit}"
        else:
            wanted = ", ".join(map(str, legal))
        return tokens.refusal(f"{self.text} is {value}; it must be {wanted}", at=at)

    def show(self, values: Mapping[str, int], pc: int | None) -> str:
        return str(values[self.text] * self.unit + self.bias)

    def __str__(self) -> str:
        scaled = f"{self.text}×{self.unit}" if self.unit > 1 else self.text
        return f"{scaled}+{self.bias}" if self.bias else scaled


class _Accesses(Number):
    """Those that a fence orders."""

    def _value(self, tokens: Tokens) -> int:
        if tokens.next in _ACCESSES:
            return _ACCESSES[tokens.take()]
        return super()._value(tokens)


class _Shifted(Number):
    """One number, which takes the least shift that lets it fit."""

    def __init__(self, name: str, field: Field, shift: str, shifts: Field) -> None:
        super().__init__(name, field)
        self.shift, self.shifts = shift, shifts

    def read(self, tokens: Tokens, values: Values) -> None:
        at = tokens.at
        value = self._value(tokens)
        for shift in self.shifts.codes:
            if value >> shift in self.field.codes and not value % (1 << shift):
                values[self.text], values[self.shift] = value >> shift, shift
                return
        refusal = self._refusal(tokens, at, value)
        refusal.message += ", or such a number shifted left by up to 31"
        raise refusal

    def show(self, values: Mapping[str, int], pc: int | None) -> str:
        return str(values[self.text] << values[self.shift])

    def __str__(self) -> str:
        return f"{self.text}<<{self.shift}"


class Address(Part):
    def __init__(self, name: str, field: Field, unit: int) -> None:
        self.text, self.field, self.unit = name, field, unit

    def read(self, tokens: Tokens, values: Values) -> None:
        _, values[self.text] = targets.Target(tokens, self.unit).choose({0: self.field})

    def show(self, values: Mapping[str, int], pc: int | None) -> str:
        return targets.show(values[self.text] * self.unit, pc, self.unit)

    def __str__(self) -> str:
        return "label"


class _Optional(Part):
    """A part that is left out, with the token before it, when its field is zero."""

    def __init__(self, opener: str, inner: Part) -> None:
        self.opener, self.inner = Part(opener), inner

    def read(self, tokens: Tokens, values: Values) -> None:
        if tokens.peek(1) != "->" and tokens.accept(self.opener.text):
            self.inner.read(tokens, values)

    def show(self, values: Mapping[str, int], pc: int | None) -> str:
        return f"{self.opener}{self.inner.show(values, pc)}" if values[self.inner.text] else ""

    def __str__(self) -> str:
        return f"{{{self.opener}{self.inner}}}"


def compile_operands(syntax: str, fields: Mapping[str, Field]) -> list[Part]:
    parts: list[Part] = []
    for register, modifier, suffixes, inner, scale, literal in _PART.findall(syntax):
        if modifier:
            parts.append(_Modified(register, modifier, suffixes.split("|")))
        elif inner:
            parts.append(_field(inner, fields))
        else:
            parts.append(_Scale(scale) if scale else Part(literal))
    return parts


def _field(text: str, fields: Mapping[str, Field]) -> Part:
    for opener in ("<<", ","):
        if text.startswith(opener):
            return _Optional(opener, _field(text.removeprefix(opener).strip(), fields))
    if "@" in text:
        name, unit = text.split("@")
        return Address(name, fields[name], int(unit))
    if "<<" in text:
        name, shift = text.split("<<")
        return _Shifted(name, fields[name], shift, fields[shift])
    if text.startswith(("Src", "Reg", "Dst")):
        return _Register(text, fields[text])
    if text in ("PRED_IMM", "SUCC_IMM"):
        return _Accesses(text, fields[text])
    name, unit, bias = _NUMBER.findall(text)[0]
    return Number(name, fields[name], int(unit or 1), int(bias or 0))
