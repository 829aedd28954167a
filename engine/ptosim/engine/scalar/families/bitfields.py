"""Fields of bits, which may wrap from bit 63 round to bit 0, and shifts across two words."""

from ptosim.engine.scalar.cpu import Cpu, put
from ptosim.engine.scalar.entry import Fields, ScalarForm, ScalarTrait, bits, define, long
from ptosim.engine.scalar.op import Meaning, Op, Reach
from ptosim.engine.scalar.words import (
    LOW_HALF,
    bit_count,
    bit_length,
    extend,
    ones,
    rotate_right,
    shift_right,
    word,
    wrap,
)

# A field is one operand, with its width above the six bits of its offset.


def _extract(value: int, field: int) -> int:
    return rotate_right(value, field) & ones(field >> 6)


def _mask(field: int) -> int:
    return rotate_right(ones(field >> 6), -field)


def _trailing_zeros(value: int, field: int) -> int:
    held = _extract(value, field)
    return min(bit_count(~held & wrap(held - 1)), field >> 6)


def _reverse_bytes(value: int, field: int) -> int:
    held, result = _extract(value, field), 0
    if not field >> 6 & 7:
        for byte in range(field >> 9):
            result = result << 8 | held >> 8 * byte & 0xFF
    return result


def _insert(cpu: Cpu, base: int, source: int, op: Op) -> int:
    mask = _mask(op.mode)
    return base & ~mask | rotate_right(source, -op.mode) & mask


def _concatenate(cpu: Cpu, high: int, low: int, op: Op) -> int:
    amount = op.mode & 63
    if op.mode >= 64:
        high, low = 0, high
    put(cpu, op.first, shift_right(low, amount) | high << 1 << 63 - amount)
    return shift_right(high, amount)


def _concatenate_words(cpu: Cpu, high: int, low: int, op: Op) -> int:
    both = shift_right(wrap(high << 32 | low & LOW_HALF), op.mode) if op.mode < 64 else 0
    put(cpu, op.first, word(both))
    return both >> 32


def _on_field(name: str, function: int, meaning: Meaning, offset: str = "imms") -> ScalarForm:
    def field(fields: Fields) -> int:
        return fields["imml"] + 1 << 6 | fields[offset]

    text = f"{name} {{SrcL}}, {{{offset}}}, {{imml+1}}, ->{{RegDst}}"
    return define(text, function << 12 | 0x67, meaning, immediate=field)


def _concatenation(name: str, match: int, meaning: Meaning) -> ScalarForm:
    text = f"{name} {{SrcL}}, {{SrcR}}, {{shamt}}, ->{{RegDst0}}, {{RegDst1}}"
    amount = bits("shamt", (41, 7))
    return define(text, long(match), meaning, amount, reach=Reach.registers, mode="shamt")


FORMS = (
    _on_field("bxs", 0, lambda value, field: extend(_extract(value, field), field >> 6)),
    _on_field("bxu", 1, _extract),
    _on_field("bic", 2, lambda value, field: value & ~_mask(field)),
    _on_field("bis", 3, lambda value, field: value | _mask(field)),
    _on_field("ctz", 4, _trailing_zeros),
    _on_field("clz", 5, lambda value, field: (field >> 6) - bit_length(_extract(value, field))),
    _on_field("bcnt", 6, lambda value, field: bit_count(_extract(value, field))),
    _on_field("rev", 7, _reverse_bytes, "immr"),
    define("hl.bfi {SrcL}, {SrcR}, {immr}, {imms}, ->{RegDst}", long(0x204D), _insert,
           bits("immr", (4, 6)), bits("imms", (10, 6)), reach=Reach.registers,
           traits=ScalarTrait.once_in_bytes,
           mode=lambda fields: (fields["imms"] - fields["immr"] & 63) + 1 << 6 | fields["immr"]),
    _concatenation("hl.ccat", 0x105D, _concatenate),
    _concatenation("hl.ccatw", 0x205D, _concatenate_words),
)  # fmt: skip
