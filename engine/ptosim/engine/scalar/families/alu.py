"""Integer arithmetic, logic, moves and constants."""

from collections.abc import Iterator
from functools import partial

from ptosim.engine.isa.forms import Field
from ptosim.engine.isa.registers import RA, T1, TO_T
from ptosim.engine.scalar.cpu import Cpu, put
from ptosim.engine.scalar.entry import ScalarForm, ScalarTrait, bits, define, long
from ptosim.engine.scalar.op import Meaning, Op, Reach
from ptosim.engine.scalar.words import (
    INVERTED,
    LOW_HALF,
    NEGATED,
    PLAIN,
    SIGNED_WORD,
    UNSIGNED_WORD,
    below,
    extend,
    high_product,
    shift_right,
    unsigned_quotient,
    word,
    wrap,
)

NOT_RA = [selector for selector in range(32) if selector != RA]
"""With ra as their destination, the words of some forms are those of setret."""

_REGISTERS = "{SrcL}, {SrcR}, ->{RegDst}"
_PAIR = "{SrcL}, {SrcR}, ->{RegDst0}, {RegDst1}"
_WIDE = (28, 20), (4, 12)
_W = 0x20
"""The bit that makes an instruction's `w` form."""

on_registers = partial(define, reach=Reach.registers)
to_t = partial(define, destination=TO_T)


def add(left: int, right: int) -> int:
    return left + right


def subtract(left: int, right: int) -> int:
    return left - right


def bitwise_and(left: int, right: int) -> int:
    return left & right


def bitwise_or(left: int, right: int) -> int:
    return left | right


def bitwise_xor(left: int, right: int) -> int:
    return left ^ right


def maximum(left: int, right: int) -> int:
    return max(left, right)


def minimum(left: int, right: int) -> int:
    return min(left, right)


def unsigned_maximum(left: int, right: int) -> int:
    return right if below(left, right) else left


def unsigned_minimum(left: int, right: int) -> int:
    return left if below(left, right) else right


def _shift_left(left: int, right: int) -> int:
    return left << (right & 63)


def _shift_right(left: int, right: int) -> int:
    return shift_right(left, right & 63)


def _multiply(left: int, right: int) -> int:
    return left * right


def _multiply_words(left: int, right: int) -> int:
    return word(left * right)


def _divide_unsigned(left: int, right: int) -> int:
    return unsigned_quotient(left, right) if right else 0


def _divide(left: int, right: int) -> int:
    magnitude = _divide_unsigned(wrap(abs(left)), wrap(abs(right)))
    return -magnitude if (left < 0) != (right < 0) else magnitude


def _quotient(left: int, right: int, kind: int) -> int:
    """`kind` has bit 0 set for unsigned operands, and bit 1 for 32-bit ones."""
    if kind == 3:
        return word(_divide_unsigned(left & LOW_HALF, right & LOW_HALF))
    if kind == 2:
        return word(_divide(word(left), word(right)))
    return _divide_unsigned(left, right) if kind else _divide(left, right)


def _remainder(left: int, right: int, kind: int) -> int:
    rest = left - _quotient(left, right, kind) * right
    return word(rest) if kind & 2 else rest


def _div(cpu: Cpu, left: int, right: int, op: Op) -> int:
    return _quotient(left, right, op.mode)


def _rem(cpu: Cpu, left: int, right: int, op: Op) -> int:
    return _remainder(left, right, op.mode)


def _div_pair(cpu: Cpu, left: int, right: int, op: Op) -> int:
    put(cpu, op.first, _quotient(left, right, op.mode))
    return _remainder(left, right, op.mode)


def _rem_pair(cpu: Cpu, left: int, right: int, op: Op) -> int:
    put(cpu, op.first, _remainder(left, right, op.mode))
    return _quotient(left, right, op.mode)


