"""Comparisons, which make predicate tiles, and the selections that read them."""

from functools import partial

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Origins, Run, Scope
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.numerics import Flagged
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.families.elementwise import operands
from ptosim.engine.ops.payload import Reader
from ptosim.engine.state.descriptor import Descriptor, predicate_tile

selection = partial(operands.padding_operation, engine="VEC")
comparison = partial(selection, destinations="mask", attributes="comparison_mode pad_value")


def _require_values(scope: Scope, first: Operand, *others: Operand) -> None:
    operands.require_readable(scope, first, *others)
    rules.data_type(first, *scope.operation.types)
    rules.alike(first, *others)


def _require_mask(mask: Operand, values: Operand) -> None:
    rules.allocated(mask)
    rules.storage_kind(StorageKind.Predicate, mask)
    rules.same_shape(values, mask)
    rules.legal(mask)


def _mask_for(header: Header, *sources: Operand) -> list[Descriptor]:
    """ResolveBundlePredicateDestination, once the sources have been found legal."""
    schema.data_type(header)
    operands.require_described(header, *sources)
    rules.alike(*sources)
    return [predicate_tile(header.sizes[0], sources[0].valid_shape, sources[0].shape)]


def _comparing(call: Call, right: Reader) -> Kernel:
    (mask,), left, relation = call.destinations, call.sources[0], call.controls.comparison
    _require_values(call, *call.sources)
    rules.encodings(call, *call.sources)
    _require_mask(mask, left)
    if not all(mask.valid_shape):
        return lambda _: None  # a predicate becomes defined only as its last bit is written

    def compare(data_type: DataType, left: Bits, right: Bits, *, flags: bool) -> Flagged:
        holds, raised = numerics.compare(data_type, relation, left, right, flags=flags)
        return holds.view(np.uint8), raised

    return operands.applying(call, compare, left.data_type, payload.elements(left), right)


def _tcmp_bundle(header: Header) -> list[Descriptor]:
    operands.closed_schema(header, "ssd")
    return _mask_for(header, *header.sources)


@comparison(
    "TCMP", 0x00D, sources="left right", inputs={"comparison": "comparison"}, bundle=_tcmp_bundle
)
def tcmp(call: Call, mask: Operand, left: Operand, right: Operand) -> Kernel:
    """Compare two tiles element by element, and give a predicate. With a NaN only NE holds."""
    return _comparing(call, payload.elements(right))


def _tcmps_bundle(header: Header) -> list[Descriptor]:
    operands.closed_schema(header, "sd")
    operands.require_scalar_encoding(header, schema.data_type(header))
    return _mask_for(header, *header.sources)


@comparison(
    "TCMPS",
    0x02D,
    sources="source",
    inputs={"scalar0": "scalar", "comparison": "comparison"},
    bundle=_tcmps_bundle,
)
def tcmps(call: Call, mask: Operand, source: Operand) -> Kernel:
    """Compare each element with a scalar, and give a predicate. With a NaN only NE holds."""
    kernel = _comparing(call, operands.scalar(source.data_type))
    operands.require_scalar_encoding(call, source.data_type)
    return kernel


def _require_selectable(scope: Scope, mask: Operand, *choices: Operand) -> None:
    _require_values(scope, *choices)
    _require_mask(mask, choices[0])
    rules.defined(scope, mask)


def _select(_: DataType, mask: Bits, if_true: Bits, if_false: Bits, *, flags: bool) -> Flagged:
    # np.where branches on every element, and is several times slower on an irregular mask.
    result = if_true ^ if_false
    result *= mask
    result ^= if_false
    return result, 0


def _selecting(call: Call, if_false: Reader) -> Kernel:
    (destination,), (mask, if_true, *_) = call.destinations, call.sources
    _require_selectable(call, *call.sources)
    rules.allocated(destination)
    rules.alike(if_true, destination)
    readers = lambda run: run[mask].valid, payload.elements(if_true), if_false
    return operands.applying(call, _select, destination.data_type, *readers)


def _tsel_bundle(header: Header) -> list[Descriptor]:
    operands.closed_schema(header, "ss", "sd")
    schema.data_type(header)
    _require_selectable(header, *header.sources)
    if_true = header.sources[1]
    schema.source_type(header, if_true)
    schema.source_shape(header, if_true)
    return [shaped(header, *schema.dimensions(header))]


@selection("TSEL", 0x01A, sources="mask if_true if_false", bundle=_tsel_bundle)
def tsel(call: Call, _: Operand, mask: Operand, if_true: Operand, if_false: Operand) -> Kernel:
    """Take each element from one tile where a predicate is set, and from another where not."""
    select = _selecting(call, payload.elements(if_false))

    def kernel(run: Run) -> None:
        select(run)
        run.origins = lambda: Origins(
            2 - run[mask].valid[..., None].astype(int), *np.indices((*mask.valid_shape, 1))[:2]
        )

    return kernel


def _tsels_bundle(header: Header) -> list[Descriptor]:
    operands.closed_schema(header, "ssd")
    schema.data_type(header)
    _require_selectable(header, *header.sources)
    operands.require_described(header, header.sources[1])
    return [shaped(header, *schema.dimensions(header))]


@selection(
    "TSELS", 0x03A, sources="mask if_true", inputs={"scalar0": "if_false"}, bundle=_tsels_bundle
)
def tsels(call: Call, _: Operand, mask: Operand, if_true: Operand) -> Kernel:
    """Take each element from a tile where a predicate is set, and from a scalar where not."""
    return _selecting(call, operands.scalar(if_true.data_type))
