"""Operands that name an address, and are encoded as its distance from the instruction."""

from collections.abc import Mapping

from ptosim.engine.asm.expressions import evaluate
from ptosim.engine.asm.symbols import Unresolved
from ptosim.engine.asm.tokens import Tokens
from ptosim.engine.isa.forms import Field
from ptosim.engine.isa.registers import WORD_MASK, signed


class Target:
    """A label is an address. So is a number in a listing, but in source it is a distance."""

    def __init__(self, tokens: Tokens, unit: int = 2, after: int = 0, raw: bool = False) -> None:
        """The distance counts in `unit`s, from the address `after` bytes into the statement.

        With `raw`, a number that is no address further on is the field's own code.
        """
        self.tokens, self.at, self.unit = tokens, tokens.at, unit
        scope = tokens.scope
        value = evaluate(tokens, "a label or a number")
        scope.consulted = True
        self.is_label = scope.placed
        if raw and not self.is_label and value is not None and 0 <= value < (scope.listed or 32):
            self.distance: int | None = value * unit
            return
        if not self.is_label and scope.listed is None and (symbol := _annotation(tokens)):
            try:  # a line from a listing, without its address
                value, self.is_label = evaluate(Tokens(symbol, scope)), True
            except Unresolved as cause:
                raise tokens.refusal(cause.message, at=self.at, kind=Unresolved) from None
        if value is not None and (self.is_label or scope.listed is not None):
            here = scope.here()
            value = None if here is None else signed(value - (here + after & -unit) & WORD_MASK)
        self.distance = value

    def choose(self, fields: Mapping[int, Field]) -> tuple[int, int]:
        """Of fields by their form's length, the first that reaches, and the code for it."""
        scope, longest = self.tokens.scope, max(fields)
        code, rest = divmod(self.distance or 0, self.unit)
        for bits, field in fields.items():
            if code in field.codes and not rest and (bits >= scope.least_bits or bits == longest):
                return bits, code
        if not scope.symbols.arranged:  # the text may be a fragment, which the reader knows
            scope.waits = True
            return longest, 0
        low, high = (fields[longest].codes[end] * self.unit for end in (0, -1))
        message = f"this is {self.distance} bytes away, and the instruction reaches {low}..{high}"
        if rest:
            message = f"this is not at a multiple of {self.unit} bytes"
        raise self.tokens.refusal(message, at=self.at, kind=Unresolved)


def _annotation(tokens: Tokens) -> str:
    """The symbol that objdump prints after an instruction with a target: `<main+0x1c>`."""
    _, bracket, rest = tokens.text.partition("<")
    if not (bracket and rest.endswith(">") and rest[0] != "<"):
        return ""
    name, plus, offset = rest[:-1].partition("+0x")
    return f'"{name}"{plus}{offset}'


def skip_annotation(tokens: Tokens) -> None:
    if tokens.next == "<" and tokens.text.endswith(">"):
        tokens.skip_rest()


def address_of(pc: int, distance: int, unit: int = 2) -> int:
    return (pc & -unit) + distance & WORD_MASK


def show(distance: int, pc: int | None, unit: int = 2) -> str:
    return str(distance) if pc is None else f"{address_of(pc, distance, unit):#x}"
