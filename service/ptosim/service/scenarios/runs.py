"""A file of scenarios in one call."""

from ptosim.engine.errors import InvalidInput
from ptosim.schema.runs import RunResult, RunScenariosRequest, ScenarioResult
from ptosim.schema.scenarios import Scenario
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import documents, runner
from ptosim.service.wire.errors import REFUSALS, Reason, ServiceError, refusal


def run_scenarios(call: Context, request: RunScenariosRequest) -> RunResult:
    """Run a file of scenarios, each on a throw-away session, and judge their expectations."""
    try:
        found = documents.load(documents.decode(request.data))
    except documents.DocumentError as error:
        message = f"line {error.line}: {error}" if error.line else str(error)
        raise ServiceError(Reason.INVALID_ARGUMENT, message, "body", line=error.line) from None
    if len(found) > 1 and (request.trace or request.record):
        raise InvalidInput("trace" if request.trace else "record", "it takes one scenario a call")
    results = []
    for number, document in enumerate(found, 1):
        try:
            results.append(_run(call, request, document))
        except ServiceError as refused:
            if len(found) > 1:
                message = f"scenario {number}: {refused}"
                refused.args = (message,)
                refused.error = refused.error.model_copy(update={"message": message})
            raise
    return RunResult(passed=all(each.passed for each in results), scenarios=results)


def _run(
    call: Context, request: RunScenariosRequest, document: documents.Document
) -> ScenarioResult:
    try:
        if not isinstance(document.value, dict):
            raise InvalidInput("body", "a scenario has keys, such as given, assembly and expect")
        scenario = Scenario.model_validate(document.value)
        return runner.run(call, scenario, request.trace, request.record)
    except REFUSALS as error:
        raise refusal(error) from None
