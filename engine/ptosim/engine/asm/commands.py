"""The syntax of each command, in both dialects."""

from collections.abc import Callable
from functools import partial

from ptosim.engine.asm import operands
from ptosim.engine.asm import spellings as spell
from ptosim.engine.asm.expressions import number
from ptosim.engine.asm.revisions import OLDER
from ptosim.engine.asm.spellings import GPRS, Settings
from ptosim.engine.asm.tokens import Tokens, Vocabulary, parse_number
from ptosim.engine.bundle.operation import Trait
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
from ptosim.engine.isa.encodings import Encodings
from ptosim.engine.isa.forms import Field, Form
from ptosim.engine.isa.registers import SourceField
from ptosim.engine.revisions.revision import Revision

_MODE, _FUNCTION = Field("Mode", (25, 2)), Field("Function", (20, 5))
_MASKING = "execmaskpresent"
_CONTROL_WORDS = Vocabulary("trap, atomic, aq, rl, aqrl, far or dr", spell.CONTROL_WORDS)
_HINTS = Vocabulary[Settings](
    "a hint",
    {w: {"branch_valid": True, "branch_likely": bool(n)} for n, w in enumerate(spell.BRANCH_HINTS)}
    | {word: {"temperature": code} for code, word in enumerate(spell.TEMPERATURES)}
    | {word: {"end": bool(code)} for code, word in enumerate(spell.TRACE_HINTS)},
)


def _is_number(word: str) -> bool:
    return parse_number(word) is not None


def _start(encodings: Encodings, family: Family, names: Vocabulary[int], tokens: Tokens) -> Command:
    """`op, type`, `selector, type` or, in TEPL, `mode, function, type`."""
    if not _is_number(tokens.next):
        selector = tokens.word(names)
    elif family is Family.TEPL and tokens.text.count(",") == 2:
        selector = number(tokens, _MODE) << _FUNCTION.width
        tokens.expect(",")
        selector |= number(tokens, _FUNCTION)
    else:
        selector = number(tokens, encodings.field(f"BSTART.{family}", "selector"))
    tokens.expect(",")
    return _named_start(encodings, family, selector, tokens)


def _named_start(encodings: Encodings, family: Family, selector: int, tokens: Tokens) -> Command:
    if _is_number(tokens.next):
        types = encodings.field("B.DATR", "data_type")
        return Start(family, selector, types.meaning(number(tokens, types)))
    return Start(family, selector, tokens.word(spell.TYPES))


def _data_attributes(encodings: Encodings, controls: bool, tokens: Tokens) -> Command:
    """Words are read by their kind, in any order."""
    settings: Settings = {}
    for _ in tokens.items():
        at = tokens.at
        if _is_number(tokens.next) and "saturating" in settings:
            name = "mask_zeroes" if "mask_inverted" in settings else "mask_inverted"
            if not encodings.has("B.DATR", name):
                raise tokens.refusal("no number follows sat or nosat")
            new: Settings = {name: bool(number(tokens, encodings.field("B.DATR", name)))}
        elif tokens.next == "predinv" and encodings.has("B.DATR", "mask_inverted"):
            new = {"mask_inverted": bool(tokens.take())}
        elif tokens.next.startswith("cctrl.") and not controls:
            raise tokens.unexpected("a padding")
        elif _is_number(tokens.next):
            name = (
                "data_type" if "data_layout" in settings or _type_leads(tokens) else "data_layout"
            )
            codes = encodings.field("B.DATR", name)
            new = {name: codes.meaning(number(tokens, codes))}
        else:
            new = tokens.word(spell.DATA_ATTRIBUTES)
            operands.require_codes(new, encodings, tokens, at)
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


def _hint(encodings: Encodings, tokens: Tokens) -> Command:
    settings: Settings = {}
    for _ in tokens.items():
        at = tokens.at
        if _is_number(tokens.next):
            new = {"prefetch_size": number(tokens, encodings.field("B.HINT", "prefetch_size"))}
        else:
            new = tokens.word(_HINTS)
        operands.add_settings(settings, new, tokens, at)
        if "end" in settings and len(settings) > 1:
            raise tokens.refusal("a TRACE hint takes no other", at=at)
    return TraceHint(**settings) if "end" in settings else Hint(**settings)


def _in_order(encodings: Encodings, form: Form, tokens: Tokens) -> Command:
    """A command whose operands are its form's fields, in order."""
    values: Settings = {}
    for name in form.operands:
        if values:
            if form.mnemonic == "B.FPATR" and not tokens.next:
                raise tokens.refusal(f"a B.FPATR of fewer than ten numbers {OLDER}")
            tokens.expect(",")
        if name == "register":
            values[name] = tokens.word(GPRS)
        else:
            code = operands.code(tokens, encodings, form.mnemonic, name)
            values[name] = encodings.field(form.mnemonic, name).meaning(code)
    return form.build(**values)