def _madd_pair(cpu: Cpu, left: int, right: int, op: Op) -> int:
    addend = cpu.r[op.third]
    low = wrap(left * right + addend)
    put(cpu, op.first, low)
    return high_product(left, right) + (addend >> 63) + below(low, addend)


def _mulu_pair(cpu: Cpu, left: int, right: int, op: Op) -> int:
    put(cpu, op.first, left * right)
    return high_product(left, right) + (left >> 63 & right) + (right >> 63 & left)


def _maddw_pair(cpu: Cpu, left: int, right: int, op: Op) -> int:
    total = word(left) * word(right) + word(cpu.r[op.third])
    put(cpu, op.first, word(total))
    return total >> 32


def _binary(
    name: str, match: int, full: Meaning, half: Meaning, opposite: str | None = None
) -> Iterator[ScalarForm]:
    """The register and immediate forms of add, sub, and, or and xor, each with its `w` form."""
    last, spelled, sign = (NEGATED, ".neg", "u") if match < 0x2000 else (INVERTED, ".not", "s")
    modifiers = SIGNED_WORD, UNSIGNED_WORD, last, PLAIN
    right = f"{{SrcR}}{{SrcRType:.sw|.uw|{spelled}|}}{{<<shamt}}"
    for w, code, meaning in ("", match, full), ("w", match | _W, half):
        text = f"{name}{w} {{SrcL}}, {right}, ->{{RegDst}}"
        yield define(text, code | 0x05, meaning, modifiers=modifiers, traits=ScalarTrait.renumbered)
        text = f"{name}i{w} {{SrcL}}, {{{sign}imm12}}, ->{{RegDst}}"
        yield define(text, code | 0x15, meaning, opposite=opposite and f"{opposite}i{w}")
        text = f"hl.{name}i{w} {{SrcL}}, {{{sign}imm24}}, ->{{RegDst}}"
        yield define(text, long(code | 0x15), meaning)
    if name != "xor":
        yield to_t(f"c.{name} {{SrcL}}, {{SrcR}}, ->t", match >> 8 | 0x08, full)


def _shifts(name: str, match: int, full: Meaning, half: Meaning) -> Iterator[ScalarForm]:
    for w, code, meaning, width in ("", match, full, 6), ("w", match | _W, half, 5):
        yield define(f"{name}{w} {_REGISTERS}", code | 0x05, meaning)
        text, amount = f"{name}i{w} {{SrcL}}, {{shamt}}, ->{{RegDst}}", bits("shamt", (20, width))
        yield define(text, code | 0x15, meaning, amount, immediate="shamt")


def _divisions() -> Iterator[ScalarForm]:
    for name, match, one, both in ("div", 0x57, _div, _div_pair), ("rem", 0x4057, _rem, _rem_pair):
        for kind, suffix in enumerate(["", "u", "w", "uw"]):
            code = match | kind << 12
            yield on_registers(f"{name}{suffix} {_REGISTERS}", code, one, mode=kind)
            yield on_registers(f"hl.{name}{suffix} {_PAIR}", long(code), both, mode=kind)


def _extensions() -> Iterator[ScalarForm]:
    for order, (suffix, width) in enumerate({"b": 8, "h": 16, "w": 32}.items()):
        match, text = 0x401C + (order << 11), f"ext.{suffix} {{SrcL}}, ->t"
        yield to_t(f"c.s{text}", match, extend, immediate=width)
        yield to_t(f"c.z{text}", match + 0x1800, bitwise_and, immediate=(1 << width) - 1)


