"""What an execution mask does to a run."""

from collections.abc import Collection, Sequence
from functools import reduce

import numpy as np

from ptosim.engine.bundle import header
from ptosim.engine.bundle.call import Call
from ptosim.engine.bundle.checks import expect
from ptosim.engine.bundle.lineage import (
    Elements,
    Kept,
    Lineage,
    Scalar,
    Term,
    having,
    of,
    sources_of,
)
from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import Bits, Mask
from ptosim.engine.isa.registers import Hand, Relative
from ptosim.engine.ops.addressing import Scattered, loaded
from ptosim.engine.ops.families.indexed_memory import lane_at
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Place, Rule, Trap
from ptosim.engine.state.memory import Addresses
from ptosim.engine.state.tile import NO_TILE, Tile

MERGE_BASE = Rule(
    "mask.merge-base",
    "Without Zero, inactive elements come from the newest tile of the destination's hand, which is "
    "defined and has the result's type, layout and valid shape.",
    "PrepareSelectedBundleExecutionMaskMerge",
)


def hide_inactive(run: Run, slots: range, by_columns: bool) -> None:
    """Put an active element in the place of each inactive one, in every source.

    The checks and the kernel then meet no value, and raise no flag, that an active one would not.
    The stand-in is from the same row if it can be, or column, so that a broadcast still fits.
    """
    assert run.active is not None
    active, axis = run.active, int(not by_columns)
    first, live = _first(active, axis)
    first_line, _ = _first(live, 1 - axis)

    def hidden(values: Bits) -> Bits:
        if values.shape == active.shape:
            values = np.where(active, values, _picked(values, first, axis))
        if values.shape[1 - axis] > 1:
            values = np.where(live, values, _picked(values, first_line, 1 - axis))
        return values

    some = live.any()
    for slot in slots:
        tile = run.tiles[slot]
        if tile.valid.shape not in (active.shape, live.shape, (1, 1)):
            continue  # a check refuses its shape
        if not some:
            harmless = np.full_like(tile.valid, tile.descriptor.data_type.is_integer)
            run.tiles[slot] = Tile.holding(tile.descriptor, harmless)
        elif tile.descriptor.contents_defined:
            run.tiles[slot] = Tile(tile.descriptor, hidden(tile.valid))
        else:
            defined = hidden(tile.valid_defined.astype(np.uint8)) != 0
            run.tiles[slot] = Tile.holding(tile.descriptor, hidden(tile.valid), defined)


def _first(active: Mask, axis: int) -> tuple[Mask, Mask]:
    """Where each line has its first active element, and whether it has one.

    Compiled code can replay a reduction, as it cannot `argmax` or an index.
    """
    count = active.shape[axis]
    places = np.expand_dims(np.arange(count, dtype=np.uint32), 1 - axis)
    least = np.minimum.reduce(np.where(active, places, count), axis, keepdims=True)
    return places == least, least < count


def _picked(values: Bits, one: Mask, axis: int) -> Bits:
    picked: Bits = np.maximum.reduce(np.where(one, values, 0), axis, keepdims=True)
    return picked


