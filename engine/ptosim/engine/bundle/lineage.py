"""Which of its operands make one element of a result.

An effect says so by returning `having(kernel, lineage)`. The lineage belongs to that very kernel,
so a revision that wraps or replaces it cannot inherit one that is no longer true. Of a kernel with
none, all that is known is that a result comes from somewhere in its operands.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import DataType


class Elements(NamedTuple):
    """One element of a source, or a rectangle of them."""

    slot: int
    rows: int | range
    columns: int | range
    chosen: int | None = None
    """Of many, the one that decides, counted in row order."""
    factor: bool = False
    """One of two lines whose elements are multiplied in pairs, and added up."""
    pe: int | None = None
    """Whose fragment, if not the running PE's."""


class Scalar(NamedTuple):
    """An input from a GPR."""

    name: str
    data_type: DataType | None = None


class Loaded(NamedTuple):
    """An element of the result's type, so many elements from an address."""

    address: int
    offset: int = 0


class Kept:
    """The element in the same place of the source that the bundle reads without naming it."""


Term = Elements | Scalar | Loaded | Kept
Lineage = Callable[[Run, int, int, int], Sequence[Term] | None]
"""From a finished run, a destination's ordinal, a row and a column. None if it cannot say.

For a store the row is that of its Access, and the first term is the element that was stored.
"""


def having(kernel: Kernel, lineage: Lineage) -> Kernel:
    vars(kernel)["lineage"] = lineage
    return kernel


def of(kernel: Kernel | None) -> Lineage:
    return cast(Lineage, getattr(kernel, "lineage", lambda *_: None))


def sources_of(run: Run) -> Sequence[Operand]:
    return run.plan.operands[: len(run.tiles) - len(run.plan.destinations)]


def by_element(data_type: DataType | None = None) -> Lineage:
    """From the same place in each source, which may be one row or one column, and each GPR.

    `data_type` is what `scalar0` is read as.
    """

    def lineage(run: Run, _: int, row: int, column: int) -> list[Term]:
        shapes = ((each.slot, *run[each].valid.shape) for each in sources_of(run))
        tiles = [Elements(slot, row % rows, column % columns) for slot, rows, columns in shapes]
        return [*tiles, *(Scalar(x, data_type if x == "scalar0" else None) for x in run.scalars)]

    return lineage


def copied(source: Operand, top: int = 0, left: int = 0) -> Lineage:
    return lambda run, _, row, column: [Elements(source.slot, top + row, left + column)]


def by_origins(*deciding: Operand) -> Lineage:
    """For a kernel that sets `run.origins`. The element in the same place of these chose it."""

    def lineage(run: Run, _: int, row: int, column: int) -> list[Term] | None:
        if not run.origins:
            return None
        shape = *run.tiles[len(sources_of(run))].valid.shape, 1
        *origins, _shape = np.broadcast_arrays(*run.origins(), np.empty(shape, bool))
        parts = zip(*(each[row, column].tolist() for each in origins), strict=True)
        moved = [Elements(*each) for each in dict.fromkeys(parts) if each[0] >= 0]
        return [*moved, *(Elements(each.slot, row, column) for each in deciding)]

    return lineage
