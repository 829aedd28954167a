"""What compiled code tells a watcher: it fills in the words of one event, and calls FUNCTION."""

from ptosim.engine.native import pointers
from ptosim.engine.native.entries import inline

LOAD, STORE, TILE_LOAD, TILE_STORE, UPDATE, LOCAL_TILES, SHARED_TILES, MEETING = range(8)
"""The kinds. An update is a tile's store that is atomic with its load."""

KIND, PE, SITE, ADDRESS, LENGTH, DATA, STEP = range(7)
"""The host has a store's bytes at DATA. A scalar STEP that is taken again tells of a load twice."""
ROWS, STRIDE, LANES = range(7, 10)
"""Only for tiles. If the rows have no stride, the host has their addresses at LANES."""
READ, MADE, FUNCTION, EVENT_WORDS = range(10, 14)
"""The first two have a bit for each register or Shared tile."""


@inline
def tell(port: int, kind: int, pe: int, site: int) -> None:
    """The words that only this kind has are set already."""
    event = pointers.words(port)
    event[KIND], event[PE], event[SITE] = kind, pe, site
    pointers.call(event[FUNCTION], port)
