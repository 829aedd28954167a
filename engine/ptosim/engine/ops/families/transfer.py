"""TLOAD, TSTORE and TMOV: whole tiles from memory, to memory, and from one another."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import Checks, Unmet, check, equal, expect, one_of, refused, when
from ptosim.engine.bundle.facts import Fact, choose, derived
from ptosim.engine.bundle.header import CONVERSION, CONVERTS, LB0, LB1, LB2, PAD
from ptosim.engine.bundle.lineage import copied, having
from ptosim.engine.bundle.operation import Bindings, Trait
from ptosim.engine.bundle.roles import DESTINATION, SOURCE
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.commands import Family, SharedBinding
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import FIRST_TYPES, DataType
from ptosim.engine.isa.layouts import DataLayout, Layout
from ptosim.engine.isa.registers import PES_OF
from ptosim.engine.ops import payload, rules
from ptosim.engine.ops.addressing import ADDRESS_RULES, Rectangle, loaded
from ptosim.engine.ops.entry import ORDINARY_LAYOUTS, operation
from ptosim.engine.ops.families import shared_transfer
from ptosim.engine.ops.families.shared_transfer import IS_SHARED
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.raw import as_numeric, row_bytes

_TRANSPORT = "ExecuteBundleCubeTransportOperation"
PADDING = Rule(
    "transfer.pad-value",
    "Without a CUBE conversion, TLOAD and TSTORE do not pad, and B.DATR's PadValue is Zero.",
    "SelectedBundleTileDataAttributesLegal",
)
DIRECTION = Rule(
    "transport.direction",
    "TLOAD converts from ND to a CUBE layout, and TSTORE from a CUBE layout to ND.",
    "BundleCubeTransportDataAttributesLegal",
)
CUBE_TYPE = Rule(
    "transport.data-type",
    "A CUBE conversion moves a type of at most 32 bits, other than HiF4X2.",
    _TRANSPORT,
)
CUBE_SHARED = Rule(
    "transport.shared",
    "A CUBE conversion moves a Local tile. A Shared tile is never CUBE.",
    "BundleCubeTransportBindingsLegal",
)
CUBE_MASK = Rule(
    "transport.mask",
    "Each PE in a CUBE TSTORE's mask holds the source. A cooperative product is held only by the "
    "PEs that ran it and had rows: to run all four, dispatch with pe: all.",
    _TRANSPORT,
)

_NAMED_TYPE = header.ATTRIBUTES["data_type"]
_PLAIN = ~(IS_SHARED | CONVERTS)
_NO_PADDING = when(header.HAS_ATTRIBUTES, equal(PADDING, header.ATTRIBUTES["pad_value"], Pad.Zero))

transfer = partial(
    operation,
    family=Family.TLSU,
    inputs={"address": "base-address", "scalar0": "row-stride-bytes"},
    attributes="pad_value data_layout",
    types=FIRST_TYPES,
    layouts=tuple(Layout),
    raises=ADDRESS_RULES,
)


@check(CUBE_SHARED, header.SHARED_BINDINGS, CONVERSION)
def _local(bindings: Sequence[SharedBinding], conversion: DataLayout) -> None:
    if bindings:
        raise Unmet("no CUBE conversion in B.DATR", conversion, f"S{bindings[0].shared_id}")


@check(CUBE_TYPE, header.DATA_TYPE)
def _movable(data_type: DataType) -> None:
    expect(data_type.bits < 64 and data_type is not DataType.HiF4X2, "another type", data_type)


def _header(grouping: str, conversions: str, shared: Checks) -> Checks:
    """A TLOAD or TSTORE has three forms: with a Shared tile, plain, and with a CUBE conversion."""
    return [
        when(IS_SHARED, shared_transfer.STANDARD, _NO_PADDING, shared),
        when(_PLAIN, schema.STANDARD, _NO_PADDING),
        when(
            CONVERTS,
            schema.DIMENSIONED,
            schema.needed(LB1, "the valid rows"),
            schema.left_out(LB2),
            when(_NAMED_TYPE, refused(schema.ATTRIBUTE, _NAMED_TYPE, "none")),  # even FP64
            schema.attributes(),
            one_of(DIRECTION, CONVERSION, tuple(DataLayout[x] for x in conversions.split())),
            _local,
            schema.complete(schema.UNIT_BINDINGS),
            schema.grouping(grouping),
            _movable,
        ),
    ]


def dense_stride(columns: Fact[Any]) -> Fact[int]:
    """Without a B.IOR, memory has rows of this many columns."""
    return derived(row_bytes, columns, header.DATA_TYPE)


@transfer(
    "TLOAD",
    0,
    takes=(),
    gives=[
        results.either(
            CONVERTS,
            results.cube(header.DATA_TYPE, header.LAYOUT, header.VALID),
            results.either(IS_SHARED, shared_transfer.LOADED, results.ordinary()),
        )
    ],
    traits=Trait.moves | Trait.converts,
    bindings=Bindings(defaults={"scalar0": dense_stride(header.COLUMNS)}),
    header=_header("d", "ND2M32 ND2M16 ND2N8", shared_transfer.LOAD_HEADER),
    operands=when(~CONVERTS, rules.legal(DESTINATION)),
)
def tload(call: Call, destination: Operand) -> Kernel:
    """Load the valid region from strided rows of memory, into any layout that B.DATR names."""
    rectangle = Rectangle(destination, destination.data_type, destination.valid_shape)
    pad = call[PAD]

    if call[CONVERTS]:
        return having(lambda run: run.write(destination, rectangle.load(run), pad), loaded)
    together = destination.shared and len(PES_OF[destination.pe_mask]) > 1
    if together and Trait.own_ranges not in call.operation.traits:
        return having(shared_transfer.load_quarters(destination), loaded)

    def kernel(run: Run) -> None:
        run.write_over(destination, rectangle.load(run), run[destination])

    return payload.storing(destination, having(kernel, loaded))


@check(CUBE_MASK, SOURCE.pe_mask, header.MASK)
def _held(holders: int, mask: int) -> None:
    expect(holders & mask == mask, f"a mask with {mask:04b}", f"{holders:04b}")


# With a Shared view, even an LB2 of 0 is a width.
_STORED_COLUMNS = choose(IS_SHARED & LB2.equals(0), 0, LB2 | SOURCE.columns)


@transfer(
    "TSTORE",
    1,
    takes=[SOURCE],
    gives=(),
    traits=Trait.moves | Trait.converts | Trait.irreversible,
    bindings=shared_transfer.bindings(scalar0=dense_stride(choose(CONVERTS, LB0, _STORED_COLUMNS))),
    header=_header("s", "M322ND M162ND N82ND", shared_transfer.STORE_HEADER),
    sources=[
        shared_transfer.STORE_SOURCE,
        when(
            CONVERTS,
            rules.allocated(SOURCE),
            rules.in_layout(SOURCE, CONVERSION.map(lambda conversion: conversion.source)),
            schema.source_type(SOURCE),
            schema.source_valid_shape(SOURCE),
            _held,
        ),
    ],
    operands=[when(~CONVERTS, rules.legal(SOURCE)), rules.defined(SOURCE)],
)
def tstore(call: Call, source: Operand) -> Kernel:
    """Store the valid region as strided rows of memory, first row first, whatever its layout."""
    rows, columns = shape = call[shared_transfer.STORED]
    rectangle = Rectangle(source, source.data_type, shape)

    def kernel(run: Run) -> None:
        rectangle.store(run, as_numeric(run[source]).valid[:rows, :columns])

    return having(kernel, copied(source))


_MOVED = results.inherited(SOURCE, header.EFFECTIVE_TYPE | SOURCE.data_type)


@operation(
    "TMOV",
    2,
    family=Family.TLSU,
    takes=[SOURCE],
    gives=[results.either(IS_SHARED, shared_transfer.MOVED, _MOVED)],
    attributes="data_layout",
    types=FIRST_TYPES,
    layouts=ORDINARY_LAYOUTS,
    traits=Trait.moves | Trait.untyped,
    bindings=shared_transfer.bindings(),
    header=[when(IS_SHARED, shared_transfer.STANDARD, _NO_PADDING), when(_PLAIN, schema.STANDARD)],
    sources=[
        shared_transfer.MOVE_SOURCE,
        # Such a source cannot lend the bundle a type.
        when(~header.EFFECTIVE_TYPE & ~SOURCE.configured, rules.legal(SOURCE)),
    ],
    operands=[
        when(~IS_SHARED, rules.readable(SOURCE)),
        rules.legal(DESTINATION),
        rules.storage_kind(SOURCE.storage_kind, DESTINATION),
        rules.same_type(SOURCE, DESTINATION),
        when(~IS_SHARED, rules.same_shape(SOURCE, DESTINATION)),
    ],
)
def tmov(_: Call, destination: Operand, source: Operand) -> Kernel:
    """Copy a tile, padding and all, to one of the same type, layout and shape."""
    if source.shared:
        return having(shared_transfer.copy_out(destination, source), copied(source))
    return having(lambda run: run.copy(destination, run[source]), copied(source))


OPERATIONS = [tload, tstore, tmov]
