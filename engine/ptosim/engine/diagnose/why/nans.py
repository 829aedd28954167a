"""The first NaN of a run."""

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.diagnose.history.events import Bundled, Recorder
from ptosim.engine.diagnose.history.history import History
from ptosim.engine.diagnose.why.bundles import results_of
from ptosim.engine.diagnose.why.places import InTurn


def first_nan(history: History) -> InTurn | None:
    """In any bundle's result. If there is none, the first infinity."""
    infinity = None
    for chapter, _ in history.forward(history.start, Recorder):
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