def over(active: Mask, tile: Descriptor, lane_bits: int | None) -> Mask:
    """The elements of a tile that an active lane has a part in.

    A lane is `lane_bits` of a row. With None, the lanes share the row's elements evenly.
    """
    (rows, lanes), columns = active.shape, tile.valid_columns
    if lane_bits is None:
        return active if lanes == columns else active.repeat(columns // lanes, 1)
    bits = tile.data_type.bits
    part = min(bits, lane_bits)
    parts = np.zeros_like(active, order="C", shape=(rows, columns * bits // part))
    spread = active.repeat(lane_bits // part, 1)[:, : parts.shape[1]]
    parts[:, : spread.shape[1]] = spread
    return reduce(np.bitwise_or, (parts[:, n :: bits // part] for n in range(bits // part)))


def blank_inactive(run: Run, place: Place, lane_bits: int | None) -> None:
    """For an operation that only moves data: a defined zero in each element that no lane reads."""
    assert run.active is not None
    tile = run.tiles[place.slot]
    read = over(run.active, tile.descriptor, lane_bits)
    if read.shape == tile.valid.shape:  # or else a check refuses its shape
        valid = np.where(read, tile.valid, 0).astype(tile.valid.dtype)
        if tile.descriptor.contents_defined:
            run.tiles[place.slot] = Tile(tile.descriptor, valid)
        else:
            run.tiles[place.slot] = Tile.holding(tile.descriptor, valid, tile.valid_defined | ~read)


def _addresses(run: Run, tile: Operand) -> Addresses:
    rows, columns = np.indices(tile.valid_shape, np.uint64, sparse=True)
    offsets = rows * run.word("scalar0") + columns * tile.data_type.bits // 8
    addresses: Addresses = offsets + run.word("address")
    return addresses


def load(call: Call, destination: Operand) -> Kernel:
    """A TLOAD of the active elements."""
    data_type, pad = destination.data_type, call[header.PAD]

    def kernel(run: Run) -> None:
        addresses, size = _addresses(run, destination), data_type.element_bytes
        valid = Scattered(run, destination, addresses, size, run.active).load(data_type.carrier)
        if data_type.bits == 4:
            valid = np.where(np.arange(destination.valid_columns) % 2, valid >> 4, valid & 15)
        run.write(destination, valid, pad)

    return having(kernel, loaded)


def store(_: Call, source: Operand) -> Kernel:
    """A TSTORE of the active elements. At a fault, those before it stay stored."""
    size = source.data_type.element_bytes

    def kernel(run: Run) -> None:
        addresses, values = _addresses(run, source), run[source].valid
        try:
            Scattered(run, source, addresses, size, run.active).store(values)
        except Trap as trap:
            assert run.active is not None and trap.fault.element
            order = np.arange(addresses.size).reshape(addresses.shape)
            before = run.active & (order < order[trap.fault.element])
            Scattered(run, source, addresses, size, before).store(values)
            run.keeps_stores = True
            raise

    def lane(run: Run, _: int, number: int, __: int) -> list[Elements]:
        return [Elements(source.slot, *lane_at(number, run.active, source.valid_shape))]

    return having(kernel, lane)


def newest(hand: Hand) -> Relative:
    return Relative(hand, 1)


def merge_base(run: Run, hand: Hand) -> Tile:
    file = run.state.tiles[run.pe]
    try:
        return file.registers[file.resolve(newest(hand))]
    except Trap:
        return NO_TILE


def require_base(run: Run, hand: Hand, destination: Operand) -> None:
    def outline(tile: Tile) -> str:
        of = tile.descriptor
        kind = f"a predicate of {of.predicate_basis}" if of.predicate_basis else of.data_type
        return f"{of.valid_shape} {kind} in {of.layout}" if of.allocated else "no tile"

    base, name = merge_base(run, hand), f"{hand.name.lower()}#1"
    wanted = outline(Tile.blank(destination.descriptor))
    expect(outline(base) == wanted, wanted, outline(base), name)
    expect(base.descriptor.contents_defined, "defined elements", "undefined ones", name)


def blend(run: Run, destination: Operand, hand: Hand | None, lane_bits: int | None) -> None:
    """Give the inactive elements those of the hand's newest tile, or with no hand zeros."""
    active: Mask | None = run.active
    assert active is not None
    result = run[destination]
    new = result.valid
    old = merge_base(run, hand).valid if hand else np.zeros(new.shape, new.dtype)
    if lane_bits and lane_bits < destination.data_type.bits:  # each word has a lane of its own
        new, old = (each.astype(each.dtype, "C").view(np.uint32) for each in (new, old))
    else:
        active = over(active, result.descriptor, lane_bits)
    valid = np.where(active, new, old).view(result.valid.dtype)
    run.tiles[destination.slot] = result.with_valid(result.descriptor, valid)
    run.flags, run.origins = run.flags if active.any() else 0, None


def lineage_of(inner: Kernel, hand: Hand | None, cell: str, words: Collection[str]) -> Lineage:
    """Of a kernel that blends. The mask is in the source of that role, or in these inputs."""

    def lineage(run: Run, ordinal: int, row: int, column: int) -> Sequence[Term] | None:
        assert run.active is not None
        if run.active.shape != run.tiles[-1].valid.shape:
            return None  # a lane is not an element
        if run.active[row, column]:
            return of(inner)(run, ordinal, row, column)
        cells = [Elements(each.slot, row, column) for each in sources_of(run) if each.role == cell]
        kept = [Kept()] if hand else []
        return [*kept, *cells, *(Scalar(name) for name in run.scalars if name in words)]

    return lineage
