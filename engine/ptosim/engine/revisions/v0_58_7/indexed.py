"""Gathers and scatters count bytes again."""

from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "byte-indices",
        "The indices of gathers, scatters and atomics are 32-bit or 64-bit displacements in "
        "bytes, with no stride.",
        remedy="Multiply the indices by the element's size, and remove the stride from B.IOR.",
        silent=True,
        basis=Basis.unimplemented,
        source="ADR-MEM-0009",
        gaps=[Gap(groups.INDEXED + groups.ATOMICS)],
    ),
)
