"""From the text of one instruction to its commands."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ptosim.engine.asm import unsupported
from ptosim.engine.asm.commands import SYNTAX
from ptosim.engine.asm.forms import encode
from ptosim.engine.asm.instructions import INSTRUCTIONS
from ptosim.engine.asm.one_line import ONE_LINE_SYNTAX
from ptosim.engine.asm.revisions import other_revision
from ptosim.engine.asm.scalars import parse_scalar
from ptosim.engine.asm.spellings import GPRS
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.isa.commands import EVERY_GPR, BlockStart, Command, Unsupported
from ptosim.engine.isa.words import Word


class Statement(NamedTuple):
    commands: tuple[Command, ...]
    words: tuple[Word, ...] = ()
    """Empty for an instruction that is not run."""
    target: str | None = None
    """The label or address to which it branches, or to which a call returns."""


_Syntax = Callable[[Tokens], Statement]

_TARGET = re.compile(r"[^\s,<]+")
_RELOCATION = re.compile(r"%\w++\(")
_TRANSFERS = Vocabulary(
    "FALL, DIRECT, COND, CALL, IND, ICALL or RET",
    {name: name for name in ("FALL", "DIRECT", "COND", "CALL", "IND", "ICALL", "RET")},
)
_BLOCK_KINDS = {"": "STD", ".STD": "STD", ".FP": "FP", ".SYS": "SYS", ".AUX": "SYS"}
_RA = frozenset([GPRS.values["ra"]])


def _command(parse: Callable[[Tokens], Command], tokens: Tokens) -> Statement:
    at = tokens.at
    command = parse(tokens)
    tokens.finish()
    try:
        return Statement((command,), (encode(command),))
    except ValueError as error:  # a limit that spans operands: only TMOV takes DTYPE_NONE
        raise tokens.refusal(str(error), at=at) from None


def _bundle(parse: Callable[[Tokens], list[Command]], tokens: Tokens) -> Statement:
    commands = tuple(parse(tokens))
    return Statement(commands, tuple(map(encode, commands)))


def _target(tokens: Tokens) -> str | None:
    match = _TARGET.match(tokens.rest())
    return match[0] if match else None


def _block_start(mnemonic: str, kind: str, bits: int | None, tokens: Tokens) -> Statement:
    transfer = tokens.word(_TRANSFERS) if tokens.next else "FALL"
    if transfer == "FALL" and bits and not tokens.next:
        return _command(lambda _: BlockStart(kind, bits), tokens)
    tokens.accept(",")
    writes = _RA if "CALL" in transfer else frozenset()
    command = Unsupported(f"{mnemonic} {transfer}", writes, branches=True, commits=True)
    return Statement((command,), target=_target(tokens))


def _not_run(name: str, tokens: Tokens) -> Statement:
    """A command whose operands do not matter, but for a target."""
    frame, call = name.startswith("F"), name.endswith("CALL")
    writes = (
        frozenset([1]) if name == "FENTRY" else EVERY_GPR if frame else _RA if call else frozenset()
    )
    command = Unsupported(name, writes, branches=call or "RET" in name, commits=frame or call)
    return Statement((command,), target=_target(tokens) if call else None)


_NOT_RUN = "FENTRY", "FEXIT", "FRET.RA", "FRET.STK", "MCOPY", "MSET", "BSTART.CALL", "BSTART.ICALL"


def _scalar(mnemonic: str, tokens: Tokens) -> Statement:
    if _RELOCATION.search(tokens.text):  # only a linker knows the operand
        return _other_scalar(f"{mnemonic} with a relocation", tokens)
    return _command(partial(parse_scalar, mnemonic), tokens)


def _other_scalar(mnemonic: str, tokens: Tokens) -> Statement:
    target = _target(tokens) if mnemonic in ("j", "c.setret", "setret", "hl.setret") else None
    words = re.findall(r"\w+", tokens.text.lower().partition("->")[2].partition("<")[0])
    writes = EVERY_GPR.intersection(map(GPRS.values.get, words))
    if mnemonic.endswith("setret"):
        writes |= _RA
    return Statement((unsupported.unsupported(mnemonic, writes),), target=target)


_MNEMONICS = Vocabulary[_Syntax](
    "an instruction",
    {name: partial(_other_scalar, name) for name in sorted(unsupported.NAMES) if "*" not in name}
    | {name: partial(_not_run, name) for name in _NOT_RUN}
    | {
        f"{prefix}BSTART{suffix}": partial(_block_start, f"{prefix}BSTART{suffix}", kind, bits)
        for prefix, bits in {"C.": 16, "": 32, "HL.": None, "L.": None}.items()
        for suffix, kind in _BLOCK_KINDS.items()
    }
    | {name: partial(_scalar, name) for name in INSTRUCTIONS}
    | {name: partial(_command, parse) for name, parse in SYNTAX.items()}
    | {name: partial(_bundle, parse) for name, parse in ONE_LINE_SYNTAX.items()},
)


def is_mnemonic(word: str) -> bool:
    return word in _MNEMONICS.values or unsupported.is_scalar(word)


def parse_statement(text: str, printed: bool = False) -> Statement:
    """If a disassembler `printed` the text, a strange scalar mnemonic is no typing error."""
    if text.lower() == "<unknown>":
        return Statement((Unsupported(text),))
    tokens = Tokens(text)
    mnemonic = tokens.next
    if mnemonic not in _MNEMONICS.values:
        if unsupported.is_scalar(mnemonic):
            return _other_scalar(tokens.take(), tokens)
        if printed and text[0].islower() and not other_revision(mnemonic):
            return Statement((Unsupported(mnemonic),))
    return tokens.word(_MNEMONICS)(tokens)
