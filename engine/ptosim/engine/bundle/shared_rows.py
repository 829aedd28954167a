"""A Shared tile of which each PE writes its own rows, in a bundle of its own."""

from collections.abc import Mapping

import numpy as np
from attrs import evolve

from ptosim.engine.bundle import shared
from ptosim.engine.isa.commands import Assemble, SharedBinding
from ptosim.engine.isa.layouts import CELL_BYTES
from ptosim.engine.isa.registers import size_bytes
from ptosim.engine.state.descriptor import Descriptor, whole_rows
from ptosim.engine.state.fault import Rule, Trap
from ptosim.engine.state.raw import row_bytes
from ptosim.engine.state.shared_file import SharedFile, SharedGeneration, SharedTile
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import Tile

ROWS = Rule(
    "window.writers",
    "The PEs that share a window's rows agree in its descriptor. The parent holds all the rows, "
    "and by LAST each has been written once.",
    "ValidateBundleSharedGenerationRange",
)


class Destination(shared.Destination):
    """Each writer's result has the whole window's shape, and is defined in its own rows."""

    assemble: Assemble

    def __init__(self, file: SharedFile, binding: SharedBinding, assemble: Assemble) -> None:
        super().__init__(file, binding, None, {}, own_ranges=False)
        opened = self.generation.parent.descriptor if self.generation else None
        shared.require_turn(
            self.name, opened.pe_mask if opened else None, binding.pe_mask, assemble
        )
        self.assemble = assemble
        self.parent_bytes = opened.capacity_bytes if opened else size_bytes(assemble.size_code)

    def admit(self, descriptors: Mapping[int, Descriptor]) -> None:
        window = next(iter(descriptors.values()))
        needed = window.valid_rows * row_bytes(window.columns, window.data_type)
        room = self.parent_bytes
        ROWS.require(needed <= room, self.name, f"a parent of at least {needed} bytes", room)
        first = self.generation.parent.descriptor if self.generation else self._parent(window)
        for pe, each in descriptors.items():
            try:
                shared.require_same(ROWS, self.name, vars(first), vars(self._parent(each)))
            except Trap as trap:
                raise Trap(evolve(trap.fault, pe=pe)) from None
        if self.assemble.last or self.shared.reserves:
            self.shared.require_room(self.binding.shared_id, self.parent_bytes)

    def _parent(self, window: Descriptor) -> Descriptor:
        rows = whole_rows(self.parent_bytes, window.columns, window.data_type)
        return evolve(window, capacity_bytes=self.parent_bytes, rows=rows)

    def write(self, results: Mapping[int, Tile], site: Site | None) -> None:
        self.whole = whole = self._parent(next(iter(results.values())).descriptor)
        parent = self.generation.parent if self.generation else Tile.blank(whole)
        for pe, tile in results.items():
            old, new = parent.valid_defined, tile.valid_defined
            if (old & new).any():
                raise Trap(evolve(ROWS.broken(self.name, "new rows", f"PE{pe}'s again"), pe=pe))
            parent = Tile.holding(whole, parent.valid | tile.valid, old | new)
        shared_id = self.binding.shared_id
        if self.assemble.last:
            ROWS.require_all(parent.valid_defined, self.name, "every row", "one unwritten")
            self.shared.generations.pop(shared_id, None)
            self.shared.put(shared_id, SharedTile(parent, published=True, site=site))
        else:
            self.shared.generations[shared_id] = SharedGeneration(parent, _covered(parent))

    def author(
        self, results: Mapping[int, Tile], element: tuple[int, int]
    ) -> tuple[int, tuple[int, int]] | None:
        return next(((pe, element) for pe, x in results.items() if x.valid_defined[element]), None)


def _covered(parent: Tile) -> int:
    """A bit for each cell in which a written row starts or ends, or that lies between."""
    width, cells = row_bytes(parent.descriptor.columns, parent.descriptor.data_type), 0
    for row in np.flatnonzero(parent.valid_defined[:, 0]).tolist():
        first, last = row * width // CELL_BYTES, ((row + 1) * width - 1) // CELL_BYTES
        cells |= (2 << last) - (1 << first)
    return cells
