"""The linter's options and its report, as the schema has them."""

from collections.abc import Iterable
from functools import partial

from attrs import asdict, evolve

from ptosim.engine import check, loader
from ptosim.engine.asm import AssemblyError
from ptosim.engine.check import Report
from ptosim.engine.isa.departures import departures
from ptosim.engine.pace import paced
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.image import symbol_at
from ptosim.schema.checks import CheckRequest, CheckResult, Finding, PeakBytes, UnreadableLine
from ptosim.service.wire.symbols import words_of
from ptosim.service.wire.views import warnings_info


def report_on(data: bytes, name: str, options: CheckRequest) -> Report:
    revision = loader.choose(data, options.isa, DEFAULT)
    report = check.check_file(
        data, name, revision, partial(words_of, options.gprs), departures(options.allow)
    )
    return evolve(report, warnings=loader.overruled(options.isa, revision) + report.warnings)


def status_of(report: Report, options: CheckRequest) -> int:
    if report.unreadable:
        return 2
    denied = bool(options.deny and (report.not_judged or not report.bundles))
    return int(denied or any(each.severity == "error" for each in report.findings))


def check_result(report: Report, options: CheckRequest) -> CheckResult:
    return CheckResult(
        status=status_of(report, options),
        findings=[_finding(report, each) for each in paced(report.findings)],
        legal=report.legal,
        illegal=report.illegal,
        not_judged={
            reason.name: [each.line or each.pc or 0 for each in sites]
            for reason, sites in report.not_judged.items()
        },
        peak_bytes=PeakBytes(**asdict(report.peak)),
        warnings=warnings_info(report.image, report.warnings),
        unreadable=unreadable_lines(report.unreadable),
        isa=report.isa,
    )


def unreadable_lines(errors: Iterable[AssemblyError]) -> list[UnreadableLine]:
    names = UnreadableLine.model_fields
    return [UnreadableLine(**{name: getattr(each, name) for name in names}) for each in errors]


def _finding(report: Report, finding: check.Finding) -> Finding:
    return Finding(
        line=finding.line,
        severity=finding.severity,
        code=finding.rule.code.name,
        rule=finding.rule.id,
        message=finding.message,
        pc=finding.site.pc,
        symbol=symbol_at(report.image, finding.site.pc),
        pe=min(finding.pes, default=None),
    )
