"""TSORT and TMRGSORT: stable, with NaNs last in either direction and the two zeros equal."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Origins, Run, Scope
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import Location
from ptosim.engine.native.kernels import Raised, apply
from ptosim.engine.numerics.formats import BINARY, Binary, nans, signaling_nans
from ptosim.engine.ops import rules
from ptosim.engine.ops.registry import operation
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.fault import Rule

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

_PLACE_BITS = 6

_Keys = NDArray[np.signedinteger]

sorting = partial(operation, types=(DataType.FP32, DataType.FP16))


def _key(code: Bits, form: Binary, descending: bool) -> tuple[_Keys, Raised]:
    """An integer in the order of TileSortLeftBefore. A signaling NaN raises the invalid flag."""
    magnitude = (code & form.magnitude).astype(np.int32)
    key = np.where((code > form.magnitude) != descending, -magnitude, magnitude)
    flags = np.where(signaling_nans(code, form), numerics.INVALID, 0)
    return np.where(nans(code, form), form.magnitude, key), flags


def _placed_key(code: Bits, place: Bits, form: Binary, descending: bool) -> tuple[_Keys, Raised]:
    """With its place in the low bits every key differs, so the fastest sort is stable."""
    key, flags = _key(code, form, descending)
    return key.astype(np.int64) << _PLACE_BITS | place, flags


def _out_of_order(before: Bits, code: Bits, form: Binary, descending: bool) -> tuple[Mask, Raised]:
    wrong = _key(code, form, descending)[0] < _key(before, form, descending)[0]
    return wrong, np.where(wrong, 1, 0)


def _order(run: Run, source: Operand) -> tuple[Binary, bool]:
    return BINARY[source.data_type], bool(run.scalars["flag0"])


def _require_sortable(scope: Scope, *sources: Operand) -> None:
    rules.readable(scope, *sources)
    rules.supported(scope, *sources)
    rules.not_empty(*sources)


def _sort_bundle(header: Header) -> list[Descriptor]:
    schema.standard(header)
    schema.no_dimensions(header, 1, 2)
    width = header.dimensions[0] or 0
    schema.DIMENSION.require(width <= 64, "LB0", "a group width of at most 64", width)
    data_type = schema.data_type(header)
    (source,) = header.sources
    _require_sortable(header, source)
    schema.source_type(header, source)
    shape = source.valid_shape, source.columns
    return [shaped(header, *shape, data_type), shaped(header, *shape, DataType.U32, ordinal=1)]


@sorting(
    "TSORT",
    0x06C,
    destinations="values indices",
    sources="source",
    inputs={"sort_width": "group_width", "flag0": "descending"},
    bundle=_sort_bundle,
)
def tsort(call: Call, values: Operand, indices: Operand, source: Operand) -> Kernel:
    """Sort each group of columns in each row, and give each value's old place in its group."""
    rules.distinct(call, values, indices, source)
    rules.distinct(call, indices, source)
    rules.legal(values, indices)
    _require_sortable(call, source)
    rules.alike(source, values)
    rules.data_type(indices, DataType.U32)
    rules.same_shape(source, indices)
    values, indices = values.at(Location.Any), indices.at(Location.Any)
    (rows, columns), width = source.valid_shape, call.controls.sort_width
    whole = columns - columns % width
    places = (np.arange(columns) % width).astype(np.uint8)
    group_starts = np.arange(columns, dtype=np.uint32) - places
    starts = columns * np.arange(rows)[:, None] + group_starts

    def kernel(run: Run) -> None:
        bits, order = run[source].valid, _order(run, source)
        keys, run.flags = apply(_placed_key)(bits, places, *order)
        keys[:, :whole].reshape(rows, -1, width, copy=False).sort()
        keys[:, whole:].sort()
        keys &= (1 << _PLACE_BITS) - 1
        old_places = keys.astype(np.uint32)
        keys += starts
        run.write(values, bits.take(keys))
        run.write(indices, old_places)
        run.origins = lambda: Origins(
            np.array(0), np.arange(rows)[:, None, None], (group_starts + old_places)[..., None]
        )

    return kernel


def _require_mergeable(scope: Scope, left: Operand, right: Operand) -> None:
    _require_sortable(scope, left, right)
    rules.same_type(left, right)
    for source in left, right:
        rules.valid_shape(source, 1, source.valid_columns)

    def check(run: Run) -> None:
        for source in left, right:
            bits = run[source].valid
            order = _order(run, source)
            wrong, any_wrong = apply(_out_of_order)(bits[:, :-1], bits[:, 1:], *order)
            if any_wrong:
                column = int(wrong.argmax()) + 1
                before, value = numerics.decode(source.data_type, bits)[0, column - 1 : column + 1]
                way = "descending" if run.scalars["flag0"] else "ascending"
                ORDERED.fail(source, way, f"{value} after {before}", element=(0, column))

    scope.defer(check, once="sorted")


def _merge_bundle(header: Header) -> list[Descriptor]:
    schema.standard(header)
    schema.no_dimensions(header)
    data_type = schema.data_type(header)
    left, right = header.sources
    _require_mergeable(header, left, right)
    schema.source_type(header, left)
    columns = left.valid_columns + right.valid_columns
    MERGED_LENGTH.require(columns <= 32768, "valid columns", "at most 32768", columns)
    return [shaped(header, Shape(1, columns), data_type=data_type)]


@sorting(
    "TMRGSORT", 0x06D, sources="left right", inputs={"flag0": "descending"}, bundle=_merge_bundle
)
def tmrgsort(call: Call, destination: Operand, left: Operand, right: Operand) -> Kernel:
    """Merge two sorted rows into one. Of equal values, the left's come first."""
    rules.distinct(call, destination, left, right)
    rules.legal(destination)
    _require_mergeable(call, left, right)
    rules.same_type(left, destination)
    rules.row_major(destination)
    split = left.valid_columns
    rules.valid_shape(destination, 1, split + right.valid_columns)
    destination = destination.at(Location.Any)

    def kernel(run: Run) -> None:
        bits = np.concatenate((run[left].valid, run[right].valid), 1)
        keys, run.flags = apply(_key)(bits, *_order(run, left))
        order = keys.argsort(kind="stable")  # which finds the two runs, and merges them
        run.write(destination, bits.take(order))

        def origins() -> Origins:
            source = (order[..., None] >= split).astype(int)
            return Origins(source, np.array(0), order[..., None] - split * source)

        run.origins = origins

    return kernel
