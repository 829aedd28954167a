"""Finding the words of an ELF file that belong to another revision of the ISA."""

from collections.abc import Iterable, Mapping

from ptosim.engine.asm.printer import UNOFFICIAL
from ptosim.engine.asm.revisions import OTHER_REVISION
from ptosim.engine.isa.commands import Illegal, Start, TileBinding
from ptosim.engine.isa.words import Word
from ptosim.engine.loader.elf import EARLY_MACHINE, Elf
from ptosim.engine.loader.notes import release_of
from ptosim.engine.pace import paced, require
from ptosim.engine.revisions.catalog import elsewhere
from ptosim.engine.revisions.departures import as_meant
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.state.notice import Notice

_OPCODE, _TILE_BINDINGS = 0x707F, (0x4013, 0x5013, 0x6013)


def survey(
    elf: Elf, words: Iterable[tuple[int, Word]], revision: Revision
) -> tuple[dict[int, str], list[Notice]]:
    """What to say if each foreign word is reached, and what to say now."""
    release = release_of(elf.note, revision.name) if elf.note else None
    if elf.note and release_of(elf.note, None) == release == revision.name:
        return {}, []  # it was built for this very revision, and not for a draft of the next
    places: dict[Word, list[int]] = {}
    for count, (address, word) in enumerate(words, 1):
        require("max_commands", count)
        places.setdefault(word, []).append(address)
    strange = {word for word in paced(places) if _is_strange(word, revision)}
    if release == revision.name:  # a draft of the next
        release = None
    if release:
        cause = f"this file was built for revision {release} of the ISA, not {revision.name}"
    elif elf.machine == EARLY_MACHINE and (old := _old_bindings(places, revision)):
        cause = f"this file's bundles are from an older revision of the ISA than {revision.name}"
        strange |= old
    elif strange and (advice := _advice(strange, places, revision)):
        cause = f"a word of this file {advice}"
    else:
        cause = f"this file seems to be from another revision of the ISA than {revision.name}"
    foreign = {address: cause for word in strange for address in places[word]}
    if foreign:
        message = (
            f"{cause}; ptosim will stop at any of {len(foreign)} instructions, if it gets there"
        )
        return foreign, [Notice(OTHER_REVISION, message, min(foreign), count=len(foreign))]
    return {}, [Notice(OTHER_REVISION, f"{cause}, so its results may differ")] if release else []


def _advice(strange: set[Word], words: Iterable[Word], revision: Revision) -> str | None:
    return elsewhere(
        revision,
        lambda other: not all(_is_strange(word, other) for word in paced(strange)),
        lambda other: not any(_is_strange(word, other) for word in paced(words)),
    )


def _is_strange(word: Word, revision: Revision) -> bool:
    command = as_meant(revision.encodings.decode(word), revision, UNOFFICIAL)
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
