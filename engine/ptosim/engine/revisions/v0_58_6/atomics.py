"""Atomic updates of memory, a lane for each element."""

from ptosim.engine.isa.commands import Family
from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap, known_by_name

CHANGES = (
    Change(
        "tile-atomics",
        "Eighteen atomic gathers and scatters are new.",
        basis=Basis.unimplemented,
        source="tile/model/memory/gm-atom-red.asl",
        operations=[
            known_by_name(name, Family.TLSU, selector, "Update memory atomically.")
            for name, selector in zip(groups.ATOMICS, (9, 10, 11, 12, *range(14, 28)), strict=True)
        ],
        spellings={name: name.replace("_", ".") for name in groups.ATOMICS},
        gaps=[Gap(groups.ATOMICS)],
    ),
)
