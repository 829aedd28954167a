"""The symbols of a text, and what they stand for in each statement."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.expressions import evaluate, high_part, low_part
from ptosim.engine.asm.layout import SectionPlace
from ptosim.engine.asm.tokens import Tokens
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.pace import paced

_DEEPEST = 16
_SUGGESTED_FROM = 2000
_ABSOLUTE_PARTS: dict[str, Callable[[int], int]] = {"hi": high_part, "lo": low_part}
_HIGH, _LOW = ("tpcrel_hi", "pcrel_hi"), ("tpcrel_lo", "pcrel_lo")


class Unresolved(Refusal):
    """An operand that the rest of a program might supply, were the text only a part of one."""


class Equation(NamedTuple):
    """An expression whose value waits for the layout."""

    text: str
    scope: "Scope"

    def value(self) -> int | None:
        return evaluate(Tokens(self.text, self.scope))


class Symbols:
    def __init__(self) -> None:
        self.defined: dict[str, int | SectionPlace | Equation] = {}
        self.repeated: set[str] = set()
        self.numbered: dict[str, list[tuple[int, SectionPlace]]] = {}
        """Each label such as `1:`, with the lines that define it."""
        self.arranged = False
        """Whether places have addresses yet."""
        self.distances: dict[int, int] = {}
        """From each addtpc that has a high part to its target, by the addtpc's address."""
        self.high_parts: dict[int, list[tuple[int, int]]] = {}
        """The same by target, each with its line."""
        self._solved: dict[str, int | None] = {}
        self._depth = 0

    def label(self, name: str, place: SectionPlace, line: int) -> bool:
        """Define a label, and say whether that is the only meaning that its name has."""
        if name.isdecimal():
            self.numbered.setdefault(name.lstrip("0"), []).append((line, place))
            return True
        if name in self.defined:
            self.repeated.add(name)
        self.defined[name] = place
        return name not in self.repeated

    def moved(self) -> None:
        self.arranged = True
        self._solved.clear()

    def values(self) -> dict[str, int]:
        """Once places have addresses, each name that has a value."""
        found: dict[str, int | None] = {}
        for name, meaning in paced(self.defined.items()):
            if isinstance(meaning, Equation):
                with suppress(Refusal):
                    found[name] = self.solve(name, meaning)
            else:
                found[name] = meaning if isinstance(meaning, int) else meaning.address
        return {name: value for name, value in found.items() if value is not None}

    def solve(self, name: str, equation: Equation) -> int | None:
        if name not in self._solved:
            if self._depth == _DEEPEST:
                raise Refusal(0, f"{name} depends on itself, or on over {_DEEPEST} later symbols")
            self._depth += 1
            try:
                self._solved[name] = equation.value()
            finally:
                self._depth -= 1
        return self._solved[name]


class Scope:
    """What the names in one statement stand for. None is a value that awaits the layout."""

    consulted = False
    """Whether the same text might mean something else in another place."""
    suggests = True
    """Whether a refusal is worth a search for the nearest spelling."""
    waits = False
    names_place = False
    placed = False
    """Whether the last expression had a label in it, outside any modifier."""
    least_bits = 0
    """A branch that has had to grow never shrinks, so that the layout comes to rest."""

    def __init__(
        self, symbols: Symbols, place: SectionPlace, line: int, listed: int | None
    ) -> None:
        self.symbols, self.place, self.line = symbols, place, line
        self.listed = listed
        """The address that a listing gives the statement."""
        self._constants: dict[str, int] = {}

    def here(self) -> int | None:
        self.consulted = True
        return self._address(self.place) if self.listed is None else self.listed

    def value(self, name: str, tokens: Tokens, at: int) -> int | None:
        """Of a symbol, of a numbered label such as `1b`, or of `.`."""
        self.consulted, symbols = True, self.symbols
        meaning = self._constants.get(name, symbols.defined.get(name))
        if isinstance(meaning, int):
            self._constants[name] = meaning  # a later .set may give the name another value
            return meaning
        self.placed = True
        if name == ".":
            return self.here()
        if not symbols.arranged:
            self.waits = True
            return None
        if name in symbols.repeated:
            raise tokens.refusal(f"{name} is defined more than once", at=at, kind=Unresolved)
        if isinstance(meaning, Equation):
            try:
                return symbols.solve(name, meaning)
            except Refusal as cause:
                raise tokens.refusal(cause.message, at=at, kind=type(cause)) from None
        if place := meaning or self._numbered(name):
            self.names_place = True
            return place.address
        near = get_close_matches(name[:80], [*islice(symbols.defined, _SUGGESTED_FROM)], 1)
        raise tokens.refusal(
            f"{name[:200]} is not defined", min(near, default=None), at, Unresolved
        )

    def defines(self, name: str) -> bool:
        self.consulted = True
        return name in self.symbols.defined

    def is_register(self, word: str) -> bool:
        """So that a register in the wrong place is not taken for a label further on."""
        return word in GPR_NAMES and word not in self.symbols.defined

    def modified(self, modifier: str, value: int | None, tokens: Tokens, at: int) -> int | None:
        """Of `%modifier(value)`."""
        self.consulted, self.placed, symbols = True, False, self.symbols
        if modifier in _ABSOLUTE_PARTS:
            return None if value is None else _ABSOLUTE_PARTS[modifier](value)
        if self._address(self.place) is None or value is None:
            return None
        if modifier in _HIGH:
            symbols.distances[self.place.address] = distance = value - self.place.address
            symbols.high_parts.setdefault(value, []).append((self.line, distance))
            return high_part(distance)
        if modifier not in _LOW:
            message = (
                f"ptosim fills in %tpcrel_hi, %tpcrel_lo, %hi and %lo, but not %{modifier[:40]}"
            )
            raise tokens.refusal(message, at=at, kind=Unresolved)
        if value in symbols.distances:
            return low_part(symbols.distances[value])
        pairs = symbols.high_parts.get(value, [])
        if above := bisect_left(pairs, (self.line,)):
            return low_part(pairs[above - 1][1])
        message = "this names neither the label of an addtpc nor the target of one above"
        raise tokens.refusal(message, at=at, kind=Unresolved)

    def _address(self, place: SectionPlace) -> int | None:
        self.waits |= not self.symbols.arranged
        return place.address if self.symbols.arranged else None

    def _numbered(self, name: str) -> SectionPlace | None:
        places = self.symbols.numbered.get(name[:-1].lstrip("0"), []) if name[0].isdigit() else []
        index = bisect_right(places, self.line, key=lambda each: each[0]) - name.endswith("b")
        return places[index][1] if 0 <= index < len(places) else None
