"""The syntax of each command, in both dialects."""

from collections.abc import Callable
from functools import partial

from ptosim.engine.asm import operands
from ptosim.engine.asm import spellings as spell
from ptosim.engine.asm.forms import field
from ptosim.engine.asm.revisions import OLDER
from ptosim.engine.asm.spellings import GPRS, Settings
from ptosim.engine.asm.tokens import Tokens, Vocabulary, parse_number
from ptosim.engine.isa.command_forms import COMMAND_FORMS
from ptosim.engine.isa.commands import (
    Command,
    ControlAttributes,
    Dimension,
    Family,
    Hint,
    ScalarBinding,
    SharedBinding,
    Start,
    Stop,
    TileBinding,
    TraceHint,
)
from ptosim.engine.isa.forms import Field, Form
from ptosim.engine.isa.registers import SourceField

_MODE, _FUNCTION = Field("Mode", (25, 2)), Field("Function", (20, 5))
_SELECTORS = {
    family: Vocabulary(
        f"a {family} operation",
        {
            spelling: operation.selector
            for word, spelling in spell.OPERATIONS.spellings.items()
            if (operation := spell.OPERATIONS.values[word]).family is family
        },
    )
    for family in Family
}
_CONTROL_WORDS = Vocabulary("trap, atomic, aq, rl, aqrl, far or dr", spell.CONTROL_WORDS)
_HINTS = Vocabulary[Settings](
    "a hint",
    {w: {"branch_valid": True, "branch_likely": bool(n)} for n, w in enumerate(spell.BRANCH_HINTS)}
    | {word: {"temperature": code} for code, word in enumerate(spell.TEMPERATURES)}
    | {word: {"end": bool(code)} for code, word in enumerate(spell.TRACE_HINTS)},
)


def _is_number(word: str) -> bool:
    return parse_number(word) is not None


def _start(family: Family, tokens: Tokens) -> Command:
    """`op, type`, `selector, type` or, in TEPL, `mode, function, type`."""
    if not _is_number(tokens.next):
        selector = tokens.word(_SELECTORS[family])
    elif family is Family.TEPL and tokens.text.count(",") == 2:
        selector = tokens.number(_MODE) << _FUNCTION.width
        tokens.expect(",")
        selector |= tokens.number(_FUNCTION)
    else:
        selector = tokens.number(field(f"BSTART.{family}", "selector"))
    tokens.expect(",")
    return _named_start(family, selector, tokens)


def _named_start(family: Family, selector: int, tokens: Tokens) -> Command:
    if _is_number(tokens.next):
        types = field("B.DATR", "data_type")
        return Start(family, selector, types.meaning(tokens.number(types)))
    return Start(family, selector, tokens.word(spell.TYPES))


def _data_attributes(tokens: Tokens) -> Command:
    """Words are read by their kind, in any order."""
    settings: Settings = {}
    for _ in tokens.items():
        at = tokens.at
        if _is_number(tokens.next):
            name = (
                "data_type" if "data_layout" in settings or _type_leads(tokens) else "data_layout"
            )
            codes = field("B.DATR", name)
            new = {name: codes.meaning(tokens.number(codes))}
        else:
            new = tokens.word(spell.DATA_ATTRIBUTES)
        operands.add_settings(settings, new, tokens, at)
    if not settings:
        raise tokens.unexpected(spell.DATA_ATTRIBUTES.what)
    return operands.data_attributes(settings)


def _type_leads(tokens: Tokens) -> bool:
    """Only the forms that begin with a type go on with a byte id or a rounding mode."""
    ahead = tokens.peek(2)
    return bool(spell.DATA_ATTRIBUTES.values.get(ahead, {}).keys() & {"byte_id", "rounding_mode"})


def _control_attributes(tokens: Tokens) -> Command:
    names = [name for _ in tokens.items() for name in tokens.word(_CONTROL_WORDS)]
    return ControlAttributes(**dict.fromkeys(names, True))


def _hint(tokens: Tokens) -> Command:
    settings: Settings = {}
    for _ in tokens.items():
        at = tokens.at
        if _is_number(tokens.next):
            new = {"prefetch_size": tokens.number(field("B.HINT", "prefetch_size"))}
        else:
            new = tokens.word(_HINTS)
        operands.add_settings(settings, new, tokens, at)
        if "end" in settings and len(settings) > 1:
            raise tokens.refusal("a TRACE hint takes no other", at=at)
    return TraceHint(**settings) if "end" in settings else Hint(**settings)


def _in_order(form: Form, tokens: Tokens) -> Command:
    """A command whose operands are its form's fields, in order."""
    values: Settings = {}
    for name in form.operands:
        if values:
            if form.mnemonic == "B.FPATR" and not tokens.next:
                raise tokens.refusal(f"a B.FPATR of fewer than ten numbers {OLDER}")
            tokens.expect(",")
        codes = field(form.mnemonic, name)
        register = name == "register"
        values[name] = tokens.word(GPRS) if register else codes.meaning(tokens.number(codes))
    return form.build(**values)


