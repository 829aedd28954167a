"""The four payload predicates. Each answers with the fault that makes it false, or None."""

from collections.abc import Callable

import numpy as np

from ptosim.engine.isa.controls import Axis
from ptosim.engine.isa.datatypes import Bits
from ptosim.engine.isa.registers import signed
from ptosim.engine.ops import rules
from ptosim.engine.state.descriptor import Shape
from ptosim.engine.state.fault import Fault, Rule, Trap
from ptosim.engine.state.raw import as_numeric, payload
from ptosim.engine.state.tile import Tile

WITHIN = Rule("payload.index-range", "Every index is below the extent.", "TileIndexPayloadWithin")
BYTE_OFFSET = Rule(
    "payload.byte-offset",
    "Every byte offset is that of an element in the source's valid region.",
    "TileByteOffsetPayloadWithin",
)


def nonzero(tile: Tile) -> Fault | None:
    """TilePayloadNonzero. It tests bits, so a negative zero is nonzero."""
    return _answer(lambda: rules.require_nonzero(as_numeric(tile).valid, "tile"), tile=tile)


def broadcast_nonzero(axis: Axis, source: Tile, broadcast: Tile) -> Fault | None:
    """TileBroadcastPayloadNonzero: no element that the source would meet is zero."""

    def check() -> None:
        if source.valid.size:
            rows, columns = source.valid.shape
            read = Shape(rows, 1) if axis is Axis.Row else Shape(1, columns)
            # It reads past the valid region where it must, and finds zero in undefined padding.
            bits = payload(broadcast)[: read.rows, : read.columns]
            rules.require_nonzero(bits, "broadcast")
            physical = broadcast.descriptor.shape
            rules.SHAPE.require(bits.shape == read, "broadcast", f"at least {read}", physical)

    return _answer(check, source=source, broadcast=broadcast)


def index_within(tile: Tile, extent: int) -> Fault | None:
    """TileIndexPayloadWithin."""

    def check() -> None:
        words, spell = _words(tile)
        WITHIN.require_all(words < extent, "tile", range(extent), words, spell)

    return _answer(check, tile=tile)


def byte_offset_within(offsets: Tile, source: Tile) -> Fault | None:
    """TileByteOffsetPayloadWithin."""
    size = source.descriptor.data_type.element_bytes
    end = size * source.valid.size

    def check() -> None:
        words, spell = _words(offsets)
        within, expected = (words % size == 0) & (words < end), f"a multiple of {size} below {end}"
        BYTE_OFFSET.require_all(within, "offsets", expected, words, spell)

    return _answer(check, offsets=offsets, source=source)


def _words(tile: Tile) -> tuple[Bits, Callable[[int], str]]:
    """The unsigned words that the specification compares, and how to show one.

    It holds S8 to S64 sign-extended, so a negative index is above any tile's extent.
    """
    bits, data_type = as_numeric(tile).valid, tile.descriptor.data_type
    if not data_type.is_signed or data_type.bits == 4:
        return bits, str
    return bits.view(f"i{bits.itemsize}").astype(np.uint64), lambda word: str(signed(int(word)))


def _answer(check: Callable[[], None], **tiles: Tile) -> Fault | None:
    try:
        for name, tile in tiles.items():
            rules.require_legal(name, tile.descriptor)
            rules.require_defined(tile, name)
        check()
    except Trap as trap:
        return trap.fault
    return None
