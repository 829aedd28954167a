"""Commands as text, in either dialect."""

from collections.abc import Iterable
from functools import cache, partial
from typing import assert_never

from attrs import asdict

from ptosim.engine.asm import spellings as spell
from ptosim.engine.asm.branches import show_start
from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.layout import Fragment, SectionPlace
from ptosim.engine.asm.source import Statement
from ptosim.engine.asm.spellings import Dialect
from ptosim.engine.asm.statements import syntax_of
from ptosim.engine.asm.symbols import Scope, Symbols
from ptosim.engine.asm.tokens import Tokens
from ptosim.engine.isa import commands as isa
from ptosim.engine.isa.commands import Command, Family
from ptosim.engine.isa.controls import Comparison
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.forms import Form
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.isa.words import Word
from ptosim.engine.pace import paced
from ptosim.engine.revisions.departures import as_meant
from ptosim.engine.revisions.revision import Revision

UNOFFICIAL = frozenset([Departure.icall])
"""Its word is no other instruction, so it can always be shown for what compilers mean by it."""


def disassemble(words: Iterable[Word], revision: Revision, dialect: Dialect = Dialect.v5) -> str:
    """One line for each word. The text assembles to the same bytes."""
    line = cache(partial(_line, revision, dialect))
    return "".join(f"{line(word)}\n" for word in paced(words))


def _line(revision: Revision, dialect: Dialect, word: Word) -> str:
    meant = as_meant(revision.encodings.decode(word), revision, UNOFFICIAL)
    text = format_command(meant, revision, dialect)
    statement = reread(text, revision)
    if statement and statement.words == (word,):
        return text
    # Text has no spelling for an illegal word, or for bits that make no difference.
    size = 16 if word.bits % 32 else 32
    pieces = (Word(word.value >> low & (1 << size) - 1, size) for low in range(0, word.bits, size))
    comment = "//" if dialect is Dialect.v5 else "#"
    return f"{'.half' if size == 16 else '.word'} {', '.join(map(str, pieces))}  {comment} {text}"


def reread(text: str, revision: Revision) -> Statement | None:
    """What a line that was printed assembles to, if anything."""
    try:
        scope = Scope(Symbols(), SectionPlace(Fragment(), 0), 0, None)
        return syntax_of(revision).parse(Tokens(text, scope))
    except Refusal:
        return None


def format_command(
    command: Command, revision: Revision, dialect: Dialect = Dialect.v5, pc: int | None = None
) -> str:
    """A command as text. A target is an address if `pc` is given, else a distance in bytes."""
    match command:
        case isa.Illegal():
            return f"illegal: {command.reason}"
        case isa.ScalarInstruction():
            return syntax_of(revision).scalars[command.mnemonic].show(command, pc)
        case isa.BlockStart():
            return show_start(command, dialect, pc)
        case isa.Start():
            return _start(command, revision, dialect)
    form = revision.encodings.form_of(command)
    kept = spell.REUSE if revision.encodings.has("B.IOT", "last_use") else ""
    return f"{form.mnemonic} {', '.join(_operands(command, form, dialect, kept))}".rstrip()


def _type(data_type: DataType | None, dialect: Dialect) -> str:
    if data_type is None:
        return "DTYPE_NONE"
    name = data_type.name
    if dialect is Dialect.linx64:
        return name
    return name.lower() if name.startswith("E") else name.replace("X2", "x2")  # e4m3, HiF4x2


def _start(start: isa.Start, revision: Revision, dialect: Dialect) -> str:
    operation = revision.selectors.get((start.family, start.selector))
    name = revision.spelling(operation) if operation else str(start.selector)
    data_type = _type(start.data_type, dialect)
    if dialect is Dialect.linx64:
        if start.family is Family.TEPL:
            if operation:
                return f"BSTART.{operation.engine} {name}, {data_type}"
            name = "{}, {}".format(*divmod(start.selector, 32))
        elif operation:
            return f"BSTART.{name} {data_type}"
    return f"BSTART.{start.family} {name}, {data_type}"


