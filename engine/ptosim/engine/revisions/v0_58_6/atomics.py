"""Atomic updates of memory, a lane for each element. Lanes with one address go in row order."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ptosim.engine import numerics
from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import when
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.bundle.roles import DESTINATION, INDICES, role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import Bits, DataType, data_types
from ptosim.engine.numerics.formats import integers
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.addressing import ADDRESS_RULES
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.ops.families.indexed_memory import (
    INDEX_TYPES,
    INDEXED_HEADER,
    defined_padding,
    in_lanes,
    lanes_of,
    of_lanes,
)
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.state.access import Access
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.memory import Addresses

ONE_BINDING = Rule(
    "atomic.binding-count",
    "An atomic's operands stand in one B.IOT.",
    "ExecuteBundleGMAtomRedOperation",
    FaultCode.BundleControl,
)

VALUES = role("value")
Update = Callable[[DataType, Bits, Bits], Bits]


def _flushed(bits: Bits) -> Bits:
    return np.where(bits & 0x7F80_0000, bits, bits & 0x8000_0000)


def _add(data_type: DataType, old: Bits, value: Bits) -> Bits:
    if data_type is DataType.FP32:
        return _flushed(numerics.add(data_type, _flushed(old), _flushed(value))[0])
    return numerics.add(data_type, old, value)[0] if data_type.is_floating else old + value


def _ordered(pick: np.ufunc) -> Update:
    return lambda kind, *both: pick(*(integers(kind, each) for each in both)).view(kind.carrier)


def _bitwise(function: np.ufunc) -> Update:
    return lambda _, old, value: function(old, value)


def _increment(_: DataType, old: Bits, limit: Bits) -> Bits:
    return np.where(old >= limit, 0, old + 1)


def _decrement(_: DataType, old: Bits, limit: Bits) -> Bits:
    return np.where((old == 0) | (old > limit), limit, old - 1)


_UPDATES: dict[str, tuple[str, Update, str]] = {
    "EXCH": ("U64 U32", lambda _, old, value: value, "Replace each element in memory"),
    "MAX": ("S64 S32 U64 U32", _ordered(np.maximum), "Raise each element in memory to a value"),
    "MIN": ("S64 S32 U64 U32", _ordered(np.minimum), "Lower each element in memory to a value"),
    "ADD": ("FP64 FP32 FP16 BF16 S32 U64 U32", _add, "Add a value to each element in memory"),
    "INC": ("U32", _increment, "Count each element in memory up, and from its limit to zero"),
    "DEC": ("U32", _decrement, "Count each element in memory down, and from zero to its limit"),
    "AND": ("U64 U32", _bitwise(np.bitwise_and), "AND a value into each element in memory"),
    "OR": ("U64 U32", _bitwise(np.bitwise_or), "OR a value into each element in memory"),
    "XOR": ("U64 U32", _bitwise(np.bitwise_xor), "XOR a value into each element in memory"),
    "POPC": ("U32", _add, "Add one to the element in memory that each index names"),
}


def _rounds(addresses: Addresses) -> Iterator[NDArray[np.intp]]:
    """The first lane of each address, then the second of each that has one, and so on."""
    lanes = addresses.argsort(kind="stable")
    ordered = addresses[lanes]
    turn = np.arange(len(lanes)) - ordered.searchsorted(ordered)
    yield from np.split(lanes[turn.argsort(kind="stable")], np.bincount(turn).cumsum()[:-1])


def _apply(run: Run, addresses: Addresses, values: Bits, kind: DataType, update: Update) -> Bits:
    """Gives what each lane found."""
    places, place_of = np.unique(addresses, return_inverse=True)
    held, found = run.memory.gather(places, kind.carrier), np.empty_like(values)
    for lanes in _rounds(addresses):
        found[lanes] = old = held[place_of[lanes]]
        held[place_of[lanes]] = update(kind, old, values[lanes])
    run.memory.scatter(places, held)
    size = kind.element_bytes
    run.accesses += Access("load", addresses, size), Access("store", addresses, size)
    return found


def _atomic(name: str, selector: int) -> Operation:
    family, function = name.split("_")
    gathers, (types, update, summary) = family == "MGATHER", _UPDATES[function]
    takes = [INDICES] if function == "POPC" else [INDICES, VALUES]
    data = [DESTINATION, *takes[1:]] if gathers else takes[1:]
    result = results.ordinary(columns=header.VALID_COLUMNS, data_type=header.DATA_TYPE)

    @operation(
        name,
        selector,
        family=Family.TLSU,
        takes=takes,
        gives=[result] if gathers else [],
        inputs={"address": "base-address"},
        attributes="pad_value data_layout",
        types=data_types(types),
        layouts=ORDINARY_LAYOUTS,
        traits=Trait.irreversible,
        header=[
            *INDEXED_HEADER,
            schema.attributes(),
            schema.grouping("s" * len(takes) + ("d" if gathers else ""), rule=ONE_BINDING),
            schema.SUPPORTED_TYPE,
        ],
        sources=[rules.readable(*takes), [schema.source_valid_shape(each) for each in takes]],
        operands=[
            rules.legal(*data),
            [rules.data_type(each) for each in data],
            when(gathers, rules.same_type(DESTINATION, VALUES)),
            rules.same_valid_shape(INDICES, *data),
            rules.data_type(INDICES, *INDEX_TYPES),
        ],
        raises=ADDRESS_RULES,
        summary=summary + (", atomically, and load what it was." if gathers else ", atomically."),
    )
    def entry(call: Call, *tiles: Operand) -> Kernel:
        indices, *rest = tiles[gathers:]
        kind, pad = rest[0].data_type if rest else DataType.U32, defined_padding(call)
        lanes = lanes_of(call, indices, kind.element_bytes)
        ones = np.ones(indices.valid_shape, kind.carrier)
        read = payload.elements(rest[0]) if rest else lambda _: ones

        def kernel(run: Run) -> None:
            addresses, active = lanes(run)
            found = _apply(run, addresses, of_lanes(read(run), active), kind, update)
            if gathers:
                run.write(tiles[0], in_lanes(found, active, indices.valid_shape), pad)

        return kernel

    return entry


OTHER_VALUES = Gap(
    [name for name in groups.ATOMICS if "SCATTER" in name and "POPC" not in name],
    "of values of another type than the BSTART's",
    header.BUNDLED & header.SOURCE_COUNT.equals(2) & ~VALUES.data_type.equals(header.DATA_TYPE),
)

CHANGES = (
    Change(
        "tile-atomics",
        "Eighteen atomic gathers and scatters are new. Their indices count bytes.",
        basis=Basis.asl,
        source="block/model/dispatch/tlsu-gm-atom-red.asl; tile/model/memory/gm-atom-red.asl",
        operations=[
            _atomic(name, selector)
            for name, selector in zip(groups.ATOMICS, (9, 10, 11, 12, *range(14, 28)), strict=True)
        ],
        spellings={name: name.replace("_", ".") for name in groups.ATOMICS},
        gaps=[OTHER_VALUES],
    ),
    Change(
        "atomic-float-add",
        "An atomic ADD of floats rounds to nearest even and raises no flag. In FP32 it takes and "
        "gives zero for a subnormal.",
        basis=Basis.prose,
        source="a comment in tile/model/memory/gm-atom-red.asl",
        concerns=("MGATHER_ADD", "MSCATTER_ADD"),
    ),
)
