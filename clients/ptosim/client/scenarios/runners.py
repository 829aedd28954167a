"""Where a scenario runs. It is plain data, with the contents of its files as bytes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from ptosim.client.contexts import local_call
from ptosim.client.errors import RequestError
from ptosim.client.scenarios.files import as_json
from ptosim.schema.runs import ScenarioResult
from ptosim.service.scenarios.runs import run_one
from ptosim.service.wire.errors import ServiceError
from ptosim.service.wire.limits import Limits

if TYPE_CHECKING:
    from ptosim.client.client import Client


class Runner(Protocol):
    def __call__(
        self, scenario: object, trace: bool, record: bool, deny: Sequence[str]
    ) -> ScenarioResult:
        """Raises RequestError."""


def here(scenario: object, trace: bool, record: bool, deny: Sequence[str]) -> ScenarioResult:
    """Its files never become text, which would take many times their size."""
    try:
        return run_one(local_call(Limits()), scenario, trace, record, deny)
    except ServiceError as refused:
        raise RequestError(refused.error) from None


def on_server(
    client: "Client", scenario: object, trace: bool, record: bool, deny: Sequence[str]
) -> ScenarioResult:
    text = as_json([scenario])
    return client.run_scenarios(text, trace=trace, record=record, deny=deny).scenarios[0]