def _operands(
    command: isa.HeaderCommand | isa.Stop | isa.TraceHint, form: Form, dialect: Dialect, kept: str
) -> list[str]:
    match command:
        case isa.Stop():
            return []
        case isa.DataAttributes() if command.mask_inverted or command.mask_zeroes:
            return _masking_attributes(command, dialect)
        case isa.DataAttributes():
            return _v5_attributes(command) if dialect is Dialect.v5 else _attributes(command)
        case isa.ControlAttributes():
            words = [w for w, f in spell.CONTROL_WORDS.items() if all(map(asdict(command).get, f))]
            return [word for word in words if "aqrl" not in words or word not in ("aq", "rl")]
        case isa.FixedPointAttributes() | isa.Subview() | isa.Assemble():
            fields = ((name, getattr(command, name)) for name in form.operands)
            return [GPR_NAMES[v] if name == "register" else str(int(v)) for name, v in fields]
        case isa.Hint():
            branch = [spell.BRANCH_HINTS[command.branch_likely]] if command.branch_valid else []
            return [*branch, spell.TEMPERATURES[command.temperature], str(command.prefetch_size)]
        case isa.TraceHint():
            return [spell.TRACE_HINTS[command.end]]
        case isa.Dimension():
            register = [] if command.compressed else [GPR_NAMES[command.register]]
            return [*register, str(command.immediate), f"->lb{command.index}"]
        case isa.ScalarBinding():
            used = max((n + 1 for n, source in enumerate(command.sources) if source), default=0)
            sources = f"[{', '.join(GPR_NAMES[source] for source in command.sources[:used])}]"
            masking = ["ExecMaskPresent"] if command.execution_mask else []
            if command.destination:
                return [sources, f"->{GPR_NAMES[command.destination]}", *masking]
            return [sources, "[]", *masking] if dialect is Dialect.v5 else [sources, *masking]
        case isa.TileBinding():
            words = [
                str(name) if command.last_use >> n & 1 else f"{name}{kept}"
                for n, name in enumerate(command.sources)
            ]
            words.append(f"mask={command.pe_mask:04b}")
            if command.last:
                words.append("last")
            if command.hand:
                words.append(f"->{command.hand.name.lower()}<{spell.size_name(command.size_code)}>")
            return words
        case isa.SharedBinding():
            tile, mask = f"S{command.shared_id}", f"mask={command.pe_mask:04b}"
            if command.size_code:
                return [mask, f"->{tile}<{spell.size_name(command.size_code)}>"]
            return [tile if command.last_use else tile + kept, mask]
        case _:
            assert_never(command)


def _attributes(datr: isa.DataAttributes) -> list[str]:
    words = [str(datr.data_layout), _type(datr.data_type, Dialect.linx64), str(datr.pad_value)]
    if datr.comparison_mode.value or datr.rounding_mode:
        rounding = datr.rounding_mode.value if datr.rounding_mode else 0
        words += [f"cmode{datr.comparison_mode.value}", f"rmode{rounding}"]
    if datr.saturating:
        words.append("sat")
    if datr.canonicalize:
        words.append("canonicalize")
    return words


def _layout(datr: isa.DataAttributes) -> str:
    return f"{datr.data_layout}.{'canon' if datr.canonicalize else 'normal'}"


def _masking_attributes(datr: isa.DataAttributes, dialect: Dialect) -> list[str]:
    """Every field, and then PredInv and Zero."""
    return [
        _layout(datr),
        _type(datr.data_type, dialect),
        *map(str, (datr.pad_value, datr.comparison_mode, datr.rounding_mode or "RNONE")),
        "sat" if datr.saturating else "nosat",
        *(str(int(each)) for each in (datr.mask_inverted, datr.mask_zeroes)),
    ]


def _v5_attributes(datr: isa.DataAttributes) -> list[str]:
    """One of v5's short forms where one fits, else every field that is set."""
    data_type = [_type(datr.data_type, Dialect.v5)]
    pad, compare = [str(datr.pad_value)], [str(datr.comparison_mode)]
    modes = [str(datr.rounding_mode or "RNONE"), "sat" if datr.saturating else "nosat"]
    has_modes = bool(datr.rounding_mode or datr.saturating)
    compares = datr.comparison_mode is not Comparison.EQ
    if datr.data_layout is DataLayout.NORM and not datr.canonicalize:
        if compares and not datr.data_type:
            return pad + compare + modes
        if not compares and (datr.data_type or has_modes):
            return [*data_type, "byte0", *pad, *(modes if has_modes else ())]
    return [
        _layout(datr),
        *(data_type if datr.data_type else ()),
        *pad,
        *(compare if compares else ()),
        *(modes if has_modes else ()),
    ]
