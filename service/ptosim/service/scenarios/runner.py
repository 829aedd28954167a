"""One scenario, from its machine to its verdict."""

from collections.abc import Sequence

from ptosim.engine.errors import InvalidInput
from ptosim.schema import reference as schema
from ptosim.schema.runs import ScenarioResult
from ptosim.schema.scenarios import Expect, ExpectedFault, Scenario
from ptosim.service.handlers import execution, reference
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import warnings
from ptosim.service.scenarios.expectations import Judge, is_empty, within
from ptosim.service.scenarios.staging import stage


def run(
    call: Context, scenario: Scenario, trace: bool, record: bool, deny: Sequence[str] = ()
) -> ScenarioResult:
    expect = scenario.expect or Expect.model_validate({})
    if expect.fault:
        _require_named(call, expect.fault)
    # What is about to be recorded is as good as expected.
    blank = record and is_empty(expect)
    staged = stage(call, scenario, trace or blank)
    deny = [*scenario.deny, *deny]
    warner = warnings.warner_for(call, scenario, expect, staged, blank, deny)
    with call.machine.watched(warner):
        result, ending = staged.run()
    if scenario.query and not (result.fault or result.waiting):
        with within("query"):
            answer = execution.query(call, scenario.query)
        result = result.model_copy(update={"fault": answer.cause})
    failures = Judge(call, result, ending, record, warner).failures(expect)
    given = result.warnings
    if warner:
        ended = not ending or ending.outcome in ("exited", "returned")
        finished = ended and not (result.fault or result.waiting or scenario.query or blank)
        given = [*given, *warnings.found_by(warner, call.machine, expect, finished, failures)]
    given = warnings.unsilenced(given, scenario.silence)
    failures += warnings.failures(given, expect.warnings, deny, record)
    return ScenarioResult.model_construct(
        name=scenario.name or "",
        passed=not failures,
        failures=failures,
        fault=result.fault,
        trace=result.bundles if trace else [],
        warnings=given,
        run=ending and ending.model_copy(update={"fault": None, "warnings": []}),
    )


def _require_named(call: Context, fault: ExpectedFault) -> None:
    if not (fault.rule or fault.code):
        raise InvalidInput("expect.fault", "a fault needs a rule or a code")
    if fault.rule:
        with within("expect.fault.rule"):
            reference.get_rule(call, schema.GetRuleRequest(id=fault.rule))
