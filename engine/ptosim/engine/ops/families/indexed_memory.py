"""MGATHER and MSCATTER: each element has its own address, a base and a displacement in bytes.

The ISA leaves the order of lanes open. They go in row order, as the ASL's interpreter takes them.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks, when
from ptosim.engine.bundle.facts import Root
from ptosim.engine.bundle.header import PAD
from ptosim.engine.bundle.lineage import Elements, Loaded, Term, having
from ptosim.engine.bundle.operation import Effect, Operation, Trait
from ptosim.engine.bundle.roles import DESTINATION, INDICES, MASK, SOURCE, Role, role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import FIRST_TYPES, Bits, Mask
from ptosim.engine.isa.layouts import Layout, StorageKind
from ptosim.engine.native.contention import found_in_turn
from ptosim.engine.native.kernels import apply
from ptosim.engine.numerics.formats import integers
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.addressing import ADDRESS_RULES, Scattered, row_pitch
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.memory import Addresses
from ptosim.engine.state.raw import as_numeric, from_bytes, to_bytes
from ptosim.engine.state.tile import pad_bits

INDEX_TYPES = tuple(each for each in FIRST_TYPES if each.is_integer)
EXPECTED, REPLACEMENT = role("expected"), role("replacement")
INDEXED_HEADER: Sequence[Checks] = (
    schema.local_only,
    schema.scalar_binding(present=True),
    schema.complete(schema.UNIT_BINDINGS),
    schema.DIMENSIONED,
    row_pitch,
)
"""The first checks of every bundle whose elements have addresses of their own."""


def _indexed(
    name: str,
    selector: int,
    takes: Sequence[Role],
    groups: str,
    operands: Checks = (),
    **more: Any,
) -> Callable[[Effect], Operation]:
    """A scatter if it takes a source, and otherwise a gather."""
    gathers = SOURCE not in takes
    data = DESTINATION if gathers else SOURCE
    one_layout = MASK in takes or not gathers
    return operation(
        name,
        selector,
        family=Family.TLSU,
        takes=takes,
        gives=[results.ordinary(data_type=header.DATA_TYPE)] if gathers else [],
        inputs={"address": "base-address"},
        attributes="pad_value data_layout" if gathers else "data_layout",
        types=[each for each in FIRST_TYPES if each.bits > 4],
        layouts=[Layout.RowMajor] if MASK in takes else ORDINARY_LAYOUTS,
        header=[*INDEXED_HEADER, schema.grouping(*groups.split()), schema.attributes()],
        sources=[
            rules.readable(*takes),
            rules.data_type(INDICES, *INDEX_TYPES),
            when(MASK in takes, rules.storage_kind(StorageKind.Predicate, MASK)),
            schema.SUPPORTED_TYPE,
            [_described(each, one_layout) for each in takes],
        ],
        operands=[
            rules.legal(data),
            rules.data_type(data),
            rules.same_valid_shape(data, *takes),
            when(one_layout, rules.same_layout(data, *takes)),
            operands,
        ],
        raises=ADDRESS_RULES,
        **more,
    )


def _described(source: Role, one_layout: bool) -> Checks:
    return [
        schema.source_valid_shape(source),
        when(source not in (INDICES, MASK), schema.source_type(source)),
        when(source is SOURCE, schema.source_columns(source)),
        when(one_layout, rules.in_layout(source, header.LAYOUT)),
    ]


def in_bytes(run: Run, indices: Operand, size: int) -> Addresses:
    """TileIndexByteDisplacement."""
    values = integers(indices.data_type, as_numeric(run[indices]).valid)
    return values.astype(np.uint64, order="C")


DISPLACEMENTS = Root("the revision", None, lambda call: in_bytes)
"""How far from the base each lane's address lies."""


def lanes_of(
    call: Call, indices: Operand, size: int, mask: Operand | None = None
) -> Callable[[Run], Scattered]:
    displacements = call[DISPLACEMENTS]

    def lanes(run: Run) -> Scattered:
        addresses = displacements(run, indices, size) + run.word("address")
        active = None if mask is None else run[mask].valid != 0
        if run.active is not None:
            active = run.active if active is None else active & run.active
        return Scattered(run, indices, addresses, size, active)

    return lanes


def lane_at(number: int, active: Mask | None, shape: Shape) -> tuple[int, int]:
    """The row and column of the nth active lane."""
    return divmod(number if active is None else int(np.flatnonzero(active)[number]), shape.columns)


