"""The linter, as a call."""

from ptosim.schema.checks import CheckRequest, CheckResult
from ptosim.service.lab.context import Context
from ptosim.service.wire.findings import check_result, report_on
from ptosim.service.wire.programs import file_of, reading


def check_program(call: Context, request: CheckRequest) -> CheckResult:
    """Find the bundles of an ELF file, a listing or assembly that are illegal whatever the data."""
    with reading(request):
        return check_result(report_on(file_of(request), request.name, request), request)