def _dimension(encodings: Encodings, compressed: bool, tokens: Tokens) -> Command:
    """B.DIM adds a register and a number, and people leave either out."""
    register = immediate = 0
    has_both = not compressed and "," in tokens.text.partition("->")[0].rstrip(", \t")
    is_register = has_both or (not compressed and tokens.next in GPRS.values)
    if is_register:
        register = tokens.word(GPRS)
    if has_both:
        tokens.expect(",")
    if has_both or not is_register:
        codes = encodings.field("C.B.DIMI" if compressed else "B.DIM", "immediate")
        immediate = number(tokens, codes)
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


def _scalar_binding(masks: bool, tokens: Tokens) -> Command:
    first, second, third = (0, 0, 0) if tokens.next in ("", "->") else _registers(tokens, 3)
    destination = 0
    comma, arrow = tokens.accept(","), tokens.accept("->")
    if (comma or arrow) and tokens.next != _MASKING:
        destination = _registers(tokens, 1)[0] if tokens.next == "[" else tokens.word(GPRS)
        if tokens.peek(1) == _MASKING:
            tokens.expect(",")
    return ScalarBinding((first, second, third), destination, masks and tokens.accept(_MASKING))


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
        if (value := parse_number(word)) is not None and 0 <= value < 16:
            suggestion = spell.MASKS.nearest(f"{value:04b}")
            raise tokens.refusal(f"a mask as a number {OLDER}", suggestion)
    return tokens.word(spell.MASKS)


def _tile_binding(encodings: Encodings, tokens: Tokens) -> Command:
    sources: list[SourceField] = []
    last_use = 0
    if tokens.next == "[":
        raise tokens.refusal(f"a B.IOT with sources in brackets {OLDER}")
    while "#" in tokens.next or tokens.next[1:].isdigit():
        if len(sources) == 2:
            raise tokens.refusal("a B.IOT holds at most two sources; add another B.IOT")
        last_use |= operands.last_use(tokens, encodings) << len(sources)
        sources.append(tokens.word(spell.TILES))
        tokens.expect(",")
    mask, last = _mask(tokens), False
    more = tokens.accept(",")
    if more and tokens.next != "->":
        tokens.expect("last")
        last, more = True, tokens.accept(",")
    if sources and not more and tokens.next != "->":
        return TileBinding(tuple(sources), None, 0, mask, last, last_use)
    tokens.expect("->")
    hand = tokens.word(spell.HANDS)
    size = operands.size(tokens, spell.LOCAL_SIZES)
    return TileBinding(tuple(sources), hand, size, mask, last, last_use)


def _shared_binding(encodings: Encodings, tokens: Tokens) -> Command:
    if tokens.next != "mask":
        last_use, shared_id = operands.last_use(tokens, encodings), operands.shared_tile(tokens)
        tokens.expect(",")
        return SharedBinding(shared_id, 0, _mask(tokens), last_use)
    mask = _mask(tokens)
    tokens.accept(",")
    tokens.expect("->")
    shared_id = operands.shared_tile(tokens)
    return SharedBinding(shared_id, operands.size(tokens, spell.SHARED_SIZES), mask)


def command_syntax(revision: Revision) -> dict[str, Callable[[Tokens], Command]]:
    """What reads the operands of each mnemonic."""
    encodings, operations = revision.encodings, spell.operations(revision)
    has_cctrl = any(Trait.cctrl in each.traits for each in revision.operations.values())

    def start(family: Family) -> Callable[[Tokens], Command]:
        selectors = {name: op.selector for name, op in operations.items() if op.family is family}
        return partial(_start, encodings, family, Vocabulary(f"a {family} operation", selectors))

    return {
        **{
            f"BSTART.{revision.spelling(op)}": partial(
                _named_start, encodings, op.family, op.selector
            )
            for op in revision.operations.values()
            if op.family is not Family.TEPL
        },
        **{f"BSTART.{family}": start(family) for family in Family},
        **dict.fromkeys(["BSTART.VEC", "BSTART.SFU"], start(Family.TEPL)),
        "C.BSTOP": lambda _: Stop(16),
        "BSTOP": lambda _: Stop(32),
        "L.BSTOP": lambda _: Stop(64),
        "B.DATR": partial(_data_attributes, encodings, has_cctrl),
        "B.CATR": _control_attributes,
        "B.HINT": partial(_hint, encodings),
        "B.DIM": partial(_dimension, encodings, False),
        "C.B.DIMI": partial(_dimension, encodings, True),
        "B.IOR": partial(_scalar_binding, encodings.has("B.IOR", "execution_mask")),
        "B.IOT": partial(_tile_binding, encodings),
        "B.IOS": partial(_shared_binding, encodings),
        **{
            form.mnemonic: partial(_in_order, encodings, form)
            for form in revision.command_forms
            if form.mnemonic in ("B.FPATR", "B.SUBVIEW", "B.ASSEMBLE")
        },
    }
