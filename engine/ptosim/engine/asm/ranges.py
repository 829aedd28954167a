"""The range after an operand of the one-line form: `[base=a0, offset=4, size=5]`."""

from ptosim.engine.asm import operands
from ptosim.engine.asm.expressions import number
from ptosim.engine.asm.spellings import GPRS, Settings
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.isa.commands import Assemble, Subview
from ptosim.engine.isa.encodings import Encodings

_PLACE = {"base": "register", "offset": "immediate"}
_OF_A_SOURCE = Vocabulary("base, offset or size", _PLACE | {"size": "size_code"})
_OF_A_DESTINATION = Vocabulary(
    "base, offset, assemble or writer", _PLACE | {"assemble": "phase", "writer": "size_code"}
)
_PHASES = Vocabulary(
    "init, middle, last or init_last",
    {"init": (True, False), "middle": (False, False), "last": (False, True)}
    | {"init_last": (True, True)},
)
_DEFAULTS = {"register": 0, "immediate": 0, "size_code": 1}


def subview(tokens: Tokens, encodings: Encodings, source_select: int) -> list[Subview]:
    """One, or none if no range follows."""
    if not tokens.accept("["):
        return []
    return [Subview(source_select, **_fields(tokens, encodings, "B.SUBVIEW", _OF_A_SOURCE))]


def assemble(tokens: Tokens, encodings: Encodings) -> list[Assemble]:
    if not tokens.accept("["):
        return []
    fields = _fields(tokens, encodings, "B.ASSEMBLE", _OF_A_DESTINATION)
    init, last = fields.pop("phase", (True, True))
    return [Assemble(init, last, **fields)]


def _fields(
    tokens: Tokens, encodings: Encodings, mnemonic: str, names: Vocabulary[str]
) -> Settings:
    fields: Settings = {}
    for _ in tokens.items("]"):
        at, name = tokens.at, tokens.word(names)
        tokens.expect("=")
        value: object
        if name == "phase":
            value = tokens.word(_PHASES)
        elif name == "register":
            value = tokens.word(GPRS)
        else:
            value = number(tokens, encodings.field(mnemonic, name))
        operands.add_settings(fields, {name: value}, tokens, at)
    return _DEFAULTS | fields
