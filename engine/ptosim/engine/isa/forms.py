"""What an encoding table is made of: forms, and the fields that carry their operands."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ptosim.engine.isa.commands import Command
from ptosim.engine.isa.named import Named

_REMEMBERED_BITS = 12
"""A field no wider than this works out each operand's bits once."""


class Field:
    """An operand's bits, as (lowest bit, width) pieces from its low end up.

    `values` gives the legal codes, with the meaning of each where that is not the code itself.
    """

    def __init__(
        self,
        name: str,
        *pieces: tuple[int, int],
        values: Mapping[int, Any] | Sequence[int] | None = None,
        signed: bool = False,
    ) -> None:
        self.name, self.pieces = name, pieces
        self.width = sum(width for _, width in pieces)
        self.mask = sum((1 << width) - 1 << low for low, width in pieces)
        lowest = -(1 << self.width - 1) if signed else 0
        self.codes = range(lowest, lowest + (1 << self.width)) if values is None else values
        self._signed = signed
        self._meanings = values if isinstance(values, Mapping) else {}
        self._code_of = {meaning: code for code, meaning in self._meanings.items()}
        self._placed: dict[Any, int] = {}

    def read(self, word: int) -> Any:
        code = 0
        for low, width in reversed(self.pieces):
            code = code << width | word >> low & (1 << width) - 1
        if self._signed:
            code -= code >> self.width - 1 << self.width
        self.check(code)
        return self.meaning(code)

    def check(self, code: int) -> None:
        if code not in self.codes:
            raise ValueError(f"{self.name} is {code}; it must be {_runs(self.codes)}")

    def accepting(self, *members: Named) -> "Field":
        """For a revision: the same field, with these meanings too."""
        values = {**self._meanings, **{each.value: each for each in members}}
        return Field(self.name, *self.pieces, values=values)

    def meaning(self, code: int) -> Any:
        return self._meanings.get(code, code)

    def place(self, operand: Any) -> int:
        """The bits of a word that carry this operand."""
        if (word := self._placed.get(operand)) is not None:
            return word
        code = self._code_of.get(operand) if self._meanings else operand
        if code is None:
            raise ValueError(f"{self.name} cannot be {'absent' if operand is None else operand}")
        self.check(code)
        word = 0
        for low, width in self.pieces:
            word |= (code & (1 << width) - 1) << low
            code >>= width
        if self.width <= _REMEMBERED_BITS:
            self._placed[operand] = word
        return word


class Group:
    """Fields that together give one operand, a tuple."""

    def __init__(self, *fields: Field) -> None:
        self.fields = fields
        self.mask = sum(field.mask for field in fields)

    def read(self, word: int) -> tuple[Any, ...]:
        return tuple(field.read(word) for field in self.fields)

    def place(self, operands: tuple[Any, ...]) -> int:
        word = 0
        for field, operand in zip(self.fields, operands, strict=True):
            word |= field.place(operand)
        return word


class Form:
    """One encoding. Each argument of `build` is a field of the word, or fixed by the form.

    Every bit outside the fields and `ignored` must equal `match`.
    """

    def __init__(
        self,
        mnemonic: str,
        length: int,
        match: int,
        build: Callable[..., Command],
        /,
        ignored: int = 0,
        **operands: Any,
    ) -> None:
        self.mnemonic, self.bits, self.match, self.build = mnemonic, length, match, build
        self.operands, self._ignored = tuple(operands), ignored
        self.fields = {name: f for name, f in operands.items() if isinstance(f, Field | Group)}
        self.fixed = {name: value for name, value in operands.items() if name not in self.fields}
        self._group_sizes = {n: len(f.fields) for n, f in operands.items() if isinstance(f, Group)}
        self.mask = (1 << length) - 1 - ignored - sum(f.mask for f in self.fields.values())

    def having(self, match: int | None = None, /, **operands: Any) -> "Form":
        """For a revision: the same form with other operands, or further ones."""
        own = {name: self.fields.get(name, self.fixed.get(name)) for name in self.operands}
        head = self.mnemonic, self.bits, match or self.match, self.build
        return Form(*head, **{"ignored": self._ignored, **own, **operands})

    def decode(self, word: int) -> Command:
        return self.build(**self.fixed, **{n: f.read(word) for n, f in self.fields.items()})

    def suits(self, operands: Mapping[str, Any]) -> bool:
        """Whether this is the form for these operands; they may still be out of range."""
        for name, size in self._group_sizes.items():
            if len(operands[name]) != size:
                return False
        return self.fixed.items() <= operands.items()

    def encode(self, operands: Mapping[str, Any]) -> int:
        word = self.match
        for name, field in self.fields.items():
            word |= field.place(operands[name])
        return word


def flag(name: str, bit: int) -> Field:
    return Field(name, (bit, 1), values={0: False, 1: True})


def _runs(codes: Iterable[int]) -> str:
    """Codes as runs: `0..14, 16..20, 31`."""
    if isinstance(codes, range):
        return f"{codes[0]}..{codes[-1]}" if len(codes) > 1 else str(codes[0])
    runs: list[range] = []
    for code in sorted(codes):
        start = runs.pop().start if runs and runs[-1].stop == code else code
        runs.append(range(start, code + 1))
    return ", ".join(map(_runs, runs))
