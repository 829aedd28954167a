"""Arithmetic on words that means the same to Python and to compiled code.

A word is a signed integer of 64 bits. A sum, product or left shift may leave that range in Python,
where compiled code wraps. So such a value goes to a register or through `wrap` before it is
compared, divided or shifted right.
"""

from ptosim.engine.native.entries import rare

LOWEST, HIGHEST = -(1 << 63), (1 << 63) - 1
LOW_HALF = 0xFFFF_FFFF

# What an instruction does to its right operand.
PLAIN, SIGNED_WORD, UNSIGNED_WORD, NEGATED, INVERTED = range(5)


def wrap(value: int) -> int:
    return (value - LOWEST & (1 << 64) - 1) + LOWEST


def word(value: int) -> int:
    """The low 32 bits, sign-extended."""
    return (value & LOW_HALF ^ 0x8000_0000) - 0x8000_0000


def ones(width: int) -> int:
    """A mask of 1 to 64 bits."""
    return wrap(~(-2 << width - 1))


def extend(value: int, width: int) -> int:
    """The low bits, sign-extended."""
    return wrap(value << 64 - width) >> 64 - width


def below(left: int, right: int) -> bool:
    """Less than, for unsigned words."""
    return left ^ LOWEST < right ^ LOWEST


def shift_right(value: int, amount: int) -> int:
    """With zeros from the left, by 0 to 63."""
    return value >> amount & ones(64 - amount)


def rotate_right(value: int, amount: int) -> int:
    return shift_right(value, amount & 63) | wrap(value << (-amount & 63))


def bit_length(value: int) -> int:
    """Of an unsigned word."""
    return 64 if value < 0 else value.bit_length()


def bit_count(value: int) -> int:
    return (value & HIGHEST).bit_count() + (value < 0)


def high_product(left: int, right: int) -> int:
    """Bits 127:64 of a signed product."""
    return left * right >> 64


def unsigned_quotient(left: int, right: int) -> int:
    return wrap((left % (1 << 64)) // (right % (1 << 64)))


@rare
def modified(value: int, modifier: int) -> int:
    """ApplyScalarRightModifier."""
    if modifier == SIGNED_WORD:
        return word(value)
    if modifier == UNSIGNED_WORD:
        return value & LOW_HALF
    return -value if modifier == NEGATED else ~value
