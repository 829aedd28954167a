"""TCI, GMOV and the rearrangements of cells."""

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import header, lineage, results, schema
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import (
    Check,
    Phase,
    check,
    equal,
    expect,
    instead,
    one_of,
    refused,
    tested,
    when,
)
from ptosim.engine.bundle.facts import Fact, Root, choose, derived
from ptosim.engine.bundle.header import BUNDLED, SCALAR0, Input, written
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, INDICES, SOURCE, Role
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import DataType, data_types
from ptosim.engine.isa.layouts import DataLayout, Layout
from ptosim.engine.ops import rules
from ptosim.engine.ops.entry import operation
from ptosim.engine.ops.families import peers
from ptosim.engine.ops.families.cells import operands, pack
from ptosim.engine.ops.families.cells.shuffle import CONTROLS
from ptosim.engine.revisions import edits
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Uses
from ptosim.engine.revisions.v0_58_7.dimensions import GIVEN_WIDTH
from ptosim.engine.state.descriptor import (
    CUBE_SHAPE,
    Shape,
    in_whole_cells,
    storage_bytes,
)
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.raw import row_bytes
from ptosim.engine.state.shared_file import LARGEST_SHARED_TILE
from ptosim.engine.state.tile import Tile

STEPS = Rule(
    "tci.steps",
    "On a CUBE tile, B.IOR's second source has the step down a column in bits 63:32 and along a "
    "row in bits 31:0. Each is -1, 0 or 1.",
    "TileOperandsLegal_TCICube",
)
NO_STEPS = Rule(
    "tci.no-steps",
    "On a CUBE tile, TCI has a B.IOR, with its start and its steps.",
    "BundleOperationScalarBindingSchemaLegal",
    FaultCode.BundleControl,
)
WORDS = Rule(
    "cells.word-count",
    "The rows of TPACK's and TUNPACK's tiles have as many 32-bit words each. For U64 that is an "
    "even number, in CUBE_M32.",
    "ResolveBundleCellRearrangementDestination",
)
FIELD = Rule(
    "cells.field-undefined",
    "Each byte that TPACK or TUNPACK selects lies in a defined element of the valid region.",
    "TileCellRearrangementSelectedBytesDefined",
)
CELL_COUNT = Rule(
    "cells.cell-count",
    "TPERMUTE's indices have as many cells as its result, and TSHUF's controls as its source.",
    "TileOperandsLegal_TPERMUTE",
)

WIDTHS = Root("the revision", None, lambda call: (8, 16, 32))
"""Of the elements that TPACK and TUNPACK read."""


def _steps(word: int) -> list[int]:
    """Along a row, then down a column."""
    steps: list[int] = np.array([word], "<u8").view("<i4").tolist()
    return steps


@check(STEPS, Input("steps"))
def _unit_steps(word: int) -> None:
    expect(max(map(abs, _steps(word))) <= 1, "two steps of -1, 0 or 1", f"{word:#018x}")


_FEWEST = derived(in_whole_cells, header.VALID_COLUMNS, header.LAYOUT, header.DATA_TYPE)
_GRID = results.cube(
    header.DATA_TYPE,
    header.LAYOUT,
    header.VALID,
    columns=choose(written(2), header.COLUMNS, _FEWEST),
)


@check(schema.DIMENSION, DESTINATION.shape, header.DATA_TYPE)
def _fits_some_tile(shape: Shape, data_type: DataType) -> None:
    needed = storage_bytes(shape, data_type.bits)
    expect(needed <= LARGEST_SHARED_TILE, f"at most {LARGEST_SHARED_TILE} bytes", needed)


_NAMED_TYPE = header.ATTRIBUTES["data_type"]


@operation(
    "TCI",
    0x066,
    takes=(),
    gives=[_GRID],
    gprs=("scalar0", "steps"),
    types=(),
    header=[
        schema.scalar_binding(present=True, rule=NO_STEPS),
        schema.STANDARD,
        when(_NAMED_TYPE, refused(schema.ATTRIBUTE, _NAMED_TYPE, "none")),
        one_of(rules.LAYOUT, header.LAYOUT, edits.CUBES),
        schema.grouping("d"),
        schema.DIMENSIONED,
        schema.SUPPORTED_TYPE,
    ],
    sources=[
        _unit_steps,
        instead(schema.DIMENSION, [each for each in _GRID.checks if each.rule is CUBE_SHAPE]),
        _fits_some_tile,
    ],
)
def _grid(_: Call, destination: Operand) -> Kernel:
    """Count along both axes."""
    rows, columns = np.indices(destination.valid_shape, sparse=True)
    carrier = destination.data_type.carrier

    def kernel(run: Run) -> None:
        along, down = _steps(run.scalars["steps"])
        offsets = (rows * down + columns * along).astype(carrier)
        run.write(destination, offsets + run.word("scalar0").astype(carrier))

    return lineage.having(kernel, lineage.by_element(destination.data_type))


def _counting(old: Operation) -> Operation:
    plain = equal(schema.ATTRIBUTE, header.CONVERSION, DataLayout.NORM)
    both = evolve(
        old.adding(Phase.header, plain),
        attributes=("data_layout",),
        layouts=edits.VECTOR_LAYOUTS,
        summary=f"{old.summary} On a CUBE tile, count along both axes.",
    )
    return edits.with_form(both, BUNDLED & edits.ON_CUBE, _grid).adding(Phase.header, GIVEN_WIDTH)


