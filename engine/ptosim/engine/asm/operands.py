"""Operands that commands share with the one-line form."""

import re

from ptosim.engine.asm.expressions import number
from ptosim.engine.asm.revisions import OLDER
from ptosim.engine.asm.spellings import MATRIX_MODES, REUSE, SHARED, Settings
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.isa.commands import DataAttributes
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.encodings import Encodings

_WORD = re.compile(r"[A-Za-z][\w.$]*")


def code(tokens: Tokens, encodings: Encodings, mnemonic: str, field: str) -> int:
    """A number, or the name of a matrix mode. The text's own symbols come before those names."""
    word = field in MATRIX_MODES and _WORD.match(tokens.rest())
    if word and not tokens.scope.defines(word[0]):
        return tokens.word(MATRIX_MODES[field])
    return number(tokens, encodings.field(mnemonic, field))


def shared_tile(tokens: Tokens) -> int:
    if re.fullmatch(r"s(6[4-9]|[7-9]\d|[12]\d\d)", tokens.next):
        raise tokens.refusal(f"a Shared id above 63 {OLDER}")
    return tokens.word(SHARED)


def last_use(tokens: Tokens, encodings: Encodings) -> bool:
    """Of the source ahead, which loses its suffix."""
    return encodings.has("B.IOT", "last_use") and not tokens.accept_suffix(REUSE)


def size(tokens: Tokens, sizes: Vocabulary[int]) -> int:
    """The size code of `<4KB>`."""
    tokens.expect("<")
    code = tokens.word(sizes)
    tokens.expect(">")
    return code


def require_codes(settings: Settings, encodings: Encodings, tokens: Tokens, at: int) -> None:
    """The vocabularies hold every revision's layouts and types."""
    for name in "data_layout", "data_type":
        given = settings.get(name)
        if given and given.value not in encodings.field("B.DATR", name).codes:
            raise tokens.refusal(f"there is no {name.replace('_', ' ')} {given}", at=at)


def add_settings(settings: Settings, new: Settings, tokens: Tokens, at: int) -> None:
    """Each field is given at most once."""
    if not settings.keys().isdisjoint(new):
        repeated = min(new.keys() & settings.keys())
        raise tokens.refusal(f"the {repeated.replace('_', ' ')} is given twice", at=at)
    settings.update(new)
    byte, pad = settings.get("byte_id"), settings.get("pad_value")
    if byte and pad and byte not in (Pad.Zero, pad):
        message = f"byte{byte.value} and {pad} are the same two bits; give one of them"
        raise tokens.refusal(message, at=at)


def data_attributes(settings: Settings, pad: Pad = Pad.Null) -> DataAttributes:
    """Tools print `byte0` beside any padding, so a padding wins over it."""
    fields = dict(settings)
    fields.setdefault("pad_value", fields.pop("byte_id", pad))
    return DataAttributes(**fields)
