"""Looking for NaNs and infinities."""

import numpy as np
from attrs import evolve

from ptosim.engine import numerics
from ptosim.engine.diagnose.history.events import Bundled, BundleRecorder
from ptosim.engine.diagnose.history.history import Checkpoint, History
from ptosim.engine.diagnose.why.bundles import results_of, value_in
from ptosim.engine.diagnose.why.links import Value
from ptosim.engine.diagnose.why.places import InMemory, InTile, InTurn, ValuePlace
from ptosim.engine.isa.registers import HAND_SIZE


def first_nan(history: History) -> InTurn | None:
    """In any bundle's result. If there is none, the first infinity."""
    infinity = None
    for chapter, _ in history.forward(history.start, BundleRecorder):
        for event in (each for each in chapter.events if isinstance(each, Bundled)):
            for run in event.step.runs:
                for ordinal, tile in enumerate(results_of(run)):
                    numbers = numerics.decode(tile.descriptor.data_type, tile.valid)
                    if np.isfinite(numbers).all():
                        continue
                    nans = np.isnan(numbers)
                    row, column = np.argwhere(nans if nans.any() else np.isinf(numbers))[0].tolist()
                    site, turn = event.step.parts[run.pe].site, event.turns[run.pe]
                    found = InTurn(run.pe, site, turn, (row, column), ordinal)
                    if nans.any():
                        return found
                    infinity = infinity or found
    return infinity


def leap(place: ValuePlace, value: Value, first: Checkpoint, last: Checkpoint) -> ValuePlace | None:
    """A NaN or an infinity lies in this place at `last`. Where a loop had it already at `first`.

    That is the same memory, or the same element of the same line's latest result.
    """
    assert value.data_type
    state = first.machine.state
    if isinstance(place, InMemory):
        found: ValuePlace = place
        bits = place.bits(state.memory)
    elif isinstance(place, InTile) and place.pe is not None and not place.view:
        file, site = state.tiles[place.pe], last.machine.state.tiles[place.pe].sites[place.number]
        alike = [each for each in file.ages[place.number // HAND_SIZE] if file.sites[each] == site]
        if not (
            site and alike and file.registers[alike[0]].descriptor.data_type is value.data_type
        ):
            return None
        found = InTile(place.pe, alike[0], place.element)
        bits = value_in("", file.registers[alike[0]], place.element).bits or 0
    else:
        return None
    return found if evolve(value, bits=bits).badness == value.badness else None
