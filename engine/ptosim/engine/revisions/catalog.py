"""The revisions by name. Each later one is a package of changes, imported when it is wanted."""

from collections.abc import Callable
from importlib import import_module

from ptosim.engine.errors import Unimplemented
from ptosim.engine.prose import listed
from ptosim.engine.revisions.revision import Revision

NAMES = "0.58.5", "0.58.6", "0.58.7", "0.59.0"
UNIMPLEMENTED = ("0.59.1",)
"""Published, and refused by name."""

HASHES = {
    "f1d27469": "0.58.5", "c4a0188f": "0.58.5",
    "bc0718ee": "0.58.6", "747c5095": "0.58.6", "a757f2e5": "0.58.6",
    "a5f78ecd": "0.59.0", "4effea27": "0.59.0", "d90c8817": "0.59.1",
}  # fmt: skip
"""By the start of the hash of their encodings."""
DRAFTS = {"bc0718ee": "0.58.5", "747c5095": "0.58.5", "a5f78ecd": "0.58.7"}
"""The hashes of drafts, with the release that their notes give."""


def named(name: str) -> Revision:
    """Raises KeyError for what is no revision's name."""
    if name in UNIMPLEMENTED:
        raise Unimplemented(f"PTO ISA {name}")
    if name not in NAMES:
        raise KeyError(name)
    revision: Revision = import_module(f"{__package__}.v{name.replace('.', '_')}").REVISION
    return revision


def others(revision: Revision) -> list[Revision]:
    """None for a revision that was never published, such as one part of the way to the next."""
    if revision.name not in NAMES or named(revision.name) is not revision:
        return []
    return [named(name) for name in NAMES if name != revision.name]


def elsewhere(
    revision: Revision, reads: Callable[[Revision], bool], reads_all: Callable[[Revision], bool]
) -> str | None:
    """What to say of something in a file that this revision refuses, if another `reads` it."""
    if not (readers := list(filter(reads, others(revision)))):
        return None
    newer = NAMES.index(readers[0].name) > NAMES.index(revision.name)
    origin = (
        f"is from {'a newer' if newer else 'an older'} revision of the ISA than {revision.name}"
    )
    if whole := list(filter(reads_all, readers)):
        return f"{origin}: {_either(whole)} would read the file"
    return f"{origin}: {_either(readers)} would read it, but not the whole file"


def _either(revisions: list[Revision]) -> str:
    return listed((each.name for each in revisions), "or")
