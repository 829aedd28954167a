"""Reductions and expansions."""

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import header, results
from ptosim.engine.bundle.checks import Phase, equal, tested, when
from ptosim.engine.bundle.facts import Fact, Root, derived
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import DESTINATION, SOURCE, TilePart
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.controls import Axis
from ptosim.engine.ops import rules
from ptosim.engine.ops.families.elementwise.operands import LINE_COLUMNS
from ptosim.engine.ops.families.expansions import BROADCAST
from ptosim.engine.revisions import edits, groups
from ptosim.engine.revisions.change import Basis, Change, editing
from ptosim.engine.revisions.v0_58_6.lines import CUBE_ROWS, SOURCE_SIZE
from ptosim.engine.state.fault import Place
from ptosim.engine.state.tile import Tile

_LEGALITY = "tile/model/legality/reduction-and-expansion.asl"
_ROWS, _COLUMNS = groups.by_axis(groups.REDUCTIONS)
_ACROSS, _DOWN = groups.by_axis(groups.EXPANSIONS)

LINE = Root("the revision", None, lambda call: 0)
"""Which of a broadcast tile's columns, or rows, is spread."""
BROADCAST_COLUMNS: Fact[int] = TilePart(BROADCAST, "valid_columns")
_BROADCAST_ROWS: Fact[int] = TilePart(BROADCAST, "valid_rows")


def _reducing(operation: Operation, axis: Axis) -> Operation:
    (result,) = operation.results.values()
    tile, wide = result.role, SOURCE.is_cube if axis is Axis.Row else ~SOURCE.is_cube
    if axis is Axis.Row:
        valid, data_type = header.shape(header.VALID_ROWS, 1), result.parts["data_type"]
        narrow = results.ordinary(tile, valid, 1, data_type)
        operation = operation.giving(edits.in_layout(narrow, SOURCE.columns))
    return operation.adding(
        Phase.operands,
        when(wide, equal(LINE_COLUMNS, tile.columns, SOURCE.columns, "a physical width of {}")),
        when(axis is Axis.Row, when(~wide, equal(LINE_COLUMNS, tile.columns, 1))),
    )


def _spreading(operation: Operation, axis: Axis) -> Operation:
    part, stored = (BROADCAST.valid_rows, _BROADCAST_ROWS)
    if axis is Axis.Row:
        part, stored = BROADCAST.valid_columns, BROADCAST_COLUMNS
    line = tested(rules.SHAPE, _keep_line, header.RUN, BROADCAST.place, axis, LINE, prepares=True)
    narrowed = operation.reading({part: derived(min, stored, 1)})
    return narrowed.starting(Phase.sources, when(stored.map(lambda count: count > 1), line))


def _keep_line(run: Run, place: Place, axis: Axis, line: int) -> None:
    tile, cut = run.tiles[place.slot], slice(line, line + 1)
    region = np.s_[:, cut] if axis is Axis.Row else np.s_[cut, :]
    bits = tile.valid[region]
    descriptor = evolve(tile.descriptor, valid_rows=bits.shape[0], valid_columns=bits.shape[1])
    run.tiles[place.slot] = Tile(descriptor, bits, tile.valid_defined[region])


def _reinterpreting(operation: Operation) -> Operation:
    sources = edits.sources_of(operation)
    direct = SOURCE if "data_type" in operation.attributes else DESTINATION
    reading = edits.reading_as(operation, edits.bundle_type(direct), *sources)
    return reading if SOURCE in sources else reading.replacing(rules.ENCODING)


CHANGES = (
    Change(
        "reduction-limit-lifted",
        "A reduction's source may have any size again.",
        undoes=["reduction-size-limit"],
        basis=Basis.nearby,
        source=_LEGALITY,
        edits=editing(groups.REDUCTIONS, lambda each: each.replacing(SOURCE_SIZE))
        | editing((*groups.EXPANSIONS, "TEXPANDS"), lambda each: each.replacing(CUBE_ROWS)),
    ),
    Change(
        "reduction-geometry",
        "A row reduction of a CUBE tile has as many physical columns as its source.",
        remedy="Give the destination the source's size, and take a B.SUBVIEW of its first cell.",
        basis=Basis.nearby,
        source=f"{_LEGALITY}; block/model/dispatch/destination-shape.asl",
        edits=editing(_ROWS, lambda each: _reducing(each.replacing(CUBE_ROWS), Axis.Row))
        | editing(_COLUMNS, lambda each: _reducing(each.replacing(CUBE_ROWS), Axis.Column)),
        rules=[
            evolve(
                LINE_COLUMNS,
                sentence="A row reduction has one physical column in RowMajor, and its source's "
                "in a CUBE layout. A RowMajor column reduction has its source's.",
            )
        ],
    ),
    Change(
        "wide-broadcast",
        "An expansion spreads the first column, or row, of a tile that may have more.",
        basis=Basis.nearby,
        source=_LEGALITY,
        edits=editing(_ACROSS, lambda each: _spreading(each, Axis.Row))
        | editing(_DOWN, lambda each: _spreading(each, Axis.Column)),
    ),
    Change(
        "reinterpreted-expansions",
        "An expansion takes sources of any type as wide as the BSTART's.",
        basis=Basis.nearby,
        source=_LEGALITY,
        edits=editing(groups.EXPANSIONS, _reinterpreting),
    ),
)
