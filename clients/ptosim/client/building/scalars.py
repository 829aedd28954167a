"""What B.IOR's registers must hold, and the scalar code that puts it there."""

import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ptosim.client.arrays import dtype_of, word_of
from ptosim.client.building.types import Extent
from ptosim.engine import numerics
from ptosim.engine.asm.spellings import GPRS
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.registers import GPR_NAMES, WORD_MASK
from ptosim.engine.state.raw import row_bytes

Scalar = int | float | np.generic | str | tuple[str, int]
Sum = tuple[str, int]
"""A register plus a constant."""

_SCRATCH = ("x0", "x1", "x2", "x3")
_STRIDES = ("row-stride-bytes", "row-stride-elements")


def lacks_stride(operation: Operation, count: int) -> bool:
    return count == 1 and operation.inputs.get("scalar0") in _STRIDES


def contents(
    operation: Operation, scalars: Sequence[Scalar], data_type: DataType, columns: Extent
) -> list[Sum]:
    """An address with no stride means rows that lie end to end."""
    role, (first, *rest) = operation.inputs.get("scalar0", ""), scalars
    if lacks_stride(operation, len(scalars)):
        if isinstance(columns, str):
            raise TypeError(f"{operation.name} needs a stride, since its columns are in {columns}")
        rest = [row_bytes(columns, data_type) if role.endswith("bytes") else columns]
    if not isinstance(first, str | tuple) and role in ("multiplier", "scalar", "if_false"):
        first = _element(first, DataType.FP32 if role == "multiplier" else data_type)
    return list(map(_sum, [first, *rest]))


def as_extent(scalar: Scalar) -> Extent:
    """An input that goes in a dimension."""
    base, constant = _sum(scalar)
    return constant if base == "zero" else f"{base}+{constant}"


class Scratch:
    """Those of x0..x3 that a program does not name, with what each holds."""

    def __init__(self, texts: Iterable[str]) -> None:
        words = {word for text in texts for word in re.findall(r"\w+", text.lower())}
        named = {GPR_NAMES[GPRS.values[word]] for word in words.intersection(GPRS.values)}
        self._free = [each for each in _SCRATCH if each not in named]
        self._held: dict[Sum, str] = {}
        """The longest unused comes first."""

    def load(self, sums: Sequence[Sum]) -> tuple[list[str], list[str]]:
        """The registers that hold these sums after the code that it also gives."""
        if (needed := len({each for each in sums if each[1]})) > len(self._free):
            cause = f"a bundle needs {needed} of x0..x3 for its constants"
            raise ValueError(f"{cause}, and the program's own use leaves {len(self._free)}")
        names, code = [], list[str]()
        for base, constant in sums:
            if not constant:
                names.append(base)
                continue
            if not (register := self._held.pop((base, constant), None)):
                spare = self._free[len(self._held) :]
                register = spare[0] if spare else self._held.pop(next(iter(self._held)))
                code += _load(constant, register)
                if base != "zero":
                    code.append(f"add {base}, {register}, ->{register}")
            self._held[base, constant] = register
            names.append(register)
        return names, code


def _element(number: float | np.generic, data_type: DataType) -> int:
    """As in an array: the type's own dtype and its carrier hold bits, and any other a value."""
    if isinstance(number, np.generic) and number.dtype in (dtype_of(data_type), data_type.carrier):
        return word_of(number)
    if data_type.is_integer:
        bits = operator.index(number)  # type: ignore[arg-type]
        fits = bits in data_type.integers
    else:
        encoded, flags = numerics.encode(data_type, np.array([[number]], float))
        bits, fits = int(encoded.item()), not flags & (numerics.OVERFLOW | numerics.INVALID)
    if not fits:
        raise ValueError(f"{number} is outside the range of {data_type}")
    return bits


def _sum(scalar: Any) -> Sum:
    if isinstance(scalar, str):
        return scalar, 0
    base, number = scalar if isinstance(scalar, tuple) else ("zero", scalar)
    if not -(1 << 63) <= (word := word_of(number)) <= WORD_MASK:
        raise ValueError(f"{word} does not fit a register")
    return base, word & WORD_MASK


def _load(word: int, register: str) -> Iterator[str]:
    """Scalar code that puts a constant in a register."""
    high, low = divmod(word, 1 << 12)
    if high >= 1 << 19:
        yield from _load(high, register)
        yield f"slli {register}, 12, ->{register}"
    elif high:
        yield f"lui {high}, ->{register}"
    if low or not high:
        yield f"addi {register if high else 'zero'}, {low}, ->{register}"
