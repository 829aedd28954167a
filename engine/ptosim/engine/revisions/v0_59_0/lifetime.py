"""A source's last use frees it."""

from ptosim.engine.bundle import header
from ptosim.engine.revisions import v0_58_7
from ptosim.engine.revisions.change import Basis, Change
from ptosim.engine.revisions.gaps import Gap

_READS = header.field("B.IOT", lambda bundle: bundle.sources or bundle.shared_sources)

CHANGES = (
    Change(
        "last-use",
        "A source without `.reuse` is freed when its bundle succeeds. Old words keep their "
        "meaning, and old text does not.",
        remedy="Add `.reuse` to every source that is read again.",
        silent=True,
        basis=Basis.unimplemented,
        source="ADR-GOV-0014",
        gaps=[Gap([each.name for each in v0_58_7.REVISION.entries], "with a source tile", _READS)],
    ),
)
