"""TGATHER and TSCATTER: each element keeps its column, and an index gives its other row."""

from functools import partial

import numpy as np

from ptosim.engine.bundle import results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Check, at_least, check, tested
from ptosim.engine.bundle.lineage import Elements, having
from ptosim.engine.bundle.operation import Trait
from ptosim.engine.bundle.roles import DESTINATION, INDICES, SOURCE, Role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import FIRST_TYPES, data_types
from ptosim.engine.native.kernels import anywhere
from ptosim.engine.native.routines import flat_places, put_rows, take_rows
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.fault import Place, Rule
from ptosim.engine.state.tile import Tile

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
    takes=(SOURCE, INDICES),
    gives=[results.inherited(SOURCE)],
    attributes="data_layout",
    types=[each for each in FIRST_TYPES if each.bits > 4],
    layouts=ORDINARY_LAYOUTS,
    header=schema.STANDARD,
)

_INDEXED = [
    rules.legal(DESTINATION, SOURCE),
    rules.readable(INDICES),
    rules.supported(SOURCE, DESTINATION),
    rules.numeric(INDICES),
    rules.data_type(INDICES, *INDEX_TYPES),
    rules.same_type(SOURCE, DESTINATION),
    rules.not_empty(DESTINATION, INDICES),
]


def _rows_of(indexed: Role) -> Check:
    return tested(ROW, _in_range, INDICES.tile, indexed.valid_rows, indexed.place)


def _in_range(indices: Tile, rows: int, indexed: Place) -> None:
    bits, index_type = indices.valid, indices.descriptor.data_type
    # As raw bits, a negative index is above every other.
    limit = min(rows, 1 << index_type.bits - index_type.is_signed)
    if not limit or anywhere(bits > limit - 1):
        values = bits.view(f"i{bits.itemsize}") if index_type.is_signed else bits
        expected = range(rows) if rows else f"a valid row in {indexed}"
        ROW.require_all(bits < limit, None, expected, values)


@check(CHOSEN, INDICES.tile, SOURCE.tile, SOURCE.place, conditions=(~SOURCE.contents_defined,))
def _chosen_defined(indices: Tile, source: Tile, place: Place) -> None:
    defined = take_rows(source.valid_defined, indices.valid)
    CHOSEN.require_all(defined, None, f"a row where {place} is defined", indices.valid)


@indexed(
    "TGATHER",
    0x06F,
    shaped_by=INDICES,
    operands=[
        _INDEXED,
        rules.same_valid_shape(DESTINATION, INDICES),
        at_least(WIDTH, SOURCE.valid_columns, DESTINATION.valid_columns),
        _rows_of(SOURCE),
        _chosen_defined,
    ],
)
def tgather(_: Call, destination: Operand, source: Operand, indices: Operand) -> Kernel:
    """Take each element from the source's row that its index names, in the same column."""

    def kernel(run: Run) -> None:
        run.write(destination, take_rows(run[source].valid, run[indices].valid))

    def named(run: Run, _: int, row: int, column: int) -> list[Elements]:
        index = int(run[indices].valid[row, column])
        return [Elements(source.slot, index, column), Elements(indices.slot, row, column)]

    return having(kernel, named)


@check(UNIQUE, INDICES.tile, DESTINATION.valid_rows)
def _unique(indices: Tile, height: int) -> None:
    rows = indices.valid
    named = put_rows(np.ones(rows.shape, np.uint32), rows, height)
    if (np.add.reduce(named, 0, np.uint32, keepdims=True) < len(rows)).any():
        places = flat_places(rows, rows.shape[1])
        first = np.zeros(rows.shape, bool)
        first.put(np.unique(places, return_index=True)[1], True)
        UNIQUE.require_all(first, None, "a row not named above it", rows)


@indexed(
    "TSCATTER",
    0x070,
    shaped_by=None,
    traits=Trait.irreversible,
    operands=[
        _INDEXED,
        rules.defined(SOURCE),
        rules.same_valid_shape(SOURCE, INDICES),
        rules.valid_shape(DESTINATION, DESTINATION.valid_rows, SOURCE.valid_columns),
        _rows_of(DESTINATION),
        _unique,
    ],
)
def tscatter(_: Call, destination: Operand, source: Operand, indices: Operand) -> Kernel:
    """Put each element in the row that its index names, in the same column of a tile of zeros."""
    height = destination.valid_rows

    def kernel(run: Run) -> None:
        run.write(destination, put_rows(run[source].valid, run[indices].valid, height), Pad.Zero)

    def naming(run: Run, _: int, row: int, column: int) -> list[Elements]:
        found = np.flatnonzero(run[indices].valid[:, column] == row).tolist()
        terms = [Elements(each.slot, n, column) for n in found for each in (source, indices)]
        return terms or [Elements(indices.slot, range(indices.valid_rows), column)]

    return having(kernel, naming)


OPERATIONS = [tgather, tscatter]
