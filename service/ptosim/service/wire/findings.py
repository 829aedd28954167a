"""The linter's report, as the schema shows it."""

from attrs import asdict

from ptosim.engine.check import Report
from ptosim.schema.checks import CheckResult, Finding, PeakBytes


def check_result(report: Report) -> CheckResult:
    findings = [
        Finding(
            line=each.line,
            severity=each.severity,
            code=each.rule.code.name,
            rule=each.rule.id,
            message=each.message,
        )
        for each in report.findings
    ]
    return CheckResult(
        findings=findings,
        legal=report.legal,
        illegal=report.illegal,
        not_judged={reason.name: lines for reason, lines in report.not_judged.items()},
        peak_bytes=PeakBytes(**asdict(report.peak)),
    )
