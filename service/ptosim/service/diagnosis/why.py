"""Why a value is what it is."""

from collections.abc import Iterator, Sequence

from ptosim.engine.diagnose.history.history import History
from ptosim.engine.diagnose.territory import Territory
from ptosim.engine.diagnose.why import walk
from ptosim.engine.diagnose.why.places import InTurn
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.departures import is_departure
from ptosim.engine.pace import paced
from ptosim.schema.diagnosis import Chain, ExplainRunRequest, ExplainSessionRequest, Link
from ptosim.schema.execution import DispatchRequest
from ptosim.schema.options import Question
from ptosim.schema.places import WarningInfo
from ptosim.schema.runs import Failure
from ptosim.service.diagnosis import questions, subjects, texts
from ptosim.service.diagnosis.subjects import Prepared
from ptosim.service.diagnosis.views import Viewer
from ptosim.service.handlers import fetched, programs
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import runner
from ptosim.service.wire import reports
from ptosim.service.wire.programs import submission_of

_SPARE_SECONDS = 0.5
_NO_NAN = "No bundle gives a NaN or an infinity."


def explain_run(call: Context, request: ExplainRunRequest) -> Chain:
    """Run a scenario or a program, and trace one of its values back to the inputs."""
    run, failures = subjects.prepare(call, request), list[Failure]()
    if run.scenario:
        verdict = runner.run(call, run.scenario, trace=False, record=False)
        failures, warnings = verdict.failures, verdict.warnings
    else:
        assert request.exec
        watched = request.exec.model_copy(update={"warnings": True, "dump": []})
        warnings = programs.exec_program(call, watched).warnings
    call.end_grace()
    call.machine = run.history.start.machine  # so that the finished one's memory is freed
    unusual = [each for each in warnings if not is_departure(each.id)]
    return _explain(call, run, request, failures, unusual)


def explain_session(call: Context, request: ExplainSessionRequest) -> Chain:
    """Run a throw-away copy of a session, and trace one of its values back to where it began."""
    call.foresee(lengthy=True)
    call.machine = machine = call.machine.fork()
    given = Territory.of_session(machine).given
    if request.assembly is None:
        if not machine.process:
            raise InvalidInput("assembly", "no program is loaded, so give one")
        course = subjects.fetched(machine, request)
    else:
        dispatch = DispatchRequest(session_id="", assembly=request.assembly, pe=request.agent)
        if (program := submission_of(call, machine.revision, dispatch)).straight:
            course = subjects.dispatched(machine, program, request.agent, request)
        elif machine.image or machine.bundle:
            raise InvalidInput("assembly", f"it needs addresses; {fetched.INSTEAD}")
        else:
            fetched.place(call, dispatch)
            course = subjects.fetched(machine, request)
    return _explain(call, Prepared(History(course), given), request)


def _explain(
    call: Context,
    run: Prepared,
    asked: Question,
    failures: Sequence[Failure] = (),
    warnings: Sequence[WarningInfo] = (),
) -> Chain:
    question, expected = questions.completed(run, asked, failures)
    subject, links, notes, lines = None, [], [], []
    if wanted := questions.subject_of(run, question):
        by_turn = isinstance(wanted.place, InTurn)
        deadline = min(call.take_deadline(), run.history.course.allowance.deadline - _SPARE_SECONDS)
        depth = walk.Depth(question.turns, question.addresses, deadline=deadline)
        chain = walk.explain(run.history, wanted, depth)
        # Until then, not even its type was known.
        if len(wanted.links) == 1 and (by_turn or not (wanted.value.data_type or question.gpr)):
            wanted.value = wanted.links[0].result
        viewer = Viewer(run, chain.links)
        subject, links = viewer.ingredient(wanted), list(map(viewer.link, paced(chain.links, 64)))
        notes = list(_notes(chain, links, question))
        lines = [texts.headline(subject, expected), *texts.chain_lines(links, question.full)]
        lines.insert(1, "")
        if question.nan:
            lines[0] = f"The run's first {texts.kind_of(subject.value)}: {lines[0]}"
    elif asked.nan:
        notes = [_NO_NAN]
    elif not (failures or subjects.trouble(run.history.end)):
        sound = "No element is wrong. " if run.scenario else ""
        if question.nan:
            sound += f"{_NO_NAN} "
        notes = [f"{sound}Name a value to explain."]
    notes += filter(None, [subjects.trouble(run.history.end)])
    for each in failures:
        if each.field != "expect":
            details = each.mismatch.lines if each.mismatch else []
            notes.append("\n  ".join([f"{each.field}: {each.message}", *details]))
    parts = ["\n".join(lines).strip(), "\n".join(notes), "\n".join(reports.warning_lines(warnings))]
    return Chain(
        subject=subject,
        expected=expected,
        links=links,
        notes=notes,
        warnings=list(warnings),
        text=reports.printable("\n\n".join(filter(None, parts))),
    )


def _notes(chain: walk.Chain, links: Sequence[Link], question: Question) -> Iterator[str]:
    if origin := _origin(chain, links):
        passed = ""
        if chain.passed:
            more = " or more" if chain.leapt else ""
            passed = f", and passes through {chain.passed:,}{more} links that are not listed"
        where = (
            f"{texts.place_text(origin.maker)} ({origin.maker.operation}) on PE{origin.maker.pe}"
        )
        how = "arises at" if origin.arose else "is first seen at"
        yield f"The {texts.kind_of(origin.result)} {how} {where}{passed}."
    if chain.leapt:
        yield (
            "Most of those turns were passed over, since the same line or memory held such a value "
            "before them too. If the loop starts afresh in between, this is an earlier one's cause."
        )
    ingredients = [each for link in links for each in link.ingredients]
    cut = (
        x
        for x in ingredients
        if x.makers and not (x.links or (x.steers and not question.addresses))
    )
    if first := next(cut, None):
        maker = first.makers[0]
        where = f"--line {maker.line}" if maker.line else f"--pc {maker.pc or 0:#x}"
        onward = ""
        if maker.turn:
            onward = f", or go on with {where} --turn {maker.turn} --pe {maker.pe}"
        yield (
            f"The chain is cut at {texts.place_text(maker)}: it follows "
            f"{question.turns} turns of each line. Raise --turns{onward}."
        )
    if chain.subject.doubtful or any(each.doubtful for each in ingredients):
        yield (
            "(?) marks where a value last changed. The run is long, and something later may "
            "have written the same value again."
        )
    if chain.unfinished:
        yield "Time ran out, so what is `not traced` was not looked for."


def _origin(chain: walk.Chain, links: Sequence[Link]) -> Link | None:
    """Where the subject's own NaN or infinity began."""
    if not chain.subject.value.badness or chain.unfinished:
        return None
    last, carrier = None, chain.subject
    while following := [*carrier.links, *filter(None, [carrier.beyond])]:
        last = next((each for each in following if each.result.badness), following[0])
        if not last.carrier:
            break
        carrier = last.carrier
    return links[chain.links.index(last)] if last and last.result.badness else None
