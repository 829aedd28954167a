"""Atomic updates of memory, a lane for each element. Lanes with one address go in row order."""

from collections.abc import Callable

import numpy as np

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import when
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.bundle.roles import DESTINATION, INDICES, role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import Family
from ptosim.engine.isa.datatypes import Bits, DataType, data_types
from ptosim.engine.native.contention import found_in_turn
from ptosim.engine.native.kernels import apply
from ptosim.engine.numerics.arithmetic import add_codes
from ptosim.engine.numerics.formats import BINARY, integers, pack
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.addressing import ADDRESS_RULES
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.ops.families.indexed_memory import (
    INDEX_TYPES,
    INDEXED_HEADER,
    defined_padding,
    lanes_of,
)
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap
from ptosim.engine.state.fault import FaultCode, Rule

ONE_BINDING = Rule(
    "atomic.binding-count",
    "An atomic's operands stand in one B.IOT.",
    "ExecuteBundleGMAtomRedOperation",
    FaultCode.BundleControl,
)

VALUES = role("value")
Update = Callable[[DataType, Bits, Bits], Bits]
"""It is written as a kernel is."""


def _flushed(bits: Bits) -> Bits:
    return np.where(bits & 0x7F80_0000, bits, bits & 0x8000_0000)


def _add(data_type: DataType, old: Bits, value: Bits) -> Bits:
    if not data_type.is_floating:
        return old + value
    form = BINARY[data_type]
    if data_type is DataType.FP64:
        return pack(old.view(np.float64) + value.view(np.float64), form)
    if data_type is DataType.FP32:
        return _flushed(add_codes(_flushed(old), _flushed(value), form)[0])
    return add_codes(old, value, form)[0]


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


def _updated(old: Bits, value: Bits, kind: DataType, update: Update) -> tuple[Bits, int]:
    return update(kind, old, value), 0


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
        shaped_by=VALUES if VALUES in takes else None,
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
        probed, updated = lanes_of(call, indices, kind.element_bytes), apply(_updated, False)
        ones = np.ones(indices.valid_shape, kind.carrier)
        read = payload.elements(rest[0]) if rest else lambda _: ones

        def kernel(run: Run) -> None:
            lanes, values, how = probed(run), read(run), (kind, update)
            first = lanes.load(kind.carrier)
            found = found_in_turn(lanes.addresses, lanes.active, first, updated, [values], how)
            lanes.store(updated(found, values, kind, update)[0], atomic=True)
            if gathers:
                run.write(tiles[0], found, pad)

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