def _dimension(compressed: bool, tokens: Tokens) -> Command:
    register = 0
    if not compressed:
        register = tokens.word(GPRS)
        tokens.expect(",")
    immediate = tokens.number(field("C.B.DIMI" if compressed else "B.DIM", "immediate"))
    tokens.accept(",")
    tokens.expect("->")
    return Dimension(tokens.word(spell.LOOP_BOUNDS), immediate, register, compressed)


def _registers(tokens: Tokens, most: int) -> list[int]:
    """`[a0, a1]`, filled with zero to `most`."""
    registers: list[int] = []
    tokens.expect("[")
    for _ in tokens.items("]"):
        if len(registers) == most:
            raise tokens.refusal(f"this list holds at most {most}")
        registers.append(tokens.word(GPRS))
    return registers + [0] * (most - len(registers))


def _scalar_binding(tokens: Tokens) -> Command:
    first, second, third = (0, 0, 0) if tokens.next in ("", "->") else _registers(tokens, 3)
    destination = 0
    if tokens.accept(",") | tokens.accept("->"):
        destination = _registers(tokens, 1)[0] if tokens.next == "[" else tokens.word(GPRS)
    return ScalarBinding((first, second, third), destination)


def _mask(tokens: Tokens) -> int:
    if tokens.next == "last":
        raise tokens.refusal(f"a binding with no mask {OLDER}", "mask=1111, last")
    tokens.expect("mask")
    tokens.expect("=")
    word = tokens.next
    if word not in spell.MASKS.values:
        if len(word) == 4 and not word.strip("01"):
            message = f"mask={word} {OLDER}: expected {spell.MASKS.what}"
            raise tokens.refusal(message, spell.MASKS.nearest(word))
        if (number := parse_number(word)) is not None and 0 <= number < 16:
            suggestion = spell.MASKS.nearest(f"{number:04b}")
            raise tokens.refusal(f"a mask as a number {OLDER}", suggestion)
    return tokens.word(spell.MASKS)


def _tile_binding(tokens: Tokens) -> Command:
    sources: list[SourceField] = []
    if tokens.next == "[":
        raise tokens.refusal(f"a B.IOT with sources in brackets {OLDER}")
    while "#" in tokens.next or tokens.next[1:].isdigit():
        if len(sources) == 2:
            raise tokens.refusal("a B.IOT holds at most two sources; add another B.IOT")
        sources.append(tokens.word(spell.TILES))
        tokens.expect(",")
    mask, last = _mask(tokens), False
    more = tokens.accept(",")
    if more and tokens.next != "->":
        tokens.expect("last")
        last, more = True, tokens.accept(",")
    if sources and not more and tokens.next != "->":
        return TileBinding(tuple(sources), None, 0, mask, last)
    tokens.expect("->")
    hand = tokens.word(spell.HANDS)
    return TileBinding(tuple(sources), hand, operands.size(tokens, spell.LOCAL_SIZES), mask, last)


def _shared_binding(tokens: Tokens) -> Command:
    if tokens.next != "mask":
        shared_id = operands.shared_tile(tokens)
        tokens.expect(",")
        return SharedBinding(shared_id, 0, _mask(tokens))
    mask = _mask(tokens)
    tokens.accept(",")
    tokens.expect("->")
    shared_id = operands.shared_tile(tokens)
    return SharedBinding(shared_id, operands.size(tokens, spell.SHARED_SIZES), mask)


SYNTAX: dict[str, Callable[[Tokens], Command]] = {
    **{
        f"BSTART.{spell.operation_name(op)}": partial(_named_start, op.family, op.selector)
        for op in spell.OPERATIONS.values.values()
        if op.family is not Family.TEPL
    },
    **{f"BSTART.{family}": partial(_start, family) for family in Family},
    "BSTART.VEC": partial(_start, Family.TEPL),
    "BSTART.SFU": partial(_start, Family.TEPL),
    "C.BSTOP": lambda _: Stop(16),
    "BSTOP": lambda _: Stop(32),
    "L.BSTOP": lambda _: Stop(64),
    "B.DATR": _data_attributes,
    "B.CATR": _control_attributes,
    "B.HINT": _hint,
    "B.DIM": partial(_dimension, False),
    "C.B.DIMI": partial(_dimension, True),
    "B.IOR": _scalar_binding,
    "B.IOT": _tile_binding,
    "B.IOS": _shared_binding,
    **{
        form.mnemonic: partial(_in_order, form)
        for form in COMMAND_FORMS
        if form.mnemonic in ("B.FPATR", "B.SUBVIEW", "B.ASSEMBLE")
    },
}
"""What reads the operands of each mnemonic."""
