"""TSORT and TMRGSORT: stable, with NaNs last in either direction and the two zeros equal."""

from functools import partial
from operator import add

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks, Unmet, check, expect, tested
from ptosim.engine.bundle.facts import derived
from ptosim.engine.bundle.header import BUNDLED, FLAG0, LB0, LB1, LB2
from ptosim.engine.bundle.roles import DESTINATION, INDICES, LEFT, RIGHT, SOURCE, Role, role
from ptosim.engine.bundle.run import Kernel, Operand, Origins, Run
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import Location
from ptosim.engine.native.kernels import Raised, apply
from ptosim.engine.native.routines import Keys, order_groups, order_merged, take
from ptosim.engine.numerics.formats import BINARY, Binary, nans, signaling_nans
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import operation
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.tile import Tile

ORDERED = Rule(
    "tmrgsort.unsorted",
    "Each source of a merge is already sorted in the merge's direction.",
    "TileSortSequenceOrdered",
)
MERGED_LENGTH = Rule(
    "tmrgsort.length",
    "A merge gives at most 32768 elements.",
    "SelectedBundleClosedSortingSchemaLegal",
)

VALUES = role("values")
WIDTH = header.control("sort_width", LB0 | 32)

sorting = partial(operation, types=(DataType.FP32, DataType.FP16))


def _key(code: Bits, form: Binary, descending: bool) -> tuple[Keys, Raised]:
    """An integer in the order of TileSortLeftBefore. A signaling NaN raises the invalid flag."""
    magnitude = (code & form.magnitude).astype(np.int32)
    key = np.where((code > form.magnitude) != descending, -magnitude, magnitude)
    flags = np.where(signaling_nans(code, form), numerics.INVALID, 0)
    return np.where(nans(code, form), form.magnitude, key), flags


def _out_of_order(before: Bits, code: Bits, form: Binary, descending: bool) -> tuple[Mask, Raised]:
    wrong = _key(code, form, descending)[0] < _key(before, form, descending)[0]
    return wrong, np.where(wrong, 1, 0)


def _order(run: Run, source: Operand) -> tuple[Binary, bool]:
    return BINARY[source.data_type], bool(run.scalars["flag0"])


def _sortable(*sources: Role) -> Checks:
    return [rules.readable(*sources), rules.supported(*sources), rules.not_empty(*sources)]


@check(schema.DIMENSION, LB0 | 0)
def _narrow_groups(width: int) -> None:
    expect(width <= 64, "a group width of at most 64", width)


@sorting(
    "TSORT",
    0x06C,
    takes=[SOURCE],
    gives=[
        results.ordinary(VALUES, SOURCE.valid_shape, SOURCE.columns, header.DATA_TYPE),
        results.ordinary(INDICES, SOURCE.valid_shape, SOURCE.columns, DataType.U32),
    ],
    inputs={"sort_width": "group_width", "flag0": "descending"},
    dimensions=["group_width"],
    header=[
        schema.STANDARD,
        schema.flag,
        schema.left_out(LB1, LB2),
        _narrow_groups,
        schema.SUPPORTED_TYPE,
    ],
    sources=[
        rules.distinct(VALUES, INDICES, SOURCE),
        rules.distinct(INDICES, SOURCE),
        rules.legal(VALUES, INDICES),
        _sortable(SOURCE),
        schema.source_type(SOURCE),
    ],
    operands=[
        rules.alike(SOURCE, VALUES),
        rules.data_type(INDICES, DataType.U32),
        rules.same_shape(SOURCE, INDICES),
    ],
)
def tsort(call: Call, values: Operand, indices: Operand, source: Operand) -> Kernel:
    """Sort each group of columns in each row, and give each value's old place in its group."""
    values, indices = values.at(Location.Any), indices.at(Location.Any)
    (rows, columns), width = source.valid_shape, call[WIDTH]
    group_starts = np.arange(columns, dtype=np.uint32) // width * width
    starts = columns * np.arange(rows, dtype=np.uint32)[:, None] + group_starts

    def kernel(run: Run) -> None:
        bits = run[source].valid
        keys, run.flags = apply(_key)(bits, *_order(run, source))
        old_places = order_groups(keys, width)
        run.write(values, take(bits, starts + old_places))
        run.write(indices, old_places)
        run.origins = lambda: Origins(
            np.array(0), np.arange(rows)[:, None, None], (group_starts + old_places)[..., None]
        )

    return lineage.having(kernel, lineage.by_origins())


def _sorted(tile: Tile, data_type: DataType, descending: int) -> None:
    pairs = tile.valid[:, :-1], tile.valid[:, 1:]
    wrong, any_wrong = apply(_out_of_order)(*pairs, BINARY[data_type], bool(descending))
    if any_wrong:
        column = int(wrong.argmax()) + 1
        before, value = numerics.decode(data_type, tile.valid)[0, column - 1 : column + 1]
        order = "descending" if descending else "ascending"
        raise Unmet(order, f"{value} after {before}", element=(0, column))


_MERGED = derived(add, LEFT.valid_columns, RIGHT.valid_columns)


@check(MERGED_LENGTH, _MERGED.called("valid columns"), conditions=(BUNDLED,))
def _short_enough(columns: int) -> None:
    expect(columns <= 32768, "at most 32768", columns)


@sorting(
    "TMRGSORT",
    0x06D,
    takes=(LEFT, RIGHT),
    gives=[results.ordinary(DESTINATION, header.shape(1, _MERGED), None, header.DATA_TYPE)],
    inputs={"flag0": "descending"},
    dimensions=(),
    header=[schema.STANDARD, schema.flag, schema.left_out(LB0, LB1, LB2), schema.SUPPORTED_TYPE],
    sources=[
        rules.distinct(DESTINATION, LEFT, RIGHT),
        rules.legal(DESTINATION),
        _sortable(LEFT, RIGHT),
        rules.same_type(LEFT, RIGHT),
        [rules.valid_shape(each, 1, each.valid_columns) for each in (LEFT, RIGHT)],
        [tested(ORDERED, _sorted, each.tile, each.data_type, FLAG0) for each in (LEFT, RIGHT)],
        schema.source_type(LEFT),
        _short_enough,
    ],
    operands=[
        rules.same_type(LEFT, DESTINATION),
        rules.row_major(DESTINATION),
        rules.valid_shape(DESTINATION, 1, _MERGED),
    ],
)
def tmrgsort(_: Call, destination: Operand, left: Operand, right: Operand) -> Kernel:
    """Merge two sorted rows into one. Of equal values, the left's come first."""
    destination, split = destination.at(Location.Any), left.valid_columns

    def kernel(run: Run) -> None:
        bits = np.concatenate((run[left].valid, run[right].valid), 1)
        keys, run.flags = apply(_key)(bits, *_order(run, left))
        order = order_merged(keys, split)
        run.write(destination, take(bits, order))

        def origins() -> Origins:
            source = (order[..., None] >= split).astype(int)
            return Origins(source, np.array(0), order[..., None] - split * source)

        run.origins = origins

    return lineage.having(kernel, lineage.by_origins())


OPERATIONS = [tsort, tmrgsort]
