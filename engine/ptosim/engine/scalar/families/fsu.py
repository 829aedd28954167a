"""Floating point, exact in every rounding mode. An Op's `mode` has the types and a variant."""

from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction
from functools import partial

from ptosim.engine.native.entries import interpreted
from ptosim.engine.numerics import INVALID
from ptosim.engine.scalar import ieee
from ptosim.engine.scalar.cpu import Cpu
from ptosim.engine.scalar.entry import Fields, ScalarForm, bits, define
from ptosim.engine.scalar.ieee import FINITE, INFINITE, QUIET, SIGNALING, ZERO, Format, Number
from ptosim.engine.scalar.op import Meaning, Op, Reach
from ptosim.engine.scalar.words import extend, ones
from ptosim.engine.state.scalars import CORE_STATE, FLAGS_SHIFT, ROUNDING_SHIFT

_FORMATS = ieee.FP64, ieee.FP32, ieee.FP16, ieee.E4M3
_MODES = ieee.RNE, ieee.RTM, ieee.RTP, ieee.RTZ, ieee.RNE, ieee.RNE, ieee.RNE, ieee.RNE
_ONE = Number(FINITE, 0, -52, 1 << 52)
_LESS, _EQUAL, _GREATER, _SIGNALS = 1, 2, 4, 8


def _source(op: Op) -> Format:
    return _FORMATS[op.mode & 3]


def _operand(op: Op, word: int) -> Number:
    return ieee.unpack(_source(op), word)


_COMMON = 8
"""In a conversion's variant: it follows the rule that it has in common with TCVT."""


def _variant(op: Op) -> int:
    return op.mode >> 5


def _rounding(cpu: Cpu) -> int:
    return _MODES[cpu.r[CORE_STATE] >> ROUNDING_SHIFT & 7]


def _record(cpu: Cpu, result: ieee.Result) -> int:
    cpu.r[CORE_STATE] |= result[1] << FLAGS_SHIFT
    return result[0]


def _add(cpu: Cpu, left: int, right: int, op: Op) -> int:
    x, y = _operand(op, left), ieee.negated(_operand(op, right), _variant(op))
    return _record(cpu, ieee.multiply_add(_source(op), x, _ONE, y, _rounding(cpu)))


def _multiply(cpu: Cpu, left: int, right: int, op: Op) -> int:
    x, y = _operand(op, left), _operand(op, right)
    zero = Number(ZERO, x.negative ^ y.negative, 0, 0)
    return _record(cpu, ieee.multiply_add(_source(op), x, y, zero, _rounding(cpu)))


def _fused(cpu: Cpu, left: int, right: int, op: Op) -> int:
    subtract, negate = _variant(op) & 1, _variant(op) >> 1
    x, y = ieee.negated(_operand(op, left), negate), _operand(op, right)
    z = ieee.negated(_operand(op, cpu.r[op.third]), subtract ^ negate)
    return _record(cpu, ieee.multiply_add(_source(op), x, y, z, _rounding(cpu)))


def _divide(cpu: Cpu, left: int, right: int, op: Op) -> int:
    x, y = _operand(op, left), _operand(op, right)
    return _record(cpu, ieee.divide(_source(op), x, y, _rounding(cpu)))


def _reciprocal(cpu: Cpu, value: int, _: int, op: Op) -> int:
    return _record(cpu, ieee.divide(_source(op), _ONE, _operand(op, value), _rounding(cpu)))


def _square_root(cpu: Cpu, value: int, _: int, op: Op) -> int:
    return _record(cpu, ieee.square_root(_source(op), _operand(op, value), _rounding(cpu)))


def _absolute(cpu: Cpu, value: int, _: int, op: Op) -> int:
    return value & ones(_source(op).width - 1)


@interpreted
def _exponential(cpu: Cpu, value: int, _: int, op: Op) -> int:
    """Correctly rounded, as TEXP is."""
    form, x = _source(op), _operand(op, value)
    if x.kind == INFINITE and x.negative:
        return 0
    if x.kind != FINITE:
        return _record(cpu, ieee.convert(form, _ONE if x.kind == ZERO else x, ieee.RNE))
    # Past these bounds the result rounds as it does at them. The hardest cases need 160 bits.
    size = min(max(x.digits * 2.0**x.exponent, 2.0**-70), 800.0)
    exact = Fraction(Context(prec=70).exp(Decimal(-size if x.negative else size)))
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length() - 59
    digits = int(exact / Fraction(2) ** exponent) | 1
    return _record(cpu, ieee.pack(form, 0, exponent, digits, _rounding(cpu)))


def _compare(cpu: Cpu, left: int, right: int, op: Op) -> int:
    """The variant has the relations that hold it true. With a NaN none does, not even for FNE."""
    worst = max(_operand(op, left).kind, _operand(op, right).kind)
    if worst >= QUIET:
        return _record(cpu, (0, INVALID if worst == SIGNALING or _variant(op) & _SIGNALS else 0))
    x, y = ieee.order_key(_source(op), left), ieee.order_key(_source(op), right)
    relation = _EQUAL if x == y or worst == ZERO else _LESS if x < y else _GREATER
    return relation & _variant(op) != 0


def _extreme(cpu: Cpu, left: int, right: int, op: Op) -> int:
    """FMAX, or as the variant FMIN. A number wins over a NaN."""
    form, x, y = _source(op), _operand(op, left).kind, _operand(op, right).kind
    if min(x, y) >= QUIET:
        chosen = form.nan
    elif max(x, y) >= QUIET:
        chosen = right if x >= QUIET else left
    else:
        less = ieee.order_key(form, left) < ieee.order_key(form, right)
        chosen = left if less == _variant(op) else right
    return _record(cpu, (chosen & ones(form.width), INVALID if max(x, y) == SIGNALING else 0))


