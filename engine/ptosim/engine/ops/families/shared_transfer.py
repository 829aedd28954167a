"""The forms of TLOAD, TSTORE and TMOV that bind a Shared tile. Each PE in the mask runs them."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import header, results, schema
from ptosim.engine.bundle.bundle import MASKS_AGREE, Bundle
from ptosim.engine.bundle.checks import check, equal, expect, instead, tested, when
from ptosim.engine.bundle.facts import Fact, choose
from ptosim.engine.bundle.header import BUNDLED, LB0, LB1, LB2, RUN, SHARED_BINDINGS, TILE_BINDINGS
from ptosim.engine.bundle.operation import Bindings
from ptosim.engine.bundle.roles import DESTINATION, SOURCE
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.bundle.shared import quarters
from ptosim.engine.isa.commands import SharedBinding, TileBinding
from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.isa.registers import PES
from ptosim.engine.ops import rules
from ptosim.engine.ops.addressing import Rectangle
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Rule, Trap
from ptosim.engine.state.tile import Tile

_UNIT = "ExecuteBundleSharedTLSUOperation"
BINDING = Rule(
    "shared.binding",
    "A Shared move has one B.IOS: a destination for TLOAD, a source for TSTORE, either for TMOV.",
    _UNIT,
)
SIZE = Rule("shared.move-size", "TMOV's Local and Shared tiles have one size.", _UNIT)
SHAPE = Rule(
    "shared.shape",
    "A Shared tile has a power of two of columns, and its size holds its valid rows at that width.",
    "TLOADShared",
)
READ = Rule(
    "shared.read-shape",
    "A reader asks for a Shared tile's physical columns, and for no more than its valid region.",
    "SharedTileReadSchemaLegal",
)
VIEW = Rule(
    "shared.move-shape",
    "TMOV asks for just its view's shape. A dimension that it leaves out is the whole tile's.",
    "BundleSharedTMOVDestinationSchemaLegal",
)

IS_SHARED = BUNDLED & SHARED_BINDINGS & ~header.CONVERTS
_SOURCE_IDS = header.field("B.IOS", lambda bundle: bundle.shared_ids[0])
READS = IS_SHARED & _SOURCE_IDS
"""Its B.IOS is a source."""
_NARROWED = READS & ~SOURCE.is_view

ASKED = header.shape(LB1 | SOURCE.valid_rows, LB0 | SOURCE.valid_columns)
"""The part of a Shared source that the bundle asks for."""
STORED = choose(_NARROWED, ASKED, SOURCE.valid_shape)


def _roles(bundle: Bundle) -> tuple[str, ...]:
    surplus = len(bundle.sources) if bundle.shared_sources else 0
    return ("surplus",) * surplus + (SOURCE.name,)


def bindings(**defaults: Fact[int]) -> Bindings:
    """Without its Shared source, a bundle completes and has no effect."""
    return Bindings(
        sources=header.field("B.IOT", _roles),
        defaults=defaults,
        takes_part=choose(READS, SOURCE.allocated, True),
    )


@check(BINDING, SHARED_BINDINGS)
def one_binding(bound: Sequence[SharedBinding]) -> None:
    expect(len(bound) == 1, "one", len(bound))


@check(schema.GROUPING, TILE_BINDINGS)
def _no_local_tiles(bound: Sequence[TileBinding]) -> None:
    expect(not bound, "none", len(bound))


STANDARD = [one_binding, schema.scalar_slots(schema.BINDINGS.scalars), schema.attributes()]
"""What comes first in all three."""
LOAD_HEADER = [
    tested(BINDING, expect, ~_SOURCE_IDS, "a destination", "a source"),
    _no_local_tiles,
    [[schema.needed(each), schema.nonzero(each)] for each in header.DIMENSIONS],
]
STORE_HEADER = [tested(BINDING, expect, _SOURCE_IDS, "a source", "a destination"), _no_local_tiles]

_loaded = results.ordinary(data_type=header.DATA_TYPE)
LOADED = _loaded.checked(instead(SHAPE, _loaded.checks))


@check(READ, SOURCE.valid_shape, ASKED)
def _holds_enough(valid: Shape, asked: Shape) -> None:
    enough = asked.rows <= valid.rows and asked.columns <= valid.columns
    expect(enough, f"{asked} valid or more", valid)


_READABLE = [
    _holds_enough,
    when(LB2, equal(READ, SOURCE.columns, LB2, "{} columns")),
    rules.not_empty(SOURCE),
    schema.source_type(
        SOURCE, expected=header.DATA_TYPE | header.EFFECTIVE_TYPE | SOURCE.data_type
    ),
    rules.in_layout(SOURCE, header.LAYOUT),
]
STORE_SOURCE = when(_NARROWED, schema.nonzero(*header.DIMENSIONS), _READABLE)


@check(MASKS_AGREE, header.TILE_MASKS, header.SHARED_MASKS, voids=header.MASKS)
def _one_mask(local: Sequence[int], shared: Sequence[int]) -> None:
    for mask in local:
        expect(mask == shared[0], f"mask {shared[0]:04b}", f"{mask:04b}")


def _whole_view(given: int | None, viewed: int, part: str, ids: Sequence[int], run: Run) -> None:
    asked = given or getattr(run.state.shared.tiles[ids[0]].tile.descriptor, part)
    expect(asked == viewed, viewed, given or f"none, which means {asked}")


MOVE_SOURCE = when(
    IS_SHARED,
    when(READS, schema.grouping("d")),
    when(~READS, schema.grouping("s")),
    schema.last(schema.UNIT_BINDINGS.last),
    _one_mask,
    rules.readable(SOURCE),
    rules.numeric(SOURCE),
    equal(SIZE, SOURCE.capacity_bytes, DESTINATION.capacity_bytes, "{} bytes"),
    when(
        READS & SOURCE.is_view,
        [
            tested(VIEW, _whole_view, given, getattr(SOURCE, part), part, _SOURCE_IDS, RUN)
            for given, part in ((LB0, "valid_columns"), (LB1, "valid_rows"), (LB2, "columns"))
        ],
    ),
    when(READS, _READABLE),
)
MOVED = results.either(
    READS,
    results.ordinary(DESTINATION, ASKED, SOURCE.columns, header.EFFECTIVE_TYPE | SOURCE.data_type),
    results.ordinary(
        DESTINATION, SOURCE.valid_shape, SOURCE.columns, SOURCE.data_type, SOURCE.layout
    ),
)


def copy_out(destination: Operand, source: Operand) -> Kernel:
    """TMOVSharedToLocal, which defines every physical element."""

    def kernel(run: Run) -> None:
        tile = run[source]
        bits = tile.bits if tile.bits.shape == source.shape else tile.physical()[0]
        run.copy(destination, Tile(tile.descriptor, bits))

    return kernel


def load_quarters(destination: Operand) -> Kernel:
    """TLOADShared with several PEs: each loads the valid elements in its quarter of the storage."""
    owners = quarters(destination)[: destination.valid_rows, : destination.valid_columns]
    kernels = [_load_part(destination, owners == pe) for pe in PES]
    return lambda run: kernels[run.pe](run)


def _load_part(destination: Operand, own: Mask) -> Kernel:
    rows, columns = np.flatnonzero(own.any(axis=1)), np.flatnonzero(own.any(axis=0))
    if not rows.size:
        return lambda _: None
    # In every layout a quarter is a rectangle. Its rows start at a whole byte.
    data_type, descriptor, top = destination.data_type, destination.descriptor, int(rows[0])
    left = int(columns[0]) // 2 * 2 if data_type.bits == 4 else int(columns[0])
    shape = Shape(len(rows), int(columns[-1]) + 1 - left)
    rectangle = Rectangle(destination, data_type, shape, top, left)

    def kernel(run: Run) -> None:
        try:
            part = rectangle.load(run)
        except Trap as trap:
            row, column = trap.fault.element or (0, 0)
            raise Trap(evolve(trap.fault, element=(top + row, left + column))) from None
        bits = np.zeros_like(part, order="C", shape=own.shape)
        bits[top : top + shape.rows, left : left + shape.columns] = part
        run.tiles[destination.slot] = Tile.holding(descriptor, bits, own)

    return kernel
