"""The scalar instructions that ptosim runs. Each is one entry: syntax, encoding and meaning."""

from collections.abc import Callable

from attrs import frozen

from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.forms import Field, Form
from ptosim.engine.isa.registers import GPR_NAMES

QUEUE_DEPTH = 4

SOURCE_NAMES = (*GPR_NAMES, *(f"{queue}#{n + 1}" for queue in "tu" for n in range(QUEUE_DEPTH)))
"""What each source selector reads: a GPR, or a temporary by its age."""

T1, U1 = SOURCE_NAMES.index("t#1"), SOURCE_NAMES.index("u#1")

TO_U, TO_T = 30, 31
"""Destination selectors that push a temporary. Selectors 24..29 discard the result."""

SOURCE_FIELDS = ("SrcL", "SrcR")
"""The fields that select a register to read."""

RIGHT_MODIFIERS = (".sw", ".uw", ".neg", "")
"""The suffix that each SrcRType gives SrcR."""


@frozen
class Instruction:
    """`syntax` names the fields, with optional suffixes in braces.

    `result` takes each field but RegDst, in order, and a source as its register's value.
    """

    form: Form
    syntax: str
    result: Callable[..., int]


def _instruction(
    text: str, bits: int, match: int, result: Callable[..., int], /, **fields: Field | int
) -> Instruction:
    mnemonic, syntax = text.split(" ", 1)

    def build(**values: int) -> ScalarInstruction:
        return ScalarInstruction(mnemonic, tuple((name, values[name]) for name in fields))

    return Instruction(Form(mnemonic, bits, match, build, ignored=0, **fields), syntax, result)


def _modified(value: int, modifier: int) -> int:
    """ApplyScalarRightModifier."""
    word = value & 0xFFFFFFFF
    return (word - (word >> 31 << 32), word, -value, value)[modifier]


_DST, _LEFT, _RIGHT = Field("RegDst", (7, 5)), Field("SrcL", (15, 5)), Field("SrcR", (20, 5))

_TABLE = (
    _instruction(
        "add SrcL, SrcR{SrcRType}{shamt}, ->RegDst", 32, 0x0005,
        lambda left, right, modifier, shift: left + (_modified(right, modifier) << shift),
        SrcL=_LEFT, SrcR=_RIGHT, SrcRType=Field("SrcRType", (25, 2)),
        shamt=Field("shamt", (27, 5)), RegDst=_DST),
    _instruction(
        "addi SrcL, uimm12, ->RegDst", 32, 0x0015,
        lambda left, immediate: left + immediate,
        SrcL=_LEFT, uimm12=Field("uimm12", (20, 12)), RegDst=_DST),
    _instruction(
        "slli SrcL, shamt, ->RegDst", 32, 0x7015,
        lambda left, shift: left << shift,
        SrcL=_LEFT, shamt=Field("shamt", (20, 6)), RegDst=_DST),
    _instruction(
        "lui imm20, ->RegDst", 32, 0x0017,
        lambda immediate: immediate << 12,
        imm20=Field("imm20", (12, 20), signed=True), RegDst=_DST),
    _instruction(
        "c.movi simm5, ->RegDst", 16, 0x0016,
        lambda immediate: immediate,
        simm5=Field("simm5", (6, 5), signed=True),
        RegDst=Field("RegDst", (11, 5), values=[*range(10), *range(11, 32)])),
    _instruction(
        "c.movr SrcL, ->RegDst", 16, 0x0006,
        lambda left: left,
        SrcL=Field("SrcL", (6, 5)), RegDst=Field("RegDst", (11, 5))),
    _instruction(
        "c.slli SrcL, uimm5, ->RegDst", 16, 0x102C,
        lambda left, shift: left << shift,
        SrcL=T1, uimm5=Field("uimm5", (6, 5)), RegDst=TO_T),
)  # fmt: skip

INSTRUCTIONS = {instruction.form.mnemonic: instruction for instruction in _TABLE}
