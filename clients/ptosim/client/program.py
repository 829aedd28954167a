"""Programs written in Python, as a kernel would be, that come out as assembly text."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, Protocol, TypedDict, TypeGuard, Unpack, overload

import numpy as np
from attrs import field, frozen

from ptosim.client.arrays import dtype_of, word_of
from ptosim.engine import numerics
from ptosim.engine.asm import spellings
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import Layout
from ptosim.engine.isa.registers import HAND_SIZE, SHARED_SIZE_CODES, WORD_MASK, Hand, size_bytes
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.state.allocation import describe
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.raw import row_bytes

_SCRATCH = 4  # x0..x3
_OPERATIONS = spellings.operations(DEFAULT)
_SIZE_NAMES = {size_bytes(code): spellings.size_name(code) for code in SHARED_SIZE_CODES}


@frozen(cache_hash=True)
class TileType:
    """What a result is. It gets the smallest size that holds it, unless `capacity_bytes` is set."""

    data_type: str
    valid_rows: int
    valid_columns: int
    layout: str = "RowMajor"
    columns: int | None = field(default=None, kw_only=True)
    capacity_bytes: int | None = field(default=None, kw_only=True)


@lru_cache(maxsize=1024)
def _descriptor(of: TileType) -> Descriptor:
    if not (isinstance(of, TileType) and isinstance(of.data_type, str)):
        raise TypeError(f'expected a type such as TileType("FP32", 8, 16), found {of!r}')
    return describe(
        DataType.parse(of.data_type),
        Shape(of.valid_rows, of.valid_columns),
        layout=Layout.parse(of.layout),
        columns=of.columns,
        capacity_bytes=of.capacity_bytes,
        largest=max(_SIZE_NAMES),
    )


@frozen(eq=False)
class Operand:
    """A tile that a Program has made."""

    type: TileType
    _place: str
    _born: int
    _made: dict[str, int] = field(repr=False)

    @property
    def name(self) -> str:
        """What the tile is called at the program's present end, such as `t#3`."""
        if self._place not in self._made:
            return self._place
        age = self._made[self._place] - self._born + 1
        if age > HAND_SIZE:
            cause = f"hand {self._place} has had {age - 1} tiles since this one, and names 16"
            raise ValueError(f"{cause}; put a long-lived tile in a quieter hand, with `to`")
        return f"{self._place}#{age}"


Scalar = int | float | np.generic | str | tuple[str, int]
Argument = Operand | Scalar
_Sum = tuple[str, int]
"""A register plus a constant."""


class Header(TypedDict, total=False):
    to: str
    data_type: str
    dimensions: Sequence[int | str]
    attributes: str


class Emitter(Protocol):
    @overload
    def __call__(
        self, *arguments: Argument, out: TileType | None = None, **header: Unpack[Header]
    ) -> Operand: ...
    @overload
    def __call__(
        self, *arguments: Argument, out: tuple[TileType, ...], **header: Unpack[Header]
    ) -> tuple[Operand, ...]: ...


