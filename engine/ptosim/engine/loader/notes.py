"""The revision that an ELF file's note chooses."""

from typing import NamedTuple

from ptosim.engine.asm.revisions import OTHER_REVISION
from ptosim.engine.errors import Unimplemented
from ptosim.engine.revisions.catalog import DRAFTS, HASHES, UNIMPLEMENTED
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.state.notice import Notice


class Note(NamedTuple):
    """What `.note.pto.isa` says that the file was built for."""

    release: str
    encodings: str
    """The hash of its encodings, which is the more reliable."""


def release_of(note: Note, asked: str | None) -> str:
    """The hash decides. A draft also passes for the release that it calls itself, if that is asked.

    Raises Unimplemented for a release that is published and not served.
    """
    digits = note.encodings[:8].lower()
    release = HASHES.get(digits, note.release)
    if release in UNIMPLEMENTED:
        raise Unimplemented(f"PTO ISA {release}, which this file's note names,")
    return asked if asked and asked == DRAFTS.get(digits) else release


def overruled(asked: str | None, chosen: Revision) -> tuple[Notice, ...]:
    """The warning, if a file has chosen another revision than was asked for."""
    if asked in (None, chosen.name):
        return ()
    message = f"this file says that it is for {chosen.name}, so {asked} is not used"
    return (Notice(OTHER_REVISION, message),)
