"""Scalar instructions in and out, by the syntax that each one's entry gives."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product

from ptosim.engine.asm.targets import Target, address_of, skip_annotation
from ptosim.engine.asm.templates import Address, Number, Part, Values, compile_operands
from ptosim.engine.asm.tokens import Tokens
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.forms import Field
from ptosim.engine.scalar.entry import ScalarForm, ScalarTrait

_OPERANDS = re.compile(r"((?:\{[^}]*\}|\S)*)(.*)")
_SUFFIX = re.compile(r"\{(\w+):([^}]*)\}|\{\.([^}]*)\}|([^{]+)")
_FLAG_SPELLINGS = {"far": "f"}
_LOW_PART = re.compile(r"%\w*lo\s*\(", re.IGNORECASE)
_SIGNED_LOW_PART = Number("uimm12", Field("uimm12", (0, 12), signed=True))


class ScalarSyntax:
    def __init__(self, entry: ScalarForm) -> None:
        self.form, self.mnemonic = entry.form, entry.form.mnemonic
        self.opposite, self.counts_pages = entry.opposite, ScalarTrait.counts_pages in entry.traits
        self.sets_return = ScalarTrait.sets_return in entry.traits
        self.counts_halfwords = self.sets_return and entry.form.bits == 16
        self.suffix, self._operands = _OPERANDS.findall(entry.syntax)[0]

    @cached_property
    def parts(self) -> list[Part]:
        fields = {name: f for name, f in self.form.fields.items() if isinstance(f, Field)}
        return compile_operands(self._operands, fields)

    def spellings(self) -> dict[str, Values]:
        """The mnemonic with each of its suffixes, and the fields as that leaves them."""
        unset = dict.fromkeys(self.form.fields, 0)
        if not self.suffix:
            return {self.mnemonic: unset}
        return {
            self.mnemonic + "".join(text for text, _ in choice): unset
            | {name: code for _, values in choice for name, code in values.items()}
            for choice in product(*_suffixes(self.suffix))
        }

    @cached_property
    def address(self) -> Address | None:
        return next((part for part in self.parts if isinstance(part, Address)), None)

    def read(self, tokens: Tokens, values: Values, parts: list[Part] | None = None) -> Values:
        values = dict(values)
        for part in parts or self.parts:
            part.read(tokens, values)
        if tokens.next:
            skip_annotation(tokens)
            tokens.finish()
        return values

    def show(self, instruction: ScalarInstruction, pc: int | None) -> str:
        values = dict(instruction.fields)
        if pc is None and self.address and self.counts_halfwords:
            return f"{self.mnemonic} {values[self.address.text]}, ->ra"
        chosen = (
            next(text for text, given in choices if given.items() <= values.items())
            for choices in _suffixes(self.suffix)
        )
        operands = "".join(part.show(values, pc) for part in self.parts)
        return f"{self.mnemonic}{''.join(chosen)} {operands}".rstrip()

    def __str__(self) -> str:
        """For the reference page."""
        suffix = re.sub(r"\w+:", "", self.suffix).replace("far", _FLAG_SPELLINGS["far"])
        return f"{self.mnemonic}{suffix} {''.join(map(str, self.parts))}".rstrip()

    def target(self, instruction: ScalarInstruction, pc: int) -> int | None:
        if not (part := self.address):
            return None
        return address_of(pc, dict(instruction.fields)[part.text] * part.unit, part.unit)


def _suffixes(template: str) -> Iterator[list[tuple[str, Values]]]:
    """The choices for each part of a suffix."""
    for name, spellings, flags, literal in _SUFFIX.findall(template):
        if name:
            yield [(text, {name: code}) for code, text in enumerate(spellings.split("|"))]
        elif flags:
            names = flags.split()
            settings = (
                dict(zip(names, x, strict=True)) for x in product((0, 1), repeat=len(names))
            )
            yield [(_flags(each), each) for each in settings]
        else:
            yield [(literal, {})]


def _flags(values: Values) -> str:
    letters = "".join(_FLAG_SPELLINGS.get(name, name) for name, is_set in values.items() if is_set)
    return letters and f".{letters}"


def read_scalar(
    table: Mapping[str, ScalarSyntax], syntax: ScalarSyntax, given: Values, tokens: Tokens
) -> tuple[ScalarSyntax, Values, bool]:
    """The form that the text comes to, its fields, and whether a longer form might be needed."""
    mnemonic = syntax.mnemonic
    if "%" in tokens.text and _LOW_PART.search(tokens.text):
        return *_with_low_part(table, syntax, given, tokens), False
    if syntax.sets_return and (longer := _longer(table, syntax)):
        return _set_return([syntax, *longer], tokens)
    values = syntax.read(tokens, given)
    if syntax.counts_pages and tokens.scope.placed:
        label = tokens.rest(1).partition(",")[0].strip()[:80]
        message = f"{mnemonic} takes a number of 4096-byte pages, not an address"
        raise tokens.refusal(message, f"%tpcrel_hi({label})", at=1)
    return syntax, values, False


def _with_low_part(
    table: Mapping[str, ScalarSyntax], syntax: ScalarSyntax, given: Values, tokens: Tokens
) -> tuple[ScalarSyntax, Values]:
    """The low part of an address may be negative or odd, and the form that takes it is chosen."""
    if not syntax.opposite:
        unscaled = table.get(f"{syntax.mnemonic}.u", syntax)
        return unscaled, unscaled.read(tokens, given)
    parts = [_SIGNED_LOW_PART if isinstance(part, Number) else part for part in syntax.parts]
    values = syntax.read(tokens, given, parts)
    chosen = table[syntax.opposite] if values["uimm12"] < 0 else syntax
    return chosen, values | {"uimm12": abs(values["uimm12"])}


def _longer(table: Mapping[str, ScalarSyntax], syntax: ScalarSyntax) -> list[ScalarSyntax]:
    return [x for x in table.values() if x.sets_return and x.form.bits > syntax.form.bits]


def _set_return(forms: list[ScalarSyntax], tokens: Tokens) -> tuple[ScalarSyntax, Values, bool]:
    """A label that is too far for the form that is written takes a longer one."""
    target = Target(tokens, raw=forms[0].counts_halfwords)
    for part in forms[0].parts[1:] if tokens.next else ():
        part.read(tokens, {})
    skip_annotation(tokens)
    tokens.finish()
    by_length = {each.form.bits: each for each in (forms if target.is_label else forms[:1])}
    addresses = {bits: each.address for bits, each in by_length.items() if each.address}
    bits, code = target.choose({bits: each.field for bits, each in addresses.items()})
    return by_length[bits], {addresses[bits].text: code}, target.is_label
