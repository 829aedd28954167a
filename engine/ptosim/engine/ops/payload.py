"""Operands whose storage kind the specification does not test.

A predicate among them is a U8 tile whose payload starts with the packed bits.
"""

from collections.abc import Callable

from ptosim.engine.bundle.run import Kernel, Operand, Run
from ptosim.engine.isa.datatypes import Bits
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.state.raw import as_numeric, as_predicate, payload
from ptosim.engine.state.tile import Tile

Reader = Callable[[Run], Bits]


def elements(source: Operand) -> Reader:
    """TileReadLogicalElement, over the valid region."""
    slot = source.slot
    if source.storage_kind is not StorageKind.Predicate:
        return lambda run: run.tiles[slot].valid
    return lambda run: as_numeric(run.tiles[slot]).valid


def storing(destination: Operand, kernel: Kernel) -> Kernel:
    """TileInfoWithLogicalElement, for a kernel that writes elements to `destination`."""
    if destination.storage_kind is not StorageKind.Predicate:
        return kernel

    def store(run: Run) -> None:
        old = run[destination]
        run.tiles[destination.slot] = Tile(old.descriptor, payload(old), old.physical()[1])
        kernel(run)
        run.tiles[destination.slot] = as_predicate(run[destination])

    return store