def defined_padding(call: Call) -> Pad:
    """A gather defines its whole tile, and so Null pads as Zero does."""
    return Pad.Zero if call[PAD] is Pad.Null else call[PAD]


def gather(
    call: Call, destination: Operand, indices: Operand, mask: Operand | None = None
) -> Kernel:
    """A lane of a four-bit type is a byte, and so two elements."""
    data_type, pad = destination.data_type, defined_padding(call)
    carrier, paired = data_type.carrier, data_type.bits == 4
    lanes = lanes_of(call, indices, carrier.itemsize, mask)
    padding = pad_bits(destination, pad) * (0x11 if paired else 1)

    def kernel(run: Run) -> None:
        valid = lanes(run).load(carrier, padding)
        if paired:
            valid = from_bytes(valid.view(np.uint8), data_type, destination.valid_columns)
        run.write(destination, valid, pad)

    def gathered(run: Run, _: int, row: int, column: int) -> list[Term]:
        found = lanes(run)
        lane_column, half = divmod(column, 2 if paired else 1)
        lane = row, lane_column
        steering = [Elements(each.slot, *lane) for each in (indices, mask) if each]
        if found.active is not None and not found.active[lane]:
            return [*steering]
        return [Loaded(int(found.addresses[lane]), half), *steering]

    return payload.storing(destination, having(kernel, gathered))


def scatter(call: Call, source: Operand, indices: Operand, mask: Operand | None = None) -> Kernel:
    data_type, size = source.data_type, source.data_type.element_bytes
    lanes = lanes_of(call, indices, size, mask)

    def kernel(run: Run) -> None:
        values = as_numeric(run[source]).valid
        lanes(run).store(to_bytes(values, data_type) if data_type.bits == 4 else values)

    def scattered(run: Run, _: int, number: int, half: int) -> list[Elements]:
        row, column = lane_at(number, lanes(run).active, indices.valid_shape)
        steering = [Elements(each.slot, row, column) for each in (indices, mask) if each]
        first = 2 * column if data_type.bits == 4 else column
        return [Elements(source.slot, row, first + half), *steering]

    return having(kernel, scattered)


@_indexed(
    "MGATHER_CAS",
    8,
    (INDICES, EXPECTED, REPLACEMENT),
    "ss sd",
    operands=rules.same_type(DESTINATION, EXPECTED, REPLACEMENT),
    traits=Trait.irreversible,
)
def mgather_cas(
    call: Call, destination: Operand, indices: Operand, expected: Operand, replacement: Operand
) -> Kernel:
    """Load each element, and replace it in memory if its bits are the expected ones."""
    carrier, pad = destination.data_type.carrier, defined_padding(call)
    probed = lanes_of(call, indices, carrier.itemsize)

    def kernel(run: Run) -> None:
        lanes = probed(run)
        wanted, new = operands = [as_numeric(run[each]).valid for each in (expected, replacement)]
        first, swap = lanes.load(carrier), apply(_swapped, False)
        seen = found_in_turn(lanes.addresses, lanes.active, first, swap, operands, (), _serialized)
        lanes.narrow(seen == wanted)
        lanes.store(new, atomic=True)
        run.write(destination, seen, pad)

    return payload.storing(destination, kernel)


def _swapped(old: Bits, wanted: Bits, new: Bits) -> tuple[Bits, int]:
    return np.where(old == wanted, new, old), 0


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


OPERATIONS = [
    _indexed(
        "MGATHER",
        4,
        [INDICES],
        "sd",
        summary="Load each element from the base address plus its index, a displacement in bytes.",
    )(gather),
    _indexed(
        "MSCATTER",
        5,
        (SOURCE, INDICES),
        "ss",
        traits=Trait.irreversible,
        summary="Store each element at the base address plus its index, a displacement in bytes.",
    )(scatter),
    _indexed(
        "MGATHER_MASK",
        6,
        (INDICES, MASK),
        "ssd",
        summary="Load the elements that a predicate selects, each from its own address; "
        "pad the rest.",
    )(gather),
    _indexed(
        "MSCATTER_MASK",
        7,
        (SOURCE, INDICES, MASK),
        "ss s",
        traits=Trait.irreversible,
        summary="Store the elements that a predicate selects, each at its own address.",
    )(scatter),
    mgather_cas,
]
