"""The linter's report, for a console and for JUnit."""

from collections.abc import Iterator

from ptosim.client.junit import Case
from ptosim.engine.check import Finding, Report
from ptosim.engine.prose import plural
from ptosim.engine.state.site import Site
from ptosim.service.wire.reports import one_line, under

_SITES_SHOWN, _UNREADABLE_SHOWN = 5, 20
_DENIED = "--deny not-judged"


def lines_of(report: Report, deny: bool) -> Iterator[str]:
    yield from map(str, report.unreadable[:_UNREADABLE_SHOWN])
    if more := report.unreadable[_UNREADABLE_SHOWN:]:
        yield f"{report.file}: error: {len(more)} more lines cannot be read"
    for each in report.warnings:
        yield f"{_at(report, Site(each.line, each.pc))}: warning[{each.id}]: {each.message}"
    yield from (_worded(report, each) for each in report.findings)
    yield f"{report.file}: {_counts(report)}{under(report.isa)}"
    for reason, sites in report.not_judged.items():
        shown = [str(each.line or each) for each in sites[:_SITES_SHOWN]]
        if len(sites) > _SITES_SHOWN:
            shown.append("...")
        where = "at" if sites[0].line is None else plural(len(sites), "line")
        yield f"  {len(sites)} not judged: {reason} ({where} {', '.join(shown)})"
    if report.bundles:
        peak = report.peak
        yield f"  peak KiB on PE0 to PE3: live {_kib(*peak.live)}; held {_kib(*peak.held)}"
        yield f"  peak KiB of the Shared pool: {_kib(peak.shared)}"
    if deny and (report.not_judged or not report.bundles):
        cause = "not every bundle is judged" if report.bundles else "it has no bundle"
        yield f"{report.file}: error: {cause} ({_DENIED})"


def cases_of(report: Report, deny: bool) -> list[Case]:
    """One for each problem, or else one that passes."""
    file = report.file
    cases = [Case(file, f"line {x.line}", x.line, 0, "error", str(x)) for x in report.unreadable]
    cases += [
        Case(
            file,
            f"{x.rule.id} at {_place(report, x.site)}",
            x.line,
            0,
            "failure",
            _worded(report, x),
        )
        for x in report.findings
        if x.severity == "error"
    ]
    for reason, sites in report.not_judged.items() if deny else ():
        for site in sites:
            text = f"{_at(report, site)}: not judged: {reason} ({_DENIED})"
            cases.append(
                Case(file, f"not judged at {_place(report, site)}", site.line, 0, "failure", text)
            )
    if deny and not report.bundles:
        cases.append(Case(file, "check", None, 0, "failure", f"it has no bundle ({_DENIED})"))
    return cases or [Case(file, "check")]


def _counts(report: Report) -> str:
    total, legal, illegal = len(report.bundles), report.legal, report.illegal
    counts = f"{legal} legal, {illegal} illegal, {total - legal - illegal} not judged"
    return f"{total} {plural(total, 'bundle')}: {counts}"


def _worded(report: Report, finding: Finding) -> str:
    return f"{_at(report, finding.site)}: {finding.severity}[{finding.rule.id}]: {finding.message}"


def _place(report: Report, site: Site) -> str:
    return one_line(
        str(report.image.place(site.pc) if report.image and site.pc is not None else site)
    )


def _at(report: Report, site: Site) -> str:
    if site.line is None and site.pc is None:
        return report.file
    return f"{report.file}:{site.line or _place(report, site)}"


def _kib(*sizes: int) -> str:
    return " ".join(f"{size / 1024:.10g}" for size in sizes)