FORMS = (
    *_binary("add", 0x0000, add, lambda a, b: word(a + b), opposite="sub"),
    *_binary("sub", 0x1000, subtract, lambda a, b: word(a - b)),
    *_binary("and", 0x2000, bitwise_and, lambda a, b: word(a & b)),
    *_binary("or", 0x3000, bitwise_or, lambda a, b: word(a | b)),
    *_binary("xor", 0x4000, bitwise_xor, lambda a, b: word(a ^ b)),
    *_shifts("srl", 0x5000, _shift_right, lambda a, b: word((a & LOW_HALF) >> (b & 31))),
    *_shifts("sra", 0x6000, lambda a, b: a >> (b & 63), lambda a, b: word(a) >> (b & 31)),
    *_shifts("sll", 0x7000, _shift_left, lambda a, b: word(a << (b & 31))),
    to_t("c.addi {SrcL}, {simm5}, ->t", 0x000C, add),
    to_t("c.slli t#1, {uimm5}, ->t", 0x102C, _shift_left, left=T1),
    to_t("c.srli t#1, {uimm5}, ->t", 0x182C, _shift_right, left=T1),
    *_extensions(),

    define(f"max {_REGISTERS}", 0x405B, maximum),
    define(f"min {_REGISTERS}", 0x505B, minimum),
    define(f"maxu {_REGISTERS}", 0x800405B, unsigned_maximum),
    define(f"minu {_REGISTERS}", 0x800505B, unsigned_minimum),
    on_registers("csel {SrcP}, {SrcL}, {SrcR}{SrcRType:|||.neg}, ->{RegDst}", 0x77,
                 lambda cpu, a, b, op: a if cpu.r[op.third] else b,
                 modifiers=(PLAIN, PLAIN, PLAIN, NEGATED), traits=ScalarTrait.selects),

    define(f"mul {_REGISTERS}", 0x0047, _multiply),
    define(f"mulu {_REGISTERS}", 0x1047, _multiply),
    define(f"mulw {_REGISTERS}", 0x2047, _multiply_words),
    define(f"muluw {_REGISTERS}", 0x3047, _multiply_words),
    on_registers("madd {SrcL}, {SrcR}, {SrcD}, ->{RegDst}", 0x6047,
                 lambda cpu, a, b, op: a * b + cpu.r[op.third]),
    on_registers("maddw {SrcL}, {SrcR}, {SrcD}, ->{RegDst}", 0x7047,
                 lambda cpu, a, b, op: word(a * b + cpu.r[op.third])),
    on_registers(f"hl.mul {_PAIR}", long(0x0047), _madd_pair),
    on_registers(f"hl.mulu {_PAIR}", long(0x1047), _mulu_pair),
    on_registers("hl.madd {SrcL}, {SrcR}, {SrcD}, ->{RegDst0}, {RegDst1}", long(0x6047),
                 _madd_pair),
    on_registers("hl.maddw {SrcL}, {SrcR}, {SrcD}, ->{RegDst0}, {RegDst1}", long(0x7047),
                 _maddw_pair),
    on_registers("hl.miadd {SrcL}, {SrcR}, {uimm19}, ->{RegDst}", long(0x004D),
                 lambda cpu, a, b, op: a + b * op.mode,
                 bits("uimm19", (41, 7), (4, 12)), immediate=0, mode="uimm19"),
    on_registers("hl.misub {SrcL}, {SrcR}, {uimm19}, ->{RegDst}", long(0x104D),
                 lambda cpu, a, b, op: a - b * op.mode,
                 bits("uimm19", (41, 7), (4, 12)), immediate=0, mode="uimm19"),
    *_divisions(),

    define("c.movr {SrcL}, ->{RegDst}", 0x06, add),
    define("c.movi {simm5}, ->{RegDst}", 0x16, add,
           bits("simm5", (6, 5)), bits("RegDst", (11, 5), values=NOT_RA)),
    define("lui {imm20}, ->{RegDst}", 0x17, add, Field("imm20", (12, 20), signed=True), scale=12),
    define("hl.lui {imm}, ->{RegDst}", long(0x17), add, bits("imm", *_WIDE), scale=32),
    define("hl.lis {simm32}, ->{RegDst}", long(0x0D), add, bits("simm32", *_WIDE)),
    define("hl.liu {uimm32}, ->{RegDst}", long(0x1D), add, bits("uimm32", *_WIDE)),
)  # fmt: skip
