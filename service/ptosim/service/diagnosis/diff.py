"""Where two runs part."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from ptosim.engine.diagnose.diff import against, parting
from ptosim.engine.diagnose.diff.flow import Flow
from ptosim.engine.diagnose.history.courses import Fetched
from ptosim.engine.diagnose.history.history import History
from ptosim.engine.diagnose.why import scalars, walk
from ptosim.engine.errors import InvalidInput
from ptosim.engine.prose import counted
from ptosim.schema.diagnosis import DiffResult, DiffRunsRequest, Link, Subject
from ptosim.service.diagnosis import subjects, texts
from ptosim.service.diagnosis.subjects import Prepared
from ptosim.service.diagnosis.views import Viewer
from ptosim.service.lab.context import Context
from ptosim.service.wire import reports
from ptosim.service.wire.errors import REFUSALS, ServiceError, refusal
from ptosim.service.wire.programs import one_of
from ptosim.service.wire.symbols import span_of


def diff_runs(call: Context, request: DiffRunsRequest) -> DiffResult:
    """Find the first result in which two builds differ, or a run and a commit trace."""
    one_of(request, "b", "against")
    a = _prepared(call, request.a, "a")
    if request.b:
        return _between([a, _prepared(call, request.b, "b")], request.outputs)
    return _against(a, request.against or b"", request.pe)


def _prepared(call: Context, subject: Subject, field: str) -> Prepared:
    """A refusal says which side it is of."""
    try:
        return subjects.prepare(call, subject)
    except (*REFUSALS, ServiceError) as error:
        refused = refusal(error)
        if inner := refused.error.field:
            message = f"{field}.{inner}: {str(refused).removeprefix(f'{inner}: ')}"
            refused.reword(message, field=f"{field}.{inner}")
        raise refused from None


def _between(runs: Sequence[Prepared], outputs: Sequence[str]) -> DiffResult:
    only = [[_span(run, each, n) for n, each in enumerate(outputs)] for run in runs]
    flows = [Flow(each.history) for each in runs]
    troubles = [subjects.trouble(each.end) for each in flows]
    expected = any(x.scenario and x.scenario.expect and x.scenario.expect.tiles for x in runs)
    stores = any(each.writers.pages for each in flows)
    found = parting.part(
        flows, only, tiles=not outputs and (expected or not stores or any(troubles))
    )
    endings = [_ending(each) for each in flows]
    if not found and endings[0] != endings[1]:
        found = parting.Parting("No result differs, but the runs end otherwise.")
    if not found and flows[0].stdout != flows[1].stdout and not outputs:
        found = parting.Parting("No result differs, but the programs print other things.")
    counts = " and ".join(f"{len(each.nodes):,}" for each in flows)
    cause, links, details = found or parting.Parting(
        f"The outputs are the same, after {counts} results."
    )
    a, b = (Viewer(run).link(x) if x else None for run, x in zip(runs, links, strict=True))
    told = [f"{name}: {x}" for name, x in zip(parting.NAMES, troubles, strict=True) if x]
    lines = [cause, *details, *_sides(("A: ", a), ("B: ", b))]
    if told:
        lines += ["", *told]
    cause = " ".join([cause, *details])
    return DiffResult(same=not found, cause=cause, a=a, b=b, text=_text(lines))


def _span(run: Prepared, where: str, number: int) -> range:
    address, length = span_of(run.image, where, f"outputs[{number}]")
    return range(address, address + length)


def _ending(flow: Flow) -> object:
    fault, outcome = flow.end.machine.last_fault, flow.end.leg.outcome if flow.end.leg else None
    unfinished = outcome.kind if outcome and outcome.kind in ("limit", "deadlock") else None
    return fault and fault.rule.id, unfinished, (outcome and outcome.exit_status) or 0


def _against(run: Prepared, trace: bytes, pe: int) -> DiffResult:
    course = run.history.course
    if not isinstance(course, Fetched):
        raise InvalidInput("against", "it needs a whole program, which this scenario's is not")
    verdict = against.compare(run.history, trace, pe)
    agreeing = counted(verdict.matched, "record")
    record, link = verdict.record.line if verdict.record else None, None
    where = f" at its line {record}" if record else ""
    cause = f"The trace differs{where}, after {agreeing} that agree: {verdict.cause}."
    if not verdict.cause:
        cause = f"The trace agrees, in all {agreeing}."
    if verdict.event:
        summary = scalars.summary_of(verdict.event)
        before = run._replace(history=History(evolve(course, max_steps=verdict.step)))
        walk.find_makers(before.history, summary.ingredients)
        link = Viewer(before).link(summary)
    trouble = subjects.trouble(verdict.end) if verdict.end else None
    lines = [cause, *_sides(("", link)), *filter(None, [trouble])]
    return DiffResult(same=not verdict.cause, cause=cause, a=link, record=record, text=_text(lines))


def _sides(*sides: tuple[str, Link | None]) -> Iterator[str]:
    for label, link in sides:
        if link:
            yield ""
            yield label + "\n".join(texts.link_lines(link))


def _text(lines: Sequence[str]) -> str:
    return reports.printable("\n".join(lines))
