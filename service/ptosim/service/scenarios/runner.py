"""One scenario, on a machine of its own, through the same handlers as a session's calls."""

from functools import partial

from ptosim.engine.errors import InvalidInput
from ptosim.schema.execution import DispatchRequest, DispatchResult
from ptosim.schema.options import Bounds, SessionOptions
from ptosim.schema.programs import ExecRequest, ProgramResult
from ptosim.schema.reference import GetRuleRequest
from ptosim.schema.runs import ScenarioResult
from ptosim.schema.scenarios import Expect, ExpectedFault, Given, Launch, Scenario
from ptosim.service.handlers import execution, fetched, programs, reference, sessions
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import given
from ptosim.service.scenarios.expectations import Judge, is_empty, is_of_a_process, within
from ptosim.service.wire.programs import one_of, submission_of

_FORMS = "bundles", "commands", "code", "assembly", "instruction"
_Ran = tuple[DispatchResult, ProgramResult | None]


def run(call: Context, scenario: Scenario, trace: bool, record: bool) -> ScenarioResult:
    for field in "assembly", "program":
        if getattr(scenario, f"{field}_file") is not None:
            cause = f"a server reads no files; `ptosim run` sends this one as `{field}`"
            raise InvalidInput(f"{field}_file", cause)
    state, expect = (
        scenario.given or Given.model_validate({}),
        scenario.expect or Expect.model_validate({}),
    )
    if expect.fault:
        _require_named(call, expect.fault)
    call.tick()
    if scenario.program is not None or scenario.launch or state.files or is_of_a_process(expect):
        result, ending = _launch(call, scenario, state, trace)
    else:
        result, ending = _dispatch(call, scenario, state, trace or (record and is_empty(expect)))
    if scenario.query and not (result.fault or result.waiting):
        with within("query"):
            answer = execution.query(call, scenario.query)
        result = result.model_copy(update={"fault": answer.cause})
    failures = Judge(call, result, ending, record).failures(expect)
    return ScenarioResult(
        name=scenario.name or "",
        passed=not failures,
        failures=failures,
        fault=result.fault,
        trace=result.bundles if trace else [],
        warnings=result.warnings,
        run=ending and ending.model_copy(update={"fault": None, "warnings": []}),
    )


def _launch(call: Context, scenario: Scenario, state: Given, trace: bool) -> _Ran:
    """A whole program, with the start and the defaults of `ptosim exec`."""
    if (form := one_of(scenario, "program", *_FORMS)) not in ("program", "assembly"):
        raise InvalidInput(str(form), "a whole program is `assembly` or `program`, or their file")
    if "pe" in scenario.model_fields_set:
        raise InvalidInput("pe", "a whole program starts on `launch.pes` PEs")
    options = scenario.options or SessionOptions()
    request = ExecRequest.model_construct(
        **{name: getattr(options, name) for name in options.model_fields_set},
        **dict(scenario.launch or Launch()),
        program=scenario.program,
        assembly=scenario.assembly,
        files=given.files_of(state),
    )
    call.machine = programs.machine_for(call, request)
    with within("launch", only=Launch.model_fields):
        programs.launch(call, request)
        given.set_up(call, state)
        return fetched.observed(call, request, DispatchRequest(session_id="", trace=trace))


def _dispatch(call: Context, scenario: Scenario, state: Given, trace: bool) -> _Ran:
    call.machine = sessions.new_machine(call, scenario.options or SessionOptions())
    forms = {name: getattr(scenario, name) for name in _FORMS}
    request = DispatchRequest.model_construct(session_id="", pe=scenario.pe, trace=trace, **forms)
    read = partial(submission_of, call, call.machine.revision, request)
    text = None if scenario.assembly is None else read()
    if text and not text.straight:
        code = [each.span for each in fetched.place(call, request).segments if each.executable]
        given.set_up(call, state, reserved=code)
        return fetched.observed(call, Bounds(), request)
    given.set_up(call, state)
    if scenario.query and all(each is None for each in forms.values()):
        return DispatchResult(flags=0, bundles=[]), None
    program = text or read()
    return execution.in_order(call, request, program._replace(whole=bool(program.commands))), None


def _require_named(call: Context, fault: ExpectedFault) -> None:
    if not (fault.rule or fault.code):
        raise InvalidInput("expect.fault", "a fault needs a rule or a code")
    if fault.rule:
        with within("expect.fault.rule"):
            reference.get_rule(call, GetRuleRequest(id=fault.rule))
