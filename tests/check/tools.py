from ptosim.engine import revisions
from ptosim.engine.check import check_file
from ptosim.engine.isa.departures import departures
from ptosim.engine.isa.registers import GPR_NAMES
from tests.asm.tools import assemble
from tests.loader import elves


def lint(*lines, allow=(), isa=revisions.DEFAULT.name, **gprs):
    numbered = {GPR_NAMES.index(name): word for name, word in gprs.items()}
    text = "\n".join(lines).encode()
    return check_file(text, "k.s", revisions.named(isa), lambda _: numbered, departures(allow))


def verdict(*lines, **options):
    """The rules that are broken, then the reason for each bundle that is not judged."""
    report = lint(*lines, **options)
    assert not report.unreadable
    reasons = [each.reason.name for each in report.bundles if each.reason and not each.illegal]
    return [each.rule.id for each in report.findings] + reasons


def errors(report):
    return [each for each in report.findings if each.severity == "error"]


def executable(text, *sections, machine=0xE9):
    """An ELF file whose one function, `kernel`, lies at 0x10000."""
    code = b"".join(map(bytes, assemble(text)))
    sections = [elves.Section(".text", code, address=0x10000), *sections]
    symbols = [("kernel", 1, 0x10000, len(code), elves.FUNC)]
    return elves.elf(sections, symbols, entry=0x10000, machine=machine)
