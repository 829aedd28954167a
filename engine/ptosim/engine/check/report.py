"""What the linter says of a program."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from attrs import frozen

from ptosim.engine.asm import AssemblyError
from ptosim.engine.bundle.review import Review
from ptosim.engine.isa.registers import PES
from ptosim.engine.prose import listed
from ptosim.engine.run.image import Image
from ptosim.engine.state.fault import Rule
from ptosim.engine.state.notice import Notice
from ptosim.engine.state.site import Site

Severity = Literal["error", "note"]


class Reason(StrEnum):
    """Why a bundle could not be judged. The name is public; the value says it in words."""

    unreadable = "one of its lines cannot be read"
    instruction = "it holds an instruction that jumps, traps or is not known"
    unimplemented = "ptosim does not implement it in this revision"
    pe = "a PE in its mask does not hold a source, or may not get there"
    dimension = "a dimension is in a register whose value is not known"
    offset = "a view's or a writer's offset is in a register whose value is not known"
    tile = "a source tile is not known"
    shared_tile = "a Shared source is not known"
    generation = "it continues a generation that is not known"


@frozen
class Finding:
    site: Site
    """A line of a text, or an address of an ELF file."""
    severity: Severity
    rule: Rule
    message: str
    pes: tuple[int, ...] = ()
    """Those that break the rule, if it is one that a PE can break alone."""

    @property
    def line(self) -> int | None:
        return self.site.line


class Verdict(NamedTuple):
    """On one bundle. It is legal if it is not illegal, and there is no reason to doubt it."""

    site: Site
    operation: str | None
    findings: tuple[Finding, ...]
    reason: Reason | None
    reviews: tuple[Review, ...]
    """One for each PE that may run it."""
    outliving: frozenset[str]
    """The sources that may be read again: by a later bundle, or by whoever gave them."""

    @property
    def illegal(self) -> bool:
        return any(each.severity == "error" for each in self.findings)


@frozen
class Usage:
    """The most bytes in use at once, counting the tiles that the text is known to make."""

    live: tuple[int, ...]
    """By PE: the tiles that are being written, or that a later bundle reads."""
    held: tuple[int, ...]
    """By PE: the last sixteen of each hand, which a session that recycles keeps."""
    shared: int


@frozen
class Report:
    file: str
    isa: str
    findings: tuple[Finding, ...]
    """Those of the bundles, and of what stands between them."""
    bundles: tuple[Verdict, ...]
    peak: Usage
    warnings: tuple[Notice, ...]
    unreadable: tuple[AssemblyError, ...]
    image: Image | None
    """An ELF file's, whose symbols name the addresses."""

    @property
    def illegal(self) -> int:
        return sum(each.illegal for each in self.bundles)

    @property
    def legal(self) -> int:
        return sum(not (each.illegal or each.reason) for each in self.bundles)

    @property
    def not_judged(self) -> dict[Reason, list[Site]]:
        sites: dict[Reason, list[Site]] = {}
        for each in self.bundles:
            if each.reason and not each.illegal:
                sites.setdefault(each.reason, []).append(each.site)
        return sites


def named(pes: Sequence[int]) -> str:
    return "PE0 to PE3" if len(pes) == len(PES) else listed(f"PE{pe}" for pe in pes)
