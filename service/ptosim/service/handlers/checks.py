"""The linter, as a call."""

from ptosim.engine import asm, loader
from ptosim.engine.check import check
from ptosim.engine.errors import InvalidInput
from ptosim.engine.revisions import DEFAULT
from ptosim.schema.checks import CheckRequest, CheckResult
from ptosim.service.lab.context import Context
from ptosim.service.wire.findings import check_result
from ptosim.service.wire.programs import file_of


def check_program(call: Context, request: CheckRequest) -> CheckResult:
    """Find the bundles of assembly or a listing that are illegal whatever the data."""
    if loader.is_elf(data := file_of(request)):
        raise InvalidInput("program", "expected text; give the listing of an ELF file")
    text = data.decode("utf-8-sig", errors="replace")
    program = asm.read(text, DEFAULT, request.name, fragment=True)
    call.limits.require("max_commands", len(program.commands))
    return check_result(check(program))
