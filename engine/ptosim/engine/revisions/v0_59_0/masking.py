"""What an execution mask does to a run."""

import numpy as np

from ptosim.engine.bundle.checks import expect
from ptosim.engine.bundle.run import Operand, Run
from ptosim.engine.isa.datatypes import Mask
from ptosim.engine.isa.registers import Hand, Relative
from ptosim.engine.state.fault import Rule, Trap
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
    active = run.active.T if by_columns else run.active
    live = active.any(axis=1)
    lines = np.where(live, np.arange(len(active)), live.argmax())
    kept = active[lines]
    along = np.where(kept, np.arange(kept.shape[1]), kept.argmax(axis=1)[:, None])
    rows, columns = (along.T, lines[None]) if by_columns else (lines[:, None], along)
    for slot in slots:
        tile = run.tiles[slot]
        height, width = tile.valid.shape
        if not (height in (1, len(run.active)) and width in (1, run.active.shape[1])):
            continue  # a check refuses its shape
        if live.any():
            at = (rows % height)[:height, :width], (columns % width)[:height, :width]
            run.tiles[slot] = Tile.holding(tile.descriptor, tile.valid[at], tile.valid_defined[at])
        else:
            harmless = np.full_like(tile.valid, tile.descriptor.data_type.is_integer)
            run.tiles[slot] = Tile.holding(tile.descriptor, harmless)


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


def blend(run: Run, destination: Operand, hand: Hand | None) -> None:
    """Give the inactive elements those of the hand's newest tile, or with no hand zeros."""
    active: Mask | None = run.active
    assert active is not None
    result, others = run[destination], merge_base(run, hand).valid if hand else 0
    valid = np.where(active, result.valid, others).astype(result.valid.dtype)
    run.tiles[destination.slot] = result.with_valid(result.descriptor, valid)
    run.flags, run.origins = run.flags * bool(active.any()), None
