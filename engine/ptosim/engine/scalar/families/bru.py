"""Comparisons, a block's condition and target, jumps, and addresses relative to the PC."""

from collections.abc import Iterator
from functools import partial

from ptosim.engine.isa.forms import Field
from ptosim.engine.isa.registers import T1, TO_T
from ptosim.engine.scalar import blocks
from ptosim.engine.scalar.cpu import Cpu
from ptosim.engine.scalar.entry import SCALAR, Fields, ScalarForm, ScalarTrait, bits, define, long
from ptosim.engine.scalar.families.alu import NOT_RA
from ptosim.engine.scalar.op import CONDITION, NEXT_PC, Meaning, Op, Reach
from ptosim.engine.scalar.words import INVERTED, PLAIN, SIGNED_WORD, UNSIGNED_WORD, below, wrap
from ptosim.engine.state.scalars import (
    AIM,
    CONDITION_UNSET,
    LACKS,
    PC,
    TARGET,
    TARGET_BLOCK,
    TARGET_UNSET,
)

_WIDE = (28, 20), (4, 12)

_in_program = partial(define, reach=Reach.program)
_from_pc = partial(_in_program, left=PC)
_setret = partial(_from_pc, scale=1, traits=ScalarTrait.sets_return)
_addtpc = partial(_from_pc, scale=12, traits=ScalarTrait.counts_pages)
_setc = partial(define, destination=CONDITION, needs=SCALAR | CONDITION_UNSET)


def _equal(left: int, right: int) -> int:
    return left == right


def _unequal(left: int, right: int) -> int:
    return left != right


def _on_t1(cpu: Cpu, _: int, right: int, op: Op) -> int:
    """The specification lets these two read an empty t as zero."""
    return (cpu.r[T1] == right) != op.mode


def _set_target(cpu: Cpu, target: int, _: int, op: Op) -> int:
    r = cpu.r
    r[TARGET] = target
    r[AIM] = blocks.AIMED
    r[LACKS] |= op.mode
    return 0


def _jump(cpu: Cpu, base: int, offset: int, _: Op) -> int:
    target = blocks.even(wrap(base + offset))
    blocks.follow_calls(cpu, cpu.r[PC], target)
    return target


def _add_to_pc(cpu: Cpu, pc: int, offset: int, _: Op) -> int:
    return pc + offset


def _comparisons(name: str, function: int, holds: Meaning) -> Iterator[ScalarForm]:
    """cmp puts the answer in a register, and setc makes it the block's condition."""
    logical, match = name in ("and", "or"), function << 12
    modifiers = PLAIN, SIGNED_WORD, UNSIGNED_WORD, INVERTED if logical else PLAIN
    operands = f"{{SrcL}}, {{SrcR}}{{SrcRType:|.sw|.uw|{'.not' if logical else ''}}}"
    yield define(f"cmp.{name} {operands}, ->{{RegDst}}", match | 0x45, holds, modifiers=modifiers)
    yield _setc(f"setc.{name} {operands}", match | 0x65, holds, modifiers=modifiers)
    sign = "u" if name.endswith("u") else "s"
    for prefix, number, encode, low in ("", "imm12", int, 7), ("hl.", "imm24", long, 23):
        number = sign + number
        text = f"{prefix}cmp.{name}i {{SrcL}}, {{{number}}}, ->{{RegDst}}"
        yield define(text, encode(match | 0x55), holds)
        text = f"{prefix}setc.{name}i {{SrcL}}, {{{number}<<shamt}}"
        shifted = partial(_shifted, number)
        yield _setc(text, encode(match | 0x75), holds, bits("shamt", (low, 5)), immediate=shifted)


def _shifted(name: str, fields: Fields) -> int:
    return fields[name] << fields["shamt"]


FORMS = (
    *_comparisons("eq", 0, _equal),
    *_comparisons("ne", 1, _unequal),
    *_comparisons("and", 2, lambda a, b: a & b != 0),
    *_comparisons("or", 3, lambda a, b: a | b != 0),
    *_comparisons("lt", 4, lambda a, b: a < b),
    *_comparisons("ge", 5, lambda a, b: a >= b),
    *_comparisons("ltu", 6, below),
    *_comparisons("geu", 7, lambda a, b: not below(a, b)),
    _setc("c.setc.eq {SrcL}, {SrcR}", 0x26, _equal),
    _setc("c.setc.ne {SrcL}, {SrcR}", 0x36, _unequal),
    *(
        define(f"c.cmp.{name} t#1, {{simm5}}, ->t", unequal << 11 | 0x2C, _on_t1,
               bits("simm5", (6, 5)), reach=Reach.registers, mode=unequal, destination=TO_T)
        for unequal, name in enumerate(["eqi", "nei"])
    ),

    _in_program("setc.tgt {SrcL}", 0x403B, _set_target, needs=SCALAR | TARGET_BLOCK),
    _in_program("c.setc.tgt {SrcL}", 0x1C, _set_target,
                needs=SCALAR | TARGET_BLOCK | TARGET_UNSET, mode=TARGET_UNSET),
    _setret("c.setret {uimm5@2}, ->ra", 0x5016, blocks.set_return),
    _setret("setret {imm20@2}, ->ra", 0x507, blocks.set_return),
    _setret("hl.setret {imm32@2}, ->ra", long(0x507), blocks.set_return, bits("imm32", *_WIDE)),
    _from_pc("j {simm22@2}", 0x37, _jump,
             bits("simm22", (15, 17), (7, 5)),
             scale=1, destination=NEXT_PC, traits=ScalarTrait.leaves),
    _in_program("jr {SrcL}{, simm12*2}", 0x6027, _jump,
                bits("simm12", (25, 7), (7, 5)), bits("SrcZero", (20, 5)),
                scale=1, destination=NEXT_PC, traits=ScalarTrait.leaves | ScalarTrait.indirect),
    _addtpc("addtpc {imm20}, ->{RegDst}", 0x07, _add_to_pc,
            Field("imm20", (12, 20), signed=True), bits("RegDst", (7, 5), values=NOT_RA)),
    _addtpc("hl.addtpc {imm32}, ->{RegDst}", long(0x07), _add_to_pc,
            Field("imm32", *_WIDE, signed=True), bits("RegDst", (23, 5), values=NOT_RA)),
)  # fmt: skip