class Program:
    """Each operation is a method that adds one bundle: `total = program.TADD(a, b)`.

    Arguments are source tiles, then what B.IOR supplies: numbers, which the program loads into
    x0..x3, the names of registers, or sums such as `("a0", 64)`. An address with no stride means
    rows that lie end to end. Keywords override what the operands imply:

    out         the result's TileType, or several; by default the first source's
    to          the result's hand, or a Shared tile such as "S0"; by default "t"
    data_type   the BSTART's type; by default the first source's
    dimensions  LB0, LB1 and LB2, as many as are wanted; by default the first source's shape
    attributes  more words of the one-line form, such as "RNE, sat" or "TransposeB, PE0"

    `str(program)` is its assembly text.
    """

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._made = {hand.name.lower(): 0 for hand in Hand}
        self._held: dict[_Sum, str] = {}
        """Each scratch register, by what it holds. The longest unused comes first."""

    def __str__(self) -> str:
        return "".join(f"{line}\n" for line in self._lines)

    def __getattr__(self, name: str) -> Emitter:
        if operation := name.isupper() and _OPERATIONS.get(name):
            return partial(self._emit, operation)
        raise AttributeError(f"{name} is not an operation of PTO ISA {DEFAULT.name}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(each.name for each in DEFAULT.operations.values())]

    def existing(self, name: str, tile_type: TileType) -> Operand:
        """A tile that the session holds before the program starts, such as `t#1` or `S0`."""
        place, _, age = name.lower().partition("#")
        return Operand(tile_type, place if age else name.upper(), 1 - int(age or 0), self._made)

    def _emit(
        self,
        operation: Operation,
        *arguments: Argument,
        out: TileType | tuple[TileType, ...] | None = None,
        to: str = "t",
        data_type: str | None = None,
        dimensions: Sequence[int | str] | None = None,
        attributes: str = "",
    ) -> Any:
        sources = [each for each in arguments if self._is_source(each)]
        if out is None and not sources:
            raise TypeError(f"{operation.name} has no source, so it needs `out`")
        results = out if isinstance(out, tuple) else (out or sources[0].type,)
        types = [_descriptor(each) for each in (*(source.type for source in sources), *results)]
        start_type, words, shape = _implied(operation, types, len(sources))
        start_type = DataType.parse(data_type) if data_type else start_type
        bounds = [f"LB{n}={x}" for n, x in enumerate(shape if dimensions is None else dimensions)]
        header = ", ".join(filter(None, [*bounds, start_type.name, *words, attributes]))

        operands = [source.name for source in sources]
        if scalars := [each for each in arguments if not isinstance(each, Operand)]:
            contents = _contents(operation, scalars, start_type, types[0].valid_columns)
            operands.append(f"[{', '.join(self._registers(contents))}]")
        made = tuple(self._new(each, to) for each in results if operation.destinations)
        operands += [f"->{to}<{_SIZE_NAMES[_descriptor(x.type).capacity_bytes]}>" for x in made]
        self._lines.append(", ".join([f"{operation.name} <{header}>", *operands]))
        return made if isinstance(out, tuple) else made[0] if made else None

    def _is_source(self, argument: object) -> TypeGuard[Operand]:
        if isinstance(argument, Operand) and argument._made is self._made:
            return True
        if isinstance(argument, int | float | np.generic | str | tuple):
            return False
        cause = "an argument is a number, a register or a tile of this program"
        raise TypeError(f"{cause}; `existing` names any other tile")

    def _new(self, tile_type: TileType, to: str) -> Operand:
        if to.lower() not in self._made:
            return self.existing(to, tile_type)
        self._made[to.lower()] += 1
        return Operand(tile_type, to.lower(), self._made[to.lower()], self._made)

    def _registers(self, contents: Iterable[_Sum]) -> list[str]:
        names, code = [], list[str]()
        for base, constant in contents:
            if not constant:
                names.append(base)
                continue
            if not (register := self._held.pop((base, constant), None)):
                full = len(self._held) == _SCRATCH
                register = self._held.pop(next(iter(self._held))) if full else f"x{len(self._held)}"
                code += _load(constant, register)
                code += [f"add {base}, {register}, ->{register}"] * (base != "zero")
            self._held[base, constant] = register
            names.append(register)
        if code:  # the open bundle reads its registers when it commits, so end it first
            self._lines += ["C.BSTART.STD", *code]
        return names


def _implied(
    operation: Operation, types: list[Descriptor], sources: int
) -> tuple[DataType, list[str], tuple[int, ...]]:
    """The BSTART's type, B.DATR's words and the dimensions that sources and results suggest."""
    if operation.family is Family.CUBE:
        roles = zip(operation.sources, types[:sources], strict=False)
        sides = [each for role, each in roles if role.startswith(("left", "right"))]
        if len(sides) < 2:
            raise TypeError(f"{operation.name} takes {', '.join(operation.sources)}")
        left, right = sides
        words = [right.data_type.name] * (right.data_type is not left.data_type)
        return left.data_type, words, (*types[sources].valid_shape, left.valid_columns)
    first, last = types[0], types[-1]
    words = [last.data_type.name] * ("data_type" in operation.attributes)
    shape = first.valid_columns, first.valid_rows, first.columns
    if operation.name in ("TSORT", "TMRGSORT", "THISTOGRAM"):
        return first.data_type, words, ()
    if operation.name in ("TLOAD", "TSTORE") and first.layout.is_cube:
        layout = first.layout.value
        return first.data_type, [f"{layout}2ND" if sources else f"ND2{layout}"], shape[:2]
    if operation.name == "TLOAD" and first.layout is not Layout.RowMajor:
        words.append(f"ND2{first.layout.value}")
    return first.data_type, words, shape


def _contents(
    operation: Operation, scalars: list[Scalar], data_type: DataType, columns: int
) -> list[_Sum]:
    """What each of B.IOR's registers must hold."""
    roles = operation.inputs.values()
    if len(scalars) == 1 and "row-stride-bytes" in roles:
        scalars = [*scalars, row_bytes(columns, data_type)]
    if not isinstance(first := scalars[0], str | tuple):
        if operation.inputs.get("scalar0") == "multiplier":
            scalars = [_element(first, DataType.FP32), *scalars[1:]]
        elif operation.inputs.get("scalar0") in ("scalar", "if_false"):
            scalars = [_element(first, data_type), *scalars[1:]]
    return list(map(_sum, scalars))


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


def _sum(scalar: Any) -> _Sum:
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
