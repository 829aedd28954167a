"""A file of scenarios in one call."""

import re
from collections.abc import Sequence

from ptosim.engine.errors import InvalidInput
from ptosim.engine.pace import Pacing
from ptosim.schema.runs import RunResult, RunScenariosRequest, ScenarioResult
from ptosim.schema.scenarios import Scenario
from ptosim.service.lab.context import Context
from ptosim.service.scenarios import documents, runner
from ptosim.service.wire.census import admit_json
from ptosim.service.wire.errors import REFUSALS, Reason, ServiceError, refusal

MAX_FAILURES = 10_000
"""Once a reply lists so many, each further scenario lists only its first."""


def run_scenarios(call: Context, request: RunScenariosRequest) -> RunResult:
    """Run a file of scenarios, each on a throw-away session, and judge their expectations."""
    found = documents_in(call, request.data, "body")
    if len(found) > 1 and (request.trace or request.record):
        raise InvalidInput("trace" if request.trace else "record", "it takes one scenario a call")
    results, listed = [], 0
    for number, document in enumerate(found, 1):
        try:
            fields = with_isa(document.value, request.isa)
            result = run_one(call, fields, request.trace, request.record, request.deny)
        except ServiceError as refused:
            if len(found) > 1:
                refused.reword(f"scenario {number}: {refused}")
            raise
        if listed >= MAX_FAILURES:
            result = result.model_copy(update={"failures": result.failures[:1]})
        listed += len(result.failures)
        results.append(result)
    return RunResult(passed=all(each.passed for each in results), scenarios=results)


def documents_in(call: Context, data: bytes, field: str) -> list[documents.Document]:
    if re.match(rb"(\xef\xbb\xbf)?\s*[\[{]", data):
        admit_json(call.limits, data)
    try:
        return documents.load(documents.decode(data))
    except documents.DocumentError as error:
        message = f"line {error.line}: {error}" if error.line else str(error)
        raise ServiceError(Reason.INVALID_ARGUMENT, message, field, line=error.line) from None


def with_isa(fields: object, isa: str | None) -> object:
    """A scenario's plain data, with this revision unless it names one."""
    if isa and isinstance(fields, dict) and isinstance(own := fields.get("options") or {}, dict):
        return fields | {"options": {"isa": isa} | own}
    return fields


def run_one(
    call: Context, fields: object, trace: bool, record: bool, deny: Sequence[str] = ()
) -> ScenarioResult:
    """A scenario from plain data. Raises ServiceError."""
    try:
        with Pacing(call):
            if not isinstance(fields, dict):
                raise InvalidInput(
                    "body", "a scenario has keys, such as given, assembly and expect"
                )
            return runner.run(call, Scenario.model_validate(fields), trace, record, deny)
    except REFUSALS as error:
        raise refusal(error) from None
