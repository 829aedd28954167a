"""What TLOAD, TSTORE and TMOV wait for, move, and leave behind."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import check, equal, expect, when
from ptosim.engine.bundle.facts import choose
from ptosim.engine.bundle.header import CONVERSION, CONVERTS, LB0, LB2, RESULT_COLUMNS, written
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.bundle.roles import DESTINATION, SOURCE
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.layouts import DataLayout, Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.addressing import Rectangle
from ptosim.engine.ops.entry import operation
from ptosim.engine.ops.families import transfer
from ptosim.engine.ops.families.shared_transfer import IS_SHARED, STORED
from ptosim.engine.ops.families.transfer import CUBE_TYPE
from ptosim.engine.revisions import edits, groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.state.descriptor import Shape, TileForms
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.raw import as_numeric
from ptosim.engine.state.tile import Tile

_STRIDE = transfer.dense_stride(choose(CONVERTS, LB0, choose(IS_SHARED, LB2, RESULT_COLUMNS)))


def _with_stride(old: Operation) -> Operation:
    return evolve(old, bindings=evolve(old.bindings, defaults={"scalar0": _STRIDE}))


@check(CUBE_TYPE, header.DATA_TYPE, CONVERSION, header.TILE_FORMS)
def _movable(data_type: DataType, conversion: DataLayout, forms: TileForms) -> None:
    wide_store = data_type.bits == 64 and conversion is DataLayout.N82ND
    expect(forms.hold(conversion.cube, data_type) and not wide_store, "another type", data_type)


@check(CUBE_TYPE, header.DATA_TYPE, departure=Departure.hif4)
def _not_hif4(data_type: DataType) -> None:
    expect(data_type is not DataType.HiF4X2, "another type", data_type)


def _completed(trap: Trap, columns: int) -> Iterator[tuple[int, Shape]]:
    """The whole rows before a fault, and the start of its own row, each with its first row."""
    assert trap.fault.element
    row, column = trap.fault.element
    parts = (0, Shape(row, columns)), (row, Shape(1, column))
    return (each for each in parts if all(each[1]))


def _keeping_loads(old: Operation) -> Operation:
    def effect(call: Call, destination: Operand) -> Kernel:
        whole = old.effect(call, destination)

        def kernel(run: Run) -> None:
            try:
                whole(run)
            except Trap as trap:
                bits, defined = run[destination].physical()
                for top, shape in _completed(trap, destination.valid_columns):
                    part = np.s_[top : top + shape.rows, : shape.columns]
                    bits[part] = Rectangle(destination, destination.data_type, shape, top).load(run)
                    defined[part] = run.keeps_stores = True
                run.tiles[destination.slot] = Tile.holding(destination.descriptor, bits, defined)
                raise

        return whole if call[header.BUNDLED] else kernel

    return evolve(old, effect=effect)


def _keeping_stores(old: Operation) -> Operation:
    def effect(call: Call, source: Operand) -> Kernel:
        whole, columns = old.effect(call, source), call[STORED].columns

        def kernel(run: Run) -> None:
            try:
                whole(run)
            except Trap as trap:
                for top, shape in _completed(trap, columns):
                    part = as_numeric(run[source]).valid[top : top + shape.rows, : shape.columns]
                    Rectangle(source, source.data_type, shape, top).store(run, part)
                run.keeps_stores = True
                raise

        return lineage.having(kernel, lineage.of(whole))

    return evolve(old, effect=effect)


_BARE = header.BUNDLED & ~(
    IS_SHARED
    | header.HAS_ATTRIBUTES
    | header.DATA_TYPE.map(bool)
    | written(0)
    | written(1)
    | written(2)
)
_NEW = "capacity_bytes", "pe_mask", "contents_defined", "feature_map", "freed", "covered"
_COPY = {
    name: part if name in _NEW else getattr(SOURCE, name)
    for name, part in results.ordinary().parts.items()
}


@check(
    schema.SOURCE_SHAPE,
    SOURCE.valid_shape,
    SOURCE.columns,
    SOURCE.layout,
    departure=Departure.copy,
)
def _one_element(valid: Shape, columns: int, layout: Layout) -> None:
    lone = (*valid, columns, layout) == (1, 1, 1, Layout.RowMajor)
    expect(lone, "1×1 in RowMajor, as no dimension is given", f"{valid} in {layout}")


@operation(
    "TMOV",
    2,
    takes=[SOURCE],
    gives=[results.Result(DESTINATION, _COPY, ())],
    types=(),
    header=schema.STANDARD,
    sources=[
        rules.allocated(SOURCE),
        _one_element,
        rules.defined(SOURCE),
        equal(
            rules.SAME_PHYSICAL_SHAPE, DESTINATION.capacity_bytes, SOURCE.capacity_bytes, "{} bytes"
        ),
    ],
)
def _copy(_: Call, destination: Operand, source: Operand) -> Kernel:
    """How compilers move a tile to the front of its hand."""
    return lineage.having(lambda run: run.copy(destination, run[source]), lineage.copied(source))


CHANGES = (
    Change(
        "bare-move",
        "A TMOV with no dimensions has a result of 1×1, like any other bundle. Compilers still "
        "emit it as a copy, which the departure `copy` permits.",
        remedy="Give TMOV the source's dimensions.",
        basis=Basis.nearby,
        source="block/model/dispatch/destination-{operation,shape}.asl",
        edits={"TMOV": lambda each: edits.with_form(each, _BARE, _copy)},
    ),
    Change(
        "default-stride",
        "Without a B.IOR, a Local TSTORE's rows lie LB2 elements apart, or LB0 where there is no "
        "LB2. The source's width no longer counts.",
        remedy="Give LB2, or the stride in a B.IOR.",
        silent=[
            Uses(
                ["TSTORE"],
                "with neither a B.IOR nor LB2",
                ~(schema.OWN_SCALARS | written(2) | CONVERTS),
            )
        ],
        basis=Basis.nearby,
        source="block/model/dispatch/{tile-instruction-operands,destination-shape}.asl",
        edits=editing(groups.MOVES, _with_stride),
    ),
    Change(
        "wide-transport",
        "A TLOAD with ND2N8 takes U64.",
        basis=Basis.nearby,
        source="block/model/dispatch/tlsu-layout-conversion.asl",
        edits=editing(
            groups.MOVES,
            lambda each: each.replacing(CUBE_TYPE, when(CONVERTS, _movable, _not_hif4)),
        ),
        rules=[
            evolve(
                CUBE_TYPE,
                sentence="A CUBE conversion moves a type that its layout holds, other than "
                "HiF4X2. U64 goes into CUBE_N8, but not out of it.",
            )
        ],
    ),
    Change(
        "partial-stores",
        "A TSTORE that faults keeps the elements that it stored before, in row order. So does "
        "the destination of a direct TLOAD.",
        remedy="Do not count on memory after such a fault.",
        basis=Basis.nearby,
        source="tile/model/memory/load-store.asl",
        edits={"TSTORE": _keeping_stores, "TLOAD": _keeping_loads},
    ),
    Change(
        "shared-readers-wait",
        "A TSTORE or TMOV of an unpublished Shared tile stays open, as a matrix bundle does. It "
        "used to complete with no effect.",
        remedy="Publish the tile before it is read.",
        basis=Basis.nearby,
        source="block/model/dispatch/shared-tlsu.asl",
        edits=editing(
            ("TSTORE", "TMOV"), lambda each: evolve(each, traits=each.traits | Trait.waits)
        ),
    ),
)
