"""Scalar instructions in and out, by the syntax that each one's table entry gives."""

import re
from functools import cache
from typing import cast

from ptosim.engine.asm.forms import decode, field
from ptosim.engine.asm.instructions import (
    INSTRUCTIONS,
    RIGHT_MODIFIERS,
    SOURCE_FIELDS,
    SOURCE_NAMES,
    TO_T,
    TO_U,
)
from ptosim.engine.asm.spellings import GPRS
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.forms import Field
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.isa.words import Word

_PART = re.compile(r"\{\w+\}|\w+|->|,")
_SELECTORS = GPRS.values | {name: selector for selector, name in enumerate(SOURCE_NAMES)}
_SOURCES = Vocabulary("a register, t#1 to t#4 or u#1 to u#4", _SELECTORS)
_MODIFIED_SOURCES = Vocabulary(
    f"{_SOURCES.what}, with .sw, .uw, .neg or nothing",
    {
        name + suffix: (selector, modifier)
        for name, selector in _SELECTORS.items()
        for modifier, suffix in enumerate(RIGHT_MODIFIERS)
    },
)
_DESTINATIONS = Vocabulary("a register, t or u", GPRS.values | {"t": TO_T, "u": TO_U})
_IMM20 = Field("imm20", values=range(-1 << 19, 1 << 20))
"""v5 prints it signed, and linx64 unsigned."""
_DESTINATION_NAMES = dict(enumerate(GPR_NAMES)) | {TO_T: "t", TO_U: "u"}


@cache
def _parts(mnemonic: str) -> list[str]:
    return _PART.findall(INSTRUCTIONS[mnemonic].syntax)


def parse_scalar(mnemonic: str, tokens: Tokens) -> ScalarInstruction:
    form, parts = INSTRUCTIONS[mnemonic].form, _parts(mnemonic)
    values: dict[str, int] = {}
    for part in parts:
        at = tokens.at
        if part in (",", "->"):
            tokens.expect(part)
        elif part == "SrcR" and "{SrcRType}" in parts:
            values[part], values["SrcRType"] = tokens.word(_MODIFIED_SOURCES)
        elif part == "{shamt}":
            values["shamt"] = (
                tokens.number(cast("Field", form.fields["shamt"])) if tokens.accept("<<") else 0
            )
        elif part in (*SOURCE_FIELDS, "RegDst"):
            values[part] = tokens.word(_DESTINATIONS if part == "RegDst" else _SOURCES)
            if values[part] != form.fixed.get(part, values[part]):
                wanted = _operand(part, form.fixed)
                raise tokens.refusal(
                    f"this operand of {mnemonic} is always {wanted}", wanted, at=at
                )
        elif part == "imm20":
            value = tokens.number(_IMM20)
            values[part] = value - (1 << 20) if value >= 1 << 19 else value
        elif part in form.fields:
            values[part] = tokens.number(field(mnemonic, part))
    return cast("ScalarInstruction", decode(Word(form.encode(values), form.bits)))


def format_scalar(instruction: ScalarInstruction) -> str:
    if instruction.mnemonic not in INSTRUCTIONS:
        return instruction.mnemonic
    values = INSTRUCTIONS[instruction.mnemonic].form.fixed | dict(instruction.fields)
    text = "".join(_operand(part, values) for part in _parts(instruction.mnemonic))
    return f"{instruction.mnemonic} {text}"


def _operand(part: str, values: dict[str, int]) -> str:
    if part == "{SrcRType}":
        return RIGHT_MODIFIERS[values["SrcRType"]]
    if part == "{shamt}":
        return f"<<{values['shamt']}" if values["shamt"] else ""
    if part in SOURCE_FIELDS:
        return SOURCE_NAMES[values[part]]
    if part == "RegDst":
        return _DESTINATION_NAMES.get(values[part], "zero")
    return str(values[part]) if part in values else part.replace(",", ", ")