def _from_peer(old: Operation) -> Operation:
    result = results.ordinary(DESTINATION, SOURCE.valid_shape, SOURCE.columns)
    return (
        evolve(old, layouts=edits.VECTOR_LAYOUTS)
        .giving(edits.in_layout(result))
        .replacing(peers.LOCATION)
        .replacing(rules.NOT_CUBE, rules.layout(SOURCE))
    )


def _words(tile: Role) -> Fact[int]:
    return derived(pack.words_in, tile.valid_columns, tile.data_type)


def _columns(words: int, data_type: DataType) -> int:
    return words * 32 // data_type.bits


def _fills(words: int, data_type: DataType, layout: Layout) -> None:
    if data_type.bits == 64:
        expect(layout is Layout.CUBE_M32, Layout.CUBE_M32, layout)
        expect(words % 2 == 0, "an even number of words", words)


def _bytes_there(tile: Tile, first: int, count: int) -> None:
    size, (_, columns) = tile.descriptor.data_type.element_bytes, tile.valid.shape
    places = np.arange(4 * pack.words_in(columns, tile.descriptor.data_type)).reshape(-1, 4)
    chosen = places[:, first : first + count] // size
    expect(chosen.max() < columns, f"at least {chosen.max() + 1} valid columns", columns)
    if not tile.descriptor.contents_defined:
        unread = np.isin(np.arange(columns), chosen, invert=True)
        FIELD.require_all(tile.valid_defined | unread, None, None, "undefined")


def _field_of(source: Role) -> Check:
    def test(tile: Tile, control: int) -> None:
        first, second, _ = operands.control_fields(control)
        offset, count = {pack.LOW: (0, first), pack.HIGH: (0, second)}.get(source, (first, second))
        _bytes_there(tile, offset, count)

    ragged = derived(row_bytes, source.valid_columns, source.data_type).map(lambda n: n % 4)
    return tested(
        FIELD, test, source.tile, SCALAR0, conditions=(ragged | ~source.contents_defined,)
    )


def _of_any_type(old: Operation, control: Check) -> Operation:
    first, *rest = sources = edits.sources_of(old)
    data_type, words = edits.bundle_type(DESTINATION), _words(first)
    columns = derived(_columns, words, data_type)
    early = [
        rules.allocated(*sources, DESTINATION),
        rules.numeric(*sources),
        [rules.layout(each) for each in sources],
        [one_of(rules.DATA_TYPE, x.data_type.map(lambda t: t.bits), WIDTHS) for x in sources],
        rules.same_layout(*sources),
        [equal(rules.SHAPE, each.valid_rows, first.valid_rows, "{} rows") for each in rest],
        [equal(WORDS, _words(each), words, "{} words") for each in rest],
        rules.data_type(DESTINATION),
        tested(WORDS, _fills, words, data_type, first.layout),
    ]
    late = [
        rules.distinct(DESTINATION, *sources),
        rules.numeric(DESTINATION),
        rules.same_layout(first, DESTINATION),
        rules.valid_shape(DESTINATION, first.valid_rows, columns),
        operands.narrow_control,
        control,
        [_field_of(each) for each in sources],
    ]
    bare = {**old.checks, Phase.sources: (), Phase.operands: ()}
    return (
        evolve(old, types=data_types("U32 U16 U8"), checks=bare)
        .giving(results.cube(data_type, first.layout, header.shape(first.valid_rows, columns)))
        .adding(Phase.sources, early)
        .adding(Phase.operands, late)
    )


def _cells(shape: Shape, data_type: DataType) -> int:
    return shape.rows * shape.columns * data_type.bits // 1024


def _as_many_cells(old: Operation, selectors: Role, like: Role) -> Operation:
    found, wanted = (derived(_cells, each.shape, each.data_type) for each in (selectors, like))
    return old.adding(Phase.operands, equal(CELL_COUNT, found, wanted, "{} cells"))


CHANGES = (
    Change(
        "cube-counting",
        "With Layout 29 or 31, TCI fills a CUBE tile, with a step along each axis.",
        basis=Basis.nearby,
        source="block/model/dispatch/generation-schema.asl; tile/model/execution/generation.asl",
        edits={"TCI": _counting},
    ),
    Change(
        "cube-peers",
        "GMOV takes RowMajor, CUBE_M16 and CUBE_M32 tiles, and no others.",
        remedy="Convert a ColumnMajor, ZN or NZ tile to RowMajor first.",
        basis=Basis.nearby,
        source="block/model/dispatch/tlsu-gmov.asl; tile/model/legality/indexed-layout.asl",
        edits={"GMOV": _from_peer},
    ),
    Change(
        "cell-operations",
        "TPACK and TUNPACK read the 32-bit words of any type of 8 to 32 bits. The BSTART's type, "
        "which they used to ignore, is the result's: U8, U16 or U32.",
        remedy="Name U32 in the BSTART.",
        silent=[
            Uses(
                ("TPACK", "TUNPACK"),
                "with a BSTART that does not name U32",
                ~header.DATA_TYPE.equals(DataType.U32),
            )
        ],
        basis=Basis.nearby,
        source="block/model/dispatch/cell-rearrangement-schema.asl; "
        "tile/model/{legality/layout-,execution/}rearrangement.asl",
        edits={
            "TPACK": lambda each: _of_any_type(each, pack.fit_a_word),
            "TUNPACK": lambda each: _of_any_type(each, pack.within_a_word),
            "TPERMUTE": lambda each: _as_many_cells(each, INDICES, DESTINATION),
            "TSHUF": lambda each: _as_many_cells(each, CONTROLS, SOURCE),
        },
    ),
)
