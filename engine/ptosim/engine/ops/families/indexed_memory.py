"""MGATHER and MSCATTER: each element has its own address, a base and a displacement in bytes.

The ISA leaves the order of lanes open. They go in row order, as the ASL's interpreter takes them.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle import schema
from ptosim.engine.bundle.call import Call, Kernel, Operand, Run, Scope
from ptosim.engine.bundle.destination import shaped
from ptosim.engine.bundle.header import Header
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import Bits, DataType, Mask
from ptosim.engine.isa.layouts import Layout, StorageKind
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.addressing import probe, require_row_pitch
from ptosim.engine.ops.registry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.access import Access
from ptosim.engine.state.descriptor import Descriptor, Shape
from ptosim.engine.state.memory import Addresses
from ptosim.engine.state.raw import as_numeric
from ptosim.engine.state.tile import pad_bits

INDEX_TYPES = tuple(each for each in DataType if each.is_integer)

indexed = partial(
    operation,
    family=Family.TLSU,
    inputs={"address": "base-address"},
    types=[each for each in DataType if each.bits > 4],
    layouts=ORDINARY_LAYOUTS,
)
gather = partial(indexed, attributes="pad_value data_layout")
scatter = partial(indexed, attributes="data_layout", destinations="")


def _require_sources(scope: Scope, sources: Sequence[Operand]) -> None:
    rules.readable(scope, *sources)
    for source in sources:
        if source.role == "indices":
            rules.data_type(source, *INDEX_TYPES)
        elif source.role == "mask":
            rules.storage_kind(StorageKind.Predicate, source)


def _bundle(*groups: str, one_layout: bool) -> Callable[[Header], list[Descriptor]]:
    def check(header: Header) -> list[Descriptor]:
        schema.local_only(header)
        schema.scalar_binding(header, present=True)
        schema.complete(header, schema.UNIT_BINDINGS)
        valid, columns = schema.dimensions(header)
        require_row_pitch(valid, columns)
        schema.grouping(header, *groups)
        schema.attributes(header)
        _require_sources(header, header.sources)
        data_type = schema.data_type(header)
        for source in header.sources:
            _require_described(header, source, valid)
            if one_layout:
                rules.layout(source, header.layout)
        return [shaped(header, valid, columns, data_type)] if header.sizes else []

    return check


def _require_described(header: Header, source: Operand, valid: Shape) -> None:
    schema.SOURCE_SHAPE.require(source.valid_shape == valid, source, valid, source.valid_shape)
    if source.role not in ("indices", "mask"):
        schema.source_type(header, source)
    if source.role == "source":
        schema.source_shape(header, source)


def _require_operands(call: Call, data: Operand) -> None:
    _require_sources(call, call.sources)
    rules.legal(*call.destinations)
    rules.data_type(data, *call.operation.types)
    rules.same_valid_shape(data, *call.sources)


def _lanes(
    run: Run, indices: Operand, mask: Operand | None, size: int
) -> tuple[Addresses, Mask | None]:
    """The probed addresses of the active lanes, and which those are if not all."""
    bits, index_type = as_numeric(run[indices]).valid, indices.data_type
    addresses = bits.astype(np.uint64, order="C")
    sign = index_type.is_signed << index_type.bits - 1
    if sign:
        addresses ^= sign
    addresses += (run.scalars["address"] - sign) % (1 << 64)
    active = None if mask is None else run[mask].valid != 0
    probe(run.memory, indices, addresses, size, active)
    return addresses.ravel() if active is None else addresses[active], active


def _defined_padding(call: Call) -> Pad:
    """A gather defines its whole tile, and so Null pads as Zero does."""
    return Pad.Zero if call.controls.pad is Pad.Null else call.controls.pad


def _gather(
    call: Call, destination: Operand, indices: Operand, mask: Operand | None = None
) -> Kernel:
    _require_operands(call, destination)
    if mask:
        rules.same_layout(destination, indices, mask)
    carrier, shape, pad = destination.data_type.carrier, indices.valid_shape, _defined_padding(call)

    def kernel(run: Run) -> None:
        addresses, active = _lanes(run, indices, mask, carrier.itemsize)
        values = run.memory.gather(addresses, carrier)
        run.accesses += (Access("load", addresses, carrier.itemsize),)
        if active is None:
            valid = values.reshape(shape)
        else:
            valid = np.full(shape, pad_bits(destination, pad), carrier)
            valid[active] = values
        run.write(destination, valid, pad)

    return payload.storing(destination, kernel)


def _scatter(call: Call, source: Operand, indices: Operand, mask: Operand | None = None) -> Kernel:
    _require_operands(call, source)
    rules.same_layout(*call.sources)
    size = source.data_type.element_bytes

    def kernel(run: Run) -> None:
        addresses, active = _lanes(run, indices, mask, size)
        values = as_numeric(run[source]).valid
        run.memory.scatter(addresses, values.ravel() if active is None else values[active])
        run.accesses += (Access("store", addresses, size),)

    return kernel


gather(
    "MGATHER",
    4,
    sources="indices",
    bundle=_bundle("sd", one_layout=False),
    summary="Load each element from the base address plus its index, a displacement in bytes.",
)(_gather)
gather(
    "MGATHER_MASK",
    6,
    sources="indices mask",
    layouts=[Layout.RowMajor],
    bundle=_bundle("ssd", one_layout=True),
    summary="Load the elements that a predicate selects, each from its own address; pad the rest.",
)(_gather)
scatter(
    "MSCATTER",
    5,
    sources="source indices",
    bundle=_bundle("ss", one_layout=True),
    summary="Store each element at the base address plus its index, a displacement in bytes.",
)(_scatter)
scatter(
    "MSCATTER_MASK",
    7,
    sources="source indices mask",
    layouts=[Layout.RowMajor],
    bundle=_bundle("ss", "s", one_layout=True),
    summary="Store the elements that a predicate selects, each at its own address.",
)(_scatter)


@gather(
    "MGATHER_CAS",
    8,
    sources="indices expected replacement",
    bundle=_bundle("ss", "sd", one_layout=False),
)
def mgather_cas(
    call: Call, destination: Operand, indices: Operand, expected: Operand, replacement: Operand
) -> Kernel:
    """Load each element, and replace it in memory if its bits are the expected ones."""
    _require_operands(call, destination)
    rules.same_type(destination, expected, replacement)
    carrier, pad = destination.data_type.carrier, _defined_padding(call)

    def kernel(run: Run) -> None:
        addresses, _ = _lanes(run, indices, None, carrier.itemsize)
        wanted, new = (as_numeric(run[each]).valid.ravel() for each in (expected, replacement))
        seen = run.memory.gather(addresses, carrier)
        if len(lanes := _contended(addresses)):
            seen[lanes] = _serialized(addresses[lanes], seen[lanes], wanted[lanes], new[lanes])
        swapped = seen == wanted
        run.memory.scatter(addresses[swapped], new[swapped])
        run.accesses += (
            Access("load", addresses, carrier.itemsize),
            Access("store", addresses[swapped], carrier.itemsize),
        )
        run.write(destination, seen.reshape(indices.valid_shape), pad)

    return payload.storing(destination, kernel)


def _contended(addresses: Addresses) -> NDArray[np.intp]:
    """The lanes that share their address with another, by address and then in order."""
    lanes = addresses.argsort(kind="stable")
    repeats = addresses[lanes[1:]] == addresses[lanes[:-1]]
    shared = np.zeros(len(lanes), bool)
    shared[1:] = repeats
    shared[:-1] |= repeats
    return lanes[shared]


def _serialized(addresses: Addresses, initial: Bits, wanted: Bits, new: Bits) -> Bits:
    """What each lane sees when those of one address, which are adjacent, swap one after another.

    A value stays until the next lane that wants it, so the lanes that swap form a linked list.
    Pointer doubling follows every address's list at once, in a logarithmic number of passes.
    """
    count = len(addresses)
    lanes, by_value = np.arange(count), wanted.argsort(kind="stable")
    values = wanted[by_value]
    keys = values.searchsorted(values) * count + by_value

    def taker(value: Bits, start: NDArray[np.intp], address: Addresses) -> NDArray[np.intp]:
        """The first lane from `start` on that wants this value at this address, or `count`."""
        lane = by_value.take(
            keys.searchsorted(values.searchsorted(value) * count + start), mode="clip"
        )
        found = (lane >= start) & (wanted[lane] == value) & (addresses[lane] == address)
        return np.where(found, lane, count)

    heads = np.flatnonzero(np.append(True, addresses[1:] != addresses[:-1]))
    swaps = np.zeros(count + 1, bool)
    swaps[taker(initial[heads], heads, addresses[heads])] = True
    jump = np.append(taker(new, lanes + 1, addresses), count)
    while jump.min() < count:
        swaps[jump[swaps]] = True
        jump = jump[jump]
    latest = np.maximum.accumulate(np.append(-1, np.where(swaps[:count], lanes, -1)))[:count]
    return np.where((latest >= 0) & (addresses[latest] == addresses), new[latest], initial)
