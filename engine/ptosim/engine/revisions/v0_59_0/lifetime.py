"""A source's last use frees it, and what Shared tiles take of their pool and of each PE."""

from collections.abc import Iterator

from attrs import evolve

from ptosim.engine.bundle.last_use import FREED
from ptosim.engine.bundle.operation import Trait
from ptosim.engine.bundle.parent_rules import PARENT_KEPT
from ptosim.engine.isa.forms import Form
from ptosim.engine.revisions import v0_58_7
from ptosim.engine.revisions.change import Basis, Change, editing

_BEFORE = v0_58_7.REVISION
_BIT_26 = 1 << 26
_MATCHES = {0x6013: [0x6013], 0x5013: [0x5013, 0x5013 | _BIT_26]}
_MATCHES[0x4013] = [0x4013, 0x7013, 0x3013, 0x2013]
"""By the older word, the match for each value of `last_use`."""


def _forms() -> Iterator[Form]:
    for form in _BEFORE.forms("B.IOT"):
        for last_use, match in enumerate(_MATCHES[form.match]):
            yield form.having(match, last_use=last_use, ignored=0)
    (shared,) = _BEFORE.forms("B.IOS")
    yield shared
    yield shared.having(shared.match | _BIT_26, last_use=True, size_code=0)


CHANGES = (
    Change(
        "last-use",
        "A source without `.reuse` is freed when its bundle succeeds. Old words keep their "
        "meaning, and old text does not.",
        remedy="Add `.reuse` to every source that is read again.",
        basis=Basis.nearby,
        source="operands/B.IOT.asl, operands/B.IOS.asl, state/source-lifetime.asl; ADR-GOV-0014",
        commands=list(_forms()),
        rules=[FREED, PARENT_KEPT],
    ),
    Change(
        "shared-parent-room",
        "An open Shared generation takes its parent's size from the pool.",
        remedy="Free a Shared tile before INIT.",
        basis=Basis.nearby,
        source="tile/model/state/shared-registers.asl",
        tile_forms={"reserved_parents": True},
        concerns=["TLOAD", "TMOV"],
    ),
    Change(
        "shared-own-ranges",
        "Where several PEs run a Shared writer with INIT, each writes a whole writer at its own "
        "offset. They no longer give a quarter each of one.",
        remedy="Give each PE its own offset, through B.ASSEMBLE's register, and its share's size.",
        basis=Basis.nearby,
        source="block/model/operands/shared-generation-pe-requests.asl",
        edits=editing(
            ("TLOAD", "TMOV"), lambda each: evolve(each, traits=each.traits | Trait.own_ranges)
        ),
    ),
)
