"""Finding the words of an ELF file that belong to another revision of the ISA."""

from collections.abc import Iterable, Mapping

from ptosim.engine.asm.printer import UNOFFICIAL
from ptosim.engine.asm.revisions import OTHER_REVISION
from ptosim.engine.isa.commands import Illegal, Start, TileBinding
from ptosim.engine.isa.words import Word
from ptosim.engine.loader.elf import EARLY_MACHINE, Elf, Note
from ptosim.engine.pace import paced, require
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.scalar.departures import as_meant
from ptosim.engine.state.notice import Notice

_RELEASES = {
    "f1d27469": "0.58.5", "c4a0188f": "0.58.5",
    "bc0718ee": "0.58.6", "747c5095": "0.58.6", "a757f2e5": "0.58.6",
    "a5f78ecd": "0.59.0", "4effea27": "0.59.0", "d90c8817": "0.59.1",
}  # fmt: skip
"""By the start of the hash of their encodings. Some notes give another `release` with these."""

_OPCODE, _TILE_BINDINGS = 0x707F, (0x4013, 0x5013, 0x6013)


def survey(
    elf: Elf, words: Iterable[tuple[int, Word]], revision: Revision
) -> tuple[dict[int, str], list[Notice]]:
    """What to say if each foreign word is reached, and what to say now."""
    release = _release(elf.note) if elf.note else None
    if release == revision.name:
        return {}, []
    places: dict[Word, list[int]] = {}
    for count, (address, word) in enumerate(words, 1):
        require("max_commands", count)
        places.setdefault(word, []).append(address)
    strange = {word for word in paced(places) if _is_strange(word, revision)}
    if release:
        cause = f"this file was built for revision {release} of the ISA, not {revision.name}"
    elif elf.machine == EARLY_MACHINE and (old := _old_bindings(places, revision)):
        cause = f"this file's bundles are from an older revision of the ISA than {revision.name}"
        strange |= old
    else:
        cause = f"this file seems to be from another revision of the ISA than {revision.name}"
    foreign = {address: cause for word in strange for address in places[word]}
    if foreign:
        message = (
            f"{cause}: ptosim will stop at any of {len(foreign)} instructions, if it gets there"
        )
        return foreign, [Notice(OTHER_REVISION, message, min(foreign), count=len(foreign))]
    return {}, [Notice(OTHER_REVISION, f"{cause}, so its results may differ")] if release else []


def _release(note: Note) -> str:
    return _RELEASES.get(note.encodings[:8], note.release)


def _is_strange(word: Word, revision: Revision) -> bool:
    command = as_meant(revision.encodings.decode(word), UNOFFICIAL)
    if isinstance(command, Start):
        return (command.family, command.selector) not in revision.selectors
    return isinstance(command, Illegal)


def _old_bindings(places: Mapping[Word, list[int]], revision: Revision) -> set[Word]:
    """Every B.IOT, if they have the fields of before 0.58.3.

    Many of those are legal words today, with other sizes and masks. What gives them away is that
    half or more read as too large a size, or as a mask of no PE, which no compiler writes.
    """
    bindings = {w for w in places if w.bits == 32 and w.value & _OPCODE in _TILE_BINDINGS}
    decoded = [(revision.encodings.decode(word), len(places[word])) for word in bindings]
    sound = sum(count for each, count in decoded if isinstance(each, TileBinding) and each.pe_mask)
    return bindings if 4 * sound <= 3 * sum(count for _, count in decoded) else set()
