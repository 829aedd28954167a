"""Every warning that a run can give."""

from typing import NamedTuple

from ptosim.engine.asm.revisions import OTHER_REVISION
from ptosim.engine.isa.departures import Departure
from ptosim.engine.run.patience import UNORDERED


class WarningKind(NamedTuple):
    id: str
    sentence: str
    details: str = ""
    """When it is not given, and what tends to cause it."""


UNWRITTEN_READ = WarningKind(
    "memory.unwritten-read",
    "A load takes bytes that nothing gave or wrote.",
    "They read as zero here, and as anything on a machine. Look for too many rows, a wrong stride "
    "or address, or an input that was left out. A program's segments, .bss included, and its "
    "stacks, heap and mappings count as given. A listing does not say where its data lies, so "
    "there only a load that starts in given memory is judged. Compiled code may load a whole word "
    "of which only part is given, as the C library does with strings.",
)
STRAY_STORE = WarningKind(
    "memory.stray-store",
    "A store leaves every range that the scenario gives, expects or calls scratch. In an ELF file, "
    "it runs from one object into the next.",
    "A scenario judges only the memory that it expects, so it passes although something else was "
    "overwritten. Look for a last tile with too many rows. If the program needs the room, name it "
    "under `scratch`. A program may store to its own segments, stacks, heap and mappings, and "
    "scalar code may zero .bss or set several whole objects at once. In a scenario's assembly, a "
    "store may not run on into a label that is neither given, expected nor scratch.",
)
ROWS_OVERLAP = WarningKind(
    "memory.rows-overlap",
    "A store's stride is less than its row, so each row overwrites part of the one before.",
    "A stride counts bytes. Most often this one counts elements. Loads may overlap freely.",
)
RACE = WarningKind(
    "memory.race",
    "Two PEs store different values to one byte, with nothing ordering them.",
    "PEs take turns in a fixed order here, but on a machine either store may win. Two stores are "
    "ordered if, between them, the second PE reads something that the first PE wrote at or after "
    "its store. The read must be a scalar load or an atomic, and the news may pass through a third "
    "PE. So spin barriers, flags and locks all prevent this warning. So do queues, GMOV and any "
    "bundle with a Shared operand. In a dispatch, a tile's load counts as such a read too.",
)
UNREAD = WarningKind(
    "tile.unread",
    "A result is neither read nor expected.",
    "Most often a later bundle names t#1 where it means t#2, or the reverse. The warning is given "
    "only if the run reaches its end. A correct loop may make one tile too many, so normally it is "
    "given only if most of a line's results go unread. In a scenario whose numbers are wrong, one "
    "unread result is enough. A bundle with several results is not reported if any of them is "
    "read, and nor is a result that all four PEs computed and only one used.",
)
IGNORED = WarningKind(
    "header.ignored",
    "A header's type or valid shape contradicts its source's, and the ISA ignores it.",
    "TSTORE, for one, stores its source's valid region in its source's type, whatever its header "
    "says. It neither converts nor crops.",
)
UNWATCHED = WarningKind(
    "memory.unwatched",
    "The run stored to more memory, or from more places, than warnings can follow.",
    "From there on, loads, stores and tiles were not judged.",
)

_OTHERS = (
    WarningKind(*UNORDERED),
    WarningKind("host.missing-file", "The program opens or reads a file that it was not given."),
    WarningKind("host.unknown-call", "The program makes a system call that ptosim does not have."),
    WarningKind("load.undefined-symbol", "An object file uses symbols that it does not define."),
    WarningKind(OTHER_REVISION, "The file holds words of another revision of the ISA."),
    *(WarningKind(each.id, each.value) for each in Departure),
)
WATCHED = UNWRITTEN_READ, STRAY_STORE, ROWS_OVERLAP, RACE, UNREAD, IGNORED, UNWATCHED
"""These are given only if they are asked for."""

WARNINGS = {each.id: each for each in (*WATCHED, *_OTHERS)}
NAMES = "all", *dict.fromkeys(each.partition(".")[0] for each in WARNINGS), *WARNINGS
"""Each stands for some warnings."""


def covers(name: str, id: str) -> bool:
    return name in ("all", id.partition(".")[0], id)
