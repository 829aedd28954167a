"""Words to commands and back, by one revision's forms."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from ptosim.engine.isa.command_forms import UNOFFICIAL_FORMS
from ptosim.engine.isa.commands import Command, Illegal, ScalarInstruction, TileBinding
from ptosim.engine.isa.forms import Field, Form
from ptosim.engine.isa.registers import Relative, SourceField, TileName
from ptosim.engine.isa.words import Word, length_bits

_CACHED_WORDS = 1 << 14
_OPCODES = {16: 0xF, 32: 0xF, 48: 0x7F000F, 64: 0xF}
"""The bits that every form of a length fixes."""


class Encodings:
    def __init__(self, commands: Sequence[Form], scalars: Sequence[Form]) -> None:
        self._scalars = {form.mnemonic: form for form in scalars}
        self._by_command: dict[Callable[..., Command], list[Form]] = defaultdict(list)
        for form in *commands, *UNOFFICIAL_FORMS:
            self._by_command[form.build].append(form)
        # DecodeCommandForm: of overlapping forms, the one that fixes most bits wins.
        self._forms = sorted([*commands, *scalars], key=lambda form: -form.mask.bit_count())
        self._by_opcode: dict[tuple[int, int], list[Form]] = defaultdict(list)
        for form in self._forms:
            self._by_opcode[form.bits, form.match & _OPCODES[form.bits]].append(form)
        cached = lru_cache(_CACHED_WORDS)
        self.decode = cached(self._decode)
        self.decode_hex = cached(self._decode_hex)
        self.encode = cached(self._encode)
        self.field = cached(self._field)
        self.has = cached(self._has)

    def _decode(self, word: Word) -> Command:
        """The command that a word encodes, or `Illegal`."""
        value, bits = word
        for form in self._by_opcode.get((bits, value & _OPCODES[bits]), ()):
            if value & form.mask == form.match:
                try:
                    return form.decode(value)
                except ValueError as error:
                    return Illegal(value, bits, f"{form.mnemonic}: {error}", form.mnemonic)
        if bits != length_bits(value):
            return Illegal(
                value, bits, f"its low bits begin a {length_bits(value)}-bit instruction"
            )
        return Illegal(value, bits, self._nearest_miss(word))

    def _decode_hex(self, text: str) -> Command:
        """Raises ValueError if the text is no word."""
        return self.decode(Word.parse(text))

    def _nearest_miss(self, word: Word) -> str:
        """Name the form that shares the word's opcode and function, and the bits that differ."""
        opcode = {16: 0x3F, 48: 0x707F000F}.get(word.bits, 0x707F)
        forms = self._by_opcode.get((word.bits, word.value & _OPCODES[word.bits]), ())
        misses = [((word.value ^ form.match) & form.mask, form) for form in forms]
        if not (misses := [(wrong, form) for wrong, form in misses if not wrong & opcode]):
            return "no instruction has this opcode"
        wrong, form = min(misses, key=lambda miss: miss[0].bit_count())
        return f"the nearest form, {form.mnemonic}, fixes bits {Word(wrong, word.bits)} otherwise"

    def _encode(self, command: Command) -> Word:
        """The word of a command. Raises ValueError, naming the field, if it has none."""
        if isinstance(command, Illegal):
            return Word(command.word, command.bits)
        form, operands = self._choose_form(command)
        return Word(form.encode(operands), form.bits)

    def _field(self, mnemonic: str, operand: str) -> Field:
        """The field in which a mnemonic carries an operand."""
        fields = (form.fields.get(operand) for form in self._forms if form.mnemonic == mnemonic)
        return next(each for each in fields if isinstance(each, Field))

    def _has(self, mnemonic: str, operand: str) -> bool:
        """Whether any form of a mnemonic lets this operand be other than zero."""
        forms = (form for form in self._forms if form.mnemonic == mnemonic)
        return any(operand in form.fields or form.fixed.get(operand) for form in forms)

    def form_of(self, command: Command) -> Form:
        """The form that encodes a command."""
        return self._choose_form(command)[0]

    def _choose_form(self, command: Command) -> tuple[Form, dict[str, object]]:
        if isinstance(command, ScalarInstruction):
            return self._scalars[command.mnemonic], dict(command.fields)
        operands = {name: getattr(command, name) for name in command.__match_args__}
        if isinstance(command, TileBinding):
            operands["sources"] = tuple(map(_source_field, command.sources))
        for form in self._by_command.get(type(command), ()):
            if form.suits(operands):
                return form, operands
        raise ValueError(f"no form encodes {command}")


def _source_field(name: TileName) -> SourceField:
    if isinstance(name, Relative):
        return name.field
    return SourceField(name) if isinstance(name, int) else name