def _convert(cpu: Cpu, value: int, _: int, op: Op) -> int:
    form, x = _FORMATS[op.mode >> 2 & 3], _operand(op, value)
    result = ieee.convert(form, x, _rounding(cpu))
    return _record(cpu, ieee.by_common_rule(form, x, result) if _variant(op) & _COMMON else result)


def _to_integer(cpu: Cpu, value: int, _: int, op: Op) -> int:
    width, is_signed = 64 >> (op.mode >> 2 & 3), op.mode & 16 != 0
    x, mode = _operand(op, value), _variant(op) & ~_COMMON
    if _variant(op) & _COMMON:
        return _record(cpu, ieee.to_wrapped_integer(x, width, is_signed, mode))
    return _record(cpu, ieee.to_integer(x, width, is_signed, mode))


def _from_integer(cpu: Cpu, value: int, _: int, op: Op) -> int:
    form, width, is_signed = _FORMATS[op.mode >> 2 & 3], 64 >> (op.mode & 3), _variant(op) & 1 != 0
    value = extend(value, width) if is_signed else value & ones(width)
    result = ieee.from_integer(form, value, is_signed, _rounding(cpu))
    if _variant(op) & _COMMON:
        near, _ = ieee.from_integer(ieee.FP64, value, is_signed, ieee.RTZ)
        result = ieee.by_common_rule(form, ieee.unpack(ieee.FP64, near), result)
    return _record(cpu, result)


def _mode(variant: int, fields: Fields) -> int:
    return variant << 5 | fields.get("DstType", 0) << 2 | fields["SrcType"]


def _arithmetic(
    name: str, match: int, meaning: Meaning, sources: int = 2, variant: int = 0
) -> ScalarForm:
    operands = ", ".join(["{SrcL}", "{SrcR}", "{SrcA}"][:sources])
    text = f"{name}{{SrcType:.fd|.fs}} {operands}, ->{{RegDst}}"
    source = bits("SrcType", (25, 2), values=range(2))
    return define(text, match, meaning, source, reach=Reach.status, mode=partial(_mode, variant))


def _comparisons() -> Iterator[ScalarForm]:
    relations = {"eq": _EQUAL, "ne": _LESS | _GREATER, "lt": _LESS, "ge": _EQUAL | _GREATER}
    for function, (name, holding) in enumerate(relations.items()):
        match = function << 12 | 0x5B
        yield _arithmetic(f"f{name}", match, _compare, variant=holding)
        yield _arithmetic(f"f{name}s", 1 << 27 | match, _compare, variant=holding | _SIGNALS)


_FLOATS, _SIGNED, _UNSIGNED = "fd|fs|fh|fb", "sd|sw|sh|sb", "ud|uw|uh|ub"
_INTEGERS = f"{_UNSIGNED}|{_SIGNED}"


def _conversion(
    name: str, function: int, meaning: Meaning, sources: str, results: str, variant: int
) -> ScalarForm:
    dotted = f".{sources}".replace("|", "|.")
    text = f"{name}{{SrcType:{dotted}}}2{{DstType:{results}}} {{SrcL}}, ->{{RegDst}}"
    types = bits("SrcType", (25, 2)), bits("DstType", (27, 5), values=range(results.count("|") + 1))
    match, mode = function << 12 | 0x6B, partial(_mode, variant)
    return define(text, match, meaning, *types, reach=Reach.status, mode=mode)


def conversions(common: bool = False) -> list[ScalarForm]:
    rule = _COMMON if common else 0
    modes = {"a": ieee.RNA, "m": ieee.RTM, "n": ieee.RNE, "p": ieee.RTP, "z": ieee.RTZ}
    return [
        _conversion("fcvt", 0, _convert, _FLOATS, _FLOATS, rule),
        *(
            _conversion(f"fcvt{letter}", function, _to_integer, _FLOATS, _INTEGERS, rule | mode)
            for function, (letter, mode) in enumerate(modes.items(), 1)
        ),
        _conversion("scvtf", 6, _from_integer, _SIGNED, _FLOATS, rule | 1),
        _conversion("ucvtf", 7, _from_integer, _UNSIGNED, _FLOATS, rule),
    ]


FORMS = (
    _arithmetic("fadd", 0x004B, _add),
    _arithmetic("fsub", 0x104B, _add, variant=1),
    _arithmetic("fmul", 0x204B, _multiply),
    _arithmetic("fdiv", 0x304B, _divide),
    _arithmetic("fmadd", 0x404B, _fused, 3),
    _arithmetic("fmsub", 0x504B, _fused, 3, variant=1),
    _arithmetic("fnmadd", 0x604B, _fused, 3, variant=2),
    _arithmetic("fnmsub", 0x704B, _fused, 3, variant=3),
    *_comparisons(),
    _arithmetic("fmax", 0x605B, _extreme),
    _arithmetic("fmin", 0x705B, _extreme, variant=1),
    _arithmetic("fabs", 0x007B, _absolute, 1),
    _arithmetic("fsqrt", 0x107B, _square_root, 1),
    _arithmetic("frecip", 0x207B, _reciprocal, 1),
    _arithmetic("fexp", 0x307B, _exponential, 1),
    *conversions(),
)
