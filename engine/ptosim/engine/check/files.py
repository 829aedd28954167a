"""Files as the linter takes them: text that may be a fragment, or an ELF file."""

from collections.abc import Callable, Mapping

from attrs import evolve

from ptosim.engine import asm, loader
from ptosim.engine.asm.printer import UNOFFICIAL
from ptosim.engine.bundle.plan import Allowed
from ptosim.engine.check.knowledge import Local, Scalars
from ptosim.engine.check.linter import check
from ptosim.engine.check.report import Report
from ptosim.engine.pace import paced, require
from ptosim.engine.revisions.departures import as_meant
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image, Symbol


def check_file(
    data: bytes,
    name: str,
    revision: Revision,
    gprs: Callable[[Image], Mapping[int, int]] = lambda _: {},
    allowed: Allowed = frozenset(),
) -> Report:
    """`gprs` gives the registers that are known at the start, and may look up the file's symbols.

    Raises InvalidInput, AssemblyError or LimitExceeded if no part of the file can be used.
    """
    program, image = read_file(data, name, revision, allowed)
    symbols = {each: Symbol(value) for each, value in paced(program.symbols.items())}
    given = gprs(image or Image(name, (), 0, symbols))
    report = check(program, Local(Scalars.holding(given)), allowed)
    if not image:
        return report
    return evolve(report, image=image, warnings=image.warnings + report.warnings)


def read_file(
    data: bytes, name: str, revision: Revision, allowed: Allowed, advising: bool = True
) -> tuple[asm.Assembly, Image | None]:
    """Its commands as they are meant, and an ELF file's image."""
    image, reading = None, allowed
    if loader.is_elf(data):
        image, code, constants = loader.dissect(data, name, revision)
        program = asm.decode_image(image, code, constants, revision)
        reading |= UNOFFICIAL | image.implied  # a listing's text says as much
    else:
        program = asm.read(loader.text_of(data), revision, name, fragment=True, advising=advising)
        reading -= program.implied  # its commands are already as they were meant
    require("max_commands", len(program.commands))
    if reading:
        meant = tuple(as_meant(each, revision, reading) for each in paced(program.commands))
        program = evolve(program, commands=meant)
    return program, image
