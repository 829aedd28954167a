"""Gathers and scatters count elements."""

from ptosim.engine.revisions import groups
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

CHANGES = (
    Change(
        "element-indices",
        "The indices of gathers and scatters count elements, in rows whose stride B.IOR gives.",
        remedy="Divide the indices by the element's size, and give the stride as B.IOR's second "
        "source.",
        silent=True,
        basis=Basis.unimplemented,
        source="tile/model/memory/addressing.asl",
        gaps=[Gap(groups.INDEXED)],
    ),
)
