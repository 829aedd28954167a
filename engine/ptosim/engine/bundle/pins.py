"""Pins: the one value that a check leaves to a dimension which the linter does not know.

Any other value breaks that check. So what is wrong with this one is wrong whatever the dimension.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import Any, NamedTuple

from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Check
from ptosim.engine.bundle.facts import Absent, Fact, Lacking
from ptosim.engine.bundle.header import DIMENSIONS, DimensionField
from ptosim.engine.bundle.verdicts import trail
from ptosim.engine.state.fault import Place, Trap


class Pin(NamedTuple):
    fact: Fact[Any]
    meaning: Fact[int]
    depth: int
    """How much lies between the fact and the header."""


class _Pinned(Fact[int]):
    def __init__(self, dimension: DimensionField, model: Fact[int]) -> None:
        self.dimension, self.model, self.parts = dimension, model, (model,)

    def value(self, call: Call) -> int:
        return call[self.model]

    def basis(self, call: Call) -> list[Fact[Any]]:
        return [_Reason(self), *self.parts]

    def subject(self, call: Call) -> object:
        return self.dimension.name


class _Reason(Fact[None]):
    """A fact's meaning stays off its trail, so this stands there to speak for a pin."""

    def __init__(self, pin: _Pinned) -> None:
        self.pin = pin

    def subject(self, call: Call) -> object:
        return self.pin.subject(call)

    def remark(self, call: Call, blamed: Fact[Any]) -> str:
        model = self.pin.model.subject(call)
        why = f" to suit {model}" if isinstance(model, Place) else ""
        return f"{self.pin.dimension.title(call)} is not known, but must give {call[self.pin]}{why}"


def pins(check: Check, lacked: Fact[Any], call: Call) -> Iterator[Pin]:
    """For a check that applies but cannot be made: a fact that it settles, and as what."""
    if not (check.equates and isinstance(lacked, DimensionField)):
        return
    for open_side, model in permutations(check.facts[:2]):
        with suppress(Absent, Lacking, Trap):
            if type(value := call[model]) is int:
                fact = _innermost(open_side, value, call)
                yield Pin(fact, _Pinned(lacked, model), len(trail(fact, call)))


def _innermost(fact: Fact[Any], value: int, call: Call) -> Fact[Any]:
    """The nearer to the header that a pin is, the more checks read it."""
    while fact not in DIMENSIONS:
        meaning = call.meaning(fact)
        if not (inner := meaning.giver(call, value) if meaning is fact else meaning):
            break
        fact = inner
    return fact
