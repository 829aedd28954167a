"""A dimension that is left out is 1."""

from ptosim.engine.bundle.facts import Fact, Reads, Root, fact
from ptosim.engine.bundle.header import DIMENSIONS, LEFT_OUT
from ptosim.engine.revisions import v0_58_6
from ptosim.engine.revisions.change import Basis, Change


def _or_one(dimension: Fact[int | None], index: int) -> Fact[int]:
    return Root(
        f"LB{index}", Reads.header, lambda call: 1 if (n := dimension.value(call)) is None else n
    )


CHANGES = (
    Change(
        "dimensions-default-to-one",
        "Each of LB0, LB1 and LB2 is 1 when it is left out, and means just what a written 1 does. "
        "So LB2 no longer follows LB0, and no dimension is taken from a source.",
        remedy="Give every dimension that is not 1, LB2 above all.",
        silent=True,
        basis=Basis.prose,
        source="ADR-BLOCK-0012, decision 018",
        meanings={LEFT_OUT: fact(1), **{x: _or_one(x, n) for n, x in enumerate(DIMENSIONS)}},
        concerns=tuple(each.name for each in v0_58_6.REVISION.entries),
    ),
)
