"""TGATHER and TSCATTER: each element keeps its column, and an index gives its other row."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle.call import Call, Kernel, Operand, Run
from ptosim.engine.bundle.destination import open_schema
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import Bits, DataType, data_types
from ptosim.engine.native.kernels import apply
from ptosim.engine.ops import rules
from ptosim.engine.ops.registry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.fault import Rule

INDEX_TYPES = data_types("S16 U16 S32 U32 S64 U64")

ROW = Rule(
    "row-index.range",
    "An index names a valid row: of the source in TGATHER, and of the destination in TSCATTER.",
    "TileGatherReferencesLegal",
)
WIDTH = Rule(
    "tgather.source-columns",
    "The source has at least as many valid columns as the destination.",
    "TileOperandsLegal_TGATHER",
)
CHOSEN = Rule(
    "tgather.chosen-undefined",
    "The source is defined at each element that an index chooses.",
    "TileGatherReferencesLegal",
)
UNIQUE = Rule(
    "tscatter.duplicate-index",
    "No two indices in a column name the same row.",
    "TileScatterReferencesLegal",
)

indexed = partial(
    operation,
    sources="source indices",
    attributes="data_layout",
    types=[each for each in DataType if each.bits > 4],
    layouts=ORDINARY_LAYOUTS,
    bundle=open_schema,
)


def _require_operands(call: Call, destination: Operand, source: Operand, indices: Operand) -> None:
    rules.legal(destination, source)
    rules.readable(call, indices)
    rules.supported(call, source, destination)
    rules.numeric(indices)
    rules.data_type(indices, *INDEX_TYPES)
    rules.same_type(source, destination)
    rules.not_empty(destination, indices)


def _require_in_range(call: Call, indices: Operand, indexed: Operand) -> None:
    index_type, rows = indices.data_type, indexed.valid_rows
    # As raw bits, a negative index is above every other.
    limit = min(rows, 1 << index_type.bits - index_type.is_signed)

    def in_range(run: Run) -> None:
        bits = run[indices].valid
        if bits.max() >= limit:
            values = bits.view(f"i{bits.itemsize}") if index_type.is_signed else bits
            expected = range(rows) if rows else f"a valid row in {indexed}"
            ROW.require_all(bits < limit, indices, expected, values)

    call.defer(in_range)


def _place(
    row: Bits, column: NDArray[np.intp], width: NDArray[np.intp]
) -> tuple[NDArray[np.intp], int]:
    return row.astype(np.intp) * width + column, 0


def _places(rows: Bits, width: int) -> NDArray[np.intp]:
    """Where each index points in a matrix of this width, laid out flat."""
    return apply(_place, False)(rows, np.arange(rows.shape[1]), np.array(width))[0]


@indexed("TGATHER", 0x06F)
def tgather(call: Call, destination: Operand, source: Operand, indices: Operand) -> Kernel:
    """Take each element from the source's row that its index names, in the same column."""
    _require_operands(call, destination, source, indices)
    rules.same_valid_shape(destination, indices)
    columns = destination.valid_columns
    wide_enough = source.valid_columns >= columns
    WIDTH.require(wide_enough, source, f"at least {columns}", source.valid_columns)
    _require_in_range(call, indices, source)

    def gathered(run: Run, table: NDArray[Any]) -> NDArray[Any]:
        return table.take(_places(run[indices].valid, table.shape[1]))

    def chosen_defined(run: Run) -> None:
        defined = gathered(run, run[source].valid_defined)
        CHOSEN.require_all(defined, indices, f"a row where {source} is defined", run[indices].valid)

    if not source.contents_defined:
        call.defer(chosen_defined)
    return lambda run: run.write(destination, gathered(run, run[source].valid))


@indexed("TSCATTER", 0x070)
def tscatter(call: Call, destination: Operand, source: Operand, indices: Operand) -> Kernel:
    """Put each element in the row that its index names, in the same column of a tile of zeros."""
    _require_operands(call, destination, source, indices)
    rules.defined(call, source)
    rules.same_valid_shape(source, indices)
    rules.valid_shape(destination, destination.valid_rows, source.valid_columns)
    _require_in_range(call, indices, destination)

    def scattered(run: Run, elements: NDArray[Any]) -> NDArray[Any]:
        result = np.zeros(destination.valid_shape, elements.dtype)
        result.reshape(-1)[_places(run[indices].valid, result.shape[1])] = elements
        return result

    def unique(run: Run) -> None:
        rows = run[indices].valid
        if np.count_nonzero(scattered(run, np.ones(rows.shape, bool))) < rows.size:
            places = _places(rows, rows.shape[1])
            first = np.zeros(rows.shape, bool)
            first.put(np.unique(places, return_index=True)[1], True)
            UNIQUE.require_all(first, indices, "a row not named above it", rows)

    call.defer(unique)
    return lambda run: run.write(destination, scattered(run, run[source].valid), Pad.Zero)
