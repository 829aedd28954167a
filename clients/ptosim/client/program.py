"""Programs written in Python, as a kernel would be, that come out as assembly text."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypedDict, TypeGuard, Unpack, overload

import numpy as np
from attrs import field, frozen

from ptosim.client.building import scalars
from ptosim.client.building.headers import SIZE_NAMES, Use, carried, header_of
from ptosim.client.building.scalars import Scalar, Scratch, Sum
from ptosim.client.building.types import Sketch, TileType, sketch_of
from ptosim.engine.asm import spellings
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.isa.registers import HAND_SIZE, Hand
from ptosim.engine.revisions import DEFAULT

__all__ = ["Operand", "Program", "TileType"]

_OPERATIONS = spellings.operations(DEFAULT)


@frozen(eq=False)
class Operand:
    """A tile that a Program has made."""

    type: TileType
    _place: str
    _born: int
    _made: dict[str, int] = field(repr=False)
    _sketch: Sketch = field(repr=False)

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


Argument = Operand | Scalar


class _Line(NamedTuple):
    """A bundle's text on either side of its registers, which are chosen last."""

    before: str
    sums: Sequence[Sum]
    after: Sequence[str]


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

    Arguments are source tiles, then the operation's other inputs: numbers, the names of registers,
    or sums such as `("a0", 64)`. Numbers are loaded into those of x0..x3 that the program does not
    name. An address with no stride means rows that lie end to end. Keywords override what the
    operands imply:

    - `out`: the result's TileType, or several, where the sources do not decide it
    - `to`: the result's hand, or a Shared tile such as "S0"; by default "t"
    - `data_type`: the BSTART's type
    - `dimensions`: LB0, LB1 and LB2, as many as are wanted
    - `attributes`: more words of the one-line form, such as "RNE, sat" or "TransposeB, PE0"

    `str(program)` is its assembly text.
    """

    def __init__(self) -> None:
        self._lines: list[_Line] = []
        self._made = {hand.name.lower(): 0 for hand in Hand}
        self._spoken: set[str] = set()
        """All text in which the user may have named a register."""

    def __str__(self) -> str:
        scratch, lines = Scratch(self._spoken), list[str]()
        for before, sums, after in self._lines:
            if sums:
                registers, code = scratch.load(sums)
                if code:  # the open bundle reads its registers when it commits, so end it first
                    lines += "C.BSTART.STD", *code
                before += f", [{', '.join(registers)}]"
            lines.append(", ".join((before, *after)))
        return "\n".join([*lines, ""])

    def __getattr__(self, name: str) -> Emitter:
        if operation := name.isupper() and _OPERATIONS.get(name):
            return partial(self._emit, operation)
        raise AttributeError(f"{name} is not an operation of PTO ISA {DEFAULT.name}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(each.name for each in DEFAULT.operations.values())]

    def existing(self, name: str, tile_type: TileType) -> Operand:
        """A tile that the session holds before the program starts, such as `t#1` or `S0`."""
        place, _, age = name.lower().partition("#")
        born = 1 - int(age or 0)
        return Operand(
            tile_type, place if age else name.upper(), born, self._made, sketch_of(tile_type)
        )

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
        inputs = [each for each in arguments if not isinstance(each, Operand)]
        offsets = inputs[len(operation.gprs) :] if carried(operation) else []
        if len(offsets) > len(carried(operation)):
            roles = [*map(operation.inputs.__getitem__, operation.gprs), *carried(operation)]
            raise TypeError(f"after its tiles, {operation.name} takes {', '.join(roles)}")
        del inputs[len(inputs) - len(offsets) :]
        use = Use(
            operation,
            tuple([source._sketch for source in sources]),
            tuple([source._place not in self._made for source in sources]),
            out if isinstance(out, tuple) else (out,) if out else (),
            to.lower() not in self._made,
            data_type,
            None if dimensions is None else tuple(dimensions),
            tuple(map(scalars.as_extent, offsets)),
            attributes,
            len(inputs) + scalars.lacks_stride(operation, len(inputs)),
        )
        header = header_of(use)
        if offsets and use.out:
            _require_window(operation, use.out[0], header.results[0].type)
        sums = []
        if inputs:
            columns = (use.sources or use.out)[0].valid_columns
            sums = scalars.contents(operation, inputs, header.data_type, columns)
        before = ", ".join([f"{operation.name} <{header.text}>", *(each.name for each in sources)])
        after = [f"->{to}<{SIZE_NAMES[each.descriptor.capacity_bytes]}>" for each in header.results]
        self._spoken.update([header.text, *(base for base, _ in sums)])
        self._lines.append(_Line(before, sums, after))
        made = tuple(
            self._new(*each, to) for each in zip(header.results, header.types, strict=True)
        )
        return made if isinstance(out, tuple) or len(made) > 1 else made[0] if made else None

    def _is_source(self, argument: object) -> TypeGuard[Operand]:
        if isinstance(argument, Operand) and argument._made is self._made:
            return True
        if isinstance(argument, int | float | np.generic | str | tuple):
            return False
        cause = "an argument is a number, a register or a tile of this program"
        raise TypeError(f"{cause}; `existing` names any other tile")

    def _new(self, sketch: Sketch, tile_type: TileType, to: str) -> Operand:
        if (hand := to.lower()) not in self._made:
            return Operand(tile_type, to.upper(), 1, self._made, sketch)
        self._made[hand] += 1
        return Operand(tile_type, hand, self._made[hand], self._made, sketch)


def _require_window(operation: Operation, wanted: TileType, found: TileType) -> None:
    """Dimensions that hold inputs cannot also say what shape the result is to have."""
    shapes = [f"{each.valid_rows}×{each.valid_columns}" for each in (wanted, found)]
    if shapes[0] != shapes[1]:
        raise ValueError(
            f"a {operation.name} bundle cannot give {shapes[0]} here: its dimensions hold "
            f"{' and '.join(carried(operation))}, and the ISA also reads them as the result's "
            f"shape, which makes it {shapes[1]}; use the direct form, Session.execute"
        )
