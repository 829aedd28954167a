"""One program as each revision reads and judges it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from attrs import frozen

from ptosim.engine.asm import Assembly
from ptosim.engine.bundle.plan import Allowed
from ptosim.engine.check import Report, Verdict, check
from ptosim.engine.check.files import read_file
from ptosim.engine.check.knowledge import Local
from ptosim.engine.isa.commands import Command
from ptosim.engine.pace import paced, require
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image
from ptosim.engine.state.site import Site

_RECORDS_PER_COMMAND = 4
"""Three readings of a program may be held at once."""


class Reading(NamedTuple):
    program: Assembly
    image: Image | None
    report: Report
    commands: Mapping[Site, list[Command]]
    """Those that could be read."""
    verdicts: Mapping[Site, Verdict]
    bundles: Mapping[Site, Verdict]
    """For each of those commands, the last bundle to begin."""


@frozen
class Subject:
    """An ELF file, a listing or assembly, with what is known where it starts."""

    data: bytes
    name: str
    given: Local
    allowed: Allowed

    def under(self, revision: Revision, advising: bool = False) -> Reading:
        program, image = read_file(self.data, self.name, revision, self.allowed, advising)
        require("max_records", _RECORDS_PER_COMMAND * len(program.commands))
        report = check(program, self.given, self.allowed)
        verdicts = {each.site: each for each in report.bundles}
        commands: dict[Site, list[Command]] = {}
        bundles, verdict = {}, None
        for site, command in _placed(program):
            commands.setdefault(site, []).append(command)
            if verdict := verdicts.get(site, verdict):
                bundles[site] = verdict
        return Reading(program, image, report, commands, verdicts, bundles)


def _placed(program: Assembly) -> Iterator[tuple[Site, Command]]:
    for position, command in enumerate(paced(program.commands)):
        if position not in program.unreadable:
            line = program.lines and program.lines[position]
            yield Site(line) if line else Site(pc=program.addresses[position]), command
